//! The tables that hold a function between the builder and the emitter.

use super::{Op, Symbol, Ty};
use smallvec::SmallVec;

/// An instruction, and the value that it defines. Operands have lower ids than their users.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Id(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BlockId(pub(super) u32);

/// What an instruction holds besides its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Detail {
    None,
    /// The driver may not fuse, reorder or drop this float operation.
    Exact,
    /// A lane, a member or a result.
    Position(u32),
    /// A constant's lanes or a shuffle's components: a start and a length in `Function::words`.
    Words(u32, u32),
    Symbol(Symbol),
    /// From [`Module::attributes`](super::Module::attributes).
    Attributes(u32),
    /// Where a branch goes if its condition holds, and if not. An unconditional one has the same block twice.
    Successors([BlockId; 2]),
    /// An entry of `Function::structures`.
    Structure(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub op: Op,
    /// Emit this even when nothing uses it.
    pub keep: bool,
    pub ty: Ty,
    pub first_operand: u32,
    pub operand_count: u32,
    pub detail: Detail,
    /// Which source op this comes from.
    pub origin: u32,
}

#[derive(Default)]
pub(super) struct Block {
    pub arguments: SmallVec<[Id; 4]>,
    pub instructions: SmallVec<[Id; 12]>,
    /// The builder is inside this block, so what the block defines dominates what comes next.
    pub open: bool,
}

/// The blocks that an instruction holds.
#[derive(Default)]
pub(super) struct Structure {
    pub regions: SmallVec<[SmallVec<[BlockId; 4]>; 1]>,
    /// These two are for kept ops alone.
    pub successors: SmallVec<[BlockId; 2]>,
    pub results: Vec<Ty>,
}

#[derive(Default)]
pub struct Function {
    pub(super) instructions: Vec<Instruction>,
    pub(super) operands: Vec<Id>,
    pub(super) words: Vec<u64>,
    pub(super) blocks: Vec<Block>,
    pub(super) structures: Vec<Structure>,
    /// What goes first in the entry block.
    pub(super) prologue: SmallVec<[Id; 8]>,
    /// The function's own blocks after the entry. Structured code has none.
    pub(super) later_blocks: Vec<BlockId>,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn parameter_types(&self) -> impl ExactSizeIterator<Item = Ty> {
        self.block(Self::ENTRY).arguments.iter().map(|&id| self.get(id).ty)
    }

    pub fn has_kept_op(&self) -> bool {
        self.instructions.iter().any(|instruction| instruction.op == Op::Kept)
    }

    pub fn variable_count(&self) -> usize {
        self.instructions.iter().filter(|instruction| instruction.op == Op::Variable).count()
    }

    pub(super) fn get(&self, id: Id) -> &Instruction {
        &self.instructions[id.0 as usize]
    }

    pub(super) fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }

    pub(super) fn block_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.0 as usize]
    }

    pub(super) fn operands_of(&self, instruction: &Instruction) -> &[Id] {
        &self.operands[instruction.first_operand as usize..][..instruction.operand_count as usize]
    }

    pub(super) fn words_of(&self, instruction: &Instruction) -> &[u64] {
        match instruction.detail {
            Detail::Words(start, length) => &self.words[start as usize..][..length as usize],
            _ => &[],
        }
    }

    pub(super) fn add_words(&mut self, words: impl IntoIterator<Item = u64>) -> Detail {
        let start = self.words.len();
        self.words.extend(words);
        Detail::Words(start as u32, (self.words.len() - start) as u32)
    }

    /// For each instruction, whether something that is kept depends on it.
    pub(super) fn liveness(&self) -> Vec<bool> {
        let mut live = vec![false; self.instructions.len()];
        for (position, instruction) in self.instructions.iter().enumerate().rev() {
            if instruction.keep || live[position] {
                live[position] = true;
                for operand in self.operands_of(instruction) {
                    live[operand.0 as usize] = true;
                }
            }
        }
        live
    }
}
