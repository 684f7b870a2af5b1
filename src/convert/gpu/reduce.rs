//! `gpu.subgroup_reduce` and `gpu.all_reduce`.

use super::exchange::ExchangeBuffer;
use super::group_op::Group;
use crate::analysis::launches::lanes_spanned;
use crate::convert::lowering::Lowering;
use spirv::{BuiltIn, Scope};
use spirvify_emulate::numbers::{Combiner, Num};
use spirvify_ir::{Ty, Val};
use spirvify_mlir::{Attribute, Operation};
use spirvify_target::{Result, refuse};

fn combiner_of(op: Operation<'_>) -> Option<Combiner> {
    Combiner::from_keyword(&op.attribute("op")?.case())
}

/// The lanes that reduce together: `size` of them, `stride` apart. Both are powers of two.
#[derive(Clone, Copy)]
pub struct Cluster {
    size: u32,
    stride: u32,
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn subgroup_reduce(&self, op: Operation<'c>) -> Result<()> {
        let number = |name| {
            op.attribute(name)
                .and_then(Attribute::as_integer)
                .map(|number| number as u32)
        };
        let cluster = number("cluster_size").map(|size| Cluster {
            size,
            stride: number("cluster_stride").unwrap_or(1),
        });
        self.check_width(lanes_spanned(op))?;
        let how = combiner_of(op).expect("the op has a kind");
        self.define(
            op,
            self.map_fragments(op.operand(0), |value| {
                self.reduce_in_subgroup(how, cluster, value)
            })?,
        )
    }

    pub(super) fn check_width(&self, lanes: Option<i64>) -> Result<()> {
        let subgroup = self.b.target().limits.subgroup_size;
        if let Some(lanes) = lanes.filter(|&lanes| lanes > subgroup.into()) {
            refuse!(
                "it spans {lanes} lanes, but the target's subgroup_size is {subgroup}; raise that in its resource_limits, or use workgroup memory"
            );
        }
        Ok(())
    }

    pub(super) fn reduce_in_subgroup(
        &self,
        how: Combiner,
        cluster: Option<Cluster>,
        value: Num<'b>,
    ) -> Result<Num<'b>> {
        let group = Group {
            scope: Scope::Subgroup,
            cluster: cluster.map(|cluster| cluster.size),
        };
        let are_neighbours = cluster.is_none_or(|cluster| cluster.stride == 1);
        match are_neighbours
            .then(|| self.group_reduction(group, how, value))
            .flatten()
        {
            Some(reduced) => Ok(reduced),
            None => self.reduce_through_memory(how, cluster, value),
        }
    }

    /// Lanes that are not active cannot say so, so the active ones first mark all as absent and then
    /// themselves as present. Each combines the same values in the same order, and gets the same result.
    fn reduce_through_memory(
        &self,
        how: Combiner,
        cluster: Option<Cluster>,
        value: Num<'b>,
    ) -> Result<Num<'b>> {
        let (lane, base, buffer) = (
            self.lane()?,
            self.first_slot()?,
            ExchangeBuffer::new(self, Scope::Subgroup, value)?,
        );
        let (first, stride, count) = match cluster {
            Some(Cluster { size, stride }) => (
                base + (lane & !((size - 1) * stride)),
                stride,
                lane.literal(size),
            ),
            None => (base, 1, self.subgroup_size()?),
        };
        let presence = ExchangeBuffer::named("present", self, Scope::Subgroup, lane.into())?;
        self.b.repeat(count, &[], |position, none| {
            presence.write(first + position * stride, lane.literal(0).into());
            none.into()
        });
        buffer.synchronize();
        presence.write(base + lane, lane.literal(1).into());
        buffer.write(base + lane, value);
        buffer.synchronize();
        let total = self.b.repeat(
            count,
            &[value.val, self.b.boolean(false)],
            |position, so_far| {
                let (slot, (total, has_begun)) = (
                    first + position * stride,
                    (value.with(so_far[0]), so_far[1]),
                );
                let (term, is_present) = (buffer.read(slot), presence.read(slot).val.differs(0));
                let next = has_begun.select(how.apply(total, term).val, term.val);
                [is_present.select(next, total.val), has_begun | is_present].into()
            },
        );
        buffer.synchronize();
        Ok(value.with(total[0]))
    }

    pub(super) fn all_reduce(&self, op: Operation<'c>) -> Result<()> {
        let value = self.number(op.operand(0))?;
        let Some(how) = combiner_of(op) else {
            let combine = |left: Num<'b>, right: Num<'b>| {
                Ok(self.region(
                    op.region(0),
                    vec![left.into(), right.into()],
                    &[op.result(0).ty()],
                )?[0]
                    .scalar())
            };
            return self.define(op, self.reduce_by_tree(value, &combine)?);
        };
        // Neither API allows a wider scope than the subgroup, though upstream emits one for OpenCL.
        let is_wide = self.batch.options.workgroup_scope && self.b.flavor().has_addresses;
        let scope = if is_wide {
            Scope::Workgroup
        } else {
            Scope::Subgroup
        };
        let total = match self.group_reduction(Group::whole(scope), how, value) {
            Some(partial) if scope == Scope::Subgroup => self.combine_subgroups(how, partial)?,
            Some(total) => total,
            None => self.reduce_by_tree(value, &|left, right| Ok(how.apply(left, right)))?,
        };
        self.define(op, total)
    }

    fn combine_subgroups(&self, how: Combiner, partial: Num<'b>) -> Result<Num<'b>> {
        let (own, count) = (
            self.subgroup_number(BuiltIn::SubgroupId)?,
            self.subgroup_number(BuiltIn::NumSubgroups)?,
        );
        let buffer = ExchangeBuffer::new(self, Scope::Workgroup, partial)?;
        self.b
            .when(self.lane()?.equals(0), || buffer.write(own, partial));
        buffer.synchronize();
        let total = self.b.repeat(
            count - 1,
            &[buffer.read(own.literal(0)).val],
            |position, so_far| {
                [
                    how.apply(partial.with(so_far[0]), buffer.read(position + 1))
                        .val,
                ]
                .into()
            },
        );
        buffer.synchronize();
        Ok(partial.with(total[0]))
    }

    /// Neighbours are combined, then pairs, and so on. That keeps their order, so `combine` need not commute.
    fn reduce_by_tree(
        &self,
        value: Num<'b>,
        combine: &dyn Fn(Num<'b>, Num<'b>) -> Result<Num<'b>>,
    ) -> Result<Num<'b>> {
        let ((own, count), buffer) = (
            self.place_in_workgroup()?,
            ExchangeBuffer::new(self, Scope::Workgroup, value)?,
        );
        buffer.write(own, value);
        buffer.synchronize();
        let mut outcome = Ok(());
        let round = |distance: &[Val<'b>]| {
            let (other, doubled) = (own + distance[0], distance[0] * 2);
            self.b
                .when((own & (doubled - 1)).equals(0) & other.less(count), || {
                    outcome = combine(buffer.read(own), buffer.read(other))
                        .map(|both| buffer.write(own, both));
                });
            buffer.synchronize();
            [doubled].into()
        };
        self.b.loop_while(
            &[self.b.integer(Ty::I32, 1)],
            |distance| distance[0].less(count),
            round,
        );
        let total = buffer.read(own.literal(0));
        buffer.synchronize();
        outcome.map(|()| total)
    }
}
