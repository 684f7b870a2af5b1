//! One command buffer, in which each step waits for the one before.

use super::buffer::Buffer;
use super::device::{Device, Lifetime};
use super::pipeline::Pipeline;
use crate::driver::Launch;
use anyhow::{Context, Result};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use std::time::{Duration, Instant};

/// In the recording state for as long as it exists.
pub struct Commands<'a> {
    device: &'a Device,
    pub raw: vk::CommandBuffer,
}

impl<'a> Commands<'a> {
    pub fn begin(device: &'a Device) -> Result<Self> {
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device has a queue of this family. The pool frees the command buffer.
        unsafe {
            let pool = device.raw.create_command_pool(&info, None);
            let pool = device.own(Lifetime::Run, pool, ash::Device::destroy_command_pool)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool)
                .command_buffer_count(1);
            let raw = device.raw.allocate_command_buffers(&info)?[0];
            device.raw.begin_command_buffer(raw, &Default::default())?;
            Ok(Self { device, raw })
        }
    }

    pub fn upload(&self, buffers: &[Buffer<'a>]) {
        for buffer in buffers {
            self.copy(buffer.staging, buffer.storage, buffer.size);
        }
        self.barrier();
    }

    pub fn download(&self, buffers: &[Buffer<'a>]) {
        for buffer in buffers {
            self.copy(buffer.storage, buffer.staging, buffer.size);
        }
        self.barrier();
    }

    pub fn dispatch(&self, pipeline: &Pipeline, sets: &[vk::DescriptorSet], launch: &Launch) {
        let (device, point) = (&self.device.raw, vk::PipelineBindPoint::COMPUTE);
        let (stage, [x, y, z]) = (vk::ShaderStageFlags::COMPUTE, launch.workgroups);
        // SAFETY: the sets have the pipeline's layout, and `limits::check` has seen the launch.
        unsafe {
            device.cmd_bind_pipeline(self.raw, point, pipeline.raw);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(self.raw, point, pipeline.layout, 0, sets, &[]);
            }
            if !launch.push_constants.is_empty() {
                device.cmd_push_constants(
                    self.raw,
                    pipeline.layout,
                    stage,
                    0,
                    &launch.push_constants,
                );
            }
            device.cmd_dispatch(self.raw, x, y, z);
        }
        self.barrier();
    }

    /// Returns how long each of the two took.
    pub fn submit_and_wait(self) -> Result<(Duration, Duration)> {
        let (device, buffers) = (&self.device.raw, [self.raw]);
        let submission = [vk::SubmitInfo::default().command_buffers(&buffers)];
        // SAFETY: the device owns all that the commands name, and only this thread has its queue.
        unsafe {
            device.end_command_buffer(self.raw)?;
            let (queue, start) = (
                device.get_device_queue(self.device.adapter.queue_family, 0),
                Instant::now(),
            );
            device
                .queue_submit(queue, &submission, vk::Fence::null())
                .context("the kernel did not start")?;
            let submitted = Instant::now();
            device
                .queue_wait_idle(queue)
                .context("the kernel did not finish")?;
            Ok((submitted - start, submitted.elapsed()))
        }
    }

    fn copy(&self, from: vk::Buffer, to: vk::Buffer, size: u64) {
        let region = vk::BufferCopy::default().size(size);
        // SAFETY: both buffers have this size, and allow transfers.
        unsafe {
            self.device
                .raw
                .cmd_copy_buffer(self.raw, from, to, &[region])
        }
    }

    /// Makes all writes so far visible to later commands and to the host.
    fn barrier(&self) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ)];
        let device = Stage::COMPUTE_SHADER | Stage::TRANSFER;
        let (raw, flags) = (&self.device.raw, vk::DependencyFlags::empty());
        // SAFETY: a compute queue supports these stages.
        unsafe {
            raw.cmd_pipeline_barrier(
                self.raw,
                device,
                device | Stage::HOST,
                flags,
                &barrier,
                &[],
                &[],
            )
        }
    }
}
