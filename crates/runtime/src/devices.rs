//! Chooses the driver for a binary.

use crate::driver::Driver;
use crate::opencl::Helper;
use crate::vulkan::{Adapter, Session};
use anyhow::Result;
use spirvify_program::Binary;
use spirvify_target::{Api, Target};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// The machine's devices. None is opened until it is needed.
pub struct Devices {
    /// A part of a device's name. Without one, a GPU comes first.
    pub wanted: Option<String>,
    /// The program `spirvify-opencl`.
    pub opencl_helper: PathBuf,
    /// The OpenCL loader for it to use, in place of the system's.
    pub opencl_loader: Option<PathBuf>,
    adapter: OnceLock<Arc<Adapter>>,
}

impl Devices {
    pub fn new(wanted: Option<String>) -> Self {
        Self {
            wanted,
            opencl_helper: "spirvify-opencl".into(),
            opencl_loader: None,
            adapter: OnceLock::new(),
        }
    }

    /// Loads a valid binary on a device of the API that it is for. A driver may crash on one that is not valid.
    pub fn load(&self, binary: &Binary) -> Result<Box<dyn Driver + Send>> {
        Ok(match binary.flavor().api {
            Api::Vulkan => Box::new(Session::new(self.adapter()?, binary.clone())?),
            Api::OpenCl => Box::new(Helper::new(
                &self.opencl_helper,
                &self.opencl_loader,
                &self.wanted,
                binary,
            )),
        })
    }

    /// What the Vulkan device offers and this runtime can enable.
    pub fn vulkan_target(&self) -> Result<Target> {
        Ok(self.adapter()?.target())
    }

    pub fn vulkan_name(&self) -> Result<String> {
        Ok(self.adapter()?.name())
    }

    fn adapter(&self) -> Result<Arc<Adapter>> {
        if let Some(adapter) = self.adapter.get() {
            return Ok(adapter.clone());
        }
        let opened = Adapter::open(self.wanted.as_deref())?;
        Ok(self.adapter.get_or_init(|| opened.into()).clone())
    }
}
