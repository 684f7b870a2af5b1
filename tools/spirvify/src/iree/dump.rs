//! Finds the IR that IREE printed, and spells it for MLIR 22.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

/// IREE's passes, before which it prints. The first turns math functions into polynomials.
pub const APPROXIMATION: &str = "iree-codegen-math-transform";
pub const CONVERSION: &str = "iree-convert-to-spirv";

const TARGET: &str = "#hal.executable.target<\"";
const VULKAN_WITH_DESCRIPTORS: &str = r#"vulkan-spirv", "vulkan-spirv-fb""#;
/// Their executables pass through SPIR-V too, and are left to IREE.
const OTHER_BACKENDS: &[&str] = &["metal", "webgpu"];

/// A pattern for what IREE's newer MLIR writes, and what MLIR 22 reads.
const SPELLINGS: &[(&str, &str)] = &[
    (
        r"#gpu\.(all_reduce_op|broadcast|dim|mma_element_wise|shuffle_mode)<",
        "#gpu<$1 ",
    ),
    // An op that MLIR 22 lacks parses only in a dialect that it does not know.
    (r#""arith\.subui_extended""#, r#""newer.subui_extended""#),
    // A barrier of MLIR 22 spans the workgroup, and orders every address space.
    (
        r"<\{(address_spaces = \[[^\]]*\], )?scope = #gpu\.barrier_scope<workgroup>\}>",
        "",
    ),
];

pub struct Dump {
    pub executable: String,
    pub text: String,
    /// Whether it may have had a `math.fma` before IREE wrote its polynomials.
    pub has_own_fma: bool,
}

/// What IREE printed before a pass.
struct Printed {
    executable: String,
    is_for_conversion: bool,
    text: String,
}

pub fn vulkan_executables(folder: &Path) -> Result<Vec<Dump>> {
    let (last, earlier): (Vec<_>, Vec<_>) = read_all(folder)?
        .into_iter()
        .partition(|dump| dump.is_for_conversion);
    let mut dumps = Vec::<Dump>::new();
    for Printed {
        executable, text, ..
    } in last
    {
        if OTHER_BACKENDS
            .iter()
            .any(|backend| text.contains(&format!("{TARGET}{backend}")))
        {
            continue;
        }
        check_abi(&text).with_context(|| format!("cannot convert '{executable}'"))?;
        ensure!(
            dumps.iter().all(|other| other.executable != executable),
            "'{executable}' is compiled for several Vulkan targets, but IREE can substitute only one"
        );
        let mut functions = earlier
            .iter()
            .filter(|dump| dump.executable == executable)
            .peekable();
        let has_own_fma =
            functions.peek().is_none() || functions.any(|dump| dump.text.contains("math.fma"));
        dumps.push(Dump {
            executable,
            has_own_fma,
            text: SPELLINGS.iter().fold(text, respelled),
        });
    }
    Ok(dumps)
}

fn check_abi(text: &str) -> Result<()> {
    let is_for_descriptors = text.contains(&format!("{TARGET}{VULKAN_WITH_DESCRIPTORS}"));
    ensure!(
        is_for_descriptors,
        "it needs the format vulkan-spirv-fb, of --iree-vulkan-dispatch-abi=descriptors"
    );
    let header = text.lines().next().unwrap_or_default();
    ensure!(
        !header.contains("index-bits=64"),
        "it needs --iree-spirv-index-bits=32"
    );
    Ok(())
}

/// No file is passed over, since that would leave IREE's own code in the module.
fn read_all(folder: &Path) -> Result<Vec<Printed>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let executable = executable_at(path.strip_prefix(folder)?)?;
            let is_for_conversion = !path
                .to_string_lossy()
                .ends_with(&format!("{APPROXIMATION}.mlir"));
            found.push(Printed {
                executable,
                is_for_conversion,
                text: fs::read_to_string(&path)?,
            });
        }
    }
    Ok(found)
}

fn respelled(text: String, &(pattern, replacement): &(&str, &str)) -> String {
    Regex::new(pattern)
        .expect("a valid pattern")
        .replace_all(&text, replacement)
        .into_owned()
}

/// The path has a folder for each op around the IR, named after the op and its symbol.
fn executable_at(path: &Path) -> Result<String> {
    let name = path
        .iter()
        .find_map(|folder| folder.to_str()?.strip_prefix("hal_executable_"));
    name.map(str::to_owned)
        .with_context(|| format!("IREE printed IR outside an executable: {}", path.display()))
}
