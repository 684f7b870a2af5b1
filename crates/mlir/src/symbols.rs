//! The symbols of a module, and what a function says of itself.

use crate::handles::{Attribute, Context, Operation, Type};
use crate::spirv::{EntryPointAbi, InterfaceAbi};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";

pub struct Symbols<'c> {
    context: Context<'c>,
    ops: FxHashMap<Attribute<'c>, Operation<'c>>,
    claimed: FxHashSet<Attribute<'c>>,
}

impl<'c> Symbols<'c> {
    pub fn of(module: Operation<'c>) -> Self {
        let ops = module
            .children()
            .filter_map(|op| Some((op.attribute("sym_name")?, op)))
            .collect();
        Self {
            context: module.context(),
            ops,
            claimed: FxHashSet::default(),
        }
    }

    /// The op that has the outermost name of a symbol reference.
    pub fn find(&self, reference: Attribute<'c>) -> Option<Operation<'c>> {
        self.ops.get(&reference.referenced_name()?).copied()
    }

    pub fn named(&self, name: &str) -> Option<Operation<'c>> {
        self.ops
            .get(&Attribute::string(self.context, name))
            .copied()
    }

    /// `wanted`, with underscores added until it is new.
    pub fn claim(&mut self, wanted: String) -> Attribute<'c> {
        let name = Attribute::string(self.context, &wanted);
        if !self.ops.contains_key(&name) && self.claimed.insert(name) {
            name
        } else {
            self.claim(wanted + "_")
        }
    }

    /// The functions and globals that `user` refers to, directly or not.
    pub fn reached_from(&self, user: Operation<'c>) -> Vec<Operation<'c>> {
        let (mut reached, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![user]);
        while let Some(next) = pending.pop() {
            next.walk(|op| {
                let references = ["callee", "name", "value", "variable"]
                    .into_iter()
                    .filter_map(|name| op.attribute(name));
                for symbol in references
                    .filter_map(|reference| self.find(reference))
                    .filter(|&op| seen.insert(op))
                {
                    reached.push(symbol);
                    pending.push(symbol);
                }
            });
        }
        reached
    }
}

impl<'c> Operation<'c> {
    pub fn symbol_name(self) -> Option<Cow<'c, str>> {
        self.attribute("sym_name")?.as_string()
    }

    /// The types of a function's arguments and results; none for another op.
    pub fn signature(self) -> (Vec<Type<'c>>, Vec<Type<'c>>) {
        self.attribute("function_type")
            .and_then(Attribute::as_type)
            .and_then(Type::signature)
            .unwrap_or_default()
    }

    /// Whether this is a function that a host launches, and is not converted yet.
    pub fn is_kernel(self) -> bool {
        self.attribute("gpu.kernel")
            .or_else(|| self.attribute(ENTRY_POINT_ABI))
            .is_some()
            && self.name() != "spirv.func"
    }

    pub fn entry_point_abi(self) -> Option<EntryPointAbi> {
        self.attribute(ENTRY_POINT_ABI)?.as_entry_point_abi()
    }

    /// The binding that a function states for each of its arguments. The list may end early.
    pub fn interface_abis(self) -> Vec<Option<InterfaceAbi>> {
        let dictionaries = self
            .attribute("arg_attrs")
            .map_or_else(Vec::new, Attribute::elements);
        let stated = |dictionary: Attribute| {
            dictionary
                .entries()
                .into_iter()
                .find_map(|(_, it)| it.as_interface_abi())
        };
        dictionaries.into_iter().map(stated).collect()
    }

    /// Whether a function has blocks, and is not only declared.
    pub fn has_body(self) -> bool {
        self.region(0).entry().is_some()
    }
}
