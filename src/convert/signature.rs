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
use crate::vectors;
use spirvify_ir::{Function, Ty, Vals};
use spirvify_mlir::Type;
use spirvify_target::{Error, Result, limits};

impl<'b, 'c> Lowering<'b, 'c> {
    /// Builds the function, and returns the type of its result.
    pub fn function(&self, instance: &Instance<'c>) -> Result<(Ty, Decorated<'b>)> {
        let (source, mut decorated) = (instance.function, Decorated::new());
        let (inputs, outputs) = source.signature();
        let mut arguments = match source.is_kernel() && self.b.flavor().has_descriptors {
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
