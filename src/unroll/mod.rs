//! The pass `unroll-vectors-for-spirv`: splits vectors into legal sizes, and stays in the source dialects.
//!
//! ```text
//! func.func @f(%a: vector<6xf32>)             func.func @f(%a0: vector<3xf32>, %a1: vector<3xf32>)
//!   %b = math.exp %a : vector<6xf32>    ->      %b0 = math.exp %a0 : vector<3xf32>
//!                                               %b1 = math.exp %a1 : vector<3xf32>
//! ```
//!
//! [`signature`] plans which functions change. Then one [`walk`] maps each old value to its fragments.
//! Old ops stay in place until it has ended, and [`cleanup`] removes them.

mod backend;
mod boundary;
mod caches;
mod calls;
mod cleanup;
mod fragment;
mod legality;
mod merge_blocks;
mod signature;
mod unroller;
mod walk;

use crate::vectors::{SPLIT_BODIES, SPLIT_SIGNATURES};
use signature::Signatures;
use spirvify_mlir::{PassInfo, PassOptions, Root};
use unroller::Unroller;

pub const PASS: PassInfo = PassInfo {
    name: "unroll-vectors-for-spirv",
    description: "Split vectors into the sizes that SPIR-V has, staying in the source dialects",
    options: &[SPLIT_SIGNATURES, SPLIT_BODIES],
    dependent_dialects: &["arith", "math", "memref", "scf", "spirv", "ub", "vector"],
    run,
};

fn run(root: &mut Root<'_>, options: &PassOptions) -> bool {
    root.edit(|editor, root| {
        let unroller = Unroller::new(editor, root, options.flag(&SPLIT_BODIES));
        let splits_signatures = options.flag(&SPLIT_SIGNATURES);
        let signatures = if splits_signatures {
            Signatures::plan(root)
        } else {
            Signatures::default()
        };
        unroller.visit_regions(root, &signatures);
        unroller.remove_old_ops();
        !unroller.has_failed.get()
    })
}
