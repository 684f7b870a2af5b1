//! `spirvify check`: runs a kernel on a device and on the CPU, and compares the buffers.

mod aligned;
mod args;
mod code;
mod cpu;
mod header;
mod inputs;
mod llvm;
mod targets;
mod worker;

pub use args::{CheckArgs, supervise};
pub use worker::work;
