//! Buffers and views of them.
//!
//! A [`Root`] is a SPIR-V array of cells. A [`View`] is what a memref becomes: its roots, an offset,
//! sizes and strides. Views cost no instructions until they are accessed.

mod access;
mod atomic;
mod misaligned;
mod root;
mod storage;
mod view;

pub use atomic::{acquire_and_release, has_instruction};
pub use root::{Place, Root, Roots};
pub use storage::{Storage, Usage, initial_words, is_storable};
pub use view::{Dimension, View};
