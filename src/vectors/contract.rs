//! `contract`, `outerproduct` and `multi_reduction`: folds over a space of points.

use smallvec::SmallVec;
use spirvify_emulate::numbers::Combiner;
use spirvify_target::{Result, limits, refuse};
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;
use super::{Backend, Vector};
use super::rearrange::{assemble, compute, strided};
use super::reduce::{conversion, reduce_in_any_order};
use super::vector::{natural_width, offsets, strides_of};

/// A vector, with the dimension of the space that each of its own runs along.
pub(super) struct Mapped<F>(pub Rc<Vector<F>>, pub Shape);

pub(super) struct Fold<F> {
    pub how: Combiner,
    /// One input, or two that are multiplied.
    pub inputs: Vec<Mapped<F>>,
    pub start: Option<Rc<Vector<F>>>,
    /// Has the shape of the whole space.
    pub mask: Option<Rc<Vector<F>>>,
    pub result: VectorType,
    /// The dimensions of the space that the result has; the others are folded away.
    pub kept: Shape,
}

/// An operand's lane at each point of the result, and how far on it is at each folded point.
struct Walk<F> {
    vector: Rc<Vector<F>>,
    kept: Vec<usize>,
    folded: Vec<usize>,
    folded_strides: Shape,
}

impl<F: Copy + PartialEq> Fold<F> {
    pub fn run<'c, B: Backend<'c, Fragment = F>>(self, b: &B) -> Result<Vector<F>> {
        let sizes = self.sizes();
        if sizes
            .iter()
            .try_fold(1_usize, |steps, &size| steps.checked_mul(size))
            .is_none_or(|steps| steps > limits::CONTRACTION_STEPS)
        {
            refuse!("it takes more than {} multiplications; tile it into a loop", limits::CONTRACTION_STEPS);
        }
        let folded: Shape = (0..sizes.len()).filter(|dimension| !self.kept.contains(dimension)).collect();
        let folded_shape: Shape = folded.iter().map(|&dimension| sizes[dimension]).collect();
        let walk = |vector: Rc<Vector<F>>, dimensions: &[usize]| {
            let own = strides_of(&vector.ty.shape);
            let along =
                |wanted: &usize| dimensions.iter().position(|dimension| dimension == wanted).map_or(0, |at| own[at]);
            let (kept, folded_strides): (Shape, Shape) =
                (self.kept.iter().map(along).collect(), folded.iter().map(along).collect());
            Walk {
                vector,
                kept: offsets(0, &self.result.shape, &kept),
                folded: offsets(0, &folded_shape, &folded_strides),
                folded_strides,
            }
        };
        let inputs: Vec<_> =
            self.inputs.iter().map(|Mapped(vector, dimensions)| walk(self.widened(b, vector), dimensions)).collect();
        let mask = self.mask.clone().map(|mask| walk(mask, &(0..sizes.len()).collect::<Shape>()));

        // A sum of rounded terms keeps the CPU's order, which a contraction does not define.
        let free_order =
            inputs.len() == 2 || !self.result.element.is_float() || !matches!(self.how, Combiner::Add | Combiner::Mul);
        let along_rows =
            folded_shape.last() > Some(&1) && inputs.iter().all(|input| input.folded_strides.last() == Some(&1));
        Ok(if free_order && along_rows && mask.is_none() {
            self.lane_by_lane(b, &inputs, &folded_shape)
        } else {
            self.step_by_step(b, &inputs, mask.as_ref())
        })
    }

    fn sizes(&self) -> Shape {
        let rank = self.inputs.iter().flat_map(|input| &input.1).max().map_or(0, |last| last + 1);
        let mut sizes: Shape = smallvec::from_elem(1, rank);
        for Mapped(vector, dimensions) in &self.inputs {
            dimensions.iter().zip(&vector.ty.shape).for_each(|(&dimension, &size)| sizes[dimension] = size);
        }
        sizes
    }

    fn widened<'c, B: Backend<'c, Fragment = F>>(&self, b: &B, input: &Rc<Vector<F>>) -> Rc<Vector<F>> {
        let (from, to) = (input.ty.element, self.result.element);
        if from == to {
            return input.clone();
        }
        let op = if !from.is_float() && to.is_float() { "arith.sitofp" } else { conversion(from, to) };
        compute(b, op, std::slice::from_ref(input), input.ty.of(to)).into()
    }

    /// Updates whole fragments of the result, once for each folded point.
    fn step_by_step<'c, B: Backend<'c, Fragment = F>>(
        &self,
        b: &B,
        inputs: &[Walk<F>],
        mask: Option<&Walk<F>>,
    ) -> Vector<F> {
        let element = self.result.element;
        Vector::build(self.result.clone(), natural_width(&self.result, b.lengths()), |span| {
            let start = self.start.as_ref().map(|start| assemble(b, span.clone(), |lane| start.pick(lane)));
            let step = |so_far: Option<F>, point: usize| {
                let read = |walk: &Walk<F>| {
                    assemble(b, span.clone(), |lane| walk.vector.pick(walk.kept[lane] + walk.folded[point]))
                };
                let next = self.accumulate(b, element, so_far, &inputs.iter().map(read).collect::<SmallVec<_, 2>>());
                Some(so_far.map_or(next, |so_far| b.select(mask.map(read), next, so_far, element)))
            };
            (0..inputs[0].folded.len()).fold(start, step).expect("a point")
        })
    }

    fn accumulate<'c, B: Backend<'c, Fragment = F>>(
        &self,
        b: &B,
        element: Element,
        so_far: Option<F>,
        inputs: &[F],
    ) -> F {
        let term = match (inputs, so_far) {
            (&[x, y], Some(sum)) if self.how == Combiner::Add && element.is_float() => {
                return b.compute("vector.fma", &[x, y, sum], element);
            }
            (&[x, y], _) => b.combine(Combiner::Mul, element, x, y),
            _ => inputs[0],
        };
        so_far.map_or(term, |so_far| b.combine(self.how, element, so_far, term))
    }

    /// Reduces the inputs' rows, which stay whole, for each lane of the result.
    fn lane_by_lane<'c, B: Backend<'c, Fragment = F>>(
        &self,
        b: &B,
        inputs: &[Walk<F>],
        folded_shape: &[usize],
    ) -> Vector<F> {
        let element = self.result.element;
        let total = |lane: usize| {
            let slice =
                |walk: &Walk<F>| Rc::new(strided(b, &walk.vector, folded_shape, walk.kept[lane], &walk.folded_strides));
            let slices: SmallVec<_, 2> = inputs.iter().map(slice).collect();
            let product =
                (slices.len() == 2).then(|| compute(b, Combiner::Mul.op_name(element), &slices, slices[0].ty.clone()));
            (reduce_in_any_order(b, self.how, product.as_ref().unwrap_or(&slices[0])), 0)
        };
        Vector::build(self.result.clone(), natural_width(&self.result, b.lengths()), |span| {
            let start = self.start.as_ref().map(|start| assemble(b, span.clone(), |lane| start.pick(lane)));
            self.accumulate(b, element, start, &[assemble(b, span, total)])
        })
    }
}
