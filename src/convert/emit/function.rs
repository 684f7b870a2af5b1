//! Making the `spirv.func` for one version of a function, and for each routine.

use super::emitter::Emitter;
use spirv::{Decoration, FunctionControl};
use spirvify_ir::{Function, Symbol, Ty};
use spirvify_mlir::{
    Attribute, ENTRY_POINT_ABI, Id, InsertionPoint, InterfaceAbi, Location, NewOp, Operation,
    SavedLocations, Type,
};

/// Discardable attributes that say nothing of the `spirv.func`.
const CONSUMED_ATTRIBUTES: &[&str] = &[
    "gpu.kernel",
    "llvm.emit_c_interface",
    "sym_name",
    "workgroup_attributions",
];
const KEPT_BY_SPIRV_FUNCTIONS: &[&str] = &[
    "arg_attrs",
    "function_control",
    "linkage_attributes",
    "res_attrs",
];

#[derive(Clone, Copy)]
pub enum ParameterDecoration {
    Aliased,
    Interface(InterfaceAbi),
}

/// A function that has been lowered, and needs nothing more from its source's body.
pub struct BuiltFunction<'c> {
    pub source: Id,
    /// `None` for the name of the source.
    pub symbol: Option<Symbol>,
    pub code: Function,
    pub has_body: bool,
    pub result: Ty,
    /// One for each parameter, or none at all.
    pub decorations: Vec<Option<ParameterDecoration>>,
    /// For a kernel whose source has no `spirv.entry_point_abi`.
    pub workgroup_size: Option<[i32; 3]>,
    /// That of each origin that the builder was given.
    pub locations: SavedLocations<'c>,
}

impl<'c> Emitter<'_, 'c> {
    pub fn function(
        &mut self,
        built: &BuiltFunction<'_>,
        source: Operation<'c>,
        at: InsertionPoint<'c>,
    ) {
        let is_opaque = source.attribute("no_inline").is_some();
        let function = self.declare(&built.code, built.result, is_opaque, source.location(), at);

        // Set one by one, since a dictionary with the name in it would be new for each function.
        let editor = self.editor;
        let set = |name: &str, value| editor.set_attribute(function, name, value);
        set(
            "sym_name",
            built.symbol.map_or_else(
                || source.required("sym_name"),
                |symbol| self.symbol_name(symbol),
            ),
        );
        let inherent = if source.op_name() == self.function_name {
            KEPT_BY_SPIRV_FUNCTIONS
        } else {
            &["sym_visibility"]
        };
        for name in inherent {
            if let Some(value) = source.attribute(name) {
                set(name, value);
            }
        }
        for (name, value) in source
            .discardable_attributes()
            .filter(|(name, _)| !CONSUMED_ATTRIBUTES.contains(name))
        {
            set(name, value);
        }
        if !built.decorations.is_empty() {
            let dictionaries: Vec<_> = built
                .decorations
                .iter()
                .map(|&it| self.parameter_attributes(it))
                .collect();
            set("arg_attrs", Attribute::array(self.context, &dictionaries));
        }
        if let Some(size) = built.workgroup_size {
            set(
                ENTRY_POINT_ABI,
                Attribute::entry_point_abi(self.context, &size),
            );
        }

        if built.has_body {
            self.body(
                &built.code,
                editor.restore_locations(&built.locations),
                function.region(0),
            );
        }
    }

    /// A routine serves many ops, so it takes the location of their module.
    pub fn routines(&mut self, location: Location<'c>, at: InsertionPoint<'c>) {
        for routine in &*self.module.routines() {
            let function = self.declare(&routine.function, routine.result, false, location, at);
            self.editor
                .set_attribute(function, "sym_name", self.symbol_name(routine.symbol));
            self.body(&routine.function, &[location], function.region(0));
        }
    }

    /// A function with no name and no body yet.
    fn declare(
        &mut self,
        code: &Function,
        result: Ty,
        is_opaque: bool,
        location: Location<'c>,
        at: InsertionPoint<'c>,
    ) -> Operation<'c> {
        let key = (
            [result].into_iter().chain(code.parameter_types()).collect(),
            is_opaque,
        );
        let attributes = self
            .function_dictionaries
            .get(&key)
            .copied()
            .unwrap_or_else(|| {
                let inputs: Vec<_> = code.parameter_types().map(|ty| self.ty(ty)).collect();
                let result = (result != Ty::Void).then(|| self.ty(result));
                let control = if is_opaque {
                    FunctionControl::DONT_INLINE
                } else {
                    FunctionControl::NONE
                };
                let entries = [
                    (
                        "function_type",
                        Attribute::of_type(Type::function(
                            self.context,
                            &inputs,
                            result.as_slice(),
                        )),
                    ),
                    ("function_control", self.enumerant(control)),
                ];
                *self
                    .function_dictionaries
                    .entry(key)
                    .or_insert(Attribute::dictionary(self.context, &entries))
            });
        let name = self.function_name;
        self.editor.create(
            &NewOp {
                name,
                location,
                operands: &[],
                results: &[],
                attributes,
                successors: &[],
                regions: 1,
            },
            at,
        )
    }

    fn parameter_attributes(&self, decoration: Option<ParameterDecoration>) -> Attribute<'c> {
        let entry = decoration.map(|decoration| match decoration {
            ParameterDecoration::Aliased => {
                ("spirv.decoration", self.enumerant(Decoration::Aliased))
            }
            ParameterDecoration::Interface(abi) => (
                "spirv.interface_var_abi",
                Attribute::interface_abi(self.context, abi),
            ),
        });
        Attribute::dictionary(self.context, entry.as_slice())
    }
}
