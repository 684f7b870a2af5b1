//! Finds the IR that IREE printed, and spells it for MLIR 22.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

const VULKAN: &str = r#"#hal.executable.target<"vulkan-spirv", "#;
const DESCRIPTOR_ABI: &str = r#""vulkan-spirv-fb""#;

/// What IREE's newer MLIR writes, and what MLIR 22 reads. Its barriers always span the workgroup.
const SPELLINGS: &[(&str, &str)] = &[
    ("#gpu.all_reduce_op<", "#gpu<all_reduce_op "),
    ("#gpu.broadcast<", "#gpu<broadcast "),
    ("#gpu.dim<", "#gpu<dim "),
    ("#gpu.mma_element_wise<", "#gpu<mma_element_wise "),
    ("#gpu.shuffle_mode<", "#gpu<shuffle_mode "),
    ("#gpu.barrier_scope<workgroup>", "unit"),
];

pub struct Dump {
    pub executable: String,
    pub text: String,
}

/// Metal's and WebGPU's executables pass through SPIR-V too, and are left to IREE.
pub fn vulkan_executables(folder: &Path) -> Result<Vec<Dump>> {
    let mut dumps = Vec::<Dump>::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let text = if path.is_file() { fs::read_to_string(&path)? } else { continue };
        let Some((_, format)) = text.split_once(VULKAN) else { continue };
        let executable = executable_at(path.strip_prefix(folder)?)?;
        ensure!(format.starts_with(DESCRIPTOR_ABI), "'{executable}' needs --iree-vulkan-dispatch-abi=descriptors");
        ensure!(
            dumps.iter().all(|other| other.executable != executable),
            "'{executable}' is compiled for several Vulkan targets, but IREE can substitute only one"
        );
        let header = text.lines().next().unwrap_or_default();
        ensure!(!header.contains("index-bits=64"), "'{executable}' needs --iree-spirv-index-bits=32");
        let text = SPELLINGS.iter().fold(text, |text, (new, old)| text.replace(new, old));
        dumps.push(Dump { executable, text });
    }
    Ok(dumps)
}

/// The path has a folder for each op around the IR, named after the op and its symbol.
fn executable_at(path: &Path) -> Result<String> {
    let name = path.iter().find_map(|folder| folder.to_str()?.strip_prefix("hal_executable_"));
    name.map(str::to_owned).with_context(|| format!("IREE printed IR outside an executable: {}", path.display()))
}
