//! One module's conversion: its functions in batches, which threads convert side by side.
//!
//! The batches depend on the input alone, and their results are put in place in order, so the output
//! is the same for any number of threads.

use super::survey::Survey;
use super::{Diagnostics, Options};
use crate::error::Error;
use crate::mlir::{Attribute, Block, Editor, Inserter, InsertionPoint, Operation};
use crate::target::Target;
use rustc_hash::FxHashSet;
use std::sync::Arc;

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
    /// The input's symbols, which new ones must differ from.
    pub names: Arc<FxHashSet<String>>,
    pub batches: Vec<Batch<'c>>,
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
        let names = Arc::new(survey.names().filter_map(Attribute::as_string).map(String::from).collect());
        let mut plan = Self { source, target, survey, destination, names, batches: Vec::new() };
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
                    .report(op, Error::new(format_args!("only functions, modules and globals can stand in a module"))),
            }
        }
    }

    /// Puts the results in place. For each batch, `origins` has the source of each new function.
    pub fn finish(&self, editor: &Editor<'c>, origins: impl Iterator<Item = Vec<Operation<'c>>>) {
        let (body, mut globals, mut routines) = (self.body(), Vec::new(), Vec::new());
        let is_in_place = matches!(self.destination, Destination::InPlace);
        for (batch, origins) in self.batches.iter().zip(origins) {
            for (function, origin) in batch.functions.operations().zip(origins) {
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
