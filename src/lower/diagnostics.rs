//! Collects the errors of a run, so that all blockers are listed, each once.

use crate::error::{Error, Result};
use crate::mlir::Operation;
use rustc_hash::FxHashSet;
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

    pub fn append(&self, other: Self) {
        other.errors.into_inner().into_iter().for_each(|(op, error)| self.report(op, error));
    }

    pub fn is_empty(&self) -> bool {
        self.errors.borrow().is_empty()
    }

    /// Returns whether there was nothing to emit.
    pub fn emit(&self) -> bool {
        for (op, error) in self.errors.borrow().iter() {
            let own_type = || op.results().chain(op.operands()).next().map(|value| value.ty().to_string());
            let ty = error.ty().map(str::to_owned).or_else(own_type).map(|ty| format!(" on '{ty}'"));
            op.location().emit_error(&format!(
                "cannot convert '{}'{} to SPIR-V: {error}",
                op.name(),
                ty.unwrap_or_default()
            ));
        }
        self.is_empty()
    }
}
