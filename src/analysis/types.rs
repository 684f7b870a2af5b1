//! Reads MLIR's types as the plain values of `spirvify-types`, or says why SPIR-V cannot have them.

use spirv::CooperativeMatrixUse;
use spirvify_ir::{Composite, Module, Texel, Ty};
use spirvify_mlir::{Attribute, Type, TypeKind};
use spirvify_target::{
    Capability, Result, Scalar, StorageClass, Target, extension, limits, refuse,
};
use spirvify_types::{Element, FloatFormat, MemRefType, MemorySpace, Shape, VectorType};
use std::rc::Rc;

pub trait FromMlir: Sized {
    /// `None` for a type of another kind, and an error for one of this kind that cannot be converted.
    fn from_type(ty: Type<'_>) -> Result<Option<Self>>;
}

/// Any type that the conversion takes.
pub enum SourceType {
    Numbers(VectorType),
    MemRef(Rc<MemRefType>),
    Image(ImageType),
    Matrix(MatrixType),
    /// A type of the SPIR-V dialect, which stays as it is.
    Spirv,
}

impl SourceType {
    pub fn of(ty: Type<'_>) -> Result<Self> {
        Ok(if let Some(numbers) = VectorType::from_type(ty)? {
            Self::Numbers(numbers)
        } else if let Some(image) = ImageType::from_type(ty)? {
            Self::Image(image)
        } else if let Some(memref) = MemRefType::from_type(ty)? {
            Self::MemRef(memref.into())
        } else if let Some(matrix) = MatrixType::from_type(ty)? {
            Self::Matrix(matrix)
        } else if ty.dialect() == "spirv" {
            Self::Spirv
        } else if ty.signature().is_some() {
            refuse!("SPIR-V has no function pointers; call the function directly")
        } else {
            refuse!(
                "SPIR-V has no such type; lower it to numbers, vectors and ranked memrefs first"
            )
        })
    }

    pub fn as_memref(&self) -> Option<&MemRefType> {
        if let Self::MemRef(memref) = self {
            Some(memref)
        } else {
            None
        }
    }
}

impl FromMlir for Element {
    fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        Ok(Some(match ty.kind() {
            TypeKind::Index => Self::Index,
            TypeKind::Integer { width, .. } => Self::integer(width)?,
            TypeKind::Float => match ty.float_format() {
                Some(format) => Self::Float(format),
                None => refuse!("SPIR-V has no {ty} and it is not emulated; use f32 or f64"),
            },
            TypeKind::Complex(part) => match Self::from_type(part)? {
                Some(Self::Float(format)) => Self::Complex(format),
                _ => refuse!("the parts of a complex number must be floats; use a vector of two"),
            },
            _ => return Ok(None),
        }))
    }
}

impl FromMlir for VectorType {
    /// A number is a vector of rank 0.
    fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let (sizes, element) = match ty.kind() {
            TypeKind::Vector { scalable: true, .. } => {
                refuse!("SPIR-V has no scalable vectors; vectorize to a fixed size")
            }
            TypeKind::Vector { shape, element, .. } | TypeKind::Tensor { shape, element } => {
                (shape, element)
            }
            _ => (Vec::new(), ty),
        };
        let Some(element) = Element::from_type(element)? else {
            return Ok(None);
        };
        let Some(shape) = sizes
            .iter()
            .map(|&size| Some(size? as usize))
            .collect::<Option<Shape>>()
        else {
            refuse!("a tensor needs a static shape; bufferize it first");
        };
        match shape
            .iter()
            .try_fold(1_usize, |lanes, &size| lanes.checked_mul(size))
        {
            Some(1..=limits::LANES) => Ok(Some(Self { element, shape })),
            _ => refuse!(
                "a vector or tensor has 1 to {} elements; tile it, or keep it in a buffer",
                limits::LANES
            ),
        }
    }
}

impl FromMlir for MemRefType {
    fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let (sizes, element, layout, space) = match ty.kind() {
            TypeKind::MemRef {
                shape,
                element,
                layout,
                space,
            } => (shape, element, layout, space),
            TypeKind::UnrankedMemRef => {
                refuse!("SPIR-V cannot index a memref of unknown rank; keep it ranked")
            }
            _ => return Ok(None),
        };
        let Some(element) = VectorType::from_type(element)? else {
            refuse!("a buffer holds numbers or vectors; pass what it refers to as arguments")
        };
        let Some(layout) = layout else {
            refuse!("the layout is not strided; run normalize-memrefs first")
        };
        let space = space.map_or(Ok(MemorySpace::Global), memory_space)?;
        Ok(Some(Self {
            element,
            sizes,
            layout,
            space,
        }))
    }
}

fn memory_space(attribute: Attribute<'_>) -> Result<MemorySpace> {
    use StorageClass::*;
    // The numbers are those of upstream's `map-memref-spirv-storage-class`; the names are `#gpu.address_space`'s.
    const NUMBERED: [(i64, StorageClass); 10] = [
        (1, Generic),
        (3, Workgroup),
        (4, Uniform),
        (5, Private),
        (6, Function),
        (7, PushConstant),
        (8, UniformConstant),
        (9, Input),
        (10, Output),
        (11, PhysicalStorageBuffer),
    ];
    let is_for_buffers = |class: &_| {
        [StorageBuffer, CrossWorkgroup].contains(class)
            || NUMBERED.iter().any(|row| row.1 == *class)
    };
    let class = match (attribute.as_integer(), &*attribute.case()) {
        (Some(0), _) | (_, "global") => return Ok(MemorySpace::Global),
        (Some(number), _) => NUMBERED.iter().find(|row| row.0 == number).map(|row| row.1),
        (_, "workgroup") => Some(Workgroup),
        (_, "private") => Some(Private),
        _ => attribute.as_spirv_enum().filter(is_for_buffers),
    };
    match class {
        Some(class) => Ok(MemorySpace::Class(class)),
        None => refuse!(
            "the memory space {attribute} is unknown; use a #gpu.address_space or a #spirv.storage_class of a buffer"
        ),
    }
}

/// A memref in `#spirv.storage_class<Image>`, which is a sampled image of one channel.
pub struct ImageType {
    pub element: Element,
    pub texel: Texel,
    /// The memref's dimension for each coordinate, `x` first.
    pub axes: Vec<usize>,
}

impl FromMlir for ImageType {
    fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let TypeKind::MemRef {
            element: written,
            space: Some(space),
            ..
        } = ty.kind()
        else {
            return Ok(None);
        };
        if space.as_spirv_enum() != Some(StorageClass::Image) {
            return Ok(None);
        }
        let (element, texel) = match Element::from_type(written)? {
            Some(float @ Element::Float(FloatFormat::F16 | FloatFormat::F32)) => {
                (float, Texel::Float)
            }
            Some(integer @ Element::Int(8 | 16 | 32)) if written.is_unsigned_integer() => {
                (integer, Texel::Unsigned)
            }
            Some(integer @ Element::Int(8 | 16 | 32)) => (integer, Texel::Signed),
            _ => refuse!("an image holds f16, f32, or integers of 8, 16 or 32 bits; use a buffer"),
        };
        let map = ty.layout_map().expect("a ranked memref");
        let axes: Option<Vec<_>> = map.result_dimensions().into_iter().rev().collect();
        match axes.filter(|axes| (1..=3).contains(&axes.len())) {
            Some(axes) => Ok(Some(Self {
                element,
                texel,
                axes,
            })),
            None => refuse!(
                "an image has 1 to 3 dimensions, and its layout can only reorder them; use a buffer"
            ),
        }
    }
}

impl ImageType {
    pub fn image(&self, module: &Module) -> Ty {
        module.ty(Composite::Image {
            texel: self.texel,
            dimensions: self.axes.len() as u8,
        })
    }

    /// What the memref becomes.
    pub fn pointer(&self, module: &Module) -> Ty {
        module.pointer(
            module.ty(Composite::SampledImage(self.image(module))),
            StorageClass::UniformConstant,
        )
    }
}

/// A `!gpu.mma_matrix`.
pub struct MatrixType {
    rows: u32,
    columns: u32,
    pub scalar: Scalar,
    pub is_signed: bool,
    role: CooperativeMatrixUse,
}

impl FromMlir for MatrixType {
    fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let Some(matrix) = ty.as_mma_matrix() else {
            return Ok(None);
        };
        let element = Element::from_type(matrix.element).ok().flatten();
        let scalar = Scalar::ALL
            .into_iter()
            .find(|&scalar| Some(scalar.into()) == element);
        let Some(scalar) = scalar else {
            refuse!(
                "SPIR-V has no such subgroup matrix; use integers of 8 to 64 bits, f16, f32 or f64"
            )
        };
        let role = match &*matrix.operand {
            "AOp" => CooperativeMatrixUse::MatrixAKHR,
            "BOp" => CooperativeMatrixUse::MatrixBKHR,
            _ => CooperativeMatrixUse::MatrixAccumulatorKHR,
        };
        let is_signed = !scalar.is_float() && !matrix.element.is_unsigned_integer();
        Ok(Some(Self {
            rows: matrix.rows,
            columns: matrix.columns,
            scalar,
            is_signed,
            role,
        }))
    }
}

impl MatrixType {
    pub fn in_spirv(&self, module: &Module) -> Ty {
        module.ty(Composite::Matrix {
            rows: self.rows,
            columns: self.columns,
            scalar: self.scalar,
            role: self.role,
        })
    }

    pub fn check_available(&self, target: &Target) -> Result<()> {
        const USER: &str = "a subgroup matrix of this type";
        target.require(Capability::CooperativeMatrixKHR, USER)?;
        target.require_extension(extension::COOPERATIVE_MATRIX, USER)?;
        self.scalar
            .capability()
            .map_or(Ok(()), |capability| target.require(capability, USER))
    }
}
