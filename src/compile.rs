//! From MLIR to a [`Program`], in one call. Each stage is a pass, so this is the same as:
//!
//! ```text
//! select-spirv-entry, set-spirv-target, distribute-parallel-loops{keep-host=false},
//! convert-to-spirv, finish-spirv, serialize-spirv
//! ```

use crate::analysis::{carried, target};
use crate::select::Form;
use crate::{convert, distribute, finish, plugin, requirements, retarget, select, serialize};
use spirvify_mlir::{Diagnostics, Module, OwnedContext, Root};
use spirvify_program::{Program, validate};
use spirvify_target::Target;
use std::path::PathBuf;

/// MLIR, as text or as bytecode.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The file that diagnostics name.
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// What to compile of a source, and for what.
#[derive(Clone, Debug)]
pub struct Options {
    /// By default the source's own `spirv.target_env`, else `vulkan1.1`.
    pub target: Option<Target>,
    /// The function, the kernel or the `MODULE::KERNEL`. By default all kernels, else `@main`, else the only
    /// public function.
    pub entry: Option<String>,
    /// Makes `index` 64 bits wide, as it always is on OpenCL.
    pub use_64bit_index: bool,
    /// Leaves a function's parallel loops to one invocation.
    pub sequential: bool,
    /// The points of a parallel loop that an invocation computes at once. By default each loop has its own number.
    pub points: Option<u8>,
    /// Keeps source lines in the binary.
    pub debug_info: bool,
    /// Runs MLIR's verifier on the kernels and on the finished module. That is slow, and only finds our own bugs.
    pub verify: bool,
    /// The `spirv-val` that the binary must pass, by default the one on the path. `None` checks nothing.
    pub validator: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: None,
            entry: None,
            use_64bit_index: false,
            sequential: false,
            points: None,
            debug_info: false,
            verify: false,
            validator: Some("spirv-val".into()),
        }
    }
}

/// Compiles a function over memrefs, or the kernels of a `gpu.module` or a `spirv.module`.
///
/// The error has every diagnostic, each with its location and its source line. Calls may run side by side.
///
/// ```
/// use spirvify::{Options, Source, compile};
///
/// let text = "
///     func.func @main(%from: memref<?xf32>, %to: memref<?xf32>) {
///       memref.copy %from, %to : memref<?xf32> to memref<?xf32>
///       return
///     }";
/// let options = Options { target: Some("vulkan1.2".parse()?), ..Options::default() };
/// let program = compile(Source { name: "copy.mlir", bytes: text.as_bytes() }, &options)?;
/// assert_eq!(program.entries(), ["main"]);
/// assert_eq!(program.arguments[1].ty, "memref<?xf32>");
/// let (spirv, reflection) = (program.binary.to_bytes(), program.to_json()?);
///
/// let wrong = compile(Source { name: "wrong.mlir", bytes: b"func.func @main(%x: f80) { return }" }, &options);
/// assert!(wrong.unwrap_err().to_string().starts_with("wrong.mlir:1:1: error: "));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compile(source: Source<'_>, options: &Options) -> Result<Program, Diagnostics> {
    let compiler = Compiler::default();
    compiler.compile(&mut compiler.parse(source)?, options)
}

/// An MLIR context that has our passes, for a caller that also wants the IR before or after a compilation.
pub struct Compiler {
    pub context: OwnedContext,
}

impl Default for Compiler {
    fn default() -> Self {
        plugin::register_passes();
        Self {
            context: OwnedContext::default(),
        }
    }
}

impl Compiler {
    pub fn parse(&self, source: Source<'_>) -> Result<Module<'_>, Diagnostics> {
        self.context.parse(source.name, source.bytes)
    }

    /// As [`compile`]. Afterwards the module holds the finished `spirv.module`, and the context any warnings.
    pub fn compile(
        &self,
        module: &mut Module<'_>,
        options: &Options,
    ) -> Result<Program, Diagnostics> {
        stages(&mut module.root(), options).ok_or_else(|| self.context.take_diagnostics())
    }

    /// Compiles, and says what the binary needs of a device and which source op brought each need in.
    pub fn requirements(
        &self,
        mut module: Module<'_>,
        options: &Options,
    ) -> Result<String, Diagnostics> {
        // Only the code that is compiled counts as an origin.
        self.context
            .check(select::run(&mut module.root(), options.entry.as_deref(), None).is_some())?;
        let mut finished = module.clone();
        let program = self.compile(&mut finished, options)?;
        let report =
            requirements::report(module.operation(), finished.operation(), program.index_bits);
        report.ok_or_else(|| self.context.take_diagnostics())
    }
}

/// `None` after a diagnostic.
fn stages(root: &mut Root<'_>, options: &Options) -> Option<Program> {
    let selection = root.guarded(select::PASS.name, |root| {
        select::run(root, options.entry.as_deref(), None)
    })?;
    // The default is stated too, so that the passes cannot add to it what a 64-bit index needs.
    let has_own = target::stated(root.operation()).is_some();
    let default = (!has_own).then(Target::default);
    if let Some(chosen) = options.target.as_ref().or(default.as_ref()) {
        root.guarded(retarget::PASS.name, |root| retarget::run(root, chosen))?;
    }
    let target = target::at(root.operation(), 32);

    if selection.form == Form::Function {
        let settings = distribute::Settings {
            entry: Some(&selection.entries[0]),
            is_sequential: options.sequential,
            points: options.points.map(i64::from),
            keeps_host: false,
        };
        root.guarded(distribute::PASS.name, |root| {
            distribute::run(root, &settings)
        })?;
    }
    if options.verify && !root.verify() {
        return None;
    }
    let index_width = if options.use_64bit_index || target.flavor().has_addresses {
        64
    } else {
        32
    };
    if selection.form != Form::SpirvModule {
        let options = convert::Options {
            index_width,
            ..convert::Options::default()
        };
        root.guarded(convert::PASS.name, |root| convert::run(root, &options))?;
    }
    root.guarded(finish::PASS.name, finish::run)?;
    if options.verify && !root.verify() {
        return None;
    }
    root.guarded(serialize::PASS.name, |root| {
        serialize::run(root, options.debug_info)
    })?;

    // The passes have left the program on the one spirv.module.
    let mut program = root.edit(|editor, root| carried::take(editor, root.children().next()?))?;
    if selection.form == Form::SpirvModule && options.use_64bit_index {
        program.index_bits = 64;
    }
    if let Some(validator) = &options.validator {
        let outcome = validate::for_target(&program.binary, &target, validator);
        root.operation().location().report(outcome)?;
    }
    Some(program)
}
