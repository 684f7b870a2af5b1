//! What a device offers, as a target.

use super::adapter::Adapter;
use super::features::Features;
use spirv::{Capability, ExecutionMode};
use spirvify_target::{ResourceLimits, Target, Version, extension, implied_capabilities};

/// Above the number of every capability that [`Features`] knows.
const CAPABILITY_NUMBERS: u32 = 1 << 13;

/// The capability for a float mode stands for that mode at each width that the device has.
const FLOAT_MODES: [(Capability, ExecutionMode); 5] = [
    (Capability::DenormPreserve, ExecutionMode::DenormPreserve),
    (
        Capability::DenormFlushToZero,
        ExecutionMode::DenormFlushToZero,
    ),
    (
        Capability::SignedZeroInfNanPreserve,
        ExecutionMode::SignedZeroInfNanPreserve,
    ),
    (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
    (Capability::RoundingModeRTZ, ExecutionMode::RoundingModeRTZ),
];

const FLOAT_WIDTHS: [(u32, Capability); 3] = [
    (16, Capability::Float16),
    (32, Capability::Shader),
    (64, Capability::Float64),
];

impl Adapter {
    /// Has the capabilities that this runtime can also enable.
    pub fn target(&self) -> Target {
        let limits = ResourceLimits {
            max_workgroup_bytes: self.limits().max_compute_shared_memory_size,
            max_workgroup_invocations: self.limits().max_compute_work_group_invocations,
            max_workgroup_size: self.limits().max_compute_work_group_size,
            subgroup_size: self.subgroup_size(),
            subgroup_size_range: None,
        };
        let common = vec![Capability::Shader, Capability::GroupNonUniform];
        let version = Version::of_vulkan(self.vulkan_minor());
        let mut target = Target::new(
            version,
            common,
            vec![extension::STORAGE_BUFFER.to_owned()],
            limits,
        );
        for capability in (0..CAPABILITY_NUMBERS).filter_map(Capability::from_u32) {
            if self.offers(capability) {
                target = target.with(capability);
            }
        }
        target
    }

    fn offers(&self, capability: Capability) -> bool {
        let allows = |capability| Features::none(self).allow(capability).is_ok();
        let has_at_each_width = |mode| {
            FLOAT_WIDTHS
                .into_iter()
                .all(|(width, needs)| !allows(needs) || self.has_float_mode(mode, width))
        };
        let mode = FLOAT_MODES.into_iter().find(|row| row.0 == capability);
        // A target also has what its capabilities imply, such as Int8 with DotProductInput4x8Bit.
        allows(capability)
            && implied_capabilities(capability).into_iter().all(allows)
            && mode.is_none_or(|(_, mode)| has_at_each_width(mode))
    }
}
