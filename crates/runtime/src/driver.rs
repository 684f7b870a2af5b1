//! What the executor needs of an API.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use spirvify_program::Slot;
use std::borrow::Cow;
use std::time::Duration;

/// A device that has loaded one binary.
pub trait Driver {
    fn name(&self) -> String;

    /// `None` where it is not known before a launch.
    fn subgroup_size(&self) -> Option<u32> {
        None
    }

    /// Runs the launches in order, each seeing the writes of those before it, `rounds` times over from the
    /// same first contents of the buffers.
    fn run(&mut self, launches: &[Launch], buffers: &[&[u8]], rounds: u32) -> Result<Outcome<'_>>;
}

/// A dispatch with all of its numbers worked out. A buffer is known by its position in a run's list.
#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    pub entry: String,
    pub workgroups: [u32; 3],
    pub workgroup_size: [u32; 3],
    /// For a flavour with descriptors.
    pub bindings: Vec<(Slot, usize)>,
    pub push_constants: Vec<u8>,
    /// For a flavour without.
    pub parameters: Vec<Parameter>,
}

/// What an OpenCL kernel is given for one of its parameters.
#[derive(Clone, Serialize, Deserialize)]
pub enum Parameter {
    Buffer(usize),
    Value(Vec<u8>),
}

pub struct Outcome<'a> {
    /// The final contents, which may lie in the driver's own memory.
    pub buffers: Vec<Cow<'a, [u8]>>,
    /// One for each round.
    pub timings: Vec<Timing>,
}

/// How long one round of launches took.
#[derive(Default, Debug)]
pub struct Timing {
    /// Of each launch, without transfers; empty if the device has no clock.
    pub launches: Vec<Duration>,
    /// By the host's clock.
    pub submission: Duration,
    /// By the host's clock, transfers included.
    pub wait: Duration,
}
