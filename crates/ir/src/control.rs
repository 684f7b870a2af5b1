//! Variables, selections and loops.
//!
//! A value may be used after the construct that defines it, wherever its definition is sure to have
//! run. The emitter carries it out through a variable.
//!
//! ```text
//! b.choose(c, || x + 1, || y)   =>   %v = Variable
//!                                    Selection {
//!                                    ^header:  BranchConditional c -> ^then, ^else
//!                                    ^then:    %sum = IAdd x, 1;  Store %v, %sum;  Branch -> ^merge
//!                                    ^else:    Store %v, y;  Branch -> ^merge
//!                                    ^merge:   Merge
//!                                    }
//!                                    Load %v
//!
//! b.loop_while(&[x], test, step)   =>   Loop {
//!                                       ^entry:       Branch x -> ^header
//!                                       ^header(%i):  BranchConditional test(%i) -> ^body, ^merge
//!                                       ^body:        Branch step(%i) -> ^header
//!                                       ^merge:       Merge
//!                                       }
//! ```

use crate::builder::{Builder, Val, Vals};
use crate::function::{Block, BlockId, Detail, ForeignOp, Function, InstId, Structure};
use crate::opcode::Op;
use crate::types::Ty;
use smallvec::SmallVec;
use spirvify_target::StorageClass;

/// A function's variable for one value, or one for each part of a bundle.
#[derive(Clone, Copy)]
pub struct Variable<'b>(Val<'b>);

impl<'b> Variable<'b> {
    /// A variable that can hold `model`.
    pub fn like(model: Val<'b>) -> Self {
        Self(model.per_part(|_, part| model.b.allocate(part.ty())))
    }

    pub fn new(b: &'b Builder, ty: Ty) -> Self {
        Self(b.allocate(ty))
    }

    pub fn store(self, value: Val<'b>) {
        for (pointer, part) in self.0.parts().into_iter().zip(value.parts()) {
            pointer.store(part);
        }
    }

    pub fn load(self) -> Val<'b> {
        self.0
            .per_part(|_, pointer| pointer.load(pointer.b.module.pointee(pointer.ty())))
    }
}

impl<'b> Val<'b> {
    /// Like [`Val::map_parts`], but a value that is not a bundle does not become one.
    pub fn per_part(self, mut transform: impl FnMut(usize, Self) -> Self) -> Self {
        if self.is_bundle() {
            self.map_parts(transform)
        } else {
            transform(0, self)
        }
    }

    pub fn load(self, pointee: Ty) -> Self {
        self.b.pure(Op::Load, pointee, &[self], Detail::None)
    }

    /// Returns the instruction.
    pub fn store(self, value: Self) -> Self {
        self.b
            .effect(Op::Store, Ty::Void, &[self, value], Detail::None)
    }
}

impl Builder<'_> {
    /// A pointer to new private memory. It is declared in the entry block, so all code sees it.
    pub fn allocate(&self, ty: Ty) -> Val<'_> {
        let variable = self.detached(
            Op::Variable,
            self.module.pointer(ty, StorageClass::Function),
            &[],
            Detail::None,
        );
        self.add_to_entry(variable);
        variable
    }

    /// A variable that gets a constant once, however deep in loops its use is. Also returns that store.
    pub fn allocate_with<'b>(&'b self, constant: Val<'b>) -> (Val<'b>, Val<'b>) {
        let variable = self.allocate(constant.ty());
        let store = self.detached(Op::Store, Ty::Void, &[variable, constant], Detail::None);
        store.keep();
        self.add_to_entry(store);
        (variable, store)
    }

    fn add_to_entry(&self, instruction: Val<'_>) {
        // Once the function's later blocks are being filled, the entry block has its terminator.
        let mut function = self.function.borrow_mut();
        if function
            .later_blocks
            .iter()
            .any(|&block| function.block(block).open)
        {
            function.prologue.push(instruction.id);
        } else {
            function
                .block_mut(Function::ENTRY)
                .instructions
                .push(instruction.id);
        }
    }

    pub fn new_block(&self) -> BlockId {
        self.take_id();
        self.function.borrow_mut().blocks.push(Block::default())
    }

    /// A new block of the function itself.
    pub fn new_top_level_block(&self) -> BlockId {
        let block = self.new_block();
        self.function.borrow_mut().later_blocks.push(block);
        block
    }

    /// Runs `build` at the end of `block`.
    pub fn within<R>(&self, block: BlockId, build: impl FnOnce() -> R) -> R {
        let set_open =
            |open| std::mem::replace(&mut self.function.borrow_mut().block_mut(block).open, open);
        let (outer, was_open) = (self.block.replace(block), set_open(true));
        let result = build();
        self.block.set(outer);
        set_open(was_open);
        result
    }

    fn structured(&self, op: Op, operands: &[Val<'_>], structure: Structure) -> Val<'_> {
        let id = self.function.borrow_mut().structures.push(structure);
        self.effect(op, Ty::Void, operands, Detail::Structure(id))
    }

    /// Ends `from` with a jump to one block, or a choice of two by the first operand.
    fn branch(&self, from: BlockId, operands: &[Val<'_>], to: &[BlockId]) {
        let op = if to.len() == 1 {
            Op::Branch
        } else {
            Op::BranchConditional
        };
        self.within(from, || {
            self.effect(
                op,
                Ty::Void,
                operands,
                Detail::Successors([to[0], to[to.len() - 1]]),
            )
        });
    }

    /// Adds a selection or a loop whose last block is the merge block.
    fn construct_of(&self, op: Op, blocks: SmallVec<BlockId, 4>) {
        self.within(blocks[blocks.len() - 1], || {
            self.effect(Op::Merge, Ty::Void, &[], Detail::None)
        });
        self.structured(
            op,
            &[],
            Structure {
                regions: [blocks].into(),
                ..Structure::default()
            },
        );
    }

    /// Adds a choice between blocks that are filled already.
    pub fn selection(&self, condition: Val<'_>, then: BlockId, otherwise: Option<BlockId>) {
        let (header, merge) = (self.new_block(), self.new_block());
        self.branch(header, &[condition], &[then, otherwise.unwrap_or(merge)]);
        let mut blocks = SmallVec::from([header]);
        for arm in [then].into_iter().chain(otherwise) {
            self.branch(arm, &[], &[merge]);
            blocks.push(arm);
        }
        blocks.push(merge);
        self.construct_of(Op::Selection, blocks);
    }

    /// Runs what `then` builds only if `condition` holds.
    pub fn when(&self, condition: Val<'_>, then: impl FnOnce()) {
        match condition.as_boolean() {
            Some(true) => then(),
            Some(false) => {}
            None => {
                let block = self.new_block();
                self.within(block, then);
                self.selection(condition, block, None);
            }
        }
    }

    /// The value of one of two computations, of which only the chosen one runs.
    pub fn choose<'b>(
        &'b self,
        condition: Val<'b>,
        then: impl FnOnce() -> Val<'b>,
        otherwise: impl FnOnce() -> Val<'b>,
    ) -> Val<'b> {
        if let Some(holds) = condition.as_boolean() {
            return if holds { then() } else { otherwise() };
        }
        let (then_block, else_block) = (self.new_block(), self.new_block());
        let (then_value, else_value) = (
            self.within(then_block, then),
            self.within(else_block, otherwise),
        );
        let result = Variable::like(then_value);
        self.within(then_block, || result.store(then_value));
        self.within(else_block, || result.store(else_value));
        self.selection(condition, then_block, Some(else_block));
        result.load()
    }

    /// The value of `then`, which runs only if `condition` holds, else `otherwise`.
    pub fn choose_or<'b>(
        &'b self,
        condition: Val<'b>,
        then: impl FnOnce() -> Val<'b>,
        otherwise: Val<'b>,
    ) -> Val<'b> {
        if let Some(holds) = condition.as_boolean() {
            return if holds { then() } else { otherwise };
        }
        let result = Variable::like(otherwise);
        result.store(otherwise);
        self.when(condition, || result.store(then()));
        result.load()
    }

    /// A loop over values, which may be bundles. `header` maps them to a condition and the arguments
    /// of `body`, which gives the next values. Returns the values that the last `header` saw.
    pub fn loop_with_arguments<'b>(
        &'b self,
        initial: &[Val<'b>],
        header: impl FnOnce(&[Val<'b>]) -> (Val<'b>, Vals<'b>),
        body: impl FnOnce(&[Val<'b>], &[Val<'b>]) -> Vals<'b>,
    ) -> Vals<'b> {
        let [entry, header_block, body_block, merge] = [(); 4].map(|()| self.new_block());
        let arguments = |block, values: &[Val<'b>]| -> Vals<'b> {
            values
                .iter()
                .map(|value| value.per_part(|_, part| self.add_argument(block, part.ty())))
                .collect()
        };
        let flat = |values: &[Val<'b>]| -> Vals<'b> {
            values.iter().flat_map(|value| value.parts()).collect()
        };

        // The entry block hands the initial values to the header, whose arguments carry them from round to round.
        self.branch(entry, &flat(initial), &[header_block]);
        let carried = arguments(header_block, initial);

        // The body is built while the header is open, so that it can share the header's instructions.
        self.within(header_block, || {
            let (condition, mut passed) = header(&carried);
            let received = arguments(body_block, &passed);
            let next = self.within(body_block, || body(&carried, &received));
            self.branch(body_block, &flat(&next), &[header_block]);
            passed.insert(0, condition);
            self.branch(header_block, &flat(&passed), &[body_block, merge]);
        });
        let test_block = self.split_off_constructs(header_block);
        self.construct_of(
            Op::Loop,
            [entry, header_block]
                .into_iter()
                .chain(test_block)
                .chain([body_block, merge])
                .collect(),
        );
        carried
    }

    /// Moves the code of a loop's header to a block of its own if it has control flow. MLIR's serializer
    /// would split it too, but then names the wrong predecessor in an inner loop's phis.
    fn split_off_constructs(&self, header: BlockId) -> Option<BlockId> {
        let is_construct =
            |&id: &InstId| matches!(self.val(id).op(), Op::Loop | Op::Selection | Op::Foreign);
        let has_construct = self
            .function()
            .block(header)
            .instructions
            .iter()
            .any(is_construct);
        let rest = has_construct.then(|| self.new_block())?;
        let code = std::mem::take(&mut self.function.borrow_mut().block_mut(header).instructions);
        self.function.borrow_mut().block_mut(rest).instructions = code;
        self.branch(header, &[], &[rest]);
        Some(rest)
    }

    /// `while condition(values) { values = body(values) }`.
    pub fn loop_while<'b>(
        &'b self,
        initial: &[Val<'b>],
        condition: impl FnOnce(&[Val<'b>]) -> Val<'b>,
        body: impl FnOnce(&[Val<'b>]) -> Vals<'b>,
    ) -> Vals<'b> {
        self.loop_with_arguments(
            initial,
            |values| (condition(values), Vals::new()),
            |values, _| body(values),
        )
    }

    /// Applies `body` to the values `count` times, giving it the number of rounds so far.
    pub fn repeat<'b>(
        &'b self,
        count: Val<'b>,
        initial: &[Val<'b>],
        body: impl FnOnce(Val<'b>, &[Val<'b>]) -> Vals<'b>,
    ) -> Vals<'b> {
        let start: Vals = [count.literal(0)]
            .into_iter()
            .chain(initial.iter().copied())
            .collect();
        let step = |values: &[Val<'b>]| {
            let mut next = body(values[0], &values[1..]);
            next.insert(0, values[0] + 1);
            next
        };
        self.loop_while(&start, |values| values[0].less(count), step)[1..].into()
    }

    /// An op that the IR does not know, with these operands, results and blocks. Returns its results.
    pub fn foreign(
        &self,
        op: ForeignOp,
        operands: &[Val<'_>],
        results: &[Ty],
        regions: &[Vec<BlockId>],
        successors: &[BlockId],
    ) -> Vals<'_> {
        let structure = Structure {
            regions: regions.iter().map(|blocks| blocks[..].into()).collect(),
            foreign: Some(op),
            successors: successors.into(),
            results: results.into(),
        };
        let op = self.structured(Op::Foreign, operands, structure);
        let mut values = Vals::new();
        for (position, &ty) in (0..).zip(results) {
            values.push(self.append(self.detached(
                Op::ForeignResult,
                ty,
                &[op],
                Detail::Position(position),
            )));
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::module;
    use crate::verify;
    use cranelift_entity::EntityRef;

    #[test]
    fn a_variable_of_a_later_block_comes_before_the_entry_ends() {
        let module = module("base");
        let b = Builder::new(&module);
        let later = b.new_top_level_block();
        b.foreign(ForeignOp::new(0), &[], &[], &[], &[later]);
        b.within(later, || {
            b.allocate(Ty::I32).store(b.index(1));
            b.effect(Op::Return, Ty::Void, &[], Detail::None);
        });
        assert_eq!(verify(&module, &b.function()), Ok(()));
    }
}
