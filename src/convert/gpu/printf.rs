//! `gpu.printf`, which is OpenCL's `printf`.

use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use spirv::Decoration;
use spirvify_emulate::numbers::Extension;
use spirvify_ir::{Composite, Detail, Global, Op, Ty, Val, Vals};
use spirvify_mlir::{Operation, Value};
use spirvify_target::{Capability, Result, Scalar, StorageClass, refuse};
use spirvify_types::Element;

impl<'b, 'c> Lowering<'b, 'c> {
    pub(super) fn printf(&self, op: Operation<'c>) -> Result<()> {
        if !self.b.flavor().has_printf {
            refuse!("MLIR's SPIR-V dialect has no printf for Vulkan; store the values in a buffer");
        }
        self.b.target().require(Capability::Int8, "its format")?;
        let format = self.c_string(&op.required("format").as_string().expect("a string"));
        let arguments = op.operands().map(|value| self.promoted(value));
        let operands = [Ok(format)]
            .into_iter()
            .chain(arguments)
            .collect::<Result<Vals>>()?;
        self.b.effect(Op::Printf, Ty::I32, &operands, Detail::None);
        Ok(())
    }

    fn c_string(&self, text: &str) -> Val<'b> {
        let (module, byte, class) = (
            self.b.module,
            Ty::number(Scalar::I8, 1),
            StorageClass::UniformConstant,
        );
        let bytes: Vec<_> = text.bytes().chain([0]).map(u64::from).collect();
        let array = module.ty(Composite::Array {
            element: byte,
            length: Some(bytes.len() as u32),
            stride: None,
        });
        let global = Global {
            initializer: Some(bytes),
            decorations: vec![Decoration::Constant],
            ..Global::new(module.pointer(array, class))
        };
        let address = self.b.address_of(module.add_global("format", global));
        self.b.pure(
            Op::Bitcast,
            module.pointer(byte, class),
            &[address],
            Detail::None,
        )
    }

    /// As C passes a variadic argument, apart from an f32, which OpenCL takes as it is.
    fn promoted(&self, value: Value<'c>) -> Result<Val<'b>> {
        let Lowered::Number(number) = self.value(value)? else {
            unreachable!("the verifier allows only scalars")
        };
        if number.element.is_soft_f64(self.b.target()) {
            refuse!("printf takes an f64 only with the Float64 capability; print it as an f32");
        }
        let promoted = match number.element {
            Element::BOOL => number.resize(Element::I32, Extension::Zero),
            Element::Int(width) => {
                number.resize(Element::Int(width.next_multiple_of(32)), Extension::Sign)
            }
            _ => number.widened(),
        };
        if promoted.val.is_bundle() {
            refuse!(
                "the target has no integer that can pass an {} to printf; print its words",
                number.element
            );
        }
        Ok(promoted.val)
    }
}
