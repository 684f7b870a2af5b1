//! Lists on each entry point the global variables that it uses, directly or through calls.

use crate::mlir::{Attribute, Editor, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

type Functions<'c> = FxHashMap<Attribute<'c>, Operation<'c>>;

pub fn list_variables<'c>(editor: &Editor<'c>, module: Operation<'c>, minor_version: u32) {
    let reference_to = |op: Operation<'c>| op.required("sym_name").symbol_reference();
    let functions = module.children_named("spirv.func").into_iter().map(|op| (reference_to(op), op)).collect();
    // Before SPIR-V 1.4 only inputs and outputs may be listed; from then on, all must be.
    let variables = module.children_named("spirv.GlobalVariable").into_iter();
    let eligible: Vec<_> =
        variables.filter(|&op| minor_version >= 4 || is_input_or_output(op)).map(reference_to).collect();

    for entry in module.children_named("spirv.EntryPoint") {
        let reached = symbols_reached_from(entry.required("fn"), &functions);
        let listed: Vec<_> = eligible.iter().copied().filter(|variable| reached.contains(variable)).collect();
        editor.set_attribute(entry, "interface", Attribute::array(module.context(), &listed));
    }
}

fn is_input_or_output(variable: Operation<'_>) -> bool {
    let pointer = variable.required("type").to_string();
    pointer.ends_with(", Input>") || pointer.ends_with(", Output>")
}

fn symbols_reached_from<'c>(entry: Attribute<'c>, functions: &Functions<'c>) -> FxHashSet<Attribute<'c>> {
    let mut reached = FxHashSet::default();
    let mut pending = vec![entry];
    while let Some(symbol) = pending.pop() {
        if let Some(function) = functions.get(&symbol).filter(|_| !reached.contains(&symbol)) {
            function.walk(|op| match &*op.name() {
                "spirv.FunctionCall" => pending.push(op.required("callee")),
                "spirv.mlir.addressof" => pending.push(op.required("variable")),
                _ => {}
            });
        }
        reached.insert(symbol);
    }
    reached
}
