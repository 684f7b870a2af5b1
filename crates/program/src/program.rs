//! The program itself.

use crate::abi::{KernelAbi, Operand, push_constant_buffer};
use crate::argument::{Argument, Scratch};
use crate::binary::Binary;
use crate::schedule::{Binding, Buffer, Dispatch, Slot, Step};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The schedule computes one function.
    Function,
    /// The schedule lists kernels, among which the host chooses. Their arguments follow one another.
    Kernels,
    /// Only the binary is known, for this reason.
    Opaque(String),
}

/// Serde's form of this is what the passes carry in an attribute. Users get [`Self::to_json`].
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Program {
    pub kind: Kind,
    /// Of `index` in registers and in push constants. In a buffer it has 64.
    pub index_bits: u32,
    /// The fewest lanes that a subgroup must have.
    pub subgroup_size: i64,
    pub arguments: Vec<Argument>,
    pub scratch: Vec<Scratch>,
    pub schedule: Vec<Step>,
    /// Empty until the last stage of a compilation.
    #[serde(skip)]
    pub binary: Binary,
}

impl Program {
    /// A program that does nothing yet.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            index_bits: 32,
            subgroup_size: 1,
            arguments: Vec::new(),
            scratch: Vec::new(),
            schedule: Vec::new(),
            binary: Binary::default(),
        }
    }

    /// Lists one more kernel, which has arguments of its own.
    pub fn add_kernel(
        &mut self,
        entry: String,
        abi: &KernelAbi,
        arguments: Vec<Argument>,
        grid: Option<[i64; 3]>,
    ) {
        let operands: Vec<_> = (self.arguments.len()..)
            .take(arguments.len())
            .map(Operand::Argument)
            .collect();
        let workgroups = grid.map(|counts| counts.map(Into::into));
        self.schedule
            .push(Step::Dispatch(abi.dispatch(entry, workgroups, &operands)));
        self.arguments.extend(arguments);
    }

    /// Adds a buffer that every dispatch binds here.
    pub fn add_shared_scratch(&mut self, slot: Slot, scratch: Scratch) {
        let binding = Binding {
            slot,
            buffer: Buffer::Scratch(self.scratch.len()),
            field_count: 0,
        };
        self.scratch.push(scratch);
        for step in &mut self.schedule {
            step.for_each_dispatch(&mut |dispatch| dispatch.bindings.push(binding.clone()));
        }
    }

    /// Gives a buffer to each dispatch that has too many push constants. All other bindings must be there.
    pub fn spill_push_constants(&mut self) {
        for step in &mut self.schedule {
            step.for_each_dispatch(&mut |dispatch| {
                let (count, taken) = (
                    dispatch.push_constants.len(),
                    dispatch.bindings.iter().map(|it| it.slot),
                );
                dispatch.push_constant_buffer = push_constant_buffer(count, self.index_bits, taken);
            });
        }
    }

    /// In the order in which they run: one in a loop comes once for each round.
    pub fn dispatches(&self) -> Vec<&Dispatch> {
        let mut dispatches = Vec::new();
        self.schedule
            .iter()
            .for_each(|step| step.unroll(&mut dispatches));
        dispatches
    }

    /// An error if the arguments and the dispatches are not known.
    pub fn check_described(&self) -> Result<()> {
        if let Kind::Opaque(reason) = &self.kind {
            bail!("{reason}");
        }
        Ok(())
    }

    /// An error unless running the schedule is what the program means.
    pub fn check_runnable(&self) -> Result<()> {
        self.check_described()?;
        ensure!(!self.schedule.is_empty(), "there is nothing to dispatch");
        let is_choice = self.kind == Kind::Kernels && self.schedule.len() > 1;
        ensure!(
            !is_choice,
            "choose one kernel with --entry: {}",
            self.entries().join(", ")
        );
        Ok(())
    }

    /// The entry point of each dispatch.
    pub fn entries(&self) -> Vec<&str> {
        self.dispatches()
            .into_iter()
            .map(|dispatch| dispatch.entry.as_str())
            .collect()
    }

    /// Of a list of kernels, the program that has only one of them, and only its arguments.
    pub fn only_kernel(&self, entry: &str) -> Result<Self> {
        self.check_described()?;
        let chosen = self
            .dispatches()
            .into_iter()
            .find(|dispatch| dispatch.entry == entry);
        let no_such = || {
            format!(
                "no entry is named '{entry}'; there are: {}",
                self.entries().join(", ")
            )
        };
        let mut dispatch = chosen.with_context(no_such)?.clone();

        // Its arguments are one stretch of the list, which now starts at 0.
        let mut used = BTreeSet::new();
        dispatch.for_each_argument(&mut |position| _ = used.insert(*position));
        let first = used.first().copied().unwrap_or(0);
        let arguments = self
            .arguments
            .iter()
            .skip(first)
            .take(used.len())
            .cloned()
            .collect();
        dispatch.for_each_argument(&mut |position| *position = position.wrapping_sub(first));

        Ok(Self {
            kind: Kind::Kernels,
            index_bits: self.index_bits,
            subgroup_size: self.subgroup_size,
            arguments,
            scratch: self.scratch.clone(),
            schedule: vec![Step::Dispatch(dispatch)],
            binary: self.binary.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use spirvify_types::{Element, MemRefType, VectorType};

    fn add_kernel(program: &mut Program, entry: &str, elements: &[Element]) {
        let mut abi = KernelAbi::default();
        let mut arguments = Vec::new();
        for &element in elements {
            let mut ty = MemRefType::dense(VectorType::new(element, &[]), &[1]);
            ty.sizes[0] = None;
            abi.add_parameter(Some(&ty), None);
            arguments.push(Argument::new(format!("memref<?x{element}>"), &ty, false));
        }
        program.add_kernel(entry.into(), &abi, arguments, None);
    }

    #[test]
    fn a_chosen_kernel_is_as_if_it_had_been_alone() {
        let (mut both, mut alone) = (Program::new(Kind::Kernels), Program::new(Kind::Kernels));
        add_kernel(&mut both, "first", &[Element::F32]);
        for program in [&mut both, &mut alone] {
            add_kernel(program, "second", &[Element::I32, Element::BOOL]);
        }
        assert_eq!(
            both.check_runnable().unwrap_err().to_string(),
            "choose one kernel with --entry: first, second"
        );
        assert_eq!(both.only_kernel("second").unwrap(), alone);
        assert!(alone.check_runnable().is_ok() && both.only_kernel("third").is_err());
    }

    #[test]
    fn loops_are_written_out_in_order() {
        let step =
            |entry: &str| Step::Dispatch(KernelAbi::default().dispatch(entry.into(), None, &[]));
        let inner = Step::Repeat {
            rounds: 2,
            steps: vec![step("c")],
        };
        let schedule = vec![
            step("a"),
            Step::Repeat {
                rounds: 2,
                steps: vec![step("b"), inner],
            },
        ];
        assert_eq!(
            Program {
                schedule,
                ..Program::new(Kind::Function)
            }
            .entries()
            .concat(),
            "abccbcc"
        );
    }
}
