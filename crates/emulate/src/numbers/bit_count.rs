//! Counting bits. Vulkan counts only in 32-bit words, so every width goes word by word.
//!
//! ```text
//! math.ctpop %x : i64   =>   BitCount low + BitCount high
//! math.ctlz  %x : i8    =>   8 - (FindUMsb (x & 0xff) + 1)
//! math.cttz  %x         =>   ctpop ((x - 1) & ~x)
//! ```

use super::num::{Extension, Num};
use super::words::bit_length;
use spirvify_ir::{Op, Val, Vals};
use spirvify_types::Element;

impl<'b> Num<'b> {
    pub fn count_ones(self) -> Self {
        let counts = self
            .clean_words()
            .into_iter()
            .map(|word| word.unary(Op::BitCount));
        self.of_count(
            counts
                .reduce(|sum, count| sum + count)
                .expect("at least one word"),
        )
    }

    pub fn count_leading_zeros(self) -> Self {
        let length = bit_length(&self.clean_words());
        self.of_count(length.literal(self.width()) - length)
    }

    pub fn count_trailing_zeros(self) -> Self {
        let ones = self.literal(-1);
        let below_lowest_bit = self
            .int(Op::IAdd, ones)
            .int(Op::BitwiseAnd, self.int(Op::BitwiseXor, ones));
        below_lowest_bit.count_ones()
    }

    /// The words, with zeros above the width.
    fn clean_words(self) -> Vals<'b> {
        self.resize(
            Element::Int(self.width().next_multiple_of(32)),
            Extension::Zero,
        )
        .words()
    }

    fn of_count(self, count: Val<'b>) -> Self {
        Self::from(count).resize(self.element, Extension::Zero)
    }
}
