//! An open device, with one binary and the entry points that it has compiled from it.

use super::adapter::Adapter;
use super::buffer::Buffer;
use super::commands::Commands;
use super::device::{Device, Lifetime};
use super::limits;
use super::pipeline::Pipeline;
use super::timer::Timer;
use crate::driver::{Driver, Launch, Outcome, Timing};
use anyhow::Result;
use ash::vk;
use spirvify_program::Binary;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

pub struct Session {
    device: Device,
    binary: Binary,
    module: vk::ShaderModule,
    /// By entry point. Each is compiled at its first launch.
    pipelines: HashMap<String, Pipeline>,
}

impl Session {
    /// The binary must be valid for Vulkan.
    pub fn new(adapter: Arc<Adapter>, binary: Binary) -> Result<Self> {
        let device = Device::new(adapter, &binary)?;
        let info = vk::ShaderModuleCreateInfo::default().code(binary.words());
        // SAFETY: the binary is valid, and the device has the features that it needs.
        let module = unsafe {
            let created = device.raw.create_shader_module(&info, None);
            device.own(
                Lifetime::Session,
                created,
                ash::Device::destroy_shader_module,
            )?
        };
        Ok(Self {
            device,
            binary,
            module,
            pipelines: HashMap::new(),
        })
    }
}

impl Driver for Session {
    fn name(&self) -> String {
        self.device.adapter.name()
    }

    fn subgroup_size(&self) -> Option<u32> {
        Some(self.device.adapter.subgroup_size())
    }

    fn run(&mut self, launches: &[Launch], contents: &[&[u8]], rounds: u32) -> Result<Outcome<'_>> {
        self.device.release(Lifetime::Run);
        let device = &self.device;

        // Check each launch, and compile what is new.
        let mut bound = Vec::new();
        for launch in launches {
            let entry = self.binary.entry_point(&launch.entry)?;
            bound.push(limits::check(&device.adapter, launch, entry, contents)?);
            if let Entry::Vacant(free) = self.pipelines.entry(launch.entry.clone()) {
                free.insert(Pipeline::compile(
                    device,
                    self.module,
                    &launch.entry,
                    &entry.resources,
                )?);
            }
        }

        // The rounds of a loop bind the same buffers to the same kernel, and so share their sets.
        let buffers = contents
            .iter()
            .map(|bytes| Buffer::new(device, bytes))
            .collect::<Result<Vec<_>>>()?;
        let mut sets = HashMap::new();
        for (launch, positions) in launches.iter().zip(&bound) {
            if let Entry::Vacant(free) = sets.entry((&launch.entry, positions)) {
                let own: Vec<_> = positions
                    .iter()
                    .map(|&position| &buffers[position])
                    .collect();
                free.insert(self.pipelines[&launch.entry].bind(device, &own)?);
            }
        }

        let timer = Timer::new(device, launches.len())?;
        let mut timings = Vec::new();
        for round in 1..=rounds {
            let commands = Commands::begin(device)?;
            commands.upload(&buffers);
            for (number, (launch, positions)) in launches.iter().zip(&bound).enumerate() {
                let (pipeline, sets) = (
                    &self.pipelines[&launch.entry],
                    &sets[&(&launch.entry, positions)],
                );
                timer.around(&commands, number, || {
                    commands.dispatch(pipeline, sets, launch)
                });
            }
            if round == rounds {
                commands.download(&buffers);
            }
            let (submission, wait) = commands.submit_and_wait()?;
            timings.push(Timing {
                launches: timer.read()?,
                submission,
                wait,
            });
        }

        let unpadded = buffers
            .into_iter()
            .zip(contents)
            .map(|(buffer, first)| buffer.into_bytes()[..first.len()].into());
        Ok(Outcome {
            buffers: unpadded.collect(),
            timings,
        })
    }
}
