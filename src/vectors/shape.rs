//! Between the coordinates of a lane and its number, in row-major order.

use spirvify_types::{Shape, VectorType};

/// How far apart neighbours along each dimension are, in row-major order.
pub(super) fn strides_of(shape: &[usize]) -> Shape {
    (0..shape.len())
        .map(|dimension| shape[dimension + 1..].iter().product())
        .collect()
}

/// `base + point · strides` for each point of `shape`, in row-major order.
pub(super) fn offsets(base: usize, shape: &[usize], strides: &[usize]) -> Vec<usize> {
    let mut offsets = vec![base];
    for (&size, &stride) in shape.iter().zip(strides) {
        for start in std::mem::take(&mut offsets) {
            offsets.extend((0..size).map(|step| start + step * stride));
        }
    }
    offsets
}

/// The coordinates of a lane.
pub fn point_of(mut lane: usize, shape: &[usize]) -> Shape {
    let mut point = Shape::from(shape);
    for coordinate in point.iter_mut().rev() {
        (*coordinate, lane) = (lane % *coordinate, lane / *coordinate);
    }
    point
}

/// The lane number of a point whose trailing coordinates may be left out.
pub(super) fn lane_number(ty: &VectorType, point: &[i64]) -> usize {
    point
        .iter()
        .zip(strides_of(&ty.shape))
        .map(|(&coordinate, stride)| coordinate as usize * stride)
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::{random_shape, vector_type};

    #[test]
    fn the_last_dimension_runs_fastest() {
        assert_eq!(strides_of(&[2, 3, 4])[..], [12, 4, 1]);
        assert_eq!(point_of(17, &[2, 3, 4])[..], [1, 1, 1]);
        assert_eq!(
            offsets(100, &[2, 3], &[1, 10]),
            [100, 110, 120, 101, 111, 121]
        );
        assert_eq!(lane_number(&vector_type(&[2, 3, 4]), &[1, 2]), 20);
    }

    #[test]
    fn coordinates_lead_back_to_their_lane() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let ty = vector_type(&random_shape(&mut random));
            let lane = random.usize(..ty.lanes());
            let point: Vec<_> = point_of(lane, &ty.shape)
                .iter()
                .map(|&coordinate| coordinate as i64)
                .collect();
            assert_eq!(lane_number(&ty, &point), lane, "{:?}", ty.shape);
        }
    }
}
