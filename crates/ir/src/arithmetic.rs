//! Lane-wise instructions on the device's own types, as methods and operators.
//!
//! ```text
//! (x >> 16) & 0xff    for i32   =>   ShiftRightLogical x, 16;  BitwiseAnd _, 255
//! x * 0.5             for f32   =>   FMul x, 0.5 exact
//! c & d               for i1    =>   LogicalAnd c, d
//! ```

use crate::builder::{Builder, Val, Vals};
use crate::fast_math::FastMath;
use crate::fold;
use crate::function::Detail;
use crate::opcode::Op;
use crate::types::{Composite, Ty};
use spirvify_target::{Scalar, Version};
use std::ops;

/// A value, or a literal that takes the type of the value beside it.
pub trait Operand<'b>: Copy {
    fn like(self, other: Val<'b>) -> Val<'b>;
}

impl<'b> Operand<'b> for Val<'b> {
    fn like(self, _: Val<'b>) -> Val<'b> {
        self
    }
}

impl<'b> Operand<'b> for f64 {
    fn like(self, other: Val<'b>) -> Val<'b> {
        other.b.float(other.ty(), self)
    }
}

macro_rules! integer_operands {
    ($($integer:ty),*) => {$(
        impl<'b> Operand<'b> for $integer {
            fn like(self, other: Val<'b>) -> Val<'b> {
                assert!(!other.scalar().is_float(), "an integer literal beside a float");
                other.b.integer(other.ty(), self as i64)
            }
        }
    )*};
}
integer_operands!(i32, u32, i64, u64, usize);

/// Methods that are one instruction, chosen by whether the operands are integers or floats.
macro_rules! instructions {
    ($make:ident: $($(#[$doc:meta])* $name:ident = $integer:ident $(| $float:ident)?),* $(,)?) => {$(
        $(#[$doc])*
        pub fn $name(self, other: impl Operand<'b>) -> Self {
            $(if self.scalar().is_float() {
                return self.$make(Op::$float, other);
            })?
            self.$make(Op::$integer, other)
        }
    )*};
}

impl Builder<'_> {
    /// The detail that `op` needs to be computed as written. Vulkan lets a driver fuse and reorder unmarked
    /// float operations, also across calls and the rounds of a loop, so the operands never make one safe.
    pub fn exactness(&self, op: Op) -> Detail {
        let must_stay = match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Fma => {
                !self.fast_math().contains(FastMath::CONTRACT)
            }
            Op::FConvert => true,
            _ => false,
        };
        if must_stay && self.flavor().rewrites_floats {
            Detail::Exact
        } else {
            Detail::None
        }
    }
}

impl<'b> Val<'b> {
    instructions! { binary:
        unsigned_rem = UMod, shift_right_signed = ShiftRightArithmetic,
        /// Signed; undefined for a NaN.
        min = SMin | FMin,
        /// Signed; undefined for a NaN.
        max = SMax | FMax,
        unsigned_min = UMin,
    }

    // Integers compare as signed unless the name says otherwise. Only `differs` holds for a NaN.
    instructions! { compare:
        equals = IEqual | FOrdEqual, differs = INotEqual | FUnordNotEqual,
        less = SLessThan | FOrdLessThan, at_most = SLessThanEqual | FOrdLessThanEqual,
        greater = SGreaterThan | FOrdGreaterThan, at_least = SGreaterThanEqual | FOrdGreaterThanEqual,
        unsigned_less = ULessThan,
    }

    /// A constant of this value's type.
    pub fn literal(self, value: impl Operand<'b>) -> Self {
        value.like(self)
    }

    pub fn unary(self, op: Op) -> Self {
        self.convert(op, self.scalar())
    }

    /// A one-operand instruction whose lanes have the type `to`.
    pub fn convert(self, op: Op, to: Scalar) -> Self {
        let ty = self.ty().of(to);
        fold::unary(op, ty, self)
            .unwrap_or_else(|| self.b.pure(op, ty, &[self], self.b.exactness(op)))
    }

    pub fn binary(self, op: Op, other: impl Operand<'b>) -> Self {
        self.combine(op, self.ty(), other.like(self))
    }

    pub fn compare(self, op: Op, other: impl Operand<'b>) -> Self {
        self.combine(op, self.ty().of(Scalar::Bool), other.like(self))
    }

    /// A binary instruction, unless it folds. A constant goes to the right, where the folder looks for it.
    fn combine(self, op: Op, ty: Ty, other: Self) -> Self {
        if other.is_constant() {
            if let Some(known) =
                fold::binary(op, ty, self, other).or_else(|| self.merge_offsets(op, other))
            {
                return known;
            }
        } else if self.is_constant()
            && let Some(mirrored) = op.mirrored()
        {
            return other.combine(mirrored, ty, self);
        }
        self.b.pure(op, ty, &[self, other], self.b.exactness(op))
    }

    /// In addresses, `(x + c) + d` is `x + (c + d)`, so that each lane's costs one addition.
    fn merge_offsets(self, op: Op, offset: Self) -> Option<Self> {
        let applies = op == Op::IAdd
            && self.b.sharing.get()
            && self.op() == Op::IAdd
            && self.operand(1).is_constant();
        applies.then(|| self.operand(0) + (self.operand(1) + offset))
    }

    /// `self * factor + addend`. Vulkan may round the product.
    pub fn mul_add(self, factor: impl Operand<'b>, addend: impl Operand<'b>) -> Self {
        let operands = [self, factor.like(self), addend.like(self)];
        self.b
            .pure(Op::Fma, self.ty(), &operands, self.b.exactness(Op::Fma))
    }

    pub fn abs(self) -> Self {
        self.unary(if self.scalar().is_float() {
            Op::FAbs
        } else {
            Op::SAbs
        })
    }

    pub fn is_nan(self) -> Self {
        self.convert(Op::IsNan, Scalar::Bool)
    }

    pub fn is_infinite(self) -> Self {
        self.convert(Op::IsInf, Scalar::Bool)
    }

    /// The same bits as lanes of another type of the same width.
    pub fn bitcast(self, to: Scalar) -> Self {
        self.reinterpret(self.ty().of(to))
    }

    /// The same bits as another type, whose lanes may be wider or narrower.
    pub fn reinterpret(self, to: Ty) -> Self {
        if self.ty() == to {
            return self;
        }
        // Two casts in a row are one, or none.
        if self.op() == Op::Bitcast {
            return self.operand(0).reinterpret(to);
        }
        let known = matches!((self.ty(), to), (Ty::Number(..), Ty::Number(..)))
            .then(|| fold::unary(Op::Bitcast, to, self));
        known
            .flatten()
            .unwrap_or_else(|| self.b.pure(Op::Bitcast, to, &[self], Detail::None))
    }

    /// An integer at another width.
    pub fn resize(self, to: Scalar, signed: bool) -> Self {
        if self.scalar() == to {
            return self;
        }
        // Under Shader an unsigned conversion needs an unsigned result, which signless types are.
        self.convert(if signed { Op::SConvert } else { Op::UConvert }, to)
    }

    /// Chooses between two values or bundles by this condition, which has one lane or as many as they.
    pub fn select(self, if_true: Self, if_false: impl Operand<'b>) -> Self {
        let if_false = if_false.like(if_true);
        if let Some(holds) = self.as_boolean().or((if_true == if_false).then_some(true)) {
            return if holds { if_true } else { if_false };
        }
        if if_true.is_bundle() {
            let pairs = if_true.parts().into_iter().zip(if_false.parts());
            return self
                .b
                .bundle(&pairs.map(|(a, b)| self.select(a, b)).collect::<Vals>());
        }
        if let (Some(holds), Some(a), Some(b)) = (
            self.constant_lanes(),
            if_true.constant_lanes(),
            if_false.constant_lanes(),
        ) {
            let lanes =
                (0..holds.len()).map(|lane| if holds[lane] != 0 { a[lane] } else { b[lane] });
            return self.b.constant(if_true.ty(), &lanes.collect::<Vec<_>>());
        }
        // Before SPIR-V 1.4, a choice between vectors needs a vector of conditions.
        let scalar_condition_allowed = self.b.target().version() >= Version::V1_4;
        let condition = if self.lanes() == 1 && !scalar_condition_allowed {
            self.splat(if_true.lanes())
        } else {
            self
        };
        self.b.pure(
            Op::Select,
            if_true.ty(),
            &[condition, if_true, if_false],
            Detail::None,
        )
    }

    /// `replacement` where the condition holds. A chain of these lists special cases, weakest first.
    pub fn except(self, condition: Self, replacement: impl Operand<'b>) -> Self {
        condition.select(self.literal(replacement), self)
    }

    pub fn negated_if(self, condition: Self) -> Self {
        condition.select(-self, self)
    }

    pub fn is_finite(self) -> Self {
        self.abs().less(f64::INFINITY)
    }

    /// Whether a condition holds in any lane.
    pub fn any(self) -> Self {
        (1..self.lanes()).fold(self.lane(0), |any, lane| any | self.lane(lane))
    }

    /// Whether an integer is odd.
    pub fn low_bit(self) -> Self {
        (self & 1).equals(1)
    }

    /// The choice that has this position; `None` if there are no choices.
    pub fn pick_from(self, choices: &[Self]) -> Option<Self> {
        let mut chosen = *choices.first()?;
        for (position, &choice) in choices.iter().enumerate().skip(1) {
            chosen = self.equals(position).select(choice, chosen);
        }
        Some(chosen)
    }

    /// The low and high halves of a `UMulExtended` or `SMulExtended`.
    pub fn extended(self, op: Op, other: Self) -> (Self, Self) {
        if !self.b.flavor().has_extended_multiply {
            return (
                self * other,
                self.high_product(other, op == Op::SMulExtended),
            );
        }
        let ty = self.ty();
        let pair = self.b.pure(
            op,
            self.b.module.ty(Composite::Struct(vec![ty, ty])),
            &[self, other],
            Detail::None,
        );
        (pair.member(0, ty), pair.member(1, ty))
    }

    /// The high half of the full product, without the extended instructions.
    fn high_product(self, other: Self, signed: bool) -> Self {
        let (scalar, half) = (self.scalar(), i64::from(self.scalar().width() / 2));
        // A type of twice the width holds the whole product.
        if let Some(wide) =
            Scalar::integer(2 * scalar.width()).filter(|&wide| self.b.target().has_scalar(wide))
        {
            return ((self.resize(wide, signed) * other.resize(wide, signed)) >> (2 * half))
                .resize(scalar, false);
        }
        // Otherwise this is long multiplication in half words, whose products fit a word.
        let mask = (1_i64 << half) - 1;
        let [(a_low, a_high), (b_low, b_high)] =
            [self, other].map(|factor| (factor & mask, factor >> half));
        let middle = a_high * b_low + ((a_low * b_low) >> half);
        let high =
            a_high * b_high + (middle >> half) + ((a_low * b_high + (middle & mask)) >> half);
        // Read as unsigned, a negative factor adds the other to the high half.
        let excess = |factor: Self, rest: Self| factor.less(0).select(rest, 0);
        if signed {
            high - excess(self, other) - excess(other, self)
        } else {
            high
        }
    }

    /// The one of three ops that is for this value's type.
    fn op_for_type(self, integer: Op, float: Op, boolean: Op) -> Op {
        match self.scalar() {
            Scalar::Bool => boolean,
            scalar if scalar.is_float() => float,
            _ => integer,
        }
    }
}

/// Each operator's instruction for integers, floats and booleans. `/` and `>>` are unsigned.
macro_rules! operators {
    ($($name:ident::$method:ident = $integer:ident | $float:ident | $boolean:ident),* $(,)?) => {$(
        impl<'b, T: Operand<'b>> ops::$name<T> for Val<'b> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.binary(self.op_for_type(Op::$integer, Op::$float, Op::$boolean), other)
            }
        }
    )*};
}
operators! {
    Add::add = IAdd | FAdd | IAdd,
    Sub::sub = ISub | FSub | ISub,
    Mul::mul = IMul | FMul | IMul,
    Div::div = UDiv | FDiv | UDiv,
    BitAnd::bitand = BitwiseAnd | BitwiseAnd | LogicalAnd,
    BitOr::bitor = BitwiseOr | BitwiseOr | LogicalOr,
    BitXor::bitxor = BitwiseXor | BitwiseXor | LogicalNotEqual,
    Shl::shl = ShiftLeftLogical | ShiftLeftLogical | ShiftLeftLogical,
    Shr::shr = ShiftRightLogical | ShiftRightLogical | ShiftRightLogical,
}

impl ops::Neg for Val<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(self.op_for_type(Op::SNegate, Op::FNegate, Op::SNegate))
    }
}

impl ops::Not for Val<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self.unary(self.op_for_type(Op::Not, Op::Not, Op::LogicalNot))
    }
}
