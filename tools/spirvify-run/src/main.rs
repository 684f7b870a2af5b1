//! The `spirvify-run` command. See `docs/tools.md`.

#![forbid(unsafe_code)]

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use spirvify_run::case::stored;
use spirvify_run::run::{self, DeviceArgs, RunArgs};
use spirvify_run::supervisor::{self, Verdict};
use spirvify_run::{files, installation};
use spirvify_target::TargetName;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

/// Runs a program that spirvify has compiled. It needs a Vulkan or OpenCL driver, and no MLIR.
#[derive(Parser)]
#[command(
    name = "spirvify-run",
    version,
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    stored: Option<StoredArgs>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Args)]
struct StoredArgs {
    #[arg(value_name = "IN.spv")]
    binary: PathBuf,
    /// What --reflect wrote for the binary
    #[arg(long, value_name = "FILE.json")]
    reflection: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Check and time the cases that `spirvify check --export` has written to a folder
    Check(CheckArgs),
    /// Print what the Vulkan device offers, as a value for spirvify's --target
    Target(DeviceArgs),
    /// The process in which `check` runs one case
    #[command(hide = true)]
    CheckOne(CheckArgs),
}

#[derive(Args)]
struct CheckArgs {
    /// A folder of cases, or one .case file
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Run each program N times, and print its least time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    time: Option<u32>,
    /// Time after which a case fails
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    #[command(flatten)]
    device: DeviceArgs,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match (cli.command, cli.stored) {
        (Some(Command::Check(args)), _) => check(&args),
        (Some(Command::CheckOne(args)), _) => {
            Ok(stored::check(&args.paths[0], &args.device, args.time))
        }
        (Some(Command::Target(device)), _) => print_target(&device).map(|()| Verdict::Passed),
        (None, stored) => run_stored(
            &stored.expect("clap requires a subcommand or a binary"),
            &cli.run,
        ),
    };
    outcome.map(ExitCode::from).unwrap_or_else(|error| {
        eprintln!("spirvify-run: error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run_stored(stored: &StoredArgs, args: &RunArgs) -> Result<Verdict> {
    installation::restart_with_drivers()?;
    let program = run::load(&stored.binary, &stored.reflection)?;
    run::run(&program, &args.device.open()?, args).map(|()| Verdict::Passed)
}

fn print_target(device: &DeviceArgs) -> Result<()> {
    installation::restart_with_drivers()?;
    let name = TargetName::of(&device.open()?.vulkan_target()?);
    files::write(Path::new("-"), format!("{name}\n").as_bytes())
}

fn check(args: &CheckArgs) -> Result<Verdict> {
    let mut flags = args.device.flags();
    flags.extend(args.time.map(|rounds| format!("--time={rounds}")));
    // Cases that shared the device would disturb each other's times.
    let is_alone = args.time.is_some();
    supervisor::supervise(
        &stored::find(&args.paths)?,
        &flags,
        Duration::from_secs(args.timeout),
        is_alone,
    )
}
