//! The MLIR file that a command is given.

use anyhow::Result;
use spirvify::{Compiler, Source};
use spirvify_mlir::Module;
use spirvify_run::files;
use std::path::Path;

/// `-` is standard input.
pub fn parse<'c>(compiler: &'c Compiler, path: &Path) -> Result<Module<'c>> {
    let (name, bytes) = (files::name_of(path), files::read(path)?);
    Ok(compiler.parse(Source {
        name: &name,
        bytes: &bytes,
    })?)
}

/// After a compilation that succeeded. One that failed has the warnings in its error.
pub fn print_warnings(compiler: &Compiler) {
    eprint!("{}", compiler.context.take_diagnostics().0);
}
