//! The source's number types, and what holds each of them on a target.

use crate::error::{Result, refuse};
use crate::limits;
use crate::mlir::{Type, TypeKind};
use crate::spirv::Scalar;
use crate::target::Target;
use std::fmt;

/// The variants are MLIR's names, apart from case.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(clippy::upper_case_acronyms)]
pub enum FloatFormat {
    F64,
    F32,
    F16,
    BF16,
    F8E5M2,
    F8E4M3,
    F8E3M4,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E8M0FNU,
    F6E2M3FN,
    F6E3M2FN,
    F4E2M1FN,
}

impl FloatFormat {
    #[rustfmt::skip]
    pub const ALL: [Self; 15] = [
        Self::F64, Self::F32, Self::F16, Self::BF16, Self::F8E5M2, Self::F8E4M3, Self::F8E3M4, Self::F8E4M3FN,
        Self::F8E5M2FNUZ, Self::F8E4M3FNUZ, Self::F8E4M3B11FNUZ, Self::F8E8M0FNU, Self::F6E2M3FN, Self::F6E3M2FN,
        Self::F4E2M1FN,
    ];

    pub fn width(self) -> u32 {
        match self {
            Self::F64 => 64,
            Self::F32 => 32,
            Self::F16 | Self::BF16 => 16,
            Self::F6E2M3FN | Self::F6E3M2FN => 6,
            Self::F4E2M1FN => 4,
            _ => 8,
        }
    }

    /// The device's type that holds this one. An f32 holds each smaller format's values exactly.
    pub fn holder(self, target: &Target) -> Scalar {
        match self {
            Self::F64 => Scalar::F64,
            Self::F16 if target.has_scalar(Scalar::F16) => Scalar::F16,
            _ => Scalar::F32,
        }
    }
}

impl fmt::Display for FloatFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{self:?}");
        let (letters, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        write!(f, "{}{rest}", letters.to_lowercase())
    }
}

/// A scalar type, or the type of a vector's lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Element {
    Int(u32),
    Index,
    Float(FloatFormat),
    Complex(FloatFormat),
}

impl Element {
    pub const BOOL: Self = Self::Int(1);
    pub const I32: Self = Self::Int(32);
    pub const F32: Self = Self::Float(FloatFormat::F32);

    /// `None` for a type that is not a number.
    pub fn of(ty: Type<'_>) -> Result<Option<Self>> {
        Ok(Some(match ty.kind() {
            TypeKind::Index => Self::Index,
            TypeKind::Integer { width: width @ 1..=limits::INTEGER_WIDTH, .. } => Self::Int(width),
            TypeKind::Integer { .. } => {
                refuse!("integers have 1 to {} bits; keep a wider number in a vector of limbs", limits::INTEGER_WIDTH)
            }
            TypeKind::Float => {
                let name = ty.to_string();
                match FloatFormat::ALL.into_iter().find(|format| format.to_string() == name) {
                    Some(format) => Self::Float(format),
                    None => refuse!("SPIR-V has no {name} and it is not emulated; use f32 or f64"),
                }
            }
            TypeKind::Complex(part) => match Self::of(part)? {
                Some(Self::Float(format)) => Self::Complex(format),
                _ => refuse!("the parts of a complex number must be floats; use a vector of two"),
            },
            _ => return Ok(None),
        }))
    }

    pub fn check_available(self, target: &Target) -> Result<()> {
        match self {
            Self::Float(FloatFormat::F64) | Self::Complex(FloatFormat::F64) => target.require("Float64", "f64"),
            _ => Ok(()),
        }
    }

    /// The width in the source, where `index` has 64 bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Index => 64,
            Self::Float(format) => format.width(),
            Self::Complex(format) => 2 * format.width(),
        }
    }

    /// How many 64-bit words a constant takes.
    pub fn words(self) -> usize {
        if let Self::Complex(_) = self { 2 } else { self.width().div_ceil(64) as usize }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Replaces `index` with the integer that it is on the target.
    pub fn concrete(self, target: &Target) -> Self {
        if self == Self::Index { Self::Int(target.index_width) } else { self }
    }

    /// The device's type for the parts of a value, and how many there are.
    ///
    /// An integer that the device lacks goes into the next of i32, i64 or several i32 limbs, low one
    /// first. The bits above its width are unspecified.
    pub fn parts(self, target: &Target) -> (Scalar, usize) {
        let available = |width| Scalar::integer(width).filter(|&scalar| target.has_scalar(scalar));
        match self {
            Self::BOOL => (Scalar::Bool, 1),
            Self::Int(width) => match available(width).or_else(|| available(width.next_multiple_of(32))) {
                Some(scalar) => (scalar, 1),
                None => (Scalar::I32, width.div_ceil(32) as usize),
            },
            Self::Index => self.concrete(target).parts(target),
            Self::Float(format) => (format.holder(target), 1),
            Self::Complex(format) => (format.holder(target), 2),
        }
    }
}

impl From<Scalar> for Element {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::F16 => Self::Float(FloatFormat::F16),
            Scalar::F32 => Self::F32,
            Scalar::F64 => Self::Float(FloatFormat::F64),
            integer => Self::Int(integer.width()),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Index => f.write_str("index"),
            Self::Float(format) => format.fmt(f),
            Self::Complex(format) => write!(f, "complex<{format}>"),
        }
    }
}
