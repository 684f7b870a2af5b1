//! Where the programs and libraries that the tools run are.

use anyhow::{Context, Result};
use std::env;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

/// A package that `scripts/setup` installs: its link in `build/libexec`, and its folder in the user's cache.
struct Package {
    link: &'static str,
    cached: &'static str,
}

/// A current lavapipe and SPIRV-Tools.
const VULKAN: Package = Package {
    link: "spirvify",
    cached: "conda",
};
const OPENCL: Package = Package {
    link: "opencl",
    cached: "opencl",
};

impl Package {
    /// An installed tool has no `libexec` of its own, but the cache outlives the checkout that it was built in.
    fn find(&self, path: &str) -> Option<PathBuf> {
        let linked = env::current_exe()
            .ok()
            .map(|tool| tool.with_file_name("../libexec").join(self.link));
        let cache = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache")));
        let cached = cache.map(|cache| cache.join("spirvify").join(self.cached));
        linked
            .into_iter()
            .chain(cached)
            .map(|folder| folder.join(path))
            .find(|path| path.exists())
    }
}

pub fn validator() -> PathBuf {
    let chosen = env::var_os("SPIRVIFY_SPIRV_VAL").map(PathBuf::from);
    chosen
        .or_else(|| VULKAN.find("bin/spirv-val"))
        .unwrap_or_else(|| "spirv-val".into())
}

/// The variable that offers the bundled lavapipe to the Vulkan loader, unless it is set already.
pub fn driver_variable() -> Option<(&'static str, PathBuf)> {
    const NAME: &str = "VK_ADD_DRIVER_FILES";
    Some((
        NAME,
        VULKAN
            .find("share/vulkan/icd.d")
            .filter(|_| env::var_os(NAME).is_none())?,
    ))
}

/// The loader reads its drivers from the environment, which only a new process can safely change.
pub fn restart_with_drivers() -> Result<()> {
    let Some(variable) = driver_variable() else {
        return Ok(());
    };
    let error = Command::new(env::current_exe()?)
        .args(env::args_os().skip(1))
        .envs([variable])
        .exec();
    Err(error).context("cannot restart with the bundled driver")
}

pub fn opencl_helper() -> Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name("spirvify-opencl"))
}

/// The loader that finds the bundled PoCL, unless the user has chosen one.
pub fn opencl_loader() -> Option<PathBuf> {
    OPENCL
        .find("lib/libOpenCL.so.1")
        .filter(|_| env::var_os("OPENCL_DYLIB_PATH").is_none())
}
