//! Runs kernels on the best Vulkan device.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use spirv::{Capability, Decoration, StorageClass, Word};
use spirvify_program::{
    Argument, Binary, Binding, Buffer, Dispatch, Kind, Program, PushConstant, Size, Slot, Step,
    View,
};
use spirvify_runtime::{Devices, HostBuffer, Settings, execute};
use spirvify_types::{Element, MemRefType, VectorType};

const SLOT: Slot = Slot { set: 1, binding: 3 };

/// `buffer = buffer * 10 + push_constant`, on one word.
fn append_digit(capabilities: &[Capability]) -> Binary {
    let mut b = Builder::new();
    b.set_version(1, 3);
    capabilities
        .iter()
        .for_each(|&capability| b.capability(capability));
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, word) = (b.type_void(), b.type_int(32, 0));
    let block = b.type_struct([word]);
    b.decorate(block, Decoration::Block, []);
    b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    let classes = [StorageClass::StorageBuffer, StorageClass::PushConstant];
    let [buffer, digit] = classes.map(|class| declare(&mut b, class, block, word));
    b.decorate(
        buffer.variable,
        Decoration::DescriptorSet,
        [Operand::LiteralBit32(SLOT.set)],
    );
    b.decorate(
        buffer.variable,
        Decoration::Binding,
        [Operand::LiteralBit32(SLOT.binding)],
    );

    let signature = b.type_function(void, []);
    let main = b
        .begin_function(void, None, spirv::FunctionControl::NONE, signature)
        .unwrap();
    build_body(&mut b, word, [buffer, digit]).unwrap();
    b.entry_point(spirv::ExecutionModel::GLCompute, main, "main", []);
    b.execution_mode(main, spirv::ExecutionMode::LocalSize, [1, 1, 1]);
    Binary::new(b.module().assemble()).unwrap()
}

struct Block {
    variable: Word,
    member_pointer: Word,
}

fn declare(b: &mut Builder, class: StorageClass, block: Word, member: Word) -> Block {
    let pointer = b.type_pointer(None, class, block);
    Block {
        variable: b.variable(pointer, None, class, None),
        member_pointer: b.type_pointer(None, class, member),
    }
}

fn build_body(b: &mut Builder, word: Word, blocks: [Block; 2]) -> Result<(), rspirv::dr::Error> {
    let [zero, ten] = [0, 10].map(|value| b.constant_bit32(word, value));
    b.begin_block(None)?;
    let [number, digit] = blocks.map(|block| {
        b.access_chain(block.member_pointer, None, block.variable, [zero])
            .unwrap()
    });
    let [old, digit] =
        [number, digit].map(|pointer| b.load(word, None, pointer, None, []).unwrap());
    let shifted = b.i_mul(word, None, old, ten)?;
    let new = b.i_add(word, None, shifted, digit)?;
    b.store(number, new, None, [])?;
    b.ret()?;
    b.end_function()
}

fn dispatch(argument: usize, digits: &[i64]) -> Dispatch {
    Dispatch {
        push_constant_buffer: None,
        entry: "main".into(),
        workgroups: Some([1, 1, 1].map(Size::Known)),
        bindings: vec![Binding {
            slot: SLOT,
            buffer: Buffer::Argument(argument),
            field_count: 0,
        }],
        push_constants: digits
            .iter()
            .map(|&digit| PushConstant::Size(digit.into()))
            .collect(),
    }
}

fn run(binary: &Binary, schedule: Vec<Step>, buffers: &[&[u8]]) -> anyhow::Result<Vec<Vec<u8>>> {
    let byte = MemRefType::dense(VectorType::new(Element::Int(8), &[]), &[]);
    let arguments = vec![Argument::new("bytes".into(), &byte, false); buffers.len()];
    let program = Program {
        arguments,
        schedule,
        binary: binary.clone(),
        ..Program::new(Kind::Function)
    };
    let given: Vec<_> = buffers
        .iter()
        .map(|&bytes| HostBuffer {
            bytes: bytes.into(),
            view: View::default(),
        })
        .collect();
    let mut driver = Devices::new(None).load(binary)?;
    let outcome = execute(
        &program,
        &mut *driver,
        &given,
        Settings {
            grid: None,
            rounds: 2,
        },
    )?;
    Ok(outcome.buffers.into_iter().map(Into::into).collect())
}

#[test]
fn dispatches_run_in_order_each_on_its_own_buffers() {
    let step = |argument, digit| Step::Dispatch(dispatch(argument, &[digit]));
    let schedule = vec![
        step(0, 2),
        Step::Repeat {
            rounds: 2,
            steps: vec![step(2, 7)],
        },
        step(0, 3),
    ];
    let results = run(
        &append_digit(&[Capability::Shader]),
        schedule,
        &[&[1], &[], &[0, 0, 0, 0, 9]],
    );
    assert_eq!(results.unwrap(), [vec![123], vec![], vec![77, 0, 0, 0, 9]]);
}

#[test]
fn what_the_driver_could_crash_on_is_an_error() {
    let binary = append_digit(&[Capability::Shader]);
    let error = |dispatch| {
        format!(
            "{:#}",
            run(&binary, vec![Step::Dispatch(dispatch)], &[&[0; 4]]).unwrap_err()
        )
    };

    assert_eq!(
        error(dispatch(0, &[])),
        "the module reads push constants, but none were given"
    );
    assert_eq!(error(dispatch(1, &[0])), "no argument 1");
    assert_eq!(
        error(dispatch(0, &[1 << 40])),
        "the size 1099511627776 does not fit a 32-bit index"
    );
    assert_eq!(
        error(Dispatch {
            entry: "other".into(),
            ..dispatch(0, &[0])
        }),
        "no entry point 'other'"
    );
    assert!(
        error(Dispatch {
            bindings: Vec::new(),
            ..dispatch(0, &[0])
        })
        .contains("uses binding 3 of set 1")
    );
    assert!(error(dispatch(0, &[0; 16384])).starts_with("65536 bytes of push constants, but"));

    let linked = run(&append_digit(&[Capability::Linkage]), Vec::new(), &[]).unwrap_err();
    assert!(format!("{linked:#}").contains("cannot run the capability Linkage"));
    assert!(Binary::new(vec![1, 2, 3]).is_err());
}
