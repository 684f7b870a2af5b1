//! A thin layer over MLIR's C API and the shim, through which safe code cannot reach freed IR.
//!
//! - A handle, such as an [`Operation`], is `Copy`, only reads, and stays on its thread.
//! - A [`Root`] is the one right to change the IR under an op. Handles borrow it, and all that can free
//!   IR takes it as `&mut`. So the compiler refuses a handle that would outlive a pass or an edit:
//!
//! ```compile_fail,E0502
//! # fn example(root: &mut spirvify_mlir::Root<'_>) {
//! let first = root.operation().children().next();
//! let _ = root.run("symbol-dce");
//! first.map(|op| op.name());
//! # }
//! ```
//!
//! - [`Root::edit`] lends an [`Editor`]. That only detaches ops, and they are destroyed when the edit has
//!   ended, where none of its handles can follow:
//!
//! ```compile_fail
//! # fn example(root: &mut spirvify_mlir::Root<'_>) {
//! let escaped = root.edit(|editor, op| op.children().next().inspect(|&first| editor.retire(first)));
//! # }
//! ```
//!
//! - Threads get separate trees of IR to change, or one tree that nobody changes. They share no handle:
//!
//! ```compile_fail,E0277
//! # fn example(op: spirvify_mlir::Operation<'_>) {
//! std::thread::scope(|scope| _ = scope.spawn(move || op.operand_count()));
//! # }
//! ```
//!
//! What this does not guard is the inside of MLIR: its passes and folders expect IR that verifies.

mod affine;
mod attribute;
mod availability;
mod bridge;
mod context;
mod edit;
mod enums;
mod flow;
mod handles;
mod inserter;
mod ir;
mod jit;
mod map;
mod panics;
mod parallel;
mod pass;
mod raw;
mod rearrange;
mod root;
mod spirv;
mod symbols;
mod types;

pub use affine::{AffineNode, AffineOperator};
pub use availability::{Availability, capability_name};
pub use context::{Diagnostics, OwnedContext};
pub use edit::{Editor, InsertionPoint, NewOp};
pub use enums::{Enumeration, MmaMatrix};
pub use handles::{
    AffineExpr, AffineMap, Attribute, Block, Context, Id, IntegerSet, Location, OpName, Operation,
    Region, Type, Value,
};
pub use inserter::Inserter;
pub use jit::Jit;
pub use map::HandleMap;
pub use parallel::{DeferredError, edit_in_parallel, read_in_parallel};
pub use pass::{OptionInfo, PassInfo, PassOptions, register_passes};
pub use root::{Module, Root, SavedLocations};
pub use spirv::{Contents, EntryPointAbi, InterfaceAbi, SpirvEnum};
pub use symbols::{ENTRY_POINT_ABI, Symbols};
pub use types::TypeKind;
