//! What the device offers.

use crate::error::{Result, refuse};
use crate::mlir::{Attribute, Operation, TargetFacts};
use crate::spirv::Scalar;

pub const ATTRIBUTE: &str = "spirv.target_env";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    Shader,
    Kernel,
}

#[derive(Clone)]
pub struct Target {
    pub flavor: Flavor,
    /// What `index` becomes.
    pub index_width: u32,
    pub facts: TargetFacts,
    /// Whether the module has the Vulkan memory model, which subgroup matrices need, instead of GLSL's.
    pub has_vulkan_memory_model: bool,
    /// One bit for each [`Scalar`] that the device computes with.
    scalars: u8,
    has_vector16: bool,
}

impl Target {
    /// The target environment of the nearest op around `op` that has one. The default is Vulkan 1.1,
    /// with no optional capability but the one that a 64-bit index takes.
    pub fn environment_for(op: Operation<'_>, index_width: u32) -> Attribute<'_> {
        let candidates = std::iter::successors(Some(op), |op| op.parent()).flat_map(|op| {
            let listed = op.attribute("targets").map(Attribute::elements);
            listed.into_iter().flatten().chain(op.attribute(ATTRIBUTE))
        });
        let found = candidates.into_iter().find(|attribute| attribute.as_target_env().is_some());
        let default = || {
            let capabilities = if index_width == 64 { "Shader, Int64" } else { "Shader" };
            let triple = format!("#spirv.vce<v1.3, [{capabilities}], [SPV_KHR_storage_buffer_storage_class]>");
            Attribute::parse(op.context(), &format!("#spirv.target_env<{triple}, #spirv.resource_limits<>>"))
        };
        found.or_else(default).expect("the default target parses")
    }

    pub fn new(environment: Attribute<'_>, index_width: u32) -> Self {
        let mut facts = environment.as_target_env().expect("a target environment");
        // Such a target is no device's: it lists what functions may use beyond Vulkan's own buffers.
        if !facts.has("Shader") && !facts.has("Kernel") {
            facts.features.push("SPV_KHR_storage_buffer_storage_class".into());
        }
        let has = |feature: &str| facts.has(feature);
        let available = Scalar::ALL.into_iter().filter(|scalar| scalar.capability().is_none_or(has));
        Self {
            flavor: if has("Kernel") { Flavor::Kernel } else { Flavor::Shader },
            index_width,
            has_vulkan_memory_model: false,
            scalars: available.map(|scalar| 1 << scalar as u8).sum(),
            has_vector16: has("Vector16"),
            facts,
        }
    }

    pub fn has(&self, feature: &str) -> bool {
        self.facts.has(feature)
    }

    pub fn require(&self, feature: &str, user: impl std::fmt::Display) -> Result<()> {
        if !self.has(feature) {
            let kind = if feature.starts_with("SPV_") { "extension" } else { "capability" };
            refuse!("{user} needs the {feature} {kind}, which the target lacks; add it if the device has it");
        }
        Ok(())
    }

    pub fn has_scalar(&self, scalar: Scalar) -> bool {
        self.scalars & (1 << scalar as u8) != 0
    }

    pub fn is_shader(&self) -> bool {
        self.flavor == Flavor::Shader
    }

    /// The lengths of vectors, longest first; 1 stands for a scalar.
    pub fn vector_lengths(&self) -> &'static [usize] {
        if self.has_vector16 { &[16, 8, 4, 3, 2, 1] } else { &[4, 3, 2, 1] }
    }
}
