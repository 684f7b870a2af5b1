//! The options of `check`, and their way to each worker.

use anyhow::Result;
use spirvify_run::run::DeviceArgs;
use spirvify_run::supervisor::{self, Verdict};
use spirvify_target::TargetName;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// May be repeated [default: the file's `targets:` line or spirv.target_env, else full and base]
    #[arg(long, value_name = "NAME")]
    pub target: Vec<TargetName>,
    /// What runs the code that is checked
    #[arg(long, value_enum, default_value_t = Via::Driver)]
    pub via: Via,
    /// Passes to run on the code that is checked, and not on what it is compared with
    #[arg(long, value_name = "PIPELINE")]
    pub passes: Option<String>,
    /// The function, the kernel or the MODULE::KERNEL to run
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Seed of the random inputs
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Run nothing on a device, but write each case to this folder, for `spirvify-run check`
    #[arg(long, value_name = "FOLDER", conflicts_with = "via")]
    pub export: Option<String>,
    #[command(flatten)]
    pub device: DeviceArgs,
    /// Time after which a file fails
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
}

#[derive(Clone, Copy, PartialEq, Debug, clap::ValueEnum)]
pub enum Via {
    /// Vulkan or OpenCL, as the target says
    Driver,
    /// This process, through lower-spirv-to-llvm; a function runs as one invocation
    Llvm,
    /// MLIR's own lowering, with no SPIR-V; this checks --passes alone
    Cpu,
}

pub fn supervise(args: &CheckArgs) -> Result<Verdict> {
    let mut flags = args.device.flags();
    flags.push(format!("--seed={}", args.seed));
    flags.extend(
        args.target
            .iter()
            .map(|target| format!("--target={target}")),
    );
    flags.extend(
        args.passes
            .iter()
            .map(|passes| format!("--passes={passes}")),
    );
    flags.extend(args.entry.iter().map(|entry| format!("--entry={entry}")));
    flags.push(match &args.export {
        Some(folder) => format!("--export={folder}"),
        None => format!("--via={:?}", args.via).to_lowercase(),
    });
    supervisor::supervise(
        &args.files,
        &flags,
        Duration::from_secs(args.timeout),
        false,
    )
}
