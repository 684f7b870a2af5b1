//! What the vector logic needs from the pass that it runs in.

use super::Vector;
use spirvify_emulate::numbers::{Combiner, IntPredicate};
use spirvify_mlir::{Operation, Value};
use spirvify_target::Result;
use spirvify_types::{Element, Shape, VectorType};
use std::rc::Rc;

/// Operations on fragments: scalars, and vectors of a legal length.
pub trait Backend<'c> {
    type Fragment: Copy + PartialEq;
    type Buffer;

    /// The legal lengths, longest first.
    fn lengths(&self) -> &'static [usize];
    fn index_width(&self) -> u32;

    /// What a source value has become. A scalar is a vector of rank 0.
    fn vector(&self, value: Value<'c>) -> Result<Rc<Vector<Self::Fragment>>>;
    /// Like [`Self::vector`], but unshared if `user` is the last to need it, so that it can change in place.
    fn vector_to_update(
        &self,
        value: Value<'c>,
        user: Operation<'c>,
    ) -> Result<Rc<Vector<Self::Fragment>>>;
    fn type_of(&self, value: Value<'c>) -> Result<VectorType>;
    fn buffer(&self, value: Value<'c>) -> Result<Self::Buffer>;

    /// [`Element::words`] words for each lane.
    fn constant(&self, element: Element, words: &[u64]) -> Self::Fragment;
    fn undefined(&self, element: Element, lanes: usize) -> Self::Fragment;
    /// Whether taking this apart is free.
    fn is_constant(&self, fragment: Self::Fragment) -> bool;
    /// The value of a constant whose lanes are all the same.
    fn as_integer(&self, fragment: Self::Fragment) -> Option<i64>;

    /// The given lanes of the given fragments.
    fn assemble(&self, picks: &[(Self::Fragment, usize)]) -> Self::Fragment;
    /// The fragment with one lane replaced.
    fn with_lane(
        &self,
        fragment: Self::Fragment,
        lane: usize,
        scalar: Self::Fragment,
    ) -> Self::Fragment;
    /// The lane at a position that is known only at run time, and lies within the fragment.
    fn lane_at(&self, fragment: Self::Fragment, position: Self::Fragment) -> Self::Fragment;
    fn with_lane_at(
        &self,
        fragment: Self::Fragment,
        position: Self::Fragment,
        scalar: Self::Fragment,
    ) -> Self::Fragment;
    /// All lanes as scalars.
    fn scalars(&self, fragment: Self::Fragment, lanes: usize) -> Vec<Self::Fragment> {
        (0..lanes)
            .map(|lane| self.assemble(&[(fragment, lane)]))
            .collect()
    }

    /// The elementwise source op with this name.
    fn compute(&self, name: &str, operands: &[Self::Fragment], result: Element) -> Self::Fragment;
    fn compare(
        &self,
        predicate: IntPredicate,
        left: Self::Fragment,
        right: Self::Fragment,
    ) -> Self::Fragment;
    /// The same bits as another number of lanes, if one op does that.
    fn reinterpret(
        &self,
        fragment: Self::Fragment,
        to: Element,
        lanes: usize,
    ) -> Option<Self::Fragment>;

    /// Combines `start` with each lane in turn.
    fn reduce(
        &self,
        how: Combiner,
        fragment: Self::Fragment,
        start: Option<Self::Fragment>,
    ) -> Self::Fragment;
    /// Combines the lanes in any order, if one op does that.
    fn reduce_at_once(&self, how: Combiner, fragment: Self::Fragment) -> Option<Self::Fragment>;
    /// Whether the current op's floats may be combined in any order.
    fn may_reorder(&self) -> bool;

    /// Only the chosen side runs.
    fn choose(
        &self,
        condition: Self::Fragment,
        then: &dyn Fn() -> Self::Fragment,
        otherwise: Self::Fragment,
    ) -> Self::Fragment;
    /// Runs `then` only if the condition holds.
    fn when(&self, condition: Self::Fragment, then: &dyn Fn());

    /// The shape of a buffer's elements. They take further indices, after the buffer's own.
    fn element_shape(&self, buffer: &Self::Buffer) -> Shape;
    fn size(&self, buffer: &Self::Buffer, dimension: usize) -> Self::Fragment;
    /// Neighbours along the last dimension.
    fn load(
        &self,
        buffer: &Self::Buffer,
        indices: &[Self::Fragment],
        lanes: usize,
    ) -> Self::Fragment;
    fn store(&self, buffer: &Self::Buffer, indices: &[Self::Fragment], fragment: Self::Fragment);
    /// `index + offset`.
    fn advance(&self, index: Self::Fragment, offset: usize) -> Self::Fragment;

    fn scalar(&self, value: Value<'c>) -> Result<Self::Fragment> {
        Ok(self.lane(&*self.vector(value)?, 0))
    }

    fn lane(&self, vector: &Vector<Self::Fragment>, lane: usize) -> Self::Fragment {
        self.assemble(&[vector.pick(lane)])
    }

    fn splat(&self, scalar: Self::Fragment, lanes: usize) -> Self::Fragment {
        self.assemble(&[(scalar, 0); 16][..lanes])
    }

    /// An integer constant with these small, non-negative lanes.
    fn integers(&self, element: Element, lanes: impl IntoIterator<Item = usize>) -> Self::Fragment {
        let words =
            |lane| std::iter::once(lane as u64).chain(std::iter::repeat_n(0, element.words() - 1));
        self.constant(
            element,
            &lanes
                .into_iter()
                .flat_map(words)
                .collect::<smallvec::SmallVec<_, 4>>(),
        )
    }

    fn index(&self, value: usize) -> Self::Fragment {
        self.integers(Element::Index, [value])
    }

    fn combine(
        &self,
        how: Combiner,
        element: Element,
        left: Self::Fragment,
        right: Self::Fragment,
    ) -> Self::Fragment {
        self.compute(how.op_name(element), &[left, right], element)
    }

    /// A condition of `None` always holds.
    fn select(
        &self,
        condition: Option<Self::Fragment>,
        if_true: Self::Fragment,
        if_false: Self::Fragment,
        element: Element,
    ) -> Self::Fragment {
        condition.map_or(if_true, |condition| {
            self.compute("arith.select", &[condition, if_true, if_false], element)
        })
    }

    /// The conjunction of two conditions, without those that are known to hold. `None` always holds.
    fn both(
        &self,
        first: Option<Self::Fragment>,
        second: Option<Self::Fragment>,
    ) -> Option<Self::Fragment> {
        let doubtful = [first, second]
            .into_iter()
            .flatten()
            .filter(|&condition| self.as_integer(condition).is_none_or(|known| known == 0));
        doubtful.reduce(|a, b| self.combine(Combiner::And, Element::BOOL, a, b))
    }
}
