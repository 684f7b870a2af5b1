//! Compares the buffers after a run with what was expected of them.

use super::buffer::Buffer;
use super::header::Header;
use anyhow::{Result, ensure};
use num_bigint::BigUint;

const DIFFERENCES_SHOWN: usize = 5;

/// The values that one buffer should end with. `None` matches anything.
pub struct Expected {
    position: usize,
    is_stated: bool,
    values: Vec<Option<BigUint>>,
}

impl Expected {
    pub fn stated(buffers: &[Buffer<'_>], header: &Header) -> Result<Vec<Self>> {
        let stated = |buffer: &Buffer| {
            let values = buffer.stated("expect", &header.expected).transpose()?;
            Some(values.map(|values| Self { position: buffer.position, is_stated: true, values }))
        };
        buffers.iter().filter_map(stated).collect()
    }

    pub fn computed(results: Vec<Vec<BigUint>>) -> impl Iterator<Item = Self> {
        let some = |values: Vec<BigUint>| values.into_iter().map(Some).collect();
        results.into_iter().enumerate().map(move |(position, values)| Self {
            position,
            is_stated: false,
            values: some(values),
        })
    }

    /// Describes the first differences, if there are any.
    fn differences(&self, buffer: &Buffer<'_>, found: &[BigUint], tolerance: f64, runner: &str) -> Option<String> {
        let number = buffer.number();
        // Nobody states -0 without meaning the sign.
        let is_exact = |expected| self.is_stated && number.is_negative_zero(expected);
        let agree = |found, expected| {
            if is_exact(expected) { found == expected } else { number.agrees(found, expected, tolerance) }
        };
        let pairs = (0..)
            .zip(found)
            .zip(&self.values)
            .filter_map(|((index, found), expected)| Some((index, found, expected.as_ref()?)));
        let wrong: Vec<_> = pairs.filter(|&(_, found, expected)| !agree(found, expected)).collect();

        let source = if self.is_stated { "expected" } else { "CPU" };
        let mut text =
            format!("argument {} ({}) differs in {} of {} values", self.position, buffer.ty, wrong.len(), found.len());
        for &(index, found, expected) in wrong.iter().take(DIFFERENCES_SHOWN) {
            text += &format!(
                "\n  {}: {runner} {}, {source} {}",
                buffer.describe(index),
                number.show(found),
                number.show(expected)
            );
        }
        (!wrong.is_empty()).then_some(text)
    }
}

pub fn all(
    buffers: &[Buffer<'_>],
    expected: &[Expected],
    found: &[Vec<BigUint>],
    tolerance: f64,
    runner: &str,
) -> Result<()> {
    let differences = |one: &Expected| one.differences(&buffers[one.position], &found[one.position], tolerance, runner);
    let reports: Vec<_> = expected.iter().filter_map(differences).collect();
    ensure!(reports.is_empty(), "{}", reports.join("\n"));
    Ok(())
}
