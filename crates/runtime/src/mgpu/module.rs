//! What stands behind the handles that a host program holds.

use crate::devices::Devices;
use crate::driver::{Driver, Timing};
use crate::execute::{HostBuffer, Settings, execute};
use anyhow::{Context, Result};
use spirvify_program::abi::KernelAbi;
use spirvify_program::{Argument, Binary, Kind, Program, View};
use spirvify_types::{Element, MemRefType, VectorType};
use std::collections::HashMap;
use std::env;
use std::sync::LazyLock;

static DEVICES: LazyLock<Devices> =
    LazyLock::new(|| Devices::new(env::var("SPIRVIFY_DEVICE").ok()));

pub struct Module {
    binary: Binary,
    /// `vulkan-runner-pipeline` puts it in the binary. Upstream's pipeline does not.
    program: Option<Program>,
    /// The program of each kernel that has run.
    kernels: HashMap<String, Program>,
    /// Opened at the first launch.
    driver: Option<Box<dyn Driver + Send>>,
}

/// The position of a buffer that a kernel has changed, and its new contents.
pub type Changed = (usize, Vec<u8>);

impl Module {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        let binary = Binary::from_bytes(bytes)?;
        let program = Program::from_self_describing_binary(&binary)?;
        Ok(Self {
            binary,
            program,
            kernels: HashMap::new(),
            driver: None,
        })
    }

    /// Returns the time, and each buffer that the kernel has changed.
    pub fn run(
        &mut self,
        entry: &str,
        grid: [u32; 3],
        buffers: &[&[u8]],
    ) -> Result<(Timing, Vec<Changed>)> {
        if !self.kernels.contains_key(entry) {
            let kernel = match &self.program {
                Some(program) => program.only_kernel(entry)?,
                None => kernel_of_bytes(&self.binary, entry, buffers),
            };
            self.kernels.insert(entry.to_owned(), kernel);
        }
        let driver = match &mut self.driver {
            Some(driver) => driver,
            none => none.insert(DEVICES.load(&self.binary)?),
        };

        // A launch passes only static memrefs, so no number is read from a view.
        let arguments: Vec<_> = buffers
            .iter()
            .map(|&bytes| HostBuffer {
                bytes: bytes.into(),
                view: View::default(),
            })
            .collect();
        let mut outcome = execute(
            &self.kernels[entry],
            &mut **driver,
            &arguments,
            Settings {
                grid: Some(grid),
                rounds: 1,
            },
        )?;

        let results = outcome.buffers.into_iter().enumerate();
        let changed = results.filter(|(position, bytes)| buffers[*position] != &**bytes);
        let changed = changed
            .map(|(position, bytes)| (position, bytes.into_owned()))
            .collect();
        Ok((
            outcome.timings.pop().context("the kernel did not run")?,
            changed,
        ))
    }
}

/// A kernel of which nothing is known takes buffers of bytes, in the slots that the ABI gives by default.
fn kernel_of_bytes(binary: &Binary, entry: &str, buffers: &[&[u8]]) -> Program {
    let (mut abi, mut arguments) = (KernelAbi::default(), Vec::new());
    for bytes in buffers {
        let ty = MemRefType::dense(VectorType::new(Element::Int(8), &[]), &[bytes.len()]);
        abi.add_parameter(Some(&ty), None);
        arguments.push(Argument::new("bytes".into(), &ty, false));
    }
    let mut program = Program {
        binary: binary.clone(),
        ..Program::new(Kind::Kernels)
    };
    program.add_kernel(entry.into(), &abi, arguments, None);
    program
}
