//! The float formats, their bit layouts, and conversion between their bits and `f64` on the host.

use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};
use spirvify_target::{Scalar, Target};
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

/// Which bit patterns are not numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Specials {
    /// The top exponent is for infinities and NaNs.
    Ieee,
    /// No infinity; the largest magnitude is NaN.
    AllOnesNan,
    /// No infinity and no -0, whose pattern is NaN.
    SignBitNan,
    None,
}

/// The widths of a format's fields, in bits, and what their values mean.
#[derive(Clone, Copy, Debug)]
pub struct FloatLayout {
    pub exponent: i32,
    pub fraction: i32,
    pub bias: i32,
    pub specials: Specials,
}

impl FloatFormat {
    pub const ALL: [Self; 15] = [
        Self::F64,
        Self::F32,
        Self::F16,
        Self::BF16,
        Self::F8E5M2,
        Self::F8E4M3,
        Self::F8E3M4,
        Self::F8E4M3FN,
        Self::F8E5M2FNUZ,
        Self::F8E4M3FNUZ,
        Self::F8E4M3B11FNUZ,
        Self::F8E8M0FNU,
        Self::F6E2M3FN,
        Self::F6E3M2FN,
        Self::F4E2M1FN,
    ];

    #[inline]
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
    #[inline]
    pub fn holder(self, target: &Target) -> Scalar {
        match self {
            Self::F64 => Scalar::F64,
            Self::F16 if target.has_scalar(Scalar::F16) => Scalar::F16,
            _ => Scalar::F32,
        }
    }

    pub fn layout(self) -> FloatLayout {
        use Specials::{AllOnesNan, Ieee, SignBitNan};
        let (exponent, fraction, bias, specials) = match self {
            Self::F64 => (11, 52, 1023, Ieee),
            Self::F32 => (8, 23, 127, Ieee),
            Self::F16 => (5, 10, 15, Ieee),
            Self::BF16 => (8, 7, 127, Ieee),
            Self::F8E5M2 => (5, 2, 15, Ieee),
            Self::F8E4M3 => (4, 3, 7, Ieee),
            Self::F8E3M4 => (3, 4, 3, Ieee),
            Self::F8E4M3FN => (4, 3, 7, AllOnesNan),
            Self::F8E5M2FNUZ => (5, 2, 16, SignBitNan),
            Self::F8E4M3FNUZ => (4, 3, 8, SignBitNan),
            Self::F8E4M3B11FNUZ => (4, 3, 11, SignBitNan),
            Self::F8E8M0FNU => (8, 0, 127, AllOnesNan),
            Self::F6E2M3FN => (2, 3, 1, Specials::None),
            Self::F6E3M2FN => (3, 2, 3, Specials::None),
            Self::F4E2M1FN => (2, 1, 1, Specials::None),
        };
        FloatLayout {
            exponent,
            fraction,
            bias,
            specials,
        }
    }

    /// The number that has these bits.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F16 => f64::from_bits(convert::<Half, Double>(bits)),
            Self::BF16 => f64::from_bits(convert::<BFloat, Double>(bits)),
            _ => self.layout().decode(bits as u32),
        }
    }

    /// The bits of the nearest value, ties to even.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F16 => convert::<Double, Half>(value.to_bits()),
            Self::BF16 => convert::<Double, BFloat>(value.to_bits()),
            // `rustc_apfloat` has only two of the formats of a byte or less.
            _ => self.layout().encode(value).into(),
        }
    }
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u64) -> u64 {
    From::from_bits(bits.into())
        .convert(&mut false)
        .value
        .to_bits() as u64
}

/// These serve the formats of at most 32 bits.
impl FloatLayout {
    /// The sign bit; for the one format that has none, the bit above its own.
    pub fn sign(self) -> u32 {
        1 << (self.exponent + self.fraction)
    }

    /// The bits of the largest finite number.
    pub fn largest_bits(self) -> u32 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction) - 1,
            Specials::AllOnesNan => self.sign() - 2,
            Specials::SignBitNan | Specials::None => self.sign() - 1,
        }
    }

    pub fn smallest_normal(self) -> f64 {
        2_f64.powi(if self.fraction == 0 {
            -self.bias
        } else {
            1 - self.bias
        })
    }

    /// The distance between subnormals.
    pub fn quantum(self) -> f64 {
        self.smallest_normal() / 2_f64.powi(self.fraction)
    }

    pub fn largest(self) -> f64 {
        self.magnitude(self.largest_bits())
    }

    /// What a number beyond the largest rounds to.
    pub fn overflow(self) -> f64 {
        match self.specials {
            Specials::Ieee => f64::INFINITY,
            Specials::None => self.largest(),
            Specials::AllOnesNan | Specials::SignBitNan => f64::NAN,
        }
    }

    /// The value of bits without a sign, as if none stood for an infinity or a NaN.
    fn magnitude(self, bits: u32) -> f64 {
        let exponent = (bits >> self.fraction) as i32;
        let fraction = bits & ((1 << self.fraction) - 1);
        if exponent == 0 && self.fraction > 0 {
            return f64::from(fraction) * self.quantum();
        }
        f64::from(fraction | (1 << self.fraction))
            * 2_f64.powi(exponent - self.bias - self.fraction)
    }

    fn decode(self, bits: u32) -> f64 {
        let size = bits & (self.sign() - 1);
        let magnitude = match self.specials {
            Specials::Ieee if size == self.largest_bits() + 1 => f64::INFINITY,
            Specials::SignBitNan if bits == self.sign() => f64::NAN,
            _ if size > self.largest_bits() => f64::NAN,
            _ => self.magnitude(size),
        };
        if bits & self.sign() == 0 {
            magnitude
        } else {
            -magnitude
        }
    }

    /// Searches the format's values, of which there are at most 256.
    fn encode(self, value: f64) -> u32 {
        let has_sign = self.fraction > 0;
        let sign = if value.is_sign_negative() && has_sign {
            self.sign()
        } else {
            0
        };

        // Step up until the value is below the midpoint to the next number. With one digit every number is odd.
        let rounds_up = |bits: u32| {
            let midpoint = self.magnitude(bits).midpoint(self.magnitude(bits + 1));
            value.abs() > midpoint
                || (value.abs() == midpoint && (bits % 2 == 1 || self.fraction == 0))
        };
        let nearest = (0..=self.largest_bits())
            .find(|&bits| !rounds_up(bits))
            .filter(|_| !value.is_nan());

        match (nearest, self.specials) {
            (Some(0), Specials::SignBitNan) => 0,
            (Some(bits), _) => sign | bits,
            (None, Specials::Ieee) if value.is_nan() => {
                sign | (self.largest_bits() + 1) | (1 << (self.fraction - 1))
            }
            (None, Specials::Ieee | Specials::AllOnesNan) => sign | (self.largest_bits() + 1),
            (None, Specials::SignBitNan) => self.sign(),
            (None, Specials::None) => sign | self.largest_bits(),
        }
    }
}

impl fmt::Display for FloatFormat {
    /// As MLIR spells it: the letters before the width are in lower case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{self:?}");
        let (letters, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        write!(f, "{}{rest}", letters.to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustc_apfloat::ieee::{Float8E4M3FN, Float8E5M2};

    #[test]
    fn every_number_of_a_small_format_survives_the_round_trip() {
        for format in FloatFormat::ALL
            .into_iter()
            .filter(|format| format.width() <= 16)
        {
            for bits in 0..1 << format.width() {
                let value = format.decode(bits);
                if value.is_nan() {
                    assert!(
                        format.decode(format.encode(value)).is_nan(),
                        "{format} {bits:#x}"
                    );
                } else {
                    assert_eq!(format.encode(value), bits, "{format} {value}");
                }
            }
        }
    }

    #[test]
    fn the_search_rounds_as_apfloat_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            // Few digits, so that ties are common.
            let value = f64::from(random.i32(-64..=64)) * 2_f64.powi(random.i32(-24..14));
            let bits = value.to_bits();
            assert_eq!(
                FloatFormat::F8E5M2.encode(value),
                convert::<Double, Float8E5M2>(bits),
                "{value}"
            );
            assert_eq!(
                FloatFormat::F8E4M3FN.encode(value),
                convert::<Double, Float8E4M3FN>(bits),
                "{value}"
            );
        }
    }

    #[test]
    fn each_kind_of_format_overflows_in_its_own_way() {
        let rounded = |format: FloatFormat| format.decode(format.encode(-1e30));
        assert_eq!(rounded(FloatFormat::F8E4M3), f64::NEG_INFINITY);
        assert!(
            rounded(FloatFormat::F8E4M3FN).is_nan() && rounded(FloatFormat::F8E5M2FNUZ).is_nan()
        );
        assert_eq!(rounded(FloatFormat::F4E2M1FN), -6.0);
    }

    #[test]
    fn names_are_those_of_mlir() {
        let names = [
            FloatFormat::BF16,
            FloatFormat::F32,
            FloatFormat::F8E4M3B11FNUZ,
        ]
        .map(|format| format.to_string());
        assert_eq!(names, ["bf16", "f32", "f8E4M3B11FNUZ"]);
    }
}
