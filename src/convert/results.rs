//! A function's results. SPIR-V returns one value, so several go in a struct.
//!
//! ```text
//! func.func @f() -> (i32, f32) {          spirv.func @f() -> !spirv.struct<(i32, f32)> {
//!   return %a, %b                    ->     %both = spirv.CompositeConstruct %a, %b
//! }                                         spirv.ReturnValue %both }
//! %x, %y = call @f()                      %both = spirv.FunctionCall @f()
//!                                         %x = spirv.CompositeExtract %both[0]    %y = ... %both[1]
//! ```

use super::lowered::Lowered;
use super::lowering::Lowering;
use super::parts::PartLayout;
use smallvec::SmallVec;
use spirvify_emulate::memory::View;
use spirvify_ir::{Composite, Detail, Op, StorageClassFacts, Ty, Val, Vals};
use spirvify_mlir::Type;
use spirvify_target::{Result, limits, refuse};

impl<'b, 'c> Lowering<'b, 'c> {
    /// Nothing, the one part, or a struct of them all.
    pub fn packed_type(&self, parts: &[Ty]) -> Result<Ty> {
        Ok(match *parts {
            [] => Ty::Void,
            [only] => only,
            _ if parts.len() <= limits::STRUCT_MEMBERS => {
                self.b.module.ty(Composite::Struct(parts.into()))
            }
            _ => refuse!(
                "its signature has over {} parts, more than a struct holds; pass a buffer instead",
                limits::STRUCT_MEMBERS
            ),
        })
    }

    pub fn pack(&self, ty: Ty, parts: &[Val<'b>]) -> Val<'b> {
        if let [only] = parts {
            *only
        } else {
            self.b.construct(ty, parts)
        }
    }

    pub fn unpack(&self, packed: Val<'b>, parts: &[Ty]) -> Vals<'b> {
        if parts.len() == 1 {
            [packed].into()
        } else {
            (0..)
                .zip(parts)
                .map(|(position, &ty)| packed.member(position, ty))
                .collect()
        }
    }

    /// With physical addresses, a memref is returned as it is passed: a pointer, and then its parts.
    pub fn result_layouts(&self, types: &[Type<'c>]) -> Result<Vec<PartLayout<'b>>> {
        let mut layouts = Vec::new();
        for layout in self.signature_layouts(types)? {
            if let PartLayout::MemRef { ty, .. } = &layout {
                if !self.b.flavor().has_addresses {
                    refuse!(
                        "it returns a memref to callers outside the module; make it private, or take the buffer as an argument"
                    );
                }
                layouts.push(PartLayout::Spirv(
                    self.argument_storage(ty)?.pointer(self.b.module),
                ));
            }
            layouts.push(layout);
        }
        Ok(layouts)
    }

    fn returned_pointer(&self, view: &View<'b>) -> Result<Val<'b>> {
        let wanted = self.argument_storage(&view.ty)?;
        match &view.roots[..] {
            [root]
                if root.storage.class == wanted.class
                    && !wanted.class.is_private()
                    && view.base.as_integer() == Some(0) =>
            {
                Ok(root
                    .pointer(self.b)
                    .reinterpret(wanted.pointer(self.b.module)))
            }
            _ => refuse!(
                "callers outside the module can be given only a view of one shared buffer, in its own memory space; make the function private"
            ),
        }
    }

    pub fn send_results(
        &self,
        layouts: &[PartLayout<'b>],
        values: &[Lowered<'b>],
        result: Ty,
    ) -> Result<()> {
        let mut sent = SmallVec::<_, 2>::new();
        for value in values {
            if let Lowered::MemRef(view) = value {
                sent.push(Lowered::Spirv(self.returned_pointer(view)?));
            }
            sent.push(value.clone());
        }
        match &self.flatten_all(layouts, &sent)[..] {
            [] => self.b.effect(Op::Return, Ty::Void, &[], Detail::None),
            parts => self.b.effect(
                Op::ReturnValue,
                Ty::Void,
                &[self.pack(result, parts)],
                Detail::None,
            ),
        };
        Ok(())
    }
}
