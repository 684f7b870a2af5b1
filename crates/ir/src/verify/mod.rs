//! Checks that a function is well formed, so that a fault in the lowering is named where it is made and
//! not by a driver. Only live instructions count.

mod control_flow;
mod detail;
mod signature;

pub use control_flow::verify;
