//! The global variables that one entry point uses.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use std::collections::{HashMap, HashSet};

/// The position of each id in the module's lists.
pub struct Definitions {
    functions: HashMap<Option<Word>, usize>,
    globals: HashMap<Option<Word>, usize>,
}

impl Definitions {
    pub fn of(module: &Module) -> Self {
        Self {
            functions: module.functions.iter().map(|function| function.def_id()).zip(0..).collect(),
            globals: module.types_global_values.iter().map(|global| global.result_id).zip(0..).collect(),
        }
    }
}

pub struct Usage<'a> {
    module: &'a Module,
    definitions: &'a Definitions,
    /// Every id that the entry point or its callees mention.
    ids: HashSet<Word>,
}

impl<'a> Usage<'a> {
    pub fn of(module: &'a Module, definitions: &'a Definitions, entry: Word) -> Self {
        let (mut ids, mut pending) = (HashSet::new(), vec![entry]);
        while let Some(next) = pending.pop() {
            let function = definitions.functions.get(&Some(next)).map(|&position| &module.functions[position]);
            for instruction in function.into_iter().flat_map(|function| function.all_inst_iter()) {
                for (position, id) in instruction.operands.iter().filter_map(Operand::id_ref_any).enumerate() {
                    if ids.insert(id) && position == 0 && instruction.class.opcode == Op::FunctionCall {
                        pending.push(id);
                    }
                }
            }
        }
        Self { module, definitions, ids }
    }

    /// The largest number that a variable has for `DescriptorSet` or `Binding`.
    pub fn highest(&self, wanted: Decoration) -> Option<u32> {
        let number_of = |annotation: &Instruction| match annotation.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(kind), Operand::LiteralBit32(number)] => {
                (kind == wanted && self.ids.contains(&id)).then_some(number)
            }
            _ => None,
        };
        self.module.annotations.iter().filter_map(number_of).max()
    }

    pub fn variables_in(&self, class: StorageClass) -> impl Iterator<Item = &'a Instruction> {
        self.ids.iter().filter_map(|&id| self.global(id)).filter(move |global| {
            global.class.opcode == Op::Variable && global.operands[0].unwrap_storage_class() == class
        })
    }

    pub fn workgroup_bytes(&self) -> u64 {
        let types = self.variables_in(StorageClass::Workgroup).filter_map(|variable| variable.result_type);
        types.filter_map(|pointer| self.bytes_of(pointer)).sum()
    }

    /// The size of a type, or of what a pointer type points to, with three lanes padded to four.
    fn bytes_of(&self, ty: Word) -> Option<u64> {
        let definition = self.global(ty)?;
        let inner = |position: usize| self.bytes_of(definition.operands[position].id_ref_any()?);
        match definition.class.opcode {
            Op::TypeBool => Some(4),
            Op::TypeInt | Op::TypeFloat => Some(literal(&definition.operands[0])? / 8),
            Op::TypeVector => Some(inner(0)? * literal(&definition.operands[1])?.next_power_of_two()),
            Op::TypeArray => {
                let length = self.global(definition.operands[1].id_ref_any()?)?;
                Some(inner(0)?.saturating_mul(literal(length.operands.first()?)?))
            }
            Op::TypeStruct => (0..definition.operands.len()).map(inner).sum(),
            Op::TypePointer => inner(1),
            _ => None,
        }
    }

    fn global(&self, id: Word) -> Option<&'a Instruction> {
        self.definitions.globals.get(&Some(id)).map(|&position| &self.module.types_global_values[position])
    }
}

fn literal(operand: &Operand) -> Option<u64> {
    match *operand {
        Operand::LiteralBit32(value) => Some(value.into()),
        Operand::LiteralBit64(value) => Some(value),
        _ => None,
    }
}
