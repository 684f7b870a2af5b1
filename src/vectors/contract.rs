//! `contract`, `outerproduct` and `multi_reduction`. Each runs over an iteration space, keeps some of
//! its dimensions in the result, and reduces the others.
//!
//! ```text
//! C[i, j] += A[i, k] * B[k, j]    ->    for each k:  C[i, :] = fma(splat A[i, k], B[k, :], C[i, :])
//! C[i, j] += A[i, k] * B[j, k]    ->    C[i, j] += the sum of A[i, :] * B[j, :]
//! ```

use super::elementwise::compute;
use super::rearrange::{assemble, strided};
use super::reduce::{conversion, order_matters, reduce_in_any_order};
use super::shape::{offsets, strides_of};
use super::vector::natural_width;
use super::{Backend, Vector};
use smallvec::SmallVec;
use spirvify_emulate::numbers::Combiner;
use spirvify_target::{Result, limits, refuse};
use spirvify_types::{Element, Shape, VectorType};
use std::ops::Range;
use std::rc::Rc;

pub(super) struct Input<F> {
    pub vector: Rc<Vector<F>>,
    /// The dimension of the iteration space that each of the vector's runs along.
    pub dimensions: Shape,
}

pub(super) struct Contraction<F> {
    pub how: Combiner,
    /// One input, or two that are multiplied.
    pub inputs: Vec<Input<F>>,
    pub start: Option<Rc<Vector<F>>>,
    /// Has the shape of the whole space.
    pub mask: Option<Rc<Vector<F>>>,
    pub result: VectorType,
    /// The dimensions of the space that the result has; the others are reduced.
    pub kept: Shape,
}

/// An operand whose lane for lane `i` of the result and reduced point `k` is `kept[i] + reduced[k]`.
struct Indexed<F> {
    vector: Rc<Vector<F>>,
    kept: Vec<usize>,
    reduced: Vec<usize>,
    reduced_strides: Shape,
}

impl<F: Copy + PartialEq> Contraction<F> {
    pub fn run<'c, B: Backend<'c, Fragment = F>>(self, b: &B) -> Result<Vector<F>> {
        let sizes = self.sizes();
        let steps = sizes.iter().copied().fold(1, usize::saturating_mul);
        if steps > limits::CONTRACTION_STEPS {
            refuse!(
                "it takes more than {} multiplications; tile it into a loop",
                limits::CONTRACTION_STEPS
            );
        }

        // Find each operand's lane at each point of the space.
        let reduced: Shape = (0..sizes.len())
            .filter(|dimension| !self.kept.contains(dimension))
            .collect();
        let reduced_shape: Shape = reduced.iter().map(|&dimension| sizes[dimension]).collect();
        let indexed = |vector: Rc<Vector<F>>, dimensions: &[usize]| {
            let kept_strides = strides_along(&vector.ty, dimensions, &self.kept);
            let reduced_strides = strides_along(&vector.ty, dimensions, &reduced);
            let kept = offsets(0, &self.result.shape, &kept_strides);
            Indexed {
                vector,
                kept,
                reduced: offsets(0, &reduced_shape, &reduced_strides),
                reduced_strides,
            }
        };
        let inputs: Vec<_> = self
            .inputs
            .iter()
            .map(|input| indexed(self.widened(b, &input.vector), &input.dimensions))
            .collect();
        let mask = self
            .mask
            .clone()
            .map(|mask| indexed(mask, &(0..sizes.len()).collect::<Shape>()));

        // Take dot products if the inputs' rows are what is reduced, and any order will do. A sum of
        // rounded terms keeps the CPU's order, which a contraction of two inputs does not define.
        let free_order = inputs.len() == 2 || !order_matters(self.how, self.result.element);
        let along_rows = reduced_shape.last() > Some(&1)
            && inputs
                .iter()
                .all(|input| input.reduced_strides.last() == Some(&1));
        Ok(if free_order && along_rows && mask.is_none() {
            self.by_dot_products(b, &inputs, &reduced_shape)
        } else {
            self.by_outer_products(b, &inputs, mask.as_ref())
        })
    }

    /// The shape of the iteration space.
    fn sizes(&self) -> Shape {
        let rank = self
            .inputs
            .iter()
            .flat_map(|input| &input.dimensions)
            .max()
            .map_or(0, |last| last + 1);
        let mut sizes: Shape = smallvec::from_elem(1, rank);
        for input in &self.inputs {
            for (&dimension, &size) in input.dimensions.iter().zip(&input.vector.ty.shape) {
                sizes[dimension] = size;
            }
        }
        sizes
    }

    /// An input with the result's type of element.
    fn widened<'c, B: Backend<'c, Fragment = F>>(
        &self,
        b: &B,
        input: &Rc<Vector<F>>,
    ) -> Rc<Vector<F>> {
        let (from, to) = (input.ty.element, self.result.element);
        if from == to {
            return input.clone();
        }
        let op = if !from.is_float() && to.is_float() {
            "arith.sitofp"
        } else {
            conversion(from, to)
        };
        compute(b, op, std::slice::from_ref(input), input.ty.of(to)).into()
    }

    /// Updates whole fragments of the result, once for each reduced point.
    fn by_outer_products<'c, B: Backend<'c, Fragment = F>>(
        &self,
        b: &B,
        inputs: &[Indexed<F>],
        mask: Option<&Indexed<F>>,
    ) -> Vector<F> {
        let element = self.result.element;
        Vector::build(
            self.result.clone(),
            natural_width(&self.result, b.lengths()),
            |span| {
                let mut so_far = self.start_at(b, span.clone());
                for point in 0..inputs[0].reduced.len() {
                    let read = |operand: &Indexed<F>| {
                        assemble(b, span.clone(), |lane| {
                            operand
                                .vector
                                .pick(operand.kept[lane] + operand.reduced[point])
                        })
                    };
                    let factors: SmallVec<_, 2> = inputs.iter().map(read).collect();
                    let mut next = self.accumulate(b, element, so_far, &factors);
                    if let Some(old) = so_far {
                        next = b.select(mask.map(read), next, old, element);
                    }
                    so_far = Some(next);
                }
                so_far.expect("a point")
            },
        )
    }

    /// These lanes of the accumulator, if there is one.
    fn start_at<'c, B: Backend<'c, Fragment = F>>(&self, b: &B, lanes: Range<usize>) -> Option<F> {
        self.start
            .as_ref()
            .map(|start| assemble(b, lanes, |lane| start.pick(lane)))
    }

    /// Combines `so_far` with one input, or with the product of two.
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
    fn by_dot_products<'c, B: Backend<'c, Fragment = F>>(
        &self,
        b: &B,
        inputs: &[Indexed<F>],
        reduced_shape: &[usize],
    ) -> Vector<F> {
        let element = self.result.element;
        let total = |lane: usize| {
            let slice = |input: &Indexed<F>| {
                Rc::new(strided(
                    b,
                    &input.vector,
                    reduced_shape,
                    input.kept[lane],
                    &input.reduced_strides,
                ))
            };
            let slices: SmallVec<_, 2> = inputs.iter().map(slice).collect();
            let product = (slices.len() == 2).then(|| {
                compute(
                    b,
                    Combiner::Mul.op_name(element),
                    &slices,
                    slices[0].ty.clone(),
                )
            });
            (
                reduce_in_any_order(b, self.how, product.as_ref().unwrap_or(&slices[0])),
                0,
            )
        };
        Vector::build(
            self.result.clone(),
            natural_width(&self.result, b.lengths()),
            |span| {
                let start = self.start_at(b, span.clone());
                self.accumulate(b, element, start, &[assemble(b, span, total)])
            },
        )
    }
}

/// How far an operand's lane moves for a step along each `wanted` dimension of the space; 0 for one that it lacks.
fn strides_along(ty: &VectorType, dimensions: &[usize], wanted: &[usize]) -> Shape {
    let strides = strides_of(&ty.shape);
    let stride = |wanted| {
        dimensions
            .iter()
            .position(|dimension| dimension == wanted)
            .map_or(0, |own| strides[own])
    };
    wanted.iter().map(stride).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::{Interpreter, vector_type};

    /// One layout of B is lowered to outer products, and the other to dot products.
    #[test]
    fn a_matrix_product_is_right_in_both_layouts() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let (b, is_transposed) = (Interpreter::default(), random.bool());
            let sizes @ [rows, columns, depth] = [(); 3].map(|()| random.usize(1..8));
            let input = |dimensions: [usize; 2]| Input {
                vector: b
                    .counting(&dimensions.map(|dimension| sizes[dimension]), 0)
                    .into(),
                dimensions: dimensions.into(),
            };
            let product = Contraction {
                how: Combiner::Add,
                inputs: vec![
                    input([0, 2]),
                    input(if is_transposed { [1, 2] } else { [2, 1] }),
                ],
                start: Some(b.counting(&[rows, columns], 0).into()),
                mask: None,
                result: vector_type(&[rows, columns]),
                kept: [0, 1].into(),
            };
            for (lane, found) in b.lanes(&product.run(&b).unwrap()).into_iter().enumerate() {
                let (i, j) = (lane / columns, lane % columns);
                let term = |k| {
                    (i * depth + k)
                        * if is_transposed {
                            j * depth + k
                        } else {
                            k * columns + j
                        }
                };
                assert_eq!(
                    found as usize,
                    lane + (0..depth).map(term).sum::<usize>(),
                    "{sizes:?}"
                );
            }
        }
    }
}
