//! The verifier's walk: blocks, branches, constructs, and definitions before their uses.

use super::detail::check_detail;
use super::signature::{check_signature, check_type, require};
use crate::function::{BlockId, Detail, Function, InstId, Structure};
use crate::module::Module;
use crate::opcode::Op;
use crate::print::instruction_text;
use crate::types::Ty;
use cranelift_entity::EntityRef;

/// The first fault in `function`, with the instruction or the block that has it.
///
/// Calls of routines are checked against their signatures. The routines' bodies are functions of their own.
pub fn verify(module: &Module, function: &Function) -> Result<(), String> {
    let mut verifier = Verifier {
        module,
        function,
        live: function.liveness(),
        is_visible: vec![false; function.instruction_count()],
        definitions: Vec::new(),
        is_placed: vec![false; function.block_count()],
    };
    let blocks: Vec<_> = function.top_level_blocks().collect();
    let is_declaration = blocks.len() == 1 && verifier.live_code(Function::ENTRY).is_empty();
    if is_declaration {
        Ok(())
    } else {
        verifier.region(&blocks, Owner::Function)
    }
}

/// What a list of blocks belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Function,
    Selection,
    Loop,
    Foreign,
}

struct Verifier<'a> {
    module: &'a Module<'a>,
    function: &'a Function,
    live: Vec<bool>,
    /// For each value, whether the current instruction may use it.
    is_visible: Vec<bool>,
    /// The values so far, in order.
    definitions: Vec<InstId>,
    /// For each block, whether the walk has met it.
    is_placed: Vec<bool>,
}

impl Verifier<'_> {
    fn live_code(&self, block: BlockId) -> Vec<InstId> {
        self.function
            .code_of(block)
            .filter(|id| self.live[id.index()])
            .collect()
    }

    fn fault(&self, id: InstId, problem: String) -> String {
        format!(
            "`{}` (instruction {}): {problem}",
            instruction_text(self.module, self.function, id),
            id.index()
        )
    }

    fn define(&mut self, id: InstId) {
        self.is_visible[id.index()] = true;
        self.definitions.push(id);
    }

    fn set_visible_since(&mut self, first: usize, is_visible: bool) {
        for id in &self.definitions[first..] {
            self.is_visible[id.index()] = is_visible;
        }
    }

    fn region(&mut self, blocks: &[BlockId], owner: Owner) -> Result<(), String> {
        let region_start = self.definitions.len();
        for (position, &block) in blocks.iter().enumerate() {
            let block_start = self.definitions.len();
            self.block(block, blocks, owner)?;
            // One arm of a selection cannot use what the other defines.
            if owner == Owner::Selection && position > 0 {
                self.set_visible_since(block_start, false);
            }
        }
        // The code after a construct can, because the emitter carries such values out.
        if owner == Owner::Selection {
            self.set_visible_since(region_start, true);
        }
        Ok(())
    }

    fn block(&mut self, block: BlockId, region: &[BlockId], owner: Owner) -> Result<(), String> {
        let was_placed = std::mem::replace(&mut self.is_placed[block.index()], true);
        require!(!was_placed, "block ^{} is in two places", block.index());

        for &argument in &self.function.block(block).arguments {
            if self.live[argument.index()] && owner != Owner::Foreign {
                let ty = self.function.get(argument).ty;
                check_type(self.module, ty).map_err(|problem| self.fault(argument, problem))?;
            }
            self.define(argument);
        }

        let code = self.live_code(block);
        for (position, &id) in code.iter().enumerate() {
            let is_last = position + 1 == code.len();
            self.instruction(id, block, region, is_last)
                .map_err(|problem| self.fault(id, problem))?;
            if let Detail::Structure(structure) = self.function.get(id).detail {
                self.structure(id, self.function.structure(structure))?;
            }
            self.define(id);
        }

        // Only its maker knows whether a foreign op is a terminator, or whether its blocks need one.
        let is_ended = match code.last().map(|&id| self.function.get(id).op) {
            _ if owner == Owner::Foreign => true,
            Some(Op::Foreign) => owner == Owner::Function,
            Some(Op::Merge) => owner != Owner::Function,
            Some(op) => is_terminator(op),
            None => false,
        };
        require!(
            is_ended,
            "block ^{} does not end in a terminator",
            block.index()
        );
        Ok(())
    }

    fn instruction(
        &self,
        id: InstId,
        block: BlockId,
        region: &[BlockId],
        is_last: bool,
    ) -> Result<(), String> {
        let instruction = self.function.get(id);
        let operands = self.function.operands_of(instruction);
        for &operand in operands {
            require!(
                self.function.get(operand).op != Op::Bundle,
                "%{} is a bundle",
                operand.index()
            );
            require!(
                self.is_visible[operand.index()],
                "%{} is not defined before this use",
                operand.index()
            );
        }
        require!(
            is_last || !is_terminator(instruction.op),
            "a terminator must be last in its block"
        );
        require!(
            instruction.op != Op::Variable || block == Function::ENTRY,
            "a variable must be in the entry block"
        );
        check_detail(self.module, instruction)?;
        check_signature(self.module, self.function, instruction)?;

        match (instruction.op, instruction.detail) {
            (Op::Branch, Detail::Successors([to, _])) => self.edge(operands, to, region),
            // The values after the condition go to the first successor.
            (_, Detail::Successors([if_true, if_false])) => {
                self.edge(&operands[1..], if_true, region)?;
                self.edge(&[], if_false, region)
            }
            _ => Ok(()),
        }
    }

    fn edge(&self, passed: &[InstId], to: BlockId, region: &[BlockId]) -> Result<(), String> {
        require!(region.contains(&to), "^{} is in another region", to.index());
        let types = |values: &[InstId]| -> Vec<Ty> {
            values.iter().map(|&id| self.function.get(id).ty).collect()
        };
        let fits = types(passed) == types(&self.function.block(to).arguments);
        require!(
            fits,
            "the values do not match the arguments of ^{}",
            to.index()
        );
        Ok(())
    }

    fn structure(&mut self, id: InstId, structure: &Structure) -> Result<(), String> {
        let owner = match self.function.get(id).op {
            Op::Selection => Owner::Selection,
            Op::Loop => Owner::Loop,
            _ => Owner::Foreign,
        };
        for region in &structure.regions {
            self.region(region, owner)?;
        }
        let is_well_shaped = match (owner, &structure.regions[..]) {
            (Owner::Selection, [blocks]) => self.is_selection(blocks),
            (Owner::Loop, [blocks]) => self.is_loop(blocks),
            _ => owner == Owner::Foreign,
        };
        if is_well_shaped {
            Ok(())
        } else {
            Err(self.fault(id, "its blocks have the wrong shape".to_owned()))
        }
    }

    /// Where a block's terminator may go.
    fn successors(&self, block: BlockId) -> Option<[BlockId; 2]> {
        let last = self
            .function
            .code_of(block)
            .filter(|id| self.live[id.index()])
            .last()?;
        if let Detail::Successors(blocks) = self.function.get(last).detail {
            Some(blocks)
        } else {
            None
        }
    }

    /// MLIR wants nothing but the `Merge` there, and serializes arguments wrongly.
    fn is_merge_block(&self, block: BlockId) -> bool {
        self.function.block(block).arguments.is_empty()
            && matches!(self.live_code(block)[..], [only] if self.function.get(only).op == Op::Merge)
    }

    /// A header that chooses, one or two arms, and the merge block at which they meet.
    fn is_selection(&self, blocks: &[BlockId]) -> bool {
        let &[header, ref arms @ .., merge] = blocks else {
            return false;
        };
        let choices = match *arms {
            [then] => [then, merge],
            [then, otherwise] => [then, otherwise],
            _ => return false,
        };
        self.successors(header) == Some(choices)
            && arms
                .iter()
                .all(|&arm| self.successors(arm) == Some([merge; 2]))
            && self.is_merge_block(merge)
    }

    /// An entry that only branches, a header, perhaps a block for the test, the body and the merge block.
    fn is_loop(&self, blocks: &[BlockId]) -> bool {
        let (entry, header, test, body, merge) = match *blocks {
            [entry, header, body, merge] => (entry, header, header, body, merge),
            [entry, header, test, body, merge] => (entry, header, test, body, merge),
            _ => return false,
        };
        self.live_code(entry).len() == 1
            && self.successors(entry) == Some([header; 2])
            && (test == header || self.successors(header) == Some([test; 2]))
            && self.successors(test) == Some([body, merge])
            && self.successors(body) == Some([header; 2])
            && self.is_merge_block(merge)
    }
}

fn is_terminator(op: Op) -> bool {
    matches!(
        op,
        Op::Branch | Op::BranchConditional | Op::Merge | Op::Return | Op::ReturnValue
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{build, build_unverified, module};
    use crate::{Builder, Composite, ForeignOp, ForeignType, Val};

    /// The fault in a function of an i32 and a boolean.
    fn fault(body: impl for<'b> FnOnce(&'b Builder<'b>, &[Val<'b>]) -> Val<'b>) -> String {
        let module = module("base");
        verify(
            &module,
            &build_unverified(&module, &[Ty::I32, Ty::BOOL], body),
        )
        .unwrap_err()
    }

    #[test]
    fn nested_constructs_and_values_that_outlive_them_are_valid() {
        build(&module("base"), &[Ty::I32, Ty::BOOL], |b, x| {
            let mut inner = x[0];
            let goes_on = |n: &[Val<'_>]| {
                inner = b.choose(x[1], || x[0] + 1, || x[0] * 2);
                inner.less(b.val(n[0].id()))
            };
            b.loop_while(&x[..1], goes_on, |n| [n[0] - 1].into())[0] + inner
        });
    }

    #[test]
    fn a_declaration_and_foreign_control_flow_are_valid() {
        let module = module("base");
        let b = Builder::new(&module);
        let parameter = b.add_argument(
            Function::ENTRY,
            module.ty(Composite::Foreign(ForeignType::new(0))),
        );
        assert_eq!(verify(&module, &b.function()), Ok(()));

        let (op, later) = (ForeignOp::new(0), b.new_top_level_block());
        let results = b.foreign(
            op,
            &[parameter.reinterpret(Ty::I32)],
            &[Ty::I32],
            &[vec![b.new_block()]],
            &[],
        );
        b.foreign(op, &[], &[], &[], &[later]);
        assert_eq!(
            verify(&module, &b.function()),
            Err("block ^1 does not end in a terminator".to_owned())
        );
        b.within(later, || b.foreign(op, &results, &[], &[], &[]));
        assert_eq!(verify(&module, &b.function()), Ok(()));
    }

    #[test]
    fn a_use_must_be_able_to_follow_its_definition() {
        let in_other_arm = fault(|b, x| {
            let (then, otherwise) = (b.new_block(), b.new_block());
            let sum = b.within(then, || x[0] + x[0]);
            b.within(otherwise, || (!sum).keep());
            b.selection(x[1], then, Some(otherwise));
            x[0]
        });
        assert_eq!(
            in_other_arm,
            "`%3 = Not %2 : i32` (instruction 3): %2 is not defined before this use"
        );
        assert!(
            fault(|b, x| b.within(b.new_block(), || !x[0]))
                .ends_with("%2 is not defined before this use")
        );
        assert!(fault(|b, x| b.bundle(x)).ends_with("%2 is a bundle"));
    }

    #[test]
    fn a_block_has_one_terminator_and_one_place() {
        let early_return = fault(|b, x| {
            b.effect(Op::Return, Ty::Void, &[], Detail::None);
            x[0]
        });
        assert!(early_return.ends_with("a terminator must be last in its block"));

        let module = module("base");
        let mut function = build(&module, &[], |b, _| b.boolean(true));
        function.later_blocks.push(Function::ENTRY);
        assert_eq!(
            verify(&module, &function),
            Err("block ^0 is in two places".to_owned())
        );
    }

    #[test]
    fn a_branch_passes_what_its_block_takes() {
        for count in [0, 1] {
            let fault =
                fault(|b, x| b.loop_while(&x[..1], |_| x[1], |_| x[1..][..count].into())[0]);
            assert!(
                fault.ends_with("the values do not match the arguments of ^2"),
                "{fault}"
            );
        }
    }

    #[test]
    fn a_construct_has_its_blocks_in_order() {
        let module = module("base");
        for is_loop in [false, true] {
            let mut function = build(&module, &[Ty::BOOL], |b, x| {
                if is_loop {
                    _ = b.loop_while(&[], |_| x[0], |none| none.into())
                } else {
                    b.when(x[0], || ())
                }
                x[0]
            });
            function.structures.values_mut().next().unwrap().regions[0].swap(1, 2);
            assert!(
                verify(&module, &function)
                    .unwrap_err()
                    .ends_with("its blocks have the wrong shape")
            );
        }
    }
}
