//! An execution test: a program's inputs, and what its buffers must hold afterwards.

mod compare;
mod layout;
pub mod stored;
mod test_case;

pub use compare::Expected;
pub use layout::{Layout, Memory};
pub use test_case::Case;
