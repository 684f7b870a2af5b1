//! The tables that hold a function.
//!
//! Control flow is structured as in MLIR's SPIR-V dialect: a `Selection` or a `Loop` is one instruction,
//! whose [`Structure`] holds the construct's blocks, from its header to its merge block.

use crate::global::Symbol;
use crate::modifiers::ModifiersId;
use crate::opcode::Op;
use crate::types::Ty;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

/// An instruction, and the value that it defines. Operands have lower ids than their users.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct InstId(u32);
entity_impl!(InstId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BlockId(u32);
entity_impl!(BlockId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct StructureId(u32);
entity_impl!(StructureId);

/// An op of the input that the IR only passes along. The builder's user knows what each stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ForeignOp(u32);
entity_impl!(ForeignOp);

/// What an instruction holds besides its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Detail {
    None,
    /// The driver may not fuse, reorder or drop this float operation.
    Exact,
    /// A lane, a member or a result.
    Position(u32),
    /// A constant's lanes or a shuffle's components: a start and a length for [`Function::words_of`].
    Words(u32, u32),
    Symbol(Symbol),
    Modifiers(ModifiersId),
    /// Where a branch goes if its condition holds, and if not. An unconditional one has the same block twice.
    Successors([BlockId; 2]),
    Structure(StructureId),
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub op: Op,
    /// It counts even when nothing uses it.
    pub keep: bool,
    pub ty: Ty,
    pub detail: Detail,
    /// Which source op this comes from, as [`Builder::set_origin`](crate::Builder::set_origin) numbered it.
    pub origin: u32,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
}

#[derive(Default)]
pub struct Block {
    pub arguments: SmallVec<InstId, 4>,
    pub instructions: SmallVec<InstId, 12>,
    /// The builder is inside this block, so what the block defines dominates what comes next.
    pub(crate) open: bool,
}

/// The blocks that an instruction holds, and what only an [`Op::Foreign`] has.
#[derive(Clone, Default)]
pub struct Structure {
    pub regions: SmallVec<SmallVec<BlockId, 4>, 1>,
    pub foreign: Option<ForeignOp>,
    pub successors: SmallVec<BlockId, 2>,
    pub results: Vec<Ty>,
}

#[derive(Default)]
pub struct Function {
    pub(crate) instructions: PrimaryMap<InstId, Instruction>,
    pub(crate) operands: Vec<InstId>,
    words: Vec<u64>,
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    pub(crate) structures: PrimaryMap<StructureId, Structure>,
    /// What goes first in the entry block.
    pub(crate) prologue: SmallVec<InstId, 8>,
    /// The function's own blocks after the entry. Structured code has none.
    pub(crate) later_blocks: Vec<BlockId>,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn parameters(&self) -> &[InstId] {
        &self.block(Self::ENTRY).arguments
    }

    pub fn parameter_types(&self) -> impl ExactSizeIterator<Item = Ty> {
        self.parameters().iter().map(|&id| self.get(id).ty)
    }

    /// Live or not, as the blocks are.
    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn variable_count(&self) -> usize {
        self.instructions
            .values()
            .filter(|instruction| instruction.op == Op::Variable)
            .count()
    }

    pub fn get(&self, id: InstId) -> &Instruction {
        &self.instructions[id]
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id]
    }

    pub(crate) fn block_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id]
    }

    pub fn structure(&self, id: StructureId) -> &Structure {
        &self.structures[id]
    }

    /// The blocks that are in no construct, from the entry on.
    pub fn top_level_blocks(&self) -> impl Iterator<Item = BlockId> {
        [Self::ENTRY]
            .into_iter()
            .chain(self.later_blocks.iter().copied())
    }

    /// A block's instructions in order, live or not.
    pub fn code_of(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        let prologue = if block == Self::ENTRY {
            &self.prologue[..]
        } else {
            &[]
        };
        prologue
            .iter()
            .chain(&self.block(block).instructions)
            .copied()
    }

    pub fn operands_of(&self, instruction: &Instruction) -> &[InstId] {
        &self.operands[instruction.first_operand as usize..][..instruction.operand_count as usize]
    }

    pub fn words_of(&self, instruction: &Instruction) -> &[u64] {
        match instruction.detail {
            Detail::Words(start, length) => &self.words[start as usize..][..length as usize],
            _ => &[],
        }
    }

    pub(crate) fn add_words(&mut self, words: impl IntoIterator<Item = u64>) -> Detail {
        let start = self.words.len();
        self.words.extend(words);
        Detail::Words(start as u32, (self.words.len() - start) as u32)
    }

    /// For each instruction, by the index of its id, whether something that is kept depends on it.
    pub fn liveness(&self) -> Vec<bool> {
        // Users come after their operands, so one pass from the end is enough.
        let mut live = vec![false; self.instructions.len()];
        for (id, instruction) in self.instructions.iter().rev() {
            if instruction.keep || live[id.index()] {
                live[id.index()] = true;
                for operand in self.operands_of(instruction) {
                    live[operand.index()] = true;
                }
            }
        }
        live
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{build, module};

    #[test]
    fn only_what_an_effect_depends_on_is_live() {
        let mut expected = Vec::new();
        let function = build(&module("base"), &[Ty::I32], |b, x| {
            let (unused, stored, kept, returned) = (x[0] * 7, x[0] + 1, x[0] - 2, !x[0]);
            let variable = b.allocate(Ty::I32);
            variable.store(stored);
            kept.keep();
            let (size, abandoned) = (b.size(), x[0] ^ 3);
            let abandoned_store = variable.store(abandoned);
            b.abandon_since(size);

            let dead = [
                unused,
                unused.operand(1),
                unused + 1,
                variable.load(Ty::I32),
                abandoned,
                abandoned_store,
            ];
            expected.extend(dead.map(|value| (value.id(), false)));
            expected.extend(
                [x[0], stored, stored.operand(1), variable, kept, returned]
                    .map(|value| (value.id(), true)),
            );
            returned
        });
        let live = function.liveness();
        for (id, is_live) in expected {
            assert_eq!(live[id.index()], is_live, "{id:?}");
        }
    }
}
