//! A compiled program: all that a host needs in order to run it.
//!
//! The pass that makes the dispatches makes the [`Program`], and later stages carry it along. Its JSON is
//! the reflection of `docs/reflection.md`, and the runtime executes it. Nothing works it out again.

#![forbid(unsafe_code)]

pub mod abi;
mod argument;
mod binary;
mod embed;
mod entry_point;
mod program;
mod reflection;
mod schedule;
mod size;
pub mod validate;
mod view;

pub use argument::{Argument, Scratch};
pub use binary::Binary;
pub use entry_point::{EntryPoint, Resource, ResourceKind};
pub use program::{Kind, Program};
pub use schedule::{Binding, Buffer, Dispatch, PushConstant, Slot, Step};
pub use size::{Operator, Size};
pub use view::View;
