//! Turns a function, and the routines that it calls, into a [`Program`].
//!
//! ```text
//! %2 = IAdd %0, %1 : vector<2xi32>     =>   r4 = IAdd r0, r2
//!                                           r5 = IAdd r1, r3
//! %3 = CompositeExtract %2 [1] : i32        r6 = r5
//! ```

use super::program::{Program, Register, Signature, Step, Word, pointer_to};
use crate::function::{BlockId, Detail, Function, InstId};
use crate::global::Symbol;
use crate::module::Module;
use crate::opcode::{Class, Op};
use crate::print::instruction_text;
use crate::types::{Composite, Ty};
use crate::verify::verify;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spirvify_target::Scalar;
use std::ops::Range;

pub(super) fn compile(module: &Module, function: &Function) -> Result<Program, String> {
    let mut program = Program::default();
    // A callee's registers must be known at the call, and each routine comes after those that it calls.
    let mut signatures = FxHashMap::default();
    for routine in module.routines().iter() {
        let signature = Compiler::compile(module, &routine.function, &signatures, &mut program)?;
        signatures.insert(routine.symbol, signature);
    }
    program.main = Compiler::compile(module, function, &signatures, &mut program)?;
    Ok(program)
}

struct Compiler<'a> {
    module: &'a Module<'a>,
    function: &'a Function,
    routines: &'a FxHashMap<Symbol, Signature>,
    program: &'a mut Program,
    live: Vec<bool>,
    /// The registers of each value.
    values: Vec<Range<Register>>,
    /// The label of the entry block. Those of the others follow, by id.
    first_label: usize,
    result: Option<Range<Register>>,
}

impl Compiler<'_> {
    fn compile(
        module: &Module,
        function: &Function,
        routines: &FxHashMap<Symbol, Signature>,
        program: &mut Program,
    ) -> Result<Signature, String> {
        // All that follows counts on well-typed operands.
        verify(module, function)?;
        let (live, values) = (
            function.liveness(),
            vec![0..0; function.instruction_count()],
        );
        if !function.code_of(Function::ENTRY).any(|id| live[id.index()]) {
            return Err("a declaration cannot be run".to_owned());
        }
        let (first_label, first_register) = (program.labels.len(), program.registers.len());
        program
            .labels
            .resize(first_label + function.block_count(), 0);
        let mut compiler = Compiler {
            module,
            function,
            routines,
            program,
            live,
            values,
            first_label,
            result: None,
        };

        compiler.allocate_arguments(Function::ENTRY);
        let parameters = first_register..compiler.program.registers.len();
        compiler.block(Function::ENTRY)?;
        Ok(Signature {
            label: first_label,
            parameters,
            result: compiler.result.unwrap_or_default(),
        })
    }

    /// How many words a value of this type has. A run-time array has none until the test gives it some.
    fn size(&self, ty: Ty) -> usize {
        match self.module.composite(ty) {
            None if ty == Ty::Void => 0,
            Some(Composite::Array {
                element, length, ..
            }) => self.size(element) * length.unwrap_or(0) as usize,
            Some(Composite::Struct(members)) => {
                members.into_iter().map(|member| self.size(member)).sum()
            }
            Some(Composite::Block(contents)) => self.size(contents),
            _ => ty.lanes(),
        }
    }

    /// The words that come before a member.
    fn member_offset(&self, ty: Ty, position: usize) -> usize {
        (0..position)
            .filter_map(|before| self.module.member_type(ty, before))
            .map(|ty| self.size(ty))
            .sum()
    }

    fn allocate(&mut self, count: usize) -> Range<Register> {
        let start = self.program.registers.len();
        self.program.registers.resize(start + count, None);
        start..start + count
    }

    fn allocate_arguments(&mut self, block: BlockId) {
        for &argument in &self.function.block(block).arguments {
            self.values[argument.index()] =
                self.allocate(self.size(self.function.get(argument).ty));
        }
    }

    fn constant(&mut self, word: Word) -> Register {
        self.program.registers.push(word);
        self.program.registers.len() - 1
    }

    /// The registers of several values, one after the other.
    fn registers(&self, values: &[InstId]) -> Vec<Register> {
        values
            .iter()
            .flat_map(|id| self.values[id.index()].clone())
            .collect()
    }

    fn emit(&mut self, step: Step) {
        self.program.steps.push(step);
    }

    fn copy(
        &mut self,
        to: impl IntoIterator<Item = Register>,
        from: impl IntoIterator<Item = Register>,
    ) {
        self.program.steps.extend(
            to.into_iter()
                .zip(from)
                .map(|(to, from)| Step::Copy { to, from }),
        );
    }

    /// A step whose result has the type of its operands.
    fn emit_scalar(&mut self, op: Op, scalar: Scalar, result: Register, operands: [Register; 3]) {
        self.emit(Step::Scalar {
            op,
            from: scalar,
            to: scalar,
            result,
            operands,
        });
    }

    fn block(&mut self, block: BlockId) -> Result<(), String> {
        self.program.labels[self.first_label + block.index()] = self.program.steps.len();
        for id in self.function.code_of(block) {
            if self.live[id.index()] {
                self.values[id.index()] = self.allocate(self.size(self.function.get(id).ty));
                self.instruction(id)?;
            }
        }
        Ok(())
    }

    fn unsupported(&self, id: InstId) -> String {
        format!(
            "the interpreter cannot run `{}`",
            instruction_text(self.module, self.function, id)
        )
    }

    fn instruction(&mut self, id: InstId) -> Result<(), String> {
        let instruction = self.function.get(id);
        let (operands, result) = (
            self.function.operands_of(instruction),
            self.values[id.index()].clone(),
        );
        let is_plain = |&id: &InstId| self.is_plain(self.function.get(id).ty);
        if !is_plain(&id) || !operands.iter().all(is_plain) {
            return Err(self.unsupported(id));
        }
        match (instruction.op, instruction.detail) {
            (Op::Constant, _) => {
                for (register, &bits) in
                    result.zip(self.function.words_of(instruction).iter().cycle())
                {
                    self.program.registers[register] = Some(bits);
                }
            }
            // There is one invocation, and the merge block is the last of its construct.
            (Op::Undef | Op::Merge | Op::ControlBarrier | Op::MemoryBarrier, _) => {}
            (Op::Select, _) => self.select(operands, result),
            (Op::Bitcast, _) => self.bitcast(id, operands[0])?,
            (Op::UMulExtended | Op::SMulExtended, _) => {
                let middle = result.start + result.len() / 2;
                self.lanewise(Op::IMul, operands, None, result.start..middle);
                self.lanewise(instruction.op, operands, None, middle..result.end);
            }
            (Op::Dot, _) => {
                let products = self.allocate(self.values[operands[0].index()].len());
                self.lanewise(Op::FMul, operands, None, products.clone());
                self.copy(result.clone(), [products.start]);
                for product in products.skip(1) {
                    self.emit_scalar(
                        Op::FAdd,
                        instruction.ty.scalar(),
                        result.start,
                        [result.start, product, product],
                    );
                }
            }

            (Op::Variable, _) => {
                let variable =
                    self.add_variable(vec![None; self.size(self.module.pointee(instruction.ty))]);
                self.program.registers[result.start] = pointer_to(variable);
                self.emit(Step::Clear { variable });
            }
            (Op::AddressOf, Detail::Symbol(symbol)) => {
                self.program.registers[result.start] = pointer_to(self.global(symbol));
            }
            (Op::AccessChain | Op::PtrAccessChain, _) => {
                self.access_chain(instruction.op, operands, result.start)
            }

            (Op::Selection | Op::Loop, Detail::Structure(structure)) => {
                let blocks = &self.function.structure(structure).regions[0];
                blocks
                    .iter()
                    .for_each(|&block| self.allocate_arguments(block));
                blocks.iter().try_for_each(|&block| self.block(block))?;
            }
            (Op::Branch, Detail::Successors([to, _])) => self.jump(operands, to),
            (Op::BranchConditional, Detail::Successors([if_true, if_false])) => {
                let condition = self.values[operands[0].index()].start;
                self.emit(Step::JumpUnless {
                    condition,
                    label: self.first_label + if_false.index(),
                });
                self.jump(&operands[1..], if_true);
            }
            (Op::FunctionCall, Detail::Symbol(symbol)) => {
                let callee = self
                    .routines
                    .get(&symbol)
                    .ok_or_else(|| self.unsupported(id))?;
                self.copy(callee.parameters.clone(), self.registers(operands));
                self.emit(Step::Call {
                    label: callee.label,
                });
                self.copy(result, callee.result.clone());
            }
            // Structured code has one return, at its end.
            (Op::Return | Op::ReturnValue, _) => {
                self.result = operands
                    .first()
                    .map(|value| self.values[value.index()].clone());
                self.emit(Step::Return);
            }
            (op, _) => match op.class() {
                Class::Composite => self.composite(id),
                Class::Memory | Class::Atomic => self.access(id),
                Class::GroupReduction | Class::GroupShuffle | Class::Other => {
                    return Err(self.unsupported(id));
                }
                _ => self.lanewise(op, operands, Some(instruction.ty.scalar()), result),
            },
        }
        Ok(())
    }

    /// Whether the type is made of nothing but numbers, arrays, structs and pointers.
    fn is_plain(&self, ty: Ty) -> bool {
        match self.module.composite(ty) {
            Some(
                Composite::Pointer(inner, _)
                | Composite::Block(inner)
                | Composite::Array { element: inner, .. },
            ) => self.is_plain(inner),
            Some(Composite::Struct(members)) => {
                members.into_iter().all(|member| self.is_plain(member))
            }
            other => other.is_none(),
        }
    }

    /// One step for each lane. Without `to`, the result has the operands' type.
    fn lanewise(
        &mut self,
        op: Op,
        operands: &[InstId],
        to: Option<Scalar>,
        result: Range<Register>,
    ) {
        let from = self.function.get(operands[0]).ty.scalar();
        // An op with fewer than three operands gets its last one again.
        let starts = [0, 1, 2]
            .map(|position| self.values[operands[position.min(operands.len() - 1)].index()].start);
        for (lane, result) in result.enumerate() {
            let operands = starts.map(|start| start + lane);
            self.emit(Step::Scalar {
                op,
                from,
                to: to.unwrap_or(from),
                result,
                operands,
            });
        }
    }

    fn select(&mut self, operands: &[InstId], result: Range<Register>) {
        let [condition, if_true, if_false] =
            [0, 1, 2].map(|position| self.values[operands[position].index()].clone());
        for (word, result) in result.enumerate() {
            let condition = condition.start + word % condition.len();
            self.emit_scalar(
                Op::Select,
                Scalar::I64,
                result,
                [condition, if_true.start + word, if_false.start + word],
            );
        }
    }

    /// The lanes with lower numbers hold the lower bits.
    fn bitcast(&mut self, id: InstId, operand: InstId) -> Result<(), String> {
        let (Ty::Number(from, _), Ty::Number(to, _)) =
            (self.function.get(operand).ty, self.function.get(id).ty)
        else {
            return Err(self.unsupported(id));
        };
        let (source, result) = (
            self.values[operand.index()].clone(),
            self.values[id.index()].clone(),
        );
        let (from_width, to_width) = (from.width() as usize, to.width() as usize);
        for (lane, result) in result.enumerate() {
            // Shift the first bits of the lane down, and cut off what lies above it.
            let first = source.start + lane * to_width / from_width;
            let shift = self.constant(Some((lane * to_width % from_width) as u64));
            let operands = [first, shift, shift];
            self.emit(Step::Scalar {
                op: Op::ShiftRightLogical,
                from: Scalar::I64,
                to,
                result,
                operands,
            });
            // A wider lane takes further ones above that.
            for piece in 1..to_width / from_width {
                let (shift, moved) = (
                    self.constant(Some((piece * from_width) as u64)),
                    self.constant(None),
                );
                self.emit_scalar(
                    Op::ShiftLeftLogical,
                    Scalar::I64,
                    moved,
                    [first + piece, shift, shift],
                );
                self.emit_scalar(Op::IAdd, Scalar::I64, result, [result, moved, moved]);
            }
        }
        Ok(())
    }

    fn composite(&mut self, id: InstId) {
        let instruction = self.function.get(id);
        let (operands, result) = (
            self.function.operands_of(instruction),
            self.values[id.index()].clone(),
        );
        let words = self.registers(operands);
        match (instruction.op, instruction.detail) {
            (Op::CompositeConstruct, _) => self.copy(result, words),
            (Op::CompositeExtract, Detail::Position(position)) => {
                let offset =
                    self.member_offset(self.function.get(operands[0]).ty, position as usize);
                self.copy(result, words.into_iter().skip(offset));
            }
            (Op::CompositeInsert, Detail::Position(position)) => {
                let offset = self.member_offset(instruction.ty, position as usize);
                self.copy(result.clone(), self.registers(&operands[1..]));
                self.copy(result.skip(offset), self.registers(&operands[..1]));
            }
            (Op::VectorShuffle, _) => {
                self.copy(
                    result,
                    self.function
                        .words_of(instruction)
                        .iter()
                        .map(|&lane| words[lane as usize]),
                );
            }
            // The two dynamic ops compare the position with that of each lane.
            (op, _) => {
                let (vector, index) = (
                    self.values[operands[0].index()].clone(),
                    words[words.len() - 1],
                );
                let length = vector.len() as u64;
                for (lane, old) in vector.enumerate() {
                    let (position, is_chosen) =
                        (self.constant(Some(lane as u64)), self.constant(None));
                    self.emit_scalar(
                        Op::IEqual,
                        Scalar::I64,
                        is_chosen,
                        [index, position, position],
                    );
                    let (result, if_chosen, otherwise) = match op {
                        Op::VectorExtractDynamic => (result.start, old, result.start),
                        _ => (result.start + lane, words[words.len() - 2], old),
                    };
                    self.emit_scalar(
                        Op::Select,
                        Scalar::I64,
                        result,
                        [is_chosen, if_chosen, otherwise],
                    );
                    self.emit(Step::CheckIndex {
                        result,
                        index,
                        length,
                    });
                }
            }
        }
    }

    fn add_variable(&mut self, words: Vec<Word>) -> usize {
        self.program.variables.push(words);
        self.program.variables.len() - 1
    }

    fn global(&mut self, symbol: Symbol) -> usize {
        if let Some(&variable) = self.program.globals.get(&symbol) {
            return variable;
        }
        let global = self.module.global(symbol);
        let variable = self.add_variable(match &global.initializer {
            Some(words) => words.iter().copied().map(Some).collect(),
            None => vec![None; self.size(self.module.pointee(global.pointer))],
        });
        self.program.globals.insert(symbol, variable);
        variable
    }

    fn access_chain(&mut self, op: Op, operands: &[InstId], pointer: Register) {
        self.copy([pointer], self.registers(&operands[..1]));
        let mut ty = self.module.pointee(self.function.get(operands[0]).ty);
        for (depth, &operand) in operands[1..].iter().enumerate() {
            let (index, scalar) = (
                self.values[operand.index()].start,
                self.function.get(operand).ty.scalar(),
            );
            if op == Op::PtrAccessChain && depth == 0 {
                self.emit(Step::Offset {
                    pointer,
                    index,
                    scalar,
                    stride: self.size(ty),
                });
                continue;
            }
            let length = match self.module.composite(ty) {
                Some(Composite::Array { length, .. }) => length.map(u64::from),
                None => Some(ty.lanes() as u64),
                // A struct's members differ in size, but their index is a constant.
                _ => {
                    let position = self.function.words_of(self.function.get(operand))[0] as usize;
                    let index = self.constant(Some(self.member_offset(ty, position) as u64));
                    self.emit(Step::Offset {
                        pointer,
                        index,
                        scalar: Scalar::I64,
                        stride: 1,
                    });
                    ty = self.module.member_type(ty, position).expect("verified");
                    continue;
                }
            };
            ty = self.module.member_type(ty, 0).expect("verified");
            self.emit(Step::Offset {
                pointer,
                index,
                scalar,
                stride: self.size(ty),
            });
            if let Some(length) = length {
                self.emit(Step::CheckIndex {
                    result: pointer,
                    index,
                    length,
                });
            }
        }
    }

    /// With one invocation, an atomic is a load, an ordinary op and a store.
    fn access(&mut self, id: InstId) {
        let instruction = self.function.get(id);
        let (operands, result) = (
            self.registers(self.function.operands_of(instruction)),
            &self.values[id.index()],
        );
        let (pointer, old, words) = (operands[0], result.start, result.len());
        if instruction.op == Op::Store {
            return self.emit(Step::Store {
                pointer,
                value: operands[1],
                words: operands.len() - 1,
            });
        }
        self.emit(Step::Load {
            result: old,
            pointer,
            words,
        });
        if instruction.op == Op::Load {
            return;
        }
        let (scalar, operand, new) = (instruction.ty.scalar(), operands[1], self.constant(None));
        match instruction.op {
            Op::AtomicExchange => self.copy([new], [operand]),
            Op::AtomicCompareExchange => {
                self.emit_scalar(Op::IEqual, scalar, new, [old, operands[2], operands[2]]);
                self.emit_scalar(Op::Select, scalar, new, [new, operand, old]);
            }
            op => self.emit_scalar(plain_op(op), scalar, new, [old, operand, operand]),
        }
        self.emit(Step::Store {
            pointer,
            value: new,
            words,
        });
    }

    fn jump(&mut self, passed: &[InstId], to: BlockId) {
        // A loop may pass its own arguments in another order, so all are read before any is written.
        let passed = self.registers(passed);
        let saved = self.allocate(passed.len());
        self.copy(saved.clone(), passed);
        self.copy(self.registers(&self.function.block(to).arguments), saved);
        self.emit(Step::Jump {
            label: self.first_label + to.index(),
        });
    }
}

/// The op with which an atomic combines its operand and the old value.
fn plain_op(atomic: Op) -> Op {
    match atomic {
        Op::AtomicAnd => Op::BitwiseAnd,
        Op::AtomicOr => Op::BitwiseOr,
        Op::AtomicXor => Op::BitwiseXor,
        Op::AtomicIAdd => Op::IAdd,
        Op::AtomicFAdd => Op::FAdd,
        Op::AtomicSMin => Op::SMin,
        Op::AtomicSMax => Op::SMax,
        Op::AtomicUMin => Op::UMin,
        Op::AtomicUMax => Op::UMax,
        _ => unreachable!("{atomic:?} combines nothing"),
    }
}
