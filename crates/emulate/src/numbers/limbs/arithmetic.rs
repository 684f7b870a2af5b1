//! Sums, products and comparisons of limbs.
//!
//! ```text
//! [a0, a1] + [b0, b1]   =>   s0 = a0 + b0
//!                            s1 = a1 + b1 + (s0 <u b0 ? 1 : 0)
//! ```

use spirvify_ir::{Op, Scalar, Val, Vals};

/// The limbs of one integer, low one first.
pub type Limbs<'a, 'b> = &'a [Val<'b>];

/// The bits that are set in any limb.
pub fn union<'b>(limbs: Limbs<'_, 'b>) -> Val<'b> {
    limbs[1..]
        .iter()
        .fold(limbs[0], |union, &limb| union | limb)
}

pub fn less<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>, signed: bool) -> Val<'b> {
    // A higher limb overrules the lower ones unless it is equal. Only the highest has a sign.
    let mut is_less = a[0].unsigned_less(b[0]);
    for limb in 1..a.len() {
        let op = if signed && limb == a.len() - 1 {
            Op::SLessThan
        } else {
            Op::ULessThan
        };
        is_less = a[limb].compare(op, b[limb]) | (a[limb].equals(b[limb]) & is_less);
    }
    is_less
}

pub fn select<'b>(condition: Val<'b>, if_true: Limbs<'_, 'b>, if_false: Limbs<'_, 'b>) -> Vals<'b> {
    if_true
        .iter()
        .zip(if_false)
        .map(|(&a, &b)| condition.select(a, b))
        .collect()
}

pub fn zeros_like<'b>(limbs: Limbs<'_, 'b>) -> Vals<'b> {
    smallvec::from_elem(limbs[0].literal(0), limbs.len())
}

pub fn is_negative<'b>(limbs: Limbs<'_, 'b>) -> Val<'b> {
    limbs[limbs.len() - 1].less(0)
}

pub fn negated_if<'b>(condition: Val<'b>, limbs: Limbs<'_, 'b>) -> Vals<'b> {
    select(condition, &subtract(&zeros_like(limbs), limbs), limbs)
}

pub fn one_if(condition: Val<'_>) -> Val<'_> {
    condition.select(condition.b.integer(condition.ty().of(Scalar::I32), 1), 0)
}

/// The sum, and whether it wrapped.
fn add_words<'b>(a: Val<'b>, b: Val<'b>) -> (Val<'b>, Val<'b>) {
    // A sum that wrapped is below both terms. Comparing with a constant one lets a zero fold the test away.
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
    let (mut result, mut carry) = (Vals::new(), a[0].literal(0));
    for (&a, &b) in a.iter().zip(b) {
        let (partial, first_wrapped) = step(a, b);
        let (limb, second_wrapped) = step(partial, carry);
        carry = one_if(first_wrapped | second_wrapped);
        result.push(limb);
    }
    result
}

pub fn add<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>) -> Vals<'b> {
    with_carries(a, b, add_words)
}

pub fn subtract<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>) -> Vals<'b> {
    with_carries(a, b, |a, b| (a - b, a.unsigned_less(b)))
}

/// Long multiplication, as far as the limbs reach.
pub fn multiply<'b>(a: Limbs<'_, 'b>, b: Limbs<'_, 'b>) -> Vals<'b> {
    let (mut product, top) = (zeros_like(a), a.len() - 1);
    for (row, &factor) in a.iter().enumerate() {
        let mut carry = factor.literal(0);
        for column in row..top {
            let (low, high) = multiply_words(factor, b[column - row]);
            let (partial, first_wrapped) = add_words(low, carry);
            let (limb, second_wrapped) = add_words(partial, product[column]);
            (product[column], carry) =
                (limb, high + one_if(first_wrapped) + one_if(second_wrapped));
        }
        // What the top limb would carry is dropped, so a plain product serves.
        product[top] = product[top] + factor * b[top - row] + carry;
    }
    product
}

/// The low and high words of the product.
fn multiply_words<'b>(a: Val<'b>, b: Val<'b>) -> (Val<'b>, Val<'b>) {
    let is_trivial = |word: Val| matches!(word.uniform_bits(), Some(0 | 1));
    if is_trivial(a) || is_trivial(b) {
        (a * b, a.literal(0))
    } else {
        a.extended(Op::UMulExtended, b)
    }
}
