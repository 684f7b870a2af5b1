//! How a vector is split.
//!
//! ```text
//! vector<2x7xf32> at width 4    ->    lanes 0..4   4..7     the first row
//!                                     lanes 7..11  11..14   the second
//! ```

use smallvec::SmallVec;
use spirvify_types::VectorType;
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
        Self {
            width: ty.lanes(),
            ty,
            fragments: [fragment].into(),
        }
    }

    /// Makes each fragment from the range of its lanes, which are numbered in row-major order.
    pub fn build(ty: VectorType, width: usize, make: impl FnMut(Range<usize>) -> F) -> Self {
        Self {
            fragments: spans(&ty, width).map(make).collect(),
            ty,
            width,
        }
    }

    /// The lanes of each fragment.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<F> {
        spans(&self.ty, self.width)
    }

    /// The number of the fragment that holds a lane, and the lane's place in it.
    pub fn locate(&self, lane: usize) -> (usize, usize) {
        let length = self.ty.row_length();
        let (row, column) = (lane / length, lane % length);
        (
            row * length.div_ceil(self.width) + column / self.width,
            column % self.width,
        )
    }

    /// The fragment that holds a lane, and the lane's place in it.
    pub fn pick(&self, lane: usize) -> (F, usize) {
        let (fragment, place) = self.locate(lane);
        (self.fragments[fragment], place)
    }
}

fn spans(ty: &VectorType, width: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let length = ty.row_length();
    (0..ty.rows()).flat_map(move |row| {
        let (start, end) = (row * length, (row + 1) * length);
        (start..end)
            .step_by(width)
            .map(move |first| first..end.min(first + width))
    })
}

pub fn fragment_lengths(ty: &VectorType, width: usize) -> impl Iterator<Item = usize> + use<> {
    spans(ty, width).map(|span| span.len())
}

/// The width that gives the fewest fragments, and among those an even split.
pub fn natural_width(ty: &VectorType, legal: &[usize]) -> usize {
    let length = ty.row_length();
    let fits = |&&width: &&usize| {
        width <= length && (length.is_multiple_of(width) || legal.contains(&(length % width)))
    };
    *legal
        .iter()
        .filter(fits)
        .min_by_key(|&&width| (length.div_ceil(width), !length.is_multiple_of(width)))
        .expect("1 fits")
}

/// The width in signatures: the largest that divides a row, as upstream has it.
pub fn signature_width(ty: &VectorType, legal: &[usize]) -> usize {
    *legal
        .iter()
        .find(|&&width| ty.row_length().is_multiple_of(width))
        .expect("1 divides")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::{LENGTHS, LONG_LENGTHS, random_shape, vector_type};

    #[test]
    fn each_row_has_its_own_short_fragment() {
        assert!(fragment_lengths(&vector_type(&[2, 7]), 4).eq([4, 3, 4, 3]));
        assert!(fragment_lengths(&vector_type(&[]), 1).eq([1]));
    }

    #[test]
    fn the_natural_width_prefers_few_fragments_and_then_even_ones() {
        let widths =
            [1, 5, 6, 7, 9, 12].map(|length| natural_width(&vector_type(&[length]), LENGTHS));
        assert_eq!(widths, [1, 4, 3, 4, 3, 4]);
        // 16 would leave 5 lanes, which is not a legal length.
        assert_eq!(
            [20, 21].map(|length| natural_width(&vector_type(&[length]), LONG_LENGTHS)),
            [16, 4]
        );
    }

    #[test]
    fn the_signature_width_divides_a_row() {
        let widths =
            [5, 6, 10, 12].map(|length| signature_width(&vector_type(&[2, length]), LENGTHS));
        assert_eq!(widths, [1, 3, 2, 4]);
    }

    #[test]
    fn every_fragment_has_a_legal_length() {
        for legal in [LENGTHS, LONG_LENGTHS] {
            for ty in (1..200).map(|length| vector_type(&[length])) {
                for width in [natural_width(&ty, legal), signature_width(&ty, legal)] {
                    assert!(
                        fragment_lengths(&ty, width).all(|length| legal.contains(&length)),
                        "{:?}",
                        ty.shape
                    );
                }
            }
        }
    }

    #[test]
    fn the_fragments_hold_each_lane_once_and_where_it_is_looked_for() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let ty = vector_type(&random_shape(&mut random));
            let vector = Vector::build(ty.clone(), random.usize(1..=4), |span| span.start);
            assert!(vector.spans().flatten().eq(0..ty.lanes()), "{:?}", ty.shape);
            for lane in 0..ty.lanes() {
                let (first, place) = vector.pick(lane);
                assert_eq!(first + place, lane, "{:?}", ty.shape);
            }
        }
    }
}
