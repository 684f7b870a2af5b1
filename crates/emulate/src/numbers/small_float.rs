//! The formats that are narrower than f32, whose values are held in an f32.
//!
//! ```text
//! round   1.3 to f8E5M2, which has two bits of fraction   =>   RoundEven(1.3 * 4) / 4 = 1.25
//! encode  1.25, the f32 0x3fa00000                        =>   0 01111 01
//! decode  0 01111 01                                      =>   0x3fa00000
//! ```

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
        _ => round_by_scaling(format.layout(), single),
    })
}

/// Scales the format's last digit to 1. Each step is exact, so it does not matter how the driver rounds.
fn round_by_scaling(layout: FloatLayout, single: Val<'_>) -> Val<'_> {
    let bits_of = |value: f64| (value as f32).to_bits() & INFINITY;
    // The exponent decides the weight of the last digit. Subnormals have that of the smallest normal number.
    let binade = single.bitcast(Scalar::I32) & INFINITY;
    let binade = binade
        .max(bits_of(layout.smallest_normal()))
        .min(bits_of(layout.largest()));
    let weight = binade - (layout.fraction << FRACTION);
    let reciprocal = weight.literal((2 * BIAS) << FRACTION) - weight;
    let whole = (single.abs() * reciprocal.bitcast(Scalar::F32)).unary(Op::RoundEven);
    let size = whole * weight.bitcast(Scalar::F32);
    // Each kind of format overflows in its own way, and some have no -0.
    let rounded = size
        .except(size.greater(layout.largest()), layout.overflow())
        .signed_like(single);
    if layout.specials == Specials::SignBitNan {
        rounded.except(size.equals(0.0), 0.0)
    } else {
        rounded
    }
}

/// The exponents are an f32's, so a carry out of the fraction is right, also into infinity.
fn round_to_bf16(single: Val<'_>) -> Val<'_> {
    const QUIET: u32 = 1 << (FRACTION - 1);
    let bits = single.bitcast(Scalar::I32);
    // Just under half a unit, plus one for an odd last digit, carries exactly when ties go to even.
    let raised = bits + ((bits >> 16) & 1) + 0x7fff;
    (raised.except(single.is_nan(), bits | QUIET) & (u32::MAX << 16)).bitcast(Scalar::F32)
}

/// The format has no sign and no zero. With one digit every value is odd, and ties round up.
fn round_to_power_of_two(single: Val<'_>) -> Val<'_> {
    let size = single.bitcast(Scalar::I32) & !SIGN;
    let exponent = ((size + (1 << (FRACTION - 1))) >> FRACTION).min(0xff);
    // The smallest value, 2^-127, is a subnormal f32, so the tie above it has other bits than the rest.
    let lowest_tie = 3 << (FRACTION - 2);
    decode(
        FloatFormat::F8E8M0FNU,
        exponent.except(size.less(lowest_tie), 0),
    )
}

/// The bits, in an i32, of a value that the format has.
pub(super) fn encode(format: FloatFormat, single: Val<'_>) -> Val<'_> {
    let (layout, bits) = (format.layout(), single.bitcast(Scalar::I32));
    // A format with an f32's exponents is an f32's high bits.
    if layout.bias == BIAS {
        return bits >> dropped(layout);
    }

    // A normal number changes its bias. A subnormal one is a whole multiple of the smallest.
    let (size, all_ones) = (bits & !SIGN, layout.sign() - 1);
    let normal = (size - rebias(layout)) >> dropped(layout);
    let smallest_normal = (layout.smallest_normal() as f32).to_bits();
    // Converting a large number would be undefined, even though the result is not used.
    let small = size.min(smallest_normal).bitcast(Scalar::F32);
    let subnormal = (small * layout.quantum().recip()).to_i32();
    let finite = normal.except(size.less(smallest_normal), subnormal);

    // The formats differ in the patterns that they give to infinities, NaNs and -0.
    let sign = (bits >> (31 - layout.exponent - layout.fraction)) & layout.sign();
    let is_special = size.at_least(INFINITY);
    match layout.specials {
        Specials::Ieee => finite.except(is_special, (size >> dropped(layout)) & all_ones) | sign,
        Specials::AllOnesNan | Specials::None => finite.except(is_special, all_ones) | sign,
        Specials::SignBitNan => (finite | sign)
            .except(size.equals(0), 0)
            .except(is_special, layout.sign()),
    }
}

/// The value of bits that have zeros above them in an i32.
pub(super) fn decode(format: FloatFormat, bits: Val<'_>) -> Val<'_> {
    let layout = format.layout();
    let nan = f32::NAN.to_bits();
    let single = match format {
        FloatFormat::BF16 => bits << dropped(layout),
        FloatFormat::F8E8M0FNU => (bits << FRACTION)
            .max(value_of(format, 0).to_bits())
            .except(bits.equals(0xff), nan),
        _ => decode_with_sign(layout, bits),
    };
    single.bitcast(Scalar::F32)
}

fn decode_with_sign(layout: FloatLayout, bits: Val<'_>) -> Val<'_> {
    let (size, nan) = (bits & (layout.sign() - 1), f32::NAN.to_bits());
    // The inverse of `encode`: first as if every pattern were finite, and then the special ones.
    let placed = size << dropped(layout);
    let subnormal =
        (size.convert(Op::ConvertSToF, Scalar::F32) * layout.quantum()).bitcast(Scalar::I32);
    let finite = (placed + rebias(layout)).except(size.less(1 << layout.fraction), subnormal);
    let magnitude = match layout.specials {
        Specials::Ieee => finite.except(size.greater(layout.largest_bits()), placed | INFINITY),
        Specials::AllOnesNan => finite.except(size.greater(layout.largest_bits()), nan),
        Specials::SignBitNan => finite.except(bits.equals(layout.sign()), nan),
        Specials::None => finite,
    };
    magnitude | ((bits << (31 - layout.exponent - layout.fraction)) & SIGN)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Kernel, is_same_float, module};
    use spirvify_types::Element;

    fn small_formats() -> impl Iterator<Item = FloatFormat> {
        FloatFormat::ALL
            .into_iter()
            .filter(|format| format.width() < 32)
    }

    fn single(bits: u128) -> f64 {
        f32::from_bits(bits as u32).into()
    }

    #[test]
    fn every_bit_pattern_decodes_and_encodes_as_on_the_host() {
        let module = module("base");
        for format in small_formats() {
            let (float, integer) = (Element::Float(format), Element::Int(format.width()));
            let mut decode =
                Kernel::new(&module, &[integer], |_, x| x[0].bits_as(float)).careless();
            let mut encode = Kernel::new(&module, &[float], |_, x| x[0].to_bits()).careless();
            for bits in 0..1 << format.width() {
                let (value, held) = (format.decode(bits), decode.run(&[bits.into()]));
                assert!(is_same_float(single(held), value), "{format} {bits:#x}");
                assert!(
                    is_same_float(value_of(format, bits).into(), value),
                    "{format} {bits:#x}"
                );
                let encoded = encode.run(&[held]) as u64;
                assert!(
                    is_same_float(format.decode(encoded), value),
                    "{format} {bits:#x} became {encoded:#x}"
                );
            }
        }
    }

    /// Often a tie between two values of the format, or the number of `source` next to a tie.
    fn random_operand(random: &mut fastrand::Rng, source: FloatFormat, format: FloatFormat) -> u64 {
        let below = random.u64(..(1 << format.width()) - 1);
        let tie = source.encode(format.decode(below).midpoint(format.decode(below + 1)));
        let (layout, sign) = (format.layout(), if random.bool() { 1.0 } else { -1.0 });
        match random.u8(..4) {
            0 => source.encode(
                sign * [0.0, f64::INFINITY, f64::NAN, layout.quantum() / 2.0][random.usize(..4)],
            ),
            1 => source.encode(sign * layout.largest() * (1.0 + f64::from(random.u8(..32)) / 64.0)),
            _ => tie.saturating_add_signed(random.i64(-1..=1)),
        }
    }

    #[test]
    fn a_wider_float_rounds_once_as_on_the_host() {
        let mut random = fastrand::Rng::with_seed(1);
        for (target, source) in [
            ("base", FloatFormat::F32),
            ("base+Float64", FloatFormat::F64),
            ("full", FloatFormat::F32),
            ("full", FloatFormat::F64),
        ] {
            for format in small_formats() {
                let narrow = Element::Float(format);
                let mut kernel = Kernel::new(&module(target), &[Element::Float(source)], |_, x| {
                    x[0].convert_float(narrow).widened()
                })
                .careless();
                for _ in 0..2000 {
                    let bits = random_operand(&mut random, source, format);
                    let value = source.decode(bits);
                    // A format without a NaN has no right answer for one.
                    if value.is_nan() && format.layout().specials == Specials::None {
                        continue;
                    }
                    let (found, expected) = (
                        single(kernel.run(&[bits.into()])),
                        format.decode(format.encode(value)),
                    );
                    assert!(
                        is_same_float(found, expected),
                        "{value:e} to {format} on {target}: {found:e}, not {expected:e}"
                    );
                }
            }
        }
    }
}
