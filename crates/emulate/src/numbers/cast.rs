//! Conversions between number types.
//!
//! ```text
//! arith.extsi   %x : i8 to i64, without either   =>   low = (x << 24) >>s 24;  high = low >>s 31
//! arith.truncf  %x : f64 to bf16                 =>   round_to_bf16(x rounded to odd as an f32)
//! arith.bitcast %x : bf16 to i16                 =>   (Bitcast x : i32) >> 16
//! ```

use super::driver::rounds_to_nearest;
use super::integer::bool_to;
use super::num::{Extension, Num};
use super::words::{join_words, split_words, words_of};
use super::{conversion, limbs, small_float};
use spirvify_ir::{Op, Scalar, Val, Vals};
use spirvify_types::{Element, FloatFormat};

impl<'b> Num<'b> {
    /// An integer at another width: truncated, or extended as asked.
    pub fn resize(self, to: Element, extension: Extension) -> Self {
        let to = to.concrete(self.b().target());
        if to == self.element {
            return self;
        }
        let (scalar, count) = to.parts(self.b().target());
        if self.element == Element::BOOL && count == 1 {
            return Self {
                val: bool_to(self.val, scalar, extension),
                element: to,
            };
        }
        // Only a wider result sees the bits above the width.
        let val = self.extended(if to.width() > self.width() {
            extension
        } else {
            Extension::Any
        });
        let signed = extension == Extension::Sign;
        let val = match (scalar, val.is_bundle()) {
            (Scalar::Bool, _) => val.parts()[0].low_bit(),
            (_, false) if count == 1 => val.resize(scalar, signed),
            _ => {
                return Self::from_words(
                    to,
                    &words_of(val, signed, to.width().div_ceil(32) as usize),
                );
            }
        };
        Self { val, element: to }
    }

    /// An integer from its 32-bit words, low one first.
    pub fn from_words(element: Element, words: &[Val<'b>]) -> Self {
        match element.parts(words[0].b.target()) {
            (Scalar::I64, _) => {
                Self::from_parts(element, &[join_words(words[0], words[1], Scalar::I64)])
            }
            (_, 1) => Self::from(words[0]).resize(element, Extension::Any),
            _ => Self::from_parts(element, words),
        }
    }

    /// The 32-bit words of an integer, low one first. The bits above its width are unspecified.
    pub fn words(self) -> Vals<'b> {
        words_of(
            self.extended(Extension::Any),
            false,
            self.width().div_ceil(32) as usize,
        )
    }

    pub fn int_to_float(self, to: Element, extension: Extension) -> Self {
        // Smaller formats go through f32, as they do on the CPU.
        let computed = if to.width() == 64 {
            Scalar::F64
        } else {
            Scalar::F32
        };
        let (val, signed) = (self.extended(extension), extension == Extension::Sign);
        let op = if signed {
            Op::ConvertSToF
        } else {
            Op::ConvertUToF
        };
        let float = if val.is_bundle() {
            limbs::to_float(val, signed, computed)
        } else if rounds_to_nearest(self.b()) || is_exact_as(val, signed, computed) {
            val.convert(op, computed)
        } else if val.scalar() == Scalar::I64 {
            let words = self.b().bundle(&words_of(val, signed, 2));
            limbs::to_float(words, signed, computed)
        } else {
            conversion::word_to_single(val, signed)
        };
        Self::from(float).convert_float(to)
    }

    pub fn float_to_int(self, to: Element, extension: Extension) -> Self {
        let signed = extension == Extension::Sign;
        let op = if signed {
            Op::ConvertFToS
        } else {
            Op::ConvertFToU
        };
        let val = match to.parts(self.b().target()) {
            (Scalar::Bool, _) => self.val.convert(op, Scalar::I32).low_bit(),
            (scalar, 1) => self.val.convert(op, scalar),
            (_, count) => limbs::from_float(self.widened().val, signed, count),
        };
        Self::from_parts(to, &[val])
    }

    /// A float as an f32 or an f64, exactly.
    pub fn widened(self) -> Self {
        match self.val.scalar() {
            Scalar::F16 => conversion::half_to_single(self.val).into(),
            _ => self.val.into(),
        }
    }

    /// A float in another format, rounded once to nearest even.
    pub fn convert_float(self, to: Element) -> Self {
        let Element::Float(format) = to else {
            panic!("{to} is not a float")
        };
        if to == self.element {
            return self;
        }
        let holder = format.holder(self.b().target());
        let val = match (self.val.scalar(), holder) {
            (own, _) if own == holder => self.val,
            (_, Scalar::F64) => conversion::single_to_double(self.widened().val),
            (Scalar::F64, _) if format == FloatFormat::F32 => {
                conversion::double_to_single(self.val)
            }
            // Two roundings to nearest could differ from one, so the step to f32 rounds to odd.
            (Scalar::F64, _) => {
                return Self::from(conversion::double_to_odd_single(self.val)).convert_float(to);
            }
            (_, Scalar::F16) => conversion::single_to_half(self.val),
            _ => self.widened().val,
        };
        let result = Self { val, element: to };
        if small_float::includes(format, self.format()) {
            result
        } else {
            result.rounded(val)
        }
    }

    /// `arith.scaling_extf`. Only the scale's power of two counts.
    pub fn scaled_up(self, scale: Self, to: Element) -> Self {
        self.convert_float(to)
            .float(Op::FMul, scale.as_scale_in(to))
    }

    /// `arith.scaling_truncf`.
    pub fn scaled_down(self, scale: Self, to: Element) -> Self {
        self.float(Op::FDiv, scale.as_scale_in(self.element))
            .convert_float(to)
    }

    fn as_scale_in(self, element: Element) -> Self {
        self.convert_float(Element::Float(FloatFormat::F8E8M0FNU))
            .convert_float(element)
    }

    /// The bits of a number, as an integer of its width.
    pub fn to_bits(self) -> Self {
        let integer = Element::Int(self.width());
        match self.element {
            Element::Int(_) | Element::Index => self,
            Element::Complex(_) => {
                Self::concatenate(&[self.real().to_bits(), self.imaginary().to_bits()])
            }
            Element::Float(format) => match (self.val.scalar(), integer.parts(self.b().target())) {
                (float, (holder, 1)) if !self.is_emulated() && float.width() == holder.width() => {
                    self.val.bitcast(holder).into()
                }
                (Scalar::F64, _) => Self::from_words(integer, &split_words(self.val)),
                (Scalar::F16, _) => {
                    Self::from(conversion::bits_of_half(self.val)).resize(integer, Extension::Any)
                }
                _ => Self::from(small_float::encode(format, self.val))
                    .resize(integer, Extension::Any),
            },
        }
    }

    /// The number that has this integer's bits.
    pub fn bits_as(self, to: Element) -> Self {
        let holder = to.parts(self.b().target()).0;
        let val = match to {
            Element::Int(_) | Element::Index => return self,
            Element::Complex(format) => {
                let part = |position| {
                    self.bit_field(position * format.width(), format.width())
                        .bits_as(Element::Float(format))
                        .val
                };
                return Self::from_parts(to, &[part(0), part(1)]);
            }
            Element::Float(_) if self.val.is_bundle() => {
                join_words(self.val.operand(0), self.val.operand(1), holder)
            }
            Element::Float(_)
                if holder.width() == self.width() && self.val.scalar().width() == self.width() =>
            {
                self.val.bitcast(holder)
            }
            Element::Float(format) => {
                let word = self.resize(Element::I32, Extension::Zero).val;
                if holder == Scalar::F16 {
                    conversion::half_from_bits(word)
                } else {
                    small_float::decode(format, word)
                }
            }
        };
        Self { val, element: to }
    }

    pub fn bitcast(self, to: Element) -> Self {
        if to == self.element {
            self
        } else {
            self.to_bits().bits_as(to)
        }
    }

    /// The `width` bits of an integer from bit `start` up.
    pub fn bit_field(self, start: u32, width: u32) -> Self {
        self.int(Op::ShiftRightLogical, self.literal(start.into()))
            .resize(Element::Int(width), Extension::Any)
    }

    /// Integers of one width side by side, the first in the low bits.
    pub fn concatenate(pieces: &[Self]) -> Self {
        let width = pieces[0].width();
        let whole = Element::Int(width * pieces.len() as u32);
        let mut joined: Option<Self> = None;
        for (position, piece) in (0..).zip(pieces) {
            let wide = piece.resize(whole, Extension::Zero);
            let placed = wide.int(
                Op::ShiftLeftLogical,
                wide.literal(position * i64::from(width)),
            );
            joined = Some(joined.map_or(placed, |low| low.int(Op::BitwiseOr, placed)));
        }
        joined.expect("at least one piece")
    }
}

/// Whether the float `to` has every value that this integer can have.
fn is_exact_as(integer: Val<'_>, signed: bool, to: Scalar) -> bool {
    let digits = if to == Scalar::F64 { 53 } else { 24 };
    let (low, high) = integer.range().into_inner();
    let lowest = if signed { -(1 << digits) } else { 0 };
    integer.scalar().width() <= digits || (lowest <= low && high <= 1 << digits)
}

/// Rounding to odd: of the two neighbours of an inexact result, takes the one whose last bit is set.
/// Rounding that again, to at least two digits fewer, gives what rounding the exact result would.
pub(super) fn rounded_to_odd<'b>(
    nearest: Val<'b>,
    is_inexact: Val<'b>,
    is_too_large: Val<'b>,
) -> Val<'b> {
    let float = Num::from(nearest);
    let bits = float.to_bits();
    // Neighbouring floats have neighbouring bits, so one less is the next towards zero.
    let truncated = bits.int(
        Op::ISub,
        Num::from(is_too_large).resize(bits.element, Extension::Zero),
    );
    nearest.except(
        is_inexact,
        truncated
            .int(Op::BitwiseOr, bits.literal(1))
            .bits_as(float.element)
            .val,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Kernel, mask, module, random_integer, signed, with_noise};

    const WIDTHS: [u32; 11] = [1, 7, 8, 16, 24, 32, 33, 64, 65, 100, 128];

    /// Each target, with each width and both extensions.
    fn cases(targets: &[&'static str]) -> Vec<(&'static str, u32, Extension)> {
        let mut cases = Vec::new();
        for &target in targets {
            for width in WIDTHS {
                cases.extend([
                    (target, width, Extension::Zero),
                    (target, width, Extension::Sign),
                ]);
            }
        }
        cases
    }

    #[test]
    fn an_integer_is_truncated_or_extended() {
        let mut random = fastrand::Rng::with_seed(1);
        for (target, from, extension) in cases(&["base", "full"]) {
            let module = module(target);
            for to in WIDTHS {
                let mut kernel = Kernel::new(&module, &[Element::Int(from)], |_, x| {
                    x[0].resize(Element::Int(to), extension)
                });
                for _ in 0..50 {
                    let bits = random_integer(&mut random, from);
                    let extended = if extension == Extension::Sign {
                        signed(bits, from) as u128
                    } else {
                        bits
                    };
                    let found = kernel.run(&[with_noise(&mut random, bits, from)]);
                    assert_eq!(
                        found,
                        extended & mask(to),
                        "i{from} to i{to} on {target}: {bits:#x}"
                    );
                }
            }
        }
    }

    #[test]
    fn an_integer_rounds_once_to_a_float() {
        let mut random = fastrand::Rng::with_seed(2);
        for (target, width, extension) in cases(&["base+Float64", "full"]) {
            let [mut single, mut double] = [FloatFormat::F32, FloatFormat::F64].map(|to| {
                Kernel::new(&module(target), &[Element::Int(width)], |_, x| {
                    x[0].int_to_float(Element::Float(to), extension)
                })
                .careless()
            });
            for _ in 0..500 {
                // Sums of two often lie at a tie, or just beside one.
                let bits = random_integer(&mut random, width)
                    .wrapping_add(random_integer(&mut random, width))
                    & mask(width);
                let expected = match extension {
                    Extension::Sign => (signed(bits, width) as f32, signed(bits, width) as f64),
                    _ => (bits as f32, bits as f64),
                };
                let noisy = [with_noise(&mut random, bits, width)];
                let found = (
                    f32::from_bits(single.run(&noisy) as u32),
                    f64::from_bits(double.run(&noisy) as u64),
                );
                assert_eq!(found, expected, "i{width} on {target}: {bits:#x}");
            }
        }
    }

    #[test]
    fn a_float_is_truncated_to_an_integer() {
        let mut random = fastrand::Rng::with_seed(3);
        for (target, width, extension) in cases(&["base+Float64", "full"]) {
            for from in [FloatFormat::F32, FloatFormat::F64] {
                let to = Element::Int(width);
                let mut kernel = Kernel::new(&module(target), &[Element::Float(from)], |_, x| {
                    x[0].float_to_int(to, extension)
                })
                .careless();
                let is_signed = extension == Extension::Sign;
                let limit = 2_f64.powi(width as i32 - i32::from(is_signed));
                for _ in 0..300 {
                    let size = random.f64() * limit / 2_f64.powi(random.i32(0..=width as i32));
                    let bits = from.encode(if is_signed && random.bool() {
                        -size
                    } else {
                        size
                    });
                    let value = from.decode(bits);
                    if value < limit {
                        let expected = if is_signed {
                            value as i128 as u128
                        } else {
                            value as u128
                        };
                        assert_eq!(
                            kernel.run(&[bits.into()]),
                            expected & mask(width),
                            "{value} to {to} on {target}"
                        );
                    }
                }
            }
        }
    }
}
