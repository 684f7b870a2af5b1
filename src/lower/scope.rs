//! Decides what in a module is device code, and where its SPIR-V goes.

use super::plan::{Destination, Plan};
use super::survey::Survey;

use super::{Diagnostics, Options};
use crate::error::{Error, Result, refuse};
use crate::launches::{self, Launches};
use crate::mlir::{Attribute, Editor, Inserter, InsertionPoint, Operation};
use crate::target::{self, Target};
use rustc_hash::FxHashSet;

pub fn convert<'c>(editor: &Editor<'c>, options: &Options, diagnostics: &Diagnostics<'c>, root: Operation<'c>) {
    let mut planner = Planner { editor, options, diagnostics, plans: Vec::new(), replaced: Vec::new() };
    planner.root(root);
    let replaced: FxHashSet<_> = planner.replaced.iter().collect();
    planner.plans.iter_mut().for_each(|plan| plan.consumes_source |= replaced.contains(&plan.source));
    let jobs: Vec<_> =
        planner.plans.iter().flat_map(|plan| plan.batches.iter().map(move |batch| (plan, batch))).collect();
    let outcomes =
        editor.in_parallel(root.context(), &jobs, |editor, &(plan, batch)| plan.convert(editor, options, batch));
    let mut outcomes = outcomes.into_iter();
    for plan in &planner.plans {
        plan.other_ops(editor, options, diagnostics);
        plan.finish(editor, diagnostics, outcomes.by_ref().take(plan.batches.len()));
    }
    planner.replaced.into_iter().for_each(|module| editor.retire(module));
}

struct Planner<'a, 'c> {
    editor: &'a Editor<'c>,
    options: &'a Options,
    diagnostics: &'a Diagnostics<'c>,
    plans: Vec<Plan<'c>>,
    /// The GPU modules that go once they are converted.
    replaced: Vec<Operation<'c>>,
}

impl<'c> Planner<'_, 'c> {
    fn add(&mut self, source: Operation<'c>, target: Target, survey: Survey<'c>, destination: Destination<'c>) {
        let lacks_index = target.index_width == 64
            && !survey.functions.is_empty()
            && self.diagnostics.check(source, target.require("Int64", "use-64bit-index")).is_none();
        if !lacks_index {
            self.plans.push(Plan::new(self.editor, source, target, survey, destination));
        }
    }

    fn root(&mut self, root: Operation<'c>) {
        match &*root.name() {
            "builtin.module" | "spirv.module" => self.module(root),
            "gpu.module" if self.options.keeps_anything_in(root) => self.unfinished_gpu_module(root, false),
            // A pass may not replace the op that it runs on.
            "gpu.module" => self.gpu_module(root, Launches::default(), InsertionPoint::start_of(root.body(0))),
            _ => self.diagnostics.report(root, Error::new(format_args!("run the pass on the module around it"))),
        }
    }

    /// Converts functions in place, and modules inside by themselves.
    fn module(&mut self, module: Operation<'c>) {
        let target = self.target(module);
        let mut survey = Survey::new(self.editor, module, &target);
        if survey.has_inline_kernels {
            if !module.run(launches::OUTLINE) {
                return self
                    .diagnostics
                    .report(module, Error::new(format_args!("its gpu.launch ops cannot be outlined")));
            }
            survey = Survey::new(self.editor, module, &target);
        }
        for &inner in &survey.modules {
            if inner.name() != "gpu.module" {
                self.module(inner);
                continue;
            }
            let launches = survey.launches_of(inner);
            let is_launched = !launches.is_empty();
            if self.options.keeps_anything_in(inner) {
                self.unfinished_gpu_module(inner, is_launched);
                continue;
            }
            let nests = self.options.only_gpu_modules && self.options.nest_in_gpu_module;
            self.gpu_module(
                inner,
                launches,
                if nests { InsertionPoint::start_of(inner.body(0)) } else { InsertionPoint::Before(inner) },
            );
            // A launch verifies only while the kernel that it names exists.
            if !self.options.only_gpu_modules && !is_launched {
                self.replaced.push(inner);
            }
        }
        if !self.options.only_gpu_modules {
            self.add(module, target, survey, Destination::InPlace);
        }
    }

    /// A `spirv.module` cannot hold kept ops, so the functions stay here until the pass runs again.
    fn unfinished_gpu_module(&mut self, source: Operation<'c>, is_launched: bool) {
        if is_launched {
            let cause = format_args!("a launch needs a finished kernel, but this has kept ops; lower them first");
            return self.diagnostics.report(source, Error::new(cause));
        }
        let target = self.target(source);
        let survey = Survey::new(self.editor, source, &target);
        self.add(source, target, survey, Destination::InPlace);
    }

    fn gpu_module(&mut self, source: Operation<'c>, launches: Launches<'c>, at: InsertionPoint<'c>) {
        let mut target = self.target(source);
        let mut survey = Survey::new(self.editor, source, &target);
        survey.launches = launches;
        target.has_vulkan_memory_model = survey.has_matrices && target.has("VulkanMemoryModel");
        if let Some(module) = self.diagnostics.check(source, self.spirv_module(source, &target, at)) {
            self.add(source, target, survey, Destination::Module(module.body(0)));
        }
    }

    fn spirv_module(&self, source: Operation<'c>, target: &Target, at: InsertionPoint<'c>) -> Result<Operation<'c>> {
        let for_shaders = if target.has_vulkan_memory_model { "Vulkan" } else { "GLSL450" };
        let (addressing, memory) = match (target.is_shader(), target.index_width) {
            (true, _) if !target.has("Shader") => {
                refuse!(
                    "the target has neither the Shader nor the Kernel capability; add Shader for Vulkan, or Kernel for OpenCL"
                )
            }
            (true, _) if target.has("PhysicalStorageBufferAddresses") => ("PhysicalStorageBuffer64", for_shaders),
            (true, _) => ("Logical", for_shaders),
            (false, 64) => ("Physical64", "OpenCL"),
            (false, _) => ("Physical32", "OpenCL"),
        };
        let context = source.context();
        let parse = |text: String| Attribute::parse(context, &text).expect("a model of the dialect");
        let attributes = [
            ("addressing_model", parse(format!("#spirv.addressing_model<{addressing}>"))),
            ("memory_model", parse(format!("#spirv.memory_model<{memory}>"))),
            ("sym_name", Attribute::string(context, &format!("__spv__{}", source.symbol_name().unwrap_or_default()))),
            (target::ATTRIBUTE, self.environment(source)),
        ];
        Ok(Inserter { editor: self.editor, location: source.location(), at }.container("spirv.module", &attributes))
    }

    fn target(&self, module: Operation<'c>) -> Target {
        Target::new(self.environment(module), self.options.index_width)
    }

    fn environment(&self, module: Operation<'c>) -> Attribute<'c> {
        Target::environment_for(module, self.options.index_width)
    }
}
