//! spirvify: converts what MLIR's pipelines emit to SPIR-V. See `docs/architecture.md`.
#![deny(unsafe_code)]

pub mod finish;
pub mod mlir;
pub mod passes;
pub mod plugin;
