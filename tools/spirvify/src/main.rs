//! The `spirvify` command. See `docs/tools.md`.
#![deny(unsafe_code)]

mod check;
mod compile;
mod input;
mod iree;
mod options;
mod requirements;
mod run;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use spirvify::Diagnostics;
use spirvify_run::files;
use spirvify_run::supervisor::Verdict;
use std::process::ExitCode;

/// Compiles a gpu.module, or a function over memrefs, to a validated SPIR-V binary.
#[derive(Parser)]
#[command(
    name = "spirvify",
    version,
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: Option<compile::CompileArgs>,
    #[command(flatten)]
    options: options::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run kernels on a device and on the CPU, and compare the results
    Check(check::CheckArgs),
    /// Run a kernel or a function on Vulkan or OpenCL, with .npy files in and out
    Run(run::RunArgs),
    /// Compile a model with IREE, converting its Vulkan dispatches with our pass
    IreeCompile(iree::IreeArgs),
    /// Print the script with which a shell completes this command
    Completions { shell: clap_complete::Shell },
    /// Show the version, capabilities and extensions that a file needs, and what is emulated
    Requirements(requirements::RequirementsArgs),
    /// The process in which `check` runs one file
    #[command(hide = true)]
    CheckOne(check::CheckArgs),
}

fn main() -> ExitCode {
    match execute(Cli::parse()) {
        Ok(verdict) => return verdict.into(),
        // These start with their own locations.
        Err(error) if error.is::<Diagnostics>() => eprintln!("{error:#}"),
        Err(error) => eprintln!("spirvify: error: {error:#}"),
    }
    ExitCode::FAILURE
}

fn execute(cli: Cli) -> Result<Verdict> {
    match cli.command {
        Some(Command::Check(args)) => return check::supervise(&args),
        Some(Command::CheckOne(args)) => return Ok(check::work(&args)),
        Some(Command::Run(args)) => run::run(&args)?,
        Some(Command::IreeCompile(args)) => iree::compile(&args)?,
        Some(Command::Completions { shell }) => print_completions(shell)?,
        Some(Command::Requirements(args)) => requirements::print(&args)?,
        None => {
            let args = cli.compile.expect("clap requires a subcommand or an input");
            compile::compile(&args, &cli.options)?;
        }
    }
    Ok(Verdict::Passed)
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "spirvify", &mut script);
    files::write("-".as_ref(), &script)
}
