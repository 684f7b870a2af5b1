//! Small static tensors, which are lowered as vectors of the same shape.

use super::lowering::{Lowering, Row};
use crate::vectors;
use crate::vectors::{Backend, Position, VectorOp};
use spirvify_emulate::numbers::Num;
use spirvify_mlir::{Operation, Value};
use spirvify_target::{Result, refuse};
use spirvify_types::VectorType;
use std::rc::Rc;

pub const ROWS: &[Row] = &[
    (&["tensor.extract"], |l, op| l.tensor_extract(op)),
    (&["tensor.insert"], |l, op| l.tensor_insert(op)),
    (&["tensor.from_elements"], |l, op| {
        l.as_vector_op(VectorOp::FromElements, op)
    }),
    (&["tensor.splat"], |l, op| {
        l.as_vector_op(VectorOp::Broadcast, op)
    }),
    (
        &[
            "tensor.cast",
            "tensor.collapse_shape",
            "tensor.expand_shape",
            "tensor.reshape",
        ],
        |l, op| l.as_vector_op(VectorOp::ShapeCast, op),
    ),
    (&["tensor.empty"], |l, op| {
        l.define(op, l.undefined_value(op.result(0).ty())?)
    }),
    (&["tensor.rank"], |l, op| {
        l.define(op, l.index(l.type_of(op.operand(0))?.shape.len()))
    }),
    (&["tensor.dim"], |l, op| l.tensor_dim(op)),
];

impl<'b, 'c> Lowering<'b, 'c> {
    fn as_vector_op(&self, kind: VectorOp, op: Operation<'c>) -> Result<()> {
        self.define(op, kind.lower(self, op)?.remove(0))
    }

    fn positions(
        &self,
        ty: &VectorType,
        indices: impl Iterator<Item = Value<'c>>,
    ) -> Result<Vec<Position<Num<'b>>>> {
        indices
            .zip(&ty.shape)
            .map(|(index, &size)| Ok(Position::of(self, self.number(index)?, size)))
            .collect()
    }

    fn tensor_extract(&self, op: Operation<'c>) -> Result<()> {
        let source = self.vector(op.operand(0))?;
        let positions = self.positions(&source.ty, op.operands().skip(1))?;
        let is_dynamic = positions
            .iter()
            .any(|position| matches!(position, Position::Dynamic(_)));
        // Looking a constant up in an array is one load, however long it is.
        if let Some(table) = op
            .operand(0)
            .defining_op()
            .filter(|table| is_dynamic && table.name() == "arith.constant")
        {
            let view = self.constant_table(table, &source.ty, table.required("value"))?;
            return self.define(op, view.load(&self.natives(op.operands().skip(1))?, 1));
        }
        self.define(
            op,
            vectors::extract(self, &source, &positions, self.type_of(op.result(0))?),
        )
    }

    fn tensor_insert(&self, op: Operation<'c>) -> Result<()> {
        let whole = Rc::unwrap_or_clone(self.vector_to_update(op.operand(1), op)?);
        let positions = self.positions(&whole.ty, op.operands().skip(2))?;
        self.define(
            op,
            vectors::insert(self, &*self.vector(op.operand(0))?, whole, &positions),
        )
    }

    fn tensor_dim(&self, op: Operation<'c>) -> Result<()> {
        let sizes: Vec<_> = self
            .type_of(op.operand(0))?
            .shape
            .iter()
            .map(|&size| self.index(size).val)
            .collect();
        let Some(size) = self.native(op.operand(1))?.pick_from(&sizes) else {
            refuse!("it has no dimensions")
        };
        self.define(op, Num::from(size))
    }
}
