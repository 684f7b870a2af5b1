//! The `spirvify` command. See `docs/tools.md`.
#![deny(unsafe_code)]

mod check;
mod companions;
mod compile;
mod files;
mod select;
mod target;
mod validate;

use anyhow::Result;
use check::Verdict;
use clap::{Args, Parser, Subcommand};
use select::DeviceCode;
use spirvify::mlir::{Diagnostics, OwnedContext};
use std::path::PathBuf;
use std::process::ExitCode;
use target::{NamedTarget, Target};

/// Compiles a gpu.module, or a function over memrefs, to a validated SPIR-V binary.
#[derive(Parser)]
#[command(name = "spirvify", version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: Option<CompileArgs>,
}

#[derive(Subcommand)]
enum Command {
    /// Run kernels on Vulkan and on the CPU, and compare the results
    Check(check::CheckArgs),
    /// The process in which `check` runs one file
    #[command(hide = true)]
    CheckOne(check::CheckArgs),
}

#[derive(Args)]
struct CompileArgs {
    /// MLIR text or bytecode; - for standard input
    #[arg(value_name = "IN.mlir")]
    input: PathBuf,
    /// Where to write the binary; - for standard output
    #[arg(short, long, value_name = "OUT.spv")]
    output: PathBuf,
    /// [default: the file's spirv.target_env, else vulkan1.1]
    #[arg(long, value_name = "NAME", value_parser = NamedTarget::parser())]
    target: Option<&'static NamedTarget>,
    /// The function, the kernel or the MODULE::KERNEL to compile
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Write the finished spirv.module as text instead of the binary
    #[arg(long)]
    emit_mlir: bool,
    /// Do not validate the binary
    #[arg(long)]
    no_validate: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match (cli.command, cli.compile) {
        (Some(Command::Check(args)), _) => check::supervise(&args),
        (Some(Command::CheckOne(args)), _) => Ok(check::work(&args)),
        (None, args) => compile_file(&args.expect("clap requires a subcommand or an input")).map(|()| Verdict::Passed),
    };
    match outcome {
        Ok(verdict) => return ExitCode::from(verdict as u8),
        Err(error) if error.is::<Diagnostics>() => eprintln!("{error:#}"),
        Err(error) => eprintln!("spirvify: error: {error:#}"),
    }
    ExitCode::FAILURE
}

fn compile_file(args: &CompileArgs) -> Result<()> {
    let context = OwnedContext::default();
    let source = context.parse(&files::name_of(&args.input), &files::read(&args.input)?)?;
    let code = DeviceCode::select(source, args.entry.as_deref())?;
    let target = Target::choose(&code, args.target)?;
    let (module, words) = compile::compile(&code, &target)?;
    eprint!("{}", context.take_diagnostics().0);

    let bytes = files::bytes_of(&words);
    if !args.no_validate {
        validate::validate(words, &target)?;
    }
    files::write(&args.output, &if args.emit_mlir { module.to_string().into_bytes() } else { bytes })
}
