//! The Rust half of `cpp/Plugin.cpp`: describes the passes to MLIR and runs them.
#![allow(unsafe_code)]

use crate::mlir::Operation;
use crate::panics;
use crate::passes::{PASSES, PassInfo, PassOptions};
use mlir_sys as sys;
use std::sync::Once;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

#[cxx::bridge(namespace = "spirvify")]
mod ffi {
    struct PassSpec {
        name: String,
        description: String,
        options: Vec<OptionSpec>,
    }

    struct OptionSpec {
        name: String,
        description: String,
        default_value: String,
    }

    struct OptionValue {
        name: String,
        text: String,
    }

    extern "Rust" {
        fn pass_count() -> usize;
        fn pass_spec(row: usize) -> PassSpec;
        unsafe fn insert_dependent_dialects(row: usize, registry: usize);
        unsafe fn run_pass(row: usize, operation: usize, values: Vec<OptionValue>) -> bool;
    }

    unsafe extern "C++" {
        include!("Plugin.h");

        /// Adds our passes to MLIR's registry. Later calls do nothing.
        #[cxx_name = "registerPasses"]
        fn register_passes();
    }
}

pub use ffi::register_passes;

/// The dialects that a pass may name as dependent.
const DIALECTS: &[(&str, unsafe extern "C" fn() -> sys::MlirDialectHandle)] = &[
    ("affine", sys::mlirGetDialectHandle__affine__),
    ("arith", sys::mlirGetDialectHandle__arith__),
    ("cf", sys::mlirGetDialectHandle__cf__),
    ("complex", sys::mlirGetDialectHandle__complex__),
    ("func", sys::mlirGetDialectHandle__func__),
    ("gpu", sys::mlirGetDialectHandle__gpu__),
    ("index", sys::mlirGetDialectHandle__index__),
    ("llvm", sys::mlirGetDialectHandle__llvm__),
    ("math", sys::mlirGetDialectHandle__math__),
    ("memref", sys::mlirGetDialectHandle__memref__),
    ("scf", sys::mlirGetDialectHandle__scf__),
    ("spirv", sys::mlirGetDialectHandle__spirv__),
    ("tensor", sys::mlirGetDialectHandle__tensor__),
    ("ub", sys::mlirGetDialectHandle__ub__),
    ("vector", sys::mlirGetDialectHandle__vector__),
];

fn pass_count() -> usize {
    PASSES.len()
}

fn pass_spec(row: usize) -> ffi::PassSpec {
    let pass = &PASSES[row];
    let options = pass.options.iter().map(|option| ffi::OptionSpec {
        name: option.name.into(),
        description: option.description.into(),
        default_value: option.default.into(),
    });
    ffi::PassSpec { name: pass.name.into(), description: pass.description.into(), options: options.collect() }
}

/// # Safety
/// `registry` is the address of a live `mlir::DialectRegistry`.
unsafe fn insert_dependent_dialects(row: usize, registry: usize) {
    let registry = sys::MlirDialectRegistry { ptr: registry as _ };
    let wanted = PASSES[row].dependent_dialects;
    for (_, handle) in DIALECTS.iter().filter(|(name, _)| wanted.contains(name)) {
        // SAFETY: the handle is a static of the C API, and the caller vouches for the registry.
        unsafe { sys::mlirDialectHandleInsertDialect(handle(), registry) }
    }
}

/// # Safety
/// `operation` is the address of an `mlir::Operation` that this thread may change.
unsafe fn run_pass(row: usize, operation: usize, values: Vec<ffi::OptionValue>) -> bool {
    // SAFETY: the pass manager keeps the op alive until the pass returns.
    let operation = unsafe { Operation::from_raw(sys::MlirOperation { ptr: operation as _ }) };
    let pass = &PASSES[row];
    let options = values.into_iter().filter_map(|value| {
        let option = pass.options.iter().find(|option| option.name == value.name)?;
        Some((option.name, value.text))
    });
    run_guarded(pass, operation, &PassOptions(options.collect()))
}

/// Runs a pass, and reports a panic as an error.
fn run_guarded(pass: &PassInfo, operation: Operation<'_>, options: &PassOptions) -> bool {
    static LOGGER: Once = Once::new();
    LOGGER.call_once(install_logger);

    let _span = tracing::info_span!("pass", name = pass.name).entered();
    panics::catch(|| (pass.run)(operation, options)).unwrap_or_else(|report| {
        operation.location().emit_error(&format!("internal error in {}: {report}", pass.name));
        false
    })
}

/// With no subscriber, a span or an event costs one comparison.
fn install_logger() {
    let Ok(filter) = std::env::var("SPIRVIFY_LOG") else { return };
    let Ok(filter) = filter.parse::<Targets>() else {
        return eprintln!("warning: SPIRVIFY_LOG={filter} is not a filter; try `info` or `debug`");
    };
    let output = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(tracing_subscriber::fmt::time::uptime());
    // A program that links us in may have a subscriber of its own, which then gets our spans.
    tracing_subscriber::registry().with(output).with(filter).try_init().ok();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mlir::OwnedContext;

    #[test]
    fn a_panic_becomes_a_located_error() {
        let run = |_: Operation<'_>, _: &PassOptions| panic!("out of cheese");
        let pass = PassInfo { name: "faulty", description: "", options: &[], dependent_dialects: &[], run };
        let context = OwnedContext::default();
        let module = context.parse("in.mlir", b"\nmodule {}").unwrap();

        assert!(!run_guarded(&pass, module.operation(), &PassOptions(Vec::new())));
        let report = context.take_diagnostics().0;
        assert!(
            report.starts_with("in.mlir:2:1: error: internal error in faulty: panicked at src/plugin.rs"),
            "{report}"
        );
        assert!(report.contains("out of cheese"), "{report}");
    }

    #[test]
    fn every_dependent_dialect_has_a_handle() {
        for dialect in PASSES.iter().flat_map(|pass| pass.dependent_dialects) {
            assert!(DIALECTS.iter().any(|(name, _)| name == dialect), "add '{dialect}' to DIALECTS");
        }
    }
}
