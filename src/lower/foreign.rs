//! Ops of the dialects that `keep-dialects` names. They stay, on values of their own types.
//!
//! ```text
//! %n = arith.addi %a, %b : index       %0 = spirv.IAdd %a, %b : i32
//!                                  ->  %n = builtin.unrealized_conversion_cast %0 : i32 to index
//! "mine.trace"(%n)                     "mine.trace"(%n)
//! ```

use super::carrier::{Carrier, part_types, rebuild_all};
use super::{Lowered, Lowering, Options};
use crate::error::{Error, Result, refuse};
use crate::mlir::{Operation, Type, Value};
use crate::spirv::{Composite, Ty, Val, Vals};

impl Options {
    /// Functions and modules are converted, whatever their dialect.
    pub fn keeps(&self, op_name: &str) -> bool {
        let is_named = |(dialect, _)| self.kept_dialects.iter().any(|kept| kept == dialect);
        !self.kept_dialects.is_empty()
            && op_name.split_once('.').is_some_and(is_named)
            && !matches!(op_name, "gpu.module" | "gpu.func" | "gpu.return" | "func.func" | "func.return")
    }

    pub fn keeps_anything_in(&self, module: Operation<'_>) -> bool {
        !self.kept_dialects.is_empty() && module.contains(|op| self.keeps(&op.name()))
    }
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn unconverted(&self, ty: Type<'c>) -> Ty {
        let spelled = ty.to_string();
        match self.carrier(ty).map(|carrier| part_types(self.b, &[carrier])).as_deref() {
            Ok(&[lowered]) if self.b.module.spell(lowered) == spelled => lowered,
            _ => self.b.module.ty(Composite::Spelled(spelled)),
        }
    }

    /// A type of a kept dialect passes between kept ops, and comes in as an argument.
    pub fn foreign_carrier(&self, ty: Type<'c>) -> Option<Carrier<'b>> {
        let options = self.unit.options;
        let is_kept = !options.kept_dialects.is_empty()
            && ty.to_string().strip_prefix('!').is_some_and(|name| options.keeps(&name.replacen('<', ".", 1)));
        is_kept.then(|| Carrier::Spirv(self.unconverted(ty)))
    }

    /// A memref is cast from its buffer's pointer and the offset, sizes and strides that its type leaves open.
    pub fn in_source_type(&self, value: Value<'c>) -> Result<Val<'b>> {
        let parts = match self.value(value)? {
            Lowered::Spirv(val) => smallvec::smallvec![val],
            Lowered::MemRef(view) => match (&view.roots[..], view.base.as_integer()) {
                ([root], Some(0)) => [root.pointer(self.b)].into_iter().chain(view.dynamic_fields(&view.ty)).collect(),
                _ => refuse!(
                    "a kept op needs a memref that is a view of one buffer, with that buffer's elements; lower the op first"
                ),
            },
            numbers => self.flatten_all(&[self.carrier(value.ty())?], &[numbers]),
        };
        Ok(self.cast_unless_alike(&parts, &[self.unconverted(value.ty())])[0])
    }

    pub fn bind_from_source_type(&self, value: Value<'c>, val: Val<'b>) -> Result<()> {
        let carrier = [self.foreign_carrier(value.ty()).map_or_else(|| self.carrier(value.ty()), Ok)?];
        if let [Carrier::MemRef { .. }] = carrier {
            let cause = format_args!("a kept op cannot make a memref, since its buffer must be known; lower it first");
            return Err(Error::new(cause).about(value.ty()));
        }
        let parts = self.cast_unless_alike(&[val], &part_types(self.b, &carrier));
        self.bind(value, rebuild_all(self.b, &carrier, parts).remove(0));
        Ok(())
    }

    fn cast_unless_alike(&self, values: &[Val<'b>], types: &[Ty]) -> Vals<'b> {
        match (values, types) {
            (&[value], &[ty]) if value.ty() == ty => smallvec::smallvec![value],
            _ => self.b.unrealized_cast(values, types),
        }
    }
}
