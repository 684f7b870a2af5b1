//! The program for a distributed function: what a host must allocate, bind and dispatch.
//!
//! ```text
//! steps: a nest, then 9 rounds of another   ->   scratch  = [{type = "memref<256xf32>", bytes = 1024}]
//!                                                schedule = [{dispatch = {entry = "main_0", ...}},
//!                                                            {repeat = {rounds = 9, steps = [...]}}]
//! ```

use super::steps::{Steps, Task};
use crate::analysis::kernels::{abi_of, describe_argument, least_subgroup_size};
use spirvify_mlir::{Operation, Type};
use spirvify_program::abi::Operand;
use spirvify_program::{Kind, Program, Scratch, Size, Step};
use spirvify_target::Result;
use spirvify_types::MemRefType;

/// `kernels` has the kernel of each step; without steps, the one kernel that is all of the function.
pub fn program<'c>(
    function: Operation<'c>,
    steps: Option<&Steps<'c>>,
    kernels: &[Operation<'c>],
) -> Program {
    describe(function, steps, kernels)
        .unwrap_or_else(|reason| Program::new(Kind::Opaque(reason.to_string())))
}

fn describe<'c>(
    function: Operation<'c>,
    steps: Option<&Steps<'c>>,
    kernels: &[Operation<'c>],
) -> Result<Program> {
    let mut program = Program::new(Kind::Function);
    program.subgroup_size =
        least_subgroup_size(kernels[0].parent().expect("a kernel is in a module"));

    // Every kernel takes the function's arguments, and then all scratch.
    let mut buffers = Buffers::default();
    for (position, ty) in function.signature().0.into_iter().enumerate() {
        let (argument, buffer) = describe_argument(ty)?;
        program.arguments.push(argument);
        buffers.add(Operand::Argument(position), buffer);
    }
    for (position, (ty, sizes)) in steps.into_iter().flat_map(Steps::scratch_types).enumerate() {
        let buffer = memref_type(ty)?;
        program
            .scratch
            .push(Scratch::new(ty.to_string(), &buffer, sizes));
        buffers.add(Operand::Scratch(position, sizes.to_vec()), buffer);
    }

    program.schedule = match steps {
        Some(steps) => schedule(&steps.tasks, &|step| {
            buffers.dispatch(kernels[step], steps.steps[step].workgroups.clone())
        }),
        None => vec![buffers.dispatch(kernels[0], [1, 1, 1].map(Size::Known))],
    };
    Ok(program)
}

fn memref_type(ty: Type<'_>) -> Result<MemRefType> {
    describe_argument(ty).map(|(_, buffer)| buffer)
}

fn schedule(tasks: &[Task], dispatch: &dyn Fn(usize) -> Step) -> Vec<Step> {
    let step = |task: &Task| match *task {
        Task::Step(position) => dispatch(position),
        Task::Repeat(rounds, ref inner) => Step::Repeat {
            rounds: rounds as u32,
            steps: schedule(inner, dispatch),
        },
    };
    tasks.iter().map(step).collect()
}

/// What each kernel is given, in the order of its parameters.
#[derive(Default)]
struct Buffers {
    operands: Vec<Operand>,
    types: Vec<MemRefType>,
}

impl Buffers {
    fn add(&mut self, operand: Operand, ty: MemRefType) {
        self.operands.push(operand);
        self.types.push(ty);
    }

    fn dispatch(&self, kernel: Operation<'_>, workgroups: [Size; 3]) -> Step {
        let entry = kernel.symbol_name().unwrap_or_default().into_owned();
        Step::Dispatch(abi_of(kernel, self.types.iter().map(Some)).dispatch(
            entry,
            Some(workgroups),
            &self.operands,
        ))
    }
}
