//! The pass `convert-to-spirv`. It goes through five steps:
//!
//! 1. [`plan`] reads the IR, and decides which functions are device code and where their SPIR-V goes.
//! 2. [`lend`] takes those functions out in batches, so that each thread has IR of its own.
//! 3. [`batch`] lowers a batch to the typed IR: one [`walk`] over each function, with a map from old values to new.
//! 4. [`emit`] makes the ops of the `spirv` dialect from that.
//! 5. [`assemble`] puts the results in place.
//!
//! The batches depend on the input alone, so the output is the same for any number of threads.

mod affine;
mod allocations;
mod assemble;
mod batch;
mod call;
mod constant;
mod context;
mod control;
mod diagnostics;
mod elementwise;
mod emit;
mod foreign;
mod fragments;
mod gpu;
mod instance;
mod iree;
mod kept;
mod kernel;
mod lend;
mod lowered;
mod lowering;
mod memref;
mod options;
mod parts;
mod plan;
mod results;
mod shared;
mod signature;
mod summary;
mod support;
mod tensor;
mod types;
mod values;
mod walk;

pub use options::Options;
pub use support::{Support, support};

use spirvify_mlir::{PassInfo, Root, edit_in_parallel};

pub const PASS: PassInfo = PassInfo {
    name: "convert-to-spirv",
    description: "Convert functions and GPU modules to SPIR-V",
    options: options::ALL,
    dependent_dialects: &["spirv"],
    run: |root, given| run(root, &Options::from_pass(given)).is_some(),
};

/// Converts all device code under `root`, or reports all that stands in the way and returns `None`.
pub fn run(root: &mut Root<'_>, options: &Options) -> Option<()> {
    let context = root.context();
    context.load_dialects(PASS.dependent_dialects);
    let (plans, is_planned) = plan::make(root, options)?;

    let jobs: Vec<_> = plans
        .iter()
        .flat_map(|plan| (0..plan.batches.count).map(move |number| (plan, number)))
        .collect();
    let mut batches = lend::take_out(root, &plans);
    let outcomes = edit_in_parallel(
        context,
        &mut batches,
        |job, batch| batch::convert(batch, jobs[job].0, jobs[job].1, options),
        // Here, since the allocator is slow to take memory back from another thread than the one that got it.
        |job, batch, _| batch::free_sources(batch, jobs[job].0),
    );

    let is_converted = root.edit(|editor, root| {
        let lent = lend::give_back(editor, root, &plans, batches);
        assemble::all(editor, options, &lent, outcomes)
    });
    (is_planned && is_converted).then_some(())
}
