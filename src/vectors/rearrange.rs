//! Elementwise ops, and ops that only move lanes. All of the latter are one gather.

use smallvec::SmallVec;
use spirvify_types::{Shape, VectorType};
use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use super::{Backend, Vector};
use super::vector::{natural_width, offsets, strides_of};

/// The fragment whose lanes come from where `source` says.
pub(super) fn assemble<'c, B: Backend<'c>>(
    b: &B,
    lanes: Range<usize>,
    source: impl Fn(usize) -> (B::Fragment, usize),
) -> B::Fragment {
    b.assemble(&lanes.map(source).collect::<SmallVec<_, 4>>())
}

/// The vector whose lanes come from where `source` says.
pub fn gather<'c, B: Backend<'c>>(
    b: &B,
    ty: VectorType,
    source: impl Fn(usize) -> (B::Fragment, usize),
) -> Vector<B::Fragment> {
    let width = natural_width(&ty, b.lengths());
    Vector::build(ty, width, |lanes| assemble(b, lanes, &source))
}

/// The same lanes in fragments of another width.
pub fn regroup<'c, 'v, B: Backend<'c>>(
    b: &B,
    vector: &'v Vector<B::Fragment>,
    width: usize,
) -> Cow<'v, Vector<B::Fragment>> {
    if vector.width == width {
        return Cow::Borrowed(vector);
    }
    Cow::Owned(Vector::build(vector.ty.clone(), width, |lanes| assemble(b, lanes, |lane| vector.pick(lane))))
}

/// Applies an elementwise op to each group of fragments. A scalar operand goes to every group.
pub fn map<'c, B: Backend<'c>>(
    b: &B,
    operands: &[Rc<Vector<B::Fragment>>],
    results: &[VectorType],
    mut apply: impl FnMut(&[B::Fragment]) -> SmallVec<B::Fragment, 2>,
) -> SmallVec<Vector<B::Fragment>, 2> {
    let ty = &results[0];
    let is_spread = |operand: &Vector<_>| operand.ty.shape == ty.shape;
    // Constants change their width for free, so they have no say in it.
    let computed = operands.iter().filter(|operand| is_spread(operand) && !b.is_constant(operand.fragments[0]));
    let width = computed.map(|operand| operand.width).max().unwrap_or_else(|| natural_width(ty, b.lengths()));
    let operands: SmallVec<_, 3> =
        operands.iter().map(|operand| regroup(b, operand, if is_spread(operand) { width } else { 1 })).collect();

    let count = ty.rows() * ty.row_length().div_ceil(width);
    let empty = |ty: &VectorType| Vector { ty: ty.clone(), width, fragments: SmallVec::with_capacity(count) };
    let mut vectors: SmallVec<_, 2> = results.iter().map(empty).collect();
    for position in 0..count {
        let group: SmallVec<_, 3> =
            operands.iter().map(|v| v.fragments[position.min(v.fragments.len() - 1)]).collect();
        for (vector, fragment) in vectors.iter_mut().zip(apply(&group)) {
            vector.fragments.push(fragment);
        }
    }
    vectors
}

/// Applies the elementwise source op with this name.
pub(super) fn compute<'c, B: Backend<'c>>(
    b: &B,
    name: &str,
    operands: &[Rc<Vector<B::Fragment>>],
    ty: VectorType,
) -> Vector<B::Fragment> {
    let element = ty.element;
    map(b, operands, &[ty], |group| [b.compute(name, group, element)].into()).remove(0)
}

/// The vector whose lane at `point` is the source's lane number `base + point · strides`.
pub(super) fn strided<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
    base: usize,
    strides: &[usize],
) -> Vector<B::Fragment> {
    let ty = VectorType::new(source.ty.element, shape);
    let keeps_rows = ty.row_length() == source.ty.row_length() && strides.last() == Some(&1);
    let width = if keeps_rows { source.width } else { natural_width(&ty, b.lengths()) };
    let lanes = offsets(base, shape, strides);
    Vector::build(ty, width, |span| assemble(b, span, |lane| source.pick(lanes[lane])))
}

/// Dimension `i` of the result runs along `dimensions[i]` of the source, or repeats it for `None`.
pub(super) fn permute<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
    dimensions: &[Option<usize>],
) -> Vector<B::Fragment> {
    let own = strides_of(&source.ty.shape);
    let strides: Shape = dimensions.iter().map(|dimension| dimension.map_or(0, |dimension| own[dimension])).collect();
    strided(b, source, shape, 0, &strides)
}

pub(super) fn broadcast<'c, B: Backend<'c>>(
    b: &B,
    source: &Vector<B::Fragment>,
    shape: &[usize],
) -> Vector<B::Fragment> {
    let added = shape.len() - source.ty.shape.len();
    let followed = |dimension: usize| dimension.checked_sub(added).filter(|&own| source.ty.shape[own] != 1);
    permute(b, source, shape, &(0..shape.len()).map(followed).collect::<Vec<_>>())
}

pub(super) fn reshape<'c, B: Backend<'c>>(b: &B, source: &Vector<B::Fragment>, shape: &[usize]) -> Vector<B::Fragment> {
    strided(b, source, shape, 0, &strides_of(shape))
}

/// The lane number of a point whose trailing coordinates may be left out.
pub(super) fn lane_number(ty: &VectorType, point: &[i64]) -> usize {
    point.iter().zip(strides_of(&ty.shape)).map(|(&coordinate, stride)| coordinate as usize * stride).sum()
}

/// Writes `part` over the box of `whole` that starts at lane `base`, touching only those fragments.
pub(super) fn overwrite<'c, B: Backend<'c>>(
    b: &B,
    whole: &mut Vector<B::Fragment>,
    base: usize,
    part: &Vector<B::Fragment>,
) {
    let (length, rank) = (part.ty.row_length(), part.ty.shape.len());
    let strides = strides_of(&whole.ty.shape);
    let row_starts =
        offsets(base, &part.ty.shape[..rank.saturating_sub(1)], &strides[strides.len().saturating_sub(rank)..]);
    for (row, start) in row_starts.into_iter().enumerate() {
        let (written, mut next) = (start..start + length, start);
        while next < written.end {
            let (number, place) = whole.locate(next);
            let (old, first) = (whole.fragments[number], next - place);
            let span = first..first + whole.width.min(whole.ty.row_length() - first % whole.ty.row_length());
            let new = |lane: usize| part.pick(row * length + lane - start);
            whole.fragments[number] = match span.end.min(written.end) - next {
                1 => b.with_lane(old, place, b.assemble(&[new(next)])),
                _ => assemble(
                    b,
                    span.clone(),
                    |lane| if written.contains(&lane) { new(lane) } else { (old, lane - first) },
                ),
            };
            next = span.end;
        }
    }
}

/// `mask` picks among the rows, or lanes, of both vectors. A negative entry is poison.
pub(super) fn shuffle<'c, B: Backend<'c>>(
    b: &B,
    sources: [&Vector<B::Fragment>; 2],
    mask: &[i64],
    ty: VectorType,
) -> Vector<B::Fragment> {
    let (inner, first_lanes) = (ty.lanes() / mask.len(), sources[0].ty.lanes());
    gather(b, ty, |lane| match mask[lane / inner].max(0) as usize * inner + lane % inner {
        lane if lane < first_lanes => sources[0].pick(lane),
        lane => sources[1].pick(lane - first_lanes),
    })
}
