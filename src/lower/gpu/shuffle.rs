//! Moving values between the lanes of a subgroup: `gpu.shuffle`, `gpu.rotate` and `gpu.subgroup_broadcast`.

use super::Scope;
use super::board::{Board, map_registers, map_words};
use crate::error::Result;
use crate::lower::Lowering;
use crate::mlir::Operation;
use crate::numbers::{Combiner, Num};
use crate::spirv::{Op, Scalar, Val, Vals};
use smallvec::smallvec;

/// Which lane each lane reads from.
struct Route<'b> {
    source: Val<'b>,
    /// An instruction that knows the pattern, the capability that it needs, and its operands after the value.
    shortcut: Option<(Op, &'static str, Vals<'b>)>,
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn shuffle(&self, op: Operation<'c>) -> Result<()> {
        let (lane, offset, width) = (self.lane()?, self.native(op.operand(1))?, self.native(op.operand(2))?);
        self.check_width(width.as_integer())?;
        let (source, instruction, capability) = match &*op.required("mode").case() {
            "xor" => (lane ^ offset, Op::GroupNonUniformShuffleXor, "GroupNonUniformShuffle"),
            "up" => (lane - offset, Op::GroupNonUniformShuffleUp, "GroupNonUniformShuffleRelative"),
            "down" => (lane + offset, Op::GroupNonUniformShuffleDown, "GroupNonUniformShuffleRelative"),
            _ => (offset, Op::GroupNonUniformShuffle, "GroupNonUniformShuffle"),
        };
        let route = Route { source, shortcut: Some((instruction, capability, smallvec![offset])) };
        self.define_moved(op, &route, lane.unsigned_less(width) & source.unsigned_less(width))
    }

    pub(super) fn rotate(&self, op: Operation<'c>) -> Result<()> {
        let [offset, width] = ["offset", "width"].map(|name| op.required(name).as_integer().expect("an integer"));
        self.check_width(Some(width))?;
        let lane = self.lane()?;
        let operands = smallvec![lane.literal(offset), lane.literal(width)];
        let shortcut = Some((Op::GroupNonUniformRotateKHR, "GroupNonUniformRotateKHR", operands));
        self.define_moved(op, &Route { source: (lane + offset) & (width - 1), shortcut }, lane.unsigned_less(width))
    }

    pub(super) fn subgroup_broadcast(&self, op: Operation<'c>) -> Result<()> {
        let source = match op.operands().nth(1) {
            Some(lane) => self.native(lane)?,
            None => self.reduce_in_subgroup(Combiner::MinUnsigned, None, self.lane()?.into())?.val,
        };
        // Before SPIR-V 1.5 the instruction takes only a constant.
        let shortcut =
            source.is_constant().then(|| (Op::GroupNonUniformBroadcast, "GroupNonUniformBallot", smallvec![source]));
        let route = Route { source, shortcut };
        self.define(op, self.map_fragments(op.operand(0), |value| self.moved(&route, value))?)
    }

    fn define_moved(&self, op: Operation<'c>, route: &Route<'b>, is_valid: Val<'b>) -> Result<()> {
        let moved = self.map_fragments(op.operand(0), |value| self.moved(route, value))?;
        self.define_all(op, [moved, Num::from(is_valid).into()])
    }

    fn moved(&self, route: &Route<'b>, value: Num<'b>) -> Result<Num<'b>> {
        let general = (Op::GroupNonUniformShuffle, "GroupNonUniformShuffle", smallvec![route.source]);
        let Some((op, _, operands)) = route.shortcut.iter().chain([&general]).find(|way| self.b.target().has(way.1))
        else {
            return self.moved_by_board(route.source, value);
        };
        let scope = self.b.module.attributes("execution_scope = #spirv.scope<Subgroup>");
        let apply = |part: Val<'b>| self.b.effect(*op, part.ty(), &[&[part], &operands[..]].concat(), scope);
        // Vulkan takes other types only with a feature that no capability stands for.
        let is_plain = matches!(value.val.parts()[0].scalar(), Scalar::Bool | Scalar::I32 | Scalar::F32 | Scalar::F64);
        Ok(if is_plain || !self.b.target().is_shader() { map_registers(value, apply) } else { map_words(value, apply) })
    }

    fn moved_by_board(&self, source: Val<'b>, value: Num<'b>) -> Result<Num<'b>> {
        let (base, board) = (self.first_slot()?, Board::new(self, Scope::Subgroup, value)?);
        board.write(base + self.lane()?, value);
        board.synchronize();
        // A source outside the subgroup may give any value, but must not read outside the board.
        let moved = board.read(base + (source & (self.subgroup_size()? - 1)));
        board.synchronize();
        Ok(moved)
    }
}
