//! What the host does, as data.

use crate::size::Size;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// It sees all that earlier dispatches have written.
    Dispatch(Dispatch),
    Repeat {
        rounds: u32,
        steps: Vec<Step>,
    },
}

/// One launch of an entry point.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Dispatch {
    pub entry: String,
    /// `None` where the source leaves the grid to the host.
    pub workgroups: Option<[Size; 3]>,
    /// Those of the kernel's parameters in order, and then those of its globals.
    pub bindings: Vec<Binding>,
    /// In order, without gaps: see [`abi::push_constant_offset`](crate::abi::push_constant_offset).
    pub push_constants: Vec<PushConstant>,
    /// If there is one, the push constants are not pushed, but are the contents of a buffer here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub push_constant_buffer: Option<Slot>,
}

/// Where a kernel finds a buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Binding {
    #[serde(flatten)]
    pub slot: Slot,
    #[serde(flatten)]
    pub buffer: Buffer,
    /// How many of the push constants describe this buffer.
    #[serde(default)]
    pub field_count: usize,
}

/// A position in one of a program's two lists.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Buffer {
    Argument(usize),
    Scratch(usize),
}

/// A number that the host passes to a kernel.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PushConstant {
    /// Of an argument.
    Offset(usize),
    /// Of an argument, along a dimension.
    Stride(usize, usize),
    /// Of a scalar argument, the 32 bits that have this position, low ones first.
    Word(usize, usize),
    #[serde(untagged)]
    Size(Size),
}

impl Step {
    /// Visits each dispatch once.
    pub(crate) fn for_each_dispatch(&mut self, visit: &mut impl FnMut(&mut Dispatch)) {
        match self {
            Self::Dispatch(dispatch) => visit(dispatch),
            Self::Repeat { steps, .. } => steps
                .iter_mut()
                .for_each(|step| step.for_each_dispatch(visit)),
        }
    }

    /// Appends the dispatches in the order in which they run: one in a loop, once for each round.
    pub(crate) fn unroll<'a>(&'a self, dispatches: &mut Vec<&'a Dispatch>) {
        match self {
            Self::Dispatch(dispatch) => dispatches.push(dispatch),
            Self::Repeat { rounds, steps } => {
                for _ in 0..*rounds {
                    steps.iter().for_each(|step| step.unroll(dispatches));
                }
            }
        }
    }
}

impl Dispatch {
    /// Visits each position of an argument that the dispatch holds.
    pub(crate) fn for_each_argument(&mut self, visit: &mut impl FnMut(&mut usize)) {
        for size in self.workgroups.iter_mut().flatten() {
            size.for_each_argument(visit);
        }
        for binding in &mut self.bindings {
            if let Buffer::Argument(position) = &mut binding.buffer {
                visit(position);
            }
        }
        for constant in &mut self.push_constants {
            match constant {
                PushConstant::Offset(position)
                | PushConstant::Stride(position, _)
                | PushConstant::Word(position, _) => visit(position),
                PushConstant::Size(size) => size.for_each_argument(visit),
            }
        }
    }
}
