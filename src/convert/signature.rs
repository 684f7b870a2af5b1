//! A function as a whole, and how it receives its arguments.
//!
//! ```text
//! func.func @f(%v: vector<6xf32>)   ->   spirv.func @f(%a: vector<3xf32>, %b: vector<3xf32>)
//! ```

use super::instance::{Decorated, Instance};
use super::kernel;
use super::lowered::Lowered;
use super::lowering::Lowering;
use super::parts::{PartLayout, part_types, rebuild_all};
use crate::analysis::types::SourceType;
use crate::vectors;
use spirvify_emulate::numbers::Extension;
use spirvify_ir::{Function, Ty, Vals};
use spirvify_mlir::Type;
use spirvify_target::{Capability, Error, Result, Scalar, Target, limits, refuse};
use spirvify_types::{Element, Slots, VectorType};

impl<'b, 'c> Lowering<'b, 'c> {
    /// Builds the function, and returns the type of its result.
    pub fn function(&self, instance: &Instance<'c>) -> Result<(Ty, Decorated<'b>)> {
        let (source, mut decorated) = (instance.function, Decorated::new());
        let (inputs, outputs) = source.signature();
        let mut arguments = match source.is_kernel() {
            true if !self.b.flavor().has_descriptors => {
                self.arguments_by_value(instance, &inputs, &mut decorated)?
            }
            true => self.kernel_arguments(source, &inputs, &mut decorated)?,
            false => self.receive_arguments(instance, &inputs, &mut decorated)?,
        };
        let results = self.result_layouts(&outputs)?;
        let result = self.packed_type(&part_types(self.b, &results))?;
        if let Some(entry) = source.region(0).entry() {
            kernel::check(source, &outputs, self.batch.summary)?;
            for attribution in entry.arguments().skip(inputs.len()) {
                arguments.push(self.allocate(attribution, &[])?.into());
            }
            if self.has_spirv_branches(source.region(0)) {
                self.kept_function_body(source.region(0), arguments, &|values| {
                    self.batch
                        .diagnostics
                        .check(source, self.send_results(&results, values, result));
                })?;
            } else {
                self.send_results(
                    &results,
                    &self.region(source.region(0), arguments, &outputs)?,
                    result,
                )?;
            }
        }
        Ok((result, decorated))
    }

    pub fn signature_layouts(&self, types: &[Type<'c>]) -> Result<Vec<PartLayout<'b>>> {
        types.iter().map(|&ty| self.signature_layout(ty)).collect()
    }

    fn signature_layout(&self, ty: Type<'c>) -> Result<PartLayout<'b>> {
        match self.layout_by(ty, vectors::signature_width)? {
            PartLayout::Numbers { ty: vector, width }
                if !self.batch.options.split_signatures
                    && (width != vector.lanes() || vector.shape.len() > 1) =>
            {
                Err(Error::new(format_args!(
                    "SPIR-V has no such vector, and run-signature-conversion is off; turn it on"
                ))
                .about(ty))
            }
            layout => Ok(layout),
        }
    }

    /// An OpenCL host passes a number as the bytes that it has in memory. One that a register holds in another
    /// form, such as an `i1` or an emulated `f16`, comes as an integer of those bytes.
    fn arguments_by_value(
        &self,
        instance: &Instance<'c>,
        inputs: &[Type<'c>],
        decorated: &mut Decorated<'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        let (mut passed, mut encoded) = (inputs.to_vec(), Vec::new());
        for (position, &ty) in inputs.iter().enumerate() {
            if let Ok(source) = self.batch.source_type(ty)
                && let SourceType::Numbers(numbers) = &*source
                && let Some(integer) =
                    integer_for(numbers, self.b.target()).map_err(|error| error.about(ty))?
            {
                passed[position] = Type::integer(ty.context(), integer.width());
                encoded.push((position, numbers.element));
            }
        }
        let mut arguments = self.receive_arguments(instance, &passed, decorated)?;
        for (position, element) in encoded {
            let bits = arguments[position]
                .scalar()
                .resize(Element::Int(element.width()), Extension::Any);
            arguments[position] = bits.bits_as(element).into();
        }
        Ok(arguments)
    }

    /// Each argument is the pointers of its roots and then its parts. Past SPIR-V's limit on
    /// parameters, all the parts come in one struct, first.
    fn receive_arguments(
        &self,
        instance: &Instance<'c>,
        inputs: &[Type<'c>],
        decorated: &mut Decorated<'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        let layout = |&ty| {
            self.foreign_layout(ty)
                .map_or_else(|| self.signature_layout(ty), Ok)
        };
        let mut layouts = inputs.iter().map(layout).collect::<Result<Vec<_>>>()?;
        let buffers = instance
            .buffers
            .clone()
            .map_or_else(|| self.suggested_buffers(&layouts), Ok)?;
        let mut parameter = |ty| self.b.add_argument(Function::ENTRY, ty);
        let types = buffers.part_types(self.b, &layouts);
        if buffers.0.is_empty() && types.len() <= limits::PARAMETERS {
            return Ok(rebuild_all(
                self.b,
                &layouts,
                types.into_iter().map(parameter),
            ));
        }
        let packed = match buffers.pointer_count() + types.len() > limits::PARAMETERS {
            true => Some(self.unpack(parameter(self.packed_type(&types)?), &types)),
            false => None,
        };
        let (mut keys, mut parts) = (buffers.0.iter(), Vals::new());
        for layout in &mut layouts {
            if let PartLayout::MemRef {
                roots, has_base, ..
            } = layout
            {
                let key = keys.next().expect("one for each memref");
                (*roots, *has_base) = (key.receive(self.b, decorated), key.has_base);
            }
            if packed.is_none() {
                parts.extend(
                    part_types(self.b, std::slice::from_ref(layout))
                        .into_iter()
                        .map(&mut parameter),
                );
            }
        }
        Ok(rebuild_all(self.b, &layouts, packed.unwrap_or(parts)))
    }
}

/// The integer as which an OpenCL kernel gets a parameter of this type; `None` if it gets the type's own parts.
fn integer_for(ty: &VectorType, target: &Target) -> Result<Option<Scalar>> {
    let (slots, (scalar, parts)) = (Slots::of(ty), ty.element.parts(target));
    let is_as_in_memory = scalar != Scalar::Bool
        && target.has_scalar(scalar)
        && Element::from(scalar) == slots.number.concrete(target);
    if is_as_in_memory || (parts > 1 && ty.element.is_integer()) {
        return Ok(None);
    }
    let is_one_number = ty.shape.is_empty() && slots.count() == 1;
    let Some(integer) = Scalar::integer(slots.bits.max(8)).filter(|_| is_one_number) else {
        refuse!("OpenCL cannot pass it to a kernel by value; put it in a memref");
    };
    if integer == Scalar::I64 {
        target.require(Capability::Int64, "a kernel's parameter of this type")?;
    }
    Ok(Some(if target.has_scalar(integer) {
        integer
    } else {
        Scalar::I32
    }))
}
