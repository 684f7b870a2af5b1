//! A memref argument as a flat list of scalars, and where each of them lies in memory.

use super::header::{Header, PerArgument};
use super::number::Number;
use crate::view::View;
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use spirvify::mlir::{Type, TypeKind};

/// Each scalar is a big integer here, so far larger buffers would exhaust the memory.
const MOST_SCALARS: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
pub enum Memory {
    Cpu,
    /// As on the CPU, except that elements of 2 and 4 bits are packed.
    Device,
}

pub struct Buffer<'c> {
    pub position: usize,
    pub ty: Type<'c>,
    /// Passed by value, which on the device is a buffer of one element.
    pub is_scalar: bool,
    pub view: View,
    element: Element<'c>,
}

/// Rows of bit-packed lanes: one row of one lane for a scalar, and two for a complex number.
struct Element<'c> {
    number: Number<'c>,
    rows: u64,
    lanes: u64,
    is_vector: bool,
}

impl<'c> Buffer<'c> {
    pub fn of_arguments(types: &[Type<'c>], header: &Header) -> Result<Vec<Self>> {
        let named = header.inputs.keys().chain(header.expected.keys()).chain(header.dynamic.keys()).max();
        if let Some(position) = named.filter(|&&position| position >= types.len()) {
            bail!("the header names argument {position}, but there are {} arguments", types.len());
        }
        let buffer = |(position, &ty)| {
            let dynamic = header.dynamic.get(&position).map_or(&[][..], Vec::as_slice);
            Self::new(position, ty, dynamic).with_context(|| format!("argument {position} ({ty})"))
        };
        types.iter().enumerate().map(buffer).collect()
    }

    fn new(position: usize, ty: Type<'c>, dynamic: &[u32]) -> Result<Self> {
        let (view, element) = match ty.kind() {
            TypeKind::MemRef { shape, element, layout: Some(layout), .. } => {
                (View::new(&shape, &layout, dynamic)?, element)
            }
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef => {
                bail!("only ranked memrefs with a strided layout can be checked")
            }
            _ => (View::default(), ty),
        };
        let buffer = Self { position, ty, is_scalar: element == ty, view, element: Element::of(element)? };
        ensure!(buffer.len() <= MOST_SCALARS, "a buffer may have at most {MOST_SCALARS} scalars");
        Ok(buffer)
    }

    pub fn number(&self) -> Number<'c> {
        self.element.number
    }

    /// The scalars from the start of the buffer to the end of the view, gaps included.
    fn len(&self) -> u64 {
        self.view.extent().saturating_mul(self.element.rows * self.element.lanes)
    }

    /// Reads this buffer's line, in which one value stands for all and `_` for any.
    pub fn stated(&self, key: &str, lines: &PerArgument<String>) -> Result<Option<Vec<Option<BigUint>>>> {
        let Some(words) = lines.get(&self.position) else { return Ok(None) };
        let (line, len) = (format!("`{key} {}`", self.position), self.len() as usize);
        ensure!(words.len() == 1 || words.len() == len, "{line} has {} values, but {} has {len}", words.len(), self.ty);
        let value = |word: &String| (word != "_").then(|| self.number().parse(word)).transpose();
        words.iter().cycle().take(len).map(value).collect::<Result<_>>().map(Some).context(line)
    }

    pub fn initial_values(&self, header: &Header, random: &mut fastrand::Rng) -> Result<Vec<BigUint>> {
        let stated = self.stated("input", &header.inputs)?.unwrap_or_else(|| vec![None; self.len() as usize]);
        Ok(stated.into_iter().map(|value| value.unwrap_or_else(|| self.number().random(header, random))).collect())
    }

    pub fn encode(&self, values: &[BigUint], memory: Memory) -> Vec<u8> {
        let mut bytes = vec![0; self.element.bit_offset(self.len(), memory).div_ceil(8) as usize];
        for (index, value) in (0..).zip(values) {
            let start = self.element.bit_offset(index, memory);
            for (digit, at) in value.iter_u32_digits().zip((start as usize / 8..).step_by(4)) {
                let shifted = (u64::from(digit) << (start % 8)).to_le_bytes();
                bytes[at..].iter_mut().zip(shifted).for_each(|(byte, bits)| *byte |= bits);
            }
        }
        bytes
    }

    /// Padding is not read.
    pub fn decode(&self, bytes: &[u8], memory: Memory) -> Vec<BigUint> {
        let width = u64::from(self.number().width());
        let mask = (BigUint::from(1u8) << width) - 1u8;
        let value = |index| {
            let start = self.element.bit_offset(index, memory);
            let covering = &bytes[(start / 8) as usize..(start + width).div_ceil(8) as usize];
            if covering.len() <= 8 {
                let word = covering.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
                return (word >> (start % 8) & u64::MAX >> (64 - width)).into();
            }
            (BigUint::from_bytes_le(covering) >> (start % 8)) & &mask
        };
        (0..self.len()).map(value).collect()
    }

    /// Such as `[1, 2]`, or `[1, 2] lane 3` where an element has several scalars.
    pub fn describe(&self, index: u64) -> String {
        let per_element = self.element.rows * self.element.lanes;
        let element = index / per_element;
        let place = self.view.indices_of(element).map_or_else(|| format!("element {element}"), |at| format!("{at:?}"));
        match (self.element.is_vector, per_element) {
            (true, _) => format!("{place} lane {}", index % per_element),
            (false, 2) => format!("{place} {}", ["re", "im"][(index % 2) as usize]),
            (false, _) => place,
        }
    }
}

impl<'c> Element<'c> {
    fn of(ty: Type<'c>) -> Result<Self> {
        let (scalar, rows, lanes, is_vector) = match ty.kind() {
            TypeKind::Complex(part) => (part, 2, 1, false),
            TypeKind::Vector { shape, element, scalable: false } => {
                let mut sizes = shape.into_iter().flatten().map(|size| size as u64);
                let lanes = sizes.next_back().unwrap_or(1);
                (element, sizes.product(), lanes, true)
            }
            _ => (ty, 1, 1, false),
        };
        Ok(Self { number: Number::of(scalar)?, rows, lanes, is_vector })
    }

    /// LLVM pads a vector to a power of two, and an integer to its alignment, which stops at 16 bytes.
    fn row_bits(&self, memory: Memory) -> u64 {
        let bits = self.lanes * u64::from(self.number.width());
        match self.is_vector {
            false if matches!(bits, 2 | 4) && memory == Memory::Device => bits,
            false if bits > 128 => bits.next_multiple_of(128),
            _ => bits.next_power_of_two().max(8),
        }
    }

    fn bit_offset(&self, scalar: u64, memory: Memory) -> u64 {
        scalar / self.lanes * self.row_bits(memory) + scalar % self.lanes * u64::from(self.number.width())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spirvify::mlir::OwnedContext;

    /// The bytes of a buffer that holds 1, 2, 3 and so on.
    fn counting(ty: &str, dynamic: &[u32], memory: Memory) -> Vec<u8> {
        let context = OwnedContext::default();
        let buffer = Buffer::new(0, Type::parse(context.handle(), ty).unwrap(), dynamic).unwrap();
        let values: Vec<_> = (1..=buffer.len()).map(BigUint::from).collect();
        let bytes = buffer.encode(&values, memory);
        assert_eq!(buffer.decode(&bytes, memory), values);
        bytes
    }

    #[test]
    fn nibbles_are_packed_on_the_device_only() {
        assert_eq!(counting("memref<3xi4>", &[], Memory::Cpu), [1, 2, 3]);
        assert_eq!(counting("memref<3xi4>", &[], Memory::Device), [0x21, 0x03]);
    }

    #[test]
    fn odd_sizes_are_padded() {
        assert_eq!(counting("memref<2xi24>", &[], Memory::Device), [1, 0, 0, 0, 2, 0, 0, 0]);
        assert_eq!(counting("memref<vector<2x3xi8>>", &[], Memory::Device), [1, 2, 3, 0, 4, 5, 6, 0]);
        assert_eq!(counting("memref<1xi300>", &[], Memory::Cpu).len(), 48);
    }

    #[test]
    fn a_view_needs_the_buffer_up_to_its_last_element() {
        assert_eq!(counting("memref<?x?xi8>", &[2, 3], Memory::Cpu).len(), 6);
        assert_eq!(counting("memref<?xi8, strided<[?], offset: ?>>", &[1, 3, 2], Memory::Cpu).len(), 6);
    }
}
