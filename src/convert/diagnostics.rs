//! Collects the errors of a run, so that all blockers are listed, each once.

use rustc_hash::FxHashSet;
use spirvify_mlir::{Context, DeferredError, Operation};
use spirvify_target::{Error, Result, limits};
use std::cell::RefCell;

#[derive(Default)]
pub struct Diagnostics<'c> {
    errors: RefCell<Vec<(Operation<'c>, Error)>>,
    /// An op is lowered again for each version of its function.
    reported: RefCell<FxHashSet<Operation<'c>>>,
}

impl<'c> Diagnostics<'c> {
    pub fn report(&self, op: Operation<'c>, error: Error) {
        if self.reported.borrow_mut().insert(op) {
            self.errors.borrow_mut().push((op, error));
        }
    }

    pub fn check<T>(&self, op: Operation<'c>, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.report(op, error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.errors.borrow().is_empty()
    }

    /// Returns whether there was nothing to emit.
    pub fn emit(&self) -> bool {
        for (op, error) in self.errors.borrow().iter() {
            emit(*op, error);
        }
        self.is_empty()
    }

    /// The errors in a form that outlives the ops, and can go to another thread.
    pub fn deferred<'d>(&self, context: Context<'d>) -> Vec<DeferredError<'d>> {
        let defer = |(op, error): &(Operation, Error)| {
            DeferredError::new(context.adopt_location(op.location()), message(*op, error))
        };
        self.errors.borrow().iter().map(defer).collect()
    }
}

pub fn emit(op: Operation<'_>, error: &Error) {
    op.location().emit_error(&message(op, error));
}

fn message(op: Operation<'_>, error: &Error) -> String {
    let own_type = || {
        op.results()
            .chain(op.operands())
            .next()
            .map(|value| value.ty().to_string())
    };
    let on_type = error
        .ty()
        .map(str::to_owned)
        .or_else(own_type)
        .map(|ty| format!(" on '{ty}'"));
    format!(
        "cannot convert '{}'{} to SPIR-V: {error}",
        op.name(),
        on_type.unwrap_or_default()
    )
}

pub fn too_large() -> Error {
    let limit = limits::INSTRUCTIONS;
    Error::new(format_args!(
        "the module grows past {limit} instructions; use loops or smaller vectors, or split it"
    ))
}
