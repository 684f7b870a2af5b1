//! Moving values between the lanes of a subgroup: `gpu.shuffle`, `gpu.rotate` and `gpu.subgroup_broadcast`.

use super::exchange::{ExchangeBuffer, map_registers, map_words};
use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use crate::vectors::Vector;
use spirv::Scope;
use spirvify_emulate::numbers::{Combiner, Num};
use spirvify_ir::{Modifiers, Op, Val, Vals};
use spirvify_mlir::{Operation, Value};
use spirvify_target::{Capability, Result, Scalar, refuse};

/// Which lane each lane reads from.
struct Route<'b> {
    source: Val<'b>,
    /// An instruction that knows the pattern, the capability that it needs, and its operands after the value.
    shortcut: Option<(Op, Capability, Vals<'b>)>,
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn shuffle(&self, op: Operation<'c>) -> Result<()> {
        let (lane, offset, width) = (
            self.lane()?,
            self.native(op.operand(1))?,
            self.native(op.operand(2))?,
        );
        self.check_width(width.as_integer())?;
        let (source, instruction, capability) = match &*op.required("mode").case() {
            "xor" => (
                lane ^ offset,
                Op::GroupNonUniformShuffleXor,
                Capability::GroupNonUniformShuffle,
            ),
            "up" => (
                lane - offset,
                Op::GroupNonUniformShuffleUp,
                Capability::GroupNonUniformShuffleRelative,
            ),
            "down" => (
                lane + offset,
                Op::GroupNonUniformShuffleDown,
                Capability::GroupNonUniformShuffleRelative,
            ),
            _ => (
                offset,
                Op::GroupNonUniformShuffle,
                Capability::GroupNonUniformShuffle,
            ),
        };
        let route = Route {
            source,
            shortcut: Some((instruction, capability, [offset].into())),
        };
        self.define_moved(
            op,
            &route,
            lane.unsigned_less(width) & source.unsigned_less(width),
        )
    }

    pub(super) fn rotate(&self, op: Operation<'c>) -> Result<()> {
        let [offset, width] =
            ["offset", "width"].map(|name| op.required(name).as_integer().expect("an integer"));
        self.check_width(Some(width))?;
        let lane = self.lane()?;
        let operands = [lane.literal(offset), lane.literal(width)].into();
        let shortcut = Some((
            Op::GroupNonUniformRotateKHR,
            Capability::GroupNonUniformRotateKHR,
            operands,
        ));
        self.define_moved(
            op,
            &Route {
                source: (lane + offset) & (width - 1),
                shortcut,
            },
            lane.unsigned_less(width),
        )
    }

    pub(super) fn subgroup_broadcast(&self, op: Operation<'c>) -> Result<()> {
        let source = match op.operands().nth(1) {
            Some(lane) => self.native(lane)?,
            None => {
                self.reduce_in_subgroup(Combiner::MinUnsigned, None, self.lane()?.into())?
                    .val
            }
        };
        // Before SPIR-V 1.5 the instruction takes only a constant.
        let shortcut = source.is_constant().then(|| {
            (
                Op::GroupNonUniformBroadcast,
                Capability::GroupNonUniformBallot,
                [source].into(),
            )
        });
        let route = Route { source, shortcut };
        self.define(
            op,
            self.map_fragments(op.operand(0), |value| self.moved(&route, value))?,
        )
    }

    fn define_moved(&self, op: Operation<'c>, route: &Route<'b>, is_valid: Val<'b>) -> Result<()> {
        let moved = self.map_fragments(op.operand(0), |value| self.moved(route, value))?;
        self.define_all(op, [moved, Num::from(is_valid).into()])
    }

    fn moved(&self, route: &Route<'b>, value: Num<'b>) -> Result<Num<'b>> {
        let general = (
            Op::GroupNonUniformShuffle,
            Capability::GroupNonUniformShuffle,
            [route.source].into(),
        );
        let Some((op, _, operands)) = route
            .shortcut
            .iter()
            .chain([&general])
            .find(|way| self.b.target().has(way.1))
        else {
            return self.moved_through_memory(route.source, value);
        };
        let scope = self.b.module.detail(Modifiers::Group {
            scope: Scope::Subgroup,
            operation: None,
        });
        let apply = |part: Val<'b>| {
            self.b
                .effect(*op, part.ty(), &[&[part], &operands[..]].concat(), scope)
        };
        // Vulkan takes other types only with a feature that no capability stands for.
        let is_plain = matches!(
            value.val.parts()[0].scalar(),
            Scalar::Bool | Scalar::I32 | Scalar::F32 | Scalar::F64
        );
        let is_soft = value.element.is_soft_f64(self.b.target());
        Ok(
            if (is_plain || self.b.flavor().groups_take_any_type) && !is_soft {
                map_registers(value, apply)
            } else {
                map_words(value, apply)
            },
        )
    }

    fn moved_through_memory(&self, source: Val<'b>, value: Num<'b>) -> Result<Num<'b>> {
        let (base, buffer) = (
            self.first_slot()?,
            ExchangeBuffer::new(self, Scope::Subgroup, value)?,
        );
        buffer.write(base + self.lane()?, value);
        buffer.synchronize();
        // A source outside the subgroup may give any value, but must not read outside the buffer.
        let moved = buffer.read(base + (source & (self.subgroup_size()? - 1)));
        buffer.synchronize();
        Ok(moved)
    }
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// A scalar or a vector, with each fragment replaced.
    pub(super) fn map_fragments(
        &self,
        value: Value<'c>,
        map: impl Fn(Num<'b>) -> Result<Num<'b>>,
    ) -> Result<Lowered<'b>> {
        match self.value(value)? {
            Lowered::Number(number) => map(number).map(Lowered::from),
            Lowered::Vector(vector) => {
                let mut mapped = Vector::clone(&vector);
                for fragment in &mut mapped.fragments {
                    *fragment = map(*fragment)?;
                }
                Ok(mapped.into())
            }
            _ => refuse!(
                "only numbers and vectors can pass between invocations; pass the parts one by one"
            ),
        }
    }
}
