//! What a SPIR-V binary asks of the device and of the caller.

use anyhow::{Context, Result, anyhow};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};

pub struct Shader {
    words: Vec<u32>,
    module: dr::Module,
}

impl Shader {
    pub fn new(words: Vec<u32>) -> Result<Self> {
        let module = dr::load_words(&words).map_err(|error| anyhow!("not SPIR-V: {error}"))?;
        Ok(Self { words, module })
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Major and minor.
    pub fn version(&self) -> (u8, u8) {
        self.module.header.as_ref().map_or((1, 0), dr::ModuleHeader::version)
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        let declared = self.module.capabilities.iter();
        declared.map(|instruction| instruction.operands[0].unwrap_capability())
    }

    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        let declared = self.module.extensions.iter();
        declared.map(|instruction| instruction.operands[0].unwrap_literal_string())
    }

    /// The entry point's `LocalSize`.
    pub fn workgroup_size(&self, entry: &str) -> Result<[u32; 3]> {
        let mut entries = self.module.entry_points.iter();
        let found = entries.find(|point| point.operands[2].unwrap_literal_string() == entry);
        let function = &found.with_context(|| format!("no entry point '{entry}'"))?.operands[1];
        let size_of = |mode: &Instruction| match &mode.operands[..] {
            [id, Operand::ExecutionMode(ExecutionMode::LocalSize), x, y, z] if id == function => {
                Some([x, y, z].map(Operand::unwrap_literal_bit32))
            }
            _ => None,
        };
        let size = self.module.execution_modes.iter().find_map(size_of);
        size.with_context(|| format!("entry point '{entry}' has no workgroup size"))
    }

    /// The largest number that a variable has for `DescriptorSet` or `Binding`.
    pub(crate) fn highest(&self, wanted: Decoration) -> Option<u32> {
        let number_of = |annotation: &Instruction| match annotation.operands[..] {
            [_, Operand::Decoration(kind), Operand::LiteralBit32(n)] if kind == wanted => Some(n),
            _ => None,
        };
        self.module.annotations.iter().filter_map(number_of).max()
    }

    pub(crate) fn has_variable_in(&self, class: StorageClass) -> bool {
        self.module
            .types_global_values
            .iter()
            .any(|global| global.class.opcode == Op::Variable && global.operands[0].unwrap_storage_class() == class)
    }
}
