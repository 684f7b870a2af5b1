//! The targets that have names, and the choice of one for a compilation.

use crate::select::DeviceCode;
use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use spirvify::mlir::{Attribute, TargetFacts};

#[derive(Debug)]
pub struct NamedTarget {
    pub name: &'static str,
    summary: &'static str,
    version: &'static str,
    capabilities: &'static str,
    extensions: &'static str,
    api: &'static str,
    limits: &'static str,
}

const VULKAN: NamedTarget = NamedTarget {
    name: "vulkan1.1",
    summary: "Vulkan 1.1 with no optional capability",
    version: "v1.3",
    capabilities: "Shader, GroupNonUniform",
    extensions: "SPV_KHR_storage_buffer_storage_class",
    api: "Vulkan",
    limits: "",
};

const BASE: NamedTarget =
    NamedTarget { name: "base", summary: "vulkan1.1 with subgroups of 8", limits: "subgroup_size = 8", ..VULKAN };

const NAMED: &[NamedTarget] = &[
    VULKAN,
    NamedTarget { name: "vulkan1.2", summary: "Vulkan 1.2 with no optional capability", version: "v1.5", ..VULKAN },
    NamedTarget {
        name: "vulkan1.3",
        summary: "Vulkan 1.3 with no optional capability",
        version: "v1.6",
        capabilities: "Shader, GroupNonUniform, DotProduct, DotProductInputAll, DotProductInput4x8BitPacked",
        ..VULKAN
    },
    NamedTarget {
        name: "opencl",
        summary: "OpenCL with 64-bit addresses and doubles",
        version: "v1.2",
        capabilities: "Kernel, Addresses, Int8, Int16, Int64, Float64, Vector16",
        extensions: "",
        api: "OpenCL",
        limits: "",
    },
    BASE,
    NamedTarget {
        name: "full",
        summary: "base with 8-, 16- and 64-bit types and subgroup operations",
        capabilities: "Shader, GroupNonUniform, Int8, Int16, Int64, Float16, Float64, StorageBuffer8BitAccess, \
            StorageBuffer16BitAccess, GroupNonUniformArithmetic, GroupNonUniformShuffle, \
            GroupNonUniformShuffleRelative, GroupNonUniformBallot, GroupNonUniformClustered",
        extensions: "SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage, \
            SPV_KHR_float_controls",
        ..BASE
    },
];

impl NamedTarget {
    pub fn find(name: &str) -> Result<&'static Self> {
        NAMED.iter().find(|target| target.name == name).with_context(|| {
            let names: Vec<_> = NAMED.iter().map(|target| target.name).collect();
            format!("no target is named '{name}'; there are: {}", names.join(", "))
        })
    }

    pub fn parser() -> impl TypedValueParser<Value = &'static Self> {
        let values = NAMED.iter().map(|target| PossibleValue::new(target.name).help(target.summary));
        PossibleValuesParser::new(values).try_map(|name| Self::find(&name))
    }

    fn attribute_text(&self) -> String {
        let Self { version, capabilities, extensions, api, limits, .. } = self;
        let triple = format!("#spirv.vce<{version}, [{capabilities}], [{extensions}]>");
        format!("#spirv.target_env<{triple}, api={api}, #spirv.resource_limits<{limits}>>")
    }
}

pub struct Target {
    /// A `#spirv.target_env`.
    pub attribute_text: String,
    pub facts: TargetFacts,
}

impl Target {
    /// The named target, else the code's own, else the default.
    pub fn choose(code: &DeviceCode<'_>, named: Option<&NamedTarget>) -> Result<Self> {
        let attribute_text = match (named, &code.own_target) {
            (None, Some(own)) => own.clone(),
            _ => named.unwrap_or(&VULKAN).attribute_text(),
        };
        let attribute = Attribute::parse(code.module.context().handle(), &attribute_text);
        let facts = attribute.and_then(Attribute::as_target_env);
        let facts = facts.with_context(|| format!("spirv.target_env is not a target: {attribute_text}"))?;
        Ok(Self { attribute_text, facts })
    }

    pub fn allows(&self, feature: &str) -> bool {
        self.facts.features.iter().any(|allowed| allowed == feature)
    }

    pub fn is_opencl(&self) -> bool {
        self.allows("Kernel")
    }
}
