//! Runs SPIR-V compute kernels on Vulkan and OpenCL. The loaders are opened at run time, so a
//! program that links this crate starts on a machine without them.

mod adapter;
mod buffer;
mod commands;
mod device;
mod features;
mod fill;
mod offer;
pub mod opencl;
mod pipeline;
mod runner;
mod session;
mod shader;
mod timer;
mod usage;

pub use adapter::Adapter;
pub use offer::Offer;
pub use shader::Shader;
pub use timer::Timing;

use anyhow::Result;
use session::Session;

/// One launch of an entry point.
pub struct Dispatch<'a> {
    pub shader: &'a Shader,
    pub entry: &'a str,
    pub workgroups: [u32; 3],
    pub push_constants: &'a [u8],
}

impl Adapter {
    /// As [`Session::run`], on a device of its own. Each buffer is overwritten with its final contents.
    pub fn run(&self, dispatches: &[Dispatch<'_>], contents: &mut [Vec<u8>], rounds: u32) -> Result<Vec<Timing>> {
        let mut session = Session::new(self, dispatches.iter().map(|dispatch| dispatch.shader))?;
        let inputs: Vec<_> = contents.iter().map(Vec::as_slice).collect();
        let (timings, outputs) = session.run(dispatches, &inputs, rounds)?;
        contents.iter_mut().zip(outputs).for_each(|(bytes, output)| bytes.copy_from_slice(output));
        Ok(timings)
    }
}
