//! Runs the stages that turn the body of a function into dispatches, as far as that is possible.

use super::settings::{Settings, Tuning};
use super::steps::{Steps, needs_scratch};
use super::{expose, launch};
use crate::analysis::launches::has_launch;
use crate::analysis::target;
use crate::analysis::types::FromMlir;
use spirvify_mlir::{Editor, Operation, Symbols};
use spirvify_target::{Result, StorageClass, refuse};
use spirvify_types::{MemRefType, MemorySpace};

/// Changes the function, even if it fails. `None` if the function is best left whole.
pub fn cut<'c>(
    editor: &Editor<'c>,
    function: Operation<'c>,
    symbols: &Symbols<'c>,
    settings: &Settings<'_>,
) -> Result<Option<Steps<'c>>> {
    let (body, reached) = (function.body(0), symbols.reached_from(function));
    if body.next().is_some() {
        refuse!(
            "a function of several blocks cannot be cut into dispatches; run lift-cf-to-scf first"
        );
    }
    // One invocation keeps such a global in private memory, where every type and atomic works on any target.
    if !has_launch(function)
        && reached
            .iter()
            .any(|op| op.name() == "memref.global" && op.attribute("constant").is_none())
    {
        refuse!("it uses a global that is not constant; make that an argument");
    }

    // Bring nests and launches to the top level.
    let is_gpu_code = uses_gpu(function) || reached.iter().copied().any(uses_gpu);
    if is_gpu_code || !settings.is_sequential {
        expose::nests(editor, body, symbols);
    }

    // Make a launch of each nest. The body of a kernel has its own idea of the grid, and keeps its nests.
    if !settings.is_sequential && (!is_gpu_code || has_launch(function)) {
        launch::replace_nests(
            editor,
            body,
            &Tuning::new(settings, &target::at(function, 32)),
        );
    }

    // Cut at the launches, unless the host would have nothing to do.
    if !has_launch(function) && !body.operations().any(needs_scratch) {
        return Ok(None);
    }
    Steps::of(body, &reached).map(Some)
}

fn uses_gpu(op: Operation<'_>) -> bool {
    op.contains(|inner| inner.name().starts_with("gpu.") || is_shared_memory(inner))
}

fn is_shared_memory(op: Operation<'_>) -> bool {
    let is_shared = |ty: MemRefType| ty.space == MemorySpace::Class(StorageClass::Workgroup);
    op.name().starts_with("memref.alloc")
        && op.results().any(|memory| {
            MemRefType::from_type(memory.ty())
                .ok()
                .flatten()
                .is_some_and(is_shared)
        })
}
