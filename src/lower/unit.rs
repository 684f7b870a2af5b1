//! Converting the functions of one module, and what their lowerings share.

use super::call::{Instance, Instances};
use super::function::FunctionEmitter;
use super::gpu::Boards;
use super::scope::Converter;
use super::support::Handler;
use super::survey::Survey;
use super::{Diagnostics, Options};
use crate::error::{Error, Result, refuse};
use crate::memory::Storage;
use crate::mlir::{Attribute, Block, Editor, InsertionPoint, OpName, Operation, Type};
use crate::spirv::{Emitter, Module, Symbol};
use crate::target::Target;
use crate::types::{FastMath, MatrixType, SourceType};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub enum Destination<'c> {
    /// Each function takes the place of its source, and stays open to callers outside.
    InPlace,
    /// The body of a new `spirv.module`.
    Module(Block<'c>),
}

pub struct Unit<'a, 'c> {
    pub editor: &'a Editor<'c>,
    pub options: &'a Options,
    pub diagnostics: &'a Diagnostics<'c>,
    pub survey: Survey<'c>,
    pub destination: Destination<'c>,
    pub instances: Instances<'c>,
    /// The variable for each `memref.global` that is not a constant.
    pub globals: RefCell<FxHashMap<Operation<'c>, (Symbol, Storage)>>,
    pub boards: Boards,
    pub module: Module,
    types: RefCell<FxHashMap<Type<'c>, Result<Rc<SourceType>>>>,
    handlers: RefCell<FxHashMap<OpName<'c>, (Handler, bool)>>,
    fast_math: RefCell<FxHashMap<Attribute<'c>, FastMath>>,
}

impl<'a, 'c> Unit<'a, 'c> {
    pub fn new(
        converter: &Converter<'a, 'c>,
        target: Target,
        survey: Survey<'c>,
        destination: Destination<'c>,
    ) -> Self {
        let &Converter { editor, options, diagnostics } = converter;
        Self {
            editor,
            options,
            diagnostics,
            survey,
            destination,
            instances: Instances::default(),
            globals: RefCell::default(),
            boards: Boards::default(),
            module: Module::new(target),
            types: RefCell::default(),
            handlers: RefCell::default(),
            fast_math: RefCell::default(),
        }
    }

    pub fn convert(&self, source: Operation<'c>) {
        self.survey.names().filter_map(Attribute::as_string).for_each(|name| self.module.reserve_name(&name));
        let mut emitter = Emitter::new(self.editor, &self.module, source.context());
        let functions: Vec<_> =
            self.survey.functions.iter().copied().filter(|&function| self.is_device_code(function)).collect();
        if self.options.index_width == 64
            && !functions.is_empty()
            && self.diagnostics.check(source, self.module.target.require("Int64", "use-64bit-index")).is_none()
        {
            return;
        }
        self.survey.others.iter().for_each(|&op| self.other_op(op));
        let mut function_emitter = FunctionEmitter::new(self, &mut emitter, source.context());
        for &function in &functions {
            if self.is_needed_as_written(function) {
                function_emitter.convert(&Instance::as_written(function));
            }
            while let Some(instance) = self.instances.next_pending() {
                function_emitter.convert(&instance);
            }
        }
        let body = match self.destination {
            Destination::InPlace => source.body(0),
            Destination::Module(body) => body,
        };
        emitter.routines(source, InsertionPoint::EndOf(body));
        emitter.globals(source.location(), InsertionPoint::start_of(body));
        if let Destination::InPlace = self.destination {
            functions.into_iter().for_each(|function| self.editor.retire(function));
        }
    }

    fn has_host_code(&self) -> bool {
        !self.survey.host.is_empty()
    }

    fn is_device_code(&self, function: Operation<'c>) -> bool {
        let is_unused_declaration = function.region(0).entry().is_none() && !self.survey.called.contains(&function);
        let may_be_hosts = self.has_host_code() || matches!(self.destination, Destination::Module(_));
        !(self.survey.host.contains(&function) || (is_unused_declaration && may_be_hosts))
    }

    fn other_op(&self, op: Operation<'c>) {
        match (&*op.name(), self.destination) {
            (name, Destination::Module(body)) if name.starts_with("spirv.") => {
                self.editor.copy_op(op, InsertionPoint::EndOf(body));
            }
            (name, _) if name.starts_with("spirv.") || self.has_host_code() || self.options.keeps(name) => {}
            ("memref.global", Destination::InPlace) => self.editor.retire(op),
            ("memref.global", _) | ("gpu.binary", Destination::InPlace) => {}
            _ => self
                .diagnostics
                .report(op, Error::new(format_args!("only functions, modules and globals can stand in a module"))),
        }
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
