//! Ops that only move lanes. Each is a gather: it says where each lane of the result comes from.
//!
//! ```text
//! vector.transpose of  [a b c]    ->    [a d]  [b e]  [c f],  each assembled from two fragments
//!                      [d e f]
//! ```

use super::shape::{offsets, strides_of};
use super::vector::natural_width;
use super::{Backend, Vector};
use smallvec::SmallVec;
use spirvify_types::{Shape, VectorType};
use std::borrow::Cow;
use std::ops::Range;

/// The fragment whose lanes come from where `source` says.
pub(super) fn assemble<'c, B: Backend<'c>>(
    b: &B,
    lanes: Range<usize>,
    source: impl Fn(usize) -> (B::Fragment, usize),
) -> B::Fragment {
    b.assemble(&lanes.map(source).collect::<SmallVec<_, 4>>())
}

/// The vector whose lanes come from where `source` says.
pub fn gather<'c, B: Backend<'c>>(
    b: &B,
    ty: VectorType,
    source: impl Fn(usize) -> (B::Fragment, usize),
) -> Vector<B::Fragment> {
    let width = natural_width(&ty, b.lengths());
    Vector::build(ty, width, |lanes| assemble(b, lanes, &source))
}

/// The same lanes in fragments of another width.
pub fn regroup<'c, 'v, B: Backend<'c>>(
    b: &B,
    vector: &'v Vector<B::Fragment>,
    width: usize,
) -> Cow<'v, Vector<B::Fragment>> {
    if vector.width == width {
        return Cow::Borrowed(vector);
    }
    Cow::Owned(Vector::build(vector.ty.clone(), width, |lanes| {
        assemble(b, lanes, |lane| vector.pick(lane))
    }))
}

/// The vector whose lane at `point` is the source's lane number `base + point · strides`.
pub(super) fn strided<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
    base: usize,
    strides: &[usize],
) -> Vector<B::Fragment> {
    let ty = VectorType::new(source.ty.element, shape);
    // Rows that stay whole keep their fragments.
    let keeps_rows = ty.row_length() == source.ty.row_length() && strides.last() == Some(&1);
    let width = if keeps_rows {
        source.width
    } else {
        natural_width(&ty, b.lengths())
    };
    let lanes = offsets(base, shape, strides);
    Vector::build(ty, width, |span| {
        assemble(b, span, |lane| source.pick(lanes[lane]))
    })
}

/// Dimension `i` of the result runs along `dimensions[i]` of the source, or repeats it for `None`.
pub(super) fn permute<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
    dimensions: &[Option<usize>],
) -> Vector<B::Fragment> {
    let own = strides_of(&source.ty.shape);
    let strides: Shape = dimensions
        .iter()
        .map(|dimension| dimension.map_or(0, |dimension| own[dimension]))
        .collect();
    strided(b, source, shape, 0, &strides)
}

pub(super) fn broadcast<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
) -> Vector<B::Fragment> {
    // The source is repeated along the new, leading dimensions, and along those of its own that have one lane.
    let mut dimensions = vec![None; shape.len() - source.ty.shape.len()];
    for (dimension, &size) in source.ty.shape.iter().enumerate() {
        dimensions.push((size != 1).then_some(dimension));
    }
    permute(b, source, shape, &dimensions)
}

pub(super) fn reshape<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
) -> Vector<B::Fragment> {
    strided(b, source, shape, 0, &strides_of(shape))
}

/// Writes `part` over the box of `whole` that starts at lane `base`, touching only those fragments.
pub(super) fn overwrite<'c, B: Backend<'c>>(
    b: &B,
    whole: &mut Vector<B::Fragment>,
    base: usize,
    part: &Vector<B::Fragment>,
) {
    // Find the lane of `whole` at which each row of `part` starts.
    let (length, rank) = (part.ty.row_length(), part.ty.shape.len());
    let strides = strides_of(&whole.ty.shape);
    let row_starts = offsets(
        base,
        &part.ty.shape[..rank.saturating_sub(1)],
        &strides[strides.len().saturating_sub(rank)..],
    );

    for (row, start) in row_starts.into_iter().enumerate() {
        let written = start..start + length;
        let new = |lane: usize| part.pick(row * length + lane - start);

        // Make anew each fragment that the row overlaps: by an insertion if only one lane changes.
        let mut next = start;
        while next < written.end {
            let (number, place) = whole.locate(next);
            let (old, first) = (whole.fragments[number], next - place);
            let left_in_row = whole.ty.row_length() - first % whole.ty.row_length();
            let end = first + whole.width.min(left_in_row);
            let merged = |lane| {
                if written.contains(&lane) {
                    new(lane)
                } else {
                    (old, lane - first)
                }
            };
            whole.fragments[number] = match end.min(written.end) - next {
                1 => b.with_lane(old, place, b.assemble(&[new(next)])),
                _ => assemble(b, first..end, merged),
            };
            next = end;
        }
    }
}

/// `mask` picks among the rows, or lanes, of both vectors. A negative entry is poison.
pub(super) fn shuffle<'c, B: Backend<'c>>(
    b: &B,
    sources: [&Vector<B::Fragment>; 2],
    mask: &[i64],
    ty: VectorType,
) -> Vector<B::Fragment> {
    let (lanes_per_entry, first_lanes) = (ty.lanes() / mask.len(), sources[0].ty.lanes());
    gather(b, ty, |lane| {
        // The lanes of the second vector are numbered after those of the first.
        let entry = mask[lane / lanes_per_entry].max(0) as usize;
        let from = entry * lanes_per_entry + lane % lanes_per_entry;
        if from < first_lanes {
            sources[0].pick(from)
        } else {
            sources[1].pick(from - first_lanes)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::{Interpreter, random_shape};
    use crate::vectors::shape::point_of;

    #[test]
    fn lanes_move_as_the_dialect_says() {
        let b = Interpreter::default();
        let (matrix, column) = (b.counting(&[2, 3], 0), b.counting(&[2, 1], 10));
        assert_eq!(
            b.lanes(&permute(&b, &matrix, &[3, 2], &[Some(1), Some(0)])),
            [0, 3, 1, 4, 2, 5]
        );
        assert_eq!(
            b.lanes(&broadcast(&b, &column, &[2, 2, 2])),
            [10, 10, 11, 11, 10, 10, 11, 11]
        );
        let other = b.counting(&[1, 3], 10);
        assert_eq!(
            b.lanes(&shuffle(&b, [&matrix, &other], &[2, 1], matrix.ty.clone())),
            [10, 11, 12, 3, 4, 5]
        );
    }

    #[test]
    fn overwriting_changes_the_box_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (b, shape) = (Interpreter::default(), random_shape(&mut random));
            let sizes: Vec<_> = shape.iter().map(|&size| random.usize(1..=size)).collect();
            let corner: Vec<_> = shape
                .iter()
                .zip(&sizes)
                .map(|(size, part)| random.usize(..=size - part))
                .collect();
            let lane_at = |point: &[usize]| {
                (0..shape.len()).fold(0, |lane, i| lane * shape[i] + corner[i] + point[i])
            };

            let (mut whole, part) = (b.counting(&shape, 0), b.counting(&sizes, 1000));
            let mut expected = b.lanes(&whole);
            for (lane, value) in b.lanes(&part).into_iter().enumerate() {
                expected[lane_at(&point_of(lane, &sizes))] = value;
            }
            overwrite(&b, &mut whole, lane_at(&[0; 3]), &part);
            assert_eq!(
                b.lanes(&whole),
                expected,
                "{sizes:?} at {corner:?} in {shape:?}"
            );
        }
    }
}
