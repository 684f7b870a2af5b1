//! Reading, showing and comparing the scalars in a buffer. Each is held as its bits.

use anyhow::{Context, Result, anyhow, ensure};
use num_bigint::{BigInt, BigUint};
use spirvify_program::Argument;
use spirvify_types::{Element, FloatFormat};

/// A real number's type.
#[derive(Clone, Copy)]
pub enum Number {
    Integer {
        width: u32,
    },
    /// Stored in 64 bits.
    Index,
    Float(FloatFormat),
}

impl Number {
    /// For a complex number, the type of its parts.
    pub fn of(element: Element) -> Self {
        match element {
            Element::Int(width) => Self::Integer { width },
            Element::Index => Self::Index,
            Element::Float(format) | Element::Complex(format) => Self::Float(format),
        }
    }

    /// The type of an argument that is one real number.
    pub fn of_scalar(argument: &Argument) -> Result<Self> {
        let is_one = argument.lanes.is_empty() && !matches!(argument.number, Element::Complex(_));
        ensure!(is_one, "cannot make values of type {}", argument.ty);
        Ok(Self::of(argument.number))
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer { width } => width,
            Self::Index => 64,
            Self::Float(format) => format.width(),
        }
    }

    /// An integer may be written as signed, as unsigned, or in hexadecimal.
    pub fn parse(self, text: &str) -> Result<BigUint> {
        if let Self::Float(format) = self {
            return Ok(format
                .encode(
                    text.parse()
                        .map_err(|_| anyhow!("'{text}' is not a float"))?,
                )
                .into());
        }
        let value = text.strip_prefix("0x").map_or_else(
            || text.parse().ok(),
            |hex| BigInt::parse_bytes(hex.as_bytes(), 16),
        );
        let value = value.with_context(|| format!("'{text}' is not an integer"))?;
        let modulus = self.modulus();
        ensure!(
            -(&modulus >> 1u8) <= value && value < modulus,
            "{text} does not fit in {} bits",
            self.width()
        );
        Ok(self.wrap(value))
    }

    pub fn show(self, bits: &BigUint) -> String {
        let sign_bit = u64::from(self.width() - 1);
        match self {
            Self::Float(format) if format.width() <= 32 => {
                format!("{:?}", decode(format, bits) as f32)
            }
            Self::Float(format) => format!("{:?}", decode(format, bits)),
            _ if sign_bit > 0 && bits.bit(sign_bit) => {
                (BigInt::from(bits.clone()) - self.modulus()).to_string()
            }
            _ => bits.to_string(),
        }
    }

    /// The tolerance is both relative and absolute, and any NaN matches any other.
    pub fn agrees(self, found: &BigUint, expected: &BigUint, tolerance: f64) -> bool {
        match self {
            _ if found == expected => true,
            Self::Float(format) => {
                let (found, expected) = (decode(format, found), decode(format, expected));
                let is_close = expected.is_finite()
                    && (found - expected).abs() <= tolerance * (1.0 + expected.abs());
                is_close || found.is_nan() && expected.is_nan()
            }
            _ => false,
        }
    }

    pub fn is_negative_zero(self, bits: &BigUint) -> bool {
        matches!(self, Self::Float(format) if decode(format, bits).to_bits() == (-0.0f64).to_bits())
    }

    fn modulus(self) -> BigInt {
        BigInt::from(1) << self.width()
    }

    /// The low bits of an integer.
    pub fn wrap(self, value: BigInt) -> BigUint {
        (value & (self.modulus() - 1u8)).into_parts().1
    }
}

fn decode(format: FloatFormat, bits: &BigUint) -> f64 {
    format.decode(bits.iter_u64_digits().next().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(ty: &str) -> Number {
        Number::of(ty.parse().unwrap())
    }

    #[test]
    fn values_have_the_bits_of_their_type() {
        let cases = [
            ("i4", "-1", 0xF),
            ("i8", "200", 200),
            ("i33", "0x100000000", 1 << 32),
            ("index", "-2", u64::MAX - 1),
            ("f16", "2049", 0x6800),
            ("bf16", "1.5", 0x3FC0),
            ("f8E4M3FN", "448", 0x7E),
        ];
        for (ty, text, bits) in cases {
            assert_eq!(
                number(ty).parse(text).unwrap(),
                BigUint::from(bits),
                "{text} : {ty}"
            );
        }
        assert_eq!(number("i8").show(&200u8.into()), "-56");
        assert!(number("i8").parse("256").is_err());
        assert!(number("i8").parse("-129").is_err());
    }

    #[test]
    fn floats_agree_within_the_tolerance_only() {
        let f32 = number("f32");
        let agree = |found, expected| {
            f32.agrees(
                &f32.parse(found).unwrap(),
                &f32.parse(expected).unwrap(),
                1e-3,
            )
        };
        assert!(
            agree("1000.9", "1000")
                && agree("0.0009", "0")
                && agree("-nan", "nan")
                && agree("inf", "inf")
        );
        assert!(!agree("1002", "1000") && !agree("nan", "1") && !agree("1", "nan"));
        assert!(!agree("1e38", "inf") && !agree("-inf", "inf") && !agree("inf", "1"));
    }
}
