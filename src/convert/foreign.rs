//! Ops of the dialects that `keep-dialects` names. They stay, on values of their own types.
//!
//! ```text
//! %n = arith.addi %a, %b : index       %0 = spirv.IAdd %a, %b : i32
//!                                  ->  %n = builtin.unrealized_conversion_cast %0 : i32 to index
//! "mine.trace"(%n)                     "mine.trace"(%n)
//! ```

use super::lowered::Lowered;
use super::lowering::Lowering;
use super::parts::{PartLayout, part_types, rebuild_all};
use spirvify_ir::{Ty, Val, Vals};
use spirvify_mlir::{Attribute, Type, Value};
use spirvify_target::{Error, Result, refuse};

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn unconverted(&self, ty: Type<'c>) -> Ty {
        match self
            .layout(ty)
            .map(|layout| part_types(self.b, &[layout]))
            .as_deref()
        {
            Ok(&[lowered]) if self.batch.types.in_mlir(lowered) == ty => lowered,
            _ => self.batch.types.foreign_type(ty),
        }
    }

    /// A type of a kept dialect passes between kept ops, and comes in as an argument.
    pub fn foreign_layout(&self, ty: Type<'c>) -> Option<PartLayout<'b>> {
        let options = self.batch.options;
        let is_kept = !options.kept_dialects.is_empty() && options.keeps_dialect(&ty.dialect());
        is_kept.then(|| PartLayout::Spirv(self.unconverted(ty)))
    }

    /// A memref is cast from its buffer's pointer and the offset, sizes and strides that its type leaves open.
    pub fn in_source_type(&self, value: Value<'c>) -> Result<Val<'b>> {
        let parts = match self.value(value)? {
            Lowered::Spirv(val) => [val].into(),
            Lowered::MemRef(view) => match (&view.roots[..], view.base.as_integer()) {
                ([root], Some(0)) => [root.pointer(self.b)]
                    .into_iter()
                    .chain(view.dynamic_fields(&view.ty))
                    .collect(),
                _ => refuse!(
                    "a kept op needs a memref that is a view of one buffer, with that buffer's elements; lower the op first"
                ),
            },
            numbers => self.flatten_all(&[self.layout(value.ty())?], &[numbers]),
        };
        Ok(self.cast_unless_alike(&parts, &[self.unconverted(value.ty())])[0])
    }

    pub fn bind_from_source_type(&self, value: Value<'c>, val: Val<'b>) -> Result<()> {
        let layout = [self
            .foreign_layout(value.ty())
            .map_or_else(|| self.layout(value.ty()), Ok)?];
        if let [PartLayout::MemRef { .. }] = layout {
            let cause = format_args!(
                "a kept op cannot make a memref, since its buffer must be known; lower it first"
            );
            return Err(Error::new(cause).about(value.ty()));
        }
        let parts = self.cast_unless_alike(&[val], &part_types(self.b, &layout));
        self.bind(value, rebuild_all(self.b, &layout, parts).remove(0));
        Ok(())
    }

    fn cast_unless_alike(&self, values: &[Val<'b>], types: &[Ty]) -> Vals<'b> {
        match (values, types) {
            (&[value], &[ty]) if self.are_alike(value.ty(), ty) => [value].into(),
            _ => {
                let attributes = Attribute::dictionary(self.batch.container.context(), &[]);
                let cast = self
                    .batch
                    .types
                    .foreign_op("builtin.unrealized_conversion_cast", attributes);
                self.b.foreign(cast, values, types, &[], &[])
            }
        }
    }
}
