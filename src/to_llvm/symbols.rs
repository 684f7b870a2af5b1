//! Specialization constants, and the global variables that upstream refuses.
//!
//! ```text
//! spirv.SpecConstant @n = 4;  spirv.mlir.referenceof @n    ->    llvm.mlir.constant(4)
//! spirv.GlobalVariable @tile : !spirv.ptr<T, Workgroup>    ->    llvm.mlir.global private @tile : T
//! ```

use super::rewriter::{Rewriter, Shared, pointee};
use rustc_hash::FxHashMap;
use spirv::StorageClass::{
    CrossWorkgroup, Input, Output, Private, StorageBuffer, UniformConstant, Workgroup,
};
use spirvify_mlir::{Attribute, Enumeration, Operation, Symbols, Type, Value};
use spirvify_target::StorageClass;

/// The storage classes whose variables upstream converts.
const UPSTREAM_CLASSES: [StorageClass; 5] =
    [Input, Output, Private, StorageBuffer, UniformConstant];

/// The symbols of each module, as they were before the pass added any.
struct Scopes<'c>(FxHashMap<Operation<'c>, Symbols<'c>>);

impl<'c> Scopes<'c> {
    fn find(&self, user: Operation<'c>, reference: Attribute<'c>) -> Option<Operation<'c>> {
        std::iter::successors(user.parent(), |op| op.parent())
            .find_map(|module| self.0.get(&module)?.find(reference))
    }

    /// A specialization constant's default: a number, or a list of its members' values.
    fn value_of(&self, user: Operation<'c>, reference: Attribute<'c>) -> Option<Attribute<'c>> {
        let constant = self.find(user, reference)?;
        let Some(members) = constant.attribute("constituents") else {
            return constant.attribute("default_value");
        };
        let values = members
            .elements()
            .into_iter()
            .map(|member| self.value_of(constant, member));
        Some(Attribute::array(
            user.context(),
            &values.collect::<Option<Vec<_>>>()?,
        ))
    }
}

pub(super) fn rewrite<'c>(shared: &Shared<'_, 'c>, root: Operation<'c>) {
    // Find the symbols and their users.
    let (mut variables, mut constants, mut users) = (Vec::new(), Vec::new(), Vec::new());
    root.walk(|op| match &*op.name() {
        "spirv.GlobalVariable" => variables.push(op),
        "spirv.SpecConstant" | "spirv.SpecConstantComposite" => constants.push(op),
        "spirv.mlir.addressof" | "spirv.mlir.referenceof" => users.push(op),
        _ => {}
    });
    let symbols = Scopes(
        root.modules()
            .into_iter()
            .map(|module| (module, Symbols::of(module)))
            .collect(),
    );

    // Make the new globals.
    let mut names = FxHashMap::default();
    for variable in variables {
        if let Some(name) = Rewriter::before(shared, variable).global(&symbols) {
            names.insert(variable, name);
        }
    }

    // Give each user a constant, or the address of a new global.
    for user in users {
        if let Some(value) = Rewriter::before(shared, user).reference(&symbols, &names) {
            shared.editor.replace_op(user, &[value]);
        }
    }

    // Remove the old symbols.
    for old in constants.into_iter().chain(names.into_keys()) {
        shared.editor.retire(old);
    }
}

impl<'c> Rewriter<'_, 'c> {
    fn reference(
        &self,
        symbols: &Scopes<'c>,
        names: &FxHashMap<Operation<'c>, Attribute<'c>>,
    ) -> Option<Value<'c>> {
        if let Some(constant) = self.op.attribute("spec_const") {
            return self.constant(symbols.value_of(self.op, constant)?, self.result_type());
        }
        let name = names.get(&symbols.find(self.op, self.op.required("variable"))?)?;
        Some(self.llvm(
            "mlir.addressof",
            &[],
            self.result_type(),
            &[("global_name", name.symbol_reference())],
        ))
    }

    /// Returns the name of the new global; `None` leaves the variable to upstream.
    fn global(&self, symbols: &Scopes<'c>) -> Option<Attribute<'c>> {
        let (context, pointer) = (self.op.context(), self.op.required("type").as_type()?);
        let (class, initializer) = (
            pointer.contents().storage_class?,
            self.op.attribute("initializer"),
        );
        let contents = self.shared.llvm_type(pointee(pointer));
        if initializer.is_none() && contents.is_some() && UPSTREAM_CLASSES.contains(&class) {
            return None;
        }

        // Choose its type and its value.
        let is_own = initializer.is_some() || [CrossWorkgroup, Private, Workgroup].contains(&class);
        // The host defines the others, so only their address matters.
        let contents = if is_own {
            contents?
        } else {
            self.bytes_type(0)
        };
        let value = match initializer {
            Some(reference) => Some(flattened(
                symbols.value_of(self.op, reference)?,
                pointee(pointer),
            )?),
            None => None,
        };

        // Make it.
        let name = Attribute::string(context, &self.global_name());
        let linkage = Attribute::enum_case(
            context,
            Enumeration::LlvmLinkage,
            if is_own { "private" } else { "external" },
        );
        let space = self
            .converted(pointer)
            .llvm_address_space()
            .unwrap_or(0)
            .into();
        let mut attributes = vec![
            ("sym_name", name),
            ("global_type", Attribute::of_type(contents)),
        ];
        attributes.extend([
            ("linkage", linkage),
            ("addr_space", self.integer(32, space)),
        ]);
        attributes.extend(value.map(|value| ("value", value)));
        self.inserter
            .create("llvm.mlir.global", &[], &[], &attributes, 1);
        Some(name)
    }

    /// As upstream has it, the name of a bound variable tells its module, set and binding.
    fn global_name(&self) -> String {
        let name = self.op.symbol_name().unwrap_or_default();
        let number = |attribute| self.op.attribute(attribute)?.as_integer();
        let Some((set, binding)) = number("descriptor_set").zip(number("binding")) else {
            return name.into();
        };
        let module = self
            .op
            .parent()
            .and_then(Operation::symbol_name)
            .map(|module| format!("{module}_"));
        format!(
            "{}{name}_descriptor_set{set}_binding{binding}",
            module.unwrap_or_default()
        )
    }
}

/// A number, or a list of numbers as one attribute.
fn flattened<'c>(value: Attribute<'c>, ty: Type<'c>) -> Option<Attribute<'c>> {
    let (members, mut words) = (value.elements(), Vec::new());
    if members.is_empty() {
        return Some(value);
    }
    let contents = ty.contents();
    let element = contents
        .members
        .first()
        .copied()
        .filter(|_| !contents.is_struct && members[0].elements().is_empty())?;
    value
        .read_words(&mut words)
        .then(|| Attribute::from_words(Type::tensor(&[members.len() as i64], element), &words))
}
