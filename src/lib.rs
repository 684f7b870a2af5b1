//! spirvify converts what MLIR's pipelines emit to SPIR-V. This crate is the plugin, with one folder for each
//! pass, and [`compile`] runs those passes for a program that links it. See `docs/architecture.md`.

#![forbid(unsafe_code)]

pub mod analysis;
mod compile;
pub mod convert;
pub mod distribute;
mod finish;
mod plugin;
mod requirements;
mod retarget;
mod runner;
pub mod select;
mod serialize;
mod to_llvm;
mod unroll;
mod vectors;

pub use compile::{Compiler, Options, Source, compile};
pub use plugin::register_passes;
pub use spirvify_mlir::Diagnostics;
pub use spirvify_program::Program;
pub use spirvify_target::Target;
