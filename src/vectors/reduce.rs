//! `reduction` and `scan`.
//!
//! ```text
//! vector.reduction <add>, %v : vector<8xi32>    ->    the sum of the lanes of %v0 + %v1
//! vector.reduction <add>, %v : vector<8xf32>    ->    %v[0] + %v[1] + ... + %v[7], in this order
//! vector.scan <add>, [a b c]                    ->    [a, a + b, a + b + c]
//! ```

use super::elementwise::{compute, map};
use super::rearrange::{gather, strided};
use super::shape::strides_of;
use super::{Backend, Vector};
use spirvify_emulate::numbers::Combiner;
use spirvify_emulate::numbers::Combiner::*;
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;

/// The scalar that leaves any other unchanged.
pub fn identity<'c, B: Backend<'c>>(b: &B, how: Combiner, element: Element) -> B::Fragment {
    if element.is_float() {
        let value = match how {
            Add => -0.0,
            Mul => 1.0,
            Minimum => f32::INFINITY,
            Maximum => f32::NEG_INFINITY,
            _ => f32::NAN,
        };
        return convert(
            b,
            b.constant(Element::F32, &[value.to_bits().into()]),
            Element::F32,
            element,
        );
    }

    // An integer may have several words, so it is made bit by bit.
    let top = if element == Element::Index {
        b.index_width()
    } else {
        element.width()
    } - 1;
    let is_set = |bit: u32| match how {
        Mul => bit == 0,
        And | MinUnsigned => true,
        MaxSigned => bit >= top,
        MinSigned => bit < top,
        _ => false,
    };
    let mut words = vec![0_u64; element.words()];
    for bit in (0..element.width()).filter(|&bit| is_set(bit)) {
        words[bit as usize / 64] |= 1 << (bit % 64);
    }
    b.constant(element, &words)
}

/// Whether combining in another order may round differently.
pub(super) fn order_matters(how: Combiner, element: Element) -> bool {
    element.is_float() && matches!(how, Add | Mul)
}

/// The op that takes a float or a signed integer to another width.
pub(super) fn conversion(from: Element, to: Element) -> &'static str {
    match (to.is_float(), to.width() > from.width()) {
        (true, true) => "arith.extf",
        (true, false) => "arith.truncf",
        (false, true) => "arith.extsi",
        (false, false) => "arith.trunci",
    }
}

fn convert<'c, B: Backend<'c>>(
    b: &B,
    fragment: B::Fragment,
    from: Element,
    to: Element,
) -> B::Fragment {
    if from == to {
        fragment
    } else {
        b.compute(conversion(from, to), &[fragment], to)
    }
}

pub(super) fn reduction<'c, B: Backend<'c>>(
    b: &B,
    how: Combiner,
    mut source: Rc<Vector<B::Fragment>>,
    start: Option<B::Fragment>,
    mask: Option<Rc<Vector<B::Fragment>>>,
) -> B::Fragment {
    let element = source.ty.element;

    // The lanes that are off become the identity.
    if let Some(mask) = mask {
        let neutral = identity(b, how, element);
        let neutral = gather(b, source.ty.clone(), |_| (neutral, 0));
        source = compute(
            b,
            "arith.select",
            &[mask, source.clone(), neutral.into()],
            source.ty.clone(),
        )
        .into();
    }

    let keeps_order = order_matters(how, element) && !b.may_reorder();
    if keeps_order || source.ty.lanes() == 1 {
        return reduce_in_order(b, how, start, source.fragments.iter().copied());
    }
    let total = reduce_in_any_order(b, how, &source);
    start.map_or(total, |start| b.combine(how, element, total, start))
}

/// Fragments of one length are combined whole first, unless one op reduces each.
pub(super) fn reduce_in_any_order<'c, B: Backend<'c>>(
    b: &B,
    how: Combiner,
    source: &Vector<B::Fragment>,
) -> B::Fragment {
    let combine = |so_far: Option<_>, next| {
        Some(so_far.map_or(next, |so_far| {
            b.combine(how, source.ty.element, so_far, next)
        }))
    };
    let (mut total, mut full, mut short) = (None, None, None);
    for (span, &fragment) in source.spans().zip(&source.fragments) {
        match b.reduce_at_once(how, fragment) {
            Some(scalar) => total = combine(total, scalar),
            None if span.len() == source.width => full = combine(full, fragment),
            None => short = combine(short, fragment),
        }
    }
    reduce_in_order(b, how, total, full.into_iter().chain(short))
}

/// Combines `so_far` with each lane of each fragment in turn.
fn reduce_in_order<'c, B: Backend<'c>>(
    b: &B,
    how: Combiner,
    mut so_far: Option<B::Fragment>,
    fragments: impl Iterator<Item = B::Fragment>,
) -> B::Fragment {
    for fragment in fragments {
        so_far = Some(b.reduce(how, fragment, so_far));
    }
    so_far.expect("a lane")
}

/// The running results along `dimension`, and the last of them. An exclusive scan has a `start`.
pub(super) fn scan<'c, B: Backend<'c>>(
    b: &B,
    how: Combiner,
    source: &Vector<B::Fragment>,
    dimension: usize,
    start: Option<Rc<Vector<B::Fragment>>>,
) -> [Vector<B::Fragment>; 2] {
    let (mut shape, mut strides): (Shape, _) =
        (source.ty.shape.clone(), strides_of(&source.ty.shape));
    let (size, stride) = (shape.remove(dimension), strides.remove(dimension));
    let slice_type = VectorType::new(source.ty.element, &shape);

    // Cut the source into slices across the dimension, and combine each with the result before it.
    let mut running: Vec<_> = start.into_iter().collect();
    for step in 0..size - running.len() {
        let mut slice = Rc::new(strided(b, source, &shape, step * stride, &strides));
        if let Some(last) = running.last() {
            let combine =
                |pair: &[_]| [b.combine(how, slice_type.element, pair[0], pair[1])].into();
            slice = map(
                b,
                &[last.clone(), slice],
                std::slice::from_ref(&slice_type),
                combine,
            )
            .remove(0)
            .into();
        }
        running.push(slice);
    }

    // Put the slices together again.
    let all = gather(b, source.ty.clone(), |lane| {
        let (outer, step, inner) = (lane / (stride * size), lane / stride % size, lane % stride);
        running[step].pick(outer * stride + inner)
    });
    [all, (*running[size - 1]).clone()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::Interpreter;

    #[test]
    fn the_identity_of_an_integer_has_its_width() {
        let b = Interpreter::default();
        let of = |how, element| b.words(identity(&b, how, element));
        let bytes = [Add, Mul, And, MaxSigned, MinSigned].map(|how| of(how, Element::Int(8))[0]);
        assert_eq!(bytes, [0, 1, 0xff, 0x80, 0x7f]);
        assert_eq!(of(MinSigned, Element::Int(72)), [u64::MAX, 0x7f]);
        // The least `index` of 32 bits is sign-extended.
        assert_eq!(
            of(MaxSigned, Element::Index),
            [i64::from(i32::MIN).cast_unsigned()]
        );
    }

    #[test]
    fn a_reduction_counts_each_lane_once() {
        let b = Interpreter::default();
        for length in 1..30 {
            let sum = reduction(
                &b,
                Add,
                b.counting(&[length], 1).into(),
                Some(b.index(1000)),
                None,
            );
            assert_eq!(b.words(sum), [1000 + (1..=length as u64).sum::<u64>()]);
        }
    }

    #[test]
    fn a_scan_runs_along_its_dimension() {
        let b = Interpreter::default();
        let source = b.counting(&[2, 3], 1);
        let [all, last] = scan(&b, Add, &source, 1, None);
        assert_eq!(
            (b.lanes(&all), b.lanes(&last)),
            (vec![1, 3, 6, 4, 9, 15], vec![6, 15])
        );
        let [all, _] = scan(&b, Add, &source, 0, Some(b.counting(&[3], 10).into()));
        assert_eq!(b.lanes(&all), [10, 11, 12, 11, 13, 15]);
    }
}
