//! Replaces itself with the stock `mlir-opt`, with the plugin preloaded.
#![forbid(unsafe_code)]

mod redirect;

use anyhow::{Context, Result, ensure};
use std::convert::Infallible;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

const PLUGIN: &str = "libspirvify.so";
const STOCK_HOST: &str = concat!(env!("MLIR_SYS_220_PREFIX"), "/bin/mlir-opt");

fn main() -> ExitCode {
    let Err(error) = exec_host();
    eprintln!("spirvify-opt: error: {error:#}");
    ExitCode::FAILURE
}

fn exec_host() -> Result<Infallible> {
    let host = env::var_os("SPIRVIFY_MLIR_OPT").unwrap_or_else(|| STOCK_HOST.into());
    // LD_PRELOAD cannot hold a path with a space, so the folder goes on the search path. The
    // plugin takes both entries off again as it loads.
    let error = Command::new(&host)
        .args(redirect::arguments(env::args_os().skip(1)))
        .env("LD_PRELOAD", prepended("LD_PRELOAD", PLUGIN))
        .env(
            "LD_LIBRARY_PATH",
            prepended("LD_LIBRARY_PATH", plugin_folder()?),
        )
        .exec();
    Err(error).with_context(|| format!("cannot run {}", host.display()))
}

fn plugin_folder() -> Result<PathBuf> {
    let folder = env::current_exe()?.with_file_name("../lib");
    let plugin = folder.join(PLUGIN);
    // The loader would only warn, and go on without our passes.
    ensure!(
        plugin.is_file(),
        "the plugin is missing: {}",
        plugin.display()
    );
    ensure!(
        !folder.to_string_lossy().contains([':', ';']),
        "the loader cannot search a folder with ':' or ';' in its path: {}",
        folder.display()
    );
    Ok(folder)
}

fn prepended(variable: &str, entry: impl AsRef<OsStr>) -> OsString {
    let mut list = entry.as_ref().to_owned();
    if let Some(rest) = env::var_os(variable).filter(|rest| !rest.is_empty()) {
        list.push(":");
        list.push(rest);
    }
    list
}
