//! The code that a file puts to the test: its entry, that entry's arguments, and the CPU's counterpart.

use anyhow::{Result, bail, ensure};
use spirvify::analysis::{launches, target};
use spirvify::select::{self, Form};
use spirvify::{Compiler, Options, distribute};
use spirvify_mlir::{Module, Operation, Symbols, Type};
use spirvify_program::Program;

/// The function that computes the expected values, where the entry cannot.
pub const REFERENCE: &str = "reference";

pub struct Code<'c> {
    compiler: &'c Compiler,
    /// As `select-spirv-entry` leaves it. Each compilation takes a copy.
    module: Module<'c>,
    pub form: Form,
    /// The names of the kernels, or of the one function.
    entries: Vec<String>,
}

impl<'c> Code<'c> {
    pub fn select(
        compiler: &'c Compiler,
        mut module: Module<'c>,
        entry: Option<&str>,
    ) -> Result<Self> {
        let selection = select::run(&mut module.root(), entry, Some(REFERENCE));
        let selection = selection.ok_or_else(|| compiler.context.take_diagnostics())?;
        Ok(Self {
            compiler,
            module,
            form: selection.form,
            entries: selection.entries,
        })
    }

    /// The name of the function or the kernel that runs.
    pub fn entry(&self) -> Result<&str> {
        match &self.entries[..] {
            [only] => Ok(only),
            all if all.iter().any(|name| name == "main") => Ok("main"),
            all => bail!(
                "no kernel is named @main; choose one with --entry: {}",
                all.join(", ")
            ),
        }
    }

    pub fn has_own_target(&self) -> bool {
        target::stated(self.module.operation()).is_some()
    }

    /// Whether distributing it gives another program than leaving it to one invocation.
    pub fn has_parallel_loops(&self) -> bool {
        self.form == Form::Function && distribute::has_nest(self.module.operation())
    }

    /// The name of the function in `source` that computes the expected values, if there is one.
    pub fn cpu_function(&self, source: &Module<'_>) -> Result<Option<&str>> {
        if reference_in(source).is_some() {
            return Ok(Some(REFERENCE));
        }
        let runs_on_cpu =
            self.form == Form::Function && !launches::has_launch(self.module.operation());
        Ok(runs_on_cpu.then_some(self.entry()?))
    }

    /// A converted kernel has lost its memref types, so it takes those of the reference in `source`.
    pub fn argument_types<'a>(&'a self, source: &'a Module<'_>) -> Result<Vec<Type<'a>>> {
        let (entry, root) = (self.entry()?, self.module.operation());
        let reference = reference_in(source);
        let function = match self.form {
            Form::Function => Symbols::of(root).named(entry),
            Form::GpuModule => root
                .children()
                .find_map(|kernels| Symbols::of(kernels).named(entry)),
            Form::SpirvModule => reference,
        };
        let Some(function) = function else {
            bail!("a spirv.module needs a func.func @{REFERENCE}");
        };

        let (arguments, results) = function.signature();
        let name = function.symbol_name().unwrap_or_default();
        ensure!(
            results.is_empty(),
            "@{name} returns a value, which a kernel cannot; store it in a memref argument"
        );
        if let Some(reference) = reference {
            ensure!(
                reference.signature() == function.signature(),
                "@{REFERENCE} and @{entry} must have the same type"
            );
        }
        Ok(arguments)
    }

    /// Returns the entry's program, and the finished module that its binary was made of.
    pub fn compile(&self, mut options: Options) -> Result<(Program, Module<'c>)> {
        // All kernels of a module are compiled, though only one of them runs.
        let entry = self.entry()?;
        options.entry = (self.form == Form::Function).then(|| entry.into());

        let mut module = self.module.clone();
        let program = self.compiler.compile(&mut module, &options)?;
        let program = if self.form == Form::Function {
            program
        } else {
            program.only_kernel(entry)?
        };
        Ok((program, module))
    }
}

fn reference_in<'a>(source: &'a Module<'_>) -> Option<Operation<'a>> {
    Symbols::of(source.operation())
        .named(REFERENCE)
        .filter(|op| op.name() == "func.func")
}
