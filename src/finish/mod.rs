//! From a converted `spirv.module` to its binary: the ABI, then the least that it must declare.

mod abi;
mod interface;
mod words;

use crate::limits;
use crate::mlir::{Attribute, Diagnostics, Editor, Module, Operation, TargetFacts};
use crate::passes::PassOptions;
use crate::requirements::Declared;

use std::iter::successors;

/// Finishes and serializes the one `spirv.module` directly inside `module`.
pub fn binary(module: &mut Module<'_>) -> Result<Vec<u32>, Diagnostics> {
    module.context().check(the_spirv_module(module.operation()).and_then(complete).is_some())?;
    serialize(module, false)
}

/// Serializes a module that is finished, perhaps with an `OpLine` for each source location.
pub fn serialize(module: &Module<'_>, with_locations: bool) -> Result<Vec<u32>, Diagnostics> {
    let words = the_spirv_module(module.operation()).and_then(|spirv| words::of(spirv, with_locations));
    words.ok_or_else(|| module.context().take_diagnostics())
}

/// The pass `finish-spirv`.
pub fn run(root: Operation<'_>, _: &PassOptions) -> bool {
    let modules = root.find_all(|op| op.name() == "spirv.module");
    modules.into_iter().filter(|&spirv| complete(spirv).is_none()).count() == 0
}

/// Makes a `spirv.module` ready for the serializer.
pub fn complete(spirv: Operation<'_>) -> Option<()> {
    let _span = tracing::info_span!("finish").entered();
    edit(spirv, abi::lower)?;
    edit(spirv, |editor, spirv, target| {
        if spirv.children_named("spirv.GlobalVariable").len() > limits::GLOBAL_VARIABLES {
            let limit = limits::GLOBAL_VARIABLES;
            return refuse(spirv, &format!("SPIR-V allows {limit} buffers and globals in a module; split its kernels"));
        }
        let declared = Declared::for_ops_in(spirv, target)?;
        editor.set_attribute(spirv, "vce_triple", Attribute::parse(spirv.context(), &declared.to_string())?);
        interface::list_variables(editor, spirv, declared.minor_version);
        Some(())
    })
}

/// The `spirv.target_env` of an op, or of the nearest op around it that has one.
pub fn nearest_target_env(op: Operation<'_>) -> Option<Attribute<'_>> {
    successors(Some(op), |op| op.parent()).find_map(|op| op.attribute(crate::target::ATTRIBUTE))
}

/// A step gives `None` after it has emitted an error, as all the functions in this folder do.
fn edit(
    spirv: Operation<'_>,
    step: impl for<'c> FnOnce(&Editor<'c>, Operation<'c>, &TargetFacts) -> Option<()>,
) -> Option<()> {
    Editor::scope(spirv, |editor, spirv| {
        let target = nearest_target_env(spirv).and_then(Attribute::as_target_env);
        step(editor, spirv, &target.or_else(|| refuse(spirv, "the module has no spirv.target_env; give it one"))?)
    })
}

fn the_spirv_module(root: Operation<'_>) -> Option<Operation<'_>> {
    match root.children_named("spirv.module")[..] {
        [only] => Some(only),
        ref all => refuse(root, &format!("expected one spirv.module, but there are {}", all.len())),
    }
}

fn refuse<T>(op: Operation<'_>, message: &str) -> Option<T> {
    op.location().emit_error(message);
    None
}
