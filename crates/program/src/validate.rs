//! Checks a binary with `spirv-val` of SPIRV-Tools, since a driver may crash on one that is not valid.

use crate::binary::Binary;
use anyhow::{Context, Result, ensure};
use spirv::Capability;
use spirvify_target::{Api, Target, Version};
use std::io::Write;
use std::path::Path;
use std::process::Command;

/// The binary must be valid for the target, and declare nothing that the target lacks.
pub fn for_target(binary: &Binary, target: &Target, validator: &Path) -> Result<()> {
    let environment = environment(
        target.flavor().api,
        target.version(),
        target.has(Capability::Int64Atomics),
    );
    run(validator, binary, &environment)?;
    for &capability in binary.capabilities() {
        ensure!(
            target.has(capability),
            "the binary declares {capability:?}, which the target lacks"
        );
    }
    for extension in binary.extensions() {
        ensure!(
            target.has_extension(extension),
            "the binary declares {extension}, which the target lacks"
        );
    }
    Ok(())
}

/// The binary must be valid for the least target that takes it.
pub fn by_itself(binary: &Binary, validator: &Path) -> Result<()> {
    let has_wide_atomics = binary.capabilities().contains(&Capability::Int64Atomics);
    run(
        validator,
        binary,
        &environment(binary.flavor().api, binary.version(), has_wide_atomics),
    )
}

/// The oldest of the validator's environments that takes this version.
fn environment(api: Api, version: Version, has_wide_atomics: bool) -> String {
    match api {
        Api::Vulkan => format!("vulkan1.{}", version.vulkan_minor()),
        // Its OpenCL environments end with SPIR-V 1.2, and do not know the extension that allows those atomics.
        Api::OpenCl if version <= Version::V1_2 && !has_wide_atomics => "opencl2.2".into(),
        Api::OpenCl => format!("spv{version}"),
    }
}

fn run(validator: &Path, binary: &Binary, environment: &str) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(&binary.to_bytes())?;
    let output = Command::new(validator)
        .args(["--target-env", environment])
        .arg(file.path())
        .output();
    let output =
        output.with_context(|| format!("cannot run {} of SPIRV-Tools", validator.display()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "the binary is not valid for {environment}:\n{}",
        complaint.trim_end()
    );
    Ok(())
}
