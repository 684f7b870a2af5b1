//! A storage buffer in the device's own memory, with a twin that the host can reach.

use super::device::{Device, Lifetime};
use anyhow::{Context, Result};
use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};
use std::marker::PhantomData;

pub struct Buffer<'a> {
    pub storage: vk::Buffer,
    pub staging: vk::Buffer,
    /// A multiple of 16 bytes: a kernel may reach the last bytes through a word, or in a uniform buffer through four.
    pub size: u64,
    mapping: *mut u8,
    device: PhantomData<&'a Device>,
}

impl<'a> Buffer<'a> {
    pub fn new(device: &'a Device, bytes: &[u8]) -> Result<Self> {
        let size = bytes.len().max(1).next_multiple_of(16) as u64;
        let buffer = Self::allocate(device, size)
            .with_context(|| format!("cannot allocate a buffer of {size} bytes"))?;
        // SAFETY: the mapping is `size` bytes long, and the device is not using it yet.
        unsafe {
            buffer
                .mapping
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            buffer
                .mapping
                .add(bytes.len())
                .write_bytes(0, size as usize - bytes.len());
        }
        Ok(buffer)
    }

    /// The staging buffer. No command can write to it any more.
    pub fn into_bytes(self) -> &'a [u8] {
        // SAFETY: the mapping is `size` coherent bytes, every submission is waited for, and the device
        // releases nothing while it is borrowed.
        unsafe { std::slice::from_raw_parts(self.mapping, self.size as usize) }
    }

    fn allocate(device: &'a Device, size: u64) -> Result<Self> {
        let (storage, _) = create(
            device,
            size,
            Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER,
            Memory::DEVICE_LOCAL,
        )?;
        let mappable = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let (staging, memory) = create(device, size, Usage::empty(), mappable)?;
        // SAFETY: the memory is host-visible and not mapped yet. Freeing it unmaps it.
        let mapping = unsafe { device.raw.map_memory(memory, 0, size, Default::default()) }?;
        Ok(Self {
            storage,
            staging,
            size,
            mapping: mapping.cast(),
            device: PhantomData,
        })
    }
}

fn create(
    device: &Device,
    size: u64,
    usage: Usage,
    kind: Memory,
) -> Result<(vk::Buffer, vk::DeviceMemory)> {
    let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let info = vk::BufferCreateInfo::default().size(size).usage(usage);
    let raw = &device.raw;
    // SAFETY: the size is not zero, and the memory is allocated to the buffer's requirements.
    unsafe {
        let buffer = device.own(
            Lifetime::Run,
            raw.create_buffer(&info, None),
            ash::Device::destroy_buffer,
        )?;
        let needs = raw.get_buffer_memory_requirements(buffer);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(memory_type(device, needs.memory_type_bits, kind)?);
        let memory = device.own(
            Lifetime::Run,
            raw.allocate_memory(&info, None),
            ash::Device::free_memory,
        )?;
        raw.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, memory))
    }
}

/// Vulkan promises every buffer a device-local type and a coherent one, and lists the best first.
fn memory_type(device: &Device, allowed: u32, kind: Memory) -> Result<u32> {
    let adapter = &device.adapter;
    // SAFETY: the physical device belongs to the instance.
    let memory = unsafe {
        adapter
            .instance()
            .get_physical_device_memory_properties(adapter.physical)
    };
    let flags = |index: u32| memory.memory_types[index as usize].property_flags;
    (0..memory.memory_type_count)
        .find(|&index| allowed & (1 << index) != 0 && flags(index).contains(kind))
        .with_context(|| format!("the device has no {kind:?} memory"))
}
