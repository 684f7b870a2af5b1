//! Making masks.

use spirvify_emulate::numbers::IntPredicate::Slt;
use spirvify_types::{Element, VectorType};
use super::{Backend, Vector};
use super::vector::{natural_width, point_of};

/// True where each coordinate is below its bound. A mask of rank 0 has one bound.
pub(super) fn create<'c, B: Backend<'c>>(b: &B, ty: VectorType, bounds: &[B::Fragment]) -> Vector<B::Fragment> {
    let width = natural_width(&ty, b.lengths());
    let (&last_bound, outer_bounds) = bounds.split_last().expect("a mask has a bound");
    let row = Vector::build(VectorType::new(Element::BOOL, &[ty.row_length()]), width, |span| {
        b.compare(Slt, b.integers(Element::Index, span.clone()), b.splat(last_bound, span.len()))
    });
    let below = |(&bound, &size): (_, &usize)| (0..size).map(|step| b.compare(Slt, b.index(step), bound)).collect();
    let outer: Vec<Vec<_>> = outer_bounds.iter().zip(&ty.shape).map(below).collect();

    let mut fragments = smallvec::SmallVec::new();
    for number in 0..ty.rows() {
        let point = point_of(number, &ty.shape[..outer.len()]);
        let is_on = outer.iter().zip(point).fold(None, |so_far, (below, step)| b.both(so_far, Some(below[step])));
        let masked = |(span, &lanes): (std::ops::Range<usize>, _)| {
            b.both(Some(lanes), is_on.map(|on| b.splat(on, span.len()))).unwrap_or(lanes)
        };
        fragments.extend(row.spans().zip(&row.fragments).map(masked));
    }
    Vector { ty, width, fragments }
}

pub(super) fn constant<'c, B: Backend<'c>>(b: &B, ty: VectorType, bounds: &[i64]) -> Vector<B::Fragment> {
    let shape = if ty.shape.is_empty() { [1][..].into() } else { ty.shape.clone() };
    let is_on =
        |lane| point_of(lane, &shape).iter().zip(bounds).all(|(&coordinate, &bound)| (coordinate as i64) < bound);
    let width = natural_width(&ty, b.lengths());
    Vector::build(ty, width, |span| b.integers(Element::BOOL, span.map(|lane| is_on(lane).into())))
}
