//! The versions of a function. Logical addressing cannot pass a pointer to a buffer, so a function that takes
//! memrefs is lowered once for each set of roots that it is called with.

use super::emit::ParameterDecoration;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirvify_emulate::memory::Storage;
use spirvify_ir::{Symbol, Val};
use spirvify_mlir::Operation;
use std::cell::RefCell;
use std::collections::VecDeque;

/// What a callee must know of one memref argument. A root without a symbol is passed as a pointer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BufferKey {
    pub roots: SmallVec<(Storage, Option<Symbol>), 1>,
    pub has_base: bool,
}

/// One key for each memref argument.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Buffers(pub Vec<BufferKey>);

/// One version of a function.
pub struct Instance<'c> {
    pub function: Operation<'c>,
    /// `None` for the function's own name.
    pub symbol: Option<Symbol>,
    /// `None` for the buffers that the signature suggests.
    pub buffers: Option<Buffers>,
}

impl<'c> Instance<'c> {
    pub fn as_written(function: Operation<'c>) -> Self {
        Self {
            function,
            symbol: None,
            buffers: None,
        }
    }
}

#[derive(Default)]
pub struct Instances<'c> {
    pub symbols: RefCell<FxHashMap<(Operation<'c>, Buffers), Symbol>>,
    /// The functions whose own name one of their versions has.
    pub named: RefCell<FxHashSet<Operation<'c>>>,
    pub pending: RefCell<VecDeque<Instance<'c>>>,
}

impl<'c> Instances<'c> {
    pub fn next_pending(&self) -> Option<Instance<'c>> {
        self.pending.borrow_mut().pop_front()
    }
}

/// The parameters that have a decoration.
pub type Decorated<'b> = Vec<(Val<'b>, ParameterDecoration)>;
