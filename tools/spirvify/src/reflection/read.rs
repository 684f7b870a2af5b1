//! Reads the reflection off the source's signatures and launches, and off the binary.

use super::{Argument, Binding, Buffer, Dispatch, Field, PushConstant, Reflection, Scratch, VERSION};
use crate::select::{DeviceCode, Form, Host, container_of, find_symbol};
use crate::target::Target;
use anyhow::{Context, Result, anyhow, ensure};
use spirvify::distribute::{Operator, Size};
use spirvify::launches::{Extent, lanes_spanned};
use spirvify::memory::Slots;
use spirvify::mlir::{MemRefLayout, Operation, Symbols, Type, Value};
use spirvify::types::{MemRefType, MemorySpace, VectorType};
use spirvify_program::Binary as Shader;

/// One of a kernel's parameters: the buffer that it is given, and what it learns through push constants.
#[derive(Clone)]
struct Parameter {
    buffer: Buffer,
    fields: Vec<Field>,
}

/// What the launches of a function have in common.
struct Launches<'a, 'c> {
    arguments: Vec<Value<'c>>,
    parameters: Vec<Parameter>,
    shader: &'a Shader,
}

impl Reflection {
    /// Of a function's dispatches, or of each kernel of a module with arguments of its own.
    pub fn new(code: &DeviceCode<'_>, target: &Target, shader: &Shader) -> Result<Self> {
        ensure!(code.form != Form::SpirvModule, "a spirv.module has lost the types of its arguments; give its source");
        let mut reflection = Self::empty(code, target, shader);
        if let Some(host) = &code.host {
            reflection.add_launches(host, shader)?;
            return Ok(reflection);
        }
        let symbols = Symbols::of(container_of(code.module.operation()));
        for name in &code.kernels {
            let kernel = kernel_named(&symbols, name)?;
            reflection.add_kernel(kernel, &kernel.signature().0, shader)?;
        }
        Ok(reflection)
    }

    /// Of the function, or of one kernel whose arguments have these types.
    pub fn of_entry(
        code: &DeviceCode<'_>,
        entry: &str,
        types: &[Type<'_>],
        target: &Target,
        shader: &Shader,
    ) -> Result<Self> {
        if code.host.is_some() {
            return Self::new(code, target, shader);
        }
        let mut reflection = Self::empty(code, target, shader);
        reflection.add_kernel(
            kernel_named(&Symbols::of(container_of(code.module.operation())), entry)?,
            types,
            shader,
        )?;
        Ok(reflection)
    }

    fn empty(code: &DeviceCode<'_>, target: &Target, shader: &Shader) -> Self {
        
        let mut subgroup_size = 1;
        code.module.operation().walk(|op| subgroup_size = lanes_spanned(op).unwrap_or(1).max(subgroup_size));
        Self {
            subgroup_size,
            version: VERSION,
            spirv_version: shader.version().to_string(),
            capabilities: shader.capabilities().iter().map(|capability| format!("{capability:?}")).collect(),
            extensions: shader.extensions().into(),
            index_bits: target.index_width,
            arguments: Vec::new(),
            scratch: Vec::new(),
            dispatches: Vec::new(),
        }
    }

    fn add_kernel(&mut self, kernel: Operation<'_>, types: &[Type<'_>], shader: &Shader) -> Result<()> {
        let first = self.arguments.len();
        self.arguments.extend(types.iter().map(|&ty| argument(ty)).collect::<Result<Vec<_>>>()?);
        let parameters = (first..).zip(types).map(|(position, &ty)| argument_parameter(position, ty));
        // What the launches said is in the attributes by now.
        let workgroups =
            Extent::Grid.of(kernel, &<_>::default()).map(|grid| grid.map(|count| Size::Known(count.into())));
        self.add_dispatch(kernel, workgroups, parameters.collect::<Result<_>>()?, shader)
    }

    /// The function is as `distribute-parallel-loops` leaves it.
    fn add_launches(&mut self, host: &Host<'_>, shader: &Shader) -> Result<()> {
        let root = host.launches.operation();
        let function = find_symbol(root, &host.name).expect("the pass keeps the function");
        let arguments: Vec<_> = function.body(0).arguments().collect();
        self.arguments = arguments.iter().map(|value| argument(value.ty())).collect::<Result<_>>()?;
        let allocations = function.children_named("memref.alloc");
        self.scratch = allocations.iter().map(|&op| scratch(op, &arguments)).collect::<Result<_>>()?;

        let given = arguments.iter().enumerate().map(|(position, value)| argument_parameter(position, value.ty()));
        let own = allocations.iter().enumerate().map(|(position, op)| {
            let fields = op.operands().map(|size| size_of(size, &arguments).map(Field::Size));
            Ok(Parameter { buffer: Buffer::Scratch(position), fields: fields.collect::<Result<_>>()? })
        });
        let parameters = given.chain(own).collect::<Result<_>>()?;
        let mut kernels = root.children_named("gpu.module")[0].children_named("gpu.func").into_iter();
        self.add_tasks(function, &mut kernels, &Launches { arguments, parameters, shader })
    }

    /// The launches in a function or in a loop, whose rounds are written out. Each has the next of `kernels`.
    fn add_tasks<'c>(
        &mut self,
        parent: Operation<'c>,
        kernels: &mut impl Iterator<Item = Operation<'c>>,
        all: &Launches<'_, 'c>,
    ) -> Result<()> {
        for op in parent.body(0).operations() {
            if op.name() == "gpu.launch_func" {
                let [x, y, z] = [0, 1, 2].map(|axis| size_of(op.operand(axis), &all.arguments));
                let kernel = kernels.next().expect("a kernel for each launch");
                self.add_dispatch(kernel, Some([x?, y?, z?]), all.parameters.clone(), all.shader)?;
            } else if op.name() == "scf.for" {
                let first = self.dispatches.len();
                self.add_tasks(op, kernels, all)?;
                let (round, rounds) =
                    (first..self.dispatches.len(), Size::constant(op.operand(1)).expect("a constant"));
                (1..rounds).for_each(|_| self.dispatches.extend_from_within(round.clone()));
            }
        }
        Ok(())
    }

    fn add_dispatch(
        &mut self,
        kernel: Operation<'_>,
        workgroups: Option<[Size; 3]>,
        parameters: Vec<Parameter>,
        shader: &Shader,
    ) -> Result<()> {
        let entry = kernel.symbol_name().unwrap_or_default().into_owned();
        let bindings = parameters.iter().enumerate().map(|(position, parameter)| {
            let (set, binding) =
                kernel.interface_abi(position).map_or((0, position as u32), |abi| (abi.set, abi.binding));
            Binding { set, binding, buffer: parameter.buffer, field_count: parameter.fields.len() }
        });
        let bindings = bindings.collect();
        let fields = parameters.into_iter().flat_map(|parameter| parameter.fields);
        let offsets = (0..).step_by(self.index_bits as usize / 8);
        self.dispatches.push(Dispatch {
            workgroups,
            workgroup_size: shader.workgroup_size(&entry).ok(),
            workgroup_bytes: shader.entry_point(&entry)?.workgroup_bytes,
            bindings,
            push_constants: offsets.zip(fields).map(|(offset, value)| PushConstant { offset, value }).collect(),
            entry,
        });
        Ok(())
    }
}

fn kernel_named<'c>(symbols: &Symbols<'c>, name: &str) -> Result<Operation<'c>> {
    symbols.named(name).with_context(|| format!("no kernel is named @{name}"))
}

fn size_of<'c>(value: Value<'c>, arguments: &[Value<'c>]) -> Result<Size> {
    Size::of(value, arguments).context("a size is too long an expression of the arguments; compile with --sequential")
}

/// A scalar is a memref of rank 0.
pub fn as_memref(ty: Type<'_>) -> Result<(MemRefType, bool)> {
    let failure = |error| anyhow!("{ty}: {error}");
    if let Some(memref) = MemRefType::from_type(ty).map_err(failure)? {
        return Ok((memref, false));
    }
    let element = VectorType::from_type(ty).map_err(failure)?;
    let element = element.with_context(|| format!("{ty} is neither a memref nor a number"))?;
    let layout = MemRefLayout { offset: Some(0), strides: Vec::new(), is_identity: true };
    Ok((MemRefType { element, sizes: Vec::new(), layout, space: MemorySpace::Global }, true))
}

fn element_bits(memref: &MemRefType) -> u64 {
    let slots = Slots::of(&memref.element);
    (slots.rows * slots.row_stride) as u64 * u64::from(slots.bits)
}

fn argument(ty: Type<'_>) -> Result<Argument> {
    let (memref, scalar) = as_memref(ty)?;
    Ok(Argument {
        ty: ty.to_string(),
        scalar,
        number: memref.element.element.to_string(),
        lanes: memref.element.shape.iter().map(|&size| size as u64).collect(),
        element_bits: element_bits(&memref),
        offset: memref.layout.offset,
        sizes: memref.sizes,
        strides: memref.layout.strides,
    })
}

fn argument_parameter(position: usize, ty: Type<'_>) -> Result<Parameter> {
    let (memref, _) = as_memref(ty)?;
    let rank = memref.sizes.len();
    let field = |field| match field {
        0 => Field::Offset(position),
        _ if field <= rank => Field::Size(Size::Dimension(position, field - 1)),
        _ => Field::Stride(position, field - 1 - rank),
    };
    Ok(Parameter { buffer: Buffer::Argument(position), fields: memref.dynamic_fields().map(field).collect() })
}

fn scratch<'c>(allocation: Operation<'c>, arguments: &[Value<'c>]) -> Result<Scratch> {
    let ty = allocation.result(0).ty();
    let (memref, _) = as_memref(ty)?;
    let mut bits = Size::Known(
        memref.sizes.iter().flatten().fold(element_bits(&memref) as i64, |all, &size| all.saturating_mul(size)),
    );
    for size in allocation.operands() {
        bits = bits.with(Operator::Mul, size_of(size, arguments)?);
    }
    Ok(Scratch { ty: ty.to_string(), bytes: bits.with(Operator::CeilDiv, 32).with(Operator::Mul, 4) })
}
