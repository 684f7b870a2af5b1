//! `extract` and `insert`, at positions that may be known only at run time.
//!
//! ```text
//! vector.extract %m[%i] : vector<3x4xf32>    ->    select(%i == 2, row 2, select(%i == 1, row 1, row 0))
//! vector.extract %v[%i] : vector<8xf32>      ->    select(%i / 4 == 1, %v1, %v0)[%i % 4]
//! ```

use super::rearrange::{assemble, overwrite, regroup, reshape, strided};
use super::shape::strides_of;
use super::vector::natural_width;
use super::{Backend, Vector};
use spirvify_emulate::numbers::IntPredicate::Eq;
use spirvify_types::{Element, VectorType};

#[derive(Clone, Copy)]
pub enum Position<F> {
    Static(usize),
    Dynamic(F),
    /// Poison, or past the end.
    Invalid,
}

impl<F: Copy> Position<F> {
    pub fn known(index: i64, size: usize) -> Self {
        usize::try_from(index)
            .ok()
            .filter(|&index| index < size)
            .map_or(Self::Invalid, Self::Static)
    }

    pub fn of<'c>(b: &impl Backend<'c, Fragment = F>, index: F, size: usize) -> Self {
        b.as_integer(index)
            .map_or(Self::Dynamic(index), |index| Self::known(index, size))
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
        // Each candidate so far goes on with each value that this coordinate may have.
        let steps = match *position {
            Position::Static(index) => vec![(index, None)],
            Position::Dynamic(index) => (0..size)
                .map(|step| (step, Some(b.compare(Eq, index, b.index(step)))))
                .collect(),
            Position::Invalid => Vec::new(),
        };
        for (base, holds) in std::mem::take(&mut found) {
            for &(step, is_step) in &steps {
                found.push((base + step * stride, b.both(holds, is_step)));
            }
        }
    }
    found
}

/// Separates a dynamic position in the last dimension from those before it.
fn split_lane<'p, F: Copy>(
    ty: &VectorType,
    positions: &'p [Position<F>],
) -> (&'p [Position<F>], Option<F>) {
    match positions.split_last() {
        Some((&Position::Dynamic(lane), rows)) if positions.len() == ty.shape.len() => {
            (rows, Some(lane))
        }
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

    // Start with the first candidate, and let each other replace it under its condition.
    let mut chosen: Option<Vector<_>> = None;
    for (base, holds) in candidates(b, &source.ty, outer) {
        let part = strided(b, source, shape, base, &strides_of(shape));
        let Some(so_far) = &mut chosen else {
            chosen = Some(part);
            continue;
        };
        for (fragment, &new) in so_far.fragments.iter_mut().zip(&part.fragments) {
            *fragment = b.select(holds, new, *fragment, element);
        }
    }

    // An invalid position has no candidate, and gives poison.
    let Some(part) = chosen else {
        return Vector::build(ty.clone(), natural_width(&ty, b.lengths()), |span| {
            b.undefined(element, span.len())
        });
    };
    match lane {
        Some(lane) => Vector::whole(ty, lane_of_row(b, &part, lane)),
        None if part.ty == ty => part,
        None => reshape(b, &part, &ty.shape),
    }
}

/// Chooses the fragment and then its lane, since a position past a fragment's end is undefined behaviour.
fn lane_of_row<'c, B: Backend<'c>>(
    b: &B,
    row: &Vector<B::Fragment>,
    lane: B::Fragment,
) -> B::Fragment {
    let (length, width) = (row.ty.lanes(), row.width);
    if row.fragments.len() == 1 {
        return b.lane_at(row.fragments[0], lane);
    }
    let [number, place] = ["arith.divui", "arith.remui"]
        .map(|op| b.compute(op, &[lane, b.index(width)], Element::Index));
    // A short last fragment repeats its last lane, so that all have one type.
    let padded = |number: usize| {
        assemble(b, number * width..(number + 1) * width, |lane| {
            row.pick(lane.min(length - 1))
        })
    };
    let mut chosen = padded(0);
    for candidate in 1..row.fragments.len() {
        let holds = b.compare(Eq, number, b.index(candidate));
        chosen = b.select(Some(holds), padded(candidate), chosen, row.ty.element);
    }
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
        // A static position needs no choice.
        if holds.is_none() && lane.is_none() {
            overwrite(b, &mut whole, base, part);
            continue;
        }

        // Each place that may be meant gets its new lanes if it is, and else its old ones.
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

/// The row with one lane replaced. If it has several fragments, each lane compares its number with the position.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectors::interpreter::{Interpreter, random_shape, vector_type};

    #[test]
    fn a_position_outside_the_vector_is_invalid() {
        assert!(matches!(Position::<()>::known(3, 4), Position::Static(3)));
        assert!(matches!(Position::<()>::known(4, 4), Position::Invalid));
        assert!(matches!(Position::<()>::known(-1, 4), Position::Invalid));
    }

    #[test]
    fn static_and_dynamic_positions_name_the_same_lanes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (b, shape) = (Interpreter::default(), random_shape(&mut random));
            let (outer, inner) = shape.split_at(random.usize(..=shape.len()));
            let (mut positions, mut number) = (Vec::new(), 0);
            for &size in outer {
                let index = random.usize(..size);
                positions.push(if random.bool() {
                    Position::Static(index)
                } else {
                    Position::Dynamic(b.index(index))
                });
                number = number * size + index;
            }
            let (whole, part) = (b.counting(&shape, 0), b.counting(inner, 1000));
            let named = number * part.ty.lanes()..(number + 1) * part.ty.lanes();

            let mut expected = b.lanes(&whole);
            let extracted = extract(&b, &whole, &positions, vector_type(inner));
            assert_eq!(b.lanes(&extracted), expected[named.clone()], "{shape:?}");
            expected[named].copy_from_slice(&b.lanes(&part));
            assert_eq!(
                b.lanes(&insert(&b, &part, whole, &positions)),
                expected,
                "{shape:?}"
            );
        }
    }
}
