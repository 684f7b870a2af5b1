//! The source's types as plain values: numbers, vectors and memrefs, what holds each on a target, and
//! where their bits lie in a buffer. The lowering and the host both take these facts from here.

#![forbid(unsafe_code)]

mod element;
mod float_format;
mod memref;
mod slots;
mod vector;

pub use element::Element;
pub use float_format::{FloatFormat, FloatLayout, Specials};
pub use memref::{Field, MemRefLayout, MemRefType, MemorySpace};
pub use slots::Slots;
pub use vector::{Shape, VectorType};
