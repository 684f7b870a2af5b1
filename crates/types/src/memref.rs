//! Memref types and their memory spaces.

use crate::vector::VectorType;
use spirvify_target::{StorageClass, Target};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemorySpace {
    /// The device's main memory, whatever the target calls it.
    Global,
    Class(StorageClass),
}

impl MemorySpace {
    /// The storage class of a buffer that a function is given.
    pub fn class(self, target: &Target) -> StorageClass {
        match self {
            Self::Global => target.flavor().global_memory,
            Self::Class(class) => target.flavor().storage_class(class),
        }
    }
}

/// A strided layout, in elements. A dynamic number is `None`.
#[derive(Clone, Debug)]
pub struct MemRefLayout {
    pub offset: Option<i64>,
    pub strides: Vec<Option<i64>>,
    pub is_identity: bool,
}

/// One of the numbers that describe a memref.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Field {
    Offset,
    /// Along a dimension, as a stride is.
    Size(usize),
    Stride(usize),
}

#[derive(Clone, Debug)]
pub struct MemRefType {
    /// A number or a vector.
    pub element: VectorType,
    pub sizes: Vec<Option<i64>>,
    pub layout: MemRefLayout,
    pub space: MemorySpace,
}

impl MemRefType {
    /// A static memref in global memory, with the identity layout.
    pub fn dense(element: VectorType, shape: &[usize]) -> Self {
        let stride =
            |dimension: usize| Some(shape[dimension + 1..].iter().product::<usize>() as i64);
        let strides = (0..shape.len()).map(stride).collect();
        Self {
            element,
            sizes: shape.iter().map(|&size| Some(size as i64)).collect(),
            layout: MemRefLayout {
                offset: Some(0),
                strides,
                is_identity: true,
            },
            space: MemorySpace::Global,
        }
    }

    /// The offset, then the sizes, then the strides.
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        let dimensions = 0..self.sizes.len();
        let sizes = dimensions.clone().map(Field::Size);
        [Field::Offset]
            .into_iter()
            .chain(sizes)
            .chain(dimensions.map(Field::Stride))
    }

    /// What the type says of a field.
    pub fn stated(&self, field: Field) -> Option<i64> {
        match field {
            Field::Offset => self.layout.offset,
            Field::Size(dimension) => self.sizes[dimension],
            Field::Stride(dimension) => self.layout.strides[dimension],
        }
    }

    /// The fields that neither the type nor the other fields tell, in the order in which they are passed.
    pub fn dynamic_fields(&self) -> impl Iterator<Item = Field> {
        let follows_from_sizes =
            |field| self.layout.is_identity && matches!(field, Field::Stride(_));
        self.fields()
            .filter(move |&field| self.stated(field).is_none() && !follows_from_sizes(field))
    }

    /// How many elements lie between the start of the buffer and the end of the view, if that is static.
    pub fn extent(&self) -> Option<i128> {
        if self.sizes.contains(&Some(0)) {
            return Some(0);
        }
        let mut last = i128::from(self.layout.offset?);
        for (&size, &stride) in self.sizes.iter().zip(&self.layout.strides) {
            last = last.saturating_add((i128::from(size? - 1) * i128::from(stride?)).max(0));
        }
        Some(last.saturating_add(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::Element;

    fn dense(shape: &[usize]) -> MemRefType {
        MemRefType::dense(VectorType::new(Element::F32, &[]), shape)
    }

    #[test]
    fn the_extent_ends_with_the_last_element() {
        assert_eq!(
            [
                dense(&[]).extent(),
                dense(&[2, 3]).extent(),
                dense(&[4, 0]).extent()
            ],
            [1, 6, 0].map(Some)
        );
        let layout = MemRefLayout {
            offset: Some(5),
            strides: vec![Some(10), Some(2)],
            is_identity: false,
        };
        assert_eq!(
            MemRefType {
                layout,
                ..dense(&[2, 3])
            }
            .extent(),
            Some(20)
        );
    }

    #[test]
    fn the_strides_of_the_identity_layout_are_not_passed() {
        let mut ty = dense(&[2, 3]);
        (ty.sizes[1], ty.layout.strides[0]) = (None, None);
        assert_eq!(Vec::from_iter(ty.dynamic_fields()), [Field::Size(1)]);

        (ty.layout.offset, ty.layout.is_identity) = (None, false);
        assert_eq!(
            Vec::from_iter(ty.dynamic_fields()),
            [Field::Offset, Field::Size(1), Field::Stride(0)]
        );
        assert_eq!(ty.extent(), None);
    }
}
