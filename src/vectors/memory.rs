//! Loads and stores of vectors. A lane that is masked off or out of bounds touches no memory.
//!
//! ```text
//! vector.load %m[%i] : vector<6xf32>    ->    3 lanes from %m[%i], and 3 from %m[%i + 3]
//! the same with a mask                  ->    for each lane k:  if mask[k] { load %m[%i + k] } else { fallback[k] }
//! ```

use super::rearrange::assemble;
use super::shape::point_of;
use super::vector::natural_width;
use super::{Backend, Vector};
use smallvec::SmallVec;
use spirvify_emulate::numbers::{Combiner, IntPredicate};
use spirvify_types::{Element, Shape, VectorType};
use std::ops::Range;

type Indices<F> = SmallVec<F, 4>;
/// Lanes, and the condition under which they are accessed.
type Run<F> = (Range<usize>, Option<F>);

/// Where in a buffer each lane of a vector lies, and whether it is accessed.
pub(super) struct Access<'a, 'c, B: Backend<'c>> {
    b: &'a B,
    buffer: &'a B::Buffer,
    shape: Shape,
    /// The indices of the first lane.
    start: Indices<B::Fragment>,
    /// The dimension of the buffer that each of the vector's runs along.
    pub dimensions: Shape,
    /// The vector's dimensions that may run past the end of the buffer.
    pub checked: Shape,
    pub mask: Option<&'a Vector<B::Fragment>>,
    /// For each lane, a distance along the last dimension, which replaces its coordinates.
    pub distances: Option<Vec<B::Fragment>>,
}

impl<'a, 'c, B: Backend<'c>> Access<'a, 'c, B> {
    /// All lanes, along the buffer's last dimensions.
    pub fn new(b: &'a B, buffer: &'a B::Buffer, indices: &[B::Fragment], shape: &[usize]) -> Self {
        let start: Indices<_> = indices
            .iter()
            .copied()
            .chain(b.element_shape(buffer).iter().map(|_| b.index(0)))
            .collect();
        // A vector may have more dimensions than the buffer if the extra ones have one lane.
        let shape = Shape::from(&shape[shape.len().saturating_sub(start.len())..]);
        let dimensions = (start.len() - shape.len()..start.len()).collect();
        Self {
            b,
            buffer,
            shape,
            start,
            dimensions,
            checked: Shape::new(),
            mask: None,
            distances: None,
        }
    }

    /// Where a lane lies in the buffer.
    fn indices(&self, lane: usize) -> Indices<B::Fragment> {
        let mut indices = self.start.clone();
        if let (Some(distances), Some(last)) = (&self.distances, indices.last_mut()) {
            *last = self
                .b
                .combine(Combiner::Add, Element::Index, *last, distances[lane]);
            return indices;
        }
        for (&dimension, coordinate) in self.dimensions.iter().zip(point_of(lane, &self.shape)) {
            indices[dimension] = self.b.advance(indices[dimension], coordinate);
        }
        indices
    }

    /// `None` if the lane is always accessed.
    fn condition(&self, lane: usize) -> Option<B::Fragment> {
        let b = self.b;
        let is_on = self.mask.map(|mask| b.lane(mask, lane));
        let mut condition = None;
        for &own in &self.checked {
            let dimension = self.dimensions[own];
            let is_inside = b.compare(
                IntPredicate::Ult,
                self.indices(lane)[dimension],
                b.size(self.buffer, dimension),
            );
            condition = b.both(condition, Some(is_inside));
        }
        b.both(condition, is_on)
    }

    /// Cuts a fragment's lanes into runs of neighbours with one condition.
    fn runs(&self, span: Range<usize>) -> SmallVec<Run<B::Fragment>, 4> {
        let conditions: SmallVec<_, 4> = span.clone().map(|lane| self.condition(lane)).collect();
        let are_neighbours = self.distances.is_none()
            && self
                .dimensions
                .last()
                .is_some_and(|&last| last + 1 == self.start.len());
        if are_neighbours
            && conditions
                .iter()
                .all(|condition| *condition == conditions[0])
        {
            return [(span, conditions[0])].into();
        }
        span.map(|lane| lane..lane + 1).zip(conditions).collect()
    }

    /// `fallback` gives the lanes that are not read.
    pub fn read(
        &self,
        ty: VectorType,
        fallback: impl Fn(usize) -> (B::Fragment, usize),
    ) -> Vector<B::Fragment> {
        let (b, width) = (self.b, natural_width(&ty, self.b.lengths()));
        Vector::build(ty, width, |span| {
            let mut picks = SmallVec::<_, 4>::new();
            for (run, condition) in self.runs(span) {
                let indices = self.indices(run.start);
                let load = || b.load(self.buffer, &indices, run.len());
                let fragment = match condition {
                    Some(holds) => b.choose(holds, &load, assemble(b, run.clone(), &fallback)),
                    None => load(),
                };
                picks.extend((0..run.len()).map(|lane| (fragment, lane)));
            }
            b.assemble(&picks)
        })
    }

    pub fn write(&self, vector: &Vector<B::Fragment>) {
        for (run, condition) in vector.spans().flat_map(|span| self.runs(span)) {
            let (indices, fragment) = (
                self.indices(run.start),
                assemble(self.b, run, |lane| vector.pick(lane)),
            );
            let store = || self.b.store(self.buffer, &indices, fragment);
            match condition {
                Some(holds) => self.b.when(holds, &store),
                None => store(),
            }
        }
    }
}

/// A whole vector, or one element of a buffer of vectors.
pub fn load<'c, B: Backend<'c>>(
    b: &B,
    buffer: &B::Buffer,
    indices: &[B::Fragment],
    ty: VectorType,
) -> Vector<B::Fragment> {
    Access::new(b, buffer, indices, &ty.shape).read(ty, |_| unreachable!("every lane is read"))
}

pub fn store<'c, B: Backend<'c>>(
    b: &B,
    buffer: &B::Buffer,
    indices: &[B::Fragment],
    vector: &Vector<B::Fragment>,
) {
    Access::new(b, buffer, indices, &vector.ty.shape).write(vector);
}

/// For each lane, how many lanes before it are on.
pub(super) fn running_counts<'c, B: Backend<'c>>(
    b: &B,
    mask: &Vector<B::Fragment>,
) -> Vec<B::Fragment> {
    let (mut counts, mut count) = (Vec::new(), b.index(0));
    for lane in 0..mask.ty.lanes() {
        counts.push(count);
        let step = b.select(
            Some(b.lane(mask, lane)),
            b.index(1),
            b.index(0),
            Element::Index,
        );
        count = b.combine(Combiner::Add, Element::Index, count, step);
    }
    counts
}
