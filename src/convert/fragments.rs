//! The vector logic's operations on fragments, as SPIR-V.

use super::lowered::Lowered;
use super::lowering::Lowering;
use crate::analysis::types::SourceType;
use crate::vectors::{Backend, Vector};
use smallvec::SmallVec;
use spirvify_emulate::memory::View;
use spirvify_emulate::numbers::{Combiner, IntPredicate, Num, Rule};
use spirvify_ir::{Detail, FastMath, Modifiers, Op, Ty, Val, Vals};
use spirvify_mlir::{Operation, Value};
use spirvify_target::{Capability, Error, Result, Scalar, extension, refuse};
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;

impl<'b> Lowered<'b> {
    pub fn to_vector(&self, ty: &VectorType) -> Rc<Vector<Num<'b>>> {
        match self {
            Self::Vector(vector) => vector.clone(),
            _ => Rc::new(Vector::whole(ty.clone(), self.scalar())),
        }
    }
}

impl<'b, 'c> Backend<'c> for Lowering<'b, 'c> {
    type Fragment = Num<'b>;
    type Buffer = Rc<View<'b>>;

    fn lengths(&self) -> &'static [usize] {
        self.b.target().vector_lengths()
    }

    fn index_width(&self) -> u32 {
        self.b.target().index_width
    }

    fn vector(&self, value: Value<'c>) -> Result<Rc<Vector<Num<'b>>>> {
        let ty = self.type_of(value)?;
        Ok(self.value(value)?.to_vector(&ty))
    }

    fn vector_to_update(
        &self,
        value: Value<'c>,
        user: Operation<'c>,
    ) -> Result<Rc<Vector<Num<'b>>>> {
        let vector = self.vector(value)?;
        // From another block, the one use may be lowered more than once.
        if value.has_one_use()
            && value
                .defining_op()
                .is_some_and(|op| op.block() == user.block())
        {
            self.values.borrow_mut().remove(&value);
        }
        Ok(vector)
    }

    fn type_of(&self, value: Value<'c>) -> Result<VectorType> {
        let SourceType::Numbers(ty) = &*self.batch.source_type(value.ty())? else {
            refuse!("it does not work on numbers")
        };
        if !self.batch.options.split_bodies
            && (ty.shape.len() > 1 || !self.lengths().contains(&ty.lanes()))
        {
            return Err(Error::new(format_args!(
                "SPIR-V has no such vector, and run-vector-unrolling is off; turn it on"
            ))
            .about(value.ty()));
        }
        Ok(ty.clone())
    }

    fn scalar(&self, value: Value<'c>) -> Result<Num<'b>> {
        self.number(value)
    }

    fn buffer(&self, value: Value<'c>) -> Result<Self::Buffer> {
        self.view(value)
    }

    fn constant(&self, element: Element, words: &[u64]) -> Num<'b> {
        Num::constant(self.b, element, words)
    }

    fn undefined(&self, element: Element, lanes: usize) -> Num<'b> {
        Num::undefined(self.b, element, lanes)
    }

    fn is_constant(&self, fragment: Num<'b>) -> bool {
        let first = if fragment.val.is_bundle() {
            fragment.val.operand(0)
        } else {
            fragment.val
        };
        matches!(first.op(), Op::Constant | Op::Undef)
    }

    fn as_integer(&self, fragment: Num<'b>) -> Option<i64> {
        fragment.val.as_integer()
    }

    fn assemble(&self, picks: &[(Num<'b>, usize)]) -> Num<'b> {
        picks[0].0.with(
            self.b.assemble(
                &picks
                    .iter()
                    .map(|&(fragment, lane)| (fragment.val, lane))
                    .collect::<SmallVec<_, 4>>(),
            ),
        )
    }

    fn with_lane(&self, fragment: Num<'b>, lane: usize, scalar: Num<'b>) -> Num<'b> {
        fragment.with(fragment.val.with_lane(lane, scalar.val))
    }

    fn lane_at(&self, fragment: Num<'b>, position: Num<'b>) -> Num<'b> {
        fragment.with(fragment.val.lane_at(position.val))
    }

    fn with_lane_at(&self, fragment: Num<'b>, position: Num<'b>, scalar: Num<'b>) -> Num<'b> {
        fragment.with(fragment.val.with_lane_at(position.val, scalar.val))
    }

    fn compute(&self, name: &str, operands: &[Num<'b>], result: Element) -> Num<'b> {
        Rule::compute(name, operands, result)
    }

    fn compare(&self, predicate: IntPredicate, left: Num<'b>, right: Num<'b>) -> Num<'b> {
        let is_plainly_inside = || {
            let (index, size) = (left.val.range(), right.val.range());
            *index.start() >= 0 && index.end() < size.start()
        };
        if predicate == IntPredicate::Ult && left.lanes() == 1 && is_plainly_inside() {
            return self.b.boolean(true).into();
        }
        self.b.sharing(|| left.compare(predicate, right)).into()
    }

    fn reinterpret(&self, fragment: Num<'b>, to: Element, lanes: usize) -> Option<Num<'b>> {
        let native = |element: Element| {
            Some(element.parts(self.b.target()).0)
                .filter(|&scalar| Element::from(scalar) == element && scalar != Scalar::Bool)
        };
        let bits = |element: Element, lanes: usize| element.width() as usize * lanes;
        let scalar = native(fragment.element)
            .and(native(to))
            .filter(|_| bits(fragment.element, fragment.lanes()) == bits(to, lanes))?;
        Some(fragment.val.reinterpret(Ty::number(scalar, lanes)).into())
    }

    fn reduce(&self, how: Combiner, fragment: Num<'b>, start: Option<Num<'b>>) -> Num<'b> {
        if how == Combiner::Add
            && self.may_reorder()
            && DOT_LANES.contains(&fragment.lanes())
            && [32, 64].contains(&fragment.width())
            && fragment.element.is_float()
        {
            let sum = fragment.with(dot(fragment.val, fragment.val.literal(1.0)));
            return start.map_or(sum, |start| how.apply(start, sum));
        }
        let lanes: Vals = (0..fragment.lanes())
            .map(|lane| fragment.val.lane(lane))
            .collect();
        start
            .into_iter()
            .chain(lanes.into_iter().map(|lane| fragment.with(lane)))
            .reduce(|a, b| how.apply(a, b))
            .expect("a lane")
    }

    fn reduce_at_once(&self, how: Combiner, fragment: Num<'b>) -> Option<Num<'b>> {
        let product =
            Some(fragment.val).filter(|product| how == Combiner::Add && product.lanes() > 1)?;
        match product.op() {
            Op::FMul
                if !product.is_exact()
                    && DOT_LANES.contains(&product.lanes())
                    && self.b.fast_math().contains(FastMath::CONTRACT)
                    && product.scalar() != Scalar::F16 =>
            {
                Some(fragment.with(dot(product.operand(0), product.operand(1))))
            }
            Op::IMul => byte_dot_product(product).map(|sum| fragment.with(sum)),
            _ => None,
        }
    }

    fn may_reorder(&self) -> bool {
        self.b.fast_math().contains(FastMath::REASSOC)
    }

    fn choose(
        &self,
        condition: Num<'b>,
        then: &dyn Fn() -> Num<'b>,
        otherwise: Num<'b>,
    ) -> Num<'b> {
        otherwise.with(
            self.b
                .choose_or(condition.val, || then().val, otherwise.val),
        )
    }

    fn when(&self, condition: Num<'b>, then: &dyn Fn()) {
        self.b.when(condition.val, then);
    }

    fn element_shape(&self, buffer: &Self::Buffer) -> Shape {
        buffer.ty.element.shape.clone()
    }

    fn size(&self, buffer: &Self::Buffer, dimension: usize) -> Num<'b> {
        buffer.dimensions[dimension].size.into()
    }

    fn load(&self, buffer: &Self::Buffer, indices: &[Num<'b>], lanes: usize) -> Num<'b> {
        buffer.load(
            &indices.iter().map(|index| index.val).collect::<Vals>(),
            lanes,
        )
    }

    fn store(&self, buffer: &Self::Buffer, indices: &[Num<'b>], fragment: Num<'b>) {
        self.store_into(
            buffer,
            &indices.iter().map(|index| index.val).collect::<Vals>(),
            fragment,
        );
    }

    fn advance(&self, index: Num<'b>, offset: usize) -> Num<'b> {
        if offset == 0 {
            index
        } else {
            self.b.sharing(|| index.val + offset).into()
        }
    }
}

/// OpenCL has longer vectors, but no `dot` for them.
const DOT_LANES: std::ops::RangeInclusive<usize> = 2..=4;

fn dot<'b>(left: Val<'b>, right: Val<'b>) -> Val<'b> {
    left.b.pure(
        Op::Dot,
        left.ty().with_lanes(1),
        &[left, right],
        Detail::None,
    )
}

/// The sum of a product of two extended `vector<4xi8>`, if the target has an instruction for it.
fn byte_dot_product(product: Val<'_>) -> Option<Val<'_>> {
    let (b, mut factors) = (product.b, product.operands());
    let is_extended_bytes = |factor: &Val| {
        matches!(factor.op(), Op::SConvert | Op::UConvert)
            && factor.operand(0).ty() == Ty::number(Scalar::I8, 4)
    };
    let target = b.target();
    let has_instruction = target.has(Capability::DotProduct)
        && target.has(Capability::DotProductInput4x8BitPacked)
        && target.has_extension(extension::INTEGER_DOT_PRODUCT);
    if !factors.iter().all(is_extended_bytes) || product.scalar() != Scalar::I32 || !has_instruction
    {
        return None;
    }
    factors.sort_by_key(|factor| factor.op() == Op::UConvert);
    let op = [Op::UDot, Op::SUDot, Op::SDot][factors
        .iter()
        .filter(|factor| factor.op() == Op::SConvert)
        .count()];
    let packed: Vals = factors
        .iter()
        .map(|factor| factor.operand(0).reinterpret(Ty::I32))
        .collect();
    Some(b.pure(
        op,
        Ty::I32,
        &packed,
        b.module.detail(Modifiers::PackedBytes),
    ))
}
