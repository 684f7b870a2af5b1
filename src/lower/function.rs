//! Making the `spirv.func` for one version of a function.

use super::call::Instance;
use super::signature::Decorated;
use super::unit::Unit;
use super::{Lowering, kernel};
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::mlir::{Attribute, Block, Context, ENTRY_POINT_ABI, Editor, InsertionPoint, NewOp, OpName, Operation, Type};
use crate::spirv::{Builder, Emitter, Ty, Val};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Discardable attributes that say nothing of the `spirv.func`.
const CONSUMED_ATTRIBUTES: &[&str] = &["gpu.kernel", "llvm.emit_c_interface", "sym_name", "workgroup_attributions"];
const KEPT_BY_SPIRV_FUNCTIONS: &[&str] = &["arg_attrs", "function_control", "linkage_attributes", "res_attrs"];

pub fn too_large() -> Error {
    let limit = limits::INSTRUCTIONS;
    Error::new(format_args!("the module grows past {limit} instructions; use loops or smaller vectors, or split it"))
}

fn check_variables(b: &Builder) -> Result<()> {
    if b.size() > limits::LOCAL_VARIABLES && b.function().variable_count() > limits::LOCAL_VARIABLES {
        refuse!("it needs over {} variables; carry fewer lanes through loops and branches", limits::LOCAL_VARIABLES);
    }
    Ok(())
}

pub struct FunctionEmitter<'e, 'a, 'c> {
    unit: &'a Unit<'a, 'c>,
    emitter: &'e mut Emitter<'a, 'c>,
    context: Context<'c>,
    into: Block<'c>,
    name: OpName<'c>,
    /// The attributes that functions have in common: by their result and parameters, and whether they have `no_inline`.
    dictionaries: FxHashMap<(SmallVec<[Ty; 8]>, bool), Attribute<'c>>,
}

impl<'e, 'a, 'c> FunctionEmitter<'e, 'a, 'c> {
    pub fn new(
        unit: &'a Unit<'a, 'c>,
        emitter: &'e mut Emitter<'a, 'c>,
        context: Context<'c>,
        into: Block<'c>,
    ) -> Self {
        Self { unit, emitter, context, into, name: context.op_name("spirv.func"), dictionaries: FxHashMap::default() }
    }

    pub fn convert(&mut self, instance: &Instance<'c>) {
        if self.unit.module.size.get() > limits::INSTRUCTIONS {
            return;
        }
        let (source, b) = (instance.function, Builder::new(&self.unit.module));
        let lowering = Lowering::new(self.unit, &b, source);
        // Each time a table grew, glibc would sort more of the scraps that the parser freed, at a cache miss each.
        if let Some(&ops) = self.unit.survey.large.get(&source) {
            b.reserve(2 * ops);
            lowering.origins.borrow_mut().reserve(ops);
        }
        let lowered = match b.within_limit(|| tracing::debug_span!("lower").in_scope(|| lowering.function(instance))) {
            Ok(lowered) => lowered.and_then(|lowered| check_variables(&b).map(|()| lowered)),
            Err(origin) => {
                return self.unit.diagnostics.report(lowering.origins.borrow()[origin as usize].op, too_large());
            }
        };
        match self.unit.diagnostics.check(source, lowered) {
            Some((result, decorated)) if self.unit.diagnostics.is_empty() => {
                let _span = tracing::debug_span!("emit").entered();
                let has_body = source.region(0).entry().is_some();
                self.free_if_large(source, &b);
                let function = self.declare(instance, &b, result, &decorated);
                if has_body {
                    self.emitter.body(&b.function(), &lowering.origins.borrow(), function.region(0));
                }
            }
            None if lowering.origins.borrow().len() == 1 => _ = b.within_limit(|| lowering.look_for_blockers(source)),
            _ => {}
        }
    }

    /// The new ops then take the memory of the old, where fresh pages would cost as much as making them.
    /// A callee may be lowered again, and a kept op is read as it is emitted.
    fn free_if_large(&self, source: Operation<'c>, b: &Builder) {
        let is_last_use = || self.unit.consumes_source && !self.unit.survey.called.contains(&source);
        if self.unit.survey.large.contains_key(&source) && is_last_use() && !b.function().has_kept_op() {
            Editor::scope(source, |editor, source| editor.retire_body(source));
        }
    }

    fn declare(&mut self, instance: &Instance<'c>, b: &Builder, result: Ty, decorated: &Decorated) -> Operation<'c> {
        let source = instance.function;

        let name = instance.symbol.map_or_else(
            || source.required("sym_name"),
            |symbol| Attribute::string(self.context, &self.unit.module.name(symbol)),
        );

        let types = [result].into_iter().chain(b.function().parameter_types()).collect();
        let attributes = self.dictionary(types, source.attribute("no_inline").is_some());
        let op = NewOp {
            name: self.name,
            location: source.location(),
            operands: &[],
            results: &[],
            attributes,
            successors: &[],
            regions: 1,
        };
        let function = self.unit.editor.create(&op, InsertionPoint::EndOf(self.into));
        // Set one by one, since a dictionary with the name in it would be new for each function.
        let set = |(name, value): (&str, _)| self.unit.editor.set_attribute(function, name, value);
        set(("sym_name", name));
        let inherent: &[&str] =
            if source.op_name() == self.name { KEPT_BY_SPIRV_FUNCTIONS } else { &["sym_visibility"] };
        inherent.iter().filter_map(|&name| Some((name, source.attribute(name)?))).for_each(set);
        source.discardable_attributes().filter(|(name, _)| !CONSUMED_ATTRIBUTES.contains(name)).for_each(set);
        self.argument_attributes(b, decorated).into_iter().for_each(set);
        kernel::implied_abi(source, self.unit.survey)
            .into_iter()
            .for_each(|abi| set((ENTRY_POINT_ABI, self.emitter.parse(&abi))));
        function
    }

    fn dictionary(&mut self, types: SmallVec<[Ty; 8]>, is_opaque: bool) -> Attribute<'c> {
        *self.dictionaries.entry((types, is_opaque)).or_insert_with_key(|(types, _)| {
            let inputs: Vec<_> = types[1..].iter().map(|&ty| self.emitter.ty(ty)).collect();
            let result = (types[0] != Ty::Void).then(|| self.emitter.ty(types[0]));
            let ty = Attribute::of_type(Type::function(self.context, &inputs, result.as_slice()));
            let control = format!("#spirv.function_control<{}>", if is_opaque { "DontInline" } else { "None" });
            Attribute::dictionary(
                self.context,
                &[("function_type", ty), ("function_control", self.emitter.parse(&control))],
            )
        })
    }

    fn argument_attributes(&self, b: &Builder, decorated: &Decorated) -> Option<(&'static str, Attribute<'c>)> {
        if decorated.is_empty() {
            return None;
        }
        let entries = |parameter: Val| {
            decorated.iter().find(|(decorated, _)| *decorated == parameter).map_or("", |(_, entries)| entries)
        };
        let dictionaries: Vec<_> =
            b.parameters().into_iter().map(|parameter| format!("{{{}}}", entries(parameter))).collect();
        Some(("arg_attrs", self.emitter.parse(&format!("[{}]", dictionaries.join(", ")))))
    }
}
