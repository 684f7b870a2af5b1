//! Reports the batches' errors, and puts their results in place.
//!
//! ```text
//! gpu.module @m { gpu.func @k }   ->   spirv.module @__spv__m Logical GLSL450 { globals  spirv.func @k  routines }
//! ```

use super::batch::{Outcome, ResultBlocks};
use super::diagnostics::{Diagnostics, too_large};
use super::lend::Returned;
use super::options::Options;
use super::plan::{Destination, Placement, Plan};
use super::{diagnostics, shared};
use crate::analysis::{carried, target};
use rustc_hash::FxHashSet;
use spirv::{AddressingModel, MemoryModel};
use spirvify_mlir::{Attribute, Block, DeferredError, Editor, Inserter, InsertionPoint, Operation};
use spirvify_target::{Capability, Error, Result, limits, refuse};

/// `outcomes` has one for each batch of each module. Returns whether there was no error.
pub fn all<'c>(
    editor: &Editor<'c>,
    options: &Options,
    modules: &[Returned<'_, 'c>],
    outcomes: Vec<Outcome<'_>>,
) -> bool {
    let mut succeeded = true;
    let mut remaining = &outcomes[..];
    for returned in modules {
        let outcomes = remaining
            .split_off(..returned.batches.len())
            .expect("an outcome for each batch");
        let diagnostics = Diagnostics::default();
        let body = match returned.plan.destination {
            Destination::InPlace => returned.module.body(0),
            Destination::Module(placement) => {
                spirv_module(editor, &diagnostics, returned, placement).body(0)
            }
        };
        for &op in &returned.others {
            diagnostics.check(op, other_op(editor, options, returned.plan, op, body));
        }
        succeeded &= diagnostics.emit();
        succeeded &= emit_errors(returned, outcomes);
        move_results(editor, &returned.batches, body);
        if returned.plan.destination == Destination::Module(Placement::Instead) {
            editor.retire(returned.module);
        }
    }
    succeeded
}

fn spirv_module<'c>(
    editor: &Editor<'c>,
    diagnostics: &Diagnostics<'c>,
    returned: &Returned<'_, 'c>,
    placement: Placement,
) -> Operation<'c> {
    let (source, target) = (returned.module, &returned.plan.target);
    let addressing = match (target.flavor().has_addresses, target.index_width) {
        (true, 64) => AddressingModel::Physical64,
        (true, _) => AddressingModel::Physical32,
        _ if target.has(Capability::PhysicalStorageBufferAddresses) => {
            AddressingModel::PhysicalStorageBuffer64
        }
        _ => AddressingModel::Logical,
    };
    let is_vulkans = target.has_vulkan_memory_model && !target.flavor().has_addresses;
    let memory = if is_vulkans {
        MemoryModel::Vulkan
    } else {
        target.flavor().memory_model
    };
    let context = source.context();
    let attributes = [
        (
            "addressing_model",
            Attribute::spirv_enum(context, addressing),
        ),
        ("memory_model", Attribute::spirv_enum(context, memory)),
        (
            "sym_name",
            Attribute::string(
                context,
                &format!("__spv__{}", source.symbol_name().unwrap_or_default()),
            ),
        ),
        (
            target::TARGET_ENV,
            target::attribute_at(source, target.index_width),
        ),
    ];
    let at = match placement {
        Placement::Inside => InsertionPoint::start_of(source.body(0)),
        Placement::Before | Placement::Instead => InsertionPoint::Before(source),
    };
    let module = Inserter {
        editor,
        location: source.location(),
        at,
    }
    .container("spirv.module", &attributes);

    match carried::program(source) {
        Ok(Some(mut program)) => {
            program.index_bits = target.index_width;
            for &(id, slot) in &returned.plan.shared_globals {
                let global = *returned
                    .others
                    .iter()
                    .find(|op| op.id() == id)
                    .expect("a member");
                diagnostics.check(global, shared::describe(&mut program, global, slot));
            }
            if target.flavor().has_descriptors {
                program.spill_push_constants();
            }
            carried::set_program(editor, module, &program);
        }
        Ok(None) => {}
        Err(cause) => diagnostics.report(source, Error::new(format_args!("{cause:#}"))),
    }
    module
}

/// Deals with what is neither a function nor a module.
fn other_op<'c>(
    editor: &Editor<'c>,
    options: &Options,
    plan: &Plan,
    op: Operation<'c>,
    body: Block<'c>,
) -> Result<()> {
    let has_host_code = !plan.summary.host.is_empty();
    match (&*op.name(), plan.destination) {
        (name, Destination::Module(_)) if name.starts_with("spirv.") => {
            _ = editor.copy_op(op, InsertionPoint::EndOf(body))
        }
        (name, _) if name.starts_with("spirv.") || has_host_code || options.keeps(name) => {}
        ("memref.global", Destination::InPlace) => editor.retire(op),
        ("memref.global", _) | ("gpu.binary", Destination::InPlace) => {}
        _ => refuse!(
            "only functions, modules and globals can stand in a module; move it into a function, or name its dialect in keep-dialects"
        ),
    }
    Ok(())
}

/// Returns whether there was none.
fn emit_errors(returned: &Returned<'_, '_>, outcomes: &[Outcome<'_>]) -> bool {
    let mut size = 0;
    for (batch, outcome) in returned.batches.iter().zip(outcomes) {
        outcome.errors.iter().for_each(DeferredError::emit);
        size += outcome.size;
        // How far the later batches got depends on the threads, so their errors are left out.
        if size > limits::INSTRUCTIONS {
            if outcome.errors.is_empty() {
                let function = batch.body(0).operations().find(|op| op.region_count() > 0);
                diagnostics::emit(function.unwrap_or(returned.module), &too_large());
            }
            return false;
        }
    }
    outcomes.iter().all(|outcome| outcome.errors.is_empty())
}

fn move_results<'c>(editor: &Editor<'c>, batches: &[Operation<'c>], body: Block<'c>) {
    let results: Vec<_> = batches
        .iter()
        .filter_map(|&batch| ResultBlocks::of(batch))
        .collect();
    for function in results
        .iter()
        .flat_map(|blocks| blocks.functions.operations())
    {
        editor.move_op(function, InsertionPoint::EndOf(body));
    }
    // Batches that need the same built-in or routine have each made it, under one name.
    let mut seen = FxHashSet::default();
    let start = InsertionPoint::start_of(body);
    let globals = results
        .iter()
        .flat_map(|blocks| blocks.globals.operations())
        .map(|op| (op, start));
    let routines = results
        .iter()
        .flat_map(|blocks| blocks.routines.operations())
        .map(|op| (op, InsertionPoint::EndOf(body)));
    for (op, at) in globals.chain(routines) {
        if seen.insert(op.required("sym_name")) {
            editor.move_op(op, at);
        }
    }
}
