//! What SPIR-V code needs of its target, from the dialect's availability interfaces, and the pass
//! `print-spirv-requirements`.

mod declared;
mod emulation;
mod needs;
mod report;

pub use declared::Declared;
pub use needs::Need;
pub use report::report;

use crate::mlir::{Editor, InsertionPoint, Operation};
use crate::passes::PassOptions;
use std::io::Write;

pub fn run(root: Operation<'_>, options: &PassOptions) -> bool {
    let text = if options.flag("each-op") {
        Some(report::each_op(root))
    } else {
        report_on_copy(root, options.flag("use-64bit-index"))
    };
    text.is_some_and(|text| std::io::stdout().write_all(text.as_bytes()).is_ok())
}

/// The copy is converted inside the module, where it sees the same target.
fn report_on_copy(root: Operation<'_>, has_wide_index: bool) -> Option<String> {
    if root.name() != "builtin.module" {
        root.location().emit_error("run print-spirv-requirements on a builtin.module");
        return None;
    }
    Editor::scope(root, |editor, root| {
        let copy = editor.copy_op(root, InsertionPoint::EndOf(root.body(0)));
        let converted = copy.run(&format!("convert-to-spirv{{use-64bit-index={has_wide_index}}}"));
        let text = converted.then(|| report(root, copy, if has_wide_index { 64 } else { 32 }));
        editor.retire(copy);
        text?
    })
}
