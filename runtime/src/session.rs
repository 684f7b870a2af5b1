//! An open device, with the kernels that it has compiled.

use crate::buffer::Buffer;
use crate::commands::Commands;
use crate::device::{Device, Lifetime};
use crate::pipeline::{Bindings, Pipelines};
use crate::timer::Timer;
use crate::{Adapter, Dispatch, Shader, Timing};
use anyhow::Result;

pub struct Session<'a> {
    device: Device<'a>,
    pipelines: Pipelines,
}

impl<'a> Session<'a> {
    /// It can run these shaders alone, which must not move while it lasts.
    pub fn new<'s>(adapter: &'a Adapter, shaders: impl Iterator<Item = &'s Shader>) -> Result<Self> {
        Ok(Self { device: Device::new(adapter, shaders)?, pipelines: Pipelines::default() })
    }

    /// Runs the dispatches in order, each seeing the writes of those before it, `rounds` times over from the same
    /// inputs. Input *i* is the storage buffer at set 0, binding *i*. Returns how long each round took, and the
    /// final contents.
    ///
    /// The shaders must be valid for Vulkan: a driver may crash on one that is not.
    pub fn run(
        &mut self,
        dispatches: &[Dispatch<'_>],
        inputs: &[&[u8]],
        rounds: u32,
    ) -> Result<(Vec<Timing>, Vec<&[u8]>)> {
        self.device.release(Lifetime::Run);
        let device = &self.device;
        device.adapter.check_limits(dispatches, inputs)?;
        let buffers = inputs.iter().map(|bytes| Buffer::new(device, bytes)).collect::<Result<Vec<_>>>()?;
        let push_bytes = dispatches.iter().map(|dispatch| dispatch.push_constants.len()).max();
        let layout = self.pipelines.layout(device, buffers.len(), push_bytes.unwrap_or(0))?;
        let pipelines = dispatches.iter().map(|dispatch| self.pipelines.get(device, layout, dispatch));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let (bindings, timer) = (Bindings::new(device, layout, &buffers)?, Timer::new(device, dispatches.len())?);

        let round = |round| {
            let commands = Commands::begin(device)?;
            commands.upload(&buffers);
            for (number, (dispatch, &pipeline)) in dispatches.iter().zip(&pipelines).enumerate() {
                timer.around(&commands, number, || commands.dispatch(pipeline, &bindings, dispatch));
            }
            if round == rounds {
                commands.download(&buffers);
            }
            let (submission, wait) = commands.submit_and_wait()?;
            Ok(Timing { dispatches: timer.read()?, submission, wait })
        };
        let timings = (1..=rounds).map(round).collect::<Result<_>>()?;
        Ok((
            timings,
            buffers.into_iter().zip(inputs).map(|(buffer, input)| &buffer.into_bytes()[..input.len()]).collect(),
        ))
    }
}
