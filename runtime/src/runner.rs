//! The C functions that `mlir-runner` expects of a Vulkan runtime. A launch copies its buffers to
//! the device and back before it returns, so a stream has nothing to hold.

use crate::{Adapter, Dispatch, Session, Shader, Timing};
use anyhow::{Context, Result, ensure};
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{env, process, slice};

/// The callers cannot handle an error.
fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("spirvify: error: {error:#}");
        process::exit(1)
    })
}

pub struct Module {
    shader: Shader,
    session: Mutex<Option<Session<'static>>>,
    /// Boxed, because callers keep their addresses.
    #[allow(clippy::vec_box)]
    kernels: Mutex<Vec<Box<Kernel>>>,
}

pub struct Kernel {
    module: *const Module,
    name: String,
}

#[unsafe(export_name = "mgpuStreamCreate")]
extern "C" fn create_stream() -> *mut c_void {
    std::ptr::dangling_mut()
}

#[unsafe(export_name = "mgpuStreamSynchronize")]
extern "C" fn synchronize_stream(_stream: *mut c_void) {}

#[unsafe(export_name = "mgpuStreamDestroy")]
extern "C" fn destroy_stream(_stream: *mut c_void) {}

/// # Safety
/// `binary` points to `size` bytes.
#[unsafe(export_name = "mgpuModuleLoad")]
unsafe extern "C" fn load_module(binary: *const u8, size: usize) -> Box<Module> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { slice::from_raw_parts(binary, size) };
    Box::new(Module {
        shader: or_exit(Shader::from_bytes(bytes)),
        session: Mutex::default(),
        kernels: Mutex::default(),
    })
}

#[unsafe(export_name = "mgpuModuleUnload")]
extern "C" fn unload_module(_module: Box<Module>) {}

/// # Safety
/// `name` ends in NUL.
#[unsafe(export_name = "mgpuModuleGetFunction")]
unsafe extern "C" fn find_kernel(module: &Module, name: *const c_char) -> *const Kernel {
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
    let mut kernels = module.kernels.lock().unwrap_or_else(PoisonError::into_inner);
    let position = kernels.iter().position(|kernel| kernel.name == name).unwrap_or_else(|| {
        kernels.push(Box::new(Kernel { module, name }));
        kernels.len() - 1
    });
    &*kernels[position]
}

/// The workgroup size is the one that the kernel was compiled with.
///
/// # Safety
/// `parameters` has `count` pointers: for each buffer, one to its address and one to its size in bytes.
#[unsafe(export_name = "mgpuLaunchKernel")]
#[rustfmt::skip]
unsafe extern "C" fn launch(
    kernel: &Kernel, x: usize, y: usize, z: usize, _width: usize, _height: usize, _depth: usize,
    _shared_bytes: i32, _stream: *mut c_void, parameters: *const [*const usize; 2], _extra: *mut c_void, count: usize,
) {
    // SAFETY: the caller's promise. A kernel is freed with its module, so that is alive.
    unsafe {
        let buffers: Vec<_> = (0..count / 2).map(|i| parameters.add(i).read().map(|field| field.read())).collect();
        print(&or_exit((*kernel.module).run(&kernel.name, [x, y, z], &buffers)));
    }
}

/// Opened at the first launch.
fn adapter() -> &'static Adapter {
    static ADAPTER: OnceLock<Adapter> = OnceLock::new();
    ADAPTER.get_or_init(|| or_exit(Adapter::open(env::var("SPIRVIFY_DEVICE").ok().as_deref())))
}

impl Module {
    /// # Safety
    /// Each buffer is the address and the size of memory that is the caller's, and writable if the kernel changes it.
    unsafe fn run(&self, entry: &str, grid: [usize; 3], buffers: &[[usize; 2]]) -> Result<Timing> {
        let (shader, workgroups) = (&self.shader, grid.map(|count| count.try_into().unwrap_or(u32::MAX)));
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        let session = session.get_or_insert_with(|| or_exit(Session::new(adapter(), [shader].into_iter())));
        let read = |&[address, size]: &[usize; 2]| match size {
            0 => &[][..],
            // SAFETY: the caller's promise. Nothing is written until the last of these is read.
            _ => unsafe { slice::from_raw_parts(address as *const u8, size) },
        };
        let inputs: Vec<_> = buffers.iter().map(read).collect();
        let (mut timings, outputs) =
            session.run(&[Dispatch { shader, entry, workgroups, push_constants: &[] }], &inputs, 1)?;
        // A constant's memory may be read-only.
        let changed: Vec<_> = (0..buffers.len()).filter(|&position| inputs[position] != outputs[position]).collect();
        for written in changed {
            // Each argument had a copy of its own, so what was written through one was not seen through another.
            let [start, size] = buffers[written];
            let overlapping = buffers.iter().filter(|&&[other, length]| other < start + size && start < other + length);
            ensure!(overlapping.count() == 1, "@{entry} writes to argument {written}, which overlaps another argument");
            // SAFETY: the caller's promise; the output has the size of the input.
            unsafe { (start as *mut u8).copy_from_nonoverlapping(outputs[written].as_ptr(), size) };
        }
        timings.pop().context("the kernel did not run")
    }
}

fn print(timing: &Timing) {
    let on_device: Duration = timing.dispatches.iter().sum();
    println!("Compute shader execution time: {:.3}us", on_device.as_secs_f64() * 1e6);
    println!("Command buffer submit time: {}us", timing.submission.as_micros());
    println!("Wait idle time: {}us", timing.wait.as_micros());
}
