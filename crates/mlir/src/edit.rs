//! Changing IR.

use crate::bridge::{addresses, ffi};
use crate::handles::{Attribute, Block, Location, OpName, Operation, Region, Type, Value};
use crate::raw::{checked, string_ref};
use mlir_sys::*;
use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};

/// Where a new op goes.
#[derive(Clone, Copy)]
pub enum InsertionPoint<'c> {
    EndOf(Block<'c>),
    Before(Operation<'c>),
}

impl<'c> InsertionPoint<'c> {
    pub fn start_of(block: Block<'c>) -> Self {
        block.first().map_or(Self::EndOf(block), Self::Before)
    }

    pub fn after(op: Operation<'c>) -> Self {
        op.next().map_or_else(
            || Self::EndOf(op.block().expect("the op is in a block")),
            Self::Before,
        )
    }

    fn block(self) -> Block<'c> {
        match self {
            Self::EndOf(block) => block,
            Self::Before(op) => op.block().expect("the op is in a block"),
        }
    }

    /// # Safety
    /// `op` is in no block, and nothing else owns it.
    pub(crate) unsafe fn insert(self, op: MlirOperation) {
        // SAFETY: the block takes the op.
        unsafe {
            match self {
                Self::EndOf(block) => mlirBlockAppendOwnedOperation(block.raw(), op),
                Self::Before(next) => {
                    mlirBlockInsertOwnedOperationBefore(self.block().raw(), next.raw(), op)
                }
            }
        }
    }
}

pub struct NewOp<'a, 'c> {
    pub name: OpName<'c>,
    pub location: Location<'c>,
    pub operands: &'a [Value<'c>],
    pub results: &'a [Type<'c>],
    /// A dictionary of inherent and discardable attributes.
    pub attributes: Attribute<'c>,
    pub successors: &'a [Block<'c>],
    pub regions: usize,
}

/// Changes the IR under one op, for the time of a [`Root::edit`](crate::Root::edit). It frees nothing.
pub struct Editor<'c> {
    pub(crate) root: Operation<'c>,
    retired: RefCell<Vec<Operation<'c>>>,
    /// The region of a retired op, which takes retired blocks.
    pub(crate) bin: OnceCell<Region<'c>>,
}

impl<'c> Editor<'c> {
    pub(crate) fn new(root: Operation<'c>) -> Self {
        Self {
            root,
            retired: RefCell::default(),
            bin: OnceCell::new(),
        }
    }

    /// An op that the remaining IR still uses is leaked instead, and so is every op after a panic.
    ///
    /// # Safety
    /// No handle to a retired op is used afterwards.
    pub(crate) unsafe fn destroy_retired(self) {
        let _span = tracing::debug_span!("free").entered();
        // SAFETY: each op is detached, and is listed once.
        unsafe { ffi::destroy_ops(addresses(&self.retired.into_inner())) }
    }

    /// Panics for an op around or beside the root, which others may hold handles to.
    pub(crate) fn check_encloses(&self, op: Operation<'c>) {
        let mut outermost = op;
        while outermost != self.root {
            match outermost.parent() {
                Some(parent) => outermost = parent,
                // Any other tree that a handle can reach has been retired by this editor.
                None => {
                    let around_root =
                        std::iter::successors(Some(self.root), |op| op.parent()).last();
                    return assert!(
                        Some(outermost) != around_root,
                        "'{}' is outside the edited op",
                        op.name()
                    );
                }
            }
        }
    }

    /// The caller takes over the op.
    pub(crate) fn detach(&self, op: Operation<'c>) {
        assert!(op != self.root, "an edit cannot remove its own root");
        self.check_encloses(op.parent().expect("an op is retired once"));
        // SAFETY: the op is in a block.
        unsafe { mlirOperationRemoveFromParent(op.raw()) }
    }

    pub fn create(&self, op: &NewOp<'_, 'c>, at: InsertionPoint<'c>) -> Operation<'c> {
        assert!(op.attributes.is_dictionary());
        let before = match at {
            InsertionPoint::EndOf(_) => 0,
            InsertionPoint::Before(op) => op.address(),
        };
        // SAFETY: every handle is live, and `before` is in the block, which takes the new op.
        unsafe {
            let (operands, results, successors) = (
                addresses(op.operands),
                addresses(op.results),
                addresses(op.successors),
            );
            let (location, attributes) = (op.location.address(), op.attributes.address());
            let created = ffi::create_op(
                op.name.0,
                location,
                operands,
                results,
                attributes,
                successors,
                op.regions,
                at.block().address(),
                before,
            );
            Operation::from_address(created).expect("a new op")
        }
    }

    pub fn append_block(&self, region: Region<'c>) -> Block<'c> {
        // SAFETY: the block has no arguments to read, and the region takes it.
        unsafe {
            let block = mlirBlockCreate(0, std::ptr::null(), std::ptr::null());
            mlirRegionAppendOwnedBlock(region.raw(), block);
            Block::from_raw(block)
        }
    }

    pub fn add_argument(
        &self,
        block: Block<'c>,
        ty: Type<'c>,
        location: Location<'c>,
    ) -> Value<'c> {
        // SAFETY: the block owns the new argument.
        unsafe { Value::from_raw(mlirBlockAddArgument(block.raw(), ty.raw(), location.raw())) }
    }

    pub fn set_attribute(&self, op: Operation<'c>, name: &str, value: Attribute<'c>) {
        // SAFETY: the name is copied into the context.
        unsafe { mlirOperationSetAttributeByName(op.raw(), string_ref(name), value.raw()) }
    }

    pub fn remove_attribute(&self, op: Operation<'c>, name: &str) {
        // SAFETY: the op is live; the name is only read.
        unsafe { mlirOperationRemoveAttributeByName(op.raw(), string_ref(name)) };
    }

    pub fn set_operand(&self, op: Operation<'c>, position: usize, value: Value<'c>) {
        // SAFETY: the position is in range.
        unsafe {
            mlirOperationSetOperand(op.raw(), checked(position, op.operand_count()), value.raw())
        }
    }

    pub fn replace_uses(&self, old: Value<'c>, new: Value<'c>) {
        // SAFETY: both values are live.
        unsafe { mlirValueReplaceAllUsesOfWith(old.raw(), new.raw()) }
    }

    /// Moves an op that is in a block, and not around `to`.
    pub fn move_op(&self, op: Operation<'c>, to: InsertionPoint<'c>) {
        self.detach(op);
        // SAFETY: the op is in no block now.
        unsafe { to.insert(op.raw()) }
    }

    /// A deep copy, whose operands are those of the original.
    pub fn copy_op(&self, op: Operation<'c>, to: InsertionPoint<'c>) -> Operation<'c> {
        // SAFETY: a clone is in no block.
        unsafe {
            let copy = mlirOperationClone(op.raw());
            to.insert(copy);
            Operation::from_raw(copy)
        }
    }

    /// Takes an op out of the IR. It stays readable until the edit ends, and is then destroyed. That is
    /// quickest if users are retired before what they use.
    pub fn retire(&self, op: Operation<'c>) {
        self.detach(op);
        self.retired.borrow_mut().push(op);
    }

    /// Whether `op` comes before `other`, in the same block. That may number the block's ops, which is a change.
    pub fn precedes(&self, op: Operation<'c>, other: Operation<'c>) -> bool {
        // SAFETY: both ops are in one block.
        op.block().is_some()
            && op.block() == other.block()
            && unsafe { mlirOperationIsBeforeInBlock(op.raw(), other.raw()) }
    }

    /// The results that MLIR's folder computes from constants of the operands' types. It may change the op.
    pub fn fold(
        &self,
        op: Operation<'c>,
        operands: &[Attribute<'c>],
    ) -> Option<SmallVec<Attribute<'c>, 2>> {
        assert_eq!(operands.len(), op.operand_count());
        let mut results: SmallVec<usize, 2> = smallvec::from_elem(0, op.result_count());
        // SAFETY: there is a constant for each operand; the context owns the results.
        unsafe {
            let folded = ffi::fold_to_constants(op.address(), addresses(operands), &mut results);
            folded.then(|| {
                results
                    .iter()
                    .map(|&result| Attribute::from_address(result))
                    .collect()
            })?
        }
    }
}
