//! Changing IR, and the other calls that go through the shim.

use super::{Attribute, Block, Context, Location, Operation, Region, Type, TypeKind, Value, checked, string_ref};

use mlir_sys::*;
use smallvec::{SmallVec, smallvec};
use std::cell::RefCell;
use std::marker::PhantomData;

pub use bridge::TargetFacts;

#[allow(clippy::too_many_arguments)]
#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    /// What a `spirv.target_env` says.
    #[derive(Clone, Default)]
    struct TargetFacts {
        /// The `x` of SPIR-V 1.x.
        minor_version: u32,
        /// Capabilities and extensions, implied ones included.
        features: Vec<String>,
        subgroup_size: u32,
        max_workgroup_bytes: u32,
        max_workgroup_invocations: u32,
    }

    unsafe extern "C++" {
        include!("Edit.h");

        unsafe fn lookup_op_name(context: usize, name: &str) -> usize;
        unsafe fn op_name_of(op: usize) -> usize;
        unsafe fn attribute_dictionary(op: usize) -> usize;
        unsafe fn create_op(
            name: usize,
            location: usize,
            operands: &[usize],
            types: &[usize],
            attributes: usize,
            successors: &[usize],
            regions: usize,
            block: usize,
            before: usize,
        ) -> usize;
        unsafe fn fold_to_constants(op: usize, operands: &[usize], results: &mut [usize]) -> bool;
        unsafe fn read_constant_words(attribute: usize, words: &mut Vec<u64>) -> bool;
        unsafe fn constant_from_words(ty: usize, words: &[u64]) -> usize;
        unsafe fn registered_op_names(context: usize, dialect: &str) -> Vec<String>;
        unsafe fn run_in_parallel(context: usize, count: usize, task: fn(usize, usize), data: usize);
        unsafe fn read_target_env(attribute: usize, facts: &mut TargetFacts) -> bool;
    }
}

/// # Safety
/// `T` is a handle.
unsafe fn addresses<T>(handles: &[T]) -> &[usize] {
    // SAFETY: a handle is one transparent pointer.
    unsafe { std::slice::from_raw_parts(handles.as_ptr().cast(), handles.len()) }
}

/// An interned op name: cheap to compare, and no lookup when an op is created.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpName<'c>(usize, PhantomData<&'c ()>);

impl<'c> Context<'c> {
    /// Panics unless a loaded dialect registers the name.
    pub fn op_name(self, name: &str) -> OpName<'c> {
        // SAFETY: the context is live.
        let address = unsafe { bridge::lookup_op_name(self.address(), name) };
        assert!(address != 0, "'{name}' is not registered");
        OpName(address, PhantomData)
    }

    /// Calls `task` with each number below `count`, on this thread and those of the pool.
    pub(super) fn for_each_index(self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        // SAFETY: `data` is the address of `task`, which outlives the call below.
        let call = |data: usize, index| unsafe { (*(data as *const &(dyn Fn(usize) + Sync)))(index) };
        // SAFETY: the context is live, and the call returns once every task has.
        unsafe { bridge::run_in_parallel(self.address(), count, call, &raw const task as usize) };
    }

    /// Loads the dialect and lists its ops.
    pub fn op_names_of(self, dialect: &str) -> Vec<String> {
        // SAFETY: the context is live.
        unsafe { bridge::registered_op_names(self.address(), dialect) }
    }
}

impl<'c> Operation<'c> {
    pub fn op_name(self) -> OpName<'c> {
        // SAFETY: the op is live.
        OpName(unsafe { bridge::op_name_of(self.address()) }, PhantomData)
    }

    /// Inherent and discardable attributes in one dictionary.
    pub fn attributes(self) -> Attribute<'c> {
        // SAFETY: the op is live; the context owns the dictionary.
        unsafe { Attribute::from_address(bridge::attribute_dictionary(self.address())) }.expect("a dictionary")
    }

    /// The results that MLIR's folder computes from constants of the operands' types.
    pub fn fold(self, operands: &[Attribute<'c>]) -> Option<SmallVec<[Attribute<'c>; 2]>> {
        assert_eq!(operands.len(), self.operand_count());
        let mut results: SmallVec<[usize; 2]> = smallvec![0; self.result_count()];
        // SAFETY: there is a constant for each operand; the context owns the results.
        unsafe {
            let folded = bridge::fold_to_constants(self.address(), addresses(operands), &mut results);
            folded.then(|| results.iter().map(|&result| Attribute::from_address(result)).collect())?
        }
    }
}

impl<'c> Attribute<'c> {
    /// Appends the bits of each number in a constant, low word first. A splat gives one element.
    pub fn read_words(self, words: &mut Vec<u64>) -> bool {
        // SAFETY: the attribute is live.
        unsafe { bridge::read_constant_words(self.address(), words) }
    }

    /// The inverse of [`Self::read_words`], for integers, floats and vectors of them.
    pub fn from_words(ty: Type<'c>, words: &[u64]) -> Self {
        let (lanes, element) = match ty.kind() {
            TypeKind::Vector { shape, element, .. } | TypeKind::Tensor { shape, element } => {
                (shape.iter().flatten().product::<i64>() as usize, element)
            }
            _ => (1, ty),
        };
        let step = match element.kind() {
            TypeKind::Integer { width, .. } => width.div_ceil(64) as usize,
            // SAFETY: this is a float type.
            TypeKind::Float => unsafe { mlirFloatTypeGetWidth(element.raw()) }.div_ceil(64) as usize,
            TypeKind::Index => 1,
            _ => panic!("{ty} has no constants"),
        };
        assert!(step > 0 && [step, step * lanes].contains(&words.len()), "the words do not fill {ty}");
        // SAFETY: the words fill one lane or all of them; the context owns the result.
        unsafe { Self::from_address(bridge::constant_from_words(ty.address(), words)) }.expect("a constant")
    }

    pub fn as_target_env(self) -> Option<TargetFacts> {
        let mut facts = TargetFacts::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_target_env(self.address(), &mut facts) }.then_some(facts)
    }
}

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
            let created = bridge::create_op(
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
