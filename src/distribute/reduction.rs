//! The reductions of a nest, where their order can change without changing the result.
//!
//! ```text
//! scf.reduce(%v) { arith.addf }    ->    each invocation starts with -0.0, and adds its points' %v
//!                                        gpu.all_reduce add combines the workgroup
//! ```

use super::emit::Emit;
use super::query::{fits_in_buffer, statements};
use crate::analysis::types::FromMlir;
use spirvify_emulate::numbers::Combiner;
use spirvify_mlir::{Attribute, Block, Enumeration, Type, TypeKind, Value};
use spirvify_types::{Element, FloatFormat, VectorType};

/// Each lane costs a reduction over the workgroup.
const MOST_LANES: usize = 16;

pub struct Reduction<'c> {
    pub initial: Value<'c>,
    combiner: Combiner,
    numbers: VectorType,
}

impl<'c> Reduction<'c> {
    /// `None` unless the region is one op that is known to be associative and commutative.
    pub fn of(region: Block<'c>, initial: Value<'c>) -> Option<Self> {
        let [op] = statements(region).collect::<Vec<_>>()[..] else {
            return None;
        };
        let combiner = Combiner::from_op_name(&op.name())?;
        let combines_both = region
            .arguments()
            .all(|argument| op.operands().any(|operand| operand == argument));
        let numbers = VectorType::from_type(initial.ty()).ok()??;
        let can_reorder = match numbers.element {
            // In fewer bits, the order of the roundings decides the result.
            Element::Float(FloatFormat::F32 | FloatFormat::F64)
            | Element::Int(_)
            | Element::Index => true,
            _ => !matches!(combiner, Combiner::Add | Combiner::Mul),
        };
        let is_small = numbers.lanes() <= MOST_LANES && fits_in_buffer(initial.ty());
        let is_result = region.terminator()?.operand(0) == op.result(0);
        (combines_both && is_result && can_reorder && is_small).then_some(Self {
            initial,
            combiner,
            numbers,
        })
    }

    pub fn ty(&self) -> Type<'c> {
        self.initial.ty()
    }

    /// What an invocation starts with: a value that changes the result by nothing, however often it comes.
    pub fn neutral(&self, emit: Emit<'_, 'c>) -> Value<'c> {
        let bits = match (self.combiner, self.numbers.element) {
            (Combiner::Add, Element::Float(format)) => format.encode(-0.0),
            (Combiner::Mul, Element::Float(format)) => format.encode(1.0),
            (Combiner::Add | Combiner::Xor, _) => 0,
            (Combiner::Mul, _) => 1,
            // The others are idempotent, so the initial value may come any number of times.
            _ => return self.initial,
        };
        emit.constant(bits, self.ty())
    }

    /// Without the op's flags: a sum that does not overflow in the program's order may do so in another.
    pub fn combine(&self, emit: Emit<'_, 'c>, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        emit.binary(self.combiner.op_name(self.numbers.element), left, right)
    }

    /// Combines the values of all invocations of the workgroup.
    pub fn across_workgroup(&self, emit: Emit<'_, 'c>, value: Value<'c>) -> Value<'c> {
        let TypeKind::Vector { element, .. } = value.ty().kind() else {
            return self.all_reduce(emit, value);
        };
        let lanes = emit.at.create(
            "vector.to_elements",
            &[value],
            &vec![element; self.numbers.lanes()],
            &[],
            0,
        );
        let reduced: Vec<_> = lanes
            .results()
            .map(|lane| self.all_reduce(emit, lane))
            .collect();
        emit.at
            .value("vector.from_elements", &reduced, value.ty(), &[])
    }

    fn all_reduce(&self, emit: Emit<'_, 'c>, scalar: Value<'c>) -> Value<'c> {
        // The op takes no `index`.
        let ty = if self.numbers.element == Element::Index {
            Type::integer(emit.context, 64)
        } else {
            scalar.ty()
        };
        let kind = Attribute::enum_case(
            emit.context,
            Enumeration::GpuAllReduceOperation,
            self.combiner.keyword(),
        );
        let attributes = [("op", kind), ("uniform", Attribute::unit(emit.context))];
        let reduced = emit.at.create(
            "gpu.all_reduce",
            &[emit.cast(scalar, ty)],
            &[ty],
            &attributes,
            1,
        );
        emit.cast(reduced.result(0), scalar.ty())
    }
}
