//! Numbers of the source's types, and their constants.
//!
//! ```text
//! i8  with Int8      one i8
//! i8  without        one i32, whose high 24 bits are unspecified
//! i96                a bundle of three i32 limbs, low one first
//! bf16               one f32 whose value a bf16 has
//! complex<f32>       a bundle of two f32
//! ```

use smallvec::SmallVec;
use spirvify_ir::{Builder, Ty, Val, Vals};
use spirvify_target::Target;
use spirvify_types::{Element, FloatFormat, Specials};

/// A scalar or a vector of a source type, and the value that holds it on the device.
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
        Self {
            val: if parts.len() == 1 {
                parts[0]
            } else {
                b.bundle(parts)
            },
            element: element.concrete(b.target()),
        }
    }

    pub fn undefined(b: &'b Builder, element: Element, lanes: usize) -> Self {
        let (scalar, count) = element.parts(b.target());
        Self::from_parts(
            element,
            &vec![b.undefined(Ty::number(scalar, lanes)); count],
        )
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
            let lanes = words
                .chunks(element.words())
                .map(|lane| part_bits(element, lane, part, b.target()));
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
        Self {
            val,
            element: val.scalar().into(),
        }
    }
}

/// The bits that one part holds of one constant lane.
pub fn part_bits(element: Element, lane: &[u64], part: usize, target: &Target) -> u64 {
    let (scalar, count) = element.parts(target);
    match element {
        Element::Float(format) | Element::Complex(format) if scalar.width() != format.width() => {
            value_of(format, lane[part]).to_bits().into()
        }
        Element::Float(_) | Element::Complex(_) => lane[part],
        _ if count > 1 => lane[part / 2] >> (part % 2 * 32),
        _ => lane[0],
    }
}

/// What the bits above an integer's width must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Any,
    Zero,
    Sign,
}

/// The f32 that holds a constant of a narrower format.
pub(super) fn value_of(format: FloatFormat, bits: u64) -> f32 {
    let (layout, bits) = (format.layout(), bits as u32);
    let size = bits & (layout.sign() - 1);
    let payload = size << (23 - layout.fraction);
    let magnitude = match layout.specials {
        // A NaN keeps its payload, so that it is stored again as it was written.
        Specials::Ieee if size > layout.largest_bits() => {
            f32::from_bits(payload | f32::INFINITY.to_bits())
        }
        _ => format.decode(bits.into()).abs() as f32,
    };
    if bits & layout.sign() == 0 {
        magnitude
    } else {
        -magnitude
    }
}
