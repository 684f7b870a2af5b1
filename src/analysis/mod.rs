//! What several passes read off the IR. Each question has its one answer here.

pub mod affine;
pub(crate) mod availability;
pub(crate) mod carried;
pub mod kernels;
pub mod launches;
pub(crate) mod sizes;
pub mod target;
pub(crate) mod types;
