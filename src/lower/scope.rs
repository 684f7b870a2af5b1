//! Decides what in a module is device code, and where its SPIR-V goes.

use super::survey::Survey;
use super::unit::{Destination, Unit};
use super::{Diagnostics, Options};
use crate::error::{Error, Result, refuse};
use crate::launches;
use crate::mlir::{Attribute, Editor, Inserter, InsertionPoint, Operation};
use crate::target::{self, Target};

pub struct Converter<'a, 'c> {
    pub editor: &'a Editor<'c>,
    pub options: &'a Options,
    pub diagnostics: &'a Diagnostics<'c>,
}

impl<'c> Converter<'_, 'c> {
    pub fn root(&self, root: Operation<'c>) {
        match &*root.name() {
            "builtin.module" | "spirv.module" => self.module(root),
            "gpu.module" if self.options.keeps_anything_in(root) => self.unfinished_gpu_module(root, false),
            // A pass may not replace the op that it runs on.
            "gpu.module" => self.gpu_module(root, InsertionPoint::start_of(root.body(0))),
            _ => self.diagnostics.report(root, Error::new(format_args!("run the pass on the module around it"))),
        }
    }

    /// Converts functions in place, and modules inside by themselves.
    fn module(&self, module: Operation<'c>) {
        let target = self.target(module);
        let mut survey = Survey::new(module, &target);
        if survey.has_inline_kernels {
            if !module.run(launches::OUTLINE) {
                return self
                    .diagnostics
                    .report(module, Error::new(format_args!("its gpu.launch ops cannot be outlined")));
            }
            survey = Survey::new(module, &target);
        }
        for &inner in &survey.modules {
            if inner.name() != "gpu.module" {
                self.module(inner);
                continue;
            }
            if self.options.keeps_anything_in(inner) {
                self.unfinished_gpu_module(inner, survey.is_launched(inner));
                continue;
            }
            let nests = self.options.only_gpu_modules && self.options.nest_in_gpu_module;
            self.gpu_module(
                inner,
                if nests { InsertionPoint::start_of(inner.body(0)) } else { InsertionPoint::Before(inner) },
            );
            // A launch verifies only while the kernel that it names exists.
            if !self.options.only_gpu_modules && !survey.is_launched(inner) {
                self.editor.retire(inner);
            }
        }
        if !self.options.only_gpu_modules {
            Unit::new(self, target, survey, Destination::InPlace).convert(module);
        }
    }

    /// A `spirv.module` cannot hold kept ops, so the functions stay here until the pass runs again.
    fn unfinished_gpu_module(&self, source: Operation<'c>, is_launched: bool) {
        if is_launched {
            let cause = format_args!("a launch needs a finished kernel, but this has kept ops; lower them first");
            return self.diagnostics.report(source, Error::new(cause));
        }
        let target = self.target(source);
        let survey = Survey::new(source, &target);
        Unit::new(self, target, survey, Destination::InPlace).convert(source);
    }

    fn gpu_module(&self, source: Operation<'c>, at: InsertionPoint<'c>) {
        let mut target = self.target(source);
        let survey = Survey::new(source, &target);
        target.has_vulkan_memory_model = survey.has_matrices && target.has("VulkanMemoryModel");
        if let Some(module) = self.diagnostics.check(source, self.spirv_module(source, &target, at)) {
            Unit::new(self, target, survey, Destination::Module(module.body(0))).convert(source);
        }
    }

    fn spirv_module(&self, source: Operation<'c>, target: &Target, at: InsertionPoint<'c>) -> Result<Operation<'c>> {
        let for_shaders = if target.has_vulkan_memory_model { "Vulkan" } else { "GLSL450" };
        let (addressing, memory) = match (target.is_shader(), target.index_width) {
            (true, _) if !target.has("Shader") => {
                refuse!("the target has neither the Shader nor the Kernel capability")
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
