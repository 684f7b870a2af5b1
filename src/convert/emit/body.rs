//! Emitting the instructions of one function.

use super::emitter::Emitter;
use super::wide::Wide;
use crate::convert::types::nested_type;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirvify_ir::{
    BlockId, Detail, Function, InstId, Instruction, NESTED_LANES, Op, Structure, Ty,
};
use spirvify_mlir::{
    Block, Inserter, InsertionPoint, Location, NewOp, Operation, Region, Type, Value,
};
use spirvify_target::StorageClass;

impl<'c> Emitter<'_, 'c> {
    /// Fills `region`. There is a location for each origin that the builder was given.
    pub(super) fn body(
        &mut self,
        function: &Function,
        locations: &[Location<'c>],
        region: Region<'c>,
    ) {
        tracing::trace!("\n{}", spirvify_ir::print(self.module, function));
        if cfg!(debug_assertions)
            && let Err(fault) = spirvify_ir::verify(self.module, function)
        {
            panic!("{fault}, in\n{}", spirvify_ir::print(self.module, function));
        }
        let blocks: SmallVec<_, 1> = function.top_level_blocks().collect();
        let mut body = Body {
            emitter: self,
            function,
            locations,
            live: function.liveness(),
            values: vec![None; function.instruction_count()],
            blocks: vec![None; function.block_count()],
            finished: vec![false; function.block_count()],
            spilled: FxHashMap::default(),
            last_structured: None,
            loop_entry: None,
        };
        body.region(&blocks, region);
    }
}

struct Body<'e, 'a, 'c> {
    emitter: &'e mut Emitter<'a, 'c>,
    function: &'e Function,
    locations: &'e [Location<'c>],
    live: Vec<bool>,
    /// Each emitted value, with the block that defines it.
    values: Vec<Option<(Value<'c>, BlockId)>>,
    blocks: Vec<Option<Block<'c>>>,
    /// The blocks whose region is complete, so that their values are out of scope.
    finished: Vec<bool>,
    /// The variables that carry values out of their regions.
    spilled: FxHashMap<InstId, Value<'c>>,
    last_structured: Option<Operation<'c>>,
    /// The latest loop and its entry block, which may hold nothing but its branch.
    loop_entry: Option<(Operation<'c>, BlockId)>,
}

impl<'c> Body<'_, '_, 'c> {
    fn region(&mut self, blocks: &[BlockId], region: Region<'c>) {
        let function = self.function;
        for &id in blocks {
            let block = self.emitter.editor.append_block(region);
            self.blocks[id.index()] = Some(block);
            for &argument in &function.block(id).arguments {
                let instruction = function.get(argument);
                let ty = self.emitter.ty(instruction.ty);
                let value = self
                    .emitter
                    .editor
                    .add_argument(block, ty, self.location(instruction));
                self.values[argument.index()] = Some((value, id));
            }
        }
        for &block in blocks {
            for id in function.code_of(block) {
                if self.live[id.index()] {
                    self.values[id.index()] = self
                        .instruction(function.get(id), block)
                        .map(|value| (value, block));
                }
            }
        }
        for block in blocks {
            self.finished[block.index()] = true;
        }
    }

    fn block(&self, id: BlockId) -> Block<'c> {
        self.blocks[id.index()].expect("a block exists before it is used")
    }

    fn location(&self, instruction: &Instruction) -> Location<'c> {
        self.locations[instruction.origin as usize]
    }

    fn instruction(&mut self, instruction: &Instruction, block: BlockId) -> Option<Value<'c>> {
        if let (Op::ForeignResult, Detail::Position(position)) =
            (instruction.op, instruction.detail)
        {
            return self.last_structured.map(|op| op.result(position as usize));
        }
        let function = self.function;
        let at = InsertionPoint::EndOf(self.block(block));
        let before_loop = self
            .loop_entry
            .filter(|&(_, entry)| entry == block)
            .map(|(op, _)| InsertionPoint::Before(op));
        let mut operands = SmallVec::<Value, 8>::new();
        for &id in function.operands_of(instruction) {
            operands.push(self.value(id, before_loop.unwrap_or(at)));
        }
        if let Detail::Structure(number) = instruction.detail {
            self.structured(instruction, function.structure(number), &operands, at);
            return None;
        }
        self.plain(instruction, &operands, at)
    }

    fn plain(
        &mut self,
        instruction: &Instruction,
        operands: &[Value<'c>],
        at: InsertionPoint<'c>,
    ) -> Option<Value<'c>> {
        let result = (instruction.ty != Ty::Void).then(|| self.emitter.ty(instruction.ty));
        if self.emitter.module.target.vector_lengths()[0] <= NESTED_LANES {
            return self.create(instruction, operands, result, at);
        }
        let inserter = Inserter {
            editor: self.emitter.editor,
            location: self.location(instruction),
            at,
        };
        let wide = Wide {
            inserter,
            context: self.emitter.context,
        };
        match (instruction.op, instruction.ty, result) {
            (Op::Store, ..) | (Op::CompositeConstruct, Ty::Composite(_), _) => {
                let operands: Vec<_> = operands.iter().map(|&operand| wide.nest(operand)).collect();
                self.create(instruction, &operands, result, at)
            }
            (Op::Load | Op::CompositeExtract, _, Some(ty)) => Some(wide.unnest(
                self.create(instruction, operands, Some(nested_type(ty)), at)?,
                ty,
            )),
            _ => self.create(instruction, operands, result, at),
        }
    }

    fn create(
        &mut self,
        instruction: &Instruction,
        operands: &[Value<'c>],
        result: Option<Type<'c>>,
        at: InsertionPoint<'c>,
    ) -> Option<Value<'c>> {
        let successors: &[Block] = match (instruction.op, instruction.detail) {
            (Op::Branch, Detail::Successors([to, _])) => &[self.block(to)],
            (_, Detail::Successors(both)) => &both.map(|id| self.block(id)),
            _ => &[],
        };
        let op = NewOp {
            name: self.emitter.name(instruction.op),
            location: self.location(instruction),
            operands,
            results: result.as_slice(),
            attributes: self.emitter.attributes(self.function, instruction),
            successors,
            regions: 0,
        };
        let op = self.emitter.editor.create(&op, at);
        result.map(|_| op.result(0))
    }

    fn structured(
        &mut self,
        instruction: &Instruction,
        structure: &Structure,
        operands: &[Value<'c>],
        at: InsertionPoint<'c>,
    ) {
        let location = self.location(instruction);
        let (name, attributes) = match structure.foreign {
            Some(op) => self.emitter.types.op_in_mlir(op),
            None => (
                self.emitter.name(instruction.op),
                self.emitter.attributes(self.function, instruction),
            ),
        };
        let results: &[Type] = &structure
            .results
            .iter()
            .map(|&ty| self.emitter.ty(ty))
            .collect::<Vec<_>>();
        let successors = &structure
            .successors
            .iter()
            .map(|&id| self.block(id))
            .collect::<SmallVec<_, 2>>();
        let regions = structure.regions.len();
        let op = self.emitter.editor.create(
            &NewOp {
                name,
                location,
                operands,
                results,
                attributes,
                successors,
                regions,
            },
            at,
        );
        if instruction.op == Op::Loop {
            self.loop_entry = Some((op, structure.regions[0][0]));
        }
        for (blocks, region) in structure.regions.iter().zip(op.regions()) {
            self.region(blocks, region);
        }
        self.last_structured = Some(op);
    }

    fn value(&mut self, id: InstId, at: InsertionPoint<'c>) -> Value<'c> {
        let (value, block) = self.values[id.index()].expect("a value is emitted before its uses");
        if self.finished[block.index()] {
            self.carry_out(id, value, block, at)
        } else {
            value
        }
    }

    /// Makes a value usable outside the region that defines it.
    #[cold]
    fn carry_out(
        &mut self,
        id: InstId,
        value: Value<'c>,
        block: BlockId,
        at: InsertionPoint<'c>,
    ) -> Value<'c> {
        let definition = *self.function.get(id);
        let like = |op, ty| {
            let mut instruction = definition;
            (instruction.op, instruction.ty, instruction.detail) = (op, ty, Detail::None);
            instruction
        };
        if matches!(definition.op, Op::Constant | Op::Undef | Op::AddressOf) {
            return self.plain(&definition, &[], at).expect("a value");
        }
        if !self.spilled.contains_key(&id) {
            let pointer = self
                .emitter
                .module
                .pointer(definition.ty, StorageClass::Function);
            let function_start = InsertionPoint::start_of(self.block(Function::ENTRY));
            let variable = self
                .plain(&like(Op::Variable, pointer), &[], function_start)
                .expect("a pointer");
            let defined = value.defining_op().map_or(
                InsertionPoint::start_of(self.block(block)),
                InsertionPoint::after,
            );
            self.plain(&like(Op::Store, Ty::Void), &[variable, value], defined);
            self.spilled.insert(id, variable);
        }
        self.plain(&like(Op::Load, definition.ty), &[self.spilled[&id]], at)
            .expect("a value")
    }
}
