//! The attributes of each instruction.

use super::emitter::Emitter;
use spirv::{LoopControl, MemorySemantics, PackedVectorFormat, SelectionControl};
use spirvify_ir::{Composite, Detail, Function, Instruction, Modifiers, Op, Ty};
use spirvify_mlir::{Attribute, Type};
use spirvify_target::StorageClass;

type Entries<'c> = Vec<(&'static str, Attribute<'c>)>;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn attributes(
        &mut self,
        function: &Function,
        instruction: &Instruction,
    ) -> Attribute<'c> {
        let detail = match (instruction.op, instruction.detail) {
            (op, Detail::Words(..)) => {
                return self.word_dictionary(op, instruction.ty, function.words_of(instruction));
            }
            (Op::BranchConditional, _) => {
                Detail::Position(function.operands_of(instruction).len() as u32 - 1)
            }
            (Op::Selection | Op::Loop | Op::Variable, _) => Detail::None,
            (_, Detail::None | Detail::Structure(_) | Detail::Successors(_)) => {
                return self.no_attributes;
            }
            (_, detail) => detail,
        };
        if let Some(&known) = self.dictionaries.get(&(instruction.op, detail)) {
            return known;
        }
        let dictionary = Attribute::dictionary(self.context, &self.entries(instruction.op, detail));
        self.dictionaries
            .insert((instruction.op, detail), dictionary);
        dictionary
    }

    /// This is called once for each pair.
    fn entries(&mut self, op: Op, detail: Detail) -> Entries<'c> {
        let context = self.context;
        vec![match (op, detail) {
            (_, Detail::Modifiers(id)) => return self.modifiers(op, self.module.modifiers(id)),
            (_, Detail::Exact) => ("no_contraction", Attribute::unit(context)),
            (Op::BranchConditional, Detail::Position(passed)) => (
                "operandSegmentSizes",
                Attribute::dense_i32_array(context, &[1, passed as i32, 0]),
            ),
            (_, Detail::Position(position)) => (
                "indices",
                Attribute::integer_array(context, 32, [position.into()]),
            ),
            (Op::FunctionCall, Detail::Symbol(callee)) => {
                ("callee", self.symbol_name(callee).symbol_reference())
            }
            (_, Detail::Symbol(global)) => {
                self.addressed.push(global);
                ("variable", self.symbol_name(global).symbol_reference())
            }
            (Op::Selection, _) => ("selection_control", self.enumerant(SelectionControl::NONE)),
            (Op::Loop, _) => ("loop_control", self.enumerant(LoopControl::NONE)),
            (Op::Variable, _) => ("storage_class", self.enumerant(StorageClass::Function)),
            _ => unreachable!("{op:?} has no attribute for {detail:?}"),
        }]
    }

    fn modifiers(&self, op: Op, modifiers: Modifiers) -> Entries<'c> {
        let mut entries = Entries::new();
        match modifiers {
            Modifiers::Access { access, alignment } => {
                entries.push(("memory_access", self.enumerant(access)));
                entries.extend(alignment.map(|bytes| ("alignment", self.integer(bytes))));
            }
            Modifiers::Atomic { scope, semantics } => {
                entries.push(("memory_scope", self.enumerant(scope)));
                if op == Op::AtomicCompareExchange {
                    entries.push(("equal_semantics", self.enumerant(semantics)));
                    entries.push((
                        "unequal_semantics",
                        self.enumerant(MemorySemantics::empty()),
                    ));
                } else {
                    entries.push(("semantics", self.enumerant(semantics)));
                }
            }
            Modifiers::Barrier { scope, semantics } => {
                entries.push(("memory_scope", self.enumerant(scope)));
                entries.push(("memory_semantics", self.enumerant(semantics)));
                entries.extend(
                    (op == Op::ControlBarrier).then(|| ("execution_scope", self.enumerant(scope))),
                );
            }
            Modifiers::Group { scope, operation } => {
                entries.push(("execution_scope", self.enumerant(scope)));
                entries.extend(
                    operation.map(|operation| ("group_operation", self.enumerant(operation))),
                );
            }
            Modifiers::MatrixAccess { layout, access } => {
                entries.push(("matrix_layout", self.enumerant(layout)));
                entries.extend(access.map(|access| ("memory_operand", self.enumerant(access))));
            }
            Modifiers::MatrixSigns(signs) => {
                entries.push(("matrix_operands", self.enumerant(signs)))
            }
            Modifiers::MatrixType(ty) => {
                entries.push(("cooperative_matrix_type", Attribute::of_type(self.ty(ty))))
            }
            Modifiers::PackedBytes => entries.push((
                "format",
                self.enumerant(PackedVectorFormat::PackedVectorFormat4x8Bit),
            )),
        }
        entries
    }

    fn word_dictionary(&mut self, op: Op, ty: Ty, words: &[u64]) -> Attribute<'c> {
        if let Some(&known) = self
            .word_dictionaries
            .get(&(op, ty))
            .and_then(|known| known.get(words))
        {
            return known;
        }
        let entry = match op {
            Op::VectorShuffle => (
                "components",
                Attribute::integer_array(self.context, 32, words.iter().map(|&word| word as i64)),
            ),
            _ => ("value", self.constant(ty, words)),
        };
        let dictionary = Attribute::dictionary(self.context, &[entry]);
        self.word_dictionaries
            .entry((op, ty))
            .or_default()
            .insert(words.into(), dictionary);
        dictionary
    }

    pub(super) fn constant(&self, ty: Ty, words: &[u64]) -> Attribute<'c> {
        let Some(Composite::Array { element, .. }) = self.module.composite(ty) else {
            return Attribute::from_words(self.ty(ty), words);
        };
        Attribute::from_words(Type::tensor(&[words.len() as i64], self.ty(element)), words)
    }
}
