//! What the lowerings of one batch of functions share.

use super::diagnostics::Diagnostics;
use super::instance::Instances;
use super::options::Options;
use super::plan::Plan;
use super::summary::ModuleSummary;
use super::types::{Foreign, TypeMap};
use crate::analysis::types::SourceType;
use rustc_hash::FxHashMap;
use spirv::Scope;
use spirvify_emulate::memory::Storage;
use spirvify_ir::{Module, Symbol};
use spirvify_mlir::{Editor, Operation, Symbols, Type};
use spirvify_target::{Result, refuse};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// A name, who shares the buffer, and its words and slots.
type ExchangeKey = (&'static str, Scope, [usize; 2]);

pub struct BatchContext<'a, 'c> {
    pub editor: &'a Editor<'c>,
    pub options: &'a Options,
    pub plan: &'a Plan,
    pub summary: &'a ModuleSummary,
    /// The op that holds the batch's functions and globals.
    pub container: Operation<'c>,
    pub module: &'a Module<'a>,
    pub diagnostics: Diagnostics<'c>,
    pub types: TypeMap<'a, 'c>,
    pub instances: Instances<'c>,
    /// The variable for each `memref.global` that is not a constant.
    pub globals: RefCell<FxHashMap<Operation<'c>, (Symbol, Storage)>>,
    /// Each use of one ends with a barrier, so that the next op can use it again.
    pub exchange_buffers: RefCell<FxHashMap<ExchangeKey, Symbol>>,
    symbols: OnceCell<Symbols<'c>>,
    source_types: RefCell<FxHashMap<Type<'c>, Result<Rc<SourceType>>>>,
}

impl<'a, 'c> BatchContext<'a, 'c> {
    pub fn new(
        editor: &'a Editor<'c>,
        options: &'a Options,
        plan: &'a Plan,
        container: Operation<'c>,
        module: &'a Module<'a>,
    ) -> Self {
        Self {
            editor,
            options,
            plan,
            summary: &plan.summary,
            container,
            module,
            diagnostics: Diagnostics::default(),
            types: TypeMap::new(module, container.context(), Foreign::default()),
            instances: Instances::default(),
            globals: RefCell::default(),
            exchange_buffers: RefCell::default(),
            symbols: OnceCell::new(),
            source_types: RefCell::default(),
        }
    }

    /// The function or global of this module that an attribute of `user` names.
    pub fn referenced(&self, user: Operation<'c>, attribute: &str) -> Option<Operation<'c>> {
        self.symbols
            .get_or_init(|| Symbols::of(self.container))
            .find(user.attribute(attribute)?)
    }

    pub fn source_type(&self, ty: Type<'c>) -> Result<Rc<SourceType>> {
        let read =
            || SourceType::of(ty).and_then(|read| self.check_type(&read).map(|()| Rc::new(read)));
        self.source_types
            .borrow_mut()
            .entry(ty)
            .or_insert_with(|| read().map_err(|error| error.about(ty)))
            .clone()
    }

    fn check_type(&self, ty: &SourceType) -> Result<()> {
        match ty {
            SourceType::MemRef(memref) => memref
                .fields()
                .filter_map(|field| memref.stated(field))
                .try_for_each(|it| self.check_index(it)),
            SourceType::Matrix(matrix) => matrix.check_available(&self.module.target),
            SourceType::Numbers(_) | SourceType::Image(_) | SourceType::Spirv => Ok(()),
        }
    }

    pub fn check_index(&self, value: i64) -> Result<()> {
        if self.options.index_width == 32 && i32::try_from(value).is_err() {
            refuse!("{value} does not fit a 32-bit index; try use-64bit-index");
        }
        Ok(())
    }
}
