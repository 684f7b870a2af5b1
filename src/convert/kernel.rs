//! How a Vulkan kernel gets its arguments.
//!
//! The slots and the order of the push constants come from [`KernelAbi`].
//!
//! ```text
//! gpu.func @k(%a: memref<?xf32>) kernel   ->   spirv.func @k(%a: !spirv.ptr<..., StorageBuffer> {set 0, binding 0})
//!                                                %size = spirv.Load of push constant 0
//! ```

use super::emit::ParameterDecoration;
use super::instance::Decorated;
use super::lowered::Lowered;
use super::lowering::Lowering;
use super::summary::ModuleSummary;
use crate::analysis::kernels::abi_of;
use crate::analysis::types::{FromMlir, SourceType};
use crate::vectors;
use spirv::Decoration;
use spirvify_emulate::memory::{Place, Root, Storage, View};
use spirvify_emulate::numbers::{Extension, Num};
use spirvify_ir::{Composite, Detail, Function, Global, Op, Ty, Val, Vals};
use spirvify_mlir::{ENTRY_POINT_ABI, InterfaceAbi, Operation, Type};
use spirvify_program::Slot;
use spirvify_program::abi::{KernelAbi, push_constant_buffer};
use spirvify_target::{Capability, Result, Scalar, StorageClass, extension, refuse};
use spirvify_types::{Element, MemRefType, MemorySpace, VectorType};
use std::rc::Rc;

/// The workgroup size of a kernel that states it in another way than SPIR-V's own attribute.
pub fn implied_workgroup_size(
    function: Operation<'_>,
    summary: &ModuleSummary,
) -> Option<[i32; 3]> {
    (function.is_kernel() && function.attribute(ENTRY_POINT_ABI).is_none())
        .then(|| summary.workgroup_size(function))?
}

pub fn check(function: Operation<'_>, results: &[Type<'_>], summary: &ModuleSummary) -> Result<()> {
    if !function.is_kernel() {
        return Ok(());
    }
    if function.attribute(ENTRY_POINT_ABI).is_none()
        && implied_workgroup_size(function, summary).is_none()
    {
        refuse!(
            "a kernel needs a workgroup size; give it {ENTRY_POINT_ABI} or known_block_size, or launch it with one constant size"
        );
    }
    if !results.is_empty() {
        refuse!("a kernel cannot return values; store them in a buffer");
    }
    Ok(())
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// The array that a caller outside the module passes for a memref.
    pub fn argument_storage(&self, ty: &MemRefType) -> Result<Storage> {
        let (target, class) = (self.b.target(), ty.space.class(self.b.target()));
        let storage = Storage::new(
            &ty.element,
            ty.extent(),
            class,
            target,
            &self.batch.summary.usage,
        )?;
        let may_be_open_ended = target.flavor().has_addresses
            || matches!(
                class,
                StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer
            );
        if !storage.has_static_size() && !may_be_open_ended {
            refuse!(
                "a memref in {class:?} memory needs a static size and layout; state them, or use global memory"
            );
        }
        Ok(storage)
    }

    pub fn kernel_arguments(
        &self,
        kernel: Operation<'c>,
        inputs: &[Type<'c>],
        decorated: &mut Decorated<'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        let types = inputs
            .iter()
            .map(|&ty| self.batch.source_type(ty))
            .collect::<Result<Vec<_>>>()?;
        let abi = abi_of(kernel, types.iter().map(|ty| ty.as_memref()));
        let (push_constants, stated) = (self.push_constants(&abi)?, kernel.interface_abis());
        let mut arguments = Vec::new();
        for (position, (ty, parameter)) in types.iter().zip(abi.parameters).enumerate() {
            let (slot, pushed) = (parameter.slot, &push_constants[parameter.push_constants]);
            let Some(slot) = slot else {
                arguments.push(
                    pushed_scalar(
                        Element::from_type(inputs[position])?
                            .expect("only a scalar has a storage class"),
                        pushed,
                    )
                    .into(),
                );
                continue;
            };
            let argument = match &**ty {
                SourceType::MemRef(ty) => self
                    .bound_buffer(ty.clone(), slot, decorated, pushed)
                    .map(Lowered::from),
                SourceType::Numbers(ty) => {
                    let class = stated.get(position).and_then(|&abi| abi?.storage_class);
                    self.bound_numbers(
                        ty,
                        slot,
                        class.unwrap_or(StorageClass::StorageBuffer),
                        decorated,
                    )
                }
                _ => Ok(self
                    .layout(inputs[position])?
                    .rebuild(self.b, &mut |ty| self.bound(ty, slot, None, decorated))),
            };
            arguments.push(argument.map_err(|error| error.about(inputs[position]))?);
        }
        Ok(arguments)
    }

    fn bound(
        &self,
        ty: Ty,
        slot: Slot,
        storage_class: Option<StorageClass>,
        decorated: &mut Decorated<'b>,
    ) -> Val<'b> {
        let parameter = self.b.add_argument(Function::ENTRY, ty);
        let abi = InterfaceAbi {
            set: slot.set,
            binding: slot.binding,
            storage_class,
        };
        decorated.push((parameter, ParameterDecoration::Interface(abi)));
        parameter
    }

    fn bound_buffer(
        &self,
        ty: Rc<MemRefType>,
        slot: Slot,
        decorated: &mut Decorated<'b>,
        pushed: &[Val<'b>],
    ) -> Result<View<'b>> {
        let storage = self.argument_storage(&ty)?;
        let pointer = storage.pointer(self.b.module);
        let place = match storage.class {
            StorageClass::StorageBuffer | StorageClass::Uniform => Place::Binding(
                self.bound(pointer, slot, None, decorated),
                [slot.set, slot.binding],
            ),
            // Such a buffer has no descriptor, so the binding holds its address.
            StorageClass::PhysicalStorageBuffer => {
                self.b.target().require(
                    Capability::Int64,
                    "a kernel's PhysicalStorageBuffer argument",
                )?;
                let address = self
                    .bound_numbers(
                        &VectorType::new(Element::Int(64), &[]),
                        slot,
                        StorageClass::StorageBuffer,
                        decorated,
                    )?
                    .scalar();
                Place::Pointer(self.b.pure(
                    Op::ConvertUToPtr,
                    pointer,
                    &[address.val],
                    Detail::None,
                ))
            }
            class => refuse!("a host cannot bind {class:?} memory; pass a buffer in global memory"),
        };
        let mut pushed = pushed.iter().copied();
        Ok(View::new(
            self.b,
            ty,
            [Root::new(storage, place)].into(),
            || pushed.next().expect("counted"),
        ))
    }

    /// A number or a vector comes in a buffer of one element.
    fn bound_numbers(
        &self,
        ty: &VectorType,
        slot: Slot,
        class: StorageClass,
        decorated: &mut Decorated<'b>,
    ) -> Result<Lowered<'b>> {
        let (scalar, _) = ty.element.concrete(self.b.target()).parts(self.b.target());
        let is_as_stored = Element::from(scalar) == ty.element.concrete(self.b.target())
            && scalar.width() >= 32
            && self.b.target().has_scalar(scalar);
        if is_as_stored && ty.shape.is_empty() && class == StorageClass::StorageBuffer {
            self.b
                .target()
                .require_extension(extension::STORAGE_BUFFER, "a kernel's argument")?;
            return Ok(Lowered::Number(
                self.bound(
                    Ty::number(scalar, 1),
                    slot,
                    Some(StorageClass::StorageBuffer),
                    decorated,
                )
                .into(),
            ));
        }
        let cell = MemRefType {
            space: MemorySpace::Class(class),
            ..MemRefType::dense(ty.clone(), &[])
        };
        let view = self.bound_buffer(cell.into(), slot, decorated, &[])?;
        Ok(vectors::load(self, &Rc::new(view), &[], ty.clone()).into())
    }

    /// Loads that nothing uses are dropped, and with the last of them the block.
    fn push_constants(&self, abi: &KernelAbi) -> Result<Vals<'b>> {
        let count = abi.push_constants.len();
        if count == 0 {
            return Ok(Vals::new());
        }
        let taken = abi
            .slots()
            .chain(self.batch.plan.shared_globals.iter().map(|&(_, slot)| slot));
        let buffer = push_constant_buffer(count, self.b.target().index_width, taken);
        let class = if buffer.is_some() {
            StorageClass::StorageBuffer
        } else {
            StorageClass::PushConstant
        };
        if buffer.is_some() {
            self.b
                .target()
                .require_extension(extension::STORAGE_BUFFER, "a buffer for its push constants")?;
        }
        let (module, index) = (self.b.module, self.b.index_type());
        let stride = Some(Scalar::width(index.scalar()) / 8);
        // An array of arrays, which no buffer is: the serializer would mark a type that both have as a block twice.
        let cell = module.ty(Composite::Array {
            element: index,
            length: Some(1),
            stride,
        });
        let array = module.ty(Composite::Array {
            element: cell,
            length: Some(count as u32),
            stride,
        });
        let variable = Global {
            binding: buffer.map(|slot| [slot.set, slot.binding]),
            decorations: Vec::from_iter(buffer.map(|_| Decoration::NonWritable)),
            ..Global::new(module.pointer(module.ty(Composite::Block(array)), class))
        };
        let block = self
            .b
            .address_of(module.add_global("push_constants", variable));
        let load = |position| {
            let path = [
                block,
                self.b.integer(Ty::I32, 0),
                self.b.index(position),
                self.b.index(0),
            ];
            self.b
                .pure(
                    Op::AccessChain,
                    module.pointer(index, class),
                    &path,
                    Detail::None,
                )
                .load(index)
        };
        Ok((0..count as i64).map(load).collect())
    }
}

/// A number from the push constants that each hold 32 bits of it.
fn pushed_scalar<'b>(element: Element, pushed: &[Val<'b>]) -> Num<'b> {
    let element = element.concrete(pushed[0].b.target());
    let words: Vals = pushed
        .iter()
        .map(|word| word.resize(Scalar::I32, false))
        .collect();
    let bits = Num::from_words(Element::Int(32 * words.len() as u32), &words);
    bits.resize(Element::Int(element.width()), Extension::Any)
        .bits_as(element)
}
