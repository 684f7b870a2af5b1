//! The flags that every compiling command has, and the library's options for them.

use anyhow::Result;
use spirvify::distribute::MOST_POINTS;
use spirvify_run::installation;
use spirvify_runtime::Devices;
use spirvify_target::{Target, TargetName};

/// What to compile of a file, and for what.
#[derive(clap::Args)]
pub struct Options {
    /// vulkan1.1, vulkan1.2, vulkan1.3, opencl, device, base or full; then +Capability adds one, and -Capability
    /// removes one [default: the file's spirv.target_env, else vulkan1.1, or device for run]
    #[arg(long, value_name = "NAME")]
    target: Option<TargetName>,
    /// Make index 64 bits wide, as it is on OpenCL; needs Int64
    #[arg(long = "use-64bit-index")]
    use_64bit_index: bool,
    /// The function, the kernel or the MODULE::KERNEL to compile
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Run a function's parallel loops on one invocation
    #[arg(long)]
    sequential: bool,
    /// The points of a parallel loop that an invocation computes at once [default: chosen for each loop]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MOST_POINTS))]
    points: Option<u8>,
}

impl Options {
    /// To ask a device this may restart the process, so it must come before standard input is read.
    pub fn resolve(&self, devices: &Devices) -> Result<spirvify::Options> {
        if self.target.as_ref().is_some_and(TargetName::asks_device) {
            installation::restart_with_drivers()?;
        }
        Ok(spirvify::Options {
            target: self
                .target
                .as_ref()
                .map(|name| target_named(name, devices))
                .transpose()?,
            entry: self.entry.clone(),
            use_64bit_index: self.use_64bit_index,
            sequential: self.sequential,
            points: self.points,
            ..defaults()
        })
    }
}

/// The library's defaults, with the validator of this installation.
pub fn defaults() -> spirvify::Options {
    spirvify::Options {
        validator: Some(installation::validator()),
        ..spirvify::Options::default()
    }
}

/// Only the name `device` opens one.
pub fn target_named(name: &TargetName, devices: &Devices) -> Result<Target> {
    if name.asks_device() {
        return Ok(name.applied_to(devices.vulkan_target()?)?);
    }
    Ok(name.target()?)
}
