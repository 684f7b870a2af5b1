//! Runs SPIR-V compute kernels on Vulkan and OpenCL. The loaders are opened at run time, so a
//! program that links this crate starts on a machine without them.

mod adapter;
mod buffer;
mod commands;
mod device;
mod features;
mod offer;
pub mod opencl;
mod pipeline;
mod runner;
mod shader;
mod timer;
mod usage;

pub use adapter::Adapter;
pub use offer::Offer;
pub use shader::Shader;
pub use timer::Timing;

use anyhow::Result;
use buffer::Buffer;
use commands::Commands;
use device::Device;
use pipeline::Bindings;
use timer::Timer;

/// One launch of an entry point.
pub struct Dispatch<'a> {
    pub shader: &'a Shader,
    pub entry: &'a str,
    pub workgroups: [u32; 3],
    pub push_constants: &'a [u8],
}

impl Adapter {
    /// Runs the dispatches in order, each seeing the writes of those before it. Buffer *i* is the
    /// storage buffer at set 0, binding *i*, and is overwritten with its final contents.
    ///
    /// The shaders must be valid for Vulkan: a driver may crash on one that is not.
    pub fn run(&self, dispatches: &[Dispatch<'_>], contents: &mut [Vec<u8>]) -> Result<()> {
        self.time(dispatches, contents, 1).map(drop)
    }

    /// As [`Self::run`], several times over from the same contents. Returns how long each round took.
    pub fn time(&self, dispatches: &[Dispatch<'_>], contents: &mut [Vec<u8>], rounds: u32) -> Result<Vec<Timing>> {
        self.check_limits(dispatches, contents)?;
        let device = Device::new(self, dispatches.iter().map(|dispatch| dispatch.shader))?;
        let buffers = contents.iter().map(|bytes| Buffer::new(&device, bytes));
        let buffers = buffers.collect::<Result<Vec<_>>>()?;
        let push_bytes = dispatches.iter().map(|dispatch| dispatch.push_constants.len()).max();
        let bindings = Bindings::new(&device, &buffers, push_bytes.unwrap_or(0))?;
        let pipelines = bindings.pipelines(dispatches)?;
        let timer = Timer::new(&device, dispatches.len())?;

        let round = |round| {
            let commands = Commands::begin(&device)?;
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
        buffers.iter().zip(contents).for_each(|(buffer, bytes)| buffer.read(bytes));
        Ok(timings)
    }
}
