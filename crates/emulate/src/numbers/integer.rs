//! Integers of any width.
//!
//! Each instruction says how it needs its operands extended. Beneath that, one function handles `i1`,
//! widths that do not fill their holder, and limbs.

use super::limbs;
use super::num::{Extension, Num};
use spirvify_ir::{Op, Scalar, Val};
use spirvify_types::Element;

/// In the order of `arith.cmpi` and `index.cmp`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPredicate {
    pub const ALL: [Self; 10] =
        [Self::Eq, Self::Ne, Self::Slt, Self::Sle, Self::Sgt, Self::Sge, Self::Ult, Self::Ule, Self::Ugt, Self::Uge];

    fn instruction(self) -> Op {
        use Op::*;
        let signed = [IEqual, INotEqual, SLessThan, SLessThanEqual, SGreaterThan, SGreaterThanEqual];
        let unsigned = [ULessThan, ULessThanEqual, UGreaterThan, UGreaterThanEqual];
        signed.into_iter().chain(unsigned).nth(self as usize).expect("one for each predicate")
    }
}

/// How an instruction needs its left and right operands, and its counterpart for `i1`.
fn needs(op: Op) -> (Extension, Extension, Option<Op>) {
    use {Extension::*, Op::*};
    match op {
        IAdd | ISub | BitwiseXor => (Any, Any, Some(LogicalNotEqual)),
        IMul | BitwiseAnd => (Any, Any, Some(LogicalAnd)),
        BitwiseOr => (Any, Any, Some(LogicalOr)),
        UMax => (Zero, Zero, Some(LogicalOr)),
        UMin => (Zero, Zero, Some(LogicalAnd)),
        SMax => (Sign, Sign, Some(LogicalAnd)),
        SMin => (Sign, Sign, Some(LogicalOr)),
        IEqual => (Zero, Zero, Some(LogicalEqual)),
        INotEqual => (Zero, Zero, Some(LogicalNotEqual)),
        ShiftLeftLogical => (Any, Zero, None),
        ShiftRightArithmetic => (Sign, Zero, None),
        UDiv | UMod | ShiftRightLogical | ULessThan | ULessThanEqual | UGreaterThan | UGreaterThanEqual => {
            (Zero, Zero, None)
        }
        SDiv | SRem | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => (Sign, Sign, None),
        _ => unreachable!("{op:?} is not a binary integer instruction"),
    }
}

impl<'b> Num<'b> {
    pub fn width(self) -> u32 {
        self.element.width()
    }

    /// Whether the device has exactly this integer type, `i1` apart.
    pub fn is_native(self) -> bool {
        !self.val.is_bundle() && self.width() > 1 && self.val.scalar().width() == self.width()
    }

    /// An integer constant of this type.
    pub fn literal(self, value: i64) -> Self {
        let part = |position: usize, part: Val<'b>| part.literal(value >> (32 * position).min(63));
        self.with(self.val.per_part(part))
    }

    /// The value with all of its holder's bits defined as asked. An `i1` becomes an i32.
    pub fn extended(self, extension: Extension) -> Val<'b> {
        if self.element == Element::BOOL {
            return bool_to(self.val,Scalar::I32, extension);
        }
        if !self.val.is_bundle() {
            return extend_within(self.val, self.width(), extension);
        }
        self.val.map_parts(|limb, val| extend_within(val, self.width() - 32 * limb as u32, extension))
    }

    /// One of SPIR-V's binary integer instructions, at this width.
    pub fn int(self, op: Op, other: Self) -> Self {
        // Most arithmetic fills its holder and needs none of what follows.
        if op != Op::SRem && self.is_native() {
            return self.with(self.val.binary(op, other.val));
        }
        let (left, right, logical) = needs(op);
        if let (Element::BOOL, Some(logical)) = (self.element, logical) {
            return self.with(self.val.binary(logical, other.val));
        }
        let (left, right) = (self.extended(left), other.extended(right));
        let result = match op {
            _ if left.is_bundle() => limbs::binary(op, left, right),
            Op::SRem if !self.b().flavor().has_signed_remainder => signed_remainder(left, right),
            _ => left.binary(op, right),
        };
        self.with(if self.element == Element::BOOL { result.low_bit() } else { result })
    }

    pub fn compare(self, predicate: IntPredicate, other: Self) -> Val<'b> {
        let op = predicate.instruction();
        let (extension, _, logical) = needs(op);
        if let (Element::BOOL, Some(logical)) = (self.element, logical) {
            return self.val.compare(logical, other.val);
        }
        let (left, right) = (self.extended(extension), other.extended(extension));
        if left.is_bundle() { limbs::compare(op, left, right) } else { left.compare(op, right) }
    }

    pub fn is_negative(self) -> Val<'b> {
        self.compare(IntPredicate::Slt, self.literal(0))
    }

    pub fn is_nonzero(self) -> Val<'b> {
        self.compare(IntPredicate::Ne, self.literal(0))
    }

    pub fn negate(self) -> Self {
        self.literal(0).int(Op::ISub, self)
    }

    pub fn magnitude(self) -> Self {
        if self.val.is_bundle() || self.element == Element::BOOL {
            return self.negate().if_else(self.is_negative(), self);
        }
        self.with(self.extended(Extension::Sign).abs())
    }

    /// Signed division that rounds towards minus infinity.
    pub fn floor_div(self, divisor: Self) -> Self {
        if self.is_plainly_nonnegative() && divisor.is_plainly_nonnegative() {
            return self.int(Op::UDiv, divisor);
        }
        self.rounded_div(divisor, Op::ISub, self.is_negative() ^ divisor.is_negative())
    }

    /// Signed division that rounds towards infinity.
    pub fn ceil_div(self, divisor: Self) -> Self {
        self.rounded_div(divisor, Op::IAdd, !(self.is_negative() ^ divisor.is_negative()))
    }

    /// The truncated quotient, moved by one if it is inexact and `applies`.
    fn rounded_div(self, divisor: Self, step: Op, applies: Val<'b>) -> Self {
        let quotient = self.int(Op::SDiv, divisor);
        let inexact = quotient.int(Op::IMul, divisor).compare(IntPredicate::Ne, self);
        quotient.int(step, self.literal(1)).if_else(inexact & applies, quotient)
    }

    pub fn unsigned_ceil_div(self, divisor: Self) -> Self {
        let one = self.literal(1);
        self.int(Op::ISub, one).int(Op::UDiv, divisor).int(Op::IAdd, one).if_else(self.is_nonzero(), self)
    }

    /// The remainder of [`Self::floor_div`], for a positive divisor.
    pub fn floor_mod(self, divisor: Self) -> Self {
        if self.is_plainly_nonnegative() {
            return self.int(Op::UMod, divisor);
        }
        self.int(Op::ISub, self.floor_div(divisor).int(Op::IMul, divisor))
    }

    fn is_plainly_nonnegative(self) -> bool {
        !self.val.is_bundle() && self.extended(Extension::Sign).is_nonnegative()
    }

    /// The sum, and whether it wrapped as an unsigned one.
    pub fn add_with_carry(self, other: Self) -> [Self; 2] {
        let sum = self.int(Op::IAdd, other);
        [sum, sum.compare(IntPredicate::Ult, self).into()]
    }

    /// The low and high halves of the full product.
    pub fn full_product(self, other: Self, extension: Extension) -> [Self; 2] {
        if self.width() >= 32 && self.element.parts(self.b().target()).0.width() == self.width() {
            let op = if extension == Extension::Sign { Op::SMulExtended } else { Op::UMulExtended };
            let (low, high) = self.val.extended(op, other.val);
            return [self.with(low), self.with(high)];
        }
        let doubled = Element::Int(2 * self.width());
        let product = self.resize(doubled, extension).int(Op::IMul, other.resize(doubled, extension));
        let high = product.int(Op::ShiftRightLogical, product.literal(self.width().into()));
        [product, high].map(|half| half.resize(self.element, Extension::Any))
    }
}

/// 0 for false; for true, -1 when sign-extending and else 1.
pub(super) fn bool_to(condition: Val<'_>, scalar: Scalar, extension: Extension) -> Val<'_> {
    let one = condition.b.integer(condition.ty().of(scalar), if extension == Extension::Sign { -1 } else { 1 });
    condition.select(one, 0)
}

/// Defines the bits above the low `width`, unless they are known to be right.
fn extend_within(val: Val<'_>, width: u32, extension: Extension) -> Val<'_> {
    if extension == Extension::Any || width >= val.scalar().width() {
        return val;
    }
    let (range, spare) = (val.range(), val.scalar().width() - width);
    let mask = (u64::MAX >> (64 - width)) as i64;
    val.b.sharing(|| match extension {
        Extension::Zero if *range.start() < 0 || *range.end() > mask => val & mask,
        Extension::Sign if *range.start() < !(mask >> 1) || *range.end() > mask >> 1 => {
            (val << spare).shift_right_signed(spare)
        }
        _ => val,
    })
}

/// Vulkan leaves `OpSRem` undefined for negative operands, so this divides the magnitudes.
fn signed_remainder<'b>(dividend: Val<'b>, divisor: Val<'b>) -> Val<'b> {
    if dividend.is_nonnegative() {
        return dividend.unsigned_rem(divisor.abs());
    }
    let size = dividend.abs();
    let remainder = size.unsigned_rem(divisor.abs());
    let is_own_size = dividend.equals(size);
    let negated = -remainder;
    let signed = is_own_size.select(remainder, negated);
    // The minimum is its own magnitude as well.
    size.less(0).select(negated, signed)
}
