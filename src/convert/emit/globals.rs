//! Emitting the global variables that the functions use.

use super::emitter::Emitter;
use rustc_hash::FxHashMap;
use spirv::Decoration;
use spirvify_ir::{Composite, Global, Symbol, Ty};
use spirvify_mlir::{Attribute, Inserter, InsertionPoint, Location};

impl<'c> Emitter<'_, 'c> {
    pub fn globals(&mut self, location: Location<'c>, at: InsertionPoint<'c>) {
        for symbol in std::mem::take(&mut self.addressed) {
            let global = self.module.global(symbol);
            let mut attributes = self.decorations(&global);
            attributes.push(("type", Attribute::of_type(self.ty(global.pointer))));
            if let Some(words) = &global.initializer {
                let initializer = self.initializer(
                    symbol,
                    self.module.pointee(global.pointer),
                    words,
                    location,
                    at,
                );
                attributes.push(("initializer", initializer));
            }
            self.define("spirv.GlobalVariable", symbol, attributes, location, at);
        }
    }

    fn decorations(&self, global: &Global) -> Vec<(&'static str, Attribute<'c>)> {
        let mut attributes = Vec::new();
        if let Some([set, binding]) = global.binding {
            attributes.extend([
                ("descriptor_set", self.integer(set)),
                ("binding", self.integer(binding)),
            ]);
        }
        if let Some(built_in) = global.built_in {
            attributes.push((
                "built_in",
                Attribute::string(self.context, &format!("{built_in:?}")),
            ));
        }
        for decoration in &global.decorations {
            let name = match decoration {
                Decoration::Aliased => "aliased",
                Decoration::Constant => "Constant",
                Decoration::NonWritable => "non_writable",
                other => unreachable!("no global is {other:?}"),
            };
            attributes.push((name, Attribute::unit(self.context)));
        }
        attributes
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
        let Some(Composite::Array { element, .. }) = self.module.composite(array) else {
            unreachable!("an array")
        };
        let stem = format!("{}_initial", self.module.name(owner));
        let mut known = FxHashMap::default();
        let mut constituent = |&bits: &u64| {
            *known.entry(bits).or_insert_with(|| {
                let attributes = vec![("default_value", self.constant(element, &[bits]))];
                self.define(
                    "spirv.SpecConstant",
                    self.module.fresh_symbol(&stem),
                    attributes,
                    location,
                    at,
                )
            })
        };
        let constituents: Vec<_> = words.iter().map(&mut constituent).collect();
        let attributes = vec![
            ("type", Attribute::of_type(self.ty(array))),
            (
                "constituents",
                Attribute::array(self.context, &constituents),
            ),
        ];
        self.define(
            "spirv.SpecConstantComposite",
            self.module.fresh_symbol(&stem),
            attributes,
            location,
            at,
        )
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
        attributes.push(("sym_name", self.symbol_name(symbol)));
        Inserter {
            editor: self.editor,
            location,
            at,
        }
        .op(op, &[], &attributes);
        self.symbol_name(symbol).symbol_reference()
    }
}
