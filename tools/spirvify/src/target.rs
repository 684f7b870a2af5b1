//! The choice of a target for a compilation.

use crate::select::DeviceCode;
use anyhow::{Context, Result};
use spirvify::mlir::{Attribute, TargetFacts};
use spirvify_program::{Binary, validate};
use spirvify_runtime::Devices;
use spirvify_target::{ResourceLimits, TargetName, Version};

pub struct Target {
    /// A `#spirv.target_env`.
    pub attribute_text: String,
    pub facts: TargetFacts,
    pub index_width: u32,
}

impl Target {
    /// The chosen target, else the code's own, else the default.
    pub fn choose(code: &DeviceCode<'_>, chosen: Option<&TargetName>, devices: &Devices) -> Result<Self> {
        let attribute_text = match (chosen, &code.own_target) {
            (Some(name), _) if name.asks_device() => spell(&name.applied_to(devices.vulkan_target()?)?),
            (Some(name), _) => spell(&name.target()?),
            (None, Some(own)) => own.clone(),
            (None, None) => spell(&Default::default()),
        };
        let facts = Attribute::parse(code.module.context().handle(), &attribute_text).and_then(Attribute::as_target_env);
        let facts = facts.with_context(|| format!("spirv.target_env is not a target: {attribute_text}"))?;
        Ok(Self { attribute_text, index_width: if facts.has("Kernel") { 64 } else { 32 }, facts })
    }

    pub fn validate(&self, binary: &Binary) -> Result<()> {
        let capabilities = self.facts.features.iter().filter_map(|name| name.parse().ok()).collect();
        let version = Version { minor: self.facts.minor_version };
        let target = spirvify_target::Target::new(version, capabilities, self.facts.features.clone(), ResourceLimits::default());
        validate::for_target(binary, &target, &spirvify_run::installation::validator())
    }
}

fn spell(target: &spirvify_target::Target) -> String {
    let capabilities = format!("{:?}", target.capabilities()).replace("UniformAndStorageBuffer16BitAccess", "StorageUniform16");
    let ResourceLimits { max_workgroup_bytes, max_workgroup_invocations, max_workgroup_size, subgroup_size, .. } = target.limits;
    format!(
        "#spirv.target_env<#spirv.vce<v{}, {capabilities}, [{}]>, api={}, #spirv.resource_limits<\
         max_compute_shared_memory_size = {max_workgroup_bytes}, max_compute_workgroup_invocations = {max_workgroup_invocations}, \
         max_compute_workgroup_size = {max_workgroup_size:?}, subgroup_size = {subgroup_size}>>",
        target.version(),
        target.extensions().join(", "),
        target.flavor().api
    )
}
