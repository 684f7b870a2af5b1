//! Structuring any graph of `cf` branches, in linear time and with no copies of blocks.
//!
//! A variable holds the position of the block to run next. Blocks follow one another in their
//! [`order`], each under a test of that variable, and a cycle repeats while it points inside:
//!
//! ```text
//! entry; next = head
//! while next in head..exit {
//!     head; if c { body; next = head } else { next = exit }
//! }
//! exit
//! ```
//!
//! A block that nothing can jump past needs no test, and one with a single predecessor goes right
//! into that branch.

use super::order::{self, Node};
use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use crate::convert::parts::{PartLayout, StackSlots, widen_all};
use spirvify_emulate::numbers::{IntPredicate, Num};
use spirvify_ir::{Ty, Val, Vals, Variable};
use spirvify_mlir::{Block, Operation, Region, Type, Value};
use spirvify_target::{Result, limits, refuse};
use std::ops::Range;

/// How deep blocks go into one another's branches.
const BRANCH_DEPTH: usize = 12;

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn branching_region(
        &self,
        region: Region<'c>,
        arguments: Vec<Lowered<'b>>,
        results: &[Type<'c>],
    ) -> Result<Vec<Lowered<'b>>> {
        let nodes = order::of(region);
        if nodes.len() > limits::BLOCKS {
            refuse!(
                "it has over {} blocks; move some into a function",
                limits::BLOCKS
            );
        }
        let of_block = |block: Block<'c>| self.layouts(block.arguments().map(Value::ty));
        let mut layouts = nodes
            .iter()
            .map(|node| of_block(node.block))
            .chain([self.layouts(results.iter().copied())])
            .collect::<Result<Vec<_>>>()?;
        // As in a loop, the region is built again until no memref has a new root.
        loop {
            let start = self.b.size();
            let mut pass = Pass::new(self, &nodes, &mut layouts);
            self.allocations.carrying(&[], || {
                pass.run_block(0, arguments.clone(), 0)
                    .and_then(|()| pass.sequence(1..nodes.len()))
            })?;
            if pass.is_stable {
                return pass.arguments_of(nodes.len());
            }
            self.b.abandon_since(start);
        }
    }
}

/// Where the jumps so far may have gone.
#[derive(Clone, Copy)]
struct Jumps {
    furthest: usize,
    /// The earliest target of a backward jump.
    back_to: Option<usize>,
}

struct Pass<'a, 'b, 'c> {
    l: &'a Lowering<'b, 'c>,
    nodes: &'a [Node<Block<'c>>],
    /// For each block, and then for the region's results.
    layouts: &'a mut [Vec<PartLayout<'b>>],
    stashes: Vec<Option<StackSlots<'b>>>,
    is_done: Vec<bool>,
    next: Variable<'b>,
    jumps: Jumps,
    is_stable: bool,
}

impl<'a, 'b, 'c> Pass<'a, 'b, 'c> {
    fn new(
        l: &'a Lowering<'b, 'c>,
        nodes: &'a [Node<Block<'c>>],
        layouts: &'a mut [Vec<PartLayout<'b>>],
    ) -> Self {
        let (stashes, is_done) = (
            layouts.iter().map(|_| None).collect(),
            vec![false; layouts.len()],
        );
        let (next, jumps) = (
            Variable::new(l.b, Ty::I32),
            Jumps {
                furthest: 0,
                back_to: None,
            },
        );
        Self {
            l,
            nodes,
            layouts,
            stashes,
            is_done,
            next,
            jumps,
            is_stable: true,
        }
    }

    fn sequence(&mut self, positions: Range<usize>) -> Result<()> {
        let mut position = positions.start;
        while position < positions.end {
            match self.nodes[position].cycle_end {
                Some(end) => self.cycle(position..end)?,
                None if self.is_done[position] => {}
                None => self.guarded_block(position)?,
            }
            position = self.nodes[position].cycle_end.unwrap_or(position + 1);
        }
        Ok(())
    }

    fn guarded_block(&mut self, position: usize) -> Result<()> {
        let may_be_skipped = self.jumps.furthest > position || self.jumps.back_to.is_some();
        let condition = if may_be_skipped {
            self.next.load().equals(position)
        } else {
            self.l.b.boolean(true)
        };
        self.when(condition, |pass| {
            let arguments = pass.arguments_of(position)?;
            pass.run_block(position, arguments, 0)
        })
    }

    fn cycle(&mut self, positions: Range<usize>) -> Result<()> {
        let (start, nodes) = (positions.start, self.nodes);
        // A round may begin at a later block if a jump from outside, or a backward one that no inner loop takes, goes there.
        let may_begin = |&position: &usize| {
            let is_forward = |from: &usize| (start..position).contains(from);
            let inner = nodes[position]
                .cycle
                .filter(|&inner| inner > start)
                .and_then(|inner| Some(inner..nodes[inner].cycle_end?));
            !nodes[position].predecessors.iter().all(|from| {
                is_forward(from) || inner.as_ref().is_some_and(|inner| inner.contains(from))
            })
        };
        let inside = Jumps {
            furthest: positions.clone().skip(1).rfind(may_begin).unwrap_or(start),
            back_to: None,
        };
        let outside = std::mem::replace(&mut self.jumps, inside);

        let (l, next, mut outcome) = (self.l, self.next, Ok(()));
        l.b.loop_while(
            &[],
            |_| (next.load() - start).unsigned_less(positions.len()),
            |_| {
                outcome = l.nested(|| {
                    self.guarded_block(start)
                        .and_then(|()| self.sequence(start + 1..positions.end))
                });
                Vals::new()
            },
        );
        let escaped_back = self.jumps.back_to.filter(|&target| target < start);
        self.jumps = Jumps {
            furthest: outside.furthest.max(self.jumps.furthest),
            back_to: outside.back_to.into_iter().chain(escaped_back).min(),
        };
        outcome
    }

    fn when(
        &mut self,
        condition: Val<'b>,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if condition.as_boolean() == Some(true) {
            return then(self);
        }
        let (b, block) = (self.l.b, self.l.b.new_block());
        b.within(block, || then(self))?;
        b.selection(condition, block, None);
        Ok(())
    }

    fn arguments_of(&mut self, position: usize) -> Result<Vec<Lowered<'b>>> {
        if self.stashes[position].is_none() {
            // No jump here has come yet: the region never returns, or only a later block enters this one.
            self.layouts[position]
                .iter_mut()
                .try_for_each(|layout| self.l.give_any_root(layout))?;
        }
        let b = self.l.b;
        let arguments = self.slots(position).load(b);
        self.l.allocations.carry(&arguments);
        Ok(arguments)
    }

    fn slots(&mut self, position: usize) -> &StackSlots<'b> {
        self.stashes[position]
            .get_or_insert_with(|| StackSlots::new(self.l.b, self.layouts[position].clone()))
    }

    /// Lowers a block, and those that only it leads to.
    fn run_block(
        &mut self,
        mut position: usize,
        mut arguments: Vec<Lowered<'b>>,
        depth: usize,
    ) -> Result<()> {
        loop {
            self.is_done[position] = true;
            let terminator = self.l.block(self.nodes[position].block, arguments)?;
            let targets = &self.nodes[position].successors;
            let (exit, here) = (self.nodes.len(), position);
            match &*terminator.name() {
                "cf.br" if self.follows(here, targets[0]) => {
                    (position, arguments) = (targets[0], self.l.operands(terminator)?)
                }
                "cf.br" => return self.jump(here, targets[0], Some(&self.l.operands(terminator)?)),
                "cf.cond_br" => {
                    return self.l.as_origin(terminator, || {
                        self.conditional(here, terminator, targets, depth)
                    });
                }
                "cf.switch" => {
                    return self
                        .l
                        .as_origin(terminator, || self.switch(here, terminator, targets, depth));
                }
                "ub.unreachable" => return self.jump(here, exit, None),
                "func.return" | "gpu.return" | "scf.yield" => {
                    return self.jump(here, exit, Some(&self.l.operands(terminator)?));
                }
                name => refuse!(
                    "one of its blocks ends in '{name}', which is neither a cf branch nor a return; lower it to cf first"
                ),
            }
        }
    }

    /// Whether `to` can go right after `from`, with no jump.
    fn follows(&self, from: usize, to: usize) -> bool {
        let node = &self.nodes[to];
        node.predecessors.len() == 1 && node.cycle == self.nodes[from].cycle
    }

    fn goes_inside(&self, from: usize, to: usize, depth: usize) -> bool {
        depth < BRANCH_DEPTH && self.follows(from, to)
    }

    fn branch(
        &mut self,
        from: usize,
        to: usize,
        operands: &[Value<'c>],
        depth: usize,
    ) -> Result<()> {
        let arguments = self.l.values(operands.iter().copied())?;
        if self.goes_inside(from, to, depth) {
            return self.l.nested(|| self.run_block(to, arguments, depth + 1));
        }
        self.jump(from, to, Some(&arguments))
    }

    fn jump(&mut self, from: usize, to: usize, arguments: Option<&[Lowered<'b>]>) -> Result<()> {
        let position = self.prepare_jump(from, to, arguments);
        self.next.store(position);
        Ok(())
    }

    /// Leaves the arguments for `to`, and returns what `next` must become. A block reads its arguments as it starts,
    /// so it does no harm if the jump is not taken.
    fn prepare_jump(
        &mut self,
        from: usize,
        to: usize,
        arguments: Option<&[Lowered<'b>]>,
    ) -> Val<'b> {
        if let Some(arguments) = arguments {
            let outgrown =
                widen_all(&mut self.layouts[to], arguments) && self.stashes[to].take().is_some();
            self.is_stable &= !outgrown;
            let l = self.l;
            self.slots(to).store(l, arguments);
        }
        if to > from {
            self.jumps.furthest = self.jumps.furthest.max(to);
        } else {
            self.jumps.back_to = self.jumps.back_to.into_iter().chain([to]).min();
        }
        self.l.b.integer(Ty::I32, to as i64)
    }

    fn conditional(
        &mut self,
        from: usize,
        op: Operation<'c>,
        targets: &[usize],
        depth: usize,
    ) -> Result<()> {
        let (b, condition) = (self.l.b, self.l.native(op.operand(0))?);
        if targets[0] != targets[1] && !targets.iter().any(|&to| self.goes_inside(from, to, depth))
        {
            let [if_true, if_false] = [0, 1].map(|side| {
                let arguments = self.l.values(op.operand_group(side + 1));
                arguments.map(|arguments| self.prepare_jump(from, targets[side], Some(&arguments)))
            });
            self.next.store(condition.select(if_true?, if_false?));
            return Ok(());
        }
        let arms = [b.new_block(), b.new_block()];
        for side in 0..2 {
            b.within(arms[side], || {
                self.branch(from, targets[side], &op.operand_group(side + 1), depth)
            })?;
        }
        b.selection(condition, arms[0], Some(arms[1]));
        Ok(())
    }

    fn switch(
        &mut self,
        from: usize,
        op: Operation<'c>,
        targets: &[usize],
        depth: usize,
    ) -> Result<()> {
        let (key, mut words) = (self.l.number(op.operand(0))?, Vec::new());
        op.attribute("case_values")
            .map(|values| values.read_words(&mut words));
        let (operands, counts) = (op.operand_group(2), op.integers("case_operand_segments"));
        let (mut rest, mut is_listed) = (&operands[..], self.l.b.boolean(false));
        for ((&target, count), value) in targets[1..]
            .iter()
            .zip(counts)
            .zip(words.chunks(key.element.words()).cycle())
        {
            // The first of equal cases wins.
            let matches = key.compare(
                IntPredicate::Eq,
                Num::constant(self.l.b, key.element, value),
            ) & !is_listed;
            let operands = rest
                .split_off(..count as usize)
                .expect("an operand for each");
            self.when(matches, |pass| pass.branch(from, target, operands, depth))?;
            is_listed = is_listed | matches;
        }
        self.when(!is_listed, |pass| {
            pass.branch(from, targets[0], &op.operand_group(1), depth)
        })
    }
}
