//! The types that SPIR-V has.

use std::fmt;

/// The longest vector that MLIR parses inside a pointer, an array or a struct.
pub const NESTED_LANES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Self; 8] = [Self::Bool, Self::I8, Self::I16, Self::I32, Self::I64, Self::F16, Self::F32, Self::F64];

    pub fn integer(width: u32) -> Option<Self> {
        [Self::I32, Self::I64, Self::I16, Self::I8].into_iter().find(|scalar| scalar.width() == width)
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// All of this type's bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        let spare = 64 - self.width();
        (bits << spare) as i64 >> spare
    }

    /// What a device needs to compute with this type.
    pub fn capability(self) -> Option<&'static str> {
        match self {
            Self::I8 => Some("Int8"),
            Self::I16 => Some("Int16"),
            Self::I64 => Some("Int64"),
            Self::F16 => Some("Float16"),
            Self::F64 => Some("Float64"),
            Self::Bool | Self::I32 | Self::F32 => None,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.width())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Ty {
    Void,
    /// A scalar, or a vector when there is more than one lane.
    Number(Scalar, u8),
    /// An entry in the [`Module`](super::Module)'s table of [`Composite`] types.
    Composite(u32),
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

#[derive(Clone, PartialEq, Eq, Hash)]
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
    /// A type from the input, by its MLIR spelling.
    Spelled(String),
}

/// The variants are spelled as in the SPIR-V dialect.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum StorageClass {
    StorageBuffer,
    PhysicalStorageBuffer,
    Uniform,
    UniformConstant,
    PushConstant,
    Workgroup,
    CrossWorkgroup,
    Generic,
    Private,
    Function,
    Input,
    Output,
}

impl StorageClass {
    pub fn from_name(name: &str) -> Option<Self> {
        use StorageClass::*;
        let shared = [StorageBuffer, PhysicalStorageBuffer, Uniform, UniformConstant, PushConstant, Workgroup];
        let others = [CrossWorkgroup, Generic, Private, Function, Input, Output];
        shared.into_iter().chain(others).find(|class| format!("{class:?}") == name)
    }

    /// Whether only one invocation sees this memory.
    pub fn is_private(self) -> bool {
        matches!(self, Self::Private | Self::Function)
    }

    /// Whether Vulkan wants offsets and strides on this memory; elsewhere it forbids them.
    pub fn has_explicit_layout(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::PhysicalStorageBuffer | Self::Uniform | Self::PushConstant)
    }
}
