//! Basic float arithmetic. A format that the device lacks is computed in f32 and rounded after each step.

use super::{Num, small_float};
use crate::spirv::{Op, Val};
use crate::types::{Element, FastMath, FloatFormat};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extreme {
    Min,
    Max,
}

impl<'b> Num<'b> {
    pub fn format(self) -> FloatFormat {
        match self.element {
            Element::Float(format) | Element::Complex(format) => format,
            other => panic!("{other} is not a float"),
        }
    }

    /// Whether this float is held in an f32 for lack of its own type.
    pub fn is_emulated(self) -> bool {
        self.format().holder(self.b().target()).width() != self.format().width()
    }

    /// A result that was computed in this number's holder, rounded to its format.
    pub fn rounded(self, val: Val<'b>) -> Self {
        self.with(if self.is_emulated() { small_float::round(self.format(), val) } else { val })
    }

    /// `FAdd`, `FSub`, `FMul` or `FDiv`. An f32 has over twice the digits of the formats that it holds,
    /// so rounding twice gives the same as rounding once.
    pub fn float(self, op: Op, other: Self) -> Self {
        self.rounded(cancelled(op, self.val, other.val).unwrap_or_else(|| self.val.binary(op, other.val)))
    }

    /// `self * factor + addend`, with the product rounded or not: the CPU leaves that open too.
    pub fn multiply_add(self, factor: Self, addend: Self) -> Self {
        self.rounded(self.b().with_fast_math(FastMath::CONTRACT, || self.val.mul_add(factor.val, addend.val)))
    }

    /// `predicate` is numbered as in `arith.cmpf`.
    pub fn compare_floats(self, predicate: usize, other: Self) -> Val<'b> {
        use Op::*;
        const ORDERED: [Op; 6] =
            [FOrdEqual, FOrdGreaterThan, FOrdGreaterThanEqual, FOrdLessThan, FOrdLessThanEqual, FOrdNotEqual];
        const UNORDERED: [Op; 6] = [
            FUnordEqual,
            FUnordGreaterThan,
            FUnordGreaterThanEqual,
            FUnordLessThan,
            FUnordLessThanEqual,
            FUnordNotEqual,
        ];
        let (a, b) = (self.val, other.val);
        let constant = |value: bool| a.b.boolean(value).splat(a.lanes());
        let unordered =
            || if a.b.fast_math().contains(FastMath::NNAN) { constant(false) } else { a.is_nan() | b.is_nan() };
        match predicate {
            1..=6 => a.compare(ORDERED[predicate - 1], b),
            7 => !unordered(),
            8..=13 => a.compare(UNORDERED[predicate - 8], b),
            14 => unordered(),
            _ => constant(predicate != 0),
        }
    }

    /// `minimumf` or `maximumf`: a NaN wins, and -0 is below +0.
    pub fn extremum(self, extreme: Extreme, other: Self) -> Self {
        let (a, b, flags) = (self.val, other.val, self.b().fast_math());
        let mut result = if flags.contains(FastMath::NNAN) {
            extreme.of(a, b)
        } else {
            (extreme.prefers(a, b) | a.is_nan()).select(a, b)
        };
        if !flags.contains(FastMath::NSZ) && !is_never_zero(a) && !is_never_zero(b) {
            result = a.equals(b).select(extreme.of_equals(a, b), result);
        }
        self.with(result)
    }

    /// `minnumf` or `maxnumf`: a NaN loses, and either zero may win.
    pub fn extreme_number(self, extreme: Extreme, other: Self) -> Self {
        let (a, b) = (self.val, other.val);
        // OpenCL's instructions treat a NaN this way; GLSL's leave it undefined.
        let native = self.b().fast_math().contains(FastMath::NNAN) || !self.b().target().is_shader();
        self.with(if native { extreme.of(a, b) } else { (extreme.prefers(b, a) | a.is_nan()).select(b, a) })
    }
}

impl Extreme {
    fn of<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        if self == Self::Min { a.min(b) } else { a.max(b) }
    }

    fn prefers<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        if self == Self::Min { a.less(b) } else { a.greater(b) }
    }

    /// Equal floats differ in at most the sign of zero.
    fn of_equals<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        if self == Self::Min { a.sign_bit().select(a, b) } else { a.sign_bit().select(b, a) }
    }
}

/// `x * 0` and `x - x`, spelled out: Vulkan lets a driver take them for 0 even where `x` is not finite.
fn cancelled<'b>(op: Op, a: Val<'b>, b: Val<'b>) -> Option<Val<'b>> {
    let is_zero = |val: Val| val.uniform_bits().is_some() && !is_never_zero(val);
    let cancels = (op == Op::FMul && (is_zero(a) || is_zero(b))) || (op == Op::FSub && a == b);
    if !cancels || !a.b.target().is_shader() || a.b.fast_math().contains(FastMath::NNAN | FastMath::NSZ) {
        return None;
    }
    let is_negative = if op == Op::FMul { a.sign_bit() ^ b.sign_bit() } else { a.b.boolean(false) };
    let x = if is_zero(a) { b } else { a };
    Some(x.is_finite().select(is_negative.select(x.literal(-0.0), 0.0), f64::NAN))
}

fn is_never_zero(val: Val<'_>) -> bool {
    val.uniform_bits().is_some_and(|bits| bits & (val.scalar().mask() >> 1) != 0)
}
