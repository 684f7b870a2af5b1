//! Arithmetic on the source's number types, whether or not the device has them.
//!
//! A [`Num`] is a scalar or a vector of a legal length. Every operation works lane by lane, and gives
//! what MLIR's CPU lowering gives. One on a type that the device has costs what the device needs.

mod bit_count;
mod cast;
mod combine;
mod complex;
mod conversion;
mod directed;
mod division;
mod driver;
mod float;
mod float_bits;
mod integer;
mod limbs;
mod math;
mod num;
mod rule;
mod small_float;
pub mod soft_f64;
mod table;
mod words;

pub use combine::Combiner;
pub use integer::IntPredicate;
pub use num::{Extension, Num, part_bits};
pub use rule::Rule;
