//! An argument as a flat list of scalars, and where each of them lies in memory.

use crate::number::Number;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use spirvify_program::{Argument, View};
use spirvify_types::Element;

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Cpu,
    /// As on the CPU, except that elements of 2 and 4 bits are packed.
    Device,
}

/// An element is rows of bit-packed lanes: one row of one lane for a scalar, and two for a complex number.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub argument: Argument,
    pub view: View,
}

impl Layout {
    pub fn number(&self) -> Number {
        Number::of(self.argument.number)
    }

    /// The scalars from the start of the buffer to the end of the view, gaps included.
    pub fn scalar_count(&self) -> u64 {
        self.view
            .extent()
            .saturating_mul(self.scalars_per_element())
    }

    pub fn encode(&self, values: &[BigUint], memory: Memory) -> Vec<u8> {
        let mut bytes = vec![0; self.byte_count(memory) as usize];
        for (index, value) in (0..).zip(values) {
            let start = self.bit_offset(index, memory);
            for (digit, at) in value
                .iter_u32_digits()
                .zip((start as usize / 8..).step_by(4))
            {
                let shifted = (u64::from(digit) << (start % 8)).to_le_bytes();
                bytes[at..]
                    .iter_mut()
                    .zip(shifted)
                    .for_each(|(byte, bits)| *byte |= bits);
            }
        }
        bytes
    }

    /// Padding is not read.
    pub fn decode(&self, bytes: &[u8], memory: Memory) -> Vec<BigUint> {
        let width = u64::from(self.number().width());
        let mask = (BigUint::from(1u8) << width) - 1u8;
        let value = |index| {
            let start = self.bit_offset(index, memory);
            let covering = &bytes[(start / 8) as usize..(start + width).div_ceil(8) as usize];
            // Most scalars fit a word, which is much quicker.
            if covering.len() <= 8 {
                let word = covering
                    .iter()
                    .rfold(0, |word, &byte| word << 8 | u64::from(byte));
                return (word >> (start % 8) & u64::MAX >> (64 - width)).into();
            }
            (BigUint::from_bytes_le(covering) >> (start % 8)) & &mask
        };
        (0..self.scalar_count()).map(value).collect()
    }

    /// The same scalars as they lie in another memory.
    pub fn convert(&self, bytes: &[u8], from: Memory, to: Memory) -> Vec<u8> {
        if self.row_bits(from) == self.row_bits(to) {
            return bytes[..self.byte_count(to) as usize].into();
        }
        self.encode(&self.decode(bytes, from), to)
    }

    /// Whether these are as many bytes as the device's buffer has.
    pub(super) fn holds(&self, bytes: &[u8]) -> bool {
        let is_sane = self
            .argument
            .lanes
            .iter()
            .all(|lanes| (1..=u32::MAX.into()).contains(lanes));
        is_sane
            && self.scalar_count() <= 8 * bytes.len() as u64
            && self.byte_count(Memory::Device) == bytes.len() as u64
    }

    /// Such as `[1, 2]`, or `[1, 2] lane 3` where an element has several scalars.
    pub(super) fn describe(&self, index: u64) -> String {
        let (element, part) = (
            index / self.scalars_per_element(),
            index % self.scalars_per_element(),
        );
        let place = self
            .view
            .indices_of(element)
            .map_or_else(|| format!("element {element}"), |at| format!("{at:?}"));
        match self.argument.number {
            _ if self.is_vector() => format!("{place} lane {part}"),
            Element::Complex(_) => format!("{place} {}", ["re", "im"][part as usize]),
            _ => place,
        }
    }

    fn is_vector(&self) -> bool {
        !self.argument.lanes.is_empty()
    }

    fn row_length(&self) -> u64 {
        self.argument.lanes.last().copied().unwrap_or(1)
    }

    fn scalars_per_element(&self) -> u64 {
        let parts = if let Element::Complex(_) = self.argument.number {
            2
        } else {
            1
        };
        self.argument
            .lanes
            .iter()
            .copied()
            .fold(parts, u64::saturating_mul)
    }

    /// This states LLVM's rules by itself, and so is a check on the compiler's `Slots`: a vector is padded to
    /// a power of two, and an integer to its alignment, which stops at 16 bytes.
    fn row_bits(&self, memory: Memory) -> u64 {
        let bits = self.row_length() * u64::from(self.number().width());
        match self.is_vector() {
            false if matches!(bits, 2 | 4) && memory == Memory::Device => bits,
            false if bits > 128 => bits.next_multiple_of(128),
            _ => bits.next_power_of_two().max(8),
        }
    }

    fn bit_offset(&self, scalar: u64, memory: Memory) -> u64 {
        let (row, lane) = (scalar / self.row_length(), scalar % self.row_length());
        row * self.row_bits(memory) + lane * u64::from(self.number().width())
    }

    fn byte_count(&self, memory: Memory) -> u64 {
        self.bit_offset(self.scalar_count(), memory).div_ceil(8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spirvify_types::{MemRefType, VectorType};

    /// The bytes of a buffer that holds 1, 2, 3 and so on.
    fn counting(count: usize, lanes: &[usize], element: &str, memory: Memory) -> Vec<u8> {
        let ty = MemRefType::dense(VectorType::new(element.parse().unwrap(), lanes), &[count]);
        let layout = Layout {
            argument: Argument::new(String::new(), &ty, false),
            view: View::new(&ty, &[]).unwrap(),
        };
        assert_eq!(
            layout.byte_count(Memory::Device),
            (count as u64 * layout.argument.element_bits).div_ceil(8)
        );

        let values: Vec<_> = (1..=layout.scalar_count()).map(BigUint::from).collect();
        let bytes = layout.encode(&values, memory);
        assert_eq!(layout.decode(&bytes, memory), values);
        bytes
    }

    #[test]
    fn nibbles_are_packed_on_the_device_only() {
        assert_eq!(counting(3, &[], "i4", Memory::Cpu), [1, 2, 3]);
        assert_eq!(counting(3, &[], "i4", Memory::Device), [0x21, 0x03]);
    }

    #[test]
    fn odd_sizes_are_padded() {
        assert_eq!(
            counting(2, &[], "i24", Memory::Device),
            [1, 0, 0, 0, 2, 0, 0, 0]
        );
        assert_eq!(
            counting(1, &[2, 3], "i8", Memory::Device),
            [1, 2, 3, 0, 4, 5, 6, 0]
        );
        assert_eq!(counting(1, &[], "i300", Memory::Cpu).len(), 48);
        assert_eq!(counting(1, &[], "complex<f16>", Memory::Cpu), [1, 0, 2, 0]);
    }
}
