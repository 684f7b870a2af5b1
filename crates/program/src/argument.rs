//! A program's buffers: those that the caller gives, and those that the host allocates.

use crate::size::{Operator, Size};
use serde::{Deserialize, Serialize};
use spirvify_types::{Element, MemRefType, Slots};

/// A dynamic number is `None`.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Argument {
    /// As the source spells it, for people to read.
    #[serde(rename = "type")]
    pub ty: String,
    /// Passed by value, in a buffer of one element.
    pub scalar: bool,
    /// The type of the element, or of its lanes.
    #[serde(with = "by_name")]
    pub number: Element,
    /// The shape of an element that is a vector.
    pub lanes: Vec<u64>,
    /// From one element to the next.
    pub element_bits: u64,
    pub offset: Option<i64>,
    pub sizes: Vec<Option<i64>>,
    pub strides: Vec<Option<i64>>,
}

impl Argument {
    /// A scalar is described by the memref of rank 0 that holds it.
    pub fn new(spelling: String, ty: &MemRefType, scalar: bool) -> Self {
        Self {
            ty: spelling,
            scalar,
            number: ty.element.element,
            lanes: ty.element.shape.iter().map(|&size| size as u64).collect(),
            element_bits: Slots::of(&ty.element).element_bits(),
            offset: ty.layout.offset,
            sizes: ty.sizes.clone(),
            strides: ty.layout.strides.clone(),
        }
    }
}

/// A buffer that only the dispatches see.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Scratch {
    #[serde(rename = "type")]
    pub ty: String,
    pub bytes: Size,
    /// Its first contents: these words, repeated to its end. If there are none, the contents do not matter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub initial: Vec<u32>,
}

impl Scratch {
    /// `ty` has the identity layout, and `dynamic_sizes` are those that it leaves open.
    pub fn new(spelling: String, ty: &MemRefType, dynamic_sizes: &[Size]) -> Self {
        let element_bits = Slots::of(&ty.element).element_bits() as i64;
        let static_bits = ty
            .sizes
            .iter()
            .flatten()
            .fold(element_bits, |bits, &size| bits.saturating_mul(size));
        let mut bits = Size::Known(static_bits);
        for size in dynamic_sizes {
            bits = bits.with(Operator::Mul, size.clone());
        }
        // Whole words, because a target without narrow storage reaches the last bytes through one.
        Self {
            ty: spelling,
            initial: Vec::new(),
            bytes: bits.with(Operator::CeilDiv, 32).with(Operator::Mul, 4),
        }
    }
}

/// Writes an [`Element`] as MLIR spells it.
mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use spirvify_types::Element;

    pub fn serialize<S: Serializer>(element: &Element, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(element)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Element, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}
