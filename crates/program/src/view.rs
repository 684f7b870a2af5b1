//! A memref's layout, in elements, with the dynamic numbers filled in.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use spirvify_types::{Field, MemRefType};
use std::ops::Range;

#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct View {
    pub offset: u64,
    pub sizes: Vec<u64>,
    pub strides: Vec<u64>,
}

impl View {
    /// `dynamic` has the offset, sizes and strides that the type leaves open, in that order.
    pub fn new(ty: &MemRefType, dynamic: &[u32]) -> Result<Self> {
        let open: Vec<_> = ty.dynamic_fields().collect();
        let (needs, has) = (open.len(), dynamic.len());
        ensure!(
            needs == has,
            "it needs {needs} numbers on a `dynamic` line, but has {has}"
        );

        let number = |field: Field| match open.iter().position(|&open| open == field) {
            Some(position) => Ok(u64::from(dynamic[position])),
            None => ty
                .stated(field)
                .and_then(|it| it.try_into().ok())
                .context("its offset or a stride is negative"),
        };
        let dimensions = 0..ty.sizes.len();
        let sizes: Vec<u64> = dimensions
            .clone()
            .map(Field::Size)
            .map(number)
            .collect::<Result<_>>()?;
        let strides = if ty.layout.is_identity {
            dimensions
                .map(|outer| {
                    sizes[outer + 1..]
                        .iter()
                        .copied()
                        .fold(1, u64::saturating_mul)
                })
                .collect()
        } else {
            dimensions
                .map(Field::Stride)
                .map(number)
                .collect::<Result<_>>()?
        };
        Ok(Self {
            offset: number(Field::Offset)?,
            sizes,
            strides,
        })
    }

    /// One past the last element that the view reaches.
    pub fn extent(&self) -> u64 {
        if self.sizes.contains(&0) {
            return 0;
        }
        let spans = self
            .sizes
            .iter()
            .zip(&self.strides)
            .map(|(size, &stride)| (size - 1).saturating_mul(stride));
        spans.fold(self.offset + 1, u64::saturating_add)
    }

    /// The stretches of neighbours that the elements lie in, in row-major order.
    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        // The inner dimensions that leave no gap make one run.
        let (mut outer, mut length) = (self.sizes.len(), 1);
        while outer > 0 && self.strides[outer - 1] == length {
            outer -= 1;
            length *= self.sizes[outer];
        }
        // Each point of the other dimensions starts one.
        let count = if length == 0 {
            0
        } else {
            self.sizes[..outer].iter().product()
        };
        (0..count).map(move |mut rest: u64| {
            let mut start = self.offset;
            for (size, stride) in self.sizes[..outer].iter().zip(&self.strides).rev() {
                start += rest % size * stride;
                rest /= size;
            }
            start..start + length
        })
    }

    /// False if each stride steps over all that the smaller ones reach.
    pub fn may_overlap(&self) -> bool {
        let mut dimensions: Vec<_> = self
            .strides
            .iter()
            .zip(&self.sizes)
            .filter(|&(_, &size)| size > 1)
            .collect();
        dimensions.sort();
        let widen = |reach: u64, (&stride, &size): (&u64, &u64)| {
            (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(size - 1)))
        };
        !self.sizes.contains(&0) && dimensions.into_iter().try_fold(0, widen).is_none()
    }

    /// None for an element in a gap, and for some in a view whose strides do not descend.
    pub fn indices_of(&self, element: u64) -> Option<Vec<u64>> {
        let mut rest = element.checked_sub(self.offset)?;
        let index = |(&size, &stride): (&u64, &u64)| {
            let index = rest.checked_div(stride).filter(|&index| index < size)?;
            rest %= stride;
            Some(index)
        };
        let indices = self
            .sizes
            .iter()
            .zip(&self.strides)
            .map(index)
            .collect::<Option<_>>()?;
        (rest == 0).then_some(indices)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    /// The position of each element, in row-major order.
    fn positions(view: &View) -> Vec<u64> {
        let mut positions = vec![view.offset];
        for (&size, &stride) in view.sizes.iter().zip(&view.strides) {
            positions = positions
                .iter()
                .flat_map(|&outer| (0..size).map(move |i| outer + i * stride))
                .collect();
        }
        positions
    }

    #[test]
    fn runs_extent_and_overlap_agree_with_a_list_of_the_elements() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let rank = random.usize(..4);
            let sizes = (0..rank).map(|_| random.u64(..4)).collect();
            let strides = (0..rank).map(|_| random.u64(..10)).collect();
            let view = View {
                offset: random.u64(..3),
                sizes,
                strides,
            };
            let positions = positions(&view);

            assert_eq!(Vec::from_iter(view.runs().flatten()), positions, "{view:?}");
            assert_eq!(
                view.extent(),
                positions.iter().max().map_or(0, |last| last + 1),
                "{view:?}"
            );
            let are_distinct = positions.iter().collect::<HashSet<_>>().len() == positions.len();
            assert!(are_distinct || view.may_overlap(), "{view:?}");
        }
    }
}
