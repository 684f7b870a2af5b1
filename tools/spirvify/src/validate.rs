//! Checks a binary with SPIRV-Tools, and against what its target allows.

use crate::target::Target;
use crate::{companions, files};
use anyhow::{Context, Result, ensure};
use rspirv::spirv::Capability;
use spirvify_runtime::Shader;
use std::io::Write;
use std::process::Command;

pub fn validate(words: Vec<u32>, target: &Target) -> Result<Shader> {
    let minor_version = target.facts.minor_version;
    // The validator's OpenCL environments do not know the extension that allows these atomics.
    let environment = match target.is_opencl() && target.allows("Int64Atomics") {
        true => format!("spv1.{minor_version}"),
        false => environment(target.is_opencl(), minor_version),
    };
    run_validator(&words, &environment)?;
    let shader = Shader::new(words)?;
    // Compared as numbers, because a capability can have several names.
    let allowed: Vec<Capability> = target.facts.features.iter().filter_map(|name| name.parse().ok()).collect();
    for capability in shader.capabilities() {
        ensure!(allowed.contains(&capability), "the binary declares {capability:?}, which the target lacks");
    }
    for extension in shader.extensions() {
        ensure!(target.allows(extension), "the binary declares {extension}, which the target lacks");
    }
    Ok(shader)
}

/// Checks a binary that was compiled earlier, because a driver may crash on an invalid one.
pub fn for_vulkan(bytes: &[u8]) -> Result<Shader> {
    let shader = Shader::from_bytes(bytes)?;
    run_validator(shader.words(), &environment(false, shader.version().1.into()))?;
    Ok(shader)
}

/// The oldest environment that takes the target's version of SPIR-V.
fn environment(is_opencl: bool, minor_version: u32) -> String {
    match (is_opencl, minor_version) {
        (true, ..=2) => "opencl2.2".into(),
        (true, minor) => format!("spv1.{minor}"),
        (false, ..=3) => "vulkan1.1".into(),
        (false, 4 | 5) => "vulkan1.2".into(),
        (false, _) => "vulkan1.3".into(),
    }
}

fn run_validator(words: &[u32], environment: &str) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(&files::bytes_of(words))?;
    let validator = companions::validator();
    let output = Command::new(&validator).args(["--target-env", environment]).arg(file.path()).output();
    let output = output.with_context(|| format!("cannot run {} of SPIRV-Tools", validator.display()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the binary is not valid for {environment}:\n{}", complaint.trim_end());
    Ok(())
}
