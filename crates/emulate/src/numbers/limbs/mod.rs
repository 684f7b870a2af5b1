//! Integers that are held in several 32-bit limbs, low one first.
//!
//! Operands fill their limbs: the caller has extended the top one. The builder folds constant limbs,
//! so the zeros of an extended operand cost nothing.

mod divide;
mod float;
mod shift;

pub(super) use float::{from_float, to_float};

use spirvify_ir::{Op, Scalar, Val, Vals};
use super::Extension;

type Limbs<'a, 'b> = &'a [Val<'b>];

pub(super) fn binary<'b>(op: Op, left: Val<'b>, right: Val<'b>) -> Val<'b> {
    use Op::*;
    let (a, b) = (&left.parts(), &right.parts());
    let limbs = match op {
        BitwiseAnd | BitwiseOr | BitwiseXor => a.iter().zip(b).map(|(a, &b)| a.binary(op, b)).collect(),
        IAdd => add(a, b),
        ISub => subtract(a, b),
        IMul => multiply(a, b),
        ShiftLeftLogical => shift::left(a, b[0]),
        ShiftRightLogical => shift::right(a, b[0], Extension::Zero),
        ShiftRightArithmetic => shift::right(a, b[0], Extension::Sign),
        SMin | UMin => select(less(a, b, op == SMin), a, b),
        SMax | UMax => select(less(a, b, op == SMax), b, a),
        UDiv => divide::unsigned(a, b).quotient,
        UMod => divide::unsigned(a, b).remainder,
        SDiv => divide::signed(a, b).quotient,
        SRem => divide::signed(a, b).remainder,
        _ => unreachable!("{op:?} is not a binary integer instruction"),
    };
    left.b.bundle(&limbs)
}

pub(super) fn compare<'b>(op: Op, left: Val<'b>, right: Val<'b>) -> Val<'b> {
    use Op::*;
    let (a, b) = (&left.parts(), &right.parts());
    let signed = matches!(op, SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual);
    match op {
        IEqual | INotEqual => union(&binary(BitwiseXor, left, right).parts()).compare(op, 0),
        SLessThan | ULessThan => less(a, b, signed),
        SGreaterThan | UGreaterThan => less(b, a, signed),
        SLessThanEqual | ULessThanEqual => !less(b, a, signed),
        SGreaterThanEqual | UGreaterThanEqual => !less(a, b, signed),
        _ => unreachable!("{op:?} is not a comparison of integers"),
    }
}

/// The bits that are set in any limb.
fn union<'b>(limbs: Limbs<'_, 'b>) -> Val<'b> {
    limbs[1..].iter().fold(limbs[0], |union, &limb| union | limb)
}

fn less<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>, signed: bool) -> Val<'b> {
    (1..a.len()).fold(a[0].unsigned_less(b[0]), |below, limb| {
        let op = if signed && limb == a.len() - 1 { Op::SLessThan } else { Op::ULessThan };
        a[limb].compare(op, b[limb]) | (a[limb].equals(b[limb]) & below)
    })
}

fn select<'b>(condition: Val<'b>, if_true: Limbs<'_, 'b>, if_false: Limbs<'_, 'b>) -> Vals<'b> {
    if_true.iter().zip(if_false).map(|(&a, &b)| condition.select(a, b)).collect()
}

fn zeros_like<'b>(limbs: Limbs<'_, 'b>) -> Vals<'b> {
    smallvec::from_elem(limbs[0].literal(0), limbs.len())
}

fn is_negative<'b>(limbs: Limbs<'_, 'b>) -> Val<'b> {
    limbs[limbs.len() - 1].less(0)
}

fn negated_if<'b>(condition: Val<'b>, limbs: Limbs<'_, 'b>) -> Vals<'b> {
    select(condition, &subtract(&zeros_like(limbs), limbs), limbs)
}

fn one_if(condition: Val<'_>) -> Val<'_> {
    condition.select(condition.b.integer(condition.ty().of(Scalar::I32), 1), 0)
}

/// The sum, and whether it wrapped.
fn add_words<'b>(a: Val<'b>, b: Val<'b>) -> (Val<'b>, Val<'b>) {
    let (a, b) = if a.is_constant() { (b, a) } else { (a, b) };
    let sum = a + b;
    (sum, sum.unsigned_less(b))
}

/// Runs `step`, which gives a word and whether it wrapped, from the low limb up.
fn with_carries<'b>(
    a: Limbs<'_, 'b>,
    b: Limbs<'_, 'b>,
    step: impl Fn(Val<'b>, Val<'b>) -> (Val<'b>, Val<'b>),
) -> Vals<'b> {
    let mut carry = a[0].literal(0);
    let limb = |(&a, &b)| {
        let (partial, first_wrapped) = step(a, b);
        let (limb, second_wrapped) = step(partial, carry);
        carry = one_if(first_wrapped | second_wrapped);
        limb
    };
    a.iter().zip(b).map(limb).collect()
}

fn add<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>) -> Vals<'b> {
    with_carries(a, b, add_words)
}

fn subtract<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>) -> Vals<'b> {
    with_carries(a, b, |a, b| (a - b, a.unsigned_less(b)))
}

/// Long multiplication, as far as the limbs reach.
fn multiply<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>) -> Vals<'b> {
    let (mut product, top) = (zeros_like(a), a.len() - 1);
    for (row, &factor) in a.iter().enumerate() {
        let mut carry = factor.literal(0);
        for column in row..top {
            let (low, high) = multiply_words(factor, b[column - row]);
            let (partial, first_wrapped) = add_words(low, carry);
            let (limb, second_wrapped) = add_words(partial, product[column]);
            (product[column], carry) = (limb, high + one_if(first_wrapped) + one_if(second_wrapped));
        }
        product[top] = product[top] + factor * b[top - row] + carry;
    }
    product
}

/// The low and high words of the product.
fn multiply_words<'b>(a: Val<'b>, b: Val<'b>) -> (Val<'b>, Val<'b>) {
    let is_trivial = |word: Val| matches!(word.uniform_bits(), Some(0 | 1));
    if is_trivial(a) || is_trivial(b) { (a * b, a.literal(0)) } else { a.extended(Op::UMulExtended, b) }
}
