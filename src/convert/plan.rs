//! Decides what in a module is device code, and where its SPIR-V goes.

use super::diagnostics::Diagnostics;
use super::options::Options;
use super::summary::{Batches, Member, ModuleSummary, Role};
use super::{diagnostics, shared};
use crate::analysis::launches::{Launches, OUTLINE, has_launch};
use crate::analysis::target;
use spirvify_mlir::{Id, Operation, Root};
use spirvify_program::Slot;
use spirvify_target::{Capability, Error, Target};
use std::sync::atomic::AtomicUsize;

/// Ops in a batch: enough to repay the types and names that each batch looks up anew.
const BATCH_SIZE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// Each function takes the place of its source, and stays open to callers outside.
    InPlace,
    /// A new `spirv.module`.
    Module(Placement),
}

/// Where the `spirv.module` goes that comes from a `gpu.module`.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    Instead,
    Before,
    Inside,
}

/// The conversion of one module. It holds no handles, so all threads can read it.
pub struct Plan {
    pub module: Id,
    pub target: Target,
    pub summary: ModuleSummary,
    pub destination: Destination,
    pub batches: Batches,
    /// The globals that become buffers.
    pub shared_globals: Vec<(Id, Slot)>,
    /// The instructions of the batches that have ended.
    pub size: AtomicUsize,
}

impl Plan {
    /// Whether the functions go once they are converted.
    pub fn consumes_source(&self) -> bool {
        matches!(
            self.destination,
            Destination::InPlace | Destination::Module(Placement::Instead)
        )
    }
}

/// The plans for the modules under `root`, inner ones first, and whether none was left out with an error.
pub fn make(root: &mut Root<'_>, options: &Options) -> Option<(Vec<Plan>, bool)> {
    // Inline kernels are rare, so only the planning looks for them, and starts again once they are outlined.
    let first = Planner::run(root.operation(), options);
    if !first.has_inline_kernels {
        return Some((first.plans, first.diagnostics.emit()));
    }
    drop(first);
    let outline =
        |op: Operation<'_>| (op.name() == "builtin.module" && has_launch(op)).then_some(OUTLINE);
    if !(root.run_on_each(&outline) && root.run(OUTLINE)) {
        diagnostics::emit(
            root.operation(),
            &Error::new(format_args!("its gpu.launch ops cannot be outlined")),
        );
        return None;
    }
    let second = Planner::run(root.operation(), options);
    Some((second.plans, second.diagnostics.emit()))
}

struct Planner<'a, 'c> {
    options: &'a Options,
    diagnostics: Diagnostics<'c>,
    plans: Vec<Plan>,
    has_inline_kernels: bool,
}

impl<'a, 'c> Planner<'a, 'c> {
    fn run(root: Operation<'c>, options: &'a Options) -> Self {
        let mut planner = Self {
            options,
            diagnostics: Diagnostics::default(),
            plans: Vec::new(),
            has_inline_kernels: false,
        };
        match &*root.name() {
            "builtin.module" | "spirv.module" => planner.module(root),
            // A pass may not replace the op that it runs on.
            "gpu.module" => planner.gpu_module(root, Launches::default(), Placement::Inside),
            _ => planner.diagnostics.report(
                root,
                Error::new(format_args!("run the pass on the module around it")),
            ),
        }
        planner
    }

    /// Converts functions in place, and modules inside by themselves.
    fn module(&mut self, module: Operation<'c>) {
        let target = target::at(module, self.options.index_width);
        let summary = ModuleSummary::new(module, &target, Launches::default());
        self.has_inline_kernels |= summary.has_inline_kernels;
        if summary
            .members
            .iter()
            .any(|member| member.role == Role::Module)
        {
            self.inner_modules(module, &summary);
        }
        if !self.options.only_gpu_modules {
            self.add(module, target, summary, Destination::InPlace);
        }
    }

    fn inner_modules(&mut self, module: Operation<'c>, summary: &ModuleSummary) {
        let mut all_launches = Launches::by_module(
            module
                .children()
                .filter(|op| summary.host.contains(&op.id())),
        );
        for (inner, member) in module.children().zip(&summary.members) {
            if inner.name() == "gpu.module" {
                let launches = Launches::take(&mut all_launches, inner);
                let placement = match (
                    self.options.only_gpu_modules,
                    self.options.nest_in_gpu_module,
                ) {
                    (true, true) => Placement::Inside,
                    // A launch verifies only while the kernel that it names exists.
                    (false, _) if launches.is_empty() => Placement::Instead,
                    _ => Placement::Before,
                };
                self.gpu_module(inner, launches, placement);
            } else if member.role == Role::Module {
                self.module(inner);
            }
        }
    }

    fn gpu_module(&mut self, source: Operation<'c>, launches: Launches, placement: Placement) {
        let has_kept_ops = self.options.keeps_anything_in(source);
        if has_kept_ops && !launches.is_empty() {
            let cause = format_args!(
                "a launch needs a finished kernel, but this has kept ops; lower them first"
            );
            return self.diagnostics.report(source, Error::new(cause));
        }
        let mut target = target::at(source, self.options.index_width);
        let summary = ModuleSummary::new(source, &target, launches);
        if has_kept_ops {
            // A `spirv.module` cannot hold kept ops, so the functions stay here until the pass runs again.
            self.add(source, target, summary, Destination::InPlace);
        } else if target.has(Capability::Shader) || target.has(Capability::Kernel) {
            target.has_vulkan_memory_model =
                summary.has_matrices && target.has(Capability::VulkanMemoryModel);
            self.add(source, target, summary, Destination::Module(placement));
        } else {
            let cause = format_args!(
                "the target has neither the Shader nor the Kernel capability; add Shader for Vulkan, or Kernel for OpenCL"
            );
            self.diagnostics.report(source, Error::new(cause));
        }
    }

    fn add(
        &mut self,
        module: Operation<'c>,
        target: Target,
        summary: ModuleSummary,
        destination: Destination,
    ) {
        if target.index_width == 64
            && summary.has_functions()
            && let Err(error) = target.require(Capability::Int64, "use-64bit-index")
        {
            return self.diagnostics.report(module, error);
        }
        // A declaration that no device code calls may be there for the host.
        let may_be_hosts = !summary.host.is_empty() || destination != Destination::InPlace;
        let is_device_code = |member: &Member| match member.role {
            Role::Function {
                has_body: false, ..
            } if may_be_hosts && !summary.called.contains(&member.id) => false,
            _ => !summary.host.contains(&member.id),
        };
        let batches = summary.batches(BATCH_SIZE, is_device_code);
        self.plans.push(Plan {
            shared_globals: shared::slots(module, &summary, &batches, &target),
            module: module.id(),
            target,
            summary,
            destination,
            batches,
            size: 0.into(),
        });
    }
}
