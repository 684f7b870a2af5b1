//! A context and modules of one's own, for programs that are not plugins.

use super::{Context, Operation, printed, string_ref};
use mlir_sys::*;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Once;

#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    unsafe extern "C++" {
        include!("Context.h");

        type Sources;

        unsafe fn attach_sources(context: usize) -> UniquePtr<Sources>;
        fn parse(self: &Sources, name: &str, bytes: &[u8]) -> usize;
        fn take_diagnostics(self: &Sources) -> String;
    }
}

/// What MLIR reported, rendered with locations and source lines.
#[derive(Debug)]
pub struct Diagnostics(pub String);

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Diagnostics {}

/// A context that knows all of MLIR's dialects and passes, and ours.
/// The `gpu` and `spirv` dialects are loaded from the start.
pub struct OwnedContext {
    raw: MlirContext,
    sources: ManuallyDrop<cxx::UniquePtr<bridge::Sources>>,
}

impl Default for OwnedContext {
    fn default() -> Self {
        static PASSES: Once = Once::new();
        PASSES.call_once(|| {
            // SAFETY: no other thread reads the registry before it has a context.
            unsafe { mlirRegisterAllPasses() };
            crate::plugin::register_passes();
        });
        // SAFETY: the context copies the registry, and `drop` ends the sources before the context.
        unsafe {
            let registry = mlirDialectRegistryCreate();
            mlirRegisterAllDialects(registry);
            let raw = mlirContextCreateWithRegistry(registry, true);
            mlirDialectRegistryDestroy(registry);
            mlirRegisterAllLLVMTranslations(raw);
            for dialect in ["gpu", "spirv"] {
                mlirContextGetOrLoadDialect(raw, string_ref(dialect));
            }
            Self { raw, sources: ManuallyDrop::new(bridge::attach_sources(raw.ptr as usize)) }
        }
    }
}

impl Drop for OwnedContext {
    fn drop(&mut self) {
        // SAFETY: every module and handle borrows `self`, and so is gone.
        unsafe {
            ManuallyDrop::drop(&mut self.sources);
            mlirContextDestroy(self.raw);
        }
    }
}

impl OwnedContext {
    pub fn handle(&self) -> Context<'_> {
        // SAFETY: the handle borrows `self`.
        unsafe { Context::from_raw(self.raw) }
    }

    pub fn allow_unregistered_dialects(&self) {
        // SAFETY: the context is live.
        unsafe { mlirContextSetAllowUnregisteredDialects(self.raw, true) }
    }

    /// Parses and verifies text or bytecode. `name` is the file that locations give.
    pub fn parse(&self, name: &str, bytes: &[u8]) -> Result<Module<'_>, Diagnostics> {
        match self.sources.parse(name, bytes) {
            0 => Err(self.take_diagnostics()),
            address => Ok(Module { context: self, raw: MlirOperation { ptr: address as _ } }),
        }
    }

    /// All that was reported since the last call or the last failure.
    pub fn take_diagnostics(&self) -> Diagnostics {
        Diagnostics(self.sources.take_diagnostics())
    }

    /// Turns a step's failure into the diagnostics that it emitted.
    pub fn check(&self, succeeded: bool) -> Result<(), Diagnostics> {
        if succeeded { Ok(()) } else { Err(self.take_diagnostics()) }
    }
}

/// A `builtin.module` at the top level.
pub struct Module<'c> {
    context: &'c OwnedContext,
    raw: MlirOperation,
}

impl<'c> Module<'c> {
    pub fn context(&self) -> &'c OwnedContext {
        self.context
    }

    pub fn operation(&self) -> Operation<'_> {
        // SAFETY: the handle borrows `self`.
        unsafe { Operation::from_raw(self.raw) }
    }

    pub fn verify(&self) -> Result<(), Diagnostics> {
        // SAFETY: the op is live.
        self.context.check(unsafe { mlirOperationVerify(self.raw) })
    }

    /// Runs a textual pipeline, such as `cse,func.func(canonicalize)`, verifying after each pass.
    pub fn run(&mut self, pipeline: &str) -> Result<(), Diagnostics> {
        self.context.check(self.operation().run(pipeline))
    }

    /// See [`Operation::run_unverified`].
    pub fn run_unverified(&mut self, pipeline: &str) -> Result<(), Diagnostics> {
        self.context.check(self.operation().run_unverified(pipeline))
    }
}

impl Operation<'_> {
    /// Runs a textual pipeline on this op, and returns whether it succeeded. As after
    /// [`Editor::scope`](super::Editor::scope), handles to what is inside the op must be fetched anew.
    #[must_use]
    pub fn run(self, pipeline: &str) -> bool {
        self.run_passes(pipeline, true)
    }

    /// Where something else checks the result. The verifier looks each symbol up anew, which takes quadratic time.
    #[must_use]
    pub fn run_unverified(self, pipeline: &str) -> bool {
        self.run_passes(pipeline, false)
    }

    fn run_passes(self, pipeline: &str, verifies: bool) -> bool {
        // SAFETY: the pass manager lives within this block, and no pass erases the op that it runs on.
        unsafe {
            let manager = mlirPassManagerCreateOnOperation(self.context().raw(), string_ref(&self.name()));
            mlirPassManagerEnableVerifier(manager, verifies);
            let passes = mlirPassManagerGetAsOpPassManager(manager);
            let syntax_error = printed(|callback, data| {
                mlirOpPassManagerAddPipeline(passes, string_ref(pipeline), callback, data);
            });
            if !syntax_error.is_empty() {
                self.location().emit_error(&syntax_error);
            }
            let succeeded = syntax_error.is_empty() && mlirPassManagerRunOnOp(manager, self.raw()).value != 0;
            mlirPassManagerDestroy(manager);
            succeeded
        }
    }
}

impl Clone for Module<'_> {
    fn clone(&self) -> Self {
        // SAFETY: the op is live, and the new module owns the copy.
        Self { context: self.context, raw: unsafe { mlirOperationClone(self.raw) } }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: the op is ours, and every handle into it borrows `self`.
        unsafe { mlirOperationDestroy(self.raw) }
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the op is live, and the callback matches its data.
        f.write_str(&printed(|callback, data| unsafe { mlirOperationPrint(self.raw, callback, data) }))
    }
}
