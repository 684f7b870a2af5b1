//! The ops through which an IREE dispatch reaches its buffers and its place in the grid.
//!
//! A subspan is the buffer at set 0 with its binding, and the constants are one push-constant array
//! of `i32`. MLIR does not know these ops, so nothing has verified them.

use super::lowering::{Lowering, Row};
use spirv::{BuiltIn, Decoration};
use spirvify_emulate::memory::{Place, Root, Storage, View};
use spirvify_ir::{Global, Val};
use spirvify_mlir::{Attribute, Operation, Type};
use spirvify_target::{Error, Result, StorageClass, refuse};
use spirvify_types::{Element, MemRefType, VectorType};
use std::rc::Rc;

pub const ROWS: &[Row] = &[
    (&["hal.interface.binding.subspan"], |l, op| l.subspan(op)),
    (&["hal.interface.constant.load"], |l, op| {
        l.pushed_constant(op)
    }),
    (&["hal.interface.workgroup.id"], |l, op| {
        l.define_index(op, l.id(BuiltIn::WorkgroupId, axis(op)?))
    }),
    (&["hal.interface.workgroup.count"], |l, op| {
        l.define_index(op, l.id(BuiltIn::NumWorkgroups, axis(op)?))
    }),
    (&["hal.interface.workgroup.size"], |l, op| {
        l.define_index(op, l.workgroup_size(axis(op)?)?)
    }),
    (&["util.assume.int"], |l, op| {
        l.define_all(op, l.operands(op)?)
    }),
];

/// The bit of a subspan's `descriptor_flags`.
const READ_ONLY: i64 = 1;

fn number(op: Operation<'_>, name: &str) -> Result<u16> {
    let number = op
        .attribute(name)
        .and_then(Attribute::as_integer)
        .and_then(|number| number.try_into().ok());
    number
        .filter(|_| op.result_count() == 1)
        .ok_or_else(|| Error::new(format_args!("it needs its {name} and a result")))
}

fn axis(op: Operation<'_>) -> Result<usize> {
    match number(op, "dimension")? {
        axis @ ..3 => Ok(axis.into()),
        _ => refuse!("a grid has three dimensions"),
    }
}

fn is_read_only(subspan: Operation<'_>) -> bool {
    subspan
        .attribute("descriptor_flags")
        .and_then(Attribute::as_integer)
        .is_some_and(|flags| flags & READ_ONLY != 0)
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// The function's ops of the same name, `op` among them.
    fn ops_like(&self, op: Operation<'c>) -> Vec<Operation<'c>> {
        let function = std::iter::successors(Some(op), |op| op.parent())
            .find(|op| op.attribute("sym_name").is_some());
        function
            .unwrap_or(op)
            .find_all(|other| other.op_name() == op.op_name() && other.result_count() == 1)
    }

    /// The one variable of all ops that name the same `owner`.
    fn shared_root(
        &self,
        owner: Operation<'c>,
        stem: &str,
        storage: Storage,
        global: Global,
    ) -> Rc<Root<'b>> {
        let declare = || (self.b.module.add_global(stem, global), storage);
        let (symbol, _) = *self
            .batch
            .globals
            .borrow_mut()
            .entry(owner)
            .or_insert_with(declare);
        Root::new(storage, Place::Global(symbol))
    }

    fn subspan(&self, op: Operation<'c>) -> Result<()> {
        let (binding, ty) = (number(op, "binding")?, self.memref_type(op.result(0).ty())?);
        if ty.element.element == Element::Index {
            refuse!(
                "IREE and MLIR's CPU lowering lay out a buffer of index differently; use i32 or i64"
            );
        }
        let mut sizes = self.subspan_sizes(op, &ty)?.into_iter();
        let mut sharers = self.ops_like(op);
        sharers.retain(|other| other.attribute("binding") == op.attribute("binding"));
        let (alike, others): (Vec<_>, Vec<_>) = sharers
            .iter()
            .partition(|other| other.result(0).ty() == op.result(0).ty());
        let decoration = match (sharers.iter().copied().all(is_read_only), others.is_empty()) {
            (true, _) => Some(Decoration::NonWritable),
            (false, false) => Some(Decoration::Aliased),
            (false, true) => None,
        };
        let storage = self.argument_storage(&ty)?;
        let global = Global {
            binding: Some([0, binding.into()]),
            decorations: Vec::from_iter(decoration),
            ..Global::new(storage.pointer(self.b.module))
        };
        let root = self.shared_root(alike[0], &format!("binding_{binding}"), storage, global);
        self.define(
            op,
            View::new(self.b, ty, [root].into(), || sizes.next().expect("counted")),
        )
    }

    /// IREE has folded the byte offset into the indices by the time it converts to SPIR-V.
    fn subspan_sizes(&self, op: Operation<'c>, ty: &MemRefType) -> Result<Vec<Val<'b>>> {
        let operands = self.natives(op.operands())?;
        let offsets = op
            .attribute("operandSegmentSizes")
            .and_then(|groups| groups.integers().first().copied());
        match operands.split_at_checked(offsets.unwrap_or(0) as usize) {
            Some((offset, sizes))
                if offset.iter().all(|offset| offset.as_integer() == Some(0))
                    && ty.layout.is_identity
                    && sizes.len() == ty.dynamic_fields().count() =>
            {
                Ok(sizes.to_vec())
            }
            _ => refuse!(
                "it has an offset or a layout; run iree-codegen-flatten-memref-subspan first"
            ),
        }
    }

    fn pushed_constant(&self, op: Operation<'c>) -> Result<()> {
        let (ordinal, loads) = (number(op, "ordinal")?, self.ops_like(op));
        if op.result(0).ty() != Type::integer(op.context(), 32) {
            refuse!("a push constant is an i32");
        }
        let count = 1 + usize::from(
            loads
                .iter()
                .flat_map(|&load| number(load, "ordinal"))
                .fold(ordinal, u16::max),
        );
        let ty = MemRefType::dense(VectorType::new(Element::I32, &[]), &[count]);
        let (target, usage) = (self.b.target(), &<_>::default());
        let storage = Storage::new(
            &ty.element,
            ty.extent(),
            StorageClass::PushConstant,
            target,
            usage,
        )?;
        let root = self.shared_root(
            loads[0],
            "push_constants",
            storage,
            Global::new(storage.pointer(self.b.module)),
        );
        let array = View::new(self.b, ty.into(), [root].into(), || {
            unreachable!("the size is static")
        });
        self.define(op, array.load(&[self.b.index(ordinal.into())], 1))
    }
}
