//! Runs kernels on the best Vulkan device.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{self, Capability, Decoration, StorageClass, Word};
use spirvify_runtime::{Adapter, Dispatch, Shader};

/// `buffer = buffer * 10 + push_constant`, on one word.
fn append_digit(capabilities: &[Capability]) -> Shader {
    let mut b = Builder::new();
    b.set_version(1, 3);
    capabilities.iter().for_each(|&capability| b.capability(capability));
    b.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let (void, word) = (b.type_void(), b.type_int(32, 0));
    let block = b.type_struct([word]);
    b.decorate(block, Decoration::Block, []);
    b.member_decorate(block, 0, Decoration::Offset, [Operand::LiteralBit32(0)]);
    let classes = [StorageClass::StorageBuffer, StorageClass::PushConstant];
    let [buffer, digit] = classes.map(|class| declare(&mut b, class, block, word));
    b.decorate(buffer.variable, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
    b.decorate(buffer.variable, Decoration::Binding, [Operand::LiteralBit32(0)]);

    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, spirv::FunctionControl::NONE, signature).unwrap();
    build_body(&mut b, word, [buffer, digit]).unwrap();
    b.entry_point(spirv::ExecutionModel::GLCompute, main, "main", []);
    b.execution_mode(main, spirv::ExecutionMode::LocalSize, [1, 1, 1]);
    Shader::new(b.module().assemble()).unwrap()
}

struct Block {
    variable: Word,
    member_pointer: Word,
}

fn declare(b: &mut Builder, class: StorageClass, block: Word, member: Word) -> Block {
    let pointer = b.type_pointer(None, class, block);
    Block { variable: b.variable(pointer, None, class, None), member_pointer: b.type_pointer(None, class, member) }
}

fn build_body(b: &mut Builder, word: Word, blocks: [Block; 2]) -> Result<(), rspirv::dr::Error> {
    let [zero, ten] = [0, 10].map(|value| b.constant_bit32(word, value));
    b.begin_block(None)?;
    let [number, digit] =
        blocks.map(|block| b.access_chain(block.member_pointer, None, block.variable, [zero]).unwrap());
    let [old, digit] = [number, digit].map(|pointer| b.load(word, None, pointer, None, []).unwrap());
    let shifted = b.i_mul(word, None, old, ten)?;
    let new = b.i_add(word, None, shifted, digit)?;
    b.store(number, new, None, [])?;
    b.ret()?;
    b.end_function()
}

fn dispatch<'a>(shader: &'a Shader, push_constants: &'a [u8]) -> Dispatch<'a> {
    Dispatch { shader, entry: "main", workgroups: [1, 1, 1], push_constants }
}

#[test]
fn dispatches_run_in_order_on_buffers_of_any_size() {
    let shader = append_digit(&[Capability::Shader]);
    let digits = [2u32, 3].map(u32::to_le_bytes);
    let mut buffers = [vec![1], vec![], vec![9; 5]];
    let dispatches = digits.each_ref().map(|digit| dispatch(&shader, digit));
    Adapter::open(None).unwrap().run(&dispatches, &mut buffers, 1).unwrap();
    assert_eq!(buffers, [vec![123], vec![], vec![9; 5]]);
}

#[test]
fn what_the_driver_could_crash_on_is_an_error() {
    let adapter = Adapter::open(None).unwrap();
    let error = |dispatch| format!("{:#}", adapter.run(&[dispatch], &mut [vec![0; 4]], 1).unwrap_err());
    let (shader, opencl) = (append_digit(&[Capability::Shader]), append_digit(&[Capability::Kernel]));

    assert_eq!(error(dispatch(&shader, &[])), "the module reads push constants, but none were given");
    assert_eq!(error(Dispatch { entry: "other", ..dispatch(&shader, &[0; 4]) }), "no entry point 'other'");
    assert!(error(dispatch(&shader, &[0; 65536])).starts_with("65536 bytes of push constants, but"));
    assert!(error(dispatch(&opencl, &[0; 4])).contains("cannot run the capability Kernel"));
    assert!(Shader::new(vec![1, 2, 3]).is_err());
}
