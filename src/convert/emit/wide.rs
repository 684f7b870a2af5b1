//! Vectors of 8 and 16 lanes in variables and structs.
//!
//! MLIR cannot parse such a vector inside a SPIR-V type, so there it is an array of vectors of four.

use crate::convert::types::{nested_type, pieces_of};
use spirvify_ir::NESTED_LANES;
use spirvify_mlir::{Attribute, Context, Inserter, Type, TypeKind, Value};

pub(super) struct Wide<'e, 'c> {
    pub inserter: Inserter<'e, 'c>,
    pub context: Context<'c>,
}

impl<'c> Wide<'_, 'c> {
    pub fn nest(&self, value: Value<'c>) -> Value<'c> {
        let Some((count, _)) = pieces_of(value.ty()) else {
            return value;
        };
        let piece = |number| self.shuffle([value; 2], number * NESTED_LANES as i64, NESTED_LANES);
        let pieces: Vec<_> = (0..count).map(piece).collect();
        self.inserter.value(
            "spirv.CompositeConstruct",
            &pieces,
            nested_type(value.ty()),
            &[],
        )
    }

    /// By shuffles, because OpenCL's drivers construct a vector only from scalars.
    pub fn unnest(&self, nested: Value<'c>, whole: Type<'c>) -> Value<'c> {
        let Some((count, ty)) = pieces_of(whole) else {
            return nested;
        };
        let piece = |number| {
            let indices = [(
                "indices",
                Attribute::integer_array(self.context, 32, [number]),
            )];
            self.inserter
                .value("spirv.CompositeExtract", &[nested], ty, &indices)
        };
        self.concatenate(&(0..count).map(piece).collect::<Vec<_>>())
    }

    fn concatenate(&self, pieces: &[Value<'c>]) -> Value<'c> {
        if let [only] = pieces {
            return *only;
        }
        let (low, high) = pieces.split_at(pieces.len() / 2);
        self.shuffle(
            [low, high].map(|half| self.concatenate(half)),
            0,
            pieces.len() * NESTED_LANES,
        )
    }

    /// Neighbouring lanes of two vectors that stand end to end.
    fn shuffle(&self, sources: [Value<'c>; 2], first: i64, lanes: usize) -> Value<'c> {
        let TypeKind::Vector { element, .. } = sources[0].ty().kind() else {
            unreachable!("a vector")
        };
        let components = [(
            "components",
            Attribute::integer_array(self.context, 32, (first..).take(lanes)),
        )];
        self.inserter.value(
            "spirv.VectorShuffle",
            &sources,
            Type::vector(&[lanes as i64], element),
            &components,
        )
    }
}
