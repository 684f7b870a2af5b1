//! The target of an op.

use spirvify_mlir::{Attribute, Editor, Operation};
use spirvify_target::{Capability, Target};
use std::iter::successors;

pub const TARGET_ENV: &str = "spirv.target_env";

/// The list in which `spirv-attach-target` gives a `gpu.module` its target.
pub const TARGETS: &str = "targets";

/// The target environment of the nearest op around `op` that has one, `op` included.
pub fn stated(op: Operation<'_>) -> Option<Attribute<'_>> {
    successors(Some(op), |op| op.parent()).find_map(|op| {
        let listed = op
            .attribute(TARGETS)
            .map_or_else(Vec::new, Attribute::elements);
        listed
            .into_iter()
            .chain(op.attribute(TARGET_ENV))
            .find(|attribute| attribute.as_target_env().is_some())
    })
}

/// Whether a module, or any op in it, states a target.
pub fn is_stated_in(module: Operation<'_>) -> bool {
    module.contains(|op| op.attribute(TARGET_ENV).or(op.attribute(TARGETS)).is_some())
}

/// Removes the targets that a module and the ops directly in it state.
pub(crate) fn clear_in<'c>(editor: &Editor<'c>, module: Operation<'c>) {
    editor.remove_attribute(module, TARGETS);
    for op in module.children().chain([module]) {
        editor.remove_attribute(op, TARGET_ENV);
    }
}

/// The stated target, else the default with the one capability that a 64-bit index takes.
pub fn at(op: Operation<'_>, index_width: u32) -> Target {
    let default = || {
        if index_width == 64 {
            Target::default().with(Capability::Int64)
        } else {
            Target::default()
        }
    };
    let mut target = stated(op)
        .and_then(Attribute::as_target_env)
        .unwrap_or_else(default);
    target.index_width = index_width;
    target
}

/// [`at`] as an attribute. One that is stated stays as it is, with all that a [`Target`] leaves out.
pub(crate) fn attribute_at(op: Operation<'_>, index_width: u32) -> Attribute<'_> {
    let default = || {
        Attribute::target_env(op.context(), &at(op, index_width)).expect("MLIR knows the default")
    };
    stated(op).unwrap_or_else(default)
}
