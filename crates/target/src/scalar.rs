//! The number types that SPIR-V has.

use spirv::Capability;
use std::fmt;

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
    pub const ALL: [Self; 8] = [
        Self::Bool,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::F16,
        Self::F32,
        Self::F64,
    ];

    pub fn integer(width: u32) -> Option<Self> {
        [Self::I32, Self::I64, Self::I16, Self::I8]
            .into_iter()
            .find(|scalar| scalar.width() == width)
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
    pub fn capability(self) -> Option<Capability> {
        match self {
            Self::I8 => Some(Capability::Int8),
            Self::I16 => Some(Capability::Int16),
            Self::I64 => Some(Capability::Int64),
            Self::F16 => Some(Capability::Float16),
            Self::F64 => Some(Capability::Float64),
            Self::Bool | Self::I32 | Self::F32 => None,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.is_float() { 'f' } else { 'i' },
            self.width()
        )
    }
}
