//! The formats that are narrower than f32, whose values are held in an f32.

use super::float_bits::FloatBits;
use super::num::value_of;
use spirvify_ir::{FastMath, Op, Scalar, Val};
use spirvify_types::{FloatFormat, FloatLayout, Specials};

/// The layout of an f32.
const FRACTION: i32 = 23;
const BIAS: i32 = 127;
const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0xff << FRACTION;

/// The low bits of an f32's fraction that a format lacks.
fn dropped(layout: FloatLayout) -> i32 {
    FRACTION - layout.fraction
}

/// What to add to a format's exponent bits to get those of an f32.
fn rebias(layout: FloatLayout) -> i32 {
    (BIAS - layout.bias) << FRACTION
}

/// Whether `wide` has every value of `narrow`, so that a conversion needs no rounding.
pub(super) fn includes(wide: FloatFormat, narrow: FloatFormat) -> bool {
    if wide.width() >= 32 || narrow.width() >= 32 {
        return wide.width() >= narrow.width();
    }
    let (wide, narrow) = (wide.layout(), narrow.layout());
    let has_range = wide.quantum() <= narrow.quantum() && wide.largest() >= narrow.largest();
    wide.specials == Specials::Ieee && wide.fraction >= narrow.fraction && has_range
}

/// The nearest value of the format, ties to even.
pub(super) fn round(format: FloatFormat, single: Val<'_>) -> Val<'_> {
    single.b.with_fast_math(FastMath::NONE, || match format {
        FloatFormat::BF16 => round_to_bf16(single),
        FloatFormat::F8E8M0FNU => round_to_power_of_two(single),
        _ => round_by_adding(format.layout(), single),
    })
}

/// Adding a number whose last digit has the weight of the format's makes the device do the rounding.
fn round_by_adding(layout: FloatLayout, single: Val<'_>) -> Val<'_> {
    let bits_of = |value: f64| (value as f32).to_bits() & INFINITY;
    let binade = single.bitcast(Scalar::I32) & INFINITY;
    let binade = binade.max(bits_of(layout.smallest_normal())).min(bits_of(layout.largest()));
    let addend = (binade + (dropped(layout) << FRACTION)).bitcast(Scalar::F32);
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
    let (layout, bits) = (format.layout(), single.bitcast(Scalar::I32));
    if layout.bias == BIAS {
        return bits >> dropped(layout);
    }
    let (size, all_ones) = (bits & !SIGN, layout.sign() - 1);
    let normal = (size - rebias(layout)) >> dropped(layout);
    let subnormal = (single.abs() * layout.quantum().recip()).to_i32();
    let finite = normal.except(size.less((layout.smallest_normal() as f32).to_bits()), subnormal);
    let sign = (bits >> (31 - layout.exponent - layout.fraction)) & layout.sign();
    let is_special = size.at_least(INFINITY);
    match layout.specials {
        Specials::Ieee => finite.except(is_special, (size >> dropped(layout)) & all_ones) | sign,
        Specials::AllOnesNan | Specials::None => finite.except(is_special, all_ones) | sign,
        Specials::SignBitNan => (finite | sign).except(size.equals(0), 0).except(is_special, layout.sign()),
    }
}

/// The value of bits that have zeros above them in an i32.
pub(super) fn decode(format: FloatFormat, bits: Val<'_>) -> Val<'_> {
    let layout = format.layout();
    let nan = f32::NAN.to_bits();
    let single = match format {
        FloatFormat::BF16 => bits << dropped(layout),
        FloatFormat::F8E8M0FNU => (bits << FRACTION).max(value_of(format, 0).to_bits()).except(bits.equals(0xff), nan),
        _ => decode_with_sign(layout, bits),
    };
    single.bitcast(Scalar::F32)
}

fn decode_with_sign(layout: FloatLayout, bits: Val<'_>) -> Val<'_> {
    let (size, nan) = (bits & (layout.sign() - 1), f32::NAN.to_bits());
    let placed = size << dropped(layout);
    let subnormal = (size.convert(Op::ConvertSToF, Scalar::F32) * layout.quantum()).bitcast(Scalar::I32);
    let finite = (placed + rebias(layout)).except(size.less(1 << layout.fraction), subnormal);
    let magnitude = match layout.specials {
        Specials::Ieee => finite.except(size.greater(layout.largest_bits()), placed | INFINITY),
        Specials::AllOnesNan => finite.except(size.greater(layout.largest_bits()), nan),
        Specials::SignBitNan => finite.except(bits.equals(layout.sign()), nan),
        Specials::None => finite,
    };
    magnitude | ((bits << (31 - layout.exponent - layout.fraction)) & SIGN)
}
