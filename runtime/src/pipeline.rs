//! The descriptor set that holds the buffers, and the pipelines that use it.

use crate::buffer::Buffer;
use crate::device::{Device, Lifetime};
use crate::{Dispatch, Shader};
use anyhow::{Context, Result};
use ash::vk;
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::CString;
use std::ptr;

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

#[derive(Clone, Copy)]
pub struct Layout {
    set: vk::DescriptorSetLayout,
    pipeline: vk::PipelineLayout,
}

pub struct Bindings {
    pub layout: vk::PipelineLayout,
    pub set: vk::DescriptorSet,
}

impl Bindings {
    pub fn new(device: &Device<'_>, layout: Layout, buffers: &[Buffer<'_>]) -> Result<Self> {
        let set = allocate_set(device, layout.set, buffers.len() as u32)?;
        for (binding, buffer) in (0..).zip(buffers) {
            bind(device, set, binding, buffer);
        }
        Ok(Self { layout: layout.pipeline, set })
    }
}

/// What one device has compiled.
#[derive(Default)]
pub struct Pipelines {
    /// By the number of buffers and the bytes of push constants.
    layouts: HashMap<(usize, usize), Layout>,
    compiled: HashMap<(vk::PipelineLayout, *const Shader, String), vk::Pipeline>,
}

impl Pipelines {
    pub fn layout(&mut self, device: &Device<'_>, buffers: usize, push_bytes: usize) -> Result<Layout> {
        cached(self.layouts.entry((buffers, push_bytes)), || {
            let set = set_layout(device, buffers as u32)?;
            Ok(Layout { set, pipeline: pipeline_layout(device, set, push_bytes as u32)? })
        })
    }

    pub fn get(&mut self, device: &Device<'_>, layout: Layout, dispatch: &Dispatch<'_>) -> Result<vk::Pipeline> {
        let key = (layout.pipeline, ptr::from_ref(dispatch.shader), dispatch.entry.to_owned());
        cached(self.compiled.entry(key), || compile(device, layout.pipeline, dispatch))
    }
}

fn cached<K, V: Copy>(entry: Entry<'_, K, V>, make: impl FnOnce() -> Result<V>) -> Result<V> {
    match entry {
        Entry::Occupied(known) => Ok(*known.get()),
        Entry::Vacant(free) => Ok(*free.insert(make()?)),
    }
}

fn compile(device: &Device<'_>, layout: vk::PipelineLayout, dispatch: &Dispatch<'_>) -> Result<vk::Pipeline> {
    let entry = CString::new(dispatch.entry)?;
    let info = vk::ShaderModuleCreateInfo::default().code(dispatch.shader.words());
    // SAFETY: the shader is valid, and `check_limits` has matched it with this layout.
    let pipeline = unsafe {
        let module = device.raw.create_shader_module(&info, None);
        let module = device.own(Lifetime::Session, module, ash::Device::destroy_shader_module)?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(module).name(&entry);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let created = device.raw.create_compute_pipelines(Default::default(), &[info], None);
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        device.own(Lifetime::Session, created, ash::Device::destroy_pipeline)
    };
    pipeline.with_context(|| format!("the driver cannot compile '{}'", dispatch.entry))
}

fn set_layout(device: &Device<'_>, count: u32) -> Result<vk::DescriptorSetLayout> {
    let one =
        vk::DescriptorSetLayoutBinding::default().descriptor_type(STORAGE).descriptor_count(1).stage_flags(COMPUTE);
    let bindings: Vec<_> = (0..count).map(|binding| one.binding(binding)).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct, and within the device's limit.
    unsafe {
        let layout = device.raw.create_descriptor_set_layout(&info, None);
        Ok(device.own(Lifetime::Session, layout, ash::Device::destroy_descriptor_set_layout)?)
    }
}

fn allocate_set(device: &Device<'_>, layout: vk::DescriptorSetLayout, count: u32) -> Result<vk::DescriptorSet> {
    let sizes = [vk::DescriptorPoolSize::default().ty(STORAGE).descriptor_count(count.max(1))];
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
    let layouts = [layout];
    // SAFETY: the pool has room for this one set, and frees it when it is destroyed.
    unsafe {
        let pool = device.raw.create_descriptor_pool(&info, None);
        let pool = device.own(Lifetime::Run, pool, ash::Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        Ok(device.raw.allocate_descriptor_sets(&info)?[0])
    }
}

fn bind(device: &Device<'_>, set: vk::DescriptorSet, binding: u32, buffer: &Buffer<'_>) {
    let range = [vk::DescriptorBufferInfo::default().buffer(buffer.storage).range(buffer.size)];
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(binding)
        .descriptor_type(STORAGE)
        .buffer_info(&range);
    // SAFETY: the set has this binding, and no command uses it yet.
    unsafe { device.raw.update_descriptor_sets(&[write], &[]) }
}

fn pipeline_layout(device: &Device<'_>, set: vk::DescriptorSetLayout, push_bytes: u32) -> Result<vk::PipelineLayout> {
    // An empty range is not allowed, and an unused one is harmless.
    let ranges = [vk::PushConstantRange::default().stage_flags(COMPUTE).size(push_bytes.max(4))];
    let sets = [set];
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
    // SAFETY: `check_limits` has checked the size of the range.
    unsafe {
        let layout = device.raw.create_pipeline_layout(&info, None);
        Ok(device.own(Lifetime::Session, layout, ash::Device::destroy_pipeline_layout)?)
    }
}
