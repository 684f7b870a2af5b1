//! `extract` and `insert`, at positions that may be known only at run time.

use spirvify_emulate::numbers::IntPredicate::Eq;
use spirvify_types::{Element, VectorType};
use super::{Backend, Vector};
use super::rearrange::{assemble, overwrite, regroup, reshape, strided};
use super::vector::{natural_width, strides_of};

#[derive(Clone, Copy)]
pub enum Position<F> {
    Static(usize),
    Dynamic(F),
    /// Poison, or past the end.
    Invalid,
}

impl<F: Copy> Position<F> {
    pub fn known(index: i64, size: usize) -> Self {
        usize::try_from(index).ok().filter(|&index| index < size).map_or(Self::Invalid, Self::Static)
    }

    pub fn of<'c>(b: &impl Backend<'c, Fragment = F>, index: F, size: usize) -> Self {
        b.as_integer(index).map_or(Self::Dynamic(index), |index| Self::known(index, size))
    }
}

/// The first lane of each part that the positions may name, and the condition under which they do.
fn candidates<'c, B: Backend<'c>>(
    b: &B,
    ty: &VectorType,
    positions: &[Position<B::Fragment>],
) -> Vec<(usize, Option<B::Fragment>)> {
    let mut found = vec![(0, None)];
    for ((position, &size), stride) in positions.iter().zip(&ty.shape).zip(strides_of(&ty.shape)) {
        let steps = match *position {
            Position::Static(index) => vec![(index, None)],
            Position::Dynamic(index) => {
                (0..size).map(|step| (step, Some(b.compare(Eq, index, b.index(step))))).collect()
            }
            Position::Invalid => Vec::new(),
        };
        let extend =
            |(base, holds)| steps.iter().map(move |&(step, is_step)| (base + step * stride, b.both(holds, is_step)));
        found = found.into_iter().flat_map(extend).collect();
    }
    found
}

/// Separates a dynamic position in the last dimension from those before it.
fn split_lane<'p, F: Copy>(ty: &VectorType, positions: &'p [Position<F>]) -> (&'p [Position<F>], Option<F>) {
    match positions.split_last() {
        Some((&Position::Dynamic(lane), rows)) if positions.len() == ty.shape.len() => (rows, Some(lane)),
        _ => (positions, None),
    }
}

pub fn extract<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    positions: &[Position<B::Fragment>],
    ty: VectorType,
) -> Vector<B::Fragment> {
    let (outer, lane) = split_lane(&source.ty, positions);
    let (shape, element) = (&source.ty.shape[outer.len()..], ty.element);
    let parts = candidates(b, &source.ty, outer)
        .into_iter()
        .map(|(base, holds)| (strided(b, source, shape, base, &strides_of(shape)), holds));
    let chosen = parts.reduce(|(mut so_far, _), (part, holds)| {
        for (fragment, &new) in so_far.fragments.iter_mut().zip(&part.fragments) {
            *fragment = b.select(holds, new, *fragment, element);
        }
        (so_far, None)
    });
    match (chosen, lane) {
        (None, _) => {
            Vector::build(ty.clone(), natural_width(&ty, b.lengths()), |span| b.undefined(element, span.len()))
        }
        (Some((row, _)), Some(lane)) => Vector::whole(ty, lane_of_row(b, &row, lane)),
        (Some((part, _)), None) if part.ty == ty => part,
        (Some((part, _)), None) => reshape(b, &part, &ty.shape),
    }
}

/// Chooses the fragment and then its lane, since a position past a fragment's end is undefined behaviour.
fn lane_of_row<'c, B: Backend<'c>>(b: &B, row: &Vector<B::Fragment>, lane: B::Fragment) -> B::Fragment {
    let (length, width) = (row.ty.lanes(), row.width);
    if row.fragments.len() == 1 {
        return b.lane_at(row.fragments[0], lane);
    }
    let [number, place] =
        ["arith.divui", "arith.remui"].map(|op| b.compute(op, &[lane, b.index(width)], Element::Index));
    let padded =
        |number: usize| assemble(b, number * width..(number + 1) * width, |lane| row.pick(lane.min(length - 1)));
    let chosen = (1..row.fragments.len()).fold(padded(0), |so_far, candidate| {
        b.select(Some(b.compare(Eq, number, b.index(candidate))), padded(candidate), so_far, row.ty.element)
    });
    b.lane_at(chosen, place)
}

pub fn insert<'c, B: Backend<'c>>(
    b: &B,
    part: &Vector<B::Fragment>,
    mut whole: Vector<B::Fragment>,
    positions: &[Position<B::Fragment>],
) -> Vector<B::Fragment> {
    let (outer, lane) = split_lane(&whole.ty, positions);
    let shape = &whole.ty.shape.clone()[outer.len()..];
    for (base, holds) in candidates(b, &whole.ty, outer) {
        if holds.is_none() && lane.is_none() {
            overwrite(b, &mut whole, base, part);
            continue;
        }
        let old = strided(b, &whole, shape, base, &strides_of(shape));
        let mut new = match lane {
            Some(lane) => row_with_lane(b, &old, lane, b.lane(part, 0)),
            None => regroup(b, &reshape(b, part, shape), old.width).into_owned(),
        };
        for (fragment, &old) in new.fragments.iter_mut().zip(&old.fragments) {
            *fragment = b.select(holds, *fragment, old, whole.ty.element);
        }
        overwrite(b, &mut whole, base, &new);
    }
    whole
}

fn row_with_lane<'c, B: Backend<'c>>(
    b: &B,
    row: &Vector<B::Fragment>,
    lane: B::Fragment,
    scalar: B::Fragment,
) -> Vector<B::Fragment> {
    Vector::build(row.ty.clone(), row.width, |span| {
        let (old, lanes) = (row.pick(span.start).0, span.len());
        if row.fragments.len() == 1 {
            return b.with_lane_at(old, lane, scalar);
        }
        let is_here = b.compare(Eq, b.splat(lane, lanes), b.integers(Element::Index, span));
        b.select(Some(is_here), b.splat(scalar, lanes), old, row.ty.element)
    })
}
