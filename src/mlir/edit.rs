//! Changing IR.

use super::bridge::{addresses, ffi};
use super::{Attribute, Block, Location, OpName, Operation, Region, Type, Value, checked, string_ref};
use mlir_sys::*;
use std::cell::RefCell;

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
        op.next().map_or_else(|| Self::EndOf(op.block().expect("the op is in a block")), Self::Before)
    }

    fn block(self) -> Block<'c> {
        match self {
            Self::EndOf(block) => block,
            Self::Before(op) => op.block().expect("the op is in a block"),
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

/// The right to change the IR under one op.
#[derive(Default)]
pub struct Editor<'c> {
    retired: RefCell<Vec<Operation<'c>>>,
    retired_bodies: RefCell<Vec<Region<'c>>>,
}

impl<'c> Editor<'c> {
    /// Runs `edit` with handles that cannot outlive the ops that it retires.
    pub fn scope<R>(root: Operation<'_>, edit: impl for<'s> FnOnce(&Editor<'s>, Operation<'s>) -> R) -> R {
        let editor = Editor::default();
        let result = edit(&editor, root);
        editor.destroy_retired();
        result
    }

    /// After a panic a retired op may still have users, so this is not `Drop`.
    pub(super) fn destroy_retired(self) {
        let _span = tracing::debug_span!("free").entered();
        // SAFETY: each body is detached, and nothing outside a function uses its values.
        self.retired_bodies.into_inner().into_iter().for_each(|body| unsafe { mlirRegionDestroy(body.raw()) });
        // SAFETY: each op is detached, and its users were retired before it.
        self.retired.into_inner().into_iter().for_each(|op| unsafe { mlirOperationDestroy(op.raw()) });
    }

    pub fn create(&self, op: &NewOp<'_, 'c>, at: InsertionPoint<'c>) -> Operation<'c> {
        assert!(op.attributes.is_dictionary());
        let before = match at {
            InsertionPoint::EndOf(_) => 0,
            InsertionPoint::Before(op) => op.address(),
        };
        // SAFETY: every handle is live, and `before` is in the block, which takes the new op.
        unsafe {
            let (operands, results, successors) =
                (addresses(op.operands), addresses(op.results), addresses(op.successors));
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

    pub fn add_argument(&self, block: Block<'c>, ty: Type<'c>, location: Location<'c>) -> Value<'c> {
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
        unsafe { mlirOperationSetOperand(op.raw(), checked(position, op.operand_count()), value.raw()) }
    }

    pub fn replace_uses(&self, old: Value<'c>, new: Value<'c>) {
        // SAFETY: both values are live.
        unsafe { mlirValueReplaceAllUsesOfWith(old.raw(), new.raw()) }
    }

    /// Moves an op that is in a block, and not around `to`.
    pub fn move_op(&self, op: Operation<'c>, to: InsertionPoint<'c>) {
        assert!(op.block().is_some());
        // SAFETY: the op is in a block, and is inserted again at once.
        unsafe {
            mlirOperationRemoveFromParent(op.raw());
            insert(op.raw(), to);
        }
    }

    /// A deep copy, whose operands are those of the original.
    pub fn copy_op(&self, op: Operation<'c>, to: InsertionPoint<'c>) -> Operation<'c> {
        // SAFETY: a clone is in no block.
        unsafe {
            let copy = mlirOperationClone(op.raw());
            insert(copy, to);
            Operation::from_raw(copy)
        }
    }

    /// Like [`Self::retire`], for all that is inside a function.
    pub fn retire_body(&self, function: Operation<'c>) {
        // SAFETY: the new region takes the blocks, and `retired_bodies` owns it from here on.
        self.retired_bodies.borrow_mut().push(unsafe {
            let body = mlirRegionCreate();
            mlirRegionTakeBody(body, function.region(0).raw());
            Region::from_raw(body)
        });
    }

    /// Takes an op out of the IR. It stays readable until the scope ends, and is then destroyed, in
    /// the order of these calls: retire users before what they use.
    pub fn retire(&self, op: Operation<'c>) {
        assert!(op.block().is_some(), "an op is retired once");
        // SAFETY: the op is in a block; `retired` owns it from here on.
        unsafe { mlirOperationRemoveFromParent(op.raw()) }
        self.retired.borrow_mut().push(op);
    }
}

/// # Safety
/// `op` is in no block.
unsafe fn insert(op: MlirOperation, at: InsertionPoint<'_>) {
    // SAFETY: the block takes the op.
    unsafe {
        match at {
            InsertionPoint::EndOf(block) => mlirBlockAppendOwnedOperation(block.raw(), op),
            InsertionPoint::Before(next) => mlirBlockInsertOwnedOperationBefore(at.block().raw(), next.raw(), op),
        }
    }
}
