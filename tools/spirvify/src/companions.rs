//! Where the programs and libraries that the tool runs are.

use anyhow::{Context, Result};
use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

/// A path in the current SPIRV-Tools and drivers that `scripts/setup` links in, if it has.
fn bundled(path: &str) -> Option<PathBuf> {
    let path = env::current_exe().ok()?.with_file_name("../libexec").join(path);
    path.exists().then_some(path)
}

pub fn validator() -> PathBuf {
    let chosen = env::var_os("SPIRVIFY_SPIRV_VAL").map(PathBuf::from);
    chosen.or_else(|| bundled("spirvify/bin/spirv-val")).unwrap_or_else(|| "spirv-val".into())
}

/// A variable that points at a bundled file, unless it is set already.
fn variable(name: &'static str, path: &str) -> Option<(&'static str, PathBuf)> {
    Some((name, bundled(path).filter(|_| env::var_os(name).is_none())?))
}

/// The variable that offers the bundled lavapipe to the Vulkan loader, beside the system's drivers.
pub fn driver_variable() -> Option<(&'static str, PathBuf)> {
    variable("VK_ADD_DRIVER_FILES", "spirvify/share/vulkan/icd.d")
}

/// The loader reads its drivers from the environment, which only a new process can safely change.
pub fn restart_with_drivers() -> Result<()> {
    let Some(variable) = driver_variable() else { return Ok(()) };
    let error = Command::new(env::current_exe()?).args(env::args_os().skip(1)).envs([variable]).exec();
    Err(error).context("cannot restart with the bundled driver")
}

/// With the loader that finds the bundled PoCL.
pub fn opencl_helper() -> Result<Command> {
    let mut command = Command::new(env::current_exe()?.with_file_name("spirvify-opencl"));
    command.envs(variable("OPENCL_DYLIB_PATH", "opencl/lib/libOpenCL.so.1"));
    Ok(command)
}

pub fn mlir_library(name: &str) -> String {
    format!("{}/lib/lib{name}.so", env!("MLIR_SYS_220_PREFIX"))
}
