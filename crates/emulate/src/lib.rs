//! The source's numbers and buffers on any target. What the device has is used as it is, and the rest is
//! built from that, so a missing capability changes the speed of a kernel and not its results.

#![forbid(unsafe_code)]

pub mod memory;
pub mod numbers;
#[cfg(test)]
mod testing;
