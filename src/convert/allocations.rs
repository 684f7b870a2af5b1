//! What a function's lowering knows of its allocations.

use super::lowered::Lowered;
use rustc_hash::FxHashMap;
use spirvify_emulate::memory::{Root, Roots, View};
use spirvify_ir::Val;
use spirvify_mlir::{Operation, Value};
use spirvify_target::{Result, limits, refuse};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Default)]
pub struct Allocations<'b, 'c> {
    /// By the allocated value and the inlined calls that lead to it.
    pub roots: RefCell<FxHashMap<(Value<'c>, Vec<Operation<'c>>), Roots<'b>>>,
    pub inlined_calls: RefCell<Vec<Operation<'c>>>,
    inlined_count: Cell<usize>,
    /// The memrefs that the loops around the current op carry.
    pub carried: RefCell<Vec<Rc<View<'b>>>>,
    /// For each constant, its array and the store that fills it.
    pub tables: RefCell<FxHashMap<Operation<'c>, (Rc<Root<'b>>, Val<'b>)>>,
}

impl<'b, 'c> Allocations<'b, 'c> {
    pub fn inlining<R>(&self, call: Operation<'c>, lower: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.inlined_count.replace(self.inlined_count.get() + 1) >= limits::INLINED_CALLS {
            refuse!(
                "a call that returns a memref is inlined, and there are over {} of them; return an offset instead",
                limits::INLINED_CALLS
            );
        }
        self.inlined_calls.borrow_mut().push(call);
        let result = lower();
        self.inlined_calls.borrow_mut().pop();
        result
    }

    /// Runs `lower` with the memrefs among `values`, and those that it names to [`Self::carry`], in use.
    pub fn carrying<R>(&self, values: &[Lowered<'b>], lower: impl FnOnce() -> R) -> R {
        let outer = self.carried.borrow().len();
        self.carry(values);
        let result = lower();
        self.carried.borrow_mut().truncate(outer);
        result
    }

    pub fn carry(&self, values: &[Lowered<'b>]) {
        let views = values.iter().filter_map(|value| {
            if let Lowered::MemRef(view) = value {
                Some(view.clone())
            } else {
                None
            }
        });
        self.carried.borrow_mut().extend(views);
    }
}
