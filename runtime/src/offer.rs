//! What a device offers, in the terms of a SPIR-V target.

use crate::Adapter;
use crate::features::Features;
use ash::vk;
use rspirv::spirv::{Capability, ExecutionMode};

/// Above the number of every capability that `Features` knows.
const CAPABILITY_NUMBERS: u32 = 1 << 13;

pub struct Offer {
    /// The `x` of SPIR-V 1.x.
    pub minor_version: u32,
    /// Those that this runtime can also enable.
    pub capabilities: Vec<Capability>,
    pub subgroup_size: u32,
    pub max_workgroup_bytes: u32,
    pub max_workgroup_invocations: u32,
    pub max_workgroup_size: [u32; 3],
}

impl Adapter {
    /// The capability for a float mode stands for that mode at each width that the device has.
    fn offers(&self, capability: Capability) -> bool {
        let allows = |capability| Features::none(self).allow(capability).is_ok();
        let has_mode = |mode: ExecutionMode| {
            let widths = [(16, Capability::Float16), (32, Capability::Shader), (64, Capability::Float64)];
            widths.into_iter().all(|(width, needs)| !allows(needs) || self.has_float_mode(mode, width))
        };
        allows(capability) && format!("{capability:?}").parse().ok().is_none_or(has_mode)
    }

    pub fn offer(&self) -> Offer {
        let (known, limits) = ((0..CAPABILITY_NUMBERS).filter_map(Capability::from_u32), self.limits());
        Offer {
            minor_version: match self.api_version() {
                vk::API_VERSION_1_3.. => 6,
                vk::API_VERSION_1_2.. => 5,
                _ => 3,
            },
            capabilities: known.filter(|&capability| self.offers(capability)).collect(),
            subgroup_size: self.subgroup_size(),
            max_workgroup_bytes: limits.max_compute_shared_memory_size,
            max_workgroup_invocations: limits.max_compute_work_group_invocations,
            max_workgroup_size: limits.max_compute_work_group_size,
        }
    }
}
