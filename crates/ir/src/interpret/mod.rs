//! Runs a function on the host, so that what the builder and the emulation make can be tested without a device.
//!
//! A value is a flat list of words, one for each scalar in it, and a word holds a scalar's bits. What SPIR-V
//! leaves undefined is *poison*. That spreads to whatever is computed from it, and is an error once it
//! reaches a result, a branch or an address.
//!
//! ```
//! use spirvify_ir::{Builder, Detail, Function, Module, Op, Ty, interpret};
//!
//! let module = Module::new("base".parse().unwrap());
//! let b = Builder::new(&module);
//! let amount = b.add_argument(Function::ENTRY, Ty::I32);
//! b.effect(Op::ReturnValue, Ty::Void, &[amount.literal(3) << amount], Detail::None);
//! let function = b.finish();
//!
//! assert_eq!(interpret(&module, &function, &[4]), Ok(vec![48]));
//! assert!(interpret(&module, &function, &[32]).is_err());
//! ```

mod careless;
mod compile;
mod machine;
mod program;
mod scalar;

pub use machine::{Interpreter, interpret};
