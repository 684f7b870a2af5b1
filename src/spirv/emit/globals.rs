//! Emitting the global variables that the functions use.

use super::Emitter;
use crate::mlir::{Attribute, InsertionPoint, Location};
use crate::spirv::{Composite, Symbol, Ty};
use rustc_hash::FxHashMap;

impl<'c> Emitter<'_, 'c> {
    pub fn globals(&mut self, location: Location<'c>, at: InsertionPoint<'c>) {
        for symbol in std::mem::take(&mut self.addressed) {
            // Without an entry it is a variable of the input.
            let Some(global) = self.module.global(symbol) else { continue };
            let mut attributes = self.parse(&format!("{{{}}}", global.attributes)).entries();
            attributes.push(("type", Attribute::of_type(self.ty(global.pointer))));
            if let Some(words) = &global.initializer {
                let initializer = self.initializer(symbol, self.module.pointee(global.pointer), words, location, at);
                attributes.push(("initializer", initializer));
            }
            self.define("spirv.GlobalVariable", symbol, attributes, location, at);
        }
    }

    /// The dialect takes only a specialization constant as an initializer. These have no id, so no
    /// host can change them.
    fn initializer(
        &mut self,
        owner: Symbol,
        array: Ty,
        words: &[u64],
        location: Location<'c>,
        at: InsertionPoint<'c>,
    ) -> Attribute<'c> {
        let Some(Composite::Array { element, .. }) = self.module.composite(array) else { unreachable!("an array") };
        let stem = format!("{}_initial", self.module.name(owner));
        let mut known = FxHashMap::default();
        let mut constituent = |&bits: &u64| {
            *known.entry(bits).or_insert_with(|| {
                let attributes = vec![("default_value", self.constant(element, &[bits]))];
                self.define("spirv.SpecConstant", self.module.fresh_symbol(&stem), attributes, location, at)
            })
        };
        let constituents: Vec<_> = words.iter().map(&mut constituent).collect();
        let attributes = vec![
            ("type", Attribute::of_type(self.ty(array))),
            ("constituents", Attribute::array(self.context, &constituents)),
        ];
        self.define("spirv.SpecConstantComposite", self.module.fresh_symbol(&stem), attributes, location, at)
    }

    /// Returns a reference to the new symbol.
    fn define(
        &self,
        op: &str,
        symbol: Symbol,
        mut attributes: Vec<(&str, Attribute<'c>)>,
        location: Location<'c>,
        at: InsertionPoint<'c>,
    ) -> Attribute<'c> {
        attributes.push(("sym_name", Attribute::string(self.context, &self.module.name(symbol))));
        self.declaration(self.context.op_name(op), location, &attributes, 0, at);
        self.reference(symbol)
    }
}
