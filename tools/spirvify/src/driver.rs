//! What runs a binary: Vulkan or OpenCL.

use crate::companions;
use anyhow::Result;
use rspirv::spirv::Capability;
use spirvify_runtime::opencl::{Job, Launch, Parameter};
use spirvify_runtime::{Adapter, Dispatch, Shader, Timing};
use std::cell::OnceCell;

pub trait Driver {
    fn name(&self) -> String;

    /// `None` where it is not known before a launch.
    fn subgroup_size(&self) -> Option<u32> {
        None
    }

    /// There is a list of parameters for each dispatch, which is empty on Vulkan.
    fn launch(
        &self,
        dispatches: &[Dispatch<'_>],
        parameters: &[Vec<Parameter>],
        contents: &mut [Vec<u8>],
        rounds: u32,
    ) -> Result<Vec<Timing>>;
}

impl Driver for Adapter {
    fn name(&self) -> String {
        self.name()
    }

    fn subgroup_size(&self) -> Option<u32> {
        Some(self.subgroup_size())
    }

    fn launch(
        &self,
        all: &[Dispatch<'_>],
        _: &[Vec<Parameter>],
        data: &mut [Vec<u8>],
        rounds: u32,
    ) -> Result<Vec<Timing>> {
        self.run(all, data, rounds)
    }
}

struct OpenCl {
    wanted: Option<String>,
    /// The device's name, which the first launch tells.
    found: OnceCell<String>,
}

impl Driver for OpenCl {
    fn name(&self) -> String {
        self.found.get().cloned().unwrap_or_default()
    }

    fn launch(
        &self,
        all: &[Dispatch<'_>],
        given: &[Vec<Parameter>],
        data: &mut [Vec<u8>],
        rounds: u32,
    ) -> Result<Vec<Timing>> {
        let launch = |(dispatch, parameters): (&Dispatch, &Vec<_>)| {
            let (entry, workgroup_size) = (dispatch.entry.into(), dispatch.shader.workgroup_size(dispatch.entry)?);
            Ok(Launch { entry, workgroups: dispatch.workgroups, workgroup_size, parameters: parameters.clone() })
        };
        let launches = all.iter().zip(given).map(launch).collect::<Result<_>>()?;
        let (words, contents) =
            (all[0].shader.words().into(), data.iter_mut().map(|bytes| std::mem::take(bytes).into()).collect());
        let job = Job { device: self.wanted.clone(), words, launches, contents, rounds };
        let outcome = job.run_in(&mut companions::opencl_helper()?)?;
        data.iter_mut().zip(outcome.contents).for_each(|(bytes, result)| *bytes = result.into_vec());
        self.found.get_or_init(|| outcome.device);
        Ok(outcome.times.into_iter().map(|dispatches| Timing { dispatches, ..Timing::default() }).collect())
    }
}

pub fn is_for_opencl(shader: &Shader) -> bool {
    shader.capabilities().any(|capability| capability == Capability::Kernel)
}

/// Opens a device of the API that the binary is for.
pub fn open_driver(shader: &Shader, device: Option<&str>) -> Result<Box<dyn Driver>> {
    Ok(if is_for_opencl(shader) {
        Box::new(OpenCl { wanted: device.map(String::from), found: OnceCell::new() })
    } else {
        Box::new(Adapter::open(device)?)
    })
}
