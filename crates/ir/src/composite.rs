//! Taking vectors and structs apart and putting them together. A bundle is handled part by part.
//!
//! ```text
//! assemble [(v, 0), (v, 1)], all of v   =>   v
//! assemble [(v, 1), (w, 0)]             =>   VectorShuffle v, w [1, 2]
//! assemble [(x, 0), (y, 0)], scalars    =>   CompositeConstruct x, y
//! lane 1 of that                        =>   y
//! ```

use crate::builder::{Builder, Lanes, Val, Vals};
use crate::function::Detail;
use crate::opcode::Op;
use crate::types::Ty;
use smallvec::SmallVec;

/// A vector, or a scalar, and one of its lanes.
pub type Pick<'b> = (Val<'b>, usize);

impl<'b> Val<'b> {
    /// A bundle of what `transform` makes of each part and its position.
    pub fn map_parts(self, mut transform: impl FnMut(usize, Self) -> Self) -> Self {
        let parts = self.parts().into_iter().enumerate();
        self.b.bundle(
            &parts
                .map(|(position, part)| transform(position, part))
                .collect::<Vals>(),
        )
    }

    pub fn lane(self, lane: usize) -> Self {
        if self.lanes() == 1 {
            return self;
        }
        match self.op() {
            Op::Bundle => self.map_parts(|_, part| part.lane(lane)),
            Op::CompositeConstruct => self.operand(lane),
            Op::Undef => self.b.undefined(self.ty().with_lanes(1)),
            Op::Constant => self.b.uniform(
                self.ty().with_lanes(1),
                self.constant_lanes().expect("a constant")[lane],
            ),
            _ => self.b.shared(
                Op::CompositeExtract,
                self.ty().with_lanes(1),
                &[self],
                Detail::Position(lane as u32),
            ),
        }
    }

    pub fn member(self, position: usize, ty: Ty) -> Self {
        self.b.pure(
            Op::CompositeExtract,
            ty,
            &[self],
            Detail::Position(position as u32),
        )
    }

    pub fn with_lane(self, lane: usize, scalar: Self) -> Self {
        if self.lanes() == 1 {
            return scalar;
        }
        if self.is_bundle() {
            return self.map_parts(|position, part| part.with_lane(lane, scalar.operand(position)));
        }
        self.b.pure(
            Op::CompositeInsert,
            self.ty(),
            &[scalar, self],
            Detail::Position(lane as u32),
        )
    }

    /// The lane at a position that is known only at run time.
    pub fn lane_at(self, position: Self) -> Self {
        match self.lanes() {
            1 => self,
            _ if self.is_bundle() => self.map_parts(|_, part| part.lane_at(position)),
            _ => self.b.pure(
                Op::VectorExtractDynamic,
                self.ty().with_lanes(1),
                &[self, self.clamp_lane(position)],
                Detail::None,
            ),
        }
    }

    pub fn with_lane_at(self, position: Self, scalar: Self) -> Self {
        match self.lanes() {
            1 => scalar,
            _ if self.is_bundle() => {
                self.map_parts(|i, part| part.with_lane_at(position, scalar.operand(i)))
            }
            _ => self.b.pure(
                Op::VectorInsertDynamic,
                self.ty(),
                &[self, scalar, self.clamp_lane(position)],
                Detail::None,
            ),
        }
    }

    /// A position past the end gives poison in MLIR, but is undefined behaviour in SPIR-V.
    fn clamp_lane(self, position: Self) -> Self {
        let (range, last) = (position.range(), self.lanes() - 1);
        if *range.start() >= 0 && *range.end() <= last as i64 {
            position
        } else {
            self.b.sharing(|| position.unsigned_min(last))
        }
    }

    /// This scalar in each of `lanes` lanes.
    pub fn splat(self, lanes: usize) -> Self {
        if lanes == 1 {
            return self;
        }
        if self.is_bundle() {
            return self.map_parts(|_, part| part.splat(lanes));
        }
        let ty = self.ty().with_lanes(lanes);
        self.b.once(Op::CompositeConstruct, ty, self, || {
            match self.uniform_bits() {
                Some(bits) => self.b.constant_here(ty, &[bits; 16][..lanes]),
                None => self.b.construct(ty, &[self; 16][..lanes]),
            }
        })
    }
}

impl Builder<'_> {
    /// A vector of the picked lanes, in as few instructions as it takes.
    pub fn assemble<'b>(&'b self, picks: &[Pick<'b>]) -> Val<'b> {
        let (first, first_lane) = picks[0];
        if picks.len() == 1 {
            return first.lane(first_lane);
        }
        // All the lanes of one vector, in order, are that vector.
        if first.lanes() == picks.len()
            && picks
                .iter()
                .enumerate()
                .all(|(lane, &pick)| pick == (first, lane))
        {
            return first;
        }
        if first.is_bundle() {
            let part_picks = |position| {
                picks
                    .iter()
                    .map(move |&(bundle, lane)| (bundle.operand(position), lane))
            };
            return first.map_parts(|position, _| {
                self.assemble(&part_picks(position).collect::<SmallVec<_, 4>>())
            });
        }
        if picks.iter().all(|&pick| pick == picks[0]) {
            return first.lane(first_lane).splat(picks.len());
        }
        self.shuffle(picks).unwrap_or_else(|| {
            let lanes: Vals = picks
                .iter()
                .map(|&(vector, lane)| vector.lane(lane))
                .collect();
            self.construct(first.ty().with_lanes(picks.len()), &lanes)
        })
    }

    /// One shuffle, if the lanes come from two vectors whose lanes are not at hand anyway.
    fn shuffle<'b>(&'b self, picks: &[Pick<'b>]) -> Option<Val<'b>> {
        let other = picks
            .iter()
            .map(|pick| pick.0)
            .find(|&vector| vector != picks[0].0)
            .unwrap_or(picks[0].0);
        let mut sources = [picks[0].0, other];
        sources.sort_by_key(|vector| vector.id);
        let at_hand = |vector: &Val| {
            matches!(
                vector.op(),
                Op::CompositeConstruct | Op::Constant | Op::Undef
            )
        };
        if sources.iter().any(|vector| vector.lanes() == 1) || sources.iter().all(at_hand) {
            return None;
        }
        // A shuffle numbers the lanes of both vectors in one row. A lane of a third vector rules it out.
        let component = |&(vector, lane): &Pick| {
            let source = sources.iter().position(|&source| source == vector)?;
            Some((source * sources[0].lanes() + lane) as u64)
        };
        let components: Lanes = picks.iter().map(component).collect::<Option<_>>()?;
        let detail = self.function.borrow_mut().add_words(components);
        let shuffle = self.detached(
            Op::VectorShuffle,
            sources[0].ty().with_lanes(picks.len()),
            &sources,
            detail,
        );
        Some(self.append(shuffle))
    }

    /// A vector of scalars, or a struct of members.
    pub fn construct<'b>(&'b self, ty: Ty, members: &[Val<'b>]) -> Val<'b> {
        if matches!(ty, Ty::Number(..)) {
            if members.iter().all(|member| member.op() == Op::Undef) {
                return self.undefined(ty);
            }
            if let Some(lanes) = members
                .iter()
                .map(|member| member.uniform_bits())
                .collect::<Option<Lanes>>()
            {
                return self.constant(ty, &lanes);
            }
        }
        self.append(self.detached(Op::CompositeConstruct, ty, members, Detail::None))
    }
}
