//! The pass `lower-spirv-to-llvm`: upstream's conversion, and the ops that it lacks.
//!
//! ```text
//! spirv.SNegate %a    ->    spirv.ISub %zero, %a    ->    llvm.sub %zero, %a
//! spirv.CL.acos %a    ->    llvm.intr.acos(%a)
//! ```
//!
//! One walk rewrites those ops into SPIR-V ops that upstream has, or into LLVM ops behind casts.
//! Upstream's pass then converts the rest, and the casts cancel.

mod arithmetic;
mod composite;
mod control;
mod libm;
mod memory;
mod rewriter;
mod symbols;

use rewriter::{Rewriter, Shared};
use rustc_hash::FxHashSet;
use spirvify_mlir::{Editor, Operation, OptionInfo, PassInfo, PassOptions, Root};

const CLIENT_API: OptionInfo = OptionInfo::new(
    "client-api",
    "Unknown",
    "The API whose address spaces stand for the storage classes",
);

pub const PASS: PassInfo = PassInfo {
    name: "lower-spirv-to-llvm",
    description: "Convert SPIR-V to the LLVM dialect, with the ops that convert-spirv-to-llvm lacks",
    options: &[CLIENT_API],
    dependent_dialects: &["llvm", "spirv"],
    run,
};

fn run(root: &mut Root<'_>, options: &PassOptions) -> bool {
    let client_api = options.text(&CLIENT_API);
    let has_casts = root.edit(|editor, root| {
        let shared = Shared::new(editor, client_api);

        // First the ops at the level of a module.
        symbols::rewrite(&shared, root);
        drop_repeated_modes(editor, root);

        // Then control flow. Functions stand directly in modules, so finding them takes no walk through the code.
        let in_modules = root.modules().into_iter().flat_map(Operation::children);
        for function in in_modules
            .chain([root])
            .filter(|op| op.name() == "spirv.func")
        {
            control::flatten(editor, function);
        }

        // Then each op that upstream lacks.
        root.walk(|op| rewrite(&shared, op));
        shared.has_casts.get()
    });

    // Upstream does the rest.
    let clean_up = if has_casts {
        ",reconcile-unrealized-casts"
    } else {
        ""
    };
    root.run_unverified(&format!(
        "convert-spirv-to-llvm{{client-api={client_api}}}{clean_up}"
    ))
}

fn rewrite<'c>(shared: &Shared<'_, 'c>, op: Operation<'c>) {
    let name = op.name();
    let Some(name) = name.strip_prefix("spirv.") else {
        return;
    };
    let rewriter = Rewriter::before(shared, op);
    if op.result_count() == 0 {
        if rewriter.effect(name).is_some() {
            shared.editor.retire(op);
        }
        return;
    }
    let replacement = rewriter
        .arithmetic(name)
        .or_else(|| rewriter.composite(name))
        .or_else(|| rewriter.memory(name));
    if let Some(value) = replacement {
        shared.editor.replace_op(op, &[value]);
    }
}

/// A float mode comes once for each width, but upstream makes a global that is named after the mode alone.
fn drop_repeated_modes<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let mut seen = FxHashSet::default();
    for mode in root
        .modules()
        .into_iter()
        .flat_map(|module| module.children_named("spirv.ExecutionMode"))
    {
        if !seen.insert((
            mode.parent(),
            mode.required("fn"),
            mode.required("execution_mode"),
        )) {
            editor.retire(mode);
        }
    }
}
