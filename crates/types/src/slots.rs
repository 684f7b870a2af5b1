//! Where the numbers of a memref's element lie in a buffer. The bytes are the CPU's, except that
//! numbers of 2 and 4 bits are packed.
//!
//! ```text
//! vector<2x3xi8>    | a b c . | d e f . |    2 rows of 4 slots of 8 bits
//! complex<f16>      | re | im |              1 row of 2 slots of 16 bits
//! i24               | x x x . |              1 row of 1 slot of 32 bits
//! ```

use crate::element::Element;
use crate::vector::VectorType;

/// A memref's element as equal slots, each of one real number.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    /// What a slot holds: a lane, or half of a complex number.
    pub number: Element,
    pub bits: u32,
    /// Slots from one row of a vector to the next, padding included; or the slots of a scalar.
    pub row_stride: usize,
    pub rows: usize,
}

impl Slots {
    pub fn of(element: &VectorType) -> Self {
        let is_vector = !element.shape.is_empty();
        let (number, per_lane) = match element.element {
            Element::Complex(format) => (Element::Float(format), 2),
            real => (real, 1),
        };
        // LLVM pads an integer to its alignment, which stops at 16 bytes.
        let bits = match number.width() {
            1 if is_vector => 1,
            packed @ (2 | 4) => packed,
            width @ ..=64 => width.next_power_of_two().max(8),
            width => width.next_multiple_of(128),
        };
        // It pads a row to a power of two of bytes.
        let row_bits = (element.row_length() * bits as usize)
            .next_power_of_two()
            .max(8);
        let row_stride = if is_vector {
            row_bits.div_ceil(bits as usize)
        } else {
            per_lane
        };
        Self {
            number,
            bits,
            row_stride,
            rows: element.rows(),
        }
    }

    /// The slots from one element to the next.
    pub fn count(self) -> usize {
        self.rows * self.row_stride
    }

    /// The bits from one element to the next.
    pub fn element_bits(self) -> u64 {
        self.count() as u64 * u64::from(self.bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bits(element: &str, shape: &[usize]) -> u64 {
        Slots::of(&VectorType::new(element.parse().unwrap(), shape)).element_bits()
    }

    #[test]
    fn scalars_take_what_the_cpu_gives_them() {
        let names = [
            "i1",
            "i4",
            "i7",
            "i24",
            "index",
            "i65",
            "i300",
            "bf16",
            "complex<f32>",
        ];
        assert_eq!(
            names.map(|name| bits(name, &[])),
            [8, 4, 8, 32, 64, 128, 384, 16, 64]
        );
    }

    #[test]
    fn each_row_of_a_vector_is_padded_by_itself() {
        assert_eq!(bits("i8", &[2, 3]), 64);
        assert_eq!(bits("i1", &[5]), 8);
        assert_eq!(bits("i1", &[3, 9]), 48);
    }

    #[test]
    fn a_row_holds_its_lanes_in_a_power_of_two_of_bytes() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..1000 {
            let (width, lanes) = (1 << random.u32(..7), random.usize(1..40));
            let slots = Slots::of(&VectorType::new(Element::Int(width), &[lanes]));
            let bits = slots.element_bits();
            assert!(
                slots.row_stride >= lanes && bits >= 8 && bits.is_power_of_two(),
                "{lanes} x i{width}"
            );
            assert!(
                bits == 8 || bits < 2 * lanes as u64 * u64::from(width),
                "{lanes} x i{width} is padded too far"
            );
        }
    }
}
