//! The half of the command line that needs no MLIR. `spirvify-run` is this alone, and `spirvify` adds the compiler.

#![forbid(unsafe_code)]

mod array;
pub mod case;
pub mod files;
pub mod installation;
mod npy;
pub mod number;
pub mod run;
pub mod supervisor;
