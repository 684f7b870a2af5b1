//! What a SPIR-V binary asks of the device and of the caller.

use crate::usage::{Definitions, Usage};
use anyhow::{Context, Result, anyhow, ensure};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Capability, ExecutionMode, Word};
use std::collections::HashMap;

pub struct Shader {
    words: Vec<u32>,
    module: dr::Module,
    definitions: Definitions,
    entries: HashMap<String, Word>,
    workgroup_sizes: HashMap<Word, [u32; 3]>,
}

impl Shader {
    pub fn new(words: Vec<u32>) -> Result<Self> {
        let module = dr::load_words(&words).map_err(|error| anyhow!("not SPIR-V: {error}"))?;
        let entry =
            |point: &Instruction| (point.operands[2].unwrap_literal_string().into(), point.operands[1].unwrap_id_ref());
        let size = |mode: &Instruction| match &mode.operands[..] {
            [function, Operand::ExecutionMode(ExecutionMode::LocalSize), x, y, z] => {
                Some((function.unwrap_id_ref(), [x, y, z].map(Operand::unwrap_literal_bit32)))
            }
            _ => None,
        };
        let (entries, workgroup_sizes) =
            (module.entry_points.iter().map(entry).collect(), module.execution_modes.iter().filter_map(size).collect());
        Ok(Self { words, definitions: Definitions::of(&module), module, entries, workgroup_sizes })
    }

    /// From the bytes of a `.spv` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        ensure!(rest.is_empty(), "not SPIR-V: its size is not a multiple of 4");
        Self::new(words.iter().copied().map(u32::from_le_bytes).collect())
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
        let size = self.workgroup_sizes.get(&self.function_of(entry)?).copied();
        size.with_context(|| format!("entry point '{entry}' has no workgroup size"))
    }

    /// The workgroup memory that an entry point uses.
    pub fn workgroup_bytes(&self, entry: &str) -> Result<u64> {
        Ok(self.usage(entry)?.workgroup_bytes())
    }

    pub(crate) fn usage(&self, entry: &str) -> Result<Usage<'_>> {
        Ok(Usage::of(&self.module, &self.definitions, self.function_of(entry)?))
    }

    pub(crate) fn modes_with_a_number(&self) -> impl Iterator<Item = (ExecutionMode, u32)> {
        self.module.execution_modes.iter().filter_map(|declaration| match declaration.operands[..] {
            [_, Operand::ExecutionMode(mode), Operand::LiteralBit32(number)] => Some((mode, number)),
            _ => None,
        })
    }

    fn function_of(&self, entry: &str) -> Result<Word> {
        self.entries.get(entry).copied().with_context(|| format!("no entry point '{entry}'"))
    }
}
