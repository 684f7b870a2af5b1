//! `reduction` and `scan`.

use spirvify_emulate::numbers::Combiner;
use spirvify_emulate::numbers::Combiner::*;
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;
use super::{Backend, Vector};
use super::rearrange::{compute, gather, map, strided};
use super::vector::strides_of;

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
        return convert(b, b.constant(Element::F32, &[value.to_bits().into()]), Element::F32, element);
    }
    let top = if element == Element::Index { b.index_width() } else { element.width() } - 1;
    let is_set = |bit: u32| match how {
        Mul => bit == 0,
        And | MinUnsigned => true,
        MaxSigned => bit >= top,
        MinSigned => bit < top,
        _ => false,
    };
    let word = |word: u32| {
        (0..64).filter(|bit| 64 * word + bit < element.width() && is_set(64 * word + bit)).map(|bit| 1 << bit).sum()
    };
    b.constant(element, &(0..element.words() as u32).map(word).collect::<Vec<u64>>())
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

fn convert<'c, B: Backend<'c>>(b: &B, fragment: B::Fragment, from: Element, to: Element) -> B::Fragment {
    if from == to { fragment } else { b.compute(conversion(from, to), &[fragment], to) }
}

pub(super) fn reduction<'c, B: Backend<'c>>(
    b: &B,
    how: Combiner,
    mut source: Rc<Vector<B::Fragment>>,
    start: Option<B::Fragment>,
    mask: Option<Rc<Vector<B::Fragment>>>,
) -> B::Fragment {
    let element = source.ty.element;
    if let Some(mask) = mask {
        let neutral = identity(b, how, element);
        let neutral = gather(b, source.ty.clone(), |_| (neutral, 0));
        source = compute(b, "arith.select", &[mask, source.clone(), neutral.into()], source.ty.clone()).into();
    }
    let order_matters = element.is_float() && matches!(how, Add | Mul) && !b.may_reorder();
    if order_matters || source.ty.lanes() == 1 {
        return source
            .fragments
            .iter()
            .fold(start, |so_far, &fragment| Some(b.reduce(how, fragment, so_far)))
            .expect("a lane");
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
    let combine =
        |so_far: Option<_>, next| Some(so_far.map_or(next, |so_far| b.combine(how, source.ty.element, so_far, next)));
    let (mut total, mut full, mut short) = (None, None, None);
    for (span, &fragment) in source.spans().zip(&source.fragments) {
        match b.reduce_at_once(how, fragment) {
            Some(scalar) => total = combine(total, scalar),
            None if span.len() == source.width => full = combine(full, fragment),
            None => short = combine(short, fragment),
        }
    }
    [full, short]
        .into_iter()
        .flatten()
        .fold(total, |so_far, fragment| Some(b.reduce(how, fragment, so_far)))
        .expect("a lane")
}

/// The running results along `dimension`, and the last of them. An exclusive scan has a `start`.
pub(super) fn scan<'c, B: Backend<'c>>(
    b: &B,
    how: Combiner,
    source: &Vector<B::Fragment>,
    dimension: usize,
    start: Option<Rc<Vector<B::Fragment>>>,
) -> [Vector<B::Fragment>; 2] {
    let (mut shape, mut strides): (Shape, _) = (source.ty.shape.clone(), strides_of(&source.ty.shape));
    let (size, stride) = (shape.remove(dimension), strides.remove(dimension));
    let ty = [VectorType::new(source.ty.element, &shape)];
    let mut running: Vec<_> = start.into_iter().collect();
    for step in 0..size - running.len() {
        let slice = Rc::new(strided(b, source, &shape, step * stride, &strides));
        running.push(match running.last() {
            Some(last) => {
                map(b, &[last.clone(), slice], &ty, |x| [b.combine(how, ty[0].element, x[0], x[1])].into())
                    .remove(0)
                    .into()
            }
            None => slice,
        });
    }
    let all = gather(b, source.ty.clone(), |lane| {
        running[lane / stride % size].pick(lane / (stride * size) * stride + lane % stride)
    });
    [all, (*running[size - 1]).clone()]
}
