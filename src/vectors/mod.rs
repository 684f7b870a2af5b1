//! Vectors of any shape, as fragments of a legal length.
//!
//! ```text
//! arith.addf %a, %b : vector<2x7xf32>   becomes   4 additions, of 4, 3, 4 and 3 lanes
//! ```
//!
//! All of the `vector` dialect is written here against a [`Backend`], which makes either SPIR-V or
//! small ops of the source dialects.
//!
//! Start with [`vector`], which says how a vector is split, and [`ops`], which leads from each op to its
//! lowering. Throughout, `b` is the backend, and the lanes of a vector are numbered in row-major order.

mod backend;
mod bitcast;
mod contract;
mod elementwise;
#[cfg(test)]
mod interpreter;
mod mask;
mod memory;
mod ops;
mod options;
mod position;
mod rearrange;
mod reduce;
mod shape;
mod transfer;
mod vector;

pub use backend::Backend;
pub use elementwise::map;
pub use memory::{load, store};
pub use ops::{VectorOp, Vectors};
pub use options::{SPLIT_BODIES, SPLIT_SIGNATURES};
pub use position::{Position, extract, insert};
pub use rearrange::{gather, regroup};
pub use reduce::identity;
pub use shape::point_of;
pub use vector::{Vector, fragment_lengths, natural_width, signature_width};
