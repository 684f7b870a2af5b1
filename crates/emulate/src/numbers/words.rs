//! Wide values as 32-bit words, which every device has.
//!
//! ```text
//! split an f64, with Int64   =>   n = Bitcast x : i64;  low = UConvert n;  high = UConvert (n >> 32)
//! without Int64              =>   v = Bitcast x : vector<2xi32>;  low = v[0];  high = v[1]
//! ```

use spirvify_ir::{Op, Scalar, Ty, Val, Vals};
use spirvify_target::MathSet;

/// `count` words of a value that fills its holder.
pub(super) fn words_of(val: Val<'_>, signed: bool, count: usize) -> Vals<'_> {
    let mut words = match val.is_bundle() {
        true => val.parts(),
        false if val.scalar() == Scalar::I64 => {
            [val, val >> 32].map(|half| half.resize(Scalar::I32, false))[..].into()
        }
        false => [val.resize(Scalar::I32, signed)].into(),
    };
    let top = words[words.len() - 1];
    words.resize(
        count,
        if signed {
            top.shift_right_signed(31)
        } else {
            top.literal(0)
        },
    );
    words
}

/// The low and high words of each f64 lane.
pub(super) fn split_words(val: Val<'_>) -> [Val<'_>; 2] {
    if val.b.target().has_scalar(Scalar::I64) {
        let words = words_of(val.bitcast(Scalar::I64), false, 2);
        return [words[0], words[1]];
    }
    let pairs: Vals = (0..val.lanes())
        .map(|lane| val.lane(lane).reinterpret(Ty::number(Scalar::I32, 2)))
        .collect();
    [0, 1].map(|word| {
        val.b
            .assemble(&pairs.iter().map(|&pair| (pair, word)).collect::<Vec<_>>())
    })
}

/// The i64 or f64 lanes that have these low and high words.
pub(super) fn join_words<'b>(low: Val<'b>, high: Val<'b>, to: Scalar) -> Val<'b> {
    if low.b.target().has_scalar(Scalar::I64) {
        return (low.resize(Scalar::I64, false) | (high.resize(Scalar::I64, false) << 32))
            .bitcast(to);
    }
    let lane = |lane| {
        (
            low.b
                .assemble(&[(low, lane), (high, lane)])
                .reinterpret(Ty::number(to, 1)),
            0,
        )
    };
    low.b
        .assemble(&(0..low.lanes()).map(lane).collect::<Vec<_>>())
}

/// How many bits an unsigned number needs, from its words, low one first.
pub(super) fn bit_length<'b>(words: &[Val<'b>]) -> Val<'b> {
    let (mut top, mut below) = (words[0], words[0].literal(0));
    for (position, &word) in words.iter().enumerate().skip(1) {
        let is_set = word.differs(0);
        (top, below) = (
            top.except(is_set, word),
            below.except(is_set, 32 * position),
        );
    }
    word_bit_length(top) + below
}

fn word_bit_length(word: Val<'_>) -> Val<'_> {
    if word.b.flavor().math == MathSet::Glsl {
        return word.unary(Op::FindUMsb) + 1;
    }
    // The dialect lacks OpenCL's `clz`, so this fills in the bits below the highest and counts them.
    [1, 2, 4, 8, 16]
        .into_iter()
        .fold(word, |filled, shift| filled | (filled >> shift))
        .unary(Op::BitCount)
}
