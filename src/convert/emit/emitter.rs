//! The state that the emission of a batch's functions shares.

use crate::convert::types::{Foreign, TypeMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirvify_ir::{Detail, Module, Op, Symbol, Ty};
use spirvify_mlir::{Attribute, Context, Editor, OpName, SpirvEnum, Type};

/// Dictionaries by the words that they hold.
type ByWords<'c> = FxHashMap<Box<[u64]>, Attribute<'c>>;

/// A function's result and parameters, and whether it has `no_inline`.
type FunctionKey = (SmallVec<Ty, 8>, bool);

pub struct Emitter<'a, 'c> {
    pub(super) editor: &'a Editor<'c>,
    pub(super) module: &'a Module<'a>,
    pub(super) context: Context<'c>,
    pub(super) types: TypeMap<'a, 'c>,
    names: [Option<OpName<'c>>; Op::COUNT],
    pub(super) function_name: OpName<'c>,
    pub(super) no_attributes: Attribute<'c>,
    /// Dictionaries by instruction and detail, those that depend on a list of words, and those of functions.
    pub(super) dictionaries: FxHashMap<(Op, Detail), Attribute<'c>>,
    pub(super) word_dictionaries: FxHashMap<(Op, Ty), ByWords<'c>>,
    pub(super) function_dictionaries: FxHashMap<FunctionKey, Attribute<'c>>,
    /// The globals whose address was taken, in order.
    pub(super) addressed: Vec<Symbol>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(
        editor: &'a Editor<'c>,
        module: &'a Module<'a>,
        context: Context<'c>,
        foreign: &Foreign<'_>,
    ) -> Self {
        Self {
            editor,
            module,
            context,
            types: TypeMap::new(module, context, foreign.adopted_by(context)),
            names: [None; Op::COUNT],
            function_name: context.op_name("spirv.func"),
            no_attributes: Attribute::dictionary(context, &[]),
            dictionaries: FxHashMap::default(),
            word_dictionaries: FxHashMap::default(),
            function_dictionaries: FxHashMap::default(),
            addressed: Vec::new(),
        }
    }

    pub(super) fn ty(&self, ty: Ty) -> Type<'c> {
        self.types.in_mlir(ty)
    }

    pub(super) fn name(&mut self, op: Op) -> OpName<'c> {
        let math = self.module.target.flavor().math;
        *self.names[op as usize]
            .get_or_insert_with(|| self.context.op_name(&format!("spirv.{}", op.name(math))))
    }

    pub(super) fn symbol_name(&self, symbol: Symbol) -> Attribute<'c> {
        Attribute::string(self.context, &self.module.name(symbol))
    }

    pub(super) fn enumerant(&self, case: impl SpirvEnum) -> Attribute<'c> {
        Attribute::spirv_enum(self.context, case)
    }

    pub(super) fn integer(&self, value: u32) -> Attribute<'c> {
        Attribute::integer(self.context, 32, value.into())
    }
}
