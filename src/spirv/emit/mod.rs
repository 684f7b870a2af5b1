//! Creating the MLIR ops for built functions, with each name, type and attribute looked up once.

mod body;
mod globals;
mod routines;
mod wide;

use super::function::Instruction;
use super::{Composite, Detail, Function, Module, Op, Symbol, Ty};
use crate::mlir::{Attribute, Context, Editor, InsertionPoint, Location, NewOp, OpName, Operation, Type};
use rustc_hash::{FxHashMap, FxHashSet};

type ByWords<'c> = FxHashMap<Box<[u64]>, Attribute<'c>>;

/// The source op that instructions come from. Only a kept one is read by the emitter; the others may be gone by then.
#[derive(Clone, Copy)]
pub struct Origin<'c> {
    pub op: Operation<'c>,
    location: Location<'c>,
}

impl<'c> From<Operation<'c>> for Origin<'c> {
    fn from(op: Operation<'c>) -> Self {
        Self { op, location: op.location() }
    }
}

pub struct Emitter<'a, 'c> {
    editor: &'a Editor<'c>,
    module: &'a Module<'a>,
    context: Context<'c>,
    names: [Option<OpName<'c>>; Op::COUNT],
    types: FxHashMap<Ty, Type<'c>>,
    no_attributes: Attribute<'c>,
    /// Dictionaries by instruction and detail, and those that depend on a list of words.
    dictionaries: FxHashMap<(Op, Detail), Attribute<'c>>,
    word_dictionaries: FxHashMap<(Op, Ty), ByWords<'c>>,
    /// The symbols whose address was taken, in order.
    addressed: Vec<Symbol>,
    seen_addresses: FxHashSet<Symbol>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(editor: &'a Editor<'c>, module: &'a Module<'a>, context: Context<'c>) -> Self {
        Self {
            editor,
            module,
            context,
            names: [None; Op::COUNT],
            types: FxHashMap::default(),
            no_attributes: Attribute::dictionary(context, &[]),
            dictionaries: FxHashMap::default(),
            word_dictionaries: FxHashMap::default(),
            addressed: Vec::new(),
            seen_addresses: FxHashSet::default(),
        }
    }

    pub fn ty(&mut self, ty: Ty) -> Type<'c> {
        *self.types.entry(ty).or_insert_with(|| {
            let text = self.module.spell(ty);
            Type::parse(self.context, &text).unwrap_or_else(|| panic!("the type {text} does not parse"))
        })
    }

    /// An op without operands or results, such as a routine or a global variable.
    fn declaration(
        &self,
        name: OpName<'c>,
        location: Location<'c>,
        attributes: &[(&str, Attribute<'c>)],
        regions: usize,
        at: InsertionPoint<'c>,
    ) -> Operation<'c> {
        let attributes = Attribute::dictionary(self.context, attributes);
        self.editor
            .create(&NewOp { name, location, operands: &[], results: &[], attributes, successors: &[], regions }, at)
    }

    pub fn parse(&self, text: &str) -> Attribute<'c> {
        Attribute::parse(self.context, text).unwrap_or_else(|| panic!("the attribute {text} does not parse"))
    }

    fn name(&mut self, op: Op) -> OpName<'c> {
        *self.names[op as usize]
            .get_or_insert_with(|| self.context.op_name(&format!("spirv.{}", op.name(self.module.target.flavor))))
    }

    fn reference(&self, symbol: Symbol) -> Attribute<'c> {
        Attribute::string(self.context, &self.module.name(symbol)).symbol_reference()
    }

    fn attributes(&mut self, function: &Function, instruction: &Instruction) -> Attribute<'c> {
        let detail = match (instruction.op, instruction.detail) {
            (op, Detail::Words(..)) => return self.word_dictionary(op, instruction.ty, function.words_of(instruction)),
            (Op::BranchConditional, _) => Detail::Position(instruction.operand_count - 1),
            (Op::Selection | Op::Loop | Op::Variable, _) => Detail::None,
            (_, Detail::None | Detail::Structure(_) | Detail::Successors(_)) => return self.no_attributes,
            (_, detail) => detail,
        };
        if let Some(&known) = self.dictionaries.get(&(instruction.op, detail)) {
            return known;
        }
        let dictionary = self.dictionary(instruction.op, detail);
        self.dictionaries.insert((instruction.op, detail), dictionary);
        dictionary
    }

    fn dictionary(&mut self, op: Op, detail: Detail) -> Attribute<'c> {
        let context = self.context;
        let entry = match (op, detail) {
            (_, Detail::Attributes(number)) => {
                return self.parse(&format!("{{{}}}", self.module.attribute_text(number)));
            }
            (_, Detail::Exact) => ("no_contraction", Attribute::unit(context)),
            (Op::BranchConditional, Detail::Position(passed)) => {
                ("operandSegmentSizes", Attribute::dense_i32_array(context, &[1, passed as i32, 0]))
            }
            (_, Detail::Position(position)) => ("indices", Attribute::integer_array(context, 32, [position.into()])),
            (Op::FunctionCall, Detail::Symbol(callee)) => ("callee", self.reference(callee)),
            (_, Detail::Symbol(global)) => {
                self.note_address(global);
                ("variable", self.reference(global))
            }
            (Op::Selection, _) => ("selection_control", self.parse("#spirv.selection_control<None>")),
            (Op::Loop, _) => ("loop_control", self.parse("#spirv.loop_control<None>")),
            (Op::Variable, _) => ("storage_class", self.parse("#spirv.storage_class<Function>")),
            _ => unreachable!("{op:?} has no attribute for {detail:?}"),
        };
        Attribute::dictionary(context, &[entry])
    }

    fn note_address(&mut self, global: Symbol) {
        if self.seen_addresses.insert(global) {
            self.addressed.push(global);
        }
    }

    fn word_dictionary(&mut self, op: Op, ty: Ty, words: &[u64]) -> Attribute<'c> {
        if let Some(&known) = self.word_dictionaries.get(&(op, ty)).and_then(|known| known.get(words)) {
            return known;
        }
        let entry = match op {
            Op::VectorShuffle => {
                ("components", Attribute::integer_array(self.context, 32, words.iter().map(|&word| word as i64)))
            }
            _ => ("value", self.constant(ty, words)),
        };
        let dictionary = Attribute::dictionary(self.context, &[entry]);
        self.word_dictionaries.entry((op, ty)).or_default().insert(words.into(), dictionary);
        dictionary
    }

    fn constant(&mut self, ty: Ty, words: &[u64]) -> Attribute<'c> {
        let Some(Composite::Array { element, .. }) = self.module.composite(ty) else {
            return Attribute::from_words(self.ty(ty), words);
        };
        Attribute::from_words(Type::tensor(&[words.len() as i64], self.ty(element)), words)
    }
}
