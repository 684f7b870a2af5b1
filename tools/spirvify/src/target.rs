//! The targets that have names, and the choice of one for a compilation.

use crate::select::DeviceCode;
use anyhow::{Context, Result, ensure};
use rspirv::spirv::Capability;
use spirvify::mlir::{self, Attribute, Availability, TargetFacts};
use spirvify_runtime::{Adapter, Offer};
use std::str::FromStr;

#[derive(Debug)]
pub struct NamedTarget {
    pub name: &'static str,
    version: &'static str,
    capabilities: &'static str,
    extensions: &'static str,
    api: &'static str,
    limits: &'static str,
}

/// The target whose facts come from the local Vulkan device.
const DEVICE: &str = "device";

const VULKAN: NamedTarget = NamedTarget {
    name: "vulkan1.1",
    version: "v1.3",
    capabilities: "Shader, GroupNonUniform",
    extensions: "SPV_KHR_storage_buffer_storage_class",
    api: "Vulkan",
    limits: "",
};

const BASE: NamedTarget = NamedTarget { name: "base", limits: "subgroup_size = 8", ..VULKAN };

const NAMED: &[NamedTarget] = &[
    VULKAN,
    NamedTarget { name: "vulkan1.2", version: "v1.5", ..VULKAN },
    NamedTarget {
        name: "vulkan1.3",
        version: "v1.6",
        capabilities: "Shader, GroupNonUniform, DotProduct, DotProductInputAll, DotProductInput4x8BitPacked",
        ..VULKAN
    },
    NamedTarget {
        name: "opencl",
        version: "v1.2",
        capabilities: "Kernel, Addresses, Int8, Int16, Int64, Float64, Vector16",
        extensions: "",
        api: "OpenCL",
        limits: "",
    },
    NamedTarget { name: DEVICE, ..VULKAN },
    BASE,
    NamedTarget {
        name: "full",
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

    /// Whether a case that is written for `other` applies.
    pub fn covers(&self, other: &Self) -> bool {
        self.name == other.name || (other.name == "full" && ["opencl", DEVICE].contains(&self.name))
    }
}

/// A name, and the capabilities and extensions to add and remove: `vulkan1.2+Int64-GroupNonUniform`.
#[derive(Clone, Debug)]
pub struct TargetChoice {
    pub text: String,
    pub named: &'static NamedTarget,
}

impl FromStr for TargetChoice {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { text: text.into(), named: NamedTarget::find(text.split(['+', '-']).next().unwrap_or(text))? })
    }
}

impl TargetChoice {
    pub fn asks_device(&self) -> bool {
        self.named.name == DEVICE
    }

    /// Each name, and whether it is added.
    fn changes(&self) -> impl Iterator<Item = (&str, bool)> {
        self.text.split(['+', '-']).skip(1).zip(self.text.matches(['+', '-']).map(|sign| sign == "+"))
    }

    fn target(&self, context: mlir::Context<'_>, device: Option<&str>) -> Result<Target> {
        let mut environment = Environment::of(self.named);
        if self.asks_device() {
            let device = device.map(String::from).or_else(|| std::env::var("SPIRVIFY_DEVICE").ok());
            environment.take(&Adapter::open(device.as_deref())?.offer());
        }
        for (feature, is_added) in self.changes() {
            ensure!(Availability::is_feature(feature), "'{feature}' is neither a capability nor an extension");
            if is_added { environment.add(feature) } else { environment.features.retain(|known| known != feature) }
        }
        let target = Target::parse(context, environment.attribute_text())?;
        for (feature, _) in
            self.changes().filter(|(feature, _)| !environment.features.iter().any(|known| known == feature))
        {
            ensure!(!target.facts.has(feature), "{feature} cannot be removed, since the rest of the target implies it");
        }
        Ok(target)
    }
}

/// The parts of a `#spirv.target_env`.
struct Environment {
    version: String,
    /// Capabilities and extensions.
    features: Vec<String>,
    api: &'static str,
    limits: String,
}

impl Environment {
    fn of(named: &NamedTarget) -> Self {
        let features = [named.capabilities, named.extensions].into_iter().flat_map(|list| list.split_terminator(", "));
        let features = features.map(String::from).collect();
        Self { version: named.version.into(), features, api: named.api, limits: named.limits.into() }
    }

    /// A capability brings its extension.
    fn add(&mut self, feature: &str) {
        if !self.features.iter().any(|known| known == feature) {
            self.features.push(feature.into());
        }
        if let Some(extension) = Availability::of_capability(feature).extensions.first() {
            self.add(extension);
        }
    }

    fn take(&mut self, offer: &Offer) {
        let name_in_mlir = |capability: &Capability| match capability {
            Capability::UniformAndStorageBuffer16BitAccess => "StorageUniform16".into(),
            _ => format!("{capability:?}"),
        };
        offer.capabilities.iter().for_each(|capability| self.add(&name_in_mlir(capability)));
        self.version = format!("v1.{}", offer.minor_version);
        self.limits = format!(
            "max_compute_shared_memory_size = {}, max_compute_workgroup_invocations = {}, \
             max_compute_workgroup_size = {:?}, subgroup_size = {}",
            offer.max_workgroup_bytes, offer.max_workgroup_invocations, offer.max_workgroup_size, offer.subgroup_size
        );
    }

    fn attribute_text(&self) -> String {
        let Self { version, features, api, limits } = self;
        let (extensions, capabilities): (Vec<_>, Vec<_>) =
            features.iter().cloned().partition(|name| name.starts_with("SPV_"));
        let triple = format!("#spirv.vce<{version}, [{}], [{}]>", capabilities.join(", "), extensions.join(", "));
        format!("#spirv.target_env<{triple}, api={api}, #spirv.resource_limits<{limits}>>")
    }
}

pub struct Target {
    /// A `#spirv.target_env`.
    pub attribute_text: String,
    pub facts: TargetFacts,
    pub index_width: u32,
}

impl Target {
    /// The chosen target, else the code's own, else the default. `device` is a part of a device's name.
    pub fn choose(code: &DeviceCode<'_>, chosen: Option<&TargetChoice>, device: Option<&str>) -> Result<Self> {
        let context = code.module.context().handle();
        match (chosen, &code.own_target) {
            (Some(chosen), _) => chosen.target(context, device),
            (None, Some(own)) => Self::parse(context, own.clone()),
            (None, None) => Self::parse(context, Environment::of(&VULKAN).attribute_text()),
        }
    }

    fn parse(context: mlir::Context<'_>, attribute_text: String) -> Result<Self> {
        let attribute = Attribute::parse(context, &attribute_text);
        let facts = attribute.and_then(Attribute::as_target_env);
        let facts = facts.with_context(|| format!("spirv.target_env is not a target: {attribute_text}"))?;
        Ok(Self { attribute_text, index_width: if facts.has("Kernel") { 64 } else { 32 }, facts })
    }

    pub fn is_opencl(&self) -> bool {
        self.facts.has("Kernel")
    }
}
