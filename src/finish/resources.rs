//! Refuses a kernel whose workgroup is larger than its target allows, which Vulkan leaves undefined.

use super::variables;
use spirvify_mlir::{Operation, Type, TypeKind};
use spirvify_target::{ResourceLimits, Result, StorageClass, Target, refuse};

/// No GPU has more.
const MOST_INVOCATIONS: u32 = 1024;
const MOST_BYTES: u32 = 64 << 10;

/// `reached` has the functions and variables that the kernel uses.
pub fn check(size: [i32; 3], reached: &[Operation<'_>], target: &Target) -> Result<()> {
    let (stated, least) = (target.limits, ResourceLimits::default());
    // A limit at Vulkan's minimum cannot be told from one that was left out.
    let at_most = |what: &str, wanted: u64, stated: u32, least: u32, most: u32| {
        if stated != least && wanted > stated.into() {
            refuse!(
                "its workgroup has {wanted} {what}, but the target allows {stated}; make it smaller"
            );
        }
        // OpenCL also runs on CPUs, which have more.
        if stated == least && wanted > most.into() && target.flavor().has_descriptors {
            refuse!(
                "its workgroup has {wanted} {what}, but GPUs allow at most {most}; make it smaller, or state a device's limits in the target"
            );
        }
        Ok(())
    };

    if size.iter().any(|&side| side < 1) {
        refuse!("its workgroup size {size:?} has no invocations");
    }
    let size = size.map(|side| side as u64);
    let invocations = size.into_iter().fold(1, u64::saturating_mul);
    at_most(
        "invocations",
        invocations,
        stated.max_workgroup_invocations,
        least.max_workgroup_invocations,
        MOST_INVOCATIONS,
    )?;
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let what = format!("invocations along {name}");
        at_most(
            &what,
            size[axis],
            stated.max_workgroup_size[axis],
            least.max_workgroup_size[axis],
            MOST_INVOCATIONS,
        )?;
    }

    let shared = reached
        .iter()
        .filter(|&&op| variables::storage_class(op) == Some(StorageClass::Workgroup));
    let bytes = shared
        .filter_map(|&op| variables::pointer_type(op))
        .map(bytes_of)
        .fold(0, u64::saturating_add);
    at_most(
        "bytes of memory",
        bytes,
        stated.max_workgroup_bytes,
        least.max_workgroup_bytes,
        MOST_BYTES,
    )
}

/// Of a type, or of what a pointer points to. A driver may add padding.
fn bytes_of(ty: Type<'_>) -> u64 {
    match ty.kind() {
        // A boolean counts as a word.
        TypeKind::Integer { width: 1, .. } => 4,
        TypeKind::Integer { width, .. } => u64::from(width) / 8,
        TypeKind::Float => ty.float_width().map_or(0, u64::from) / 8,
        TypeKind::Vector { shape, element, .. } => shape[0].unwrap_or(0) as u64 * bytes_of(element),
        _ => {
            let contents = ty.contents();
            let once = contents
                .members
                .into_iter()
                .map(bytes_of)
                .fold(0, u64::saturating_add);
            once.saturating_mul(contents.length.map_or(1, u64::from))
        }
    }
}
