//! How a function receives its arguments and returns its results.
//!
//! ```text
//! func.func @f(%v: vector<6xf32>) -> (i32, f32)
//!   ->  spirv.func @f(%a: vector<3xf32>, %b: vector<3xf32>) -> !spirv.struct<(i32, f32)>
//! ```

use super::call::Instance;
use super::carrier::{Carrier, part_types, rebuild_all};
use super::{Lowered, Lowering, kernel};
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::memory::View;
use crate::mlir::Type;
use crate::spirv::{Composite, Detail, Function, Op, Ty, Val, Vals};
use crate::vectors;
use smallvec::SmallVec;

/// A value, and the attributes of its parameter as they are written in a dictionary.
pub type Decorated<'b> = Vec<(Val<'b>, String)>;

impl<'b, 'c> Lowering<'b, 'c> {
    /// Builds the function, and returns the type of its result.
    pub fn function(&self, instance: &Instance<'c>) -> Result<(Ty, Decorated<'b>)> {
        let (source, mut decorated) = (instance.function, Decorated::new());
        let (inputs, outputs) = source.signature();
        let mut arguments = match source.is_kernel() && self.b.target().is_shader() {
            true => self.kernel_arguments(source, &inputs, &mut decorated)?,
            false => self.receive_arguments(instance, &inputs, &mut decorated)?,
        };
        let results = self.result_carriers(&outputs)?;
        let result = self.packed_type(&part_types(self.b, &results))?;
        if let Some(entry) = source.region(0).entry() {
            kernel::check(source, &outputs, self.unit.survey)?;
            for attribution in entry.arguments().skip(inputs.len()) {
                arguments.push(self.allocate(attribution, &[])?.into());
            }
            if self.has_spirv_branches(source.region(0)) {
                self.kept_function_body(source.region(0), arguments, &|values| {
                    self.unit.diagnostics.check(source, self.send_results(&results, values, result));
                })?;
            } else {
                self.send_results(&results, &self.region(source.region(0), arguments, &outputs)?, result)?;
            }
        }
        Ok((result, decorated))
    }

    pub fn signature_carriers(&self, types: &[Type<'c>]) -> Result<Vec<Carrier<'b>>> {
        types.iter().map(|&ty| self.signature_carrier(ty)).collect()
    }

    fn signature_carrier(&self, ty: Type<'c>) -> Result<Carrier<'b>> {
        match self.carrier_by(ty, vectors::signature_width)? {
            Carrier::Numbers { ty: vector, width }
                if !self.unit.options.split_signatures && (width != vector.lanes() || vector.shape.len() > 1) =>
            {
                Err(Error::new(format_args!(
                    "SPIR-V has no such vector, and run-signature-conversion is off; turn it on"
                ))
                .about(ty))
            }
            carrier => Ok(carrier),
        }
    }

    /// Nothing, the one part, or a struct of them all.
    pub fn packed_type(&self, parts: &[Ty]) -> Result<Ty> {
        Ok(match *parts {
            [] => Ty::Void,
            [only] => only,
            _ if parts.len() <= limits::STRUCT_MEMBERS => self.b.module.ty(Composite::Struct(parts.into())),
            _ => refuse!(
                "its signature has over {} parts, more than a struct holds; pass a buffer instead",
                limits::STRUCT_MEMBERS
            ),
        })
    }

    pub fn pack(&self, ty: Ty, parts: &[Val<'b>]) -> Val<'b> {
        if let [only] = parts { *only } else { self.b.construct(ty, parts) }
    }

    pub fn unpack(&self, packed: Val<'b>, parts: &[Ty]) -> Vals<'b> {
        if parts.len() == 1 {
            smallvec::smallvec![packed]
        } else {
            (0..).zip(parts).map(|(position, &ty)| packed.member(position, ty)).collect()
        }
    }

    /// With physical addresses, a memref is returned as it is passed: a pointer, and then its parts.
    fn result_carriers(&self, types: &[Type<'c>]) -> Result<Vec<Carrier<'b>>> {
        let mut carriers = Vec::new();
        for carrier in self.signature_carriers(types)? {
            if let Carrier::MemRef { ty, .. } = &carrier {
                if self.b.target().is_shader() {
                    refuse!(
                        "it returns a memref to callers outside the module; make it private, or take the buffer as an argument"
                    );
                }
                carriers.push(Carrier::Spirv(self.argument_storage(ty)?.pointer(self.b.module)));
            }
            carriers.push(carrier);
        }
        Ok(carriers)
    }

    fn returned_pointer(&self, view: &View<'b>) -> Result<Val<'b>> {
        let wanted = self.argument_storage(&view.ty)?;
        match &view.roots[..] {
            [root]
                if root.storage.class == wanted.class
                    && !wanted.class.is_private()
                    && view.base.as_integer() == Some(0) =>
            {
                Ok(root.pointer(self.b).reinterpret(wanted.pointer(self.b.module)))
            }
            _ => refuse!(
                "callers outside the module can be given only a view of one shared buffer, in its own memory space; make the function private"
            ),
        }
    }

    fn send_results(&self, carriers: &[Carrier<'b>], values: &[Lowered<'b>], result: Ty) -> Result<()> {
        let mut sent = SmallVec::<[_; 2]>::new();
        for value in values {
            if let Lowered::MemRef(view) = value {
                sent.push(Lowered::Spirv(self.returned_pointer(view)?));
            }
            sent.push(value.clone());
        }
        match &self.flatten_all(carriers, &sent)[..] {
            [] => self.b.effect(Op::Return, Ty::Void, &[], Detail::None),
            parts => self.b.effect(Op::ReturnValue, Ty::Void, &[self.pack(result, parts)], Detail::None),
        };
        Ok(())
    }

    /// Each argument is the pointers of its roots and then its parts. Past SPIR-V's limit on
    /// parameters, all the parts come in one struct, first.
    fn receive_arguments(
        &self,
        instance: &Instance<'c>,
        inputs: &[Type<'c>],
        decorated: &mut Decorated<'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        let carrier = |&ty| self.foreign_carrier(ty).map_or_else(|| self.signature_carrier(ty), Ok);
        let mut carriers = inputs.iter().map(carrier).collect::<Result<Vec<_>>>()?;
        let buffers = instance.buffers(self, &carriers)?;
        let mut parameter = |ty| self.b.add_argument(Function::ENTRY, ty);
        let types = buffers.part_types(self.b, &carriers);
        if buffers.0.is_empty() && types.len() <= limits::PARAMETERS {
            return Ok(rebuild_all(self.b, &carriers, types.into_iter().map(parameter)));
        }
        let packed = match buffers.pointer_count() + types.len() > limits::PARAMETERS {
            true => Some(self.unpack(parameter(self.packed_type(&types)?), &types)),
            false => None,
        };
        let (mut keys, mut parts) = (buffers.0.iter(), Vals::new());
        for carrier in &mut carriers {
            if let Carrier::MemRef { roots, has_base, .. } = carrier {
                let key = keys.next().expect("one for each memref");
                (*roots, *has_base) = (key.receive(self.b, decorated), key.has_base);
            }
            if packed.is_none() {
                parts.extend(part_types(self.b, std::slice::from_ref(carrier)).into_iter().map(&mut parameter));
            }
        }
        Ok(rebuild_all(self.b, &carriers, packed.unwrap_or(parts)))
    }
}
