//! The types that SPIR-V has. Numbers are values, and all others are ids in a module's table.

use cranelift_entity::entity_impl;
use spirv::{CooperativeMatrixUse, StorageClass};
use spirvify_target::Scalar;

/// The longest vector that MLIR parses inside a pointer, an array or a struct.
pub const NESTED_LANES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CompositeId(u32);
entity_impl!(CompositeId);

/// A type of the input that the IR only passes along. The builder's user knows what each stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ForeignType(u32);
entity_impl!(ForeignType);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Ty {
    Void,
    /// A scalar, or a vector when there is more than one lane.
    Number(Scalar, u8),
    Composite(CompositeId),
}

impl Ty {
    pub const BOOL: Self = Self::Number(Scalar::Bool, 1);
    pub const I32: Self = Self::Number(Scalar::I32, 1);

    pub fn number(scalar: Scalar, lanes: usize) -> Self {
        Self::Number(scalar, lanes as u8)
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Number(scalar, _) => scalar,
            _ => panic!("{self:?} is not a number"),
        }
    }

    pub fn lanes(self) -> usize {
        match self {
            Self::Number(_, lanes) => lanes.into(),
            _ => 1,
        }
    }

    /// The same number of lanes of another scalar.
    pub fn of(self, scalar: Scalar) -> Self {
        Self::number(scalar, self.lanes())
    }

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self::number(self.scalar(), lanes)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Composite {
    Pointer(Ty, StorageClass),
    /// A run-time array when it has no length. The stride is in bytes.
    Array {
        element: Ty,
        length: Option<u32>,
        stride: Option<u32>,
    },
    Struct(Vec<Ty>),
    /// The struct that Vulkan wants around a buffer's contents.
    Block(Ty),
    /// A cooperative matrix, which one subgroup holds.
    Matrix {
        rows: u32,
        columns: u32,
        scalar: Scalar,
        role: CooperativeMatrixUse,
    },
    /// An image of 1 to 3 dimensions that is read through a sampler.
    Image {
        texel: Texel,
        dimensions: u8,
    },
    SampledImage(Ty),
    /// One or four channels of a fetched texel. Only here do integers have a sign.
    Channels(Texel, u8),
    Foreign(ForeignType),
}

/// What a fetch gives, which Vulkan wants to have 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}

pub trait StorageClassFacts {
    /// Whether only one invocation sees this memory.
    fn is_private(&self) -> bool;
    /// Whether Vulkan wants offsets and strides on this memory; elsewhere it forbids them.
    fn has_explicit_layout(&self) -> bool;
}

impl StorageClassFacts for StorageClass {
    fn is_private(&self) -> bool {
        matches!(self, Self::Private | Self::Function)
    }

    fn has_explicit_layout(&self) -> bool {
        matches!(
            self,
            Self::StorageBuffer | Self::PhysicalStorageBuffer | Self::Uniform | Self::PushConstant
        )
    }
}
