//! The pass `serialize-spirv`: gives each finished `spirv.module` its binary, as an attribute.
//!
//! ```text
//! spirv.module Logical GLSL450 requires #spirv.vce<...> {...}
//!   ->   the same, with attributes {spirvify.binary = array<i32: 119734787, 65536, ...>}
//! ```

mod words;

use crate::analysis::carried;
use spirvify_mlir::{OptionInfo, PassInfo, Root};

const DEBUG_INFO: OptionInfo =
    OptionInfo::new("debug-info", "false", "Keep source lines in the binary");

pub const PASS: PassInfo = PassInfo {
    name: "serialize-spirv",
    description: "Give each finished SPIR-V module its binary",
    options: &[DEBUG_INFO],
    dependent_dialects: &["spirv"],
    run: |root, options| run(root, options.flag(&DEBUG_INFO)).is_some(),
};

/// `None` after an error.
pub fn run(root: &mut Root<'_>, with_locations: bool) -> Option<()> {
    root.edit(|editor, root| {
        for module in root.modules_named("spirv.module") {
            carried::set_binary(editor, module, &words::of(editor, module, with_locations)?);
        }
        Some(())
    })
}
