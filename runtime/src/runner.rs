//! The C functions that `mlir-runner` expects of a Vulkan runtime. A launch copies its buffers to
//! the device and back before it returns, so a stream has nothing to hold.

use crate::{Adapter, Dispatch, Shader, Timing};
use anyhow::{Context, Result, ensure};
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Mutex, PoisonError};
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
    Box::new(Module { shader: or_exit(Shader::from_bytes(bytes)), kernels: Mutex::default() })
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
        let read = |&[address, size]: &[usize; 2]| (0..size).map(|i| (address as *const u8).add(i).read()).collect();
        let mut contents: Vec<Vec<u8>> = buffers.iter().map(read).collect();
        print(&or_exit(run(&(*kernel.module).shader, &kernel.name, [x, y, z], &buffers, &mut contents)));
        for (&[address, size], bytes) in buffers.iter().zip(&contents) {
            // A constant's memory may be read-only.
            if size > 0 && slice::from_raw_parts(address as *const u8, size) != bytes {
                (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), size);
            }
        }
    }
}

fn run(
    shader: &Shader,
    entry: &str,
    grid: [usize; 3],
    buffers: &[[usize; 2]],
    contents: &mut [Vec<u8>],
) -> Result<Timing> {
    let workgroups = grid.map(|count| count.try_into().unwrap_or(u32::MAX));
    let before = contents.to_vec();
    let adapter = Adapter::open(env::var("SPIRVIFY_DEVICE").ok().as_deref())?;
    let timings = adapter.time(&[Dispatch { shader, entry, workgroups, push_constants: &[] }], contents, 1)?;
    // Each argument had a copy of its own, so what was written through one was not seen through another.
    for (written, &[start, size]) in buffers.iter().enumerate().filter(|&(i, _)| before[i] != contents[i]) {
        let overlapping = buffers.iter().filter(|&&[other, length]| other < start + size && start < other + length);
        ensure!(overlapping.count() == 1, "@{entry} writes to argument {written}, which overlaps another argument");
    }
    timings.into_iter().next().context("the kernel did not run")
}

fn print(timing: &Timing) {
    let on_device: Duration = timing.dispatches.iter().sum();
    println!("Compute shader execution time: {:.3}us", on_device.as_secs_f64() * 1e6);
    println!("Command buffer submit time: {}us", timing.submission.as_micros());
    println!("Wait idle time: {}us", timing.wait.as_micros());
}

/// A memref, as MLIR's C interface passes it.
#[repr(C)]
struct Descriptor<T, const RANK: usize> {
    allocated: *mut T,
    aligned: *mut T,
    offset: isize,
    sizes: [isize; RANK],
    strides: [isize; RANK],
}

/// # Safety
/// Every element that the sizes and strides reach from `first` may be written.
unsafe fn fill<T: Copy>(first: *mut T, sizes: &[isize], strides: &[isize], value: T) {
    // SAFETY: the caller's promise.
    unsafe {
        let Some((&size, inner)) = sizes.split_first() else { return first.write(value) };
        (0..size).for_each(|index| fill(first.offset(index * strides[0]), inner, &strides[1..], value));
    }
}

macro_rules! fillers {
    ($($name:literal: $ty:ty, $rank:literal;)*) => {$(
        const _: () = {
            /// # Safety
            /// The descriptor is that of a live memref.
            #[unsafe(export_name = concat!("_mlir_ciface_fillResource", $name))]
            unsafe extern "C" fn filler(memref: &Descriptor<$ty, $rank>, value: $ty) {
                // SAFETY: the caller's promise.
                unsafe { fill(memref.aligned.offset(memref.offset), &memref.sizes, &memref.strides, value) }
            }
        };
    )*};
}

fillers! {
    "1DFloat": f32, 1; "2DFloat": f32, 2; "3DFloat": f32, 3;
    "1DInt": i32, 1; "2DInt": i32, 2; "3DInt": i32, 3;
    "1DInt8": i8, 1; "2DInt8": i8, 2; "3DInt8": i8, 3;
}
