//! Basic float arithmetic. A format that the device lacks is computed in f32 and rounded after each step.
//!
//! ```text
//! arith.addf %a, %b : f32     =>   FAdd a, b
//! arith.addf %a, %b : bf16    =>   round_to_bf16(FAdd a, b)
//! arith.mulf %a, 0.0 : f32    =>   |a| < inf ? (a's sign bit ? -0.0 : 0.0) : NaN      (on Vulkan)
//! ```

use super::float_bits::FloatBits;
use super::num::Num;
use super::small_float;
use spirvify_ir::{FastMath, Op, Val};
use spirvify_types::{Element, FloatFormat};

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
        self.with(if self.is_emulated() {
            small_float::round(self.format(), val)
        } else {
            val
        })
    }

    /// `FAdd`, `FSub`, `FMul` or `FDiv`. An f32 has over twice the digits of the formats that it holds,
    /// so rounding twice gives the same as rounding once.
    pub fn float(self, op: Op, other: Self) -> Self {
        match unsimplified(op, self.val, other.val) {
            Some(result) => self.rounded(result),
            None if op == Op::FDiv => self.divided_by(other),
            None => self.rounded(self.val.binary(op, other.val)),
        }
    }

    /// `self * factor + addend`, with the product rounded or not: the CPU leaves that open too.
    pub fn multiply_add(self, factor: Self, addend: Self) -> Self {
        self.rounded(self.val.mul_add(factor.val, addend.val))
    }

    /// `predicate` is numbered as in `arith.cmpf`.
    pub fn compare_floats(self, predicate: usize, other: Self) -> Val<'b> {
        use Op::*;
        const ORDERED: [Op; 6] = [
            FOrdEqual,
            FOrdGreaterThan,
            FOrdGreaterThanEqual,
            FOrdLessThan,
            FOrdLessThanEqual,
            FOrdNotEqual,
        ];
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
        let unordered = || {
            if a.b.fast_math().contains(FastMath::NNAN) {
                constant(false)
            } else {
                a.is_nan() | b.is_nan()
            }
        };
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
        // The two zeros compare as equal, so their sign bits must decide.
        if !flags.contains(FastMath::NSZ) && !is_never_zero(a) && !is_never_zero(b) {
            result = a.equals(b).select(extreme.of_equals(a, b), result);
        }
        self.with(result)
    }

    /// `minnumf` or `maxnumf`: a NaN loses, and either zero may win.
    pub fn extreme_number(self, extreme: Extreme, other: Self) -> Self {
        let (a, b) = (self.val, other.val);
        let native = self.b().fast_math().contains(FastMath::NNAN)
            || self.b().flavor().min_and_max_ignore_nan;
        self.with(if native {
            extreme.of(a, b)
        } else {
            (extreme.prefers(b, a) | a.is_nan()).select(b, a)
        })
    }
}

impl Extreme {
    fn of<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        if self == Self::Min {
            a.min(b)
        } else {
            a.max(b)
        }
    }

    fn prefers<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        if self == Self::Min {
            a.less(b)
        } else {
            a.greater(b)
        }
    }

    /// Equal floats differ in at most the sign of zero.
    fn of_equals<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        if self == Self::Min {
            a.sign_bit().select(a, b)
        } else {
            a.sign_bit().select(b, a)
        }
    }
}

/// Vulkan lets a driver simplify as if there were no NaN, infinity or -0. So an op with a constant zero, or with
/// one value on both sides, is spelled out as a choice among its few results.
fn unsimplified<'b>(op: Op, a: Val<'b>, b: Val<'b>) -> Option<Val<'b>> {
    let builder = a.b;
    let is_trivial = is_zero(a) || is_zero(b) || (a == b && matches!(op, Op::FSub | Op::FDiv));
    if !is_trivial
        || !builder.flavor().rewrites_floats
        || builder.fast_math().contains(FastMath::NNAN | FastMath::NSZ)
    {
        return None;
    }
    let (zero, x) = if is_zero(a) { (a, b) } else { (b, a) };
    let signed = |size: f64| (a.sign_bit() ^ b.sign_bit()).select(x.literal(-size), size);
    let is_number = || x.compare(Op::FOrdNotEqual, 0.0);
    Some(match op {
        Op::FMul => x.is_finite().select(signed(0.0), f64::NAN),
        Op::FDiv if a == b => (x.is_finite() & is_number()).select(x.literal(1.0), f64::NAN),
        Op::FDiv => is_number().select(
            signed(if zero == a { 0.0 } else { f64::INFINITY }),
            f64::NAN,
        ),
        Op::FSub if a == b => x.is_finite().select(x.literal(0.0), f64::NAN),
        // Adding -0 changes nothing, and adding +0 only turns a -0 into +0.
        _ => {
            let term = if op == Op::FSub && x == b { -x } else { x };
            let adds_positive = (zero.uniform_bits() == Some(0)) != (op == Op::FSub && zero == b);
            if adds_positive {
                term.except(x.equals(0.0), 0.0)
            } else {
                term
            }
        }
    })
}

fn is_zero(val: Val<'_>) -> bool {
    val.uniform_bits().is_some() && !is_never_zero(val)
}

fn is_never_zero(val: Val<'_>) -> bool {
    val.uniform_bits()
        .is_some_and(|bits| bits & (val.scalar().mask() >> 1) != 0)
}
