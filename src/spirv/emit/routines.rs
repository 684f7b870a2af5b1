//! Emitting the routines that the functions call.

use super::Emitter;
use crate::mlir::{Attribute, InsertionPoint, Operation, Type};
use crate::spirv::routine::Routine;

impl<'c> Emitter<'_, 'c> {
    /// A routine serves many ops, so it takes the location of `source`, their module.
    pub fn routines(&mut self, source: Operation<'c>, at: InsertionPoint<'c>) {
        for Routine { symbol, function, result } in self.module.routines.take().to_emit {
            let inputs: Vec<_> = function.parameter_types().map(|ty| self.ty(ty)).collect();
            let attributes = [
                ("sym_name", Attribute::string(self.context, &self.module.name(symbol))),
                ("function_type", Attribute::of_type(Type::function(self.context, &inputs, &[self.ty(result)]))),
                ("function_control", self.parse("#spirv.function_control<None>")),
            ];
            let op = self.declaration(self.context.op_name("spirv.func"), source.location(), &attributes, 1, at);
            self.body(&function, &[source.into()], op.region(0));
        }
    }
}
