//! Checks a binary with SPIRV-Tools, and against what its target allows.

use crate::driver::is_for_opencl;
use crate::target::Target;
use crate::{companions, files};
use anyhow::{Context, Result, ensure};
use rspirv::spirv::Capability;
use spirvify_runtime::Shader;
use std::io::Write;
use std::process::Command;

pub fn validate(words: Vec<u32>, target: &Target) -> Result<Shader> {
    run_validator(
        &words,
        &environment(target.is_opencl(), target.facts.minor_version, target.facts.has("Int64Atomics")),
    )?;
    let shader = Shader::new(words)?;
    // Compared as numbers, because a capability can have several names.
    let allowed: Vec<Capability> = target.facts.features.iter().filter_map(|name| name.parse().ok()).collect();
    for capability in shader.capabilities() {
        ensure!(allowed.contains(&capability), "the binary declares {capability:?}, which the target lacks");
    }
    for extension in shader.extensions() {
        ensure!(target.facts.has(extension), "the binary declares {extension}, which the target lacks");
    }
    Ok(shader)
}

/// Checks a binary that was compiled earlier, because a driver may crash on an invalid one.
pub fn stored(bytes: &[u8]) -> Result<Shader> {
    let shader = Shader::from_bytes(bytes)?;
    let has_wide_atomics = shader.capabilities().any(|capability| capability == Capability::Int64Atomics);
    run_validator(shader.words(), &environment(is_for_opencl(&shader), shader.version().1.into(), has_wide_atomics))?;
    Ok(shader)
}

/// The oldest environment that takes the target's version of SPIR-V.
fn environment(is_opencl: bool, minor_version: u32, has_wide_atomics: bool) -> String {
    match (is_opencl, minor_version) {
        // The validator's OpenCL environments do not know the extension that allows those atomics.
        (true, ..=2) if !has_wide_atomics => "opencl2.2".into(),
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
