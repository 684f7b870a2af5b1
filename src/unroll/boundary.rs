//! Where unrolled ops meet others: cutting a whole vector into fragments, and joining them again.
//!
//! ```text
//! %a = "other"() : vector<6xf32>          %a = "other"()
//!                                         %a0, %a1 = vector.extract_strided_slice %a, at 0 and at 3
//! %b = math.exp %a                  ->    %b0 = math.exp %a0;  %b1 = math.exp %a1
//!                                         %b = vector.insert_strided_slice of %b0 and %b1 into zeros
//! "other"(%b)                             "other"(%b)
//! ```

use super::fragment::{made_by, words_of};
use super::unroller::Unroller;
use crate::vectors::{Backend, Vector, natural_width, point_of};
use spirvify_mlir::{Attribute, InsertionPoint, Type, Value};
use spirvify_types::VectorType;
use std::ops::Range;

/// The coordinates of a fragment's first lane.
fn start_of(span: &Range<usize>, ty: &VectorType) -> Vec<i64> {
    point_of(span.start, &ty.shape)
        .into_iter()
        .map(|coordinate| coordinate as i64)
        .collect()
}

impl<'c> Unroller<'_, 'c> {
    fn integer_list(&self, values: &[i64]) -> Attribute<'c> {
        Attribute::integer_array(self.context, 64, values.iter().copied())
    }

    /// The fragments serve every user, so they are made where the value is.
    pub(super) fn cut_at_definition(&self, value: Value<'c>, ty: VectorType) -> Vector<Value<'c>> {
        let at = value.defining_op().map_or_else(
            || InsertionPoint::start_of(value.block()),
            InsertionPoint::after,
        );
        let width = natural_width(&ty, self.lengths());
        self.with_cursor_at(at, Some(value.block()), || {
            self.cut_literal(value, &ty, width)
                .unwrap_or_else(|| self.cut(value, ty, width))
        })
    }

    /// A constant or poison becomes smaller ones, and goes unless another op needs it whole.
    fn cut_literal(
        &self,
        value: Value<'c>,
        ty: &VectorType,
        width: usize,
    ) -> Option<Vector<Value<'c>>> {
        let (words, step) = (words_of(value), ty.element.words());
        if !self.caches.can_be_taken_apart(value.ty())
            || (words.is_none() && made_by(value, "ub.poison").is_none())
        {
            return None;
        }
        self.removable.borrow_mut().extend(value.defining_op());
        Some(Vector::build(ty.clone(), width, |span| match &words {
            None => self.undefined(ty.element, span.len()),
            Some(splat) if splat.len() == step => {
                self.constant_from(self.type_for(ty.element, span.len()), splat)
            }
            Some(words) => self.constant(ty.element, &words[span.start * step..span.end * step]),
        }))
    }

    /// Extracts fragments of this width at the cursor.
    pub(super) fn cut(&self, value: Value<'c>, ty: VectorType, width: usize) -> Vector<Value<'c>> {
        let (element, rank) = (value.ty().element(), ty.shape.len());
        Vector::build(ty.clone(), width, |span| {
            let (start, lanes) = (start_of(&span, &ty), span.len() as i64);
            let row_of = |whole, row| {
                self.value(
                    "vector.extract",
                    &[whole],
                    Type::vector(&[lanes], element),
                    &self.position(row),
                )
            };
            // Without unrolling, the slices are those of upstream's signature conversion.
            if self.unrolls_bodies && span.len() == ty.row_length() {
                return row_of(value, &start[..rank - 1]);
            }

            // A slice has the rank of the whole, so its only row is extracted next.
            let (ones, zeros) = (vec![1; rank], vec![0; rank - 1]);
            let sizes = [&ones[1..], &[lanes]].concat();
            let attributes = [("offsets", &start), ("sizes", &sizes), ("strides", &ones)];
            let attributes = attributes.map(|(name, values)| (name, self.integer_list(values)));
            let slice = self.value(
                "vector.extract_strided_slice",
                &[value],
                Type::vector(&sizes, element),
                &attributes,
            );
            if rank == 1 {
                slice
            } else {
                row_of(slice, &zeros)
            }
        })
    }

    /// The whole vector, as a value of the type that it had.
    pub(super) fn join(&self, vector: &Vector<Value<'c>>, ty: Type<'c>) -> Value<'c> {
        if vector.ty.shape.len() <= 1 && self.lengths().contains(&vector.ty.lanes()) {
            let picks: Vec<_> = (0..vector.ty.lanes())
                .map(|lane| vector.pick(lane))
                .collect();
            return self.retyped(self.assemble(&picks), ty);
        }
        let mut whole = self.constant_from(ty, &vec![0; vector.ty.element.words()]);
        for (span, &fragment) in vector.spans().zip(&vector.fragments) {
            let offsets = self.integer_list(&start_of(&span, &vector.ty));
            let attributes = [("offsets", offsets), ("strides", self.integer_list(&[1]))];
            whole = self.value(
                "vector.insert_strided_slice",
                &[self.as_vector(fragment), whole],
                ty,
                &attributes,
            );
        }
        whole
    }
}
