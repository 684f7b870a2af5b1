//! Arithmetic on the source's number types, whether or not the device has them.
//!
//! A [`Num`] is a scalar or a vector of a legal length. Every operation works lane by lane, and gives
//! what MLIR's CPU lowering gives. One on a type that the device has costs what the device needs.

mod bit_count;
mod cast;
mod combine;
mod complex;
mod directed;
mod float;
mod float_bits;
mod integer;
mod limbs;
mod math;
mod small_float;
mod table;

pub use combine::Combiner;
pub use integer::{Extension, IntPredicate};
pub use table::Rule;

use smallvec::SmallVec;
use spirvify_ir::{Builder, Ty, Val, Vals};
use spirvify_target::Target;
use spirvify_types::Element;

#[derive(Clone, Copy, PartialEq)]
pub struct Num<'b> {
    /// Held as [`Element::parts`] says; a bundle when there are several parts.
    pub val: Val<'b>,
    /// Never `index`, which is an integer by now.
    pub element: Element,
}

impl<'b> Num<'b> {
    pub fn from_parts(element: Element, parts: &[Val<'b>]) -> Self {
        let b = parts[0].b;
        Self { val: if parts.len() == 1 { parts[0] } else { b.bundle(parts) }, element: element.concrete(b.target()) }
    }

    pub fn undefined(b: &'b Builder, element: Element, lanes: usize) -> Self {
        let (scalar, count) = element.parts(b.target());
        Self::from_parts(element, &vec![b.undefined(Ty::number(scalar, lanes)); count])
    }

    /// A constant from its bits in the source, [`Element::words`] of them for each lane.
    pub fn constant(b: &'b Builder, element: Element, words: &[u64]) -> Self {
        Self::constant_by(b, element, words, Builder::constant)
    }

    /// A constant that stands at the current point.
    pub fn constant_here(b: &'b Builder, element: Element, words: &[u64]) -> Self {
        Self::constant_by(b, element, words, Builder::constant_here)
    }

    fn constant_by(
        b: &'b Builder<'b>,
        element: Element,
        words: &[u64],
        make: fn(&'b Builder<'b>, Ty, &[u64]) -> Val<'b>,
    ) -> Self {
        let (scalar, count) = element.parts(b.target());
        let part = |part| {
            let lanes = words.chunks(element.words()).map(|lane| part_bits(element, lane, part, b.target()));
            let lanes: SmallVec<u64, 4> = lanes.collect();
            make(b, Ty::number(scalar, lanes.len()), &lanes)
        };
        Self::from_parts(element, &(0..count).map(part).collect::<Vals>())
    }

    pub fn b(self) -> &'b Builder<'b> {
        self.val.b
    }

    pub fn lanes(self) -> usize {
        self.val.lanes()
    }

    /// The same type with another value.
    pub fn with(self, val: Val<'b>) -> Self {
        Self { val, ..self }
    }

    /// `self` where the condition holds, else `other`.
    pub fn if_else(self, condition: Val<'b>, other: Self) -> Self {
        self.with(condition.select(self.val, other.val))
    }
}

impl<'b> From<Val<'b>> for Num<'b> {
    fn from(val: Val<'b>) -> Self {
        Self { val, element: val.scalar().into() }
    }
}

/// The bits that one part holds of one constant lane.
pub fn part_bits(element: Element, lane: &[u64], part: usize, target: &Target) -> u64 {
    let (scalar, count) = element.parts(target);
    match element {
        Element::Float(format) | Element::Complex(format) if scalar.width() != format.width() => {
            small_float::value_of(format, lane[part]).to_bits().into()
        }
        Element::Float(_) | Element::Complex(_) => lane[part],
        _ if count > 1 => lane[part / 2] >> (part % 2 * 32),
        _ => lane[0],
    }
}
