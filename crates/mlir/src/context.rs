//! A context and modules of one's own, for programs that are not plugins.

use crate::handles::Context;
use crate::raw::string_ref;
use crate::root::Module;
use mlir_sys::*;
use std::fmt;
use std::marker::PhantomData;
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

/// A context that knows all of MLIR's dialects and passes.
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
            Self {
                raw,
                sources: ManuallyDrop::new(bridge::attach_sources(raw.ptr as usize)),
            }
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
            address => Ok(Module {
                raw: MlirOperation { ptr: address as _ },
                context: PhantomData,
            }),
        }
    }

    /// All that was reported since the last call or the last failure.
    pub fn take_diagnostics(&self) -> Diagnostics {
        Diagnostics(self.sources.take_diagnostics())
    }

    /// Turns a step's failure into the diagnostics that it emitted.
    pub fn check(&self, succeeded: bool) -> Result<(), Diagnostics> {
        if succeeded {
            Ok(())
        } else {
            Err(self.take_diagnostics())
        }
    }
}
