//! Makes each kernel an entry point, and each of its bound arguments a global variable.
//!
//! ```text
//! spirv.func @f(%a: !ptr {interface_var_abi<(0, 1)>})      spirv.GlobalVariable @f_arg_0 bind(0, 1)
//!     attributes {entry_point_abi<[8, 1, 1]>}          ->  spirv.func @f()
//!                                                          spirv.EntryPoint "GLCompute" @f
//!                                                          spirv.ExecutionMode @f "LocalSize", 8, 1, 1
//! ```
//!
//! MLIR's `spirv-lower-abi-attrs` is not used: it recomputes the strides of buffers.

use super::{allows, refuse};
use crate::mlir::{Attribute, Editor, Inserter, InsertionPoint, InterfaceAbi, Operation, TargetFacts, Type, Value};

const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";

pub fn lower<'c>(editor: &Editor<'c>, module: Operation<'c>, target: &TargetFacts) -> Option<()> {
    let is_shader = module.required("memory_model").keyword() != "OpenCL";
    for function in module.children_named("spirv.func") {
        let Some(abi) = function.attribute(ENTRY_POINT_ABI).and_then(Attribute::as_entry_point_abi) else { continue };
        if function.region(0).entry().is_none() {
            return refuse(function, "an entry point needs a body");
        }
        editor.remove_attribute(function, ENTRY_POINT_ABI);
        let kernel = Kernel { editor, module, function };
        kernel.declare(if is_shader { "GLCompute" } else { "Kernel" })?;
        if !abi.workgroup_size.is_empty() {
            let size = [0, 1, 2].map(|axis| abi.workgroup_size.get(axis).copied().unwrap_or(1));
            kernel.set_mode("LocalSize", &size)?;
        } else if is_shader {
            return refuse(function, "a Vulkan kernel needs a workgroup_size in its spirv.entry_point_abi");
        }
        if is_shader {
            kernel.bind_arguments()?;
        } else if abi.subgroup_size != 0 && allows(target, "SubgroupDispatch") {
            kernel.set_mode("SubgroupSize", &[abi.subgroup_size])?;
        }
    }
    Some(())
}

struct Kernel<'e, 'c> {
    editor: &'e Editor<'c>,
    module: Operation<'c>,
    function: Operation<'c>,
}

impl<'e, 'c> Kernel<'e, 'c> {
    fn insert(&self, at: InsertionPoint<'c>) -> Inserter<'e, 'c> {
        Inserter { editor: self.editor, location: self.function.location(), at }
    }

    fn append_declaration(&self, name: &str, attributes: [(&str, Attribute<'c>); 2]) {
        let function = ("fn", self.function.required("sym_name").symbol_reference());
        let at_end = self.insert(InsertionPoint::EndOf(self.module.body(0)));
        at_end.op(name, &[], &[function, attributes[0], attributes[1]]);
    }

    fn declare(&self, model: &str) -> Option<()> {
        let context = self.module.context();
        let model = Attribute::parse(context, &format!("#spirv.execution_model<{model}>"))?;
        let interface = Attribute::array(context, &[]);
        self.append_declaration("spirv.EntryPoint", [("execution_model", model), ("interface", interface)]);
        Some(())
    }

    fn set_mode(&self, mode: &str, values: &[i32]) -> Option<()> {
        let context = self.module.context();
        let mode = Attribute::parse(context, &format!("#spirv.execution_mode<{mode}>"))?;
        let values = Attribute::integer_array(context, 32, values.iter().map(|&value| value.into()));
        self.append_declaration("spirv.ExecutionMode", [("execution_mode", mode), ("values", values)]);
        Some(())
    }

    /// Replaces the function by one without arguments.
    fn bind_arguments(&self) -> Option<()> {
        let mut attributes = self.function.attributes().entries();
        attributes.retain(|(name, _)| !matches!(*name, "function_type" | "arg_attrs"));
        attributes.push(("function_type", Attribute::of_type(Type::function(self.module.context(), &[], &[]))));
        let bare = self.insert(InsertionPoint::Before(self.function)).container("spirv.func", &attributes);

        let dictionaries = self.function.attribute("arg_attrs").map_or_else(Vec::new, Attribute::elements);
        let mut values = Vec::new();
        for (position, argument) in self.function.body(0).arguments().enumerate() {
            let entries = dictionaries.get(position).map_or_else(Vec::new, |dictionary| dictionary.entries());
            let Some(abi) = entries.iter().find_map(|(_, value)| value.as_interface_abi()) else {
                return refuse(self.function, &format!("argument {position} has no spirv.interface_var_abi"));
            };
            values.push(self.bind(bare, position, argument.ty(), &abi)?);
        }
        self.editor.replace_function(self.function, bare, &values);
        Some(())
    }

    /// Returns what stands for the argument in `bare`. A scalar is the one member of its buffer.
    fn bind(&self, bare: Operation<'c>, position: usize, ty: Type<'c>, abi: &InterfaceAbi) -> Option<Value<'c>> {
        let (context, class) = (self.module.context(), &abi.storage_class);
        if class.is_empty() {
            return Some(self.new_variable(bare, position, ty, abi));
        }
        let buffer = Type::parse(context, &format!("!spirv.ptr<!spirv.struct<({ty} [0])>, {class}>"))?;
        let member = Type::parse(context, &format!("!spirv.ptr<{ty}, {class}>"))?;
        let buffer = self.new_variable(bare, position, buffer, abi);
        let body = self.insert(InsertionPoint::EndOf(bare.body(0)));
        let zero = [("value", Attribute::integer(context, 32, 0))];
        let zero = body.value("spirv.Constant", &[], Type::integer(context, 32), &zero);
        let member = body.value("spirv.AccessChain", &[buffer, zero], member, &[]);
        Some(body.value("spirv.Load", &[member], ty, &[]))
    }

    /// Declares a bound variable, and returns its address in `bare`.
    fn new_variable(&self, bare: Operation<'c>, position: usize, pointer: Type<'c>, abi: &InterfaceAbi) -> Value<'c> {
        let context = self.module.context();
        let mut name = format!("{}_arg_{position}", bare.symbol_name().unwrap_or_default());
        while self.module.body(0).operations().any(|op| op.symbol_name().is_some_and(|taken| taken == name)) {
            name.push('_');
        }
        let name = Attribute::string(context, &name);
        let attributes = [
            ("sym_name", name),
            ("type", Attribute::of_type(pointer)),
            ("descriptor_set", Attribute::integer(context, 32, abi.set.into())),
            ("binding", Attribute::integer(context, 32, abi.binding.into())),
        ];
        self.insert(InsertionPoint::Before(bare)).op("spirv.GlobalVariable", &[], &attributes);
        let body = self.insert(InsertionPoint::EndOf(bare.body(0)));
        body.value("spirv.mlir.addressof", &[], pointer, &[("variable", name.symbol_reference())])
    }
}
