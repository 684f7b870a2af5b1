//! A memref's layout, in elements, with the dynamic numbers filled in.

use anyhow::{Context, Result, ensure};
use spirvify::mlir::MemRefLayout;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct View {
    pub offset: u64,
    pub sizes: Vec<u64>,
    pub strides: Vec<u64>,
}

impl View {
    /// `dynamic` has the offset, sizes and strides that the type leaves open, in that order.
    pub fn new(shape: &[Option<i64>], layout: &MemRefLayout, dynamic: &[u32]) -> Result<Self> {
        let stated_strides = if layout.is_identity { &[][..] } else { &layout.strides };
        let stated = || [&layout.offset].into_iter().chain(shape).chain(stated_strides);
        let open = stated().filter(|number| number.is_none()).count();
        ensure!(open == dynamic.len(), "it needs {open} numbers on a `dynamic` line, but has {}", dynamic.len());

        let mut given = dynamic.iter().map(|&number| i64::from(number));
        let filled = stated().filter_map(|number| number.or_else(|| given.next())).map(u64::try_from);
        let mut numbers = filled.collect::<Result<Vec<_>, _>>().ok().context("its offset or a stride is negative")?;
        let mut strides = numbers.split_off(1 + shape.len());
        let sizes = numbers.split_off(1);
        if layout.is_identity {
            strides =
                (1..=sizes.len()).map(|inner| sizes[inner..].iter().copied().fold(1, u64::saturating_mul)).collect();
        }
        Ok(Self { offset: numbers[0], sizes, strides })
    }

    /// One past the last element that the view reaches.
    pub fn extent(&self) -> u64 {
        if self.sizes.contains(&0) {
            return 0;
        }
        let spans = self.sizes.iter().zip(&self.strides).map(|(size, &stride)| (size - 1).saturating_mul(stride));
        spans.fold(self.offset + 1, u64::saturating_add)
    }

    /// The stretches of neighbours that the elements lie in, in row-major order.
    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        let (mut outer, mut length) = (self.sizes.len(), 1);
        while outer > 0 && self.strides[outer - 1] == length {
            outer -= 1;
            length *= self.sizes[outer];
        }
        let dimensions = move || self.sizes[..outer].iter().zip(&self.strides).rev();
        let step =
            |(position, rest): (u64, u64), (size, stride): (&u64, &u64)| (position + rest % size * stride, rest / size);
        let count = if length == 0 { 0 } else { self.sizes[..outer].iter().product() };
        (0..count).map(move |run| dimensions().fold((self.offset, run), step).0).map(move |start| start..start + length)
    }

    /// False if each stride steps over all that the smaller ones reach.
    pub fn may_overlap(&self) -> bool {
        let mut dimensions: Vec<_> = self.strides.iter().zip(&self.sizes).filter(|&(_, &size)| size > 1).collect();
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
        let indices = self.sizes.iter().zip(&self.strides).map(index).collect::<Option<_>>()?;
        (rest == 0).then_some(indices)
    }
}
