//! A device's limits.

/// The parts of a `#spirv.resource_limits` that matter to a compute kernel.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ResourceLimits {
    pub max_workgroup_bytes: u32,
    pub max_workgroup_invocations: u32,
    pub max_workgroup_size: [u32; 3],
    pub subgroup_size: u32,
    /// The least and the most lanes, on a device that chooses a subgroup size for each kernel.
    pub subgroup_size_range: Option<[u32; 2]>,
}

impl Default for ResourceLimits {
    /// The least that Vulkan allows, which is also what an empty `#spirv.resource_limits<>` says.
    fn default() -> Self {
        Self {
            max_workgroup_bytes: 16_384,
            max_workgroup_invocations: 128,
            max_workgroup_size: [128, 128, 64],
            subgroup_size: 32,
            subgroup_size_range: None,
        }
    }
}

impl ResourceLimits {
    /// The limits that a target's name can set, under MLIR's names for them.
    pub(crate) fn by_name(&mut self) -> [(&'static str, &mut [u32]); 4] {
        [
            (
                "max_compute_shared_memory_size",
                std::slice::from_mut(&mut self.max_workgroup_bytes),
            ),
            (
                "max_compute_workgroup_invocations",
                std::slice::from_mut(&mut self.max_workgroup_invocations),
            ),
            ("max_compute_workgroup_size", &mut self.max_workgroup_size),
            (
                "subgroup_size",
                std::slice::from_mut(&mut self.subgroup_size),
            ),
        ]
    }
}
