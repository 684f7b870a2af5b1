//! The globals that a module's invocations share. Vulkan has such memory only in buffers, which a host must bind.
//!
//! ```text
//! memref.global @count : memref<i32> = dense<5>   ->   spirv.GlobalVariable @count bind(0, 2)
//! gpu.func @k(%a, %b) kernel                           scratch = [{bytes = 4, initial = [5]}]
//! ```

use crate::analysis::carried;
use crate::analysis::kernels::abi_of;
use crate::analysis::types::FromMlir;
use crate::convert::summary::{Batches, ModuleSummary};
use spirvify_emulate::memory::initial_words;
use spirvify_mlir::{Attribute, Id, Operation};
use spirvify_program::abi::slot_after;
use spirvify_program::{Kind, Program, Scratch, Size, Slot};
use spirvify_target::{Result, StorageClass, Target, refuse};
use spirvify_types::{MemRefType, Slots};

/// The slot of each `memref.global` that becomes a buffer.
pub fn slots(
    module: Operation<'_>,
    summary: &ModuleSummary,
    batches: &Batches,
    target: &Target,
) -> Vec<(Id, Slot)> {
    if !target.flavor().has_descriptors || summary.workgroup_sizes.is_empty() {
        return Vec::new();
    }
    let used = module
        .children()
        .zip(&batches.of_member)
        .filter(|(_, batch)| batch.is_some());
    let globals: Vec<_> = used
        .map(|(op, _)| op)
        .filter(|&op| is_shared(op, target))
        .collect();
    if globals.is_empty() || has_one_invocation(module, summary) {
        return Vec::new();
    }
    // Kernels share their helpers, so a global has one slot in all of them.
    let mut taken = Vec::new();
    for kernel in module.children().filter(|op| op.is_kernel()) {
        taken.extend(
            abi_of(
                kernel,
                std::iter::repeat_n(None, kernel.signature().0.len()),
            )
            .slots(),
        );
    }
    globals
        .into_iter()
        .map(|global| (global.id(), *taken.push_mut(slot_after(taken.clone()))))
        .collect()
}

fn type_of(global: Operation<'_>) -> Option<MemRefType> {
    MemRefType::from_type(global.attribute("type")?.as_type()?).ok()?
}

fn is_shared(op: Operation<'_>, target: &Target) -> bool {
    op.name() == "memref.global"
        && op.attribute("constant").is_none()
        && type_of(op).is_some_and(|ty| ty.space.class(target) == StorageClass::StorageBuffer)
}

/// Then private memory will do, and the host has nothing to bind.
fn has_one_invocation(module: Operation<'_>, summary: &ModuleSummary) -> bool {
    let Ok(Some(program)) = carried::program(module) else {
        return false;
    };
    let is_one_workgroup = matches!(program.dispatches()[..], [only] if only.workgroups == Some([1; 3].map(Size::Known)));
    program.kind == Kind::Function && is_one_workgroup && summary.workgroup_sizes == [Some([1; 3])]
}

/// Has the host allocate, fill and bind a global.
pub fn describe(program: &mut Program, global: Operation<'_>, slot: Slot) -> Result<()> {
    let ty = type_of(global).expect("a shared global's type has been read");
    let Some(extent) = ty.extent() else {
        refuse!("a global needs a static layout; give it constant sizes and strides")
    };
    let buffer = MemRefType::dense(ty.element.clone(), &[extent as usize]);
    let mut scratch = Scratch::new(global.required("type").to_string(), &buffer, &[]);

    if let Some(values) = global
        .attribute("initial_value")
        .filter(|&it| it != Attribute::unit(global.context()))
    {
        let mut words = Vec::new();
        if !ty.element.shape.is_empty() || !ty.layout.is_identity || !values.read_words(&mut words)
        {
            refuse!(
                "only a dense buffer of scalars can have an initial value, as dense<...>; store to it instead"
            );
        }
        // A splat has one element, which the host repeats.
        let bits = (words.len() / ty.element.element.words()) as u64
            * Slots::of(&ty.element).element_bits();
        scratch.initial = initial_words(ty.element.element, &words, bits.div_ceil(32) as usize);
    }
    program.add_shared_scratch(slot, scratch);
    Ok(())
}
