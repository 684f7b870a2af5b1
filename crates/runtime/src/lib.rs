//! Executes a [`Program`](spirvify_program::Program) on Vulkan or OpenCL. The loaders are opened at run
//! time, so a program that links this crate starts on a machine without them.
//!
//! [`execute`] is the one interpreter of a schedule. It works out each dispatch's numbers and gives the
//! resulting [`Launch`]es to a [`Driver`].

#![deny(unsafe_code)]

mod devices;
mod driver;
mod execute;
#[allow(unsafe_code)]
mod mgpu;
#[allow(unsafe_code)]
pub mod opencl;
#[allow(unsafe_code)]
mod vulkan;

pub use devices::Devices;
pub use driver::{Driver, Launch, Outcome, Parameter, Timing};
pub use execute::{HostBuffer, Settings, execute};
