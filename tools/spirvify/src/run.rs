//! `spirvify run`: compiles a kernel or a function, or reads a stored one, and runs it.

use crate::compile;
use crate::reflection::Reflection;
use anyhow::{Result, ensure};
use spirvify::mlir::OwnedContext;
use spirvify_program::Binary;
use spirvify_run::{installation, run};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct RunArgs {
    /// MLIR, or with --reflection a binary
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    run: run::RunArgs,
    /// What --reflect wrote for the binary IN
    #[arg(long, value_name = "FILE.json", conflicts_with = "Options")]
    reflection: Option<PathBuf>,
    #[command(flatten)]
    options: compile::Options,
}

pub fn run(args: &RunArgs) -> Result<()> {
    installation::restart_with_drivers()?;
    let devices = args.run.device.open()?;
    if let Some(reflection) = &args.reflection {
        return run::run(&run::load(&args.input, reflection)?, &devices, &args.run);
    }
    let context = OwnedContext::default();
    let (code, target) = args.options.load(&context, &args.input, &devices)?;
    ensure!(code.host.is_none() || args.run.grid.is_none(), "a function has its own grids; --grid is for a gpu.module");
    let binary = Binary::new(compile::compile(&code, &target)?.1)?;
    target.validate(&binary)?;
    run::run(&Reflection::new(&code, &target, &binary)?.into_program(binary)?, &devices, &args.run)
}
