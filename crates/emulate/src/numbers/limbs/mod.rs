//! Integers that are held in several 32-bit limbs, low one first.
//!
//! Operands fill their limbs: the caller has extended the top one. The builder folds constant limbs,
//! so the zeros of an extended operand cost nothing.

pub(super) mod arithmetic;
mod divide;
mod float;
mod instructions;
pub(super) mod shift;

pub(super) use float::{from_float, to_float};
pub(super) use instructions::{binary, compare};
