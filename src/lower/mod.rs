//! The pass `convert-to-spirv`: one walk over each function, with a map from old values to new ones.

mod affine;
mod call;
mod carrier;
mod constant;
mod control;
mod diagnostics;
mod elementwise;
mod foreign;
mod fragments;
mod function;
mod gpu;
mod iree;
mod kept;
mod kernel;
mod memref;
mod plan;
mod scope;
mod signature;
mod support;
mod survey;
mod tensor;
mod unit;
mod values;
mod walk;

pub use support::{Support, support};

use crate::mlir::{Editor, Operation};
use diagnostics::Diagnostics;
use values::Lowered;
use walk::Lowering;

pub struct Options {
    pub split_signatures: bool,
    pub split_bodies: bool,
    pub only_gpu_modules: bool,
    pub nest_in_gpu_module: bool,
    pub index_width: u32,
    pub fast_reductions: bool,
    pub nonnegative_index_rem: bool,
    pub kept_dialects: Vec<String>,
}

/// Converts all device code under `root`, or reports all that stands in the way and returns false.
pub fn convert(root: Operation<'_>, options: &Options) -> bool {
    Editor::scope(root, |editor, root| {
        let diagnostics = Diagnostics::default();
        scope::convert(editor, options, &diagnostics, root);
        diagnostics.emit()
    })
}
