//! The source's types, as the lowering sees them.

mod element;
mod fast_math;
mod image;
mod matrix;
mod memref;

pub use element::{Element, FloatFormat};
pub use fast_math::FastMath;
pub use image::ImageType;
pub use matrix::MatrixType;
pub use memref::{MemRefType, MemorySpace};

use crate::error::{Result, refuse};
use crate::limits;
use crate::mlir::{Type, TypeKind};
use smallvec::SmallVec;

pub type Shape = SmallVec<[usize; 4]>;

/// A vector or a small tensor; a scalar is one of rank 0.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Element,
    pub shape: Shape,
}

impl VectorType {
    pub fn new(element: Element, shape: &[usize]) -> Self {
        Self { element, shape: shape.into() }
    }

    pub fn lanes(&self) -> usize {
        self.shape.iter().product()
    }

    /// The size of the last dimension.
    pub fn row_length(&self) -> usize {
        self.shape.last().copied().unwrap_or(1)
    }

    pub fn rows(&self) -> usize {
        self.lanes() / self.row_length()
    }

    pub fn of(&self, element: Element) -> Self {
        Self::new(element, &self.shape)
    }

    /// `None` for a type that does not hold numbers.
    pub fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let (sizes, element) = match ty.kind() {
            TypeKind::Vector { scalable: true, .. } => {
                refuse!("SPIR-V has no scalable vectors; vectorize to a fixed size")
            }
            TypeKind::Vector { shape, element, .. } | TypeKind::Tensor { shape, element } => (shape, element),
            _ => (Vec::new(), ty),
        };
        let Some(element) = Element::of(element)? else { return Ok(None) };
        let Some(shape) = sizes.iter().map(|&size| Some(size? as usize)).collect::<Option<Shape>>() else {
            refuse!("a tensor needs a static shape; bufferize it first");
        };
        match shape.iter().try_fold(1_usize, |lanes, &size| lanes.checked_mul(size)) {
            Some(1..=limits::LANES) => Ok(Some(Self { element, shape })),
            _ => refuse!("a vector or tensor has 1 to {} elements; tile it, or keep it in a buffer", limits::LANES),
        }
    }
}

pub enum SourceType {
    Numbers(VectorType),
    MemRef(std::rc::Rc<MemRefType>),
    /// A type of the SPIR-V dialect, by its spelling.
    Spirv(String),
}

impl SourceType {
    pub fn from_type(ty: Type<'_>) -> Result<Self> {
        if let Some(numbers) = VectorType::from_type(ty)? {
            return Ok(Self::Numbers(numbers));
        }
        if let Some(image) = ImageType::from_type(ty)? {
            return Ok(Self::Spirv(image.pointer()));
        }
        if let Some(memref) = MemRefType::from_type(ty)? {
            return Ok(Self::MemRef(memref.into()));
        }
        match ty.to_string() {
            text if text.starts_with("!spirv.") => Ok(Self::Spirv(text)),
            text if text.starts_with("!gpu.mma_matrix") => match MatrixType::parse(&text) {
                Some(matrix) => Ok(Self::Spirv(matrix.spelling())),
                None => refuse!("SPIR-V has no such subgroup matrix; use integers of 8 to 64 bits, f16, f32 or f64"),
            },
            _ if ty.signature().is_some() => refuse!("SPIR-V has no function pointers; call the function directly"),
            _ => refuse!("SPIR-V has no such type; lower it to numbers, vectors and ranked memrefs first"),
        }
    }
}
