//! Vulkan leaves it undefined what happens past a limit, or with a descriptor missing. So each launch
//! is checked before the driver sees it.

use super::adapter::Adapter;
use crate::driver::Launch;
use anyhow::{Result, bail, ensure};
use spirvify_program::{EntryPoint, Resource, ResourceKind, Slot};

/// More than any device binds, and few enough for a driver to lay out.
const MOST_BINDINGS: u32 = 1 << 20;

/// Returns the buffer for each of the entry point's resources.
pub fn check(
    adapter: &Adapter,
    launch: &Launch,
    entry: &EntryPoint,
    buffers: &[&[u8]],
) -> Result<Vec<usize>> {
    let limits = adapter.limits();
    let at_most = |what: &str, wanted: u64, limit: u32| {
        ensure!(
            wanted <= limit.into(),
            "{wanted} {what}, but {} allows {limit}",
            adapter.name()
        );
        Ok(())
    };

    // The grid.
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (count, size) = (
            launch.workgroups[axis].into(),
            launch.workgroup_size[axis].into(),
        );
        at_most(
            &format!("workgroups along {name}"),
            count,
            limits.max_compute_work_group_count[axis],
        )?;
        at_most(
            &format!("invocations along {name}"),
            size,
            limits.max_compute_work_group_size[axis],
        )?;
    }
    let invocations = launch.workgroup_size.into_iter().map(u64::from).product();
    at_most(
        "invocations in a workgroup",
        invocations,
        limits.max_compute_work_group_invocations,
    )?;
    at_most(
        "bytes of workgroup memory",
        entry.workgroup_bytes,
        limits.max_compute_shared_memory_size,
    )?;

    // The push constants.
    at_most(
        "bytes of push constants",
        launch.push_constants.len() as u64,
        limits.max_push_constants_size,
    )?;
    ensure!(
        !launch.push_constants.is_empty() || !entry.reads_push_constants,
        "the module reads push constants, but none were given"
    );

    // The buffers.
    let count = |kind| {
        entry
            .resources
            .iter()
            .filter(|resource| resource.kind == kind)
            .count() as u64
    };
    at_most(
        "buffers",
        count(ResourceKind::StorageBuffer),
        limits.max_per_stage_descriptor_storage_buffers,
    )?;
    at_most(
        "uniform buffers",
        count(ResourceKind::UniformBuffer),
        limits.max_per_stage_descriptor_uniform_buffers,
    )?;
    let mut bound = Vec::new();
    for &Resource { slot, kind } in &entry.resources {
        let Slot { set, binding } = slot;
        at_most(
            "descriptor sets",
            u64::from(set) + 1,
            limits.max_bound_descriptor_sets,
        )?;
        ensure!(
            binding < MOST_BINDINGS,
            "binding {binding} is past what a device has"
        );
        let Some(&(_, buffer)) = launch.bindings.iter().find(|(given, _)| *given == slot) else {
            let of_set = if set == 0 {
                String::new()
            } else {
                format!(" of set {set}")
            };
            bail!(
                "the module uses binding {binding}{of_set}, but has {} buffers",
                launch.bindings.len()
            );
        };
        let most_bytes = match kind {
            ResourceKind::StorageBuffer => limits.max_storage_buffer_range,
            ResourceKind::UniformBuffer => limits.max_uniform_buffer_range,
            ResourceKind::Image => {
                bail!("binding {binding} is an image, but only buffers can be bound")
            }
        };
        at_most(
            "bytes in a buffer",
            buffers[buffer].len() as u64,
            most_bytes,
        )?;
        bound.push(buffer);
    }
    Ok(bound)
}
