//! Making, reading and comparing the scalars in a buffer. Each is held as its bits.

use super::header::Header;
use anyhow::{Context, Result, anyhow, ensure};
use fastrand::Rng;
use num_bigint::{BigInt, BigUint};
use spirvify::mlir::{FloatFormat, Type, TypeKind};

#[derive(Clone, Copy)]
pub enum Number<'c> {
    Integer {
        width: u32,
    },
    /// Stored in 64 bits, of which a Vulkan kernel computes with 32.
    Index,
    Float(FloatFormat<'c>),
}

impl<'c> Number<'c> {
    pub fn of(ty: Type<'c>) -> Result<Self> {
        match ty.kind() {
            TypeKind::Integer { width: width @ 1.., .. } => Ok(Self::Integer { width }),
            TypeKind::Index => Ok(Self::Index),
            _ => FloatFormat::of(ty).map(Self::Float).with_context(|| format!("cannot make values of type {ty}")),
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer { width } => width,
            Self::Index => 64,
            Self::Float(format) => format.width(),
        }
    }

    pub fn random(self, header: &Header, random: &mut Rng) -> BigUint {
        match (self, &header.ints) {
            (Self::Float(format), _) => format.encode(random_float(header, random)).into(),
            (_, Some([low, high])) => {
                let count = high - low + 1u8;
                // The extra bits make the bias of the remainder negligible.
                self.wrap(low + random_bits(count.bits() + 64, random) % count)
            }
            (Self::Index, None) => self.wrap(random.i32(..).into()),
            (Self::Integer { width }, None) => self.wrap(random_bits(width.into(), random)),
        }
    }

    /// An integer may be written as signed, as unsigned, or in hexadecimal.
    pub fn parse(self, text: &str) -> Result<BigUint> {
        if let Self::Float(format) = self {
            return Ok(format.encode(text.parse().map_err(|_| anyhow!("'{text}' is not a float"))?).into());
        }
        let value =
            text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |hex| BigInt::parse_bytes(hex.as_bytes(), 16));
        let value = value.with_context(|| format!("'{text}' is not an integer"))?;
        let modulus = self.modulus();
        ensure!(-(&modulus >> 1u8) <= value && value < modulus, "{text} does not fit in {} bits", self.width());
        Ok(self.wrap(value))
    }

    pub fn show(self, bits: &BigUint) -> String {
        let sign_bit = u64::from(self.width() - 1);
        match self {
            Self::Float(format) if format.width() <= 32 => format!("{:?}", decode(format, bits) as f32),
            Self::Float(format) => format!("{:?}", decode(format, bits)),
            _ if sign_bit > 0 && bits.bit(sign_bit) => (BigInt::from(bits.clone()) - self.modulus()).to_string(),
            _ => bits.to_string(),
        }
    }

    /// The tolerance is both relative and absolute, and any NaN matches any other.
    pub fn agrees(self, found: &BigUint, expected: &BigUint, tolerance: f64) -> bool {
        match self {
            _ if found == expected => true,
            Self::Float(format) => {
                let (found, expected) = (decode(format, found), decode(format, expected));
                let is_close = expected.is_finite() && (found - expected).abs() <= tolerance * (1.0 + expected.abs());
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

    fn wrap(self, value: BigInt) -> BigUint {
        (value & (self.modulus() - 1u8)).into_parts().1
    }
}

fn decode(format: FloatFormat<'_>, bits: &BigUint) -> f64 {
    format.decode(bits.iter_u64_digits().next().unwrap_or(0))
}

fn random_float(header: &Header, random: &mut Rng) -> f64 {
    let [low, high] = header.floats;
    let special = random.choice(&header.special).filter(|_| random.u8(..3) == 0);
    special.copied().unwrap_or_else(|| low + (high - low) * random.f64())
}

/// At least `count` bits.
fn random_bits(count: u64, random: &mut Rng) -> BigInt {
    BigUint::new((0..count.div_ceil(32)).map(|_| random.u32(..)).collect()).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use spirvify::mlir::OwnedContext;

    fn number<'c>(context: &'c OwnedContext, ty: &str) -> Number<'c> {
        Number::of(Type::parse(context.handle(), ty).unwrap()).unwrap()
    }

    #[test]
    fn values_have_the_bits_of_their_type() {
        let context = OwnedContext::default();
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
            assert_eq!(number(&context, ty).parse(text).unwrap(), BigUint::from(bits), "{text} : {ty}");
        }
        assert_eq!(number(&context, "i8").show(&200u8.into()), "-56");
        assert!(number(&context, "i8").parse("256").is_err());
        assert!(number(&context, "i8").parse("-129").is_err());
    }

    #[test]
    fn floats_agree_within_the_tolerance_only() {
        let context = OwnedContext::default();
        let f32 = number(&context, "f32");
        let agree = |found, expected| f32.agrees(&f32.parse(found).unwrap(), &f32.parse(expected).unwrap(), 1e-3);
        assert!(agree("1000.9", "1000") && agree("0.0009", "0") && agree("-nan", "nan") && agree("inf", "inf"));
        assert!(!agree("1002", "1000") && !agree("nan", "1") && !agree("1", "nan"));
        assert!(!agree("1e38", "inf") && !agree("-inf", "inf") && !agree("inf", "1"));
    }

    #[test]
    fn random_integers_cover_their_range_and_no_more() {
        let (header, mut random) = (Header::parse("// ints: -1 1").unwrap(), Rng::with_seed(0));
        let i128 = Number::Integer { width: 128 };
        let seen: std::collections::BTreeSet<_> =
            (0..100).map(|_| i128.show(&i128.random(&header, &mut random))).collect();
        assert_eq!(Vec::from_iter(seen), ["-1", "0", "1"]);
    }
}
