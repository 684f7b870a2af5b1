//! How a Vulkan kernel gets its arguments.
//!
//! Argument `i` is the buffer at set 0, binding `i`. The offsets, sizes and strides that the types
//! leave open come in one push-constant block.

use super::signature::Decorated;
use super::survey::Survey;
use super::{Lowered, Lowering};
use crate::error::{Result, refuse};
use crate::memory::{Place, Root, Storage, View};
use crate::mlir::{ENTRY_POINT_ABI, Operation, Type};
use crate::spirv::{Composite, Detail, Function, Global, Op, Scalar, StorageClass, Ty, Val, Vals};
use crate::types::{Element, MemRefType, SourceType, VectorType};
use crate::vectors;
use smallvec::smallvec;
use std::rc::Rc;

/// The ABI of a kernel that states its workgroup size another way.
pub fn implied_abi<'c>(function: Operation<'c>, survey: &Survey<'c>) -> Option<String> {
    let size = (function.is_kernel() && function.attribute(ENTRY_POINT_ABI).is_none())
        .then(|| survey.workgroup_size(function))??;
    Some(format!("#{ENTRY_POINT_ABI}<workgroup_size = {size:?}>"))
}

pub fn check<'c>(function: Operation<'c>, results: &[Type<'c>], survey: &Survey<'c>) -> Result<()> {
    if !function.is_kernel() {
        return Ok(());
    }
    if function.attribute(ENTRY_POINT_ABI).is_none() && implied_abi(function, survey).is_none() {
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
        let storage = Storage::new(&ty.element, ty.extent(), class, target, &self.unit.survey.usage)?;
        let may_be_open_ended =
            !target.is_shader() || matches!(class, StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer);
        if !storage.has_static_size() && !may_be_open_ended {
            refuse!("a memref in {class:?} memory needs a static size and layout; state them, or use global memory");
        }
        Ok(storage)
    }

    pub fn kernel_arguments(
        &self,
        kernel: Operation<'c>,
        inputs: &[Type<'c>],
        decorated: &mut Decorated<'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        let types = inputs.iter().map(|&ty| self.unit.source_type(ty)).collect::<Result<Vec<_>>>()?;
        let dynamic_count =
            |ty: &Rc<SourceType>| if let SourceType::MemRef(ty) = &**ty { ty.dynamic_fields().count() } else { 0 };
        let mut pushed = self.push_constants(types.iter().map(dynamic_count).sum()).into_iter();

        let mut arguments = Vec::new();
        for (position, ty) in types.iter().enumerate() {
            let binding = kernel.interface_abi(position).map_or([0, position as u32], |abi| [abi.set, abi.binding]);
            let argument = match &**ty {
                SourceType::MemRef(ty) => {
                    self.bound_buffer(ty.clone(), binding, decorated, &mut pushed).map(Lowered::from)
                }
                SourceType::Numbers(ty) => self.bound_numbers(ty, binding, decorated),
                SourceType::Spirv(text) => Ok(Lowered::Spirv(self.bound(
                    self.b.module.ty(Composite::Spelled(text.clone())),
                    binding,
                    "",
                    decorated,
                ))),
            };
            arguments.push(argument.map_err(|error| error.about(inputs[position]))?);
        }
        Ok(arguments)
    }

    fn bound(&self, ty: Ty, [set, binding]: [u32; 2], class: &str, decorated: &mut Decorated<'b>) -> Val<'b> {
        let parameter = self.b.add_argument(Function::ENTRY, ty);
        decorated.push((
            parameter,
            format!("spirv.interface_var_abi = #spirv.interface_var_abi<({set}, {binding}){class}>"),
        ));
        parameter
    }

    fn bound_buffer(
        &self,
        ty: Rc<MemRefType>,
        binding: [u32; 2],
        decorated: &mut Decorated<'b>,
        pushed: &mut dyn Iterator<Item = Val<'b>>,
    ) -> Result<View<'b>> {
        let storage = self.argument_storage(&ty)?;
        let pointer = storage.pointer(self.b.module);
        let place = match storage.class {
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                Place::Binding(self.bound(pointer, binding, "", decorated), binding)
            }
            // Such a buffer has no descriptor, so the binding holds its address.
            StorageClass::PhysicalStorageBuffer => {
                self.b.target().require("Int64", "a kernel's PhysicalStorageBuffer argument")?;
                let address = self.bound_numbers(&VectorType::new(Element::Int(64), &[]), binding, decorated)?.scalar();
                Place::Pointer(self.b.pure(Op::ConvertUToPtr, pointer, &[address.val], Detail::None))
            }
            class => refuse!("a host cannot bind {class:?} memory; pass a buffer in global memory"),
        };
        Ok(View::new(self.b, ty, smallvec![Root::new(storage, place)], || pushed.next().expect("counted")))
    }

    /// A number or a vector comes in a buffer of one element.
    fn bound_numbers(&self, ty: &VectorType, binding: [u32; 2], decorated: &mut Decorated<'b>) -> Result<Lowered<'b>> {
        let (scalar, _) = ty.element.concrete(self.b.target()).parts(self.b.target());
        let is_as_stored = Element::from(scalar) == ty.element.concrete(self.b.target()) && scalar.width() >= 32;
        if is_as_stored && ty.shape.is_empty() {
            self.b.target().require("SPV_KHR_storage_buffer_storage_class", "a kernel's argument")?;
            return Ok(Lowered::Number(
                self.bound(Ty::number(scalar, 1), binding, ", StorageBuffer", decorated).into(),
            ));
        }
        let cell = MemRefType::dense(ty.clone(), &[]);
        let view = self.bound_buffer(cell.into(), binding, decorated, &mut std::iter::empty())?;
        Ok(vectors::load(self, &Rc::new(view), &[], ty.clone()).into())
    }

    /// Loads that nothing uses are dropped, and with the last of them the block.
    fn push_constants(&self, count: usize) -> Vals<'b> {
        if count == 0 {
            return Vals::new();
        }
        let (module, index) = (self.b.module, self.b.index_type());
        let stride = Some(Scalar::width(index.scalar()) / 8);
        // An array of arrays, which no buffer is: the serializer would mark a type that both have as a block twice.
        let cell = module.ty(Composite::Array { element: index, length: Some(1), stride });
        let array = module.ty(Composite::Array { element: cell, length: Some(count as u32), stride });
        let pointer = module.pointer(module.ty(Composite::Block(array)), StorageClass::PushConstant);
        let block = self.b.address_of(module.add_global("push_constants", Global::new(pointer, String::new())));
        let load = |position| {
            let path = [block, self.b.integer(Ty::I32, 0), self.b.index(position), self.b.index(0)];
            self.b
                .pure(Op::AccessChain, module.pointer(index, StorageClass::PushConstant), &path, Detail::None)
                .load(index)
        };
        (0..count as i64).map(load).collect()
    }
}
