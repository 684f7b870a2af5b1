//! spirvify: converts what MLIR's pipelines emit to SPIR-V. See `docs/architecture.md`.
#![deny(unsafe_code)]

pub mod distribute;
pub mod error;
pub mod finish;
pub mod launches;
pub mod limits;
pub mod lower;
pub mod memory;
pub mod mlir;
pub mod numbers;
mod panics;
pub mod passes;
pub mod plugin;
pub mod requirements;
pub mod runner;
pub mod spirv;
pub mod target;
pub mod to_llvm;
pub mod types;
pub mod unroll;
pub mod vectors;
