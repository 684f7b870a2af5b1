//! Converting one batch of functions, and what their lowerings share.

use super::call::{Instance, Instances};
use super::function::FunctionEmitter;
use super::gpu::Boards;
use super::plan::{Batch, Destination, Plan};
use super::support::Handler;
use super::survey::Survey;
use super::{Diagnostics, Options};
use crate::error::{Result, refuse};
use crate::memory::Storage;
use crate::mlir::{Attribute, Editor, InsertionPoint, OpName, Operation, Type};
use crate::spirv::{Emitter, Module, Symbol};

use crate::types::{FastMath, MatrixType, SourceType};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Unit<'a, 'c> {
    pub editor: &'a Editor<'c>,
    pub options: &'a Options,
    pub diagnostics: &'a Diagnostics<'c>,
    pub survey: &'a Survey<'c>,
    pub destination: Destination<'c>,
    pub consumes_source: bool,
    pub instances: Instances<'c>,
    /// The variable for each `memref.global` that is not a constant.
    pub globals: RefCell<FxHashMap<Operation<'c>, (Symbol, Storage)>>,
    pub boards: Boards,
    pub module: Module<'a>,
    types: RefCell<FxHashMap<Type<'c>, Result<Rc<SourceType>>>>,
    handlers: RefCell<FxHashMap<OpName<'c>, (Handler, bool)>>,
    fast_math: RefCell<FxHashMap<Attribute<'c>, FastMath>>,
}

impl<'a, 'c> Unit<'a, 'c> {
    pub fn new(
        editor: &'a Editor<'c>,
        options: &'a Options,
        diagnostics: &'a Diagnostics<'c>,
        plan: &'a Plan<'c>,
        batch: usize,
    ) -> Self {
        Self {
            editor,
            options,
            diagnostics,
            survey: &plan.survey,
            destination: plan.destination,
            consumes_source: plan.consumes_source,
            instances: Instances::default(),
            globals: RefCell::default(),
            boards: Boards::default(),
            module: Module::new(plan.target.clone(), |name| plan.survey.symbols().named(name).is_some(), batch),
            types: RefCell::default(),
            handlers: RefCell::default(),
            fast_math: RefCell::default(),
        }
    }

    /// Fills the batch's blocks, and returns the source of each function that it made.
    pub fn convert(&self, module: Operation<'c>, batch: &Batch<'c>) -> Vec<Operation<'c>> {
        let mut emitter = Emitter::new(self.editor, &self.module, module.context());
        let mut functions = FunctionEmitter::new(self, &mut emitter, module.context(), batch.functions);
        let mut origins = Vec::new();
        for &function in &batch.sources {
            let as_written = self.is_needed_as_written(function).then(|| Instance::as_written(function));
            for instance in as_written.into_iter().chain(std::iter::from_fn(|| self.instances.next_pending())) {
                functions.convert(&instance);
                origins.push(instance.function);
            }
        }
        emitter.routines(module, InsertionPoint::EndOf(batch.routines));
        emitter.globals(module.location(), InsertionPoint::EndOf(batch.globals));
        origins
    }

    pub fn source_type(&self, ty: Type<'c>) -> Result<Rc<SourceType>> {
        let read = || SourceType::from_type(ty).and_then(|read| self.check_type(ty, &read).map(|()| Rc::new(read)));
        self.types.borrow_mut().entry(ty).or_insert_with(|| read().map_err(|error| error.about(ty))).clone()
    }

    fn check_type(&self, ty: Type<'c>, read: &SourceType) -> Result<()> {
        match read {
            SourceType::Numbers(numbers) => numbers.element.check_available(&self.module.target),
            SourceType::MemRef(memref) => {
                memref.fields().flatten().try_for_each(|field| self.check_index(field))?;
                memref.element.element.check_available(&self.module.target)
            }
            SourceType::Spirv(_) => {
                MatrixType::parse(&ty.to_string()).map_or(Ok(()), |matrix| matrix.check_available(&self.module.target))
            }
        }
    }

    pub fn check_index(&self, value: i64) -> Result<()> {
        if self.options.index_width == 32 && i32::try_from(value).is_err() {
            refuse!("{value} does not fit a 32-bit index; try use-64bit-index");
        }
        Ok(())
    }

    /// What lowers this op, and the flags to lower it under.
    pub fn handler(&self, op: Operation<'c>) -> (Handler, FastMath) {
        let find = || (Handler::named(&op.name(), self.options), op.attribute("fastmath").is_some());
        let (handler, has_flags) = *self.handlers.borrow_mut().entry(op.op_name()).or_insert_with(find);
        let flags = has_flags.then(|| op.attribute("fastmath")).flatten();
        let read = |flags| *self.fast_math.borrow_mut().entry(flags).or_insert_with(|| FastMath::of(flags));
        (handler, flags.map_or(FastMath::NONE, read))
    }
}
