//! Making masks.
//!
//! ```text
//! vector.create_mask %m, %n : vector<2x3xi1>    ->    %row = [0 1 2] < %n
//!                                                     [%row & (0 < %m),  %row & (1 < %m)]
//! ```

use super::shape::point_of;
use super::vector::natural_width;
use super::{Backend, Vector};
use spirvify_emulate::numbers::IntPredicate::Slt;
use spirvify_types::{Element, VectorType};

/// True where each coordinate is below its bound. A mask of rank 0 has one bound.
pub(super) fn create<'c, B: Backend<'c>>(
    b: &B,
    ty: VectorType,
    bounds: &[B::Fragment],
) -> Vector<B::Fragment> {
    let width = natural_width(&ty, b.lengths());
    let (&last_bound, outer_bounds) = bounds.split_last().expect("a mask has a bound");

    // Compare each coordinate with its bound once.
    let row = Vector::build(
        VectorType::new(Element::BOOL, &[ty.row_length()]),
        width,
        |span| {
            b.compare(
                Slt,
                b.integers(Element::Index, span.clone()),
                b.splat(last_bound, span.len()),
            )
        },
    );
    let mut outer = Vec::<Vec<_>>::new();
    for (&bound, &size) in outer_bounds.iter().zip(&ty.shape) {
        outer.push(
            (0..size)
                .map(|step| b.compare(Slt, b.index(step), bound))
                .collect(),
        );
    }

    // Each row is that one row if all its outer coordinates are below their bounds, and else false.
    let mut fragments = smallvec::SmallVec::new();
    for number in 0..ty.rows() {
        let mut is_on = None;
        for (is_below, step) in outer.iter().zip(point_of(number, &ty.shape[..outer.len()])) {
            is_on = b.both(is_on, Some(is_below[step]));
        }
        for (span, &lanes) in row.spans().zip(&row.fragments) {
            let is_on = is_on.map(|is_on| b.splat(is_on, span.len()));
            fragments.push(b.both(Some(lanes), is_on).unwrap_or(lanes));
        }
    }
    Vector {
        ty,
        width,
        fragments,
    }
}

/// Like [`create`], for bounds that are known.
pub(super) fn constant<'c, B: Backend<'c>>(
    b: &B,
    ty: VectorType,
    bounds: &[i64],
) -> Vector<B::Fragment> {
    let shape = if ty.shape.is_empty() {
        [1][..].into()
    } else {
        ty.shape.clone()
    };
    let is_on = |lane| {
        point_of(lane, &shape)
            .iter()
            .zip(bounds)
            .all(|(&coordinate, &bound)| (coordinate as i64) < bound)
    };
    let width = natural_width(&ty, b.lengths());
    Vector::build(ty, width, |span| {
        b.integers(Element::BOOL, span.map(|lane| is_on(lane).into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::{Interpreter, random_shape};

    #[test]
    fn a_mask_is_a_box_at_the_origin() {
        let b = Interpreter::default();
        assert_eq!(
            b.lanes(&constant(
                &b,
                VectorType::new(Element::BOOL, &[2, 3]),
                &[1, 2]
            )),
            [1, 1, 0, 0, 0, 0]
        );
    }

    #[test]
    fn bounds_at_run_time_give_the_same_mask() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (b, ty) = (
                Interpreter::default(),
                VectorType::new(Element::BOOL, &random_shape(&mut random)),
            );
            let bounds: Vec<_> = (0..ty.shape.len().max(1))
                .map(|_| random.i64(-1..9))
                .collect();
            let values: Vec<_> = bounds
                .iter()
                .map(|bound| b.constant(Element::Index, &[bound.cast_unsigned()]))
                .collect();
            assert_eq!(
                b.lanes(&create(&b, ty.clone(), &values)),
                b.lanes(&constant(&b, ty, &bounds)),
                "{bounds:?}"
            );
        }
    }
}
