//! Lists on each entry point the global variables that it uses, directly or through calls.

use rustc_hash::FxHashMap;
use spirvify_mlir::{Attribute, Editor, Operation, Symbols};
use spirvify_target::{StorageClass, Version};

pub fn list_variables<'c>(editor: &Editor<'c>, module: Operation<'c>, version: Version) {
    let symbols = Symbols::of(module);
    // Before SPIR-V 1.4 only inputs and outputs may be listed; from then on, all must be.
    let variables = module.children_named("spirv.GlobalVariable").into_iter();
    let positions: FxHashMap<_, _> = variables
        .filter(|&op| version >= Version::V1_4 || is_input_or_output(op))
        .zip(0_usize..)
        .collect();

    for entry in module.children_named("spirv.EntryPoint") {
        let mut used = symbols
            .find(entry.required("fn"))
            .map_or_else(Vec::new, |function| symbols.reached_from(function));
        used.retain(|op| positions.contains_key(op));
        used.sort_by_key(|variable| positions[variable]);
        let listed: Vec<_> = used
            .into_iter()
            .map(|variable| variable.required("sym_name").symbol_reference())
            .collect();
        editor.set_attribute(
            entry,
            "interface",
            Attribute::array(module.context(), &listed),
        );
    }
}

fn is_input_or_output(variable: Operation<'_>) -> bool {
    let class = super::variables::storage_class(variable);
    matches!(class, Some(StorageClass::Input | StorageClass::Output))
}
