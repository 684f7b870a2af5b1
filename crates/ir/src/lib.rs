//! Typed SPIR-V, as plain Rust tables in which instructions are cheap to make, to look into and to drop.
//!
//! A [`Builder`] adds instructions to a [`Function`] of a [`Module`]. It folds constants and shares
//! addresses as it goes, and an instruction without effects counts only if something uses it. So the
//! layers above compute whatever is simplest to write, and pay only for what is used.
//!
//! [`print()`] lists a function, [`verify()`] checks it, and [`interpret()`] runs it on the host.

#![forbid(unsafe_code)]

mod arithmetic;
mod builder;
mod composite;
mod constant;
mod control;
mod fast_math;
mod fold;
mod function;
mod global;
mod interner;
mod interpret;
mod modifiers;
mod module;
mod opcode;
mod print;
mod range;
mod rewrite;
mod routine;
#[cfg(test)]
mod testing;
mod types;
mod verify;

pub use arithmetic::Operand;
pub use builder::{Builder, Val, Vals};
pub use control::Variable;
pub use fast_math::FastMath;
pub use function::{
    Block, BlockId, Detail, ForeignOp, Function, InstId, Instruction, Structure, StructureId,
};
pub use global::{Global, Symbol};
pub use interpret::{Interpreter, interpret};
pub use modifiers::{Modifiers, ModifiersId};
pub use module::{Module, Routine};
pub use opcode::Op;
pub use print::print;
pub use rewrite::Rewrite;
pub use spirvify_target::{Scalar, StorageClass};
pub use types::{Composite, CompositeId, ForeignType, NESTED_LANES, StorageClassFacts, Texel, Ty};
pub use verify::verify;
