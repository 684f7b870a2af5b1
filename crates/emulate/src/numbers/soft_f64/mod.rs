//! f64 for a target without `Float64`, computed with 32-bit integers and rounded as IEEE 754 says.
//!
//! The other layers build f64 instructions on every target. [`lower`] then replaces them in the finished
//! functions, so `math`, calls and control flow are written once:
//!
//! ```text
//! %s = FAdd %x, %y : f64      =>   %s = FunctionCall @__spirvify_f64_add_… %x, %y : vector<2xi32>
//! %n = FNegate %s : f64       =>   %n = CompositeConstruct %s[0], %s[1] ^ 0x80000000
//! ```
//!
//! Memory needs nothing here, since `Storage` keeps such an f64 in integer cells.

mod arithmetic;
mod compare;
mod convert;
mod double;
mod instructions;
mod lanes;
#[cfg(test)]
mod tests;
mod unpacked;
mod whole;

pub use lanes::{lower, lowered_type};
