//! The source's number types, and what holds each of them on a target.

use crate::float_format::FloatFormat;
use spirvify_target::{Error, Result, Scalar, Target, limits, refuse};
use std::fmt;
use std::str::FromStr;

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

    pub fn integer(width: u32) -> Result<Self> {
        if !(1..=limits::INTEGER_WIDTH).contains(&width) {
            refuse!(
                "integers have 1 to {} bits; keep a wider number in a vector of limbs",
                limits::INTEGER_WIDTH
            );
        }
        Ok(Self::Int(width))
    }

    /// Whether this is an f64, or a pair of them, that the target must compute with integers.
    pub fn is_soft_f64(self, target: &Target) -> bool {
        matches!(
            self,
            Self::Float(FloatFormat::F64) | Self::Complex(FloatFormat::F64)
        ) && !target.has_scalar(Scalar::F64)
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
        if let Self::Complex(_) = self {
            2
        } else {
            self.width().div_ceil(64) as usize
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int(_) | Self::Index)
    }

    /// Replaces `index` with the integer that it is on the target.
    pub fn concrete(self, target: &Target) -> Self {
        if self == Self::Index {
            Self::Int(target.index_width)
        } else {
            self
        }
    }

    /// The device's type for the parts of a value, and how many there are.
    ///
    /// An integer that the device lacks goes into the next of i32, i64 or several i32 limbs, low one
    /// first. The bits above its width are unspecified. An f64 is one part on every target; where
    /// the device lacks it, a last step turns that into words.
    pub fn parts(self, target: &Target) -> (Scalar, usize) {
        let available = |width| Scalar::integer(width).filter(|&scalar| target.has_scalar(scalar));
        match self {
            Self::BOOL => (Scalar::Bool, 1),
            Self::Int(width) => {
                match available(width).or_else(|| available(width.next_multiple_of(32))) {
                    Some(scalar) => (scalar, 1),
                    None => (Scalar::I32, width.div_ceil(32) as usize),
                }
            }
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

impl FromStr for Element {
    type Err = Error;

    /// The inverse of `Display`, for the names in a reflection.
    fn from_str(text: &str) -> Result<Self> {
        if let Some(width) = text.strip_prefix('i').and_then(|width| width.parse().ok()) {
            return Self::integer(width);
        }
        let floats = FloatFormat::ALL
            .into_iter()
            .flat_map(|format| [Self::Float(format), Self::Complex(format)]);
        match floats
            .chain([Self::Index])
            .find(|element| element.to_string() == text)
        {
            Some(element) => Ok(element),
            None => refuse!("'{text}' is not a number type"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(element: &str, target: &str) -> (Scalar, usize) {
        element
            .parse::<Element>()
            .unwrap()
            .parts(&target.parse().unwrap())
    }

    #[test]
    fn a_number_goes_into_the_next_type_that_the_target_has() {
        assert_eq!(parts("i8", "full"), (Scalar::I8, 1));
        assert_eq!(parts("i8", "base"), (Scalar::I32, 1));
        assert_eq!(parts("i40", "full"), (Scalar::I64, 1));
        assert_eq!(parts("i40", "base"), (Scalar::I32, 2));
        assert_eq!(parts("i65", "full"), (Scalar::I32, 3));
        assert_eq!(parts("complex<f16>", "full"), (Scalar::F16, 2));
        assert_eq!(parts("complex<f16>", "base"), (Scalar::F32, 2));
    }

    #[test]
    fn only_the_names_of_numbers_parse() {
        for name in ["i1", "i1024", "index", "f8E4M3FN", "complex<bf16>"] {
            assert_eq!(name.parse::<Element>().unwrap().to_string(), name);
        }
        for name in ["", "i0", "i1025", "f80", "complex<i32>", "vector<4xf32>"] {
            assert!(name.parse::<Element>().is_err(), "{name}");
        }
    }
}
