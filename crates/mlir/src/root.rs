//! The right to change IR, and IR of one's own.

use crate::bridge::ffi;
use crate::edit::{Editor, InsertionPoint};
use crate::handles::{Context, Location, Operation};
use crate::raw::{printed, string_ref};
use mlir_sys::*;
use std::fmt;
use std::marker::PhantomData;

/// The one right to change all that is under an op, for `'c`. A pass gets one, and a [`Module`] lends one.
pub struct Root<'c> {
    raw: MlirOperation,
    context: PhantomData<Context<'c>>,
}

impl<'c> Root<'c> {
    /// # Safety
    /// The op lives for `'c`, and for that long nothing else changes what is under it or holds a handle to that.
    pub(crate) unsafe fn from_raw(raw: MlirOperation) -> Self {
        Self {
            raw,
            context: PhantomData,
        }
    }

    pub fn operation(&self) -> Operation<'_> {
        // SAFETY: the handle borrows `self`, without which nothing under the op is freed.
        unsafe { Operation::from_raw(self.raw) }
    }

    pub fn context(&self) -> Context<'c> {
        // SAFETY: a context outlives its ops.
        unsafe { Context::from_raw(mlirOperationGetContext(self.raw)) }
    }

    /// Runs `edit` with handles that cannot outlive the ops that it retires.
    pub fn edit<R>(&mut self, edit: impl for<'s> FnOnce(&Editor<'s>, Operation<'s>) -> R) -> R {
        self.split(|editor, root| (edit(editor, root), Vec::new()))
            .0
    }

    /// Like [`Self::edit`], and then takes out the ops that `edit` has listed, each as IR of its own.
    pub fn split<R>(
        &mut self,
        edit: impl for<'s> FnOnce(&Editor<'s>, Operation<'s>) -> (R, Vec<Operation<'s>>),
    ) -> (R, Vec<Module<'c>>) {
        let editor = Editor::new(self.operation());
        let (result, parts) = edit(&editor, self.operation());
        let mut modules = Vec::new();
        for part in parts {
            // SAFETY: the op is live.
            let is_isolated =
                part.result_count() == 0 && unsafe { ffi::is_isolated_from_above(part.address()) };
            assert!(
                is_isolated && part.operand_count() == 0,
                "'{}' has ties to the IR around it",
                part.name()
            );
            editor.detach(part);
            modules.push(Module {
                raw: part.raw(),
                context: PhantomData,
            });
        }
        // SAFETY: the edit has ended, and with it every handle but those above, which are not used again.
        unsafe { editor.destroy_retired() };
        (result, modules)
    }

    /// A deep copy of a module, which is in no other op.
    pub fn copy(&self) -> Module<'c> {
        assert!(
            self.operation().operand_count() == 0,
            "a copy cannot use the original's operands"
        );
        Module {
            // SAFETY: the op is live, and the new module owns the copy.
            raw: unsafe { mlirOperationClone(self.raw) },
            context: PhantomData,
        }
    }

    /// False after a diagnostic, as for all that follow.
    #[must_use]
    pub fn verify(&self) -> bool {
        // SAFETY: the op is live.
        unsafe { mlirOperationVerify(self.raw) }
    }

    /// Runs a textual pipeline, such as `cse,func.func(canonicalize)`, and verifies after each pass.
    #[must_use]
    pub fn run(&mut self, pipeline: &str) -> bool {
        // SAFETY: no handle is alive, since each would borrow `self`.
        unsafe { run_passes(self.operation(), pipeline, true) }
    }

    /// Where something else checks the result. The verifier looks each symbol up anew, which takes quadratic time.
    #[must_use]
    pub fn run_unverified(&mut self, pipeline: &str) -> bool {
        // SAFETY: as in `run`.
        unsafe { run_passes(self.operation(), pipeline, false) }
    }

    /// Runs on each op directly under the root, and in the modules there, the pipeline that `choose` gives for it.
    #[must_use]
    pub fn run_on_each<'p>(&mut self, choose: &impl Fn(Operation<'_>) -> Option<&'p str>) -> bool {
        self.operation().children().all(|op| {
            // SAFETY: a pass changes only what is inside its op, to which no handle is alive.
            let mut inner = unsafe { Root::from_raw(op.raw()) };
            choose(op).is_none_or(|pipeline| inner.run(pipeline))
                && (op.name() != "builtin.module" || inner.run_on_each(choose))
        })
    }
}

/// # Safety
/// No handle to what is inside `op` is used afterwards.
unsafe fn run_passes(op: Operation<'_>, pipeline: &str, verifies: bool) -> bool {
    // SAFETY: the pass manager lives within this block, and no pass erases the op that it runs on.
    unsafe {
        let manager = mlirPassManagerCreateOnOperation(op.context().raw(), string_ref(&op.name()));
        mlirPassManagerEnableVerifier(manager, verifies);
        let passes = mlirPassManagerGetAsOpPassManager(manager);
        let syntax_error = printed(|callback, data| {
            mlirOpPassManagerAddPipeline(passes, string_ref(pipeline), callback, data);
        });
        if !syntax_error.is_empty() {
            op.location().emit_error(&syntax_error);
        }
        let succeeded =
            syntax_error.is_empty() && mlirPassManagerRunOnOp(manager, op.raw()).value != 0;
        mlirPassManagerDestroy(manager);
        succeeded
    }
}

/// Locations on their way from one edit to a later one. Each is checked for its context only as a whole.
pub struct SavedLocations<'c> {
    context: Context<'c>,
    addresses: Vec<usize>,
}

impl<'s> Editor<'s> {
    pub fn save_locations<'c>(
        &self,
        context: Context<'c>,
        locations: Vec<Location<'s>>,
    ) -> SavedLocations<'c> {
        // All handles of an edit come from its root, and so from that op's context.
        assert_eq!(self.root.context().id(), context.id());
        SavedLocations {
            context,
            addresses: locations.into_iter().map(Location::address).collect(),
        }
    }

    pub fn restore_locations<'a>(&self, saved: &'a SavedLocations<'_>) -> &'a [Location<'s>] {
        assert_eq!(self.root.context().id(), saved.context.id());
        // SAFETY: each address is that of a location of this context, and a handle is one transparent pointer.
        unsafe {
            std::slice::from_raw_parts(saved.addresses.as_ptr().cast(), saved.addresses.len())
        }
    }
}

/// An op that is in no other, with all that is under it. Its context lives for `'c`.
pub struct Module<'c> {
    pub(crate) raw: MlirOperation,
    pub(crate) context: PhantomData<Context<'c>>,
}

impl Module<'_> {
    pub fn operation(&self) -> Operation<'_> {
        // SAFETY: the handle borrows `self`.
        unsafe { Operation::from_raw(self.raw) }
    }

    pub fn root(&mut self) -> Root<'_> {
        // SAFETY: the op is ours, and the root borrows `self` exclusively.
        unsafe { Root::from_raw(self.raw) }
    }
}

impl Clone for Module<'_> {
    fn clone(&self) -> Self {
        Self {
            // SAFETY: the op is live, and the new module owns the copy.
            raw: unsafe { mlirOperationClone(self.raw) },
            context: PhantomData,
        }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: the op is ours, and every handle into it borrows `self`.
        unsafe { ffi::destroy_ops(&[self.raw.ptr as usize]) }
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the op is live, and the callback matches its data.
        f.write_str(&printed(|callback, data| unsafe {
            mlirOperationPrint(self.raw, callback, data)
        }))
    }
}

impl<'c> Editor<'c> {
    /// Makes a module a part of the IR that is being edited: the inverse of [`Root::split`].
    pub fn insert_module(&self, module: Module<'_>, at: InsertionPoint<'c>) -> Operation<'c> {
        assert_eq!(module.operation().context().id(), self.root.context().id());
        let raw = std::mem::ManuallyDrop::new(module).raw;
        // SAFETY: the op is in no block, and its owner has given it up.
        unsafe {
            at.insert(raw);
            Operation::from_raw(raw)
        }
    }
}
