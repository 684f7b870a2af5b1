//! Compares a buffer after a run with what was expected of it.

use super::layout::{Layout, Memory};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::collections::BTreeSet;

const DIFFERENCES_SHOWN: usize = 5;

/// What one argument should end with.
#[derive(Serialize, Deserialize)]
pub struct Expected {
    pub(super) position: usize,
    /// Whether the case's author wrote it down; else the CPU computed it.
    is_stated: bool,
    pub(super) bytes: ByteBuf,
    /// The scalars that may be anything.
    unchecked: BTreeSet<u64>,
}

impl Expected {
    /// `None` matches anything.
    pub fn stated(position: usize, layout: &Layout, values: Vec<Option<BigUint>>) -> Self {
        let unchecked = (0..)
            .zip(&values)
            .filter(|(_, value)| value.is_none())
            .map(|(index, _)| index)
            .collect();
        let values: Vec<_> = values.into_iter().map(Option::unwrap_or_default).collect();
        Self {
            position,
            is_stated: true,
            bytes: layout.encode(&values, Memory::Device).into(),
            unchecked,
        }
    }

    pub fn computed(position: usize, bytes: Vec<u8>) -> Self {
        Self {
            position,
            is_stated: false,
            bytes: bytes.into(),
            unchecked: BTreeSet::new(),
        }
    }

    /// Describes the first differences, if there are any.
    pub(super) fn differences(
        &self,
        layout: &Layout,
        found: &[u8],
        tolerance: f64,
        runner: &str,
    ) -> Option<String> {
        if found == &self.bytes[..] {
            return None;
        }
        let number = layout.number();
        let (found, expected) = (
            layout.decode(found, Memory::Device),
            layout.decode(&self.bytes, Memory::Device),
        );

        let mut wrong = Vec::new();
        for (index, (found, expected)) in (0..).zip(found.iter().zip(&expected)) {
            // Nobody states -0 without meaning the sign.
            let is_exact = self.is_stated && number.is_negative_zero(expected);
            let agrees = if is_exact {
                found == expected
            } else {
                number.agrees(found, expected, tolerance)
            };
            if !agrees && !self.unchecked.contains(&index) {
                wrong.push((index, found, expected));
            }
        }

        let (position, ty) = (self.position, &layout.argument.ty);
        let mut text = format!(
            "argument {position} ({ty}) differs in {} of {} values",
            wrong.len(),
            found.len()
        );
        let source = if self.is_stated { "expected" } else { "CPU" };
        for &(index, found, expected) in wrong.iter().take(DIFFERENCES_SHOWN) {
            let (found, expected) = (number.show(found), number.show(expected));
            text += &format!(
                "\n  {}: {runner} {found}, {source} {expected}",
                layout.describe(index)
            );
        }
        (!wrong.is_empty()).then_some(text)
    }
}
