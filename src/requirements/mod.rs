//! The pass `print-spirv-requirements`: says what code needs of its target, and what is emulated.
//!
//! ```text
//! %p = arith.muli %a, %b : i64   ->   capabilities: Int64: spirv.IMul, from arith.muli at "in.mlir":3:8
//! ```

mod emulation;
mod report;

pub use report::report;

use crate::analysis::target::{self, TARGET_ENV};
use crate::convert;
use spirvify_mlir::{OptionInfo, PassInfo, PassOptions, Root};
use std::io::Write;

const EACH_OP: OptionInfo = OptionInfo::new(
    "each-op",
    "false",
    "List each SPIR-V op that the input has, and convert nothing",
);
const WIDE_INDEX: OptionInfo =
    OptionInfo::new("use-64bit-index", "false", "As for convert-to-spirv");

pub const PASS: PassInfo = PassInfo {
    name: "print-spirv-requirements",
    description: "Print the SPIR-V version, capabilities and extensions that the code needs, and what is emulated",
    options: &[EACH_OP, WIDE_INDEX],
    dependent_dialects: &["spirv"],
    run,
};

fn run(root: &mut Root<'_>, options: &PassOptions) -> bool {
    let text = if options.flag(&EACH_OP) {
        Some(report::each_op(root.operation()))
    } else {
        report_on_copy(root, if options.flag(&WIDE_INDEX) { 64 } else { 32 })
    };
    text.is_some_and(|text| std::io::stdout().write_all(text.as_bytes()).is_ok())
}

fn report_on_copy(root: &Root<'_>, index_width: u32) -> Option<String> {
    let source = root.operation();
    if source.name() != "builtin.module" {
        return source
            .location()
            .fail("run print-spirv-requirements on a builtin.module");
    }
    // The copy is in no other module, which might state its target.
    let (mut copy, stated) = (root.copy(), target::attribute_at(source, index_width));
    copy.root().edit(|editor, copy| {
        editor.set_attribute(copy, TARGET_ENV, copy.context().adopt_attribute(stated))
    });
    convert::run(
        &mut copy.root(),
        &convert::Options {
            index_width,
            ..Default::default()
        },
    )?;
    report(source, copy.operation(), index_width)
}
