//! Seeded random programs survive each form in which a program is stored.

use fastrand::Rng;
use rspirv::binary::Assemble;
use spirv::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel,
};
use spirvify_program::abi::{KernelAbi, Operand};
use spirvify_program::{Argument, Binary, Kind, Operator, Program, Scratch, Size, Slot, Step};
use spirvify_types::{MemRefType, VectorType};

const ENTRIES: [&str; 3] = ["main", "a \"quoted\" name", "größe"];
const ELEMENTS: [&str; 8] = [
    "i1",
    "i4",
    "i24",
    "i300",
    "index",
    "f8E4M3FN",
    "f32",
    "complex<f16>",
];

/// A module whose entry points do nothing.
fn binary(workgroup_size: [u32; 3]) -> Binary {
    let mut builder = rspirv::dr::Builder::new();
    builder.set_version(1, 3);
    builder.capability(Capability::Shader);
    builder.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let void = builder.type_void();
    let ty = builder.type_function(void, []);
    for name in ENTRIES {
        let function = builder.begin_function(void, None, FunctionControl::NONE, ty);
        let function = function.unwrap();
        builder.begin_block(None).unwrap();
        builder.ret().unwrap();
        builder.end_function().unwrap();
        builder.entry_point(ExecutionModel::GLCompute, function, name, []);
        builder.execution_mode(function, ExecutionMode::LocalSize, workgroup_size);
    }
    Binary::new(builder.module().assemble()).unwrap()
}

/// It has the identity layout, and leaves some sizes open.
fn dense_type(random: &mut Rng) -> MemRefType {
    let element = random.choice(ELEMENTS).unwrap();
    let can_be_lane = !element.starts_with("complex");
    let lane_rank = if can_be_lane { random.usize(..3) } else { 0 };
    let lanes: Vec<_> = (0..lane_rank).map(|_| random.usize(1..6)).collect();
    let shape: Vec<_> = (0..random.usize(..4)).map(|_| random.usize(..9)).collect();

    let mut ty = MemRefType::dense(VectorType::new(element.parse().unwrap(), &lanes), &shape);
    for size in &mut ty.sizes {
        *size = size.filter(|_| random.bool());
    }
    ty
}

fn any_type(random: &mut Rng) -> MemRefType {
    let mut ty = dense_type(random);
    if random.bool() {
        ty.layout.is_identity = false;
        for number in ty.layout.strides.iter_mut().chain([&mut ty.layout.offset]) {
            *number = random.bool().then(|| random.i64(..));
        }
    }
    ty
}

fn size(random: &mut Rng) -> Size {
    match random.u8(..4) {
        0 => Size::Known(random.i64(..)),
        1 => Size::Dimension(random.usize(..4), random.usize(..4)),
        2 => Size::Scalar(random.usize(..4)),
        _ => size(random).with(Operator::CeilDiv, size(random)),
    }
}

/// Adds a parameter of a random type, which may state its slot.
fn argument(random: &mut Rng, abi: &mut KernelAbi) -> Argument {
    let ty = any_type(random);
    let slot = Slot {
        set: random.u32(..4),
        binding: random.u32(..),
    };
    abi.add_parameter(Some(&ty), random.bool().then_some(slot));
    let is_scalar = ty.sizes.is_empty() && random.bool();
    Argument::new("any text".into(), &ty, is_scalar)
}

fn steps(random: &mut Rng, abi: &KernelAbi, operands: &[Operand], depth: u32) -> Vec<Step> {
    let mut schedule = Vec::new();
    for _ in 0..random.usize(1..4) {
        if depth > 0 && random.bool() {
            let (rounds, steps) = (random.u32(1..3), steps(random, abi, operands, depth - 1));
            schedule.push(Step::Repeat { rounds, steps });
        } else {
            let entry = random.choice(ENTRIES).unwrap().into();
            let workgroups = [(); 3].map(|()| size(random));
            let dispatch = abi.dispatch(entry, Some(workgroups), operands);
            schedule.push(Step::Dispatch(dispatch));
        }
    }
    schedule
}

fn function(random: &mut Rng) -> Program {
    let mut program = Program::new(Kind::Function);
    let (mut abi, mut operands) = (KernelAbi::default(), Vec::new());
    for position in 0..random.usize(..4) {
        program.arguments.push(argument(random, &mut abi));
        operands.push(Operand::Argument(position));
    }
    for position in 0..random.usize(..3) {
        let ty = dense_type(random);
        let sizes: Vec<_> = ty.dynamic_fields().map(|_| size(random)).collect();
        abi.add_parameter(Some(&ty), None);
        program
            .scratch
            .push(Scratch::new("any".into(), &ty, &sizes));
        operands.push(Operand::Scratch(position, sizes));
    }
    program.schedule = steps(random, &abi, &operands, 2);
    program
}

fn kernels(random: &mut Rng) -> Program {
    let mut program = Program::new(Kind::Kernels);
    for entry in ENTRIES {
        let mut abi = KernelAbi::default();
        let arguments = (0..random.usize(1..4)).map(|_| argument(random, &mut abi));
        let arguments = arguments.collect();
        let grid = random.bool().then(|| [(); 3].map(|()| random.i64(1..100)));
        program.add_kernel(entry.into(), &abi, arguments, grid);
    }
    program
}

fn programs() -> impl Iterator<Item = Program> {
    (0..200).map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let program = if random.bool() {
            function(random)
        } else {
            kernels(random)
        };
        Program {
            index_bits: random.choice([32, 64]).unwrap(),
            subgroup_size: 1 << random.u32(..7),
            binary: binary([8, 4, 1]),
            ..program
        }
    })
}

/// The reflection has no loops: it lists each round.
fn unrolled(program: &Program) -> Program {
    let dispatches = program.dispatches().into_iter().cloned();
    Program {
        schedule: dispatches.map(Step::Dispatch).collect(),
        ..program.clone()
    }
}

#[test]
fn the_reflection_and_the_binary_are_all_of_a_program() {
    for program in programs() {
        let json = program.to_json().unwrap();
        let read = Program::from_json(json.as_bytes(), program.binary.clone());
        assert_eq!(read.unwrap(), (unrolled(&program), true), "{json}");
        assert!(Program::from_json(json.as_bytes(), binary([1, 1, 1])).is_err());
    }
}

#[test]
fn a_binary_can_describe_itself() {
    for program in programs() {
        let binary = program.to_self_describing_binary().unwrap();
        let read = Program::from_self_describing_binary(&binary).unwrap();
        let expected = Program {
            binary,
            ..unrolled(&program)
        };
        assert_eq!(read, Some(expected));
    }
}

#[test]
fn the_form_that_passes_carry_keeps_the_loops() {
    for mut program in programs() {
        program.binary = Binary::default();
        let json = serde_json::to_value(&program).unwrap();
        assert_eq!(serde_json::from_value::<Program>(json).unwrap(), program);
    }
}

#[test]
fn scratch_is_the_fewest_whole_words_that_hold_its_elements() {
    let random = &mut Rng::with_seed(0);
    for _ in 0..1000 {
        let ty = dense_type(random);
        // Each open size is a scalar argument, whose value is its position.
        let given: Vec<_> = ty.dynamic_fields().map(|_| random.usize(..9)).collect();
        let sizes: Vec<_> = given.iter().copied().map(Size::Scalar).collect();
        let scratch = Scratch::new(String::new(), &ty, &sizes);
        let bytes = scratch.bytes.evaluate(&|leaf| match *leaf {
            Size::Scalar(position) => Some(position as i64),
            _ => None,
        });

        let stated: i64 = ty.sizes.iter().flatten().product();
        let elements = stated as u64 * given.iter().product::<usize>() as u64;
        let bits = elements * Argument::new(String::new(), &ty, false).element_bits;
        assert_eq!(bytes, Some(bits.next_multiple_of(32) as i64 / 8), "{ty:?}");
    }
}
