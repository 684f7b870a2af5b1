//! The `memref` dialect.

mod access;
mod allocate;
mod global;
mod image;
mod views;

use crate::convert::lowering::Row;
use spirvify_emulate::numbers::Num;

pub const ROWS: &[Row] = &[
    (&["memref.load"], |l, op| {
        l.load_at(op, &l.natives(op.operands().skip(1))?)
    }),
    (&["memref.store"], |l, op| {
        l.store_at(op, &l.natives(op.operands().skip(2))?)
    }),
    (&["memref.copy"], |l, op| l.copy(op)),
    (&["memref.atomic_rmw"], |l, op| l.atomic_rmw(op)),
    (&["memref.generic_atomic_rmw"], |l, op| {
        l.generic_atomic_rmw(op)
    }),
    (&["memref.alloc", "memref.alloca"], |l, op| {
        l.define(
            op,
            l.allocate(op.result(0), &l.natives(op.operand_group(0))?)?,
        )
    }),
    (&["memref.dealloc", "memref.prefetch"], |_, _| Ok(())),
    (&["memref.get_global"], |l, op| l.get_global(op)),
    (
        &[
            "memref.cast",
            "memref.memory_space_cast",
            "memref.assume_alignment",
            "memref.distinct_objects",
        ],
        |l, op| l.retype(op),
    ),
    (&["memref.subview"], |l, op| l.subview(op)),
    (&["memref.reinterpret_cast"], |l, op| l.reinterpret_cast(op)),
    (&["memref.expand_shape"], |l, op| l.expand_shape(op)),
    (&["memref.collapse_shape"], |l, op| l.collapse_shape(op)),
    (&["memref.reshape"], |l, op| l.reshape(op)),
    (&["memref.transpose"], |l, op| l.transpose(op)),
    (&["memref.view"], |l, op| l.view_of_bytes(op)),
    (&["vector.type_cast"], |l, op| l.type_cast(op)),
    (&["memref.extract_strided_metadata"], |l, op| {
        l.strided_metadata(op)
    }),
    (&["memref.dim"], |l, op| l.dim(op)),
    (&["memref.rank"], |l, op| {
        l.define(
            op,
            Num::from(l.b.index(l.view(op.operand(0))?.dimensions.len() as i64)),
        )
    }),
];
