//! Specialization constants, the global variables that upstream refuses, and functions of the C library.

use rustc_hash::FxHashMap;
use spirv::StorageClass::{CrossWorkgroup, Input, Output, Private, StorageBuffer, UniformConstant, Workgroup};
use spirvify_mlir::{Attribute, Enumeration, Inserter, InsertionPoint, Operation, Symbols, Type, Value};
use spirvify_target::StorageClass;
use spirvify_types::Element;
use super::{Rewriter, Shared, width_of};
use super::memory::pointee;

/// The storage classes whose variables upstream converts.
const UPSTREAM_CLASSES: [StorageClass; 5] = [Input, Output, Private, StorageBuffer, UniformConstant];

/// The symbols of each module, as they were before the pass added any.
struct Scopes<'c>(FxHashMap<Operation<'c>, Symbols<'c>>);

impl<'c> Scopes<'c> {
    fn find(&self, user: Operation<'c>, reference: Attribute<'c>) -> Option<Operation<'c>> {
        std::iter::successors(user.parent(), |op| op.parent()).find_map(|module| self.0.get(&module)?.find(reference))
    }

    /// A specialization constant's default: a number, or a list of its members' values.
    fn value_of(&self, user: Operation<'c>, reference: Attribute<'c>) -> Option<Attribute<'c>> {
        let constant = self.find(user, reference)?;
        let Some(members) = constant.attribute("constituents") else { return constant.attribute("default_value") };
        let values = members.elements().into_iter().map(|member| self.value_of(constant, member));
        Some(Attribute::array(user.context(), &values.collect::<Option<Vec<_>>>()?))
    }
}

pub(super) fn rewrite<'c>(shared: &Shared<'_, 'c>, root: Operation<'c>) {
    let (mut definitions, mut users) = (Vec::new(), Vec::new());
    root.walk(|op| match &*op.name() {
        "spirv.GlobalVariable" | "spirv.SpecConstant" | "spirv.SpecConstantComposite" => definitions.push(op),
        "spirv.mlir.addressof" | "spirv.mlir.referenceof" => users.push(op),
        _ => {}
    });
    let symbols = Scopes(root.modules().into_iter().map(|module| (module, Symbols::of(module))).collect());
    let (variables, mut replaced): (Vec<_>, Vec<_>) =
        definitions.into_iter().partition(|op| op.name() == "spirv.GlobalVariable");
    let global = |op| Some((op, Rewriter::before(shared, op).global(&symbols)?));
    let names: FxHashMap<_, _> = variables.into_iter().filter_map(global).collect();
    for user in users {
        if let Some(value) = Rewriter::before(shared, user).reference(&symbols, &names) {
            shared.editor.replace_op(user, &[value]);
        }
    }
    replaced.extend(names.into_keys());
    replaced.into_iter().for_each(|op| shared.editor.retire(op));
}

impl<'c> Rewriter<'_, 'c> {
    fn reference(&self, symbols: &Scopes<'c>, names: &FxHashMap<Operation<'c>, Attribute<'c>>) -> Option<Value<'c>> {
        if let Some(constant) = self.op.attribute("spec_const") {
            return self.constant(symbols.value_of(self.op, constant)?, self.result_type());
        }
        let name = names.get(&symbols.find(self.op, self.op.required("variable"))?)?;
        Some(self.llvm("mlir.addressof", &[], self.result_type(), &[("global_name", name.symbol_reference())]))
    }

    /// Returns the name of the new global; `None` leaves the variable to upstream.
    fn global(&self, symbols: &Scopes<'c>) -> Option<Attribute<'c>> {
        let (context, pointer) = (self.op.context(), self.op.required("type").as_type()?);
        let (class, initializer) = (pointer.contents().storage_class?, self.op.attribute("initializer"));
        let contents = self.shared.llvm_type(pointee(pointer));
        if initializer.is_none() && contents.is_some() && UPSTREAM_CLASSES.contains(&class) {
            return None;
        }
        let is_own = initializer.is_some() || [CrossWorkgroup, Private, Workgroup].contains(&class);
        // The host defines the others, so only their address matters.
        let contents = if is_own { contents? } else { self.bytes_type(0) };
        let value = match initializer {
            Some(reference) => Some(flattened(symbols.value_of(self.op, reference)?, pointee(pointer))?),
            None => None,
        };
        let name = Attribute::string(context, &self.global_name());
        let linkage =
            Attribute::enum_case(context, Enumeration::LlvmLinkage, if is_own { "private" } else { "external" });
        let space = self.converted(pointer).llvm_address_space().unwrap_or(0).into();
        let mut attributes = vec![("sym_name", name), ("global_type", Attribute::of_type(contents))];
        attributes.extend([("linkage", linkage), ("addr_space", self.integer(32, space))]);
        attributes.extend(value.map(|value| ("value", value)));
        self.inserter.create("llvm.mlir.global", &[], &[], &attributes, 1);
        Some(name)
    }

    /// As upstream has it, the name of a bound variable tells its module, set and binding.
    fn global_name(&self) -> String {
        let name = self.op.symbol_name().unwrap_or_default();
        let number = |attribute| self.op.attribute(attribute)?.as_integer();
        let Some((set, binding)) = number("descriptor_set").zip(number("binding")) else { return name.into() };
        let module = self.op.parent().and_then(Operation::symbol_name).map(|module| format!("{module}_"));
        format!("{}{name}_descriptor_set{set}_binding{binding}", module.unwrap_or_default())
    }

    /// Calls the function for `float` or `double`, and declares it first if need be.
    pub(super) fn call_libm(&self, stem: &str, x: Value<'c>) -> Value<'c> {
        let (context, ty) = (self.op.context(), x.ty());
        if width_of(ty) < 32 {
            let result = self.call_libm(stem, self.llvm("fpext", &[x], self.number_type(Element::F32), &[]));
            return self.llvm("fptrunc", &[result], ty, &[]);
        }
        let name = Attribute::string(context, &format!("{stem}{}", if width_of(ty) == 32 { "f" } else { "" }));
        self.declare(name, Type::llvm_function(&[ty], ty));
        let attributes = [
            ("callee", name.symbol_reference()),
            ("operandSegmentSizes", Attribute::dense_i32_array(context, &[1, 0])),
            ("op_bundle_sizes", Attribute::dense_i32_array(context, &[])),
        ];
        self.llvm("call", &[x], ty, &attributes)
    }

    fn declare(&self, name: Attribute<'c>, signature: Type<'c>) {
        let mut around = std::iter::successors(self.op.parent(), |op| op.parent());
        let module = around.find(|op| op.name().ends_with(".module")).expect("the pass runs on a module");
        if module.body(0).operations().all(|op| op.attribute("sym_name") != Some(name)) {
            let inserter = Inserter { at: InsertionPoint::start_of(module.body(0)), ..self.inserter };
            inserter.create(
                "llvm.func",
                &[],
                &[],
                &[("sym_name", name), ("function_type", Attribute::of_type(signature))],
                1,
            );
        }
    }
}

/// A number, or a list of numbers as one attribute.
fn flattened<'c>(value: Attribute<'c>, ty: Type<'c>) -> Option<Attribute<'c>> {
    let (members, mut words) = (value.elements(), Vec::new());
    if members.is_empty() {
        return Some(value);
    }
    let contents = ty.contents();
    let element =
        contents.members.first().copied().filter(|_| !contents.is_struct && members[0].elements().is_empty())?;
    value.read_words(&mut words).then(|| Attribute::from_words(Type::tensor(&[members.len() as i64], element), &words))
}
