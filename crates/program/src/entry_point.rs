//! What each entry point of a binary uses, directly or through calls.

use crate::schedule::Slot;
use rspirv::dr::{Function, Instruction, Module, Operand};
use spirv::{Decoration, ExecutionMode, Op, StorageClass, Word};
use std::collections::{BTreeSet, HashMap, HashSet};

#[derive(PartialEq, Default, Debug)]
pub struct EntryPoint {
    pub workgroup_size: Option<[u32; 3]>,
    pub workgroup_bytes: u64,
    /// In the order of their slots.
    pub resources: Vec<Resource>,
    pub reads_push_constants: bool,
}

/// What a kernel expects behind a descriptor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Resource {
    pub slot: Slot,
    pub kind: ResourceKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum ResourceKind {
    StorageBuffer,
    UniformBuffer,
    Image,
}

pub(crate) fn read_all(module: &Module) -> HashMap<String, EntryPoint> {
    let index = Index::of(module);
    let read = |declaration: &Instruction| {
        let name = declaration.operands[2].unwrap_literal_string();
        (
            name.to_owned(),
            index.entry_point(declaration.operands[1].unwrap_id_ref()),
        )
    };
    module.entry_points.iter().map(read).collect()
}

/// A module's definitions and annotations, by id.
#[derive(Default)]
struct Index<'a> {
    functions: HashMap<Word, &'a Function>,
    globals: HashMap<Word, &'a Instruction>,
    /// With the decoration's number, or 0 if it has none.
    decorations: HashMap<(Word, Decoration), u32>,
    workgroup_sizes: HashMap<Word, [u32; 3]>,
}

impl<'a> Index<'a> {
    fn of(module: &'a Module) -> Self {
        let mut index = Self::default();
        index.functions.extend(
            module
                .functions
                .iter()
                .filter_map(|function| Some((function.def_id()?, function))),
        );
        index.globals.extend(
            module
                .types_global_values
                .iter()
                .filter_map(|global| Some((global.result_id?, global))),
        );
        for annotation in &module.annotations {
            if let [Operand::IdRef(id), Operand::Decoration(kind), rest @ ..] =
                &annotation.operands[..]
            {
                index.decorations.insert(
                    (*id, *kind),
                    rest.first().and_then(literal).unwrap_or(0) as u32,
                );
            }
        }
        for mode in &module.execution_modes {
            if let [
                Operand::IdRef(id),
                Operand::ExecutionMode(ExecutionMode::LocalSize),
                x,
                y,
                z,
            ] = &mode.operands[..]
            {
                index
                    .workgroup_sizes
                    .insert(*id, [x, y, z].map(Operand::unwrap_literal_bit32));
            }
        }
        index
    }

    fn entry_point(&self, function: Word) -> EntryPoint {
        let mut entry = EntryPoint {
            workgroup_size: self.workgroup_sizes.get(&function).copied(),
            ..<_>::default()
        };
        // Several variables may share one slot.
        let mut resources = BTreeSet::new();
        for variable in self.variables_reached_from(function) {
            match variable.operands[0].unwrap_storage_class() {
                StorageClass::Workgroup => {
                    let bytes = self.pointee(variable).and_then(|ty| self.bytes_of(ty, 0));
                    entry.workgroup_bytes =
                        entry.workgroup_bytes.saturating_add(bytes.unwrap_or(0));
                }
                StorageClass::PushConstant => entry.reads_push_constants = true,
                class => resources.extend(self.resource(variable, class)),
            }
        }
        entry.resources = resources.into_iter().collect();
        entry
    }

    fn variables_reached_from(&self, entry: Word) -> Vec<&'a Instruction> {
        let (mut variables, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![entry]);
        while let Some(id) = pending.pop() {
            let instructions = self
                .functions
                .get(&id)
                .into_iter()
                .flat_map(|function| function.all_inst_iter());
            for id in instructions
                .flat_map(|instruction| &instruction.operands)
                .filter_map(Operand::id_ref_any)
            {
                let variable = self
                    .globals
                    .get(&id)
                    .filter(|global| global.class.opcode == Op::Variable);
                if (variable.is_some() || self.functions.contains_key(&id)) && seen.insert(id) {
                    variables.extend(variable);
                    pending.push(id);
                }
            }
        }
        variables
    }

    fn resource(&self, variable: &Instruction, class: StorageClass) -> Option<Resource> {
        let decoration = |id, kind| self.decorations.get(&(id, kind)).copied();
        let id = variable.result_id?;
        let slot = Slot {
            set: decoration(id, Decoration::DescriptorSet)?,
            binding: decoration(id, Decoration::Binding)?,
        };
        let kind = match class {
            // Before SPIR-V 1.3, a storage buffer was a uniform one with this decoration.
            StorageClass::Uniform
                if decoration(self.pointee(variable)?, Decoration::BufferBlock).is_none() =>
            {
                ResourceKind::UniformBuffer
            }
            StorageClass::Uniform | StorageClass::StorageBuffer => ResourceKind::StorageBuffer,
            _ => ResourceKind::Image,
        };
        Some(Resource { slot, kind })
    }

    fn pointee(&self, variable: &Instruction) -> Option<Word> {
        self.globals
            .get(&variable.result_type?)?
            .operands
            .get(1)?
            .id_ref_any()
    }

    /// The size of a type, with three lanes padded to four.
    fn bytes_of(&self, ty: Word, depth: u32) -> Option<u64> {
        // A binary that is not valid may have a type that holds itself.
        const DEEPEST: u32 = 16;
        let definition = self.globals.get(&ty).filter(|_| depth < DEEPEST)?;
        let operands = &definition.operands;
        let inner = |position: usize| self.bytes_of(operands[position].id_ref_any()?, depth + 1);
        match definition.class.opcode {
            Op::TypeBool => Some(4),
            Op::TypeInt | Op::TypeFloat => Some(literal(&operands[0])? / 8),
            Op::TypeVector => {
                Some(inner(0)?.saturating_mul(literal(&operands[1])?.next_power_of_two()))
            }
            Op::TypeArray => {
                let length = self.globals.get(&operands[1].id_ref_any()?)?;
                Some(inner(0)?.saturating_mul(literal(length.operands.first()?)?))
            }
            Op::TypeStruct => (0..operands.len()).try_fold(0_u64, |sum, member| {
                Some(sum.saturating_add(inner(member)?))
            }),
            _ => None,
        }
    }
}

fn literal(operand: &Operand) -> Option<u64> {
    match *operand {
        Operand::LiteralBit32(value) => Some(value.into()),
        Operand::LiteralBit64(value) => Some(value),
        _ => None,
    }
}
