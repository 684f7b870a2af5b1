//! The pass `set-spirv-target`: gives a module a target by name, in place of all that it states.
//!
//! ```text
//! module {                                         module attributes {spirv.target_env = #spirv.target_env<
//!   gpu.module @m [#spirv.target_env<...>]    ->       #spirv.vce<v1.5, [Shader, GroupNonUniform, Int64], ...>} {
//! }                                                  gpu.module @m
//!                                                  }
//! ```

use crate::analysis::target::{self, TARGET_ENV};
use spirvify_mlir::{Attribute, Editor, Operation, OptionInfo, PassInfo, PassOptions, Root};
use spirvify_target::Target;

const TARGET: OptionInfo = OptionInfo::new(
    "target",
    "vulkan1.1",
    "A target's name, as for spirvify's --target",
);

pub const PASS: PassInfo = PassInfo {
    name: "set-spirv-target",
    description: "Give all code the spirv.target_env of a named target",
    options: &[TARGET],
    dependent_dialects: &["spirv"],
    run: |root, options| run_with_name(root, options).is_some(),
};

fn run_with_name(root: &mut Root<'_>, options: &PassOptions) -> Option<()> {
    let chosen = root
        .operation()
        .location()
        .report(options.text(&TARGET).parse())?;
    run(root, &chosen)
}

/// `None` after an error.
pub fn run(root: &mut Root<'_>, chosen: &Target) -> Option<()> {
    root.edit(|editor, root| {
        let attribute = root
            .location()
            .report(Attribute::target_env(root.context(), chosen))?;
        clear_all(editor, root);
        editor.set_attribute(root, TARGET_ENV, attribute);
        Some(())
    })
}

fn clear_all<'c>(editor: &Editor<'c>, module: Operation<'c>) {
    target::clear_in(editor, module);
    for inner in module
        .children()
        .filter(|op| op.name().ends_with(".module"))
    {
        clear_all(editor, inner);
    }
}
