//! Conversions to and among the device's floats that are the same on every driver. Vulkan's instructions may
//! round either way and flush subnormals, so they get only values that are exact and normal, and the rest is
//! done on the bits.
//!
//! ```text
//! 2^24 + 3 to f32     =>   shift_right_to_even(2^24 + 3, 1) = 2^23 + 2;  (ConvertSToF 2^23 + 2) * 2
//! f32 2^-149 to f64   =>   (FConvert 2^-23) * 2^-126
//! ```

use super::driver::{keeps_subnormals, rounds_to_nearest};
use super::float_bits::FloatBits;
use super::small_float;
use super::words::{bit_length, split_words};
use spirvify_ir::{Op, Scalar, Ty, Val};
use spirvify_types::FloatFormat;

/// The layout of an f32.
const FRACTION: i32 = 23;
const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0xff << FRACTION;
const QUIET: u32 = 1 << (FRACTION - 1);

/// An unsigned word divided by 2 to the power `amount`, which is below 32, and rounded to nearest even.
pub fn shift_right_to_even<'b>(word: Val<'b>, amount: Val<'b>) -> Val<'b> {
    let unit = word.literal(1) << amount;
    let (kept, dropped) = (word >> amount, word & (unit - 1));
    // An odd last digit tips an exact half over.
    let rounds_up = unit.unsigned_less((dropped << 1) | (kept & 1));
    kept.except(rounds_up, kept + 1)
}

/// Like [`shift_right_to_even`], but an inexact result is the odd one of the two neighbours.
fn shift_right_to_odd<'b>(word: Val<'b>, amount: Val<'b>) -> Val<'b> {
    let kept = word >> amount;
    kept.except((kept << amount).differs(word), kept | 1)
}

/// An i32 as the nearest f32.
pub fn word_to_single(word: Val<'_>, signed: bool) -> Val<'_> {
    let name = if signed { "sitofp" } else { "uitofp" };
    word.b.routine(name, &[word], |word| {
        let word = word[0];
        let size = if signed { word.abs() } else { word };
        let excess = (bit_length(&[size]) - (FRACTION + 1)).max(0);
        let digits = shift_right_to_even(size, excess).convert(Op::ConvertSToF, Scalar::F32);
        let bits = digits.bitcast(Scalar::I32) + (excess << FRACTION);
        let sign = word & if signed { SIGN } else { 0 };
        [(bits | sign).bitcast(Scalar::F32)].into()
    })[0]
}

pub fn half_to_single(half: Val<'_>) -> Val<'_> {
    if keeps_subnormals(half.b) {
        return half.convert(Op::FConvert, Scalar::F32);
    }
    small_float::decode(FloatFormat::F16, bits_of_half(half))
}

pub fn single_to_half(single: Val<'_>) -> Val<'_> {
    if keeps_subnormals(single.b) && rounds_to_nearest(single.b) {
        return single.convert(Op::FConvert, Scalar::F16);
    }
    single.b.routine("truncf", &[single], |single| {
        let rounded = small_float::round(FloatFormat::F16, single[0]);
        [half_from_bits(small_float::encode(
            FloatFormat::F16,
            rounded,
        ))]
        .into()
    })[0]
}

pub fn single_to_double(single: Val<'_>) -> Val<'_> {
    let double = single.convert(Op::FConvert, Scalar::F64);
    if keeps_subnormals(single.b) {
        return double;
    }
    let lifted = single.lifted().signed_like(single);
    let tiny = lifted.convert(Op::FConvert, Scalar::F64) * f64::from(f32::MIN_POSITIVE);
    double.except(single.is_tiny(), tiny)
}

pub fn double_to_single(double: Val<'_>) -> Val<'_> {
    if keeps_subnormals(double.b) && rounds_to_nearest(double.b) {
        return double.convert(Op::FConvert, Scalar::F32);
    }
    double.b.routine("truncf", &[double], |double| {
        [narrow(double[0], shift_right_to_even)].into()
    })[0]
}

/// An f64 as an f32 that rounds to a narrower format as the f64 itself does.
pub fn double_to_odd_single(double: Val<'_>) -> Val<'_> {
    double.b.routine("truncf_to_odd", &[double], |double| {
        [narrow(double[0], shift_right_to_odd)].into()
    })[0]
}

/// An f64 as an f32, whose last digit `shift_right` decides.
fn narrow<'b>(double: Val<'b>, shift_right: fn(Val<'b>, Val<'b>) -> Val<'b>) -> Val<'b> {
    /// The digits that are kept beyond an f32's, until the rounding.
    const SPARE: i32 = 6;
    let [low, high] = split_words(double);

    // The leading 30 digits, of which the last also stands for all that follow.
    let leading = (((high & 0xf_ffff) | 0x10_0000) << 9) | (low >> 23);
    let digits = leading.except((low << 9).differs(0), leading | 1);

    // Below the normal range the exponent stays, and the digits move right instead.
    let exponent = ((high >> 20) & 0x7ff) - (1023 - 127);
    let normal_exponent = exponent.max(1);
    let amount = (normal_exponent - exponent + SPARE).min(31);
    // The leading one adds to the exponent, and so does a carry out of the rounding, up to infinity.
    let finite = ((normal_exponent - 1) << FRACTION) + shift_right(digits, amount);

    let size = finite
        .except(exponent.at_least(0xff), INFINITY)
        .except(double.is_nan(), (digits >> SPARE) | (INFINITY | QUIET));
    (size | (high & SIGN)).bitcast(Scalar::F32)
}

/// The bits of a native f16, in an i32 with zeros above them.
pub fn bits_of_half(half: Val<'_>) -> Val<'_> {
    if half.b.target().has_scalar(Scalar::I16) {
        return half.bitcast(Scalar::I16).resize(Scalar::I32, false);
    }
    // Without i16, two f16 make a word.
    let lanes: Vec<_> = (0..half.lanes())
        .map(|lane| (half.lane(lane).splat(2).reinterpret(Ty::I32), 0))
        .collect();
    half.b.assemble(&lanes) >> 16
}

/// The native f16 that has the low bits of an i32.
pub fn half_from_bits(word: Val<'_>) -> Val<'_> {
    if word.b.target().has_scalar(Scalar::I16) {
        return word.resize(Scalar::I16, false).bitcast(Scalar::F16);
    }
    let lanes: Vec<_> = (0..word.lanes())
        .map(|lane| (word.lane(lane).reinterpret(Ty::number(Scalar::F16, 2)), 0))
        .collect();
    word.b.assemble(&lanes)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Kernel, is_same_float, module, random_float};
    use spirvify_ir::Op;
    use spirvify_types::Element;
    use spirvify_types::FloatFormat::{F16, F32, F64};

    #[test]
    fn the_devices_floats_convert_as_on_the_host_whatever_the_driver() {
        let mut random = fastrand::Rng::with_seed(1);
        let pairs = [(F16, F32), (F16, F64), (F32, F64)];
        for target in ["full", "base+Float16+Float64"] {
            for (narrow, wide) in pairs {
                let [mut widen, mut round] = [(narrow, wide), (wide, narrow)].map(|(from, to)| {
                    Kernel::new(&module(target), &[Element::Float(from)], |_, x| {
                        x[0].convert_float(Element::Float(to))
                    })
                    .careless()
                });
                for _ in 0..3000 {
                    let bits = random_float(&mut random, narrow);
                    let value = narrow.decode(bits);
                    let widened = wide.decode(widen.run(&[bits.into()]) as u64);
                    assert!(
                        is_same_float(widened, value),
                        "{value:e} to {wide} on {target}"
                    );

                    // Any wide number, a tie, and the numbers beside the tie.
                    let tie = wide.encode(value.midpoint(narrow.decode(bits ^ 1)));
                    for bits in [
                        random_float(&mut random, wide),
                        tie,
                        tie | 1,
                        tie.saturating_sub(1),
                    ] {
                        let value = wide.decode(bits);
                        let found = narrow.decode(round.run(&[bits.into()]) as u64);
                        assert!(
                            is_same_float(found, narrow.decode(narrow.encode(value))),
                            "{value:e} to {narrow} on {target}: {found:e}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn a_conversion_that_cannot_go_wrong_is_one_instruction() {
        use crate::numbers::{Extension::Sign, Num};
        let single = Element::Float(F32);
        Kernel::new(
            &module("base"),
            &[Element::I32, Element::Int(16)],
            |_, x| {
                let bounded = Num::from(x[0].val & 0xff_ffff);
                assert_eq!(bounded.int_to_float(single, Sign).val.op(), Op::ConvertSToF);
                assert_eq!(x[1].int_to_float(single, Sign).val.op(), Op::ConvertSToF);
                assert_ne!(x[0].int_to_float(single, Sign).val.op(), Op::ConvertSToF);
                x[0]
            },
        );
        Kernel::new(&module("base+RoundingModeRTE"), &[Element::I32], |_, x| {
            assert_eq!(x[0].int_to_float(single, Sign).val.op(), Op::ConvertSToF);
            x[0]
        });
    }
}
