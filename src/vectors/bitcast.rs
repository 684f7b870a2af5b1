//! `bitcast` between lanes of different widths. Earlier lanes hold the lower bits.

use spirvify_types::{Element, VectorType};
use std::rc::Rc;
use super::{Backend, Vector};
use super::rearrange::{assemble, compute};
use super::vector::natural_width;

pub(super) fn bitcast<'c, B: Backend<'c>>(
    b: &B,
    source: Rc<Vector<B::Fragment>>,
    to: VectorType,
) -> Vector<B::Fragment> {
    let (from_width, to_width) = (source.ty.element.width(), to.element.width());
    if let Some(direct) = fragment_by_fragment(b, &source, &to) {
        return direct;
    }
    let common = (1..=from_width.min(to_width)).rfind(|width| from_width % width == 0 && to_width % width == 0);
    let pieces = split(b, retyped(b, source, Element::Int(from_width)), common.expect("1 divides"));
    Rc::unwrap_or_clone(retyped(b, join(b, pieces, to_width), to.element))
}

/// One op for each fragment, if the fragments of both types line up.
fn fragment_by_fragment<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    to: &VectorType,
) -> Option<Vector<B::Fragment>> {
    let scaled = |lanes: usize| {
        let (bits, width) = (lanes * source.ty.element.width() as usize, to.element.width() as usize);
        (bits % width == 0 && b.lengths().contains(&(bits / width))).then_some(bits / width)
    };
    let cast =
        |(span, &fragment): (std::ops::Range<usize>, _)| b.reinterpret(fragment, to.element, scaled(span.len())?);
    let fragments = source.spans().zip(&source.fragments).map(cast).collect::<Option<_>>()?;
    Some(Vector { ty: to.clone(), width: scaled(source.width)?, fragments })
}

/// The same bits in another type of the same width.
fn retyped<'c, B: Backend<'c>>(b: &B, vector: Rc<Vector<B::Fragment>>, to: Element) -> Rc<Vector<B::Fragment>> {
    let op = if [vector.ty.element, to].contains(&Element::Index) { "arith.index_cast" } else { "arith.bitcast" };
    let ty = vector.ty.of(to);
    if vector.ty == ty { vector } else { compute(b, op, &[vector], ty).into() }
}

/// The type that has the same bits in integers of `width` bits.
fn with_width(ty: &VectorType, width: u32) -> VectorType {
    let mut result = ty.of(Element::Int(width));
    result.shape.pop();
    result.shape.push(ty.row_length() * ty.element.width() as usize / width as usize);
    result
}

fn split<'c, B: Backend<'c>>(b: &B, source: Rc<Vector<B::Fragment>>, width: u32) -> Rc<Vector<B::Fragment>> {
    let (wide, ty) = (source.ty.element, with_width(&source.ty, width));
    let ratio = (wide.width() / width) as usize;
    if ratio == 1 {
        return source;
    }
    Rc::new(Vector::build(ty.clone(), natural_width(&ty, b.lengths()), |span| {
        let shifts = b.integers(wide, span.clone().map(|lane| lane % ratio * width as usize));
        let shifted = b.compute("arith.shrui", &[assemble(b, span, |lane| source.pick(lane / ratio)), shifts], wide);
        b.compute("arith.trunci", &[shifted], ty.element)
    }))
}

fn join<'c, B: Backend<'c>>(b: &B, source: Rc<Vector<B::Fragment>>, width: u32) -> Rc<Vector<B::Fragment>> {
    let (narrow, ty) = (source.ty.element.width() as usize, with_width(&source.ty, width));
    let (ratio, wide) = (width as usize / narrow, ty.element);
    if ratio == 1 {
        return source;
    }
    Rc::new(Vector::build(ty.clone(), natural_width(&ty, b.lengths()), |span| {
        let placed = (0..ratio).map(|piece| {
            let lanes = assemble(b, span.clone(), |lane| source.pick(lane * ratio + piece));
            let shift = b.integers(wide, span.clone().map(|_| piece * narrow));
            b.compute("arith.shli", &[b.compute("arith.extui", &[lanes], wide), shift], wide)
        });
        placed.reduce(|low, high| b.compute("arith.ori", &[low, high], wide)).expect("a piece")
    }))
}
