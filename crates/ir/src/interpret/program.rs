//! What the interpreter runs: steps on single words, with jumps in place of constructs.

use crate::global::Symbol;
use crate::opcode::Op;
use rustc_hash::FxHashMap;
use spirvify_target::Scalar;
use std::ops::Range;

/// A scalar's bits with zeros above them, or a pointer. `None` is poison.
pub(super) type Word = Option<u64>;

/// A position in [`Program::registers`]. SPIR-V has no recursion, so each value has registers of its own.
pub(super) type Register = usize;

/// A pointer has the number of a variable in its high half, and a position among its words in the low one.
pub(super) fn pointer_to(variable: usize) -> Word {
    Some((variable as u64) << 32)
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// One lane of an op, from operands of type `from` to a result of type `to`.
    Scalar {
        op: Op,
        from: Scalar,
        to: Scalar,
        result: Register,
        operands: [Register; 3],
    },
    Copy {
        to: Register,
        from: Register,
    },
    /// Makes `result` poison unless `index` is below `length`.
    CheckIndex {
        result: Register,
        index: Register,
        length: u64,
    },
    /// Moves a pointer by a signed index of type `scalar` times `stride` words.
    Offset {
        pointer: Register,
        index: Register,
        scalar: Scalar,
        stride: usize,
    },
    Load {
        result: Register,
        pointer: Register,
        words: usize,
    },
    Store {
        pointer: Register,
        value: Register,
        words: usize,
    },
    /// Makes a function's variable poison again.
    Clear {
        variable: usize,
    },
    /// These go to positions in [`Program::labels`].
    Jump {
        label: usize,
    },
    JumpUnless {
        condition: Register,
        label: usize,
    },
    Call {
        label: usize,
    },
    Return,
}

#[derive(Clone, Default)]
pub(super) struct Signature {
    pub label: usize,
    pub parameters: Range<Register>,
    pub result: Range<Register>,
}

#[derive(Default)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    /// The position in `steps` of each block.
    pub labels: Vec<usize>,
    /// As they are before a run: the constants, and poison elsewhere.
    pub registers: Vec<Word>,
    pub variables: Vec<Vec<Word>>,
    pub globals: FxHashMap<Symbol, usize>,
    pub main: Signature,
}
