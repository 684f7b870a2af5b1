//! SPIR-V's versions: what each includes, and which Vulkan takes it.

use crate::extension;
use std::fmt;

/// SPIR-V 1.x.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Version {
    pub minor: u32,
}

/// For Vulkan 1.x, the last SPIR-V that it takes. Vulkan 1.0 has no subgroups, and is not supported.
const BY_VULKAN: [(u32, Version); 3] = [(1, Version::V1_3), (2, Version::V1_5), (3, Version::V1_6)];

/// The extensions that each version made a part of the core, from the specification's list of changes.
const PROMOTED: [(Version, &[&str]); 4] = [
    (
        Version::V1_3,
        &[
            extension::STORAGE_16_BIT,
            extension::STORAGE_BUFFER,
            "SPV_KHR_device_group",
            "SPV_KHR_multiview",
            "SPV_KHR_shader_draw_parameters",
            "SPV_KHR_variable_pointers",
        ],
    ),
    (
        Version::V1_4,
        &[
            extension::FLOAT_CONTROLS,
            "SPV_GOOGLE_decorate_string",
            "SPV_GOOGLE_hlsl_functionality1",
            "SPV_KHR_no_integer_wrap_decoration",
        ],
    ),
    (
        Version::V1_5,
        &[
            extension::STORAGE_8_BIT,
            "SPV_EXT_descriptor_indexing",
            "SPV_EXT_physical_storage_buffer",
            "SPV_EXT_shader_viewport_index_layer",
            "SPV_KHR_physical_storage_buffer",
            "SPV_KHR_vulkan_memory_model",
        ],
    ),
    (
        Version::V1_6,
        &[
            extension::INTEGER_DOT_PRODUCT,
            extension::NON_SEMANTIC_INFO,
            "SPV_EXT_demote_to_helper_invocation",
            "SPV_KHR_terminate_invocation",
        ],
    ),
];

impl Version {
    pub const V1_0: Self = Self { minor: 0 };
    pub const V1_2: Self = Self { minor: 2 };
    pub const V1_3: Self = Self { minor: 3 };
    pub const V1_4: Self = Self { minor: 4 };
    pub const V1_5: Self = Self { minor: 5 };
    pub const V1_6: Self = Self { minor: 6 };
    pub const LATEST: Self = Self::V1_6;

    /// The last version that Vulkan 1.`minor` takes.
    pub fn of_vulkan(minor: u32) -> Self {
        let row = BY_VULKAN.iter().rfind(|&&(vulkan, _)| vulkan <= minor);
        row.map_or(Self::V1_0, |&(_, version)| version)
    }

    /// The `x` of the first Vulkan 1.x that takes this version.
    pub fn vulkan_minor(self) -> u32 {
        let row = BY_VULKAN.iter().find(|&&(_, last)| self <= last);
        row.unwrap_or(&BY_VULKAN[BY_VULKAN.len() - 1]).0
    }

    /// Whether the extension is a part of this version, so that a module need not declare it.
    pub fn includes(self, extension: &str) -> bool {
        PROMOTED
            .iter()
            .any(|&(since, promoted)| since <= self && promoted.contains(&extension))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_maps_to_the_first_vulkan_that_takes_it() {
        let vulkans: Vec<_> = (0..=6)
            .map(|minor| Version { minor }.vulkan_minor())
            .collect();
        assert_eq!(vulkans, [1, 1, 1, 1, 2, 2, 3]);
        assert_eq!(
            [1, 2, 3, 4].map(|minor| Version::of_vulkan(minor).minor),
            [3, 5, 6, 6]
        );
    }

    #[test]
    fn a_promoted_extension_stays_in_later_versions() {
        assert!(!Version::V1_3.includes(extension::FLOAT_CONTROLS));
        assert!(Version::V1_4.includes(extension::FLOAT_CONTROLS));
        assert!(Version::V1_6.includes(extension::FLOAT_CONTROLS));
    }
}
