//! What can be left to the driver's own float instructions: that which the target promises, and under `afn`
//! that which need only be close.

use spirvify_ir::{Builder, FastMath};
use spirvify_target::Capability;

/// Whether conversions round to nearest even. Vulkan's may also round toward zero.
pub fn rounds_to_nearest(b: &Builder) -> bool {
    is_trusted(b) || b.target().has(Capability::RoundingModeRTE)
}

/// Whether instructions take and give subnormals. Vulkan's may flush them to zero.
pub fn keeps_subnormals(b: &Builder) -> bool {
    is_trusted(b) || b.target().has(Capability::DenormPreserve)
}

fn is_trusted(b: &Builder) -> bool {
    b.flavor().has_careful_floats || b.fast_math().contains(FastMath::AFN)
}
