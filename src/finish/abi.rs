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

use super::{coherence, resources};
use crate::analysis::carried;
use rustc_hash::FxHashSet;
use spirv::{ExecutionMode, ExecutionModel, MemoryModel};
use spirvify_mlir::{
    Attribute, ENTRY_POINT_ABI, Editor, Inserter, InsertionPoint, InterfaceAbi, Operation, Symbols,
    Type, Value,
};
use spirvify_program::{Buffer, Slot};
use spirvify_target::{Capability, Flavor, StorageClass, Target};
use std::collections::BTreeSet;

const EXACT_FLOAT_MODES: [(Capability, ExecutionMode); 3] = [
    (
        Capability::SignedZeroInfNanPreserve,
        ExecutionMode::SignedZeroInfNanPreserve,
    ),
    (Capability::DenormPreserve, ExecutionMode::DenormPreserve),
    (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
];

pub fn lower<'c>(editor: &Editor<'c>, module: Operation<'c>, target: &Target) -> Option<()> {
    // The module's own model counts, since one that was written by hand may be under any target.
    let is_opencl =
        module.required("memory_model").as_spirv_enum() == Some(Flavor::OPENCL.memory_model);
    let flavor = if is_opencl {
        &Flavor::OPENCL
    } else {
        &Flavor::VULKAN
    };
    let (mut symbols, float_modes) = (Symbols::of(module), float_modes(module, target));
    let scratch = module.location().report(scratch_slots(module))?;
    // The checks need each kernel's variables, which are new.
    let mut sizes = Vec::new();
    for function in module.children_named("spirv.func") {
        let Some(abi) = function.entry_point_abi() else {
            continue;
        };
        if function.region(0).entry().is_none() {
            return function.location().fail("an entry point needs a body");
        }
        editor.remove_attribute(function, ENTRY_POINT_ABI);
        let kernel = Kernel {
            editor,
            module,
            function,
        };
        kernel.declare(flavor.execution_model);
        if !abi.workgroup_size.is_empty() {
            let size = [0, 1, 2].map(|axis| abi.workgroup_size.get(axis).copied().unwrap_or(1));
            kernel.set_mode(ExecutionMode::LocalSize, &size);
            sizes.push((function.required("sym_name").symbol_reference(), size));
        } else if !flavor.has_workgroup_size_built_in {
            return function
                .location()
                .fail("a Vulkan kernel needs a workgroup_size in its spirv.entry_point_abi");
        }
        if flavor.rewrites_floats {
            for &(mode, width) in &float_modes {
                kernel.set_mode(mode, &[width]);
            }
        } else {
            // OpenCL has no `NoContraction`, and fuses products and sums unless the whole kernel forbids it.
            kernel.set_mode(ExecutionMode::ContractionOff, &[]);
        }
        if abi.subgroup_size != 0 && target.has(Capability::SubgroupDispatch) && is_opencl {
            kernel.set_mode(ExecutionMode::SubgroupSize, &[abi.subgroup_size]);
        }
        if flavor.has_descriptors {
            kernel.bind_arguments(&mut symbols, &scratch)?;
        }
    }

    let symbols = Symbols::of(module);
    // In Vulkan's own memory model, each access says whether others may see it.
    let has_coherence =
        module.required("memory_model").as_spirv_enum() == Some(MemoryModel::GLSL450);
    for (name, size) in sizes {
        let kernel = symbols.find(name).expect("the kernel has kept its name");
        let reached = symbols.reached_from(kernel);
        if let Err(cause) = resources::check(size, &reached, target) {
            return kernel
                .location()
                .fail(format!("cannot make {name} an entry point: {cause}"));
        }
        if has_coherence {
            coherence::mark_buffers(editor, kernel, &reached);
        }
    }
    Some(())
}

/// The slots of the buffers that the host allocates for the kernels alone, and that therefore overlap no other.
fn scratch_slots(module: Operation<'_>) -> anyhow::Result<FxHashSet<Slot>> {
    let Some(program) = carried::program(module)? else {
        return Ok(FxHashSet::default());
    };
    let bindings = program
        .dispatches()
        .into_iter()
        .flat_map(|dispatch| &dispatch.bindings);
    Ok(bindings
        .filter(|it| matches!(it.buffer, Buffer::Scratch(_)))
        .map(|it| it.slot)
        .collect())
}

/// What the target offers to make a Vulkan driver follow the CPU, for each width of float that the module has.
fn float_modes(module: Operation<'_>, target: &Target) -> Vec<(ExecutionMode, i32)> {
    let offered = EXACT_FLOAT_MODES
        .into_iter()
        .filter(|&(capability, _)| target.has(capability));
    let modes: Vec<_> = offered.map(|(_, mode)| mode).collect();
    let mut widths = BTreeSet::new();
    if !modes.is_empty() {
        module.walk(|op| {
            widths.extend(
                op.results()
                    .filter_map(|result| result.ty().element().float_width()),
            )
        });
    }
    modes
        .into_iter()
        .flat_map(|mode| widths.iter().map(move |&width| (mode, width as i32)))
        .collect()
}

struct Kernel<'e, 'c> {
    editor: &'e Editor<'c>,
    module: Operation<'c>,
    function: Operation<'c>,
}

impl<'e, 'c> Kernel<'e, 'c> {
    fn insert(&self, at: InsertionPoint<'c>) -> Inserter<'e, 'c> {
        Inserter {
            editor: self.editor,
            location: self.function.location(),
            at,
        }
    }

    fn append_declaration(&self, name: &str, attributes: [(&str, Attribute<'c>); 2]) {
        let function = ("fn", self.function.required("sym_name").symbol_reference());
        let at_end = self.insert(InsertionPoint::EndOf(self.module.body(0)));
        at_end.op(name, &[], &[function, attributes[0], attributes[1]]);
    }

    fn declare(&self, model: ExecutionModel) {
        let context = self.module.context();
        let (model, interface) = (
            Attribute::spirv_enum(context, model),
            Attribute::array(context, &[]),
        );
        self.append_declaration(
            "spirv.EntryPoint",
            [("execution_model", model), ("interface", interface)],
        );
    }

    fn set_mode(&self, mode: ExecutionMode, values: &[i32]) {
        let context = self.module.context();
        let mode = Attribute::spirv_enum(context, mode);
        let values =
            Attribute::integer_array(context, 32, values.iter().map(|&value| value.into()));
        self.append_declaration(
            "spirv.ExecutionMode",
            [("execution_mode", mode), ("values", values)],
        );
    }

    /// Replaces the function by one without arguments.
    fn bind_arguments(&self, symbols: &mut Symbols<'c>, scratch: &FxHashSet<Slot>) -> Option<()> {
        let mut attributes = self.function.attributes().entries();
        attributes.retain(|(name, _)| !matches!(*name, "function_type" | "arg_attrs"));
        attributes.push((
            "function_type",
            Attribute::of_type(Type::function(self.module.context(), &[], &[])),
        ));
        let bare = self
            .insert(InsertionPoint::Before(self.function))
            .container("spirv.func", &attributes);

        let (mut values, stated) = (Vec::new(), self.function.interface_abis());
        for (position, argument) in self.function.body(0).arguments().enumerate() {
            let Some(abi) = stated.get(position).copied().flatten() else {
                return self.function.location().fail(format!(
                    "argument {position} has no spirv.interface_var_abi"
                ));
            };
            let name = symbols.claim(format!(
                "{}_arg_{position}",
                bare.symbol_name().unwrap_or_default()
            ));
            // A caller may pass one buffer twice, and a driver assumes otherwise unless it is told.
            let is_buffer =
                argument.ty().contents().storage_class == Some(StorageClass::StorageBuffer);
            let may_alias = is_buffer
                && !scratch.contains(&Slot {
                    set: abi.set,
                    binding: abi.binding,
                });
            values.push(self.bind(bare, name, argument.ty(), &abi, may_alias));
        }
        self.editor.replace_function(self.function, bare, &values);
        Some(())
    }

    /// Returns what stands for the argument in `bare`. A scalar is the one member of its buffer.
    fn bind(
        &self,
        bare: Operation<'c>,
        name: Attribute<'c>,
        ty: Type<'c>,
        abi: &InterfaceAbi,
        may_alias: bool,
    ) -> Value<'c> {
        let Some(class) = abi.storage_class else {
            return self.new_variable(bare, name, ty, abi, may_alias);
        };
        let context = self.module.context();
        let buffer = Type::spirv_pointer(Type::spirv_struct(&[ty], &[0]), class);
        let member = Type::spirv_pointer(ty, class);
        let buffer = self.new_variable(bare, name, buffer, abi, may_alias);
        let body = self.insert(InsertionPoint::EndOf(bare.body(0)));
        let zero = [("value", Attribute::integer(context, 32, 0))];
        let zero = body.value("spirv.Constant", &[], Type::integer(context, 32), &zero);
        let member = body.value("spirv.AccessChain", &[buffer, zero], member, &[]);
        body.value("spirv.Load", &[member], ty, &[])
    }

    /// Declares a bound variable, and returns its address in `bare`.
    fn new_variable(
        &self,
        bare: Operation<'c>,
        name: Attribute<'c>,
        pointer: Type<'c>,
        abi: &InterfaceAbi,
        may_alias: bool,
    ) -> Value<'c> {
        let context = self.module.context();
        let mut attributes = vec![
            ("sym_name", name),
            ("type", Attribute::of_type(pointer)),
            (
                "descriptor_set",
                Attribute::integer(context, 32, abi.set.into()),
            ),
            (
                "binding",
                Attribute::integer(context, 32, abi.binding.into()),
            ),
        ];
        attributes.extend(may_alias.then(|| ("aliased", Attribute::unit(context))));
        self.insert(InsertionPoint::Before(bare))
            .op("spirv.GlobalVariable", &[], &attributes);
        let body = self.insert(InsertionPoint::EndOf(bare.body(0)));
        body.value(
            "spirv.mlir.addressof",
            &[],
            pointer,
            &[("variable", name.symbol_reference())],
        )
    }
}
