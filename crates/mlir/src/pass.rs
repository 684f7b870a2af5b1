//! The Rust half of `cpp/Plugin.cpp`: describes the passes to MLIR and runs them.
use crate::panics;
use crate::root::Root;
use mlir_sys as sys;
use std::sync::OnceLock;

pub struct PassInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub options: &'static [OptionInfo],
    /// Dialects whose ops, types or attributes the pass may create.
    pub dependent_dialects: &'static [&'static str],
    /// Returns whether the pass succeeded.
    pub run: fn(&mut Root<'_>, &PassOptions) -> bool,
}

/// An option is a flag when its default is `true` or `false`, and text otherwise.
pub struct OptionInfo {
    pub name: &'static str,
    pub default: &'static str,
    pub description: &'static str,
}

impl OptionInfo {
    pub const fn new(name: &'static str, default: &'static str, description: &'static str) -> Self {
        Self {
            name,
            default,
            description,
        }
    }
}

/// The value of each option of a pass.
pub struct PassOptions(Vec<ffi::OptionValue>);

impl PassOptions {
    pub fn defaults(options: &[OptionInfo]) -> Self {
        Self(
            options
                .iter()
                .map(|it| ffi::OptionValue {
                    name: it.name.into(),
                    text: it.default.into(),
                })
                .collect(),
        )
    }
    pub fn text(&self, option: &OptionInfo) -> &str {
        let value = self.0.iter().find(|value| value.name == option.name);
        &value
            .unwrap_or_else(|| panic!("the pass has no option '{}'", option.name))
            .text
    }

    /// `None` for an empty text.
    pub fn name(&self, option: &OptionInfo) -> Option<&str> {
        Some(self.text(option)).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, option: &OptionInfo) -> bool {
        self.text(option) == "true"
    }
}

/// The shim knows each pass by its row.
static PASSES: OnceLock<&'static [PassInfo]> = OnceLock::new();

/// Adds the passes to MLIR's registry. Later calls do nothing.
pub fn register_passes(passes: &'static [PassInfo]) {
    for dialect in passes.iter().flat_map(|pass| pass.dependent_dialects) {
        assert!(
            DIALECTS.iter().any(|(name, _)| name == dialect),
            "add '{dialect}' to DIALECTS"
        );
    }
    PASSES.get_or_init(|| passes);
    ffi::register_table();
}

fn passes() -> &'static [PassInfo] {
    PASSES.get().copied().unwrap_or_default()
}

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

        fn register_table();
    }
}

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
    passes().len()
}

fn pass_spec(row: usize) -> ffi::PassSpec {
    let pass = &passes()[row];
    let options = pass.options.iter().map(|option| ffi::OptionSpec {
        name: option.name.into(),
        description: option.description.into(),
        default_value: option.default.into(),
    });
    ffi::PassSpec {
        name: pass.name.into(),
        description: pass.description.into(),
        options: options.collect(),
    }
}

/// # Safety
/// `registry` is the address of a live `mlir::DialectRegistry`.
unsafe fn insert_dependent_dialects(row: usize, registry: usize) {
    let registry = sys::MlirDialectRegistry { ptr: registry as _ };
    let wanted = passes()[row].dependent_dialects;
    for (_, handle) in DIALECTS.iter().filter(|(name, _)| wanted.contains(name)) {
        // SAFETY: the handle is a static of the C API, and the caller vouches for the registry.
        unsafe { sys::mlirDialectHandleInsertDialect(handle(), registry) }
    }
}

/// # Safety
/// `operation` is the address of an `mlir::Operation` that this thread may change.
unsafe fn run_pass(row: usize, operation: usize, values: Vec<ffi::OptionValue>) -> bool {
    // SAFETY: the pass manager keeps the op alive, and leaves it to this pass until that returns.
    let mut root = unsafe {
        Root::from_raw(sys::MlirOperation {
            ptr: operation as _,
        })
    };
    root.guarded(passes()[row].name, |root| {
        (passes()[row].run)(root, &PassOptions(values)).then_some(())
    })
    .is_some()
}

impl Root<'_> {
    /// Runs a stage that gives `None` after an error, and reports a panic in it as one more error.
    pub fn guarded<R>(
        &mut self,
        name: &str,
        stage: impl FnOnce(&mut Self) -> Option<R>,
    ) -> Option<R> {
        let _span = tracing::info_span!("pass", name).entered();
        panics::catch(|| stage(self)).unwrap_or_else(|report| {
            self.operation()
                .location()
                .emit_error(&format!("internal error in {name}: {report}"));
            None
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::context::OwnedContext;

    #[test]
    fn a_panic_becomes_a_located_error() {
        let context = OwnedContext::default();
        let mut module = context.parse("in.mlir", b"\nmodule {}").unwrap();
        assert!(
            module
                .root()
                .guarded::<()>("faulty", |_| panic!("out of cheese"))
                .is_none()
        );
        let report = context.take_diagnostics().0;
        assert!(
            report.starts_with("in.mlir:2:1: error: internal error in faulty: panicked at "),
            "{report}"
        );
        assert!(report.contains("out of cheese"), "{report}");
    }
}
