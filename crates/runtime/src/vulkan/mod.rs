//! The Vulkan driver. An [`Adapter`] is a physical device, and a [`Session`] is a logical one that has
//! loaded a binary.

mod adapter;
mod buffer;
mod commands;
mod device;
mod features;
mod limits;
mod pipeline;
mod session;
mod target;
mod timer;

pub use adapter::Adapter;
pub use session::Session;
