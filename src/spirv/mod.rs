//! Building SPIR-V functions.
//!
//! A [`Builder`] records instructions in plain Rust tables, where they are cheap to make, to look
//! into and to drop. The [`Emitter`] then creates one MLIR op for each instruction that is needed.
//! So the layers above compute whatever is simplest to write, and pay only for what is used.

mod arithmetic;
mod builder;
mod composite;
mod constant;
mod control;
mod emit;
mod fold;
mod function;
mod module;
mod opcode;
mod range;
mod routine;
mod types;

pub use arithmetic::Operand;
pub use builder::{Builder, Val, Vals};
pub use control::Variable;
pub use emit::{Emitter, Origin};
pub use function::{BlockId, Detail, Function};
pub use module::{Global, Module, Symbol};
pub use opcode::Op;
pub use types::{Composite, NESTED_LANES, Scalar, StorageClass, Ty};
