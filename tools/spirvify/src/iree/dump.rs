//! Finds the IR that IREE printed, and spells it for MLIR 22.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

/// IREE's passes, before which it prints. The first turns math functions into polynomials.
pub const APPROXIMATION: &str = "iree-codegen-math-transform";
pub const CONVERSION: &str = "iree-convert-to-spirv";

const VULKAN: &str = r#"#hal.executable.target<"vulkan-spirv", "#;
const DESCRIPTOR_ABI: &str = r#""vulkan-spirv-fb""#;

/// A pattern for what IREE's newer MLIR writes, and what MLIR 22 reads.
const SPELLINGS: &[(&str, &str)] = &[
    (r"#gpu\.(all_reduce_op|broadcast|dim|mma_element_wise|shuffle_mode)<", "#gpu<$1 "),
    // An op that MLIR 22 lacks parses only in a dialect that it does not know.
    (r#""arith\.subui_extended""#, r#""newer.subui_extended""#),
    // A barrier of MLIR 22 spans the workgroup, and orders every address space.
    (r"<\{(address_spaces = \[[^\]]*\], )?scope = #gpu\.barrier_scope<workgroup>\}>", ""),
];

pub struct Dump {
    pub executable: String,
    pub text: String,
    /// Whether it may have had a `math.fma` before IREE wrote its polynomials.
    pub has_own_fma: bool,
}

/// Metal's and WebGPU's executables pass through SPIR-V too, and are left to IREE.
pub fn vulkan_executables(folder: &Path) -> Result<Vec<Dump>> {
    let (mut dumps, earlier) = (Vec::<Dump>::new(), printed_before(APPROXIMATION, folder)?);
    for (executable, text) in printed_before(CONVERSION, folder)? {
        let Some((_, format)) = text.split_once(VULKAN) else { continue };
        ensure!(format.starts_with(DESCRIPTOR_ABI), "'{executable}' needs --iree-vulkan-dispatch-abi=descriptors");
        ensure!(
            dumps.iter().all(|other| other.executable != executable),
            "'{executable}' is compiled for several Vulkan targets, but IREE can substitute only one"
        );
        let header = text.lines().next().unwrap_or_default();
        ensure!(!header.contains("index-bits=64"), "'{executable}' needs --iree-spirv-index-bits=32");
        let mut functions = earlier.iter().filter(|(name, _)| *name == executable).peekable();
        let has_own_fma = functions.peek().is_none() || functions.any(|(_, text)| text.contains("math.fma"));
        dumps.push(Dump { executable, has_own_fma, text: SPELLINGS.iter().fold(text, respelled) });
    }
    Ok(dumps)
}

/// Each dump from before one pass, with the name of its executable.
fn printed_before(pass: &str, folder: &Path) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.to_string_lossy().ends_with(&format!("{pass}.mlir")) {
            found.push((executable_at(path.strip_prefix(folder)?)?, fs::read_to_string(&path)?));
        }
    }
    Ok(found)
}

fn respelled(text: String, &(pattern, replacement): &(&str, &str)) -> String {
    Regex::new(pattern).expect("a valid pattern").replace_all(&text, replacement).into_owned()
}

/// The path has a folder for each op around the IR, named after the op and its symbol.
fn executable_at(path: &Path) -> Result<String> {
    let name = path.iter().find_map(|folder| folder.to_str()?.strip_prefix("hal_executable_"));
    name.map(str::to_owned).with_context(|| format!("IREE printed IR outside an executable: {}", path.display()))
}
