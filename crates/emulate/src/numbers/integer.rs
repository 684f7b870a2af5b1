//! Integers of any width.
//!
//! Each instruction says how it needs its operands extended. Beneath that, one function handles `i1`,
//! widths that do not fill their holder, and limbs.
//!
//! ```text
//! arith.addi  %a, %b : i24   =>   IAdd a, b                          (the high bits do not matter)
//! arith.divui %a, %b : i24   =>   UDiv (a & 0xffffff), (b & 0xffffff)
//! arith.addi  %a, %b : i1    =>   LogicalNotEqual a, b
//! ```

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
    pub const ALL: [Self; 10] = [
        Self::Eq,
        Self::Ne,
        Self::Slt,
        Self::Sle,
        Self::Sgt,
        Self::Sge,
        Self::Ult,
        Self::Ule,
        Self::Ugt,
        Self::Uge,
    ];

    fn instruction(self) -> Op {
        use Op::*;
        let signed = [
            IEqual,
            INotEqual,
            SLessThan,
            SLessThanEqual,
            SGreaterThan,
            SGreaterThanEqual,
        ];
        let unsigned = [ULessThan, ULessThanEqual, UGreaterThan, UGreaterThanEqual];
        signed
            .into_iter()
            .chain(unsigned)
            .nth(self as usize)
            .expect("one for each predicate")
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
        UDiv | UMod | ShiftRightLogical | ULessThan | ULessThanEqual | UGreaterThan
        | UGreaterThanEqual => (Zero, Zero, None),
        SDiv | SRem | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual => {
            (Sign, Sign, None)
        }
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
            return bool_to(self.val, Scalar::I32, extension);
        }
        if !self.val.is_bundle() {
            return extend_within(self.val, self.width(), extension);
        }
        self.val
            .map_parts(|limb, val| extend_within(val, self.width() - 32 * limb as u32, extension))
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
        // With their spare bits defined, the operands are those of the same op at the holder's width.
        let (left, right) = (self.extended(left), other.extended(right));
        let result = match op {
            _ if left.is_bundle() => limbs::binary(op, left, right),
            Op::SRem if !self.b().flavor().has_signed_remainder => signed_remainder(left, right),
            _ => left.binary(op, right),
        };
        self.with(if self.element == Element::BOOL {
            result.low_bit()
        } else {
            result
        })
    }

    pub fn compare(self, predicate: IntPredicate, other: Self) -> Val<'b> {
        let op = predicate.instruction();
        let (extension, _, logical) = needs(op);
        if let (Element::BOOL, Some(logical)) = (self.element, logical) {
            return self.val.compare(logical, other.val);
        }
        let (left, right) = (self.extended(extension), other.extended(extension));
        if left.is_bundle() {
            limbs::compare(op, left, right)
        } else {
            left.compare(op, right)
        }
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
        self.rounded_div(
            divisor,
            Op::ISub,
            self.is_negative() ^ divisor.is_negative(),
        )
    }

    /// Signed division that rounds towards infinity.
    pub fn ceil_div(self, divisor: Self) -> Self {
        self.rounded_div(
            divisor,
            Op::IAdd,
            !(self.is_negative() ^ divisor.is_negative()),
        )
    }

    /// The truncated quotient, moved by one if it is inexact and `applies`.
    fn rounded_div(self, divisor: Self, step: Op, applies: Val<'b>) -> Self {
        let quotient = self.int(Op::SDiv, divisor);
        let inexact = quotient
            .int(Op::IMul, divisor)
            .compare(IntPredicate::Ne, self);
        quotient
            .int(step, self.literal(1))
            .if_else(inexact & applies, quotient)
    }

    pub fn unsigned_ceil_div(self, divisor: Self) -> Self {
        // `(a - 1) / b + 1` cannot overflow, as `(a + b - 1) / b` can.
        let one = self.literal(1);
        self.int(Op::ISub, one)
            .int(Op::UDiv, divisor)
            .int(Op::IAdd, one)
            .if_else(self.is_nonzero(), self)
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
            let op = if extension == Extension::Sign {
                Op::SMulExtended
            } else {
                Op::UMulExtended
            };
            let (low, high) = self.val.extended(op, other.val);
            return [self.with(low), self.with(high)];
        }
        // Other widths multiply at twice their own, and split the product.
        let doubled = Element::Int(2 * self.width());
        let product = self
            .resize(doubled, extension)
            .int(Op::IMul, other.resize(doubled, extension));
        let high = product.int(Op::ShiftRightLogical, product.literal(self.width().into()));
        [product, high].map(|half| half.resize(self.element, Extension::Any))
    }
}

/// 0 for false; for true, -1 when sign-extending and else 1.
pub(super) fn bool_to(condition: Val<'_>, scalar: Scalar, extension: Extension) -> Val<'_> {
    let one = condition.b.integer(
        condition.ty().of(scalar),
        if extension == Extension::Sign { -1 } else { 1 },
    );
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numbers::Rule;
    use crate::testing::{Kernel, mask, module, random_integer, signed, with_noise};

    const TARGETS: [&str; 3] = ["base", "full", "opencl"];
    const WIDTHS: [u32; 15] = [1, 2, 7, 8, 16, 24, 31, 32, 33, 48, 64, 65, 96, 127, 128];

    /// What an op gives for operands of this width; `None` where MLIR leaves it undefined.
    fn reference(name: &str, a: u128, b: u128, width: u32) -> Option<u128> {
        let (signed_a, signed_b) = (signed(a, width), signed(b, width));
        let shift = (b < width.into()).then_some(b);
        let overflows = a == 1 << (width - 1) && signed_b == -1;
        let quotient = signed_a.checked_div(signed_b).filter(|_| !overflows);
        let remainder = quotient.map(|_| signed_a % signed_b);
        // The sign of what truncation drops from the quotient.
        let excess = remainder.map(|remainder| remainder.signum() * signed_b.signum());
        let bits = match name {
            "arith.addi" => a.wrapping_add(b),
            "arith.subi" => a.wrapping_sub(b),
            "arith.muli" => a.wrapping_mul(b),
            "arith.divui" => a.checked_div(b)?,
            "arith.remui" => a.checked_rem(b)?,
            "arith.ceildivui" => (b != 0).then(|| a.div_ceil(b))?,
            "arith.divsi" => quotient? as u128,
            "arith.remsi" => remainder? as u128,
            "arith.floordivsi" => (quotient? + excess?.min(0)) as u128,
            "arith.ceildivsi" => (quotient? + excess?.max(0)) as u128,
            "arith.andi" => a & b,
            "arith.ori" => a | b,
            "arith.xori" => a ^ b,
            "arith.shli" => a << shift?,
            "arith.shrui" => a >> shift?,
            "arith.shrsi" => (signed_a >> shift?) as u128,
            "arith.minsi" => signed_a.min(signed_b) as u128,
            "arith.maxsi" => signed_a.max(signed_b) as u128,
            "arith.minui" => a.min(b),
            "arith.maxui" => a.max(b),
            "math.absi" => signed_a.unsigned_abs(),
            "math.ctpop" => a.count_ones().into(),
            "math.ctlz" => (a.leading_zeros() + width - 128).into(),
            "math.cttz" => a.trailing_zeros().min(width).into(),
            _ => panic!("{name} has no reference"),
        };
        Some(bits & mask(width))
    }

    /// Tries each op with two variables, and with a constant on either side, which takes other paths.
    fn check(dialect: &str, names: &[&str]) {
        let mut random = fastrand::Rng::with_seed(1);
        for (target, width) in TARGETS
            .into_iter()
            .flat_map(|target| WIDTHS.map(|width| (target, width)))
        {
            let (module, element) = (module(target), Element::Int(width));
            for name in names.iter().map(|name| format!("{dialect}.{name}")) {
                let operands = |random: &mut fastrand::Rng| {
                    let (left, right) =
                        (random_integer(random, width), random_integer(random, width));
                    [
                        left,
                        if name.starts_with("arith.sh") {
                            random.u32(..width).into()
                        } else {
                            right
                        },
                    ]
                };
                for round in 0..9 {
                    let (fixed, side) = (operands(&mut random), (round > 0).then_some(round % 2));
                    let mut kernel = Kernel::new(&module, &[element; 2], |b, x| {
                        let mut x = x.to_vec();
                        if let Some(side) = side {
                            let words = [fixed[side] as u64, (fixed[side] >> 64) as u64];
                            x[side] = Num::constant(b, element, &words[..element.words()]);
                        }
                        Rule::compute(&name, &x, element)
                    });
                    for _ in 0..if side.is_none() { 200 } else { 10 } {
                        let mut x = operands(&mut random);
                        if let Some(side) = side {
                            x[side] = fixed[side];
                        }
                        let Some(expected) = reference(&name, x[0], x[1], width) else {
                            continue;
                        };
                        let found = kernel.run(&x.map(|bits| with_noise(&mut random, bits, width)));
                        assert_eq!(
                            found, expected,
                            "{name} {element} on {target}: {x:#x?}, constant {side:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn sums_and_products_wrap() {
        check("arith", &["addi", "subi", "muli"]);
    }

    #[test]
    fn each_division_rounds_its_own_way() {
        check(
            "arith",
            &[
                "divui",
                "remui",
                "divsi",
                "remsi",
                "ceildivui",
                "floordivsi",
                "ceildivsi",
            ],
        );
    }

    #[test]
    fn bits_shift_combine_and_count() {
        check("arith", &["shli", "shrui", "shrsi", "andi", "ori", "xori"]);
        check("math", &["ctpop", "ctlz", "cttz"]);
    }

    #[test]
    fn extremes_respect_the_sign() {
        check("arith", &["minsi", "maxsi", "minui", "maxui"]);
        check("math", &["absi"]);
    }

    #[test]
    fn comparisons_ignore_the_bits_above_the_width() {
        let mut random = fastrand::Rng::with_seed(2);
        for (target, width) in TARGETS
            .into_iter()
            .flat_map(|target| WIDTHS.map(|width| (target, width)))
        {
            for predicate in IntPredicate::ALL {
                let element = Element::Int(width);
                let mut kernel = Kernel::new(&module(target), &[element; 2], |_, x| {
                    x[0].compare(predicate, x[1]).into()
                });
                for _ in 0..100 {
                    // Operands that share their high limbs leave the decision to the low ones.
                    let a = random_integer(&mut random, width);
                    let b = if random.u8(..4) == 0 {
                        a
                    } else {
                        a ^ random_integer(&mut random, width)
                    };
                    let (sa, sb) = (signed(a, width), signed(b, width));
                    let holds = [
                        a == b,
                        a != b,
                        sa < sb,
                        sa <= sb,
                        sa > sb,
                        sa >= sb,
                        a < b,
                        a <= b,
                        a > b,
                        a >= b,
                    ];
                    let found =
                        kernel.run(&[a, b].map(|bits| with_noise(&mut random, bits, width)));
                    assert_eq!(
                        found == 1,
                        holds[predicate as usize],
                        "{element} on {target}: {a:#x}, {b:#x}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_full_product_has_its_high_half() {
        let mut random = fastrand::Rng::with_seed(3);
        for (target, width) in TARGETS
            .into_iter()
            .flat_map(|target| [1, 8, 24, 32, 33, 64].map(|width| (target, width)))
        {
            for extension in [Extension::Zero, Extension::Sign] {
                let elements = [Element::Int(width); 2];
                let mut kernel = Kernel::new(&module(target), &elements, |_, x| {
                    x[0].full_product(x[1], extension)[1]
                });
                for _ in 0..200 {
                    let x = [(); 2].map(|()| random_integer(&mut random, width));
                    let [a, b] = if extension == Extension::Sign {
                        x.map(|x| signed(x, width) as u128)
                    } else {
                        x
                    };
                    let found = kernel.run(&x.map(|bits| with_noise(&mut random, bits, width)));
                    assert_eq!(
                        found,
                        (a.wrapping_mul(b) >> width) & mask(width),
                        "i{width} on {target}: {x:#x?}"
                    );
                }
            }
        }
    }
}
