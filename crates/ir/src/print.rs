//! A listing of a function's live instructions, for people.
//!
//! ```text
//! function(%0: i32) {
//!   %1 = Constant [1] : i32
//!   %2 = IAdd %0, %1 : i32
//!   ReturnValue %2
//! }
//! ```
//!
//! Values (`%2`) and blocks (`^2`) are numbered by their ids, as in the verifier's messages.

use crate::function::{BlockId, Detail, Function, InstId, Structure};
use crate::module::Module;
use crate::opcode::Op;
use crate::types::{Composite, Ty};
use cranelift_entity::EntityRef;
use spirvify_target::Scalar;
use spirvify_types::FloatFormat;

/// The listing of `function`, which need not be valid.
pub fn print(module: &Module, function: &Function) -> String {
    let mut printer = Printer {
        module,
        function,
        live: function.liveness(),
        text: String::new(),
    };
    printer.line(
        0,
        &format!("function({}) {{", printer.arguments(Function::ENTRY)),
    );
    for block in function.top_level_blocks() {
        printer.block(block, 0);
    }
    printer.line(0, "}");
    printer.text
}

struct Printer<'a> {
    module: &'a Module<'a>,
    function: &'a Function,
    live: Vec<bool>,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        self.text += &format!("{}{line}\n", "  ".repeat(depth));
    }

    fn arguments(&self, block: BlockId) -> String {
        let typed = |&id: &InstId| {
            format!(
                "%{}: {}",
                id.index(),
                type_text(self.module, self.function.get(id).ty)
            )
        };
        list(self.function.block(block).arguments.iter().map(typed))
    }

    fn block(&mut self, block: BlockId, depth: usize) {
        if block != Function::ENTRY {
            let arguments = self.arguments(block);
            let arguments = if arguments.is_empty() {
                arguments
            } else {
                format!("({arguments})")
            };
            self.line(depth, &format!("^{}{arguments}:", block.index()));
        }
        for id in self.function.code_of(block) {
            if !self.live[id.index()] {
                continue;
            }
            let text = instruction_text(self.module, self.function, id);
            match self.function.get(id).detail {
                Detail::Structure(structure) => {
                    self.structure(&text, self.function.structure(structure), depth + 1)
                }
                _ => self.line(depth + 1, &text),
            }
        }
    }

    fn structure(&mut self, heading: &str, structure: &Structure, depth: usize) {
        if structure.regions.is_empty() {
            return self.line(depth, heading);
        }
        for (position, region) in structure.regions.iter().enumerate() {
            self.line(
                depth,
                &format!("{} {{", if position == 0 { heading } else { "}" }),
            );
            for &block in region {
                self.block(block, depth);
            }
        }
        self.line(depth, "}");
    }
}

/// One instruction, without the blocks that it holds.
pub(crate) fn instruction_text(module: &Module, function: &Function, id: InstId) -> String {
    let instruction = function.get(id);
    let mut words = Vec::new();
    if instruction.ty != Ty::Void || instruction.op == Op::Foreign {
        words.push(format!("%{} =", id.index()));
    }
    words.push(format!("{:?}", instruction.op));
    words.push(list(
        function
            .operands_of(instruction)
            .iter()
            .map(|operand| format!("%{}", operand.index())),
    ));
    words.push(detail_text(module, function, id));
    if instruction.ty != Ty::Void {
        words.push(format!(": {}", type_text(module, instruction.ty)));
    }
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

fn detail_text(module: &Module, function: &Function, id: InstId) -> String {
    let instruction = function.get(id);
    let targets = |blocks: &[BlockId]| {
        format!(
            "-> {}",
            list(blocks.iter().map(|block| format!("^{}", block.index())))
        )
    };
    match instruction.detail {
        Detail::None => String::new(),
        Detail::Exact => "exact".to_owned(),
        Detail::Position(position) => format!("[{position}]"),
        Detail::Words(..) => {
            let word = |&bits: &u64| match (instruction.op, instruction.ty) {
                (Op::Constant, Ty::Number(scalar, _)) => number_text(scalar, bits),
                _ => bits.to_string(),
            };
            format!(
                "[{}]",
                list(function.words_of(instruction).iter().map(word))
            )
        }
        Detail::Symbol(symbol) => format!("@{}", module.name(symbol)),
        Detail::Modifiers(modifiers) => format!("{:?}", module.modifiers(modifiers)),
        Detail::Successors([only, _]) if instruction.op == Op::Branch => targets(&[only]),
        Detail::Successors(both) => targets(&both),
        Detail::Structure(structure) => match function.structure(structure) {
            Structure { foreign: None, .. } => String::new(),
            Structure {
                foreign: Some(op),
                successors,
                ..
            } if successors.is_empty() => format!("#{}", op.index()),
            Structure {
                foreign: Some(op),
                successors,
                ..
            } => format!("#{} {}", op.index(), targets(successors)),
        },
    }
}

fn number_text(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 => format!("{:?}", FloatFormat::F16.decode(bits)),
        Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
        _ => scalar.sign_extend(bits).to_string(),
    }
}

pub(crate) fn type_text(module: &Module, ty: Ty) -> String {
    let Some(composite) = module.composite(ty) else {
        return match ty {
            Ty::Number(scalar, 1) => scalar.to_string(),
            Ty::Number(scalar, lanes) => format!("vector<{lanes}x{scalar}>"),
            _ => "void".to_owned(),
        };
    };
    let text = |ty| type_text(module, ty);
    match composite {
        Composite::Pointer(pointee, class) => format!("ptr<{}, {class:?}>", text(pointee)),
        Composite::Array {
            element,
            length,
            stride,
        } => {
            let length = length.map_or("?".to_owned(), |length| length.to_string());
            let stride = stride.map_or(String::new(), |stride| format!(", stride {stride}"));
            format!("array<{length} x {}{stride}>", text(element))
        }
        Composite::Struct(members) => format!("struct<{}>", list(members.into_iter().map(text))),
        Composite::Block(contents) => format!("block<{}>", text(contents)),
        Composite::Matrix {
            rows,
            columns,
            scalar,
            role,
        } => format!("matrix<{rows}x{columns}x{scalar}, {role:?}>"),
        Composite::Image { texel, dimensions } => format!("image<{dimensions}D, {texel:?}>"),
        Composite::SampledImage(image) => format!("sampled<{}>", text(image)),
        Composite::Channels(texel, count) => format!("channels<{count} x {texel:?}>"),
        Composite::Foreign(foreign) => format!("foreign<#{}>", foreign.index()),
    }
}

pub(crate) fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{build, module};
    use crate::{Global, Modifiers, StorageClass};
    use spirv::{MemorySemantics, Scope};

    #[test]
    fn the_listing_has_live_instructions_with_their_types_and_details() {
        let module = module("base");
        let array = module.ty(Composite::Array {
            element: Ty::I32,
            length: None,
            stride: Some(4),
        });
        let pointer = module.pointer(
            module.ty(Composite::Block(array)),
            StorageClass::StorageBuffer,
        );
        let function = build(&module, &[Ty::number(Scalar::F32, 2)], |b, x| {
            let _dead = -x[0];
            b.address_of(module.add_global("data", Global::new(pointer)))
                .keep();
            let barrier = Modifiers::Barrier {
                scope: Scope::Workgroup,
                semantics: MemorySemantics::ACQUIRE,
            };
            b.effect(Op::MemoryBarrier, Ty::Void, &[], module.detail(barrier));
            (x[0] * 0.5).lane(1)
        });
        let expected = "\
function(%0: vector<2xf32>) {
  %4 = Constant [0.5, 0.5] : vector<2xf32>
  %2 = AddressOf @data : ptr<block<array<? x i32, stride 4>>, StorageBuffer>
  MemoryBarrier Barrier { scope: Workgroup, semantics: MemorySemantics(ACQUIRE) }
  %5 = FMul %0, %4 exact : vector<2xf32>
  %6 = CompositeExtract %5 [1] : f32
  ReturnValue %6
}
";
        assert_eq!(print(&module, &function), expected);
    }

    #[test]
    fn a_construct_lists_its_blocks() {
        let module = module("base");
        let function = build(&module, &[Ty::I32], |b, x| {
            b.loop_while(x, |n| n[0].less(-1), |n| [!n[0]].into())[0]
        });
        let expected = "\
function(%0: i32) {
  %3 = Constant [-1] : i32
  Loop {
  ^1:
    Branch %0 -> ^2
  ^2(%2: i32):
    %4 = SLessThan %2, %3 : i1
    BranchConditional %4 -> ^3, ^4
  ^3:
    %5 = Not %2 : i32
    Branch %5 -> ^2
  ^4:
    Merge
  }
  ReturnValue %2
}
";
        assert_eq!(print(&module, &function), expected);
    }
}
