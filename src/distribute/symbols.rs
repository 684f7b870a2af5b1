//! The functions and globals of a module, and which of them a function needs.

use super::copy::each_op;
use crate::mlir::{Attribute, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Symbols<'c>(FxHashMap<Attribute<'c>, Operation<'c>>);

impl<'c> Symbols<'c> {
    pub fn of(module: Operation<'c>) -> Self {
        Self(module.body(0).operations().filter_map(|op| Some((op.attribute("sym_name")?, op))).collect())
    }

    pub fn find(&self, reference: Attribute<'c>) -> Option<Operation<'c>> {
        self.0.get(&reference.referenced_name()?).copied()
    }

    /// All that `user` refers to, directly or not.
    pub fn reached_from(&self, user: Operation<'c>) -> Vec<Operation<'c>> {
        let (mut reached, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![user]);
        while let Some(next) = pending.pop() {
            each_op(next, |op| {
                let references = ["callee", "name", "value"].into_iter().filter_map(|name| op.attribute(name));
                for symbol in references.filter_map(|reference| self.find(reference)).filter(|&op| seen.insert(op)) {
                    reached.push(symbol);
                    pending.push(symbol);
                }
            });
        }
        reached
    }
}

/// `wanted`, with underscores added until no symbol of `module` has that name.
pub fn unused_name<'c>(module: Operation<'c>, mut wanted: String) -> Attribute<'c> {
    while module.body(0).operations().any(|op| op.symbol_name().is_some_and(|name| name == wanted)) {
        wanted.push('_');
    }
    Attribute::string(module.context(), &wanted)
}
