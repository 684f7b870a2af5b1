//! Reading operations, blocks, regions and values.

use crate::handles::{Attribute, Block, Context, Location, Operation, Region, Type, Value};
use crate::raw::{borrow_bytes, checked, printed, string_ref, text_of};
use mlir_sys::*;
use std::borrow::Cow;
use std::ffi::CString;
use std::fmt;
use std::iter::successors;

impl Location<'_> {
    pub fn emit_error(self, message: &str) {
        let message = CString::new(message.replace('\0', "\\00")).expect("NUL was replaced");
        // SAFETY: the location is live and the message ends in NUL.
        unsafe { mlirEmitError(self.raw(), message.as_ptr()) }
    }

    /// Emits the error, if there is one, with all of its causes.
    pub fn report<T>(self, result: Result<T, impl fmt::Display>) -> Option<T> {
        result
            .map_err(|error| self.emit_error(&format!("{error:#}")))
            .ok()
    }

    /// Emits an error, for a function that then gives up.
    pub fn fail<T>(self, message: impl fmt::Display) -> Option<T> {
        self.report(Err(message))
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the location is live, and the callback matches its data.
        f.write_str(&printed(|callback, data| unsafe {
            mlirLocationPrint(self.raw(), callback, data)
        }))
    }
}

impl<'c> Operation<'c> {
    pub fn context(self) -> Context<'c> {
        // SAFETY: the context outlives its ops.
        unsafe { Context::from_raw(mlirOperationGetContext(self.raw())) }
    }

    pub fn name(self) -> Cow<'c, str> {
        // SAFETY: the context owns op names.
        text_of(unsafe { borrow_bytes(mlirIdentifierStr(mlirOperationGetName(self.raw()))) })
    }

    pub fn location(self) -> Location<'c> {
        // SAFETY: the context owns locations.
        unsafe { Location::from_raw(mlirOperationGetLocation(self.raw())) }
    }

    pub fn operand_count(self) -> usize {
        // SAFETY: the op is live.
        unsafe { mlirOperationGetNumOperands(self.raw()) as usize }
    }

    pub fn operand(self, position: usize) -> Value<'c> {
        let position = checked(position, self.operand_count());
        // SAFETY: the position is in range.
        unsafe { Value::from_raw(mlirOperationGetOperand(self.raw(), position)) }
    }

    pub fn operands(self) -> impl ExactSizeIterator<Item = Value<'c>> + Clone {
        // SAFETY: each position is in range, and no editing call removes operands.
        (0..self.operand_count()).map(move |i| unsafe {
            Value::from_raw(mlirOperationGetOperand(self.raw(), i as isize))
        })
    }

    /// The operands of one variadic group, for ops with `operandSegmentSizes`.
    pub fn operand_group(self, group: usize) -> Vec<Value<'c>> {
        let sizes = self.integers("operandSegmentSizes");
        let start = sizes[..group].iter().sum::<i64>() as usize;
        (start..start + sizes[group] as usize)
            .map(|i| self.operand(i))
            .collect()
    }

    pub fn result_count(self) -> usize {
        // SAFETY: the op is live.
        unsafe { mlirOperationGetNumResults(self.raw()) as usize }
    }

    pub fn result(self, position: usize) -> Value<'c> {
        let position = checked(position, self.result_count());
        // SAFETY: the position is in range.
        unsafe { Value::from_raw(mlirOperationGetResult(self.raw(), position)) }
    }

    pub fn results(self) -> impl ExactSizeIterator<Item = Value<'c>> + Clone {
        // SAFETY: each position is in range.
        (0..self.result_count()).map(move |i| unsafe {
            Value::from_raw(mlirOperationGetResult(self.raw(), i as isize))
        })
    }

    pub fn region_count(self) -> usize {
        // SAFETY: the op is live.
        unsafe { mlirOperationGetNumRegions(self.raw()) as usize }
    }

    pub fn region(self, position: usize) -> Region<'c> {
        let position = checked(position, self.region_count());
        // SAFETY: the position is in range.
        unsafe { Region::from_raw(mlirOperationGetRegion(self.raw(), position)) }
    }

    pub fn regions(self) -> impl ExactSizeIterator<Item = Region<'c>> {
        (0..self.region_count()).map(move |i| self.region(i))
    }

    /// The entry block of a region that has one.
    pub fn body(self, region: usize) -> Block<'c> {
        self.region(region).entry().expect("the region has a block")
    }

    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'c>> {
        // SAFETY: the op is live.
        let count = unsafe { mlirOperationGetNumSuccessors(self.raw()) };
        // SAFETY: each position is in range.
        (0..count)
            .map(move |i| unsafe { Block::from_raw(mlirOperationGetSuccessor(self.raw(), i)) })
    }

    /// An inherent or discardable attribute.
    pub fn attribute(self, name: &str) -> Option<Attribute<'c>> {
        // SAFETY: the context owns attributes; the name is only read.
        unsafe {
            Attribute::try_from_raw(mlirOperationGetAttributeByName(
                self.raw(),
                string_ref(name),
            ))
        }
    }

    /// Those whose names are UTF-8.
    pub fn discardable_attributes(self) -> impl Iterator<Item = (&'c str, Attribute<'c>)> {
        // SAFETY: the op is live.
        let count = unsafe { mlirOperationGetNumDiscardableAttributes(self.raw()) };
        // SAFETY: each position is in range; the context owns names and attributes.
        (0..count).filter_map(move |i| unsafe {
            Attribute::from_named(mlirOperationGetDiscardableAttribute(self.raw(), i))
        })
    }

    /// An attribute that the op's verifier guarantees.
    pub fn required(self, name: &str) -> Attribute<'c> {
        self.attribute(name)
            .unwrap_or_else(|| panic!("'{}' has no '{name}'", self.name()))
    }

    /// The integers of an array attribute; none when it is absent.
    pub fn integers(self, name: &str) -> Vec<i64> {
        self.attribute(name)
            .map_or_else(Vec::new, Attribute::integers)
    }

    pub fn parent(self) -> Option<Operation<'c>> {
        // SAFETY: an op's parent outlives it.
        unsafe { Operation::try_from_raw(mlirOperationGetParentOperation(self.raw())) }
    }

    pub fn block(self) -> Option<Block<'c>> {
        // SAFETY: an op's block outlives it.
        unsafe { Block::try_from_raw(mlirOperationGetBlock(self.raw())) }
    }

    pub fn next(self) -> Option<Operation<'c>> {
        self.block()?;
        // SAFETY: the op is in a block.
        unsafe { Operation::try_from_raw(mlirOperationGetNextInBlock(self.raw())) }
    }

    /// Visits every op nested in this one, in the order of the source, without recursion.
    pub fn walk(self, mut visit: impl FnMut(Operation<'c>)) {
        let mut pending = smallvec::SmallVec::<Operation, 8>::new();
        let enter = |op: Self, pending: &mut smallvec::SmallVec<_, 8>| {
            let outer = pending.len();
            pending.extend(
                op.regions()
                    .flat_map(Region::blocks)
                    .filter_map(Block::first),
            );
            pending[outer..].reverse();
        };
        enter(self, &mut pending);
        while let Some(op) = pending.pop() {
            if let Some(next) = op.next() {
                pending.push(next);
            }
            visit(op);
            if op.region_count() > 0 {
                enter(op, &mut pending);
            }
        }
    }
}

impl<'c> Region<'c> {
    pub fn entry(self) -> Option<Block<'c>> {
        // SAFETY: a region owns its blocks.
        unsafe { Block::try_from_raw(mlirRegionGetFirstBlock(self.raw())) }
    }

    /// The blocks in order. The block just returned may be moved or retired.
    pub fn blocks(self) -> impl Iterator<Item = Block<'c>> {
        successors(self.entry(), |block| block.next())
    }
}

impl<'c> Block<'c> {
    pub fn parent(self) -> Operation<'c> {
        // SAFETY: every block that a handle reaches is in an op, which outlives it.
        unsafe { Operation::from_raw(mlirBlockGetParentOperation(self.raw())) }
    }
    pub fn next(self) -> Option<Block<'c>> {
        // SAFETY: every block that a handle reaches is in a region.
        unsafe { Block::try_from_raw(mlirBlockGetNextInRegion(self.raw())) }
    }

    pub fn first(self) -> Option<Operation<'c>> {
        // SAFETY: a block owns its ops.
        unsafe { Operation::try_from_raw(mlirBlockGetFirstOperation(self.raw())) }
    }

    /// The ops in order. The op just returned may be moved or retired.
    pub fn operations(self) -> impl Iterator<Item = Operation<'c>> {
        successors(self.first(), |op| op.next())
    }

    pub fn terminator(self) -> Option<Operation<'c>> {
        // SAFETY: a block owns its ops.
        unsafe { Operation::try_from_raw(mlirBlockGetTerminator(self.raw())) }
    }

    pub fn argument_count(self) -> usize {
        // SAFETY: the block is live.
        unsafe { mlirBlockGetNumArguments(self.raw()) as usize }
    }

    pub fn argument(self, position: usize) -> Value<'c> {
        let position = checked(position, self.argument_count());
        // SAFETY: the position is in range.
        unsafe { Value::from_raw(mlirBlockGetArgument(self.raw(), position)) }
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'c>> + Clone {
        (0..self.argument_count()).map(move |i| self.argument(i))
    }
}

impl<'c> Value<'c> {
    pub fn ty(self) -> Type<'c> {
        // SAFETY: the context owns types.
        unsafe { Type::from_raw(mlirValueGetType(self.raw())) }
    }

    pub fn location(self) -> Location<'c> {
        // SAFETY: the context owns locations.
        unsafe { Location::from_raw(mlirValueGetLocation(self.raw())) }
    }

    pub fn defining_op(self) -> Option<Operation<'c>> {
        // SAFETY: only results are asked for their owner, which outlives them.
        unsafe {
            mlirValueIsAOpResult(self.raw())
                .then(|| Operation::from_raw(mlirOpResultGetOwner(self.raw())))
        }
    }

    pub fn is_used(self) -> bool {
        // SAFETY: the value is live.
        unsafe { !mlirValueGetFirstUse(self.raw()).ptr.is_null() }
    }

    pub fn has_one_use(self) -> bool {
        // SAFETY: the value is live, and it has a first use.
        self.is_used()
            && unsafe {
                mlirOpOperandGetNextUse(mlirValueGetFirstUse(self.raw()))
                    .ptr
                    .is_null()
            }
    }
}
