//! Counting bits. Vulkan counts only in 32-bit words, so every width goes word by word.

use spirvify_ir::{Op, Val, Vals};
use spirvify_target::MathSet;
use spirvify_types::Element;
use super::{Extension, Num};

impl<'b> Num<'b> {
    pub fn count_ones(self) -> Self {
        let counts = self.clean_words().into_iter().map(|word| word.unary(Op::BitCount));
        self.of_count(counts.reduce(|sum, count| sum + count).expect("at least one word"))
    }

    pub fn count_leading_zeros(self) -> Self {
        let length = bit_length(&self.clean_words());
        self.of_count(length.literal(self.width()) - length)
    }

    pub fn count_trailing_zeros(self) -> Self {
        let ones = self.literal(-1);
        let below_lowest_bit = self.int(Op::IAdd, ones).int(Op::BitwiseAnd, self.int(Op::BitwiseXor, ones));
        below_lowest_bit.count_ones()
    }

    /// The words, with zeros above the width.
    fn clean_words(self) -> Vals<'b> {
        self.resize(Element::Int(self.width().next_multiple_of(32)), Extension::Zero).words()
    }

    fn of_count(self, count: Val<'b>) -> Self {
        Self::from(count).resize(self.element, Extension::Zero)
    }
}

/// How many bits an unsigned number needs, from its words, low one first.
pub(super) fn bit_length<'b>(words: &[Val<'b>]) -> Val<'b> {
    let (mut top, mut below) = (words[0], words[0].literal(0));
    for (position, &word) in words.iter().enumerate().skip(1) {
        let is_set = word.differs(0);
        (top, below) = (top.except(is_set, word), below.except(is_set, 32 * position));
    }
    word_bit_length(top) + below
}

fn word_bit_length(word: Val<'_>) -> Val<'_> {
    if word.b.flavor().math == MathSet::Glsl {
        return word.unary(Op::FindUMsb) + 1;
    }
    // The dialect lacks OpenCL's `clz`, so this fills in the bits below the highest and counts them.
    [1, 2, 4, 8, 16].into_iter().fold(word, |filled, shift| filled | (filled >> shift)).unary(Op::BitCount)
}
