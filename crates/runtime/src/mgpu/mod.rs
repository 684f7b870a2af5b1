//! The C functions that `mlir-runner` expects of a Vulkan runtime.

mod fill;
mod launch;
mod module;
