//! Calls of the C library, for the functions that LLVM has no intrinsic for.
//!
//! ```text
//! spirv.CL.erf %x : f32    ->    llvm.func @erff(f32) -> f32;  llvm.call @erff(%x)
//! ```

use super::rewriter::{Rewriter, width_of};
use spirvify_mlir::{Attribute, Inserter, InsertionPoint, Type, Value};
use spirvify_types::Element;

impl<'c> Rewriter<'_, 'c> {
    /// Calls the function for `float` or `double`, and declares it first if need be.
    pub(super) fn call_libm(&self, stem: &str, x: Value<'c>) -> Value<'c> {
        let (context, ty) = (self.op.context(), x.ty());
        if width_of(ty) < 32 {
            let result = self.call_libm(
                stem,
                self.llvm("fpext", &[x], self.number_type(Element::F32), &[]),
            );
            return self.llvm("fptrunc", &[result], ty, &[]);
        }
        let name = Attribute::string(
            context,
            &format!("{stem}{}", if width_of(ty) == 32 { "f" } else { "" }),
        );
        self.declare(name, Type::llvm_function(&[ty], ty));
        let attributes = [
            ("callee", name.symbol_reference()),
            (
                "operandSegmentSizes",
                Attribute::dense_i32_array(context, &[1, 0]),
            ),
            ("op_bundle_sizes", Attribute::dense_i32_array(context, &[])),
        ];
        self.llvm("call", &[x], ty, &attributes)
    }

    fn declare(&self, name: Attribute<'c>, signature: Type<'c>) {
        let mut around = std::iter::successors(self.op.parent(), |op| op.parent());
        let module = around
            .find(|op| op.name().ends_with(".module"))
            .expect("the pass runs on a module");
        if module
            .body(0)
            .operations()
            .all(|op| op.attribute("sym_name") != Some(name))
        {
            let inserter = Inserter {
                at: InsertionPoint::start_of(module.body(0)),
                ..self.inserter
            };
            inserter.create(
                "llvm.func",
                &[],
                &[],
                &[
                    ("sym_name", name),
                    ("function_type", Attribute::of_type(signature)),
                ],
                1,
            );
        }
    }
}
