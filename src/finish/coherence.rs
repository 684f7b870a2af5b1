//! Marks a kernel's buffers `Coherent` if it publishes stores. Without that, a driver may keep a store in a cache
//! that other invocations do not see, whatever barriers and atomics follow it.
//!
//! ```text
//! spirv.Store "StorageBuffer" ...             spirv.GlobalVariable @buffer {coherent}
//! spirv.ControlBarrier <UniformMemory>   ->
//! ```
//!
//! A kernel that stores only after its last barrier, as a tiled product does, keeps its caches.

use super::variables;
use spirv::MemorySemantics;
use spirvify_mlir::{Attribute, Editor, Operation};
use spirvify_target::StorageClass;

/// `reached` has the functions and variables that the kernel uses.
pub fn mark_buffers<'c>(editor: &Editor<'c>, kernel: Operation<'c>, reached: &[Operation<'c>]) {
    if !publishes(kernel, reached) {
        return;
    }
    // Also those that it only reads, since one may be a written one under another name.
    for &variable in reached {
        if variables::storage_class(variable) == Some(StorageClass::StorageBuffer) {
            editor.set_attribute(variable, "coherent", Attribute::unit(kernel.context()));
        }
    }
}

/// Whether an op that orders buffers can run after one that writes a buffer.
fn publishes(kernel: Operation<'_>, reached: &[Operation<'_>]) -> bool {
    // A call counts as all that any callee does.
    let any_callee = |test| reached.iter().any(|function| function.contains(test));
    let [callees_order, callees_write] = [orders_buffers, writes_buffer].map(any_callee);
    let is_call = |op: Operation| op.name() == "spirv.FunctionCall";
    let orders = |op| orders_buffers(op) || (callees_order && is_call(op));
    let writes = |op| writes_buffer(op) || (callees_write && is_call(op));
    if !kernel.contains(orders) {
        return false;
    }

    // The walk is in the order of the text. In a loop, or among free blocks, a later op may have run already.
    let mut has_written = kernel.region(0).blocks().count() > 1 && kernel.contains(writes);
    let mut publishes = false;
    kernel.walk(|op| {
        has_written = has_written
            || (is_call(op) && callees_write)
            || (op.name() == "spirv.mlir.loop" && op.contains(writes));
        publishes |= has_written && orders(op);
        has_written = has_written || writes(op);
    });
    publishes
}

fn is_atomic(op: Operation<'_>) -> bool {
    op.name().starts_with("spirv.Atomic") || op.name().starts_with("spirv.EXT.Atomic")
}

fn writes_buffer(op: Operation<'_>) -> bool {
    (op.name() == "spirv.Store" || is_atomic(op))
        && op.operand(0).ty().contents().storage_class == Some(StorageClass::StorageBuffer)
}

fn orders_buffers(op: Operation<'_>) -> bool {
    let names = ["memory_semantics", "semantics", "equal_semantics"];
    let semantics = || {
        names
            .into_iter()
            .find_map(|name| op.attribute(name)?.as_spirv_enum::<MemorySemantics>())
    };
    (op.name().ends_with("Barrier") || is_atomic(op))
        && semantics().is_some_and(|it| it.contains(MemorySemantics::UNIFORM_MEMORY))
}
