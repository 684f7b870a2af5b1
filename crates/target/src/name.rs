//! The one table of targets that have names, and the text that changes one:
//! `vulkan1.2+Int64-GroupNonUniform+subgroup_size=64`.

use crate::error::{Error, Result};
use crate::resources::ResourceLimits;
use crate::target::Target;
use crate::version::Version;
use crate::{extension, refuse};
use spirv::Capability::{self, *};
use std::fmt;
use std::str::FromStr;

#[derive(PartialEq, Debug)]
struct Named {
    name: &'static str,
    version: Version,
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
    subgroup_size: u32,
}

/// The target whose facts come from a local Vulkan device.
const DEVICE: &str = "device";

/// The default: what every device with Vulkan 1.1 has, and the mode without which a driver may drop NaN,
/// infinity and -0.
const VULKAN: Named = Named {
    name: "vulkan1.1",
    version: Version::V1_3,
    capabilities: &[Shader, GroupNonUniform, SignedZeroInfNanPreserve],
    extensions: &[extension::STORAGE_BUFFER, extension::FLOAT_CONTROLS],
    subgroup_size: 32,
};

const BASE: Named = Named {
    name: "base",
    subgroup_size: 8,
    ..VULKAN
};

const NAMED: &[Named] = &[
    VULKAN,
    Named {
        name: "vulkan1.2",
        version: Version::V1_5,
        ..VULKAN
    },
    Named {
        name: "vulkan1.3",
        version: Version::V1_6,
        capabilities: &[
            Shader,
            GroupNonUniform,
            SignedZeroInfNanPreserve,
            DotProduct,
            DotProductInputAll,
            DotProductInput4x8BitPacked,
        ],
        ..VULKAN
    },
    Named {
        name: "opencl",
        version: Version::V1_2,
        capabilities: &[Kernel, Addresses, Int8, Int16, Int64, Float64, Vector16],
        extensions: &[],
        ..VULKAN
    },
    Named {
        name: DEVICE,
        ..VULKAN
    },
    BASE,
    Named {
        name: "full",
        capabilities: &[
            Shader,
            GroupNonUniform,
            SignedZeroInfNanPreserve,
            Int8,
            Int16,
            Int64,
            Float16,
            Float64,
            StorageBuffer8BitAccess,
            StorageBuffer16BitAccess,
            GroupNonUniformArithmetic,
            GroupNonUniformShuffle,
            GroupNonUniformShuffleRelative,
            GroupNonUniformBallot,
            GroupNonUniformClustered,
        ],
        extensions: &[
            extension::STORAGE_BUFFER,
            extension::STORAGE_8_BIT,
            extension::STORAGE_16_BIT,
            extension::FLOAT_CONTROLS,
        ],
        ..BASE
    },
];

impl Named {
    fn target(&self) -> Target {
        let extensions = self
            .extensions
            .iter()
            .map(|&name| name.to_owned())
            .collect();
        let limits = ResourceLimits {
            subgroup_size: self.subgroup_size,
            ..ResourceLimits::default()
        };
        Target::new(self.version, self.capabilities.to_vec(), extensions, limits)
    }
}

impl Default for Target {
    fn default() -> Self {
        VULKAN.target()
    }
}

/// A name from the table, and the changes that follow it.
#[derive(Clone, PartialEq, Debug)]
pub struct TargetName {
    text: String,
    named: &'static Named,
}

impl FromStr for TargetName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let stem = text.split(['+', '-']).next().unwrap_or(text);
        let Some(named) = NAMED.iter().find(|named| named.name == stem) else {
            let names: Vec<_> = NAMED.iter().map(|named| named.name).collect();
            refuse!(
                "no target is named '{stem}'; there are: {}",
                names.join(", ")
            );
        };
        Ok(Self {
            text: text.to_owned(),
            named,
        })
    }
}

impl fmt::Display for TargetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl TargetName {
    /// The name without its changes.
    pub fn stem(&self) -> &'static str {
        self.named.name
    }

    pub fn has_changes(&self) -> bool {
        self.text != self.stem()
    }

    /// Whether the target starts from what a device offers: see [`Self::applied_to`].
    pub fn asks_device(&self) -> bool {
        self.stem() == DEVICE
    }

    pub fn target(&self) -> Result<Target> {
        if self.asks_device() {
            refuse!(
                "only a tool that opens the device knows that target; give what `spirvify-run target` prints"
            );
        }
        self.applied_to(self.named.target())
    }

    /// Makes the name's changes to `target`.
    pub fn applied_to(&self, mut target: Target) -> Result<Target> {
        let signs = self.text.matches(['+', '-']);
        let changes: Vec<_> = signs.zip(self.text.split(['+', '-']).skip(1)).collect();
        for &(sign, word) in &changes {
            target = match (sign, word.split_once('=')) {
                ("+", Some((limit, numbers))) => with_limit(target, limit, numbers)?,
                ("+", None) => Feature::parse(word)?.added_to(&target),
                _ => Feature::parse(word)?.removed_from(&target),
            };
        }
        // A later change may remove what implied a feature, so this waits for the last.
        for &(_, word) in changes.iter().filter(|(sign, _)| *sign == "-") {
            if Feature::parse(word)?.is_only_implied_in(&target) {
                refuse!("{word} cannot be removed, since the rest of the target implies it");
            }
        }
        Ok(target)
    }

    /// A name for a Vulkan target that has at least what every device of its version has.
    pub fn of(target: &Target) -> Self {
        let stem = format!("vulkan1.{}", target.version().vulkan_minor());
        let mut name: Self = stem.parse().expect("each version of Vulkan has a name");
        let mut so_far = name.named.target();
        if !target.has(SignedZeroInfNanPreserve) {
            name.text += &format!("-{SignedZeroInfNanPreserve:?}");
            so_far = Feature::Capability(SignedZeroInfNanPreserve).removed_from(&so_far);
        }
        if !target.has_extension(extension::FLOAT_CONTROLS) {
            name.text += &format!("-{}", extension::FLOAT_CONTROLS);
        }
        for &capability in target.capabilities() {
            if !so_far.capabilities().contains(&capability) {
                name.text += &format!("+{capability:?}");
                so_far = so_far.with(capability);
            }
        }
        for extension in target
            .extensions()
            .iter()
            .filter(|extension| !so_far.has_extension(extension))
        {
            name.text += &format!("+{extension}");
        }
        for (limit, numbers) in { target.limits }.by_name() {
            let numbers: Vec<_> = numbers.iter().map(u32::to_string).collect();
            name.text += &format!("+{limit}={}", numbers.join("x"));
        }
        name
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse::<TargetName>()?.target()
    }
}

/// `numbers` is such as `32` or `1024x1024x64`.
fn with_limit(mut target: Target, name: &str, numbers: &str) -> Result<Target> {
    let mut limits = target.limits.by_name();
    let names = limits.each_ref().map(|(name, _)| *name);
    let Some((_, limit)) = limits.iter_mut().find(|(known, _)| *known == name) else {
        refuse!(
            "no limit is named '{name}'; there are: {}",
            names.join(", ")
        );
    };
    // MLIR keeps each limit in a signed 32-bit integer.
    let parse = |number: &str| {
        number
            .parse()
            .ok()
            .filter(|number| (1..=i32::MAX as u32).contains(number))
    };
    match numbers.split('x').map(parse).collect::<Option<Vec<_>>>() {
        Some(numbers) if numbers.len() == limit.len() => limit.copy_from_slice(&numbers),
        _ if limit.len() == 1 => refuse!("{name} takes a positive number"),
        _ => refuse!("{name} takes three positive numbers, as in 1024x1024x64"),
    }
    Ok(target)
}

#[derive(Clone, Copy)]
enum Feature<'a> {
    Capability(Capability),
    Extension(&'a str),
}

impl<'a> Feature<'a> {
    fn parse(word: &'a str) -> Result<Self> {
        match word.parse() {
            Ok(capability) => Ok(Self::Capability(capability)),
            Err(()) if word.starts_with("SPV_") => Ok(Self::Extension(word)),
            Err(()) => refuse!("'{word}' is neither a capability nor an extension"),
        }
    }

    fn added_to(self, target: &Target) -> Target {
        match self {
            Self::Capability(capability) => target.with(capability),
            Self::Extension(name) => target.with_extension(name),
        }
    }

    fn removed_from(self, target: &Target) -> Target {
        let mut capabilities = target.capabilities().to_vec();
        let mut extensions = target.extensions().to_vec();
        match self {
            Self::Capability(capability) => capabilities.retain(|&listed| listed != capability),
            Self::Extension(name) => extensions.retain(|listed| listed != name),
        }
        target.listing(capabilities, extensions)
    }

    fn is_only_implied_in(self, target: &Target) -> bool {
        match self {
            Self::Capability(capability) => {
                target.has(capability) && !target.capabilities().contains(&capability)
            }
            Self::Extension(name) => {
                target.has_extension(name) && !target.extensions().iter().any(|e| e == name)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flavor::Api;
    use crate::scalar::Scalar;

    fn target(text: &str) -> Target {
        text.parse().unwrap()
    }

    fn error(text: &str) -> String {
        text.parse::<Target>().unwrap_err().to_string()
    }

    #[test]
    fn the_default_is_the_first_name() {
        assert_eq!(Target::default(), target("vulkan1.1"));
        assert_eq!(Target::default().flavor().api, Api::Vulkan);
        assert_eq!(target("opencl").flavor().api, Api::OpenCl);
    }

    #[test]
    fn a_capability_brings_its_extension_and_what_it_implies() {
        let target = target("base+StorageBuffer8BitAccess+Int64Atomics");
        assert!(target.has_extension(extension::STORAGE_8_BIT));
        assert!(target.has_scalar(Scalar::I64) && !target.has_scalar(Scalar::I8));
    }

    #[test]
    fn only_what_nothing_implies_can_be_removed() {
        assert!(!target("full-Float64").has_scalar(Scalar::F64));
        assert!(!target("base+Int64Atomics-Int64-Int64Atomics").has_scalar(Scalar::I64));
        assert!(error("full-GroupNonUniform").starts_with("GroupNonUniform cannot be removed"));
        assert!(error("base-SPV_KHR_16bit_storage").contains("cannot be removed"));
    }

    #[test]
    fn a_bad_word_is_named() {
        assert!(error("vulkan").starts_with("no target is named 'vulkan'; there are: vulkan1.1,"));
        assert_eq!(
            error("base+Int46"),
            "'Int46' is neither a capability nor an extension"
        );
        assert!(error("base+lanes=4").starts_with("no limit is named 'lanes'"));
        assert_eq!(
            error("base+subgroup_size=0"),
            "subgroup_size takes a positive number"
        );
        assert!(error("base+max_compute_workgroup_size=4x4").contains("three positive numbers"));
    }

    #[test]
    fn each_vulkan_target_keeps_nan_unless_told_otherwise() {
        for name in ["vulkan1.1", "vulkan1.2", "vulkan1.3", "base", "full"] {
            assert!(target(name).has(SignedZeroInfNanPreserve), "{name}");
            let without = target(&format!("{name}-SignedZeroInfNanPreserve"));
            assert!(!without.has(SignedZeroInfNanPreserve), "{name}");
        }
    }

    #[test]
    fn the_name_of_an_old_device_removes_what_it_lacks() {
        let old = target("vulkan1.1-SignedZeroInfNanPreserve-SPV_KHR_float_controls+Int64");
        assert_eq!(TargetName::of(&old).target().unwrap(), old);
    }

    #[test]
    fn a_target_survives_its_name() {
        let original = target(
            "vulkan1.2+Int8+DenormPreserve+subgroup_size=64+max_compute_workgroup_size=8x4x2",
        );
        assert_eq!(original.limits.max_workgroup_size, [8, 4, 2]);
        assert_eq!(TargetName::of(&original).target().unwrap(), original);
    }
}
