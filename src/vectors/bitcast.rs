//! `bitcast` between lanes of different widths. Earlier lanes hold the lower bits.
//!
//! ```text
//! vector<2xi32> to vector<4xi16>    ->    one bitcast
//! vector<2xi24> to vector<3xi16>    ->    split into vector<6xi8> by shifts, and joined in pairs
//! ```

use super::elementwise::compute;
use super::rearrange::assemble;
use super::vector::natural_width;
use super::{Backend, Vector};
use spirvify_types::{Element, VectorType};
use std::rc::Rc;

pub(super) fn bitcast<'c, B: Backend<'c>>(
    b: &B,
    source: Rc<Vector<B::Fragment>>,
    to: VectorType,
) -> Vector<B::Fragment> {
    let (from_width, to_width) = (source.ty.element.width(), to.element.width());
    if let Some(direct) = fragment_by_fragment(b, &source, &to) {
        return direct;
    }

    // Otherwise go through integers of the greatest width that divides both.
    let common = (1..=from_width.min(to_width))
        .rfind(|width| from_width % width == 0 && to_width % width == 0);
    let pieces = split(
        b,
        retyped(b, source, Element::Int(from_width)),
        common.expect("1 divides"),
    );
    Rc::unwrap_or_clone(retyped(b, join(b, pieces, to_width), to.element))
}

/// One op for each fragment, if the fragments of both types line up.
fn fragment_by_fragment<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    to: &VectorType,
) -> Option<Vector<B::Fragment>> {
    // How many new lanes so many old ones make, if that is a legal length.
    let scaled = |lanes: usize| {
        let (bits, width) = (
            lanes * source.ty.element.width() as usize,
            to.element.width() as usize,
        );
        (bits % width == 0 && b.lengths().contains(&(bits / width))).then_some(bits / width)
    };
    let mut fragments = smallvec::SmallVec::new();
    for (span, &fragment) in source.spans().zip(&source.fragments) {
        fragments.push(b.reinterpret(fragment, to.element, scaled(span.len())?)?);
    }
    Some(Vector {
        ty: to.clone(),
        width: scaled(source.width)?,
        fragments,
    })
}

/// The same bits in another type of the same width.
fn retyped<'c, B: Backend<'c>>(
    b: &B,
    vector: Rc<Vector<B::Fragment>>,
    to: Element,
) -> Rc<Vector<B::Fragment>> {
    let op = if [vector.ty.element, to].contains(&Element::Index) {
        "arith.index_cast"
    } else {
        "arith.bitcast"
    };
    let ty = vector.ty.of(to);
    if vector.ty == ty {
        vector
    } else {
        compute(b, op, &[vector], ty).into()
    }
}

/// The type that has the same bits in integers of `width` bits.
fn with_width(ty: &VectorType, width: u32) -> VectorType {
    let mut result = ty.of(Element::Int(width));
    result.shape.pop();
    result
        .shape
        .push(ty.row_length() * ty.element.width() as usize / width as usize);
    result
}

/// Cuts each integer into narrower ones, by shifting right and truncating.
fn split<'c, B: Backend<'c>>(
    b: &B,
    source: Rc<Vector<B::Fragment>>,
    width: u32,
) -> Rc<Vector<B::Fragment>> {
    let (wide, ty) = (source.ty.element, with_width(&source.ty, width));
    let ratio = (wide.width() / width) as usize;
    if ratio == 1 {
        return source;
    }
    Rc::new(Vector::build(
        ty.clone(),
        natural_width(&ty, b.lengths()),
        |span| {
            let shifts = b.integers(wide, span.clone().map(|lane| lane % ratio * width as usize));
            let shifted = b.compute(
                "arith.shrui",
                &[assemble(b, span, |lane| source.pick(lane / ratio)), shifts],
                wide,
            );
            b.compute("arith.trunci", &[shifted], ty.element)
        },
    ))
}

/// Makes wider integers of neighbouring ones, by extending and shifting left.
fn join<'c, B: Backend<'c>>(
    b: &B,
    source: Rc<Vector<B::Fragment>>,
    width: u32,
) -> Rc<Vector<B::Fragment>> {
    let (narrow, ty) = (
        source.ty.element.width() as usize,
        with_width(&source.ty, width),
    );
    let (ratio, wide) = (width as usize / narrow, ty.element);
    if ratio == 1 {
        return source;
    }
    Rc::new(Vector::build(
        ty.clone(),
        natural_width(&ty, b.lengths()),
        |span| {
            let placed = (0..ratio).map(|piece| {
                let lanes = assemble(b, span.clone(), |lane| source.pick(lane * ratio + piece));
                let shift = b.integers(wide, span.clone().map(|_| piece * narrow));
                b.compute(
                    "arith.shli",
                    &[b.compute("arith.extui", &[lanes], wide), shift],
                    wide,
                )
            });
            placed
                .reduce(|low, high| b.compute("arith.ori", &[low, high], wide))
                .expect("a piece")
        },
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::Interpreter;

    fn bits(b: &Interpreter, vector: &Vector<usize>) -> Vec<u64> {
        let width = vector.ty.element.width();
        b.lanes(vector)
            .into_iter()
            .flat_map(|lane| (0..width).map(move |bit| lane >> bit & 1))
            .collect()
    }

    #[test]
    fn the_bits_keep_their_order_between_any_widths() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (b, from, to) = (
                Interpreter::default(),
                random.u32(1..=32),
                random.u32(1..=32),
            );
            let ty = VectorType::new(Element::Int(from), &[2, to as usize]);
            let source = Vector::build(ty.clone(), natural_width(&ty, b.lengths()), |span| {
                b.integers(ty.element, span.map(|_| random.usize(..1 << from)))
            });
            let result = bitcast(
                &b,
                source.clone().into(),
                VectorType::new(Element::Int(to), &[2, from as usize]),
            );
            assert_eq!(result.ty.element, Element::Int(to));
            assert_eq!(bits(&b, &result), bits(&b, &source), "i{from} to i{to}");
        }
    }
}
