//! Elementwise ops, fragment by fragment.
//!
//! ```text
//! arith.select %c, %a, %b : vector<7xf32>    ->    select %c, %a0, %b0 (4 lanes);  select %c, %a1, %b1 (3 lanes)
//! ```

use super::rearrange::regroup;
use super::vector::natural_width;
use super::{Backend, Vector};
use smallvec::SmallVec;
use spirvify_types::VectorType;
use std::rc::Rc;

/// Applies an elementwise op to each group of fragments. A scalar operand goes to every group.
pub fn map<'c, B: Backend<'c>>(
    b: &B,
    operands: &[Rc<Vector<B::Fragment>>],
    results: &[VectorType],
    mut apply: impl FnMut(&[B::Fragment]) -> SmallVec<B::Fragment, 2>,
) -> SmallVec<Vector<B::Fragment>, 2> {
    let ty = &results[0];
    let has_all_lanes = |operand: &Vector<_>| operand.ty.shape == ty.shape;

    // Bring the operands to one width. Constants change theirs for free, so they have no say in it.
    let computed = operands
        .iter()
        .filter(|operand| has_all_lanes(operand) && !b.is_constant(operand.fragments[0]));
    let width = computed
        .map(|operand| operand.width)
        .max()
        .unwrap_or_else(|| natural_width(ty, b.lengths()));
    let operands: SmallVec<_, 3> = operands
        .iter()
        .map(|operand| regroup(b, operand, if has_all_lanes(operand) { width } else { 1 }))
        .collect();

    // Apply the op to the first fragments of all operands, then to the second, and so on.
    let count = ty.rows() * ty.row_length().div_ceil(width);
    let empty = |ty: &VectorType| Vector {
        ty: ty.clone(),
        width,
        fragments: SmallVec::with_capacity(count),
    };
    let mut vectors: SmallVec<_, 2> = results.iter().map(empty).collect();
    for position in 0..count {
        let group: SmallVec<_, 3> = operands
            .iter()
            .map(|v| v.fragments[position.min(v.fragments.len() - 1)])
            .collect();
        for (vector, fragment) in vectors.iter_mut().zip(apply(&group)) {
            vector.fragments.push(fragment);
        }
    }
    vectors
}

/// Applies the elementwise source op with this name.
pub(super) fn compute<'c, B: Backend<'c>>(
    b: &B,
    name: &str,
    operands: &[Rc<Vector<B::Fragment>>],
    ty: VectorType,
) -> Vector<B::Fragment> {
    let element = ty.element;
    map(b, operands, &[ty], |group| {
        [b.compute(name, group, element)].into()
    })
    .remove(0)
}
