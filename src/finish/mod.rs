//! The pass `finish-spirv`: makes a converted `spirv.module` ready for the serializer. First comes the ABI
//! (see [`abi`]), and then the least that the module must declare.
//!
//! ```text
//! spirv.module Logical GLSL450 {       spirv.module Logical GLSL450
//!   ... spirv.IAdd : i64 ...      ->       requires #spirv.vce<v1.0, [Int64, Shader], [...]> {
//! }                                      ... spirv.EntryPoint "GLCompute" @main, @__builtin__WorkgroupId__ }
//! ```
//!
//! In this folder, a function gives `None` after it has emitted an error.

mod abi;
mod coherence;
mod interface;
mod resources;
mod variables;

use crate::analysis::availability::Declared;
use crate::analysis::target;
use spirvify_mlir::{Editor, Operation, PassInfo, Root};
use spirvify_target::limits;

pub const PASS: PassInfo = PassInfo {
    name: "finish-spirv",
    description: "Give each SPIR-V module its entry points, bindings and least requirements",
    options: &[],
    dependent_dialects: &["spirv"],
    run: |root, _| run(root).is_some(),
};

pub fn run(root: &mut Root<'_>) -> Option<()> {
    root.edit(|editor, root| {
        // Each module is tried, so that one run reports all errors.
        let outcomes: Vec<_> = root
            .modules_named("spirv.module")
            .into_iter()
            .map(|it| finish(editor, it))
            .collect();
        outcomes.into_iter().collect()
    })
}

fn finish<'c>(editor: &Editor<'c>, module: Operation<'c>) -> Option<()> {
    let _span = tracing::info_span!("finish").entered();
    let target = target::at(module, 32);
    abi::lower(editor, module, &target)?;

    let limit = limits::GLOBAL_VARIABLES;
    if module.children_named("spirv.GlobalVariable").len() > limit {
        return module.location().fail(format!(
            "SPIR-V allows {limit} buffers and globals in a module; split its kernels"
        ));
    }
    let declared = Declared::for_ops_in(module, &target)?;
    editor.set_attribute(module, "vce_triple", declared.triple(module.context()));
    interface::list_variables(editor, module, declared.version);
    Some(())
}
