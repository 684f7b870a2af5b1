//! A compiled entry point, and the descriptor sets that give it its buffers.

use super::buffer::Buffer;
use super::device::{Device, Lifetime};
use anyhow::{Context, Result};
use ash::vk;
use spirvify_program::{Resource, ResourceKind};
use std::ffi::CString;

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

pub struct Pipeline {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    /// Of each set up to the last that is used.
    set_layouts: Vec<vk::DescriptorSetLayout>,
    resources: Vec<Resource>,
}

fn descriptor_type(resource: &Resource) -> vk::DescriptorType {
    match resource.kind {
        ResourceKind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        ResourceKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        ResourceKind::Image => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    }
}

impl Pipeline {
    /// `limits::check` has seen a launch of this entry point.
    pub fn compile(
        device: &Device,
        module: vk::ShaderModule,
        entry: &str,
        resources: &[Resource],
    ) -> Result<Self> {
        let set_count = resources.last().map_or(0, |last| last.slot.set + 1);
        let set_layouts = (0..set_count)
            .map(|set| set_layout(device, set, resources))
            .collect::<Result<Vec<_>>>()?;
        let layout = pipeline_layout(device, &set_layouts)?;

        let name = CString::new(entry)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(module)
            .name(&name);
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(layout);
        // SAFETY: the module is valid, and the layout has all that the entry point uses.
        let raw = unsafe {
            let created = device
                .raw
                .create_compute_pipelines(Default::default(), &[info], None);
            let created = created
                .map(|pipelines| pipelines[0])
                .map_err(|(_, error)| error);
            device.own(Lifetime::Session, created, ash::Device::destroy_pipeline)
        };
        let raw = raw.with_context(|| format!("the driver cannot compile '{entry}'"))?;
        Ok(Self {
            raw,
            layout,
            set_layouts,
            resources: resources.into(),
        })
    }

    /// New sets, with one of these buffers for each resource.
    pub fn bind(&self, device: &Device, buffers: &[&Buffer<'_>]) -> Result<Vec<vk::DescriptorSet>> {
        if self.resources.is_empty() {
            return Ok(Vec::new());
        }
        let sets = self.allocate_sets(device)?;
        for (resource, buffer) in self.resources.iter().zip(buffers) {
            let range = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.storage)
                .range(buffer.size)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[resource.slot.set as usize])
                .dst_binding(resource.slot.binding)
                .descriptor_type(descriptor_type(resource))
                .buffer_info(&range);
            // SAFETY: the set has this binding, and no command uses it yet.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) }
        }
        Ok(sets)
    }

    fn allocate_sets(&self, device: &Device) -> Result<Vec<vk::DescriptorSet>> {
        let room_for = |resource| {
            vk::DescriptorPoolSize::default()
                .ty(descriptor_type(resource))
                .descriptor_count(1)
        };
        let sizes: Vec<_> = self.resources.iter().map(room_for).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(self.set_layouts.len() as u32)
            .pool_sizes(&sizes);
        // SAFETY: the pool has room for these sets, and frees them when it is destroyed.
        unsafe {
            let pool = device.raw.create_descriptor_pool(&info, None);
            let pool = device.own(Lifetime::Run, pool, ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&self.set_layouts);
            Ok(device.raw.allocate_descriptor_sets(&info)?)
        }
    }
}

fn set_layout(
    device: &Device,
    set: u32,
    resources: &[Resource],
) -> Result<vk::DescriptorSetLayout> {
    let binding = |resource: &Resource| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(resource.slot.binding)
            .descriptor_type(descriptor_type(resource))
            .descriptor_count(1)
            .stage_flags(COMPUTE)
    };
    let bindings: Vec<_> = resources
        .iter()
        .filter(|resource| resource.slot.set == set)
        .map(binding)
        .collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct, and within the device's limit.
    unsafe {
        let layout = device.raw.create_descriptor_set_layout(&info, None);
        Ok(device.own(
            Lifetime::Session,
            layout,
            ash::Device::destroy_descriptor_set_layout,
        )?)
    }
}

fn pipeline_layout(
    device: &Device,
    sets: &[vk::DescriptorSetLayout],
) -> Result<vk::PipelineLayout> {
    // The largest range serves every launch, and an unused one is harmless.
    let most_bytes = device.adapter.limits().max_push_constants_size / 4 * 4;
    let ranges = [vk::PushConstantRange::default()
        .stage_flags(COMPUTE)
        .size(most_bytes)];
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(sets)
        .push_constant_ranges(&ranges);
    // SAFETY: the sets and the range are within the device's limits.
    unsafe {
        let layout = device.raw.create_pipeline_layout(&info, None);
        Ok(device.own(
            Lifetime::Session,
            layout,
            ash::Device::destroy_pipeline_layout,
        )?)
    }
}
