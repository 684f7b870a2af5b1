//! The formats that are narrower than f32, whose values are held in an f32.

use super::float_bits::rounded_to_odd;
use crate::spirv::{Op, Scalar, Val};
use crate::types::{FastMath, FloatFormat};

/// The layout of an f32.
const FRACTION: i32 = 23;
const BIAS: i32 = 127;
const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0xff << FRACTION;

/// Which bit patterns are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The top exponent is for infinities and NaNs.
    Ieee,
    /// No infinity; the largest magnitude is NaN.
    AllOnesNan,
    /// No infinity and no -0, whose pattern is NaN.
    SignBitNan,
    None,
}

#[derive(Clone, Copy)]
struct Layout {
    exponent: i32,
    fraction: i32,
    bias: i32,
    specials: Specials,
}

impl Layout {
    fn of(format: FloatFormat) -> Self {
        use {FloatFormat::*, Specials::*};
        let (exponent, fraction, bias, specials) = match format {
            F64 => (11, 52, 1023, Ieee),
            F32 => (8, FRACTION, BIAS, Ieee),
            F16 => (5, 10, 15, Ieee),
            BF16 => (8, 7, BIAS, Ieee),
            F8E5M2 => (5, 2, 15, Ieee),
            F8E4M3 => (4, 3, 7, Ieee),
            F8E3M4 => (3, 4, 3, Ieee),
            F8E4M3FN => (4, 3, 7, AllOnesNan),
            F8E5M2FNUZ => (5, 2, 16, SignBitNan),
            F8E4M3FNUZ => (4, 3, 8, SignBitNan),
            F8E4M3B11FNUZ => (4, 3, 11, SignBitNan),
            F8E8M0FNU => (8, 0, BIAS, AllOnesNan),
            F6E2M3FN => (2, 3, 1, None),
            F6E3M2FN => (3, 2, 3, None),
            F4E2M1FN => (2, 1, 1, None),
        };
        Self { exponent, fraction, bias, specials }
    }

    fn sign(self) -> u32 {
        1 << (self.exponent + self.fraction)
    }

    /// The low bits of an f32's fraction that this format lacks.
    fn dropped(self) -> i32 {
        FRACTION - self.fraction
    }

    /// What to add to the exponent's bits to get those of an f32.
    fn rebias(self) -> i32 {
        (BIAS - self.bias) << FRACTION
    }

    fn largest_bits(self) -> u32 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction) - 1,
            Specials::AllOnesNan => self.sign() - 2,
            Specials::SignBitNan | Specials::None => self.sign() - 1,
        }
    }

    fn smallest_normal(self) -> f64 {
        2_f64.powi(if self.fraction == 0 { -self.bias } else { 1 - self.bias })
    }

    /// The distance between subnormals.
    fn quantum(self) -> f64 {
        self.smallest_normal() / 2_f64.powi(self.fraction)
    }

    /// The value of a finite number's bits without their sign.
    fn magnitude(self, bits: u32) -> f64 {
        let (exponent, fraction) = ((bits >> self.fraction) as i32, bits & ((1 << self.fraction) - 1));
        if exponent == 0 && self.fraction > 0 {
            return f64::from(fraction) * self.quantum();
        }
        f64::from(fraction | (1 << self.fraction)) * 2_f64.powi(exponent - self.bias - self.fraction)
    }

    fn largest(self) -> f64 {
        self.magnitude(self.largest_bits())
    }

    /// What a number beyond the largest rounds to.
    fn overflow(self) -> f64 {
        match self.specials {
            Specials::Ieee => f64::INFINITY,
            Specials::None => self.largest(),
            Specials::AllOnesNan | Specials::SignBitNan => f64::NAN,
        }
    }
}

pub(super) fn smallest_normal(format: FloatFormat) -> f64 {
    Layout::of(format).smallest_normal()
}

/// Whether `wide` has every value of `narrow`, so that a conversion needs no rounding.
pub(super) fn includes(wide: FloatFormat, narrow: FloatFormat) -> bool {
    if wide.width() >= 32 || narrow.width() >= 32 {
        return wide.width() >= narrow.width();
    }
    let (wide, narrow) = (Layout::of(wide), Layout::of(narrow));
    let has_range = wide.quantum() <= narrow.quantum() && wide.largest() >= narrow.largest();
    wide.specials == Specials::Ieee && wide.fraction >= narrow.fraction && has_range
}

/// [`decode`] for a constant.
pub(super) fn value_of(format: FloatFormat, bits: u64) -> f32 {
    let (layout, bits) = (Layout::of(format), bits as u32);
    let size = bits & (layout.sign() - 1);
    let magnitude = match layout.specials {
        Specials::Ieee if size > layout.largest_bits() => f32::from_bits((size << layout.dropped()) | INFINITY),
        Specials::AllOnesNan if size > layout.largest_bits() => f32::NAN,
        Specials::SignBitNan if bits == layout.sign() => f32::NAN,
        _ => layout.magnitude(size) as f32,
    };
    if bits & layout.sign() == 0 { magnitude } else { -magnitude }
}

/// The nearest value of the format, ties to even.
pub(super) fn round(format: FloatFormat, single: Val<'_>) -> Val<'_> {
    single.b.with_fast_math(FastMath::NONE, || match format {
        FloatFormat::BF16 => round_to_bf16(single),
        FloatFormat::F8E8M0FNU => round_to_power_of_two(single),
        _ => round_by_adding(Layout::of(format), single),
    })
}

/// Adding a number whose last digit has the weight of the format's makes the device do the rounding.
fn round_by_adding(layout: Layout, single: Val<'_>) -> Val<'_> {
    let bits_of = |value: f64| (value as f32).to_bits() & INFINITY;
    let binade = single.bitcast(Scalar::I32) & INFINITY;
    let binade = binade.max(bits_of(layout.smallest_normal())).min(bits_of(layout.largest()));
    let addend = (binade + (layout.dropped() << FRACTION)).bitcast(Scalar::F32);
    let size = single.abs() + addend - addend;
    let rounded = size.except(size.greater(layout.largest()), layout.overflow()).signed_like(single);
    if layout.specials == Specials::SignBitNan { rounded.except(size.equals(0.0), 0.0) } else { rounded }
}

/// The exponents are an f32's, so a carry out of the fraction is right, also into infinity.
fn round_to_bf16(single: Val<'_>) -> Val<'_> {
    const QUIET: u32 = 1 << (FRACTION - 1);
    let bits = single.bitcast(Scalar::I32);
    let raised = bits + ((bits >> 16) & 1) + 0x7fff;
    (raised.except(single.is_nan(), bits | QUIET) & (u32::MAX << 16)).bitcast(Scalar::F32)
}

/// The format has no sign and no zero. With one digit every value is odd, and ties round up.
fn round_to_power_of_two(single: Val<'_>) -> Val<'_> {
    let size = single.bitcast(Scalar::I32) & !SIGN;
    decode(FloatFormat::F8E8M0FNU, ((size + (1 << (FRACTION - 1))) >> FRACTION).min(0xff))
}

/// The bits, in an i32, of a value that the format has.
pub(super) fn encode(format: FloatFormat, single: Val<'_>) -> Val<'_> {
    let (layout, bits) = (Layout::of(format), single.bitcast(Scalar::I32));
    if layout.bias == BIAS {
        return bits >> layout.dropped();
    }
    let (size, all_ones) = (bits & !SIGN, layout.sign() - 1);
    let normal = (size - layout.rebias()) >> layout.dropped();
    let subnormal = (single.abs() * layout.quantum().recip()).to_i32();
    let finite = normal.except(size.less((layout.smallest_normal() as f32).to_bits()), subnormal);
    let sign = (bits >> (31 - layout.exponent - layout.fraction)) & layout.sign();
    let is_special = size.at_least(INFINITY);
    match layout.specials {
        Specials::Ieee => finite.except(is_special, (size >> layout.dropped()) & all_ones) | sign,
        Specials::AllOnesNan | Specials::None => finite.except(is_special, all_ones) | sign,
        Specials::SignBitNan => (finite | sign).except(size.equals(0), 0).except(is_special, layout.sign()),
    }
}

/// The value of bits that have zeros above them in an i32.
pub(super) fn decode(format: FloatFormat, bits: Val<'_>) -> Val<'_> {
    let layout = Layout::of(format);
    let nan = f32::NAN.to_bits();
    let single = match format {
        FloatFormat::BF16 => bits << layout.dropped(),
        FloatFormat::F8E8M0FNU => (bits << FRACTION).max(value_of(format, 0).to_bits()).except(bits.equals(0xff), nan),
        _ => decode_with_sign(layout, bits),
    };
    single.bitcast(Scalar::F32)
}

fn decode_with_sign(layout: Layout, bits: Val<'_>) -> Val<'_> {
    let (size, nan) = (bits & (layout.sign() - 1), f32::NAN.to_bits());
    let placed = size << layout.dropped();
    let subnormal = (size.convert(Op::ConvertSToF, Scalar::F32) * layout.quantum()).bitcast(Scalar::I32);
    let finite = (placed + layout.rebias()).except(size.less(1 << layout.fraction), subnormal);
    let magnitude = match layout.specials {
        Specials::Ieee => finite.except(size.greater(layout.largest_bits()), placed | INFINITY),
        Specials::AllOnesNan => finite.except(size.greater(layout.largest_bits()), nan),
        Specials::SignBitNan => finite.except(bits.equals(layout.sign()), nan),
        Specials::None => finite,
    };
    magnitude | ((bits << (31 - layout.exponent - layout.fraction)) & SIGN)
}

/// An f64 as an f32 that rounds to a narrower format as the f64 itself does.
pub(super) fn narrow_to_odd(double: Val<'_>) -> Val<'_> {
    let nearest = double.convert(Op::FConvert, Scalar::F32);
    let back = nearest.convert(Op::FConvert, Scalar::F64);
    rounded_to_odd(nearest, back.compare(Op::FOrdNotEqual, double), back.abs().greater(double.abs()))
}
