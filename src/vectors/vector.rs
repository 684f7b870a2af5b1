//! How a vector is split.

use smallvec::SmallVec;
use spirvify_types::{Shape, VectorType};
use std::ops::Range;

/// Each row is cut into fragments of `width` lanes, of which the last may be shorter.
#[derive(Clone)]
pub struct Vector<F> {
    pub ty: VectorType,
    pub width: usize,
    pub fragments: SmallVec<F, 1>,
}

impl<F: Copy> Vector<F> {
    /// A scalar, or a vector that is one fragment.
    pub fn whole(ty: VectorType, fragment: F) -> Self {
        Self { width: ty.lanes(), ty, fragments: [fragment].into() }
    }

    /// Makes each fragment from the range of its lanes, which are numbered in row-major order.
    pub fn build(ty: VectorType, width: usize, make: impl FnMut(Range<usize>) -> F) -> Self {
        Self { fragments: spans(&ty, width).map(make).collect(), ty, width }
    }

    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<F> {
        spans(&self.ty, self.width)
    }

    /// The number of the fragment that holds a lane, and the lane's place in it.
    pub fn locate(&self, lane: usize) -> (usize, usize) {
        let length = self.ty.row_length();
        let (row, column) = (lane / length, lane % length);
        (row * length.div_ceil(self.width) + column / self.width, column % self.width)
    }

    pub fn pick(&self, lane: usize) -> (F, usize) {
        let (fragment, place) = self.locate(lane);
        (self.fragments[fragment], place)
    }
}

fn spans(ty: &VectorType, width: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let length = ty.row_length();
    let row = move |row| {
        (0..length).step_by(width).map(move |start| row * length + start..row * length + length.min(start + width))
    };
    (0..ty.rows()).flat_map(row)
}

pub fn fragment_lengths(ty: &VectorType, width: usize) -> impl Iterator<Item = usize> + use<> {
    spans(ty, width).map(|span| span.len())
}

/// The width that gives the fewest fragments, and among those an even split.
pub fn natural_width(ty: &VectorType, legal: &[usize]) -> usize {
    let length = ty.row_length();
    let fits =
        |&&width: &&usize| width <= length && (length.is_multiple_of(width) || legal.contains(&(length % width)));
    *legal
        .iter()
        .filter(fits)
        .min_by_key(|&&width| (length.div_ceil(width), !length.is_multiple_of(width)))
        .expect("1 fits")
}

/// The width in signatures: the largest that divides a row, as upstream has it.
pub fn signature_width(ty: &VectorType, legal: &[usize]) -> usize {
    *legal.iter().find(|&&width| ty.row_length().is_multiple_of(width)).expect("1 divides")
}

/// How far apart neighbours along each dimension are, in row-major order.
pub(super) fn strides_of(shape: &[usize]) -> Shape {
    (0..shape.len()).map(|dimension| shape[dimension + 1..].iter().product()).collect()
}

/// `base + point · strides` for each point of `shape`, in row-major order.
pub(super) fn offsets(base: usize, shape: &[usize], strides: &[usize]) -> Vec<usize> {
    shape.iter().zip(strides).fold(vec![base], |outer, (&size, &stride)| {
        outer.into_iter().flat_map(|start| (0..size).map(move |step| start + step * stride)).collect()
    })
}

/// The coordinates of a lane.
pub fn point_of(mut lane: usize, shape: &[usize]) -> Shape {
    let mut point = Shape::from(shape);
    for coordinate in point.iter_mut().rev() {
        (*coordinate, lane) = (lane % *coordinate, lane / *coordinate);
    }
    point
}
