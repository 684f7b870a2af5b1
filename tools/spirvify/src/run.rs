//! `spirvify run`: compiles a kernel or a function, or reads a stored one, and runs it.

use crate::input;
use crate::options::Options;
use anyhow::{Result, ensure};
use spirvify::Compiler;
use spirvify::analysis::target;
use spirvify_program::Kind;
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
    options: Options,
}

pub fn run(args: &RunArgs) -> Result<()> {
    installation::restart_with_drivers()?;
    let devices = args.run.device.open()?;
    if let Some(reflection) = &args.reflection {
        return run::run(&run::load(&args.input, reflection)?, &devices, &args.run);
    }

    let mut options = args.options.resolve(&devices)?;
    let compiler = Compiler::default();
    let mut module = input::parse(&compiler, &args.input)?;
    if options.target.is_none() && !target::is_stated_in(module.operation()) {
        options.target = Some(devices.vulkan_target()?);
    }
    let program = compiler.compile(&mut module, &options)?;
    input::print_warnings(&compiler);
    ensure!(
        program.kind != Kind::Function || args.run.grid.is_none(),
        "a function has its own grids; --grid is for a gpu.module"
    );
    run::run(&program, &devices, &args.run)
}
