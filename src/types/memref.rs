//! Memref types and their memory spaces.

use super::VectorType;
use crate::error::{Result, refuse};
use crate::mlir::{Attribute, MemRefLayout, Type, TypeKind};
use crate::spirv::StorageClass;
use crate::target::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemorySpace {
    /// The device's main memory, whatever the target calls it.
    Global,
    Class(StorageClass),
}

impl MemorySpace {
    fn from_attribute(attribute: Attribute<'_>) -> Result<Self> {
        use StorageClass::*;
        let text = attribute.to_string();
        // The numbers are those of upstream's `map-memref-spirv-storage-class`.
        let class = match (attribute.as_integer(), text.as_str()) {
            (Some(0), _) | (_, "#gpu.address_space<global>") => return Ok(Self::Global),
            (Some(1), _) => Some(Generic),
            (Some(3), _) | (_, "#gpu.address_space<workgroup>") => Some(Workgroup),
            (Some(4), _) => Some(Uniform),
            (Some(5), _) | (_, "#gpu.address_space<private>") => Some(Private),
            (Some(6), _) => Some(Function),
            (Some(7), _) => Some(PushConstant),
            (Some(8), _) => Some(UniformConstant),
            (Some(9), _) => Some(Input),
            (Some(10), _) => Some(Output),
            (Some(11), _) => Some(PhysicalStorageBuffer),
            _ if text.starts_with("#spirv.storage_class") => StorageClass::from_name(&attribute.keyword()),
            _ => None,
        };
        match class {
            Some(class) => Ok(Self::Class(class)),
            None => refuse!(
                "the memory space {text} is unknown; use a #gpu.address_space or a #spirv.storage_class of a buffer"
            ),
        }
    }

    /// The storage class of a buffer that a function is given.
    pub fn class(self, target: &Target) -> StorageClass {
        use StorageClass::*;
        match (self, target.is_shader()) {
            // Vulkan has no generic pointers, and GPU pipelines use 1 for global memory.
            (Self::Global | Self::Class(Generic), true) => StorageBuffer,
            (Self::Global, false) => CrossWorkgroup,
            (Self::Class(Uniform), false) => UniformConstant,
            (Self::Class(Private), false) => Function,
            (Self::Class(class), _) => class,
        }
    }
}

pub struct MemRefType {
    /// A number or a vector.
    pub element: VectorType,
    pub sizes: Vec<Option<i64>>,
    pub layout: MemRefLayout,
    pub space: MemorySpace,
}

impl MemRefType {
    /// `None` for a type that is not a memref.
    pub fn from_type(ty: Type<'_>) -> Result<Option<Self>> {
        let (sizes, element, layout, space) = match ty.kind() {
            TypeKind::MemRef { shape, element, layout, space } => (shape, element, layout, space),
            TypeKind::UnrankedMemRef => refuse!("SPIR-V cannot index a memref of unknown rank; keep it ranked"),
            _ => return Ok(None),
        };
        let Some(element) = VectorType::from_type(element)? else {
            refuse!("a buffer holds numbers or vectors; pass what it refers to as arguments")
        };
        let Some(layout) = layout else { refuse!("the layout is not strided; run normalize-memrefs first") };
        let space = space.map_or(Ok(MemorySpace::Global), MemorySpace::from_attribute)?;
        Ok(Some(Self { element, sizes, layout, space }))
    }

    /// A static memref in global memory, with the identity layout.
    pub fn dense(element: VectorType, shape: &[usize]) -> Self {
        let stride = |dimension: usize| Some(shape[dimension + 1..].iter().product::<usize>() as i64);
        let layout =
            MemRefLayout { offset: Some(0), strides: (0..shape.len()).map(stride).collect(), is_identity: true };
        Self {
            element,
            sizes: shape.iter().map(|&size| Some(size as i64)).collect(),
            layout,
            space: MemorySpace::Global,
        }
    }

    /// The offset, then the sizes, then the strides.
    pub fn fields(&self) -> impl Iterator<Item = Option<i64>> {
        [self.layout.offset].into_iter().chain(self.sizes.iter().copied()).chain(self.layout.strides.iter().copied())
    }

    /// The positions among [`Self::fields`] that neither the type nor the other fields tell.
    pub fn dynamic_fields(&self) -> impl Iterator<Item = usize> {
        let independent = if self.layout.is_identity { 1 + self.sizes.len() } else { usize::MAX };
        self.fields().take(independent).enumerate().filter(|(_, field)| field.is_none()).map(|(position, _)| position)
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
