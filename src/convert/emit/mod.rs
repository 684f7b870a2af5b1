//! Creates the MLIR ops for built functions, with each name, type and attribute looked up once.

mod attributes;
mod body;
mod emitter;
mod function;
mod globals;
mod wide;

pub use emitter::Emitter;
pub use function::{BuiltFunction, ParameterDecoration};
