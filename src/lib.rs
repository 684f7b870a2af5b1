//! spirvify: converts what MLIR's pipelines emit to SPIR-V. See `docs/architecture.md`.
#![deny(unsafe_code)]

pub mod distribute;
mod error;
pub mod finish;
pub mod launches;
mod limits;
pub mod lower;
pub mod memory;
pub mod mlir;
mod numbers;
mod panics;
pub mod passes;
pub mod plugin;
pub mod requirements;
mod runner;
mod spirv;
mod target;
mod to_llvm;
pub mod types;
mod unroll;
mod vectors;

pub use numbers::IntPredicate;
pub use target::ATTRIBUTE as TARGET_ENV;
