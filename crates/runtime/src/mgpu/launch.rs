//! Modules, streams and launches. A launch copies its buffers to the device and back before it returns, so
//! a stream has nothing to hold.

use super::module::Module;
use crate::driver::Timing;
use anyhow::{Result, ensure};
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{process, slice};

/// The callers cannot handle an error.
fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("spirvify: error: {error:#}");
        process::exit(1)
    })
}

pub struct ModuleHandle {
    module: Arc<Mutex<Module>>,
    /// Boxed, because callers keep their addresses.
    #[allow(clippy::vec_box)]
    kernels: Mutex<Vec<Box<KernelHandle>>>,
}

pub struct KernelHandle {
    module: Arc<Mutex<Module>>,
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
unsafe extern "C" fn load_module(binary: *const u8, size: usize) -> Box<ModuleHandle> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { slice::from_raw_parts(binary, size) };
    let module = Mutex::new(or_exit(Module::load(bytes)));
    Box::new(ModuleHandle {
        module: module.into(),
        kernels: Mutex::default(),
    })
}

#[unsafe(export_name = "mgpuModuleUnload")]
extern "C" fn unload_module(_module: Box<ModuleHandle>) {}

/// # Safety
/// `name` ends in NUL.
#[unsafe(export_name = "mgpuModuleGetFunction")]
unsafe extern "C" fn find_kernel(
    handle: &ModuleHandle,
    name: *const c_char,
) -> *const KernelHandle {
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(name) }
        .to_string_lossy()
        .into_owned();
    let mut kernels = handle
        .kernels
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let position = kernels
        .iter()
        .position(|kernel| kernel.name == name)
        .unwrap_or_else(|| {
            kernels.push(Box::new(KernelHandle {
                module: handle.module.clone(),
                name,
            }));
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
    kernel: &KernelHandle, x: usize, y: usize, z: usize, _width: usize, _height: usize, _depth: usize,
    _shared_bytes: i32, _stream: *mut c_void, parameters: *const [*const usize; 2], _extra: *mut c_void, count: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let buffers: Vec<_> = (0..count / 2).map(|i| parameters.add(i).read().map(|field| field.read())).collect();
        print(&or_exit(kernel.run([x, y, z], &buffers)));
    }
}

impl KernelHandle {
    /// # Safety
    /// Each buffer is the address and the size of memory that is the caller's, and writable if the kernel changes it.
    unsafe fn run(&self, grid: [usize; 3], buffers: &[[usize; 2]]) -> Result<Timing> {
        let (entry, workgroups) = (
            &self.name,
            grid.map(|count| count.try_into().unwrap_or(u32::MAX)),
        );
        let read = |&[address, size]: &[usize; 2]| match size {
            0 => &[][..],
            // SAFETY: the caller's promise. Nothing is written until the last of these is read.
            _ => unsafe { slice::from_raw_parts(address as *const u8, size) },
        };
        let inputs: Vec<_> = buffers.iter().map(read).collect();
        let (timing, changed) = self
            .module
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .run(entry, workgroups, &inputs)?;

        // Only what has changed is written back, since a constant's memory may be read-only.
        for (written, output) in changed {
            // Each argument had a copy of its own, so what was written through one was not seen through another.
            let [start, size] = buffers[written];
            let overlapping = buffers
                .iter()
                .filter(|&&[other, length]| other < start + size && start < other + length);
            ensure!(
                overlapping.count() == 1,
                "@{entry} writes to argument {written}, which overlaps another argument"
            );
            // SAFETY: the caller's promise; the output has the size of the input.
            unsafe { (start as *mut u8).copy_from_nonoverlapping(output.as_ptr(), size) };
        }
        Ok(timing)
    }
}

fn print(timing: &Timing) {
    let on_device: Duration = timing.launches.iter().sum();
    println!(
        "Compute shader execution time: {:.3}us",
        on_device.as_secs_f64() * 1e6
    );
    println!(
        "Command buffer submit time: {}us",
        timing.submission.as_micros()
    );
    println!("Wait idle time: {}us", timing.wait.as_micros());
}
