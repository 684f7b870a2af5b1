//! The `gpu.subgroup_mma_*` ops, as `SPV_KHR_cooperative_matrix`.

use crate::analysis::types::{FromMlir, MatrixType};
use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use spirv::{CooperativeMatrixLayout, CooperativeMatrixOperands, MemoryAccess};
use spirvify_emulate::numbers::{Combiner, Num};
use spirvify_ir::{Detail, Modifiers, Op, Ty, Val, Vals};
use spirvify_mlir::{Operation, Value};
use spirvify_target::{Result, StorageClass, refuse};

#[rustfmt::skip]
const ELEMENTWISE: &[(&str, Op)] = &[
    ("addf", Op::FAdd), ("subf", Op::FSub), ("mulf", Op::FMul), ("divf", Op::FDiv), ("negatef", Op::FNegate),
    ("addi", Op::IAdd), ("subi", Op::ISub), ("muli", Op::IMul), ("divs", Op::SDiv), ("divu", Op::UDiv),
    ("negates", Op::SNegate), ("extf", Op::FConvert),
];

fn matrix_type(value: Value<'_>) -> MatrixType {
    MatrixType::from_type(value.ty())
        .ok()
        .flatten()
        .expect("a matrix whose type has been checked")
}

impl<'b, 'c> Lowering<'b, 'c> {
    fn matrix(&self, value: Value<'c>) -> Result<Val<'b>> {
        let Lowered::Spirv(matrix) = self.value(value)? else {
            unreachable!("a matrix has a type of SPIR-V's")
        };
        Ok(matrix)
    }

    fn result_matrix(&self, op: Operation<'c>) -> Result<Ty> {
        self.batch.source_type(op.result(0).ty())?;
        Ok(matrix_type(op.result(0)).in_spirv(self.b.module))
    }

    fn define_matrix(
        &self,
        op: Operation<'c>,
        instruction: Op,
        operands: &[Val<'b>],
        detail: Detail,
    ) -> Result<()> {
        self.define(
            op,
            Lowered::Spirv(
                self.b
                    .effect(instruction, self.result_matrix(op)?, operands, detail),
            ),
        )
    }

    /// The pointer, the stride and the attributes of a load or a store whose memref is this operand.
    fn matrix_access(
        &self,
        op: Operation<'c>,
        memref: usize,
    ) -> Result<(Val<'b>, Val<'b>, Detail)> {
        let (view, indices) = (
            self.view(op.operand(memref))?,
            self.natives(op.operands().skip(memref + 1))?,
        );
        let stride = op
            .required("leadDimension")
            .as_integer()
            .expect("an integer");
        let (pointer, stride) = view.strided_pointer(&indices, stride)?;
        let layout = if op.attribute("transpose").is_some() {
            CooperativeMatrixLayout::ColumnMajorKHR
        } else {
            CooperativeMatrixLayout::RowMajorKHR
        };
        let access = self
            .b
            .target()
            .has_vulkan_memory_model
            .then_some(MemoryAccess::NON_PRIVATE_POINTER);
        Ok((
            pointer,
            self.b.integer(Ty::I32, stride),
            self.b
                .module
                .detail(Modifiers::MatrixAccess { layout, access }),
        ))
    }

    pub(super) fn load_matrix(&self, op: Operation<'c>) -> Result<()> {
        let (pointer, stride, detail) = self.matrix_access(op, 0)?;
        self.define_matrix(op, Op::MatrixLoad, &[pointer, stride], detail)
    }

    pub(super) fn store_matrix(&self, op: Operation<'c>) -> Result<()> {
        let (pointer, stride, detail) = self.matrix_access(op, 1)?;
        self.b.effect(
            Op::MatrixStore,
            Ty::Void,
            &[pointer, self.matrix(op.operand(0))?, stride],
            detail,
        );
        Ok(())
    }

    /// `a_transpose` and `b_transpose` only repeat what the loads have done.
    pub(super) fn multiply_matrices(&self, op: Operation<'c>) -> Result<()> {
        let operands = op
            .operands()
            .map(|value| self.matrix(value))
            .collect::<Result<Vals>>()?;
        let [a, b, c] = [0, 1, 2].map(|position| matrix_type(op.operand(position)).is_signed);
        let mut signs = CooperativeMatrixOperands::empty();
        signs.set(CooperativeMatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR, a);
        signs.set(CooperativeMatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR, b);
        signs.set(CooperativeMatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR, c);
        signs.set(
            CooperativeMatrixOperands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
            c,
        );
        let detail = if signs.is_empty() {
            Detail::None
        } else {
            self.b.module.detail(Modifiers::MatrixSigns(signs))
        };
        self.define_matrix(op, Op::MatrixMulAdd, &operands, detail)
    }

    pub(super) fn constant_matrix(&self, op: Operation<'c>) -> Result<()> {
        self.define_matrix(
            op,
            Op::CompositeConstruct,
            &[self.native(op.operand(0))?],
            Detail::None,
        )
    }

    pub(super) fn elementwise_matrix(&self, op: Operation<'c>) -> Result<()> {
        let operands = op
            .operands()
            .map(|value| self.matrix(value))
            .collect::<Result<Vals>>()?;
        let name = op.required("opType").case();
        let is_unary = matches!(&*name, "negatef" | "negates" | "extf");
        if operands.len() != if is_unary { 1 } else { 2 } {
            refuse!("{name} cannot take {} operands", operands.len());
        }
        if let Some(&(_, instruction)) = ELEMENTWISE.iter().find(|row| row.0 == name) {
            return self.define_matrix(op, instruction, &operands, self.b.exactness(instruction));
        }
        let how = if name == "maxf" {
            Combiner::Maximum
        } else {
            Combiner::Minimum
        };
        let [left, right] =
            [0, 1].map(|position| self.spill(op.operand(position), operands[position]));
        let of_type = self
            .b
            .module
            .detail(Modifiers::MatrixType(operands[0].ty()));
        let length = self.b.pure(Op::MatrixLength, Ty::I32, &[], of_type);
        self.b.repeat(length, &[], |position, none| {
            left.pointer(position).store(
                how.apply(left.element(position), right.element(position))
                    .val,
            );
            none.into()
        });
        self.define(op, Lowered::Spirv(left.variable.load(operands[0].ty())))
    }

    pub(super) fn extract_from_matrix(&self, op: Operation<'c>) -> Result<()> {
        let spilled = self.spill(op.operand(0), self.matrix(op.operand(0))?);
        self.define(op, spilled.element(self.own_position(op, 1)?))
    }

    pub(super) fn insert_into_matrix(&self, op: Operation<'c>) -> Result<()> {
        let matrix = self.matrix(op.operand(1))?;
        let spilled = self.spill(op.operand(1), matrix);
        spilled
            .pointer(self.own_position(op, 2)?)
            .store(self.native(op.operand(0))?);
        self.define(op, Lowered::Spirv(spilled.variable.load(matrix.ty())))
    }

    fn own_position(&self, op: Operation<'c>, operand: usize) -> Result<Val<'b>> {
        if op.operand_count() != operand + 1 {
            refuse!("an invocation's part of a matrix is a flat list in SPIR-V; give one index");
        }
        self.native(op.operand(operand))
    }

    fn spill(&self, source: Value<'c>, matrix: Val<'b>) -> Spilled<'b> {
        let variable = self.b.allocate(matrix.ty());
        variable.store(matrix);
        Spilled {
            variable,
            element: Ty::number(matrix_type(source).scalar, 1),
        }
    }
}

/// A matrix in a variable, where this invocation's elements can be reached by a computed position.
struct Spilled<'b> {
    variable: Val<'b>,
    element: Ty,
}

impl<'b> Spilled<'b> {
    fn pointer(&self, position: Val<'b>) -> Val<'b> {
        let b = position.b;
        b.pure(
            Op::AccessChain,
            b.module.pointer(self.element, StorageClass::Function),
            &[self.variable, position],
            Detail::None,
        )
    }

    fn element(&self, position: Val<'b>) -> Num<'b> {
        self.pointer(position).load(self.element).into()
    }
}
