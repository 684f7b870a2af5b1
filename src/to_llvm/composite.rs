//! Building vectors, arrays and structs, and taking them apart.
//!
//! ```text
//! spirv.CompositeConstruct %a, %b    ->    %0 = spirv.Undef
//!                                          %1 = spirv.CompositeInsert %a, %0[0]
//!                                          %2 = spirv.CompositeInsert %b, %1[1]
//! ```

use super::rewriter::{Rewriter, lanes_of};
use spirvify_mlir::{Attribute, Type, Value};

impl<'c> Rewriter<'_, 'c> {
    /// The new result; `None` leaves the op to upstream.
    pub(super) fn composite(&self, name: &str) -> Option<Value<'c>> {
        let (x, ty) = (&self.op.operands().collect::<Vec<_>>(), self.result_type());
        Some(match name {
            "CompositeConstruct" if lanes_of(ty).is_some() => self.construct(
                &x.iter()
                    .flat_map(|&part| self.lanes(part))
                    .collect::<Vec<_>>(),
                ty,
            ),
            "CompositeConstruct" if self.shared.llvm_type(ty).is_some() => self.construct(x, ty),
            "Constant" if !ty.contents().members.is_empty() => {
                self.constant(self.op.required("value"), ty)?
            }
            "VectorExtractDynamic" => self.llvm("extractelement", x, ty, &[]),
            "VectorInsertDynamic" => self.llvm("insertelement", x, ty, &[]),
            _ => return None,
        })
    }

    /// An array's value is a list of its members' values, or all its numbers in one attribute.
    pub(super) fn constant(&self, value: Attribute<'c>, ty: Type<'c>) -> Option<Value<'c>> {
        let (members, types) = (value.elements(), ty.contents().members);
        if members.is_empty() {
            self.shared.llvm_type(ty)?;
            return Some(self.llvm("mlir.constant", &[], ty, &[("value", value)]));
        }
        let members = members
            .into_iter()
            .zip(types.into_iter().cycle())
            .map(|(value, ty)| self.constant(value, ty));
        Some(self.construct(&members.collect::<Option<Vec<_>>>()?, ty))
    }

    fn position(&self, position: usize) -> [(&str, Attribute<'c>); 1] {
        [(
            "indices",
            Attribute::integer_array(self.op.context(), 32, [position as i64]),
        )]
    }

    pub(super) fn construct(&self, members: &[Value<'c>], ty: Type<'c>) -> Value<'c> {
        let mut whole = self.spirv("Undef", &[], ty);
        for (position, &member) in members.iter().enumerate() {
            whole = self.inserter.value(
                "spirv.CompositeInsert",
                &[member, whole],
                ty,
                &self.position(position),
            );
        }
        whole
    }

    pub(super) fn lanes(&self, value: Value<'c>) -> Vec<Value<'c>> {
        let lane = |lane| {
            self.inserter.value(
                "spirv.CompositeExtract",
                &[value],
                value.ty().element(),
                &self.position(lane),
            )
        };
        lanes_of(value.ty()).map_or_else(
            || vec![value],
            |lanes| (0..lanes as usize).map(lane).collect(),
        )
    }

    pub(super) fn lane_by_lane(
        &self,
        value: Value<'c>,
        compute: impl Fn(Value<'c>) -> Value<'c>,
    ) -> Value<'c> {
        let lanes: Vec<_> = self.lanes(value).into_iter().map(compute).collect();
        if lanes_of(value.ty()).is_some() {
            self.construct(&lanes, value.ty())
        } else {
            lanes[0]
        }
    }
}
