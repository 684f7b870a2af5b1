//! Finding ops, and following uses: of values, of blocks and of symbols.

use crate::handles::{Attribute, Block, Operation, Region, Value};
use mlir_sys::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

impl<'c> Value<'c> {
    /// The block of an argument, or of the op that has this result.
    pub fn block(self) -> Block<'c> {
        match self.defining_op() {
            Some(op) => op.block().expect("the op is in a block"),
            // SAFETY: a value without a defining op is an argument, which its block owns.
            None => unsafe { Block::from_raw(mlirBlockArgumentGetOwner(self.raw())) },
        }
    }

    /// The op of each use.
    pub fn users(self) -> SmallVec<Operation<'c>, 4> {
        let mut users = SmallVec::new();
        // SAFETY: the value is live, and its list of uses does not change while it is read.
        unsafe {
            let mut operand = mlirValueGetFirstUse(self.raw());
            while !operand.ptr.is_null() {
                users.push(Operation::from_raw(mlirOpOperandGetOwner(operand)));
                operand = mlirOpOperandGetNextUse(operand);
            }
        }
        users
    }
}

impl<'c> Operation<'c> {
    /// The ops directly in this one's regions, in order.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.regions()
            .flat_map(Region::blocks)
            .flat_map(Block::operations)
    }

    pub fn children_named(self, name: &str) -> Vec<Self> {
        self.children().filter(|op| op.name() == name).collect()
    }

    /// This op and the modules in it, at any depth, outer ones first. It does not look inside functions.
    pub fn modules(self) -> Vec<Self> {
        let inner = self.children().filter(|op| op.name().ends_with(".module"));
        [self]
            .into_iter()
            .chain(inner.flat_map(Self::modules))
            .collect()
    }

    pub fn modules_named(self, name: &str) -> Vec<Self> {
        self.modules()
            .into_iter()
            .filter(|op| op.name() == name)
            .collect()
    }

    /// Visits this op, and then all in it.
    pub fn visit(self, mut visit: impl FnMut(Self)) {
        visit(self);
        self.walk(visit);
    }

    /// Those of this op and of all in it that pass the test, in order.
    pub fn find_all(self, test: impl Fn(Self) -> bool) -> Vec<Self> {
        let mut found = Vec::new();
        self.visit(|op| found.extend(test(op).then_some(op)));
        found
    }

    /// Whether this op or any in it passes the test.
    pub fn contains(self, mut test: impl FnMut(Self) -> bool) -> bool {
        let mut found = test(self);
        self.walk(|op| found = found || test(op));
        found
    }
}

impl<'c> Region<'c> {
    /// Each block after those that dominate it; unreachable ones last.
    pub fn blocks_by_dominance(self) -> Vec<Block<'c>> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        for start in self.blocks() {
            let mut pending = vec![start];
            while let Some(block) = pending.pop() {
                if seen.insert(block) {
                    order.push(block);
                    pending.extend(
                        block
                            .terminator()
                            .into_iter()
                            .flat_map(Operation::successors),
                    );
                }
            }
        }
        order
    }
}

impl Attribute<'_> {
    /// The innermost name in a symbol reference, as a string attribute.
    pub fn leaf_name(self) -> Option<Self> {
        // SAFETY: only a symbol reference is read as one; the context owns the name.
        unsafe {
            mlirAttributeIsASymbolRef(self.raw()).then(|| {
                let name = mlirSymbolRefAttrGetLeafReference(self.raw());
                Self::from_raw(mlirStringAttrGet(mlirAttributeGetContext(self.raw()), name))
            })
        }
    }

    /// Visits the innermost name of each symbol reference in an attribute, an array or a dictionary.
    pub fn visit_referenced_names(self, visit: &mut impl FnMut(Self)) {
        self.leaf_name().into_iter().for_each(&mut *visit);
        let values = self.entries().into_iter().map(|(_, value)| value);
        values
            .chain(self.elements())
            .for_each(|inner| inner.visit_referenced_names(visit));
    }
}
