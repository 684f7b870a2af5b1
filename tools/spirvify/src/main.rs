//! The `spirvify` command. See `docs/tools.md`.
#![deny(unsafe_code)]

mod check;
mod compile;
mod iree;
mod reflection;
mod requirements;
mod run;
mod select;
mod target;


use anyhow::Result;
use spirvify_run::files;
use spirvify_run::supervisor::Verdict;
use clap::{Args, CommandFactory, Parser, Subcommand};
use reflection::Reflection;
use spirvify::mlir::{Diagnostics, OwnedContext};
use spirvify_program::Binary;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

/// Compiles a gpu.module, or a function over memrefs, to a validated SPIR-V binary.
#[derive(Parser)]
#[command(name = "spirvify", version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    compile: Option<CompileArgs>,
    #[command(flatten)]
    options: compile::Options,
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

#[derive(Args)]
struct CompileArgs {
    /// MLIR text or bytecode; - for standard input
    #[arg(value_name = "IN.mlir")]
    input: PathBuf,
    /// Where to write the binary; - for standard output
    #[arg(short, long, value_name = "OUT.spv")]
    output: PathBuf,
    /// Also write what a host needs to know, as JSON
    #[arg(long, value_name = "OUT.json")]
    reflect: Option<PathBuf>,
    /// Write the finished spirv.module as text instead of the binary
    #[arg(long)]
    emit_mlir: bool,
    /// Keep source lines in the binary, for debuggers and profilers
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// Do not validate the binary
    #[arg(long)]
    no_validate: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match (cli.command, cli.compile) {
        (Some(Command::Check(args)), _) => check::supervise(&args),
        (Some(Command::CheckOne(args)), _) => Ok(check::work(&args)),
        (Some(Command::Run(args)), _) => run::run(&args).map(|()| Verdict::Passed),
        (Some(Command::IreeCompile(args)), _) => iree::compile(&args).map(|()| Verdict::Passed),
        (Some(Command::Completions { shell }), _) => print_completions(shell).map(|()| Verdict::Passed),
        (Some(Command::Requirements(args)), _) => requirements::print(&args).map(|()| Verdict::Passed),
        (None, args) => {
            compile_file(&args.expect("clap requires a subcommand or an input"), &cli.options).map(|()| Verdict::Passed)
        }
    };
    match outcome {
        Ok(verdict) => return verdict.into(),
        Err(error) if error.is::<Diagnostics>() => eprintln!("{error:#}"),
        Err(error) => eprintln!("spirvify: error: {error:#}"),
    }
    ExitCode::FAILURE
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "spirvify", &mut script);
    files::write("-".as_ref(), &script)
}

fn compile_file(args: &CompileArgs, options: &compile::Options) -> Result<()> {
    // Nothing is freed: the process is about to end, and that would take a sixth of its time.
    let context = ManuallyDrop::new(OwnedContext::default());
    let (code, target) = options.load(&context, &args.input, &spirvify_runtime::Devices::new(std::env::var("SPIRVIFY_DEVICE").ok()))?;
    let (module, mut words) = compile::compile(&code, &target)?;
    let (code, module) = (ManuallyDrop::new(code), ManuallyDrop::new(module));
    if args.debug_info {
        words = spirvify::finish::serialize(&module, true)?;
    }
    eprint!("{}", context.take_diagnostics().0);

    let binary = Binary::new(words)?;
    let bytes = if args.emit_mlir { module.to_string().into_bytes() } else { binary.to_bytes() };
    if !args.no_validate {
        target.validate(&binary)?;
    }
    let Some(path) = &args.reflect else { return files::write(&args.output, &bytes) };
    let json = Reflection::new(&code, &target, &binary)?.into_program(binary)?.to_json()?;
    files::write_all(&[(&args.output, bytes), (path, json.into_bytes())])
}
