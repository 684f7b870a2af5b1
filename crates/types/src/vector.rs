//! Vectors of any shape.

use crate::element::Element;
use smallvec::SmallVec;

pub type Shape = SmallVec<usize, 4>;

/// A vector or a small tensor; a scalar is one of rank 0.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct VectorType {
    pub element: Element,
    pub shape: Shape,
}

impl VectorType {
    #[inline]
    pub fn new(element: Element, shape: &[usize]) -> Self {
        Self {
            element,
            shape: Shape::from(shape),
        }
    }

    #[inline]
    pub fn lanes(&self) -> usize {
        self.shape.iter().product()
    }

    /// The size of the last dimension.
    #[inline]
    pub fn row_length(&self) -> usize {
        self.shape.last().copied().unwrap_or(1)
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.lanes() / self.row_length()
    }

    /// The same shape of another element.
    pub fn of(&self, element: Element) -> Self {
        Self::new(element, &self.shape)
    }
}
