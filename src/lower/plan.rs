//! One module's conversion: its functions in batches, which threads convert side by side.
//!
//! The batches depend on the input alone, and their results are put in place in order, so the output
//! is the same for any number of threads.

use super::function::too_large;
use super::survey::Survey;
use super::unit::Unit;
use super::{Diagnostics, Options};
use crate::error::Error;
use crate::limits;
use crate::mlir::{Block, Editor, Inserter, InsertionPoint, Operation};
use crate::target::Target;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Ops in a batch: enough to repay the types and names that each batch looks up anew.
const BATCH_SIZE: usize = 4096;

#[derive(Clone, Copy)]
pub enum Destination<'c> {
    /// Each function takes the place of its source, and stays open to callers outside.
    InPlace,
    /// The body of a new `spirv.module`.
    Module(Block<'c>),
}

pub struct Plan<'c> {
    pub source: Operation<'c>,
    pub target: Target,
    pub survey: Survey<'c>,
    pub destination: Destination<'c>,
    /// Whether the functions go once they are converted.
    pub consumes_source: bool,

    pub batches: Vec<Batch<'c>>,
    /// Of the batches that have ended.
    size: AtomicUsize,
}

#[derive(Default)]
pub struct Outcome<'c> {
    pub diagnostics: Diagnostics<'c>,
    /// The source of each new function.
    origins: Vec<Operation<'c>>,
    /// What it counts towards the module's limit on instructions.
    size: usize,
}

/// Functions that share nothing with the others, and the blocks where their results wait.
pub struct Batch<'c> {
    pub number: usize,
    pub sources: Vec<Operation<'c>>,
    staging: Operation<'c>,
    pub functions: Block<'c>,
    pub globals: Block<'c>,
    pub routines: Block<'c>,
}

impl<'c> Plan<'c> {
    pub fn new(
        editor: &Editor<'c>,
        source: Operation<'c>,
        target: Target,
        survey: Survey<'c>,
        destination: Destination<'c>,
    ) -> Self {
        let consumes_source = matches!(destination, Destination::InPlace);
        let mut plan =
            Self { source, target, survey, destination, consumes_source, batches: Vec::new(), size: 0.into() };
        let inserter = Inserter { editor, location: source.location(), at: InsertionPoint::EndOf(plan.body()) };
        for (number, mut sources) in plan.survey.batches(BATCH_SIZE).into_iter().enumerate() {
            sources.retain(|&function| plan.is_device_code(function));
            let staging = inserter.container("builtin.module", &[]);
            let [globals, routines] = [(); 2].map(|()| editor.append_block(staging.region(0)));
            plan.batches.push(Batch { number, sources, staging, functions: staging.body(0), globals, routines });
        }
        plan
    }

    fn body(&self) -> Block<'c> {
        match self.destination {
            Destination::InPlace => self.source.body(0),
            Destination::Module(body) => body,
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

    pub fn convert(&self, editor: &Editor<'c>, options: &Options, batch: &Batch<'c>) -> Outcome<'c> {
        if self.size.load(Ordering::Relaxed) > limits::INSTRUCTIONS {
            return Outcome { size: limits::INSTRUCTIONS + 1, ..Outcome::default() };
        }
        let diagnostics = Diagnostics::default();
        let unit = Unit::new(editor, options, &diagnostics, self, batch.number);
        let (origins, size) = (unit.convert(self.source, batch), unit.module.size.get());
        drop(unit);
        self.size.fetch_add(size, Ordering::Relaxed);
        // Freed now, their memory serves the next batch. Errors would point into them.
        if self.consumes_source && diagnostics.is_empty() {
            batch.sources.iter().for_each(|&function| editor.retire_body(function));
        }
        Outcome { diagnostics, origins, size }
    }

    /// Deals with what is neither a function nor a module.
    pub fn other_ops(&self, editor: &Editor<'c>, options: &Options, diagnostics: &Diagnostics<'c>) {
        for &op in &self.survey.others {
            match (&*op.name(), self.destination) {
                (name, Destination::Module(body)) if name.starts_with("spirv.") => {
                    editor.copy_op(op, InsertionPoint::EndOf(body));
                }
                (name, _) if name.starts_with("spirv.") || self.has_host_code() || options.keeps(name) => {}
                ("memref.global", Destination::InPlace) => editor.retire(op),
                ("memref.global", _) | ("gpu.binary", Destination::InPlace) => {}
                _ => diagnostics
                    .report(op, Error::new(format_args!("only functions, modules and globals can stand in a module; move it into a function, or name its dialect in keep-dialects"))),
            }
        }
    }

    /// Reports the batches' errors, and puts their results in place.
    pub fn finish(
        &self,
        editor: &Editor<'c>,
        diagnostics: &Diagnostics<'c>,
        outcomes: impl Iterator<Item = Outcome<'c>>,
    ) {
        let (body, mut globals, mut routines) = (self.body(), Vec::new(), Vec::new());
        let is_in_place = matches!(self.destination, Destination::InPlace);
        let mut size = 0;
        for (batch, outcome) in self.batches.iter().zip(outcomes) {
            // How far the batches after the limit got depends on the threads, so their errors are left out.
            if size <= limits::INSTRUCTIONS {
                size += outcome.size;
                if size > limits::INSTRUCTIONS && outcome.diagnostics.is_empty() {
                    diagnostics.report(batch.sources.first().copied().unwrap_or(self.source), too_large());
                }
                diagnostics.append(outcome.diagnostics);
            }
            for (function, origin) in batch.functions.operations().zip(outcome.origins) {
                editor.move_op(
                    function,
                    if is_in_place { InsertionPoint::Before(origin) } else { InsertionPoint::EndOf(body) },
                );
            }
            globals.extend(batch.globals.operations());
            routines.extend(batch.routines.operations());
        }
        // Batches that need the same built-in or routine have each made it, under one name.
        let mut seen = FxHashSet::default();
        for (ops, at) in [(globals, InsertionPoint::start_of(body)), (routines, InsertionPoint::EndOf(body))] {
            ops.into_iter().filter(|op| seen.insert(op.required("sym_name"))).for_each(|op| editor.move_op(op, at));
        }
        for batch in &self.batches {
            editor.retire(batch.staging);
            batch.sources.iter().filter(|_| is_in_place).for_each(|&function| editor.retire(function));
        }
    }
}
