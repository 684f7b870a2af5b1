//! Finds the IR that IREE printed, and spells it for MLIR 22.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

const VULKAN: &str = r#"#hal.executable.target<"vulkan-spirv", "#;
const DESCRIPTOR_ABI: &str = r#""vulkan-spirv-fb""#;

/// A pattern for what IREE's newer MLIR writes, and what MLIR 22 reads.
const SPELLINGS: &[(&str, &str)] = &[
    (r"#gpu\.(all_reduce_op|broadcast|dim|mma_element_wise|shuffle_mode)<", "#gpu<$1 "),
    // A barrier of MLIR 22 spans the workgroup, and orders every address space.
    (r"<\{(address_spaces = \[[^\]]*\], )?scope = #gpu\.barrier_scope<workgroup>\}>", ""),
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
        dumps.push(Dump { executable, text: SPELLINGS.iter().fold(text, respelled) });
    }
    Ok(dumps)
}

fn respelled(text: String, &(pattern, replacement): &(&str, &str)) -> String {
    Regex::new(pattern).expect("a valid pattern").replace_all(&text, replacement).into_owned()
}

/// The path has a folder for each op around the IR, named after the op and its symbol.
fn executable_at(path: &Path) -> Result<String> {
    let name = path.iter().find_map(|folder| folder.to_str()?.strip_prefix("hal_executable_"));
    name.map(str::to_owned).with_context(|| format!("IREE printed IR outside an executable: {}", path.display()))
}
