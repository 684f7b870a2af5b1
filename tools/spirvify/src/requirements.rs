//! `spirvify requirements`: what a file's binary needs of a device, and why.

use crate::input;
use crate::options::Options;
use anyhow::Result;
use spirvify::Compiler;
use spirvify_run::files;
use spirvify_run::run::DeviceArgs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct RequirementsArgs {
    /// MLIR text or bytecode; - for standard input
    #[arg(value_name = "FILE")]
    input: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub fn print(args: &RequirementsArgs) -> Result<()> {
    let mut options = args
        .options
        .resolve(&DeviceArgs::from_environment().open()?)?;
    // No binary is written, so none has to be valid.
    options.validator = None;
    let compiler = Compiler::default();
    let report = compiler.requirements(input::parse(&compiler, &args.input)?, &options)?;
    files::write(Path::new("-"), report.as_bytes())
}
