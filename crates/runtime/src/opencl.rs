//! Runs SPIR-V kernels on OpenCL. The loader is opened at run time.

use crate::driver::{Driver, Launch, Outcome, Parameter, Timing};
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device, get_all_devices};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use spirvify_program::Binary;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

const NO_DEVICE: &str = "no OpenCL device takes SPIR-V; install a driver such as PoCL";

/// The driver, as the caller sees it: each run starts a `spirvify-opencl`, which does the [`Job`].
pub(crate) struct Helper {
    command: Command,
    /// A part of the device's name, and after a run all of it.
    device: Option<String>,
    binary: Binary,
}

impl Helper {
    pub fn new(
        program: &Path,
        loader: &Option<PathBuf>,
        device: &Option<String>,
        binary: &Binary,
    ) -> Self {
        let mut command = Command::new(program);
        command.envs(loader.iter().map(|path| ("OPENCL_DYLIB_PATH", path)));

        Self {
            command,
            device: device.clone(),
            binary: binary.clone(),
        }
    }
}

impl Driver for Helper {
    fn name(&self) -> String {
        self.device.clone().unwrap_or_default()
    }

    fn run(&mut self, launches: &[Launch], buffers: &[&[u8]], rounds: u32) -> Result<Outcome<'_>> {
        let job = Job {
            device: self.device.clone(),
            binary: self.binary.to_bytes().into(),
            launches: launches.to_vec(),
            contents: buffers.iter().map(|&bytes| ByteBuf::from(bytes)).collect(),
            rounds,
        };
        // The job and the answer go through a socket, since a kernel's `printf` writes to standard output.
        let (mut socket, other_end) = UnixStream::pair()?;
        let child = self.command.stdin(OwnedFd::from(other_end)).spawn();
        // The command holds the other end too, which would hide that the helper has gone.
        self.command.stdin(Stdio::null());
        let mut child = child
            .with_context(|| format!("cannot run {}", self.command.get_program().display()))?;
        // The helper ends with its input, so that stays open until it has answered.
        let mut reply = Vec::new();
        let exchange = socket
            .write_all(&rmp_serde::to_vec(&job)?)
            .and_then(|()| socket.read_to_end(&mut reply));
        let status = child.wait()?;
        ensure!(status.success(), "the OpenCL driver crashed ({status})");
        exchange?;

        let answer: Result<Answer, String> = rmp_serde::from_slice(&reply)?;
        let Answer {
            device,
            contents,
            times,
        } = answer.map_err(anyhow::Error::msg)?;
        self.device = Some(device);
        Ok(Outcome {
            buffers: contents
                .into_iter()
                .map(|bytes| bytes.into_vec().into())
                .collect(),
            timings: times
                .into_iter()
                .map(|launches| Timing {
                    launches,
                    ..Timing::default()
                })
                .collect(),
        })
    }
}

/// The arguments of [`Driver::run`], on their way to the helper.
#[derive(Serialize, Deserialize)]
pub struct Job {
    device: Option<String>,
    binary: ByteBuf,
    launches: Vec<Launch>,
    contents: Vec<ByteBuf>,
    rounds: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    device: String,
    contents: Vec<ByteBuf>,
    /// Of each launch in each round.
    times: Vec<Vec<Duration>>,
}

impl Job {
    pub fn run(mut self) -> Result<Answer> {
        let driver = OpenCl::open(self.device.as_deref())?;
        let program = driver.build(&self.binary)?;
        let mut buffers = self
            .contents
            .iter()
            .map(|bytes| driver.allocate(bytes.len()))
            .collect::<Result<Vec<_>>>()?;
        let kernels = self
            .launches
            .iter()
            .map(|launch| kernel(&program, launch, &buffers))
            .collect::<Result<Vec<_>>>()?;
        let round = |_| {
            driver.upload(&mut buffers, &self.contents)?;
            self.launches
                .iter()
                .zip(&kernels)
                .map(|(launch, kernel)| driver.launch(kernel, launch))
                .collect()
        };
        let times = (0..self.rounds).map(round).collect::<Result<_>>()?;
        driver.download(&buffers, &mut self.contents)?;
        Ok(Answer {
            device: driver.device.name()?,
            contents: self.contents,
            times,
        })
    }
}

struct OpenCl {
    device: Device,
    context: Context,
    queue: CommandQueue,
}

impl OpenCl {
    /// Opens a device whose name contains `name`; a GPU comes first.
    fn open(name: Option<&str>) -> Result<Self> {
        let all = get_all_devices(CL_DEVICE_TYPE_ALL)
            .context(NO_DEVICE)?
            .into_iter()
            .map(Device::new);
        let usable: Vec<_> = all
            .filter(|device| device.il_version().is_ok_and(|il| il.contains("SPIR-V")))
            .collect();
        let (name_of, wanted) = (
            |device: &Device| device.name().unwrap_or_default(),
            name.unwrap_or_default(),
        );
        let named = usable
            .iter()
            .filter(|device| name_of(device).contains(wanted));
        let Some(&device) =
            named.min_by_key(|device| device.dev_type().ok() != Some(CL_DEVICE_TYPE_GPU))
        else {
            match &usable.iter().map(name_of).collect::<Vec<_>>()[..] {
                [] => bail!(NO_DEVICE),
                names => bail!(
                    "no OpenCL device is named '{wanted}'; there are: {}",
                    names.join("; ")
                ),
            }
        };
        let context = Context::from_device(&device)?;
        let queue =
            CommandQueue::create_default_with_properties(&context, CL_QUEUE_PROFILING_ENABLE, 0)?;
        Ok(Self {
            device,
            context,
            queue,
        })
    }

    fn build(&self, binary: &[u8]) -> Result<Program> {
        let mut program = Program::create_from_il(&self.context, binary)
            .context("the driver refuses the binary")?;
        program.build(self.context.devices(), "").map_err(|error| {
            let log = program.get_build_log(self.device.id()).unwrap_or_default();
            anyhow!(
                "the driver cannot build the binary: {error}\n{}",
                log.trim_end()
            )
        })?;
        Ok(program)
    }

    /// A kernel may access the whole word around the last byte, and no buffer may be empty.
    fn allocate(&self, bytes: usize) -> Result<Buffer<u8>> {
        // SAFETY: no host pointer is given.
        Ok(unsafe {
            Buffer::create(
                &self.context,
                CL_MEM_READ_WRITE,
                bytes.max(1).next_multiple_of(8),
                std::ptr::null_mut(),
            )
        }?)
    }

    fn upload(&self, buffers: &mut [Buffer<u8>], contents: &[ByteBuf]) -> Result<()> {
        for (buffer, bytes) in buffers
            .iter_mut()
            .zip(contents)
            .filter(|(_, bytes)| !bytes.is_empty())
        {
            // SAFETY: the buffer has room for the bytes, and the call returns once it has copied them.
            unsafe {
                self.queue
                    .enqueue_write_buffer(buffer, CL_BLOCKING, 0, bytes, &[])
            }?;
        }
        Ok(())
    }

    fn download(&self, buffers: &[Buffer<u8>], contents: &mut [ByteBuf]) -> Result<()> {
        for (buffer, bytes) in buffers
            .iter()
            .zip(contents)
            .filter(|(_, bytes)| !bytes.is_empty())
        {
            // SAFETY: as in `upload`.
            unsafe {
                self.queue
                    .enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[])
            }?;
        }
        Ok(())
    }

    /// Waits for the kernel, and returns how long it ran.
    fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Duration> {
        let local = launch.workgroup_size.map(|size| size as usize);
        let global = [0, 1, 2].map(|axis| local[axis] * launch.workgroups[axis] as usize);
        // SAFETY: both arrays have three entries, and the buffers that the kernel was given are alive.
        let event = unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                3,
                std::ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        }
        .with_context(|| format!("cannot launch @{}", launch.entry))?;
        event.wait()?;
        Ok(Duration::from_nanos(
            event
                .profiling_command_end()?
                .saturating_sub(event.profiling_command_start()?),
        ))
    }
}

fn kernel(program: &Program, launch: &Launch, buffers: &[Buffer<u8>]) -> Result<Kernel> {
    let Launch {
        entry, parameters, ..
    } = launch;
    let kernel =
        Kernel::create(program, entry).with_context(|| format!("no entry point '{entry}'"))?;
    for (position, parameter) in (0..).zip(parameters) {
        // SAFETY: each pointer is to as many bytes as are stated, and the driver copies them.
        let outcome = unsafe {
            match parameter {
                Parameter::Buffer(number) => kernel.set_arg(position, &buffers[*number].get()),
                Parameter::Value(bytes) => {
                    set_kernel_arg(kernel.get(), position, bytes.len(), bytes.as_ptr().cast())
                        .map_err(Into::into)
                }
            }
        };
        outcome.with_context(|| format!("parameter {position} of @{entry}"))?;
    }
    Ok(kernel)
}
