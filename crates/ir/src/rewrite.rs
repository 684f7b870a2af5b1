//! Copying a finished function with some types and instructions replaced. Its control flow stays as it is.
//!
//! ```text
//! a rewrite that keeps an i16 in an i32:
//!
//! ^entry(%x: i16):              ^entry(%x: i32):
//!   %1 = IAdd %x, %x      =>      %1 = IAdd %x, %x
//!   ReturnValue %1                %2 = BitwiseAnd %1, 65535
//!                                 ReturnValue %2
//! ```

use crate::builder::{Builder, Val, Vals};
use crate::function::{Block, BlockId, Detail, Function, Instruction};
use crate::module::Module;
use crate::opcode::Op;
use crate::types::Ty;
use cranelift_entity::EntityRef;

pub trait Rewrite {
    /// The type that stands for `ty` in the copy.
    fn ty(&self, module: &Module, ty: Ty) -> Ty;

    /// Builds what stands for an instruction of `source`, from what stands for its operands. After `None`,
    /// the instruction is copied with its new type.
    ///
    /// It may be in a loop's header, so control flow must go into a [routine](Builder::routine).
    fn replace<'b>(
        &self,
        b: &'b Builder<'b>,
        source: &Function,
        instruction: &Instruction,
        operands: &[Val<'b>],
    ) -> Option<Val<'b>>;
}

impl Module<'_> {
    /// Rewrites `functions` and the module's routines. One in which no type changes is left alone.
    ///
    /// Stops early if the module outgrows its limit, which [`Module::size`] then shows.
    pub fn rewrite<'f>(
        &self,
        rewrite: &dyn Rewrite,
        functions: impl IntoIterator<Item = &'f mut Function>,
    ) {
        // Each routine goes back after those that its replacements add, since it calls them.
        for mut routine in self.routines.take() {
            rewrite_function(self, rewrite, &mut routine.function);
            routine.result = rewrite.ty(self, routine.result);
            self.routines.borrow_mut().push(routine);
        }
        for function in functions {
            rewrite_function(self, rewrite, function);
        }
    }
}

fn rewrite_function(module: &Module, rewrite: &dyn Rewrite, function: &mut Function) {
    let keeps_type = |it: &Instruction| rewrite.ty(module, it.ty) == it.ty;
    if function.instructions.values().all(keeps_type) {
        return;
    }
    let b = Builder::new(module);
    let copy = || {
        let mut copier = Copier {
            b: &b,
            rewrite,
            source: function,
            live: function.liveness(),
            values: vec![None; function.instruction_count()],
        };
        copier.function();
    };
    if b.within_limit(copy).is_ok() {
        *function = b.finish();
    }
}

struct Copier<'a, 'b> {
    b: &'b Builder<'b>,
    rewrite: &'a dyn Rewrite,
    source: &'a Function,
    live: Vec<bool>,
    /// What stands for each value of the source.
    values: Vec<Option<Val<'b>>>,
}

impl<'b> Copier<'_, 'b> {
    fn function(&mut self) {
        let (b, source) = (self.b, self.source);

        // Blocks and structures keep their ids, so branches and constructs can be copied as they are.
        {
            let mut copy = b.function.borrow_mut();
            for _ in 1..source.block_count() {
                copy.blocks.push(Block::default());
            }
            copy.later_blocks.clone_from(&source.later_blocks);
            copy.structures.clone_from(&source.structures);
            for structure in copy.structures.values_mut() {
                for ty in &mut structure.results {
                    *ty = self.rewrite.ty(b.module, *ty);
                }
            }
        }

        // A branch may come before the block that it goes to, so all arguments are made first.
        for (id, block) in source.blocks.iter() {
            for &argument in &block.arguments {
                let instruction = source.get(argument);
                b.set_origin(instruction.origin);
                let ty = self.rewrite.ty(b.module, instruction.ty);
                self.values[argument.index()] = Some(b.add_argument(id, ty));
            }
        }

        for block in source.top_level_blocks() {
            self.block(block);
        }
    }

    /// Goes through the code in the order in which it is emitted, where each value comes before its uses.
    fn block(&mut self, block: BlockId) {
        let (b, source) = (self.b, self.source);
        b.within(block, || {
            for id in source.code_of(block) {
                if self.live[id.index()] {
                    self.values[id.index()] = Some(self.instruction(source.get(id)));
                }
            }
        });
    }

    fn instruction(&mut self, instruction: &Instruction) -> Val<'b> {
        let (b, source) = (self.b, self.source);
        let mut operands = Vals::new();
        for id in source.operands_of(instruction) {
            operands.push(self.values[id.index()].expect("a value comes before its uses"));
        }

        b.set_origin(instruction.origin);
        let replacement = self.rewrite.replace(b, source, instruction, &operands);
        let value = replacement.unwrap_or_else(|| self.copy(instruction, &operands));
        if instruction.keep {
            value.keep();
        }

        if let Detail::Structure(id) = instruction.detail {
            for &inner in source.structure(id).regions.iter().flatten() {
                self.block(inner);
            }
        }
        value
    }

    fn copy(&self, instruction: &Instruction, operands: &[Val<'b>]) -> Val<'b> {
        let b = self.b;
        let ty = self.rewrite.ty(b.module, instruction.ty);
        let words = self.source.words_of(instruction);
        if matches!(instruction.op, Op::Constant | Op::Undef) {
            return b.constant_here(ty, words);
        }
        let detail = match instruction.detail {
            Detail::Words(..) => b.function.borrow_mut().add_words(words.iter().copied()),
            other => other,
        };
        b.append(b.detached(instruction.op, ty, operands, detail))
    }
}
