//! `spirvify check`: runs a kernel on a device and on the CPU, and compares the buffers.

mod buffer;
mod compare;
mod cpu;
mod header;
mod llvm;
mod number;
mod supervisor;
mod worker;

pub use number::Number;
pub use supervisor::supervise;
pub use worker::work;

use crate::target::TargetChoice;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// May be repeated [default: the file's `targets:` line or spirv.target_env, else full and base]
    #[arg(long, value_name = "NAME")]
    target: Vec<TargetChoice>,
    /// What runs the code that is checked
    #[arg(long, value_enum, default_value_t = Via::Driver)]
    via: Via,
    /// Passes to run on the code that is checked, and not on what it is compared with
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// The function, the kernel or the MODULE::KERNEL to run
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Seed of the random inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A part of the name of the device to use [default: the best]
    #[arg(long, value_name = "NAME", env = "SPIRVIFY_DEVICE")]
    device: Option<String>,
    /// Time after which a file fails
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
}

#[derive(Clone, Copy, PartialEq, Debug, clap::ValueEnum)]
enum Via {
    /// Vulkan or OpenCL, as the target says
    Driver,
    /// This process, through lower-spirv-to-llvm; a function runs as one invocation
    Llvm,
    /// MLIR's own lowering, with no SPIR-V; this checks --passes alone
    Cpu,
}

/// Starts each line on which a worker says what it is about to do.
const STAGE_MARK: &str = "\u{1}";

/// How a file fared. The number is the exit status of its worker.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed = 0,
    Failed = 1,
    /// It applies to none of the targets that were asked for.
    Skipped = 77,
}

impl Verdict {
    const ALL: [Self; 3] = [Self::Passed, Self::Failed, Self::Skipped];
}
