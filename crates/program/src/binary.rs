//! A SPIR-V binary, and what it asks of the device and of the caller.

use crate::entry_point::{self, EntryPoint};
use anyhow::{Context, Result, anyhow, ensure};
use rspirv::dr::{self, Instruction, Operand};
use sha2::{Digest, Sha256};
use spirv::{Capability, ExecutionMode, Op};
use spirvify_target::{Flavor, Version};
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

/// Cheap to clone.
#[derive(Clone, PartialEq, Default)]
pub struct Binary(Arc<Contents>);

#[derive(PartialEq, Default)]
struct Contents {
    words: Vec<u32>,
    version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<String>,
    source_extensions: Vec<String>,
    modes_with_a_number: Vec<(ExecutionMode, u32)>,
    entry_points: HashMap<String, EntryPoint>,
}

impl Binary {
    pub fn new(words: Vec<u32>) -> Result<Self> {
        let module = dr::load_words(&words).map_err(|error| anyhow!("not SPIR-V: {error}"))?;
        let text =
            |instruction: &Instruction| instruction.operands[0].unwrap_literal_string().to_owned();
        let mode_with_number = |declaration: &Instruction| match declaration.operands[..] {
            [
                _,
                Operand::ExecutionMode(mode),
                Operand::LiteralBit32(number),
            ] => Some((mode, number)),
            _ => None,
        };
        let sources = module.debug_string_source.iter();
        Ok(Self(Arc::new(Contents {
            version: Version {
                minor: module
                    .header
                    .as_ref()
                    .map_or(0, |header| header.version().1.into()),
            },
            capabilities: module
                .capabilities
                .iter()
                .map(|it| it.operands[0].unwrap_capability())
                .collect(),
            extensions: module.extensions.iter().map(text).collect(),
            source_extensions: sources
                .filter(|it| it.class.opcode == Op::SourceExtension)
                .map(text)
                .collect(),
            modes_with_a_number: module
                .execution_modes
                .iter()
                .filter_map(mode_with_number)
                .collect(),
            entry_points: entry_point::read_all(&module),
            words,
        })))
    }

    /// From the contents of a `.spv` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        ensure!(
            rest.is_empty(),
            "not SPIR-V: its size is not a multiple of 4"
        );
        Self::new(words.iter().copied().map(u32::from_le_bytes).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.words()
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect()
    }

    pub fn words(&self) -> &[u32] {
        &self.0.words
    }

    /// What `sha256sum` prints for the file.
    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(self.to_bytes()))
    }

    pub fn version(&self) -> Version {
        self.0.version
    }

    pub fn flavor(&self) -> &'static Flavor {
        Flavor::of(self.capabilities())
    }

    pub fn capabilities(&self) -> &[Capability] {
        &self.0.capabilities
    }

    pub fn extensions(&self) -> &[String] {
        &self.0.extensions
    }

    pub(crate) fn source_extensions(&self) -> &[String] {
        &self.0.source_extensions
    }

    /// The execution modes that have one operand, such as the float modes with their width.
    pub fn modes_with_a_number(&self) -> &[(ExecutionMode, u32)] {
        &self.0.modes_with_a_number
    }

    pub fn entry_point(&self, name: &str) -> Result<&EntryPoint> {
        self.0
            .entry_points
            .get(name)
            .with_context(|| format!("no entry point '{name}'"))
    }

    /// An error for an OpenCL kernel that leaves the size to the host.
    pub fn workgroup_size(&self, entry: &str) -> Result<[u32; 3]> {
        let size = self.entry_point(entry)?.workgroup_size;
        size.with_context(|| format!("entry point '{entry}' has no workgroup size"))
    }
}

impl fmt::Debug for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} words of SPIR-V {}",
            self.words().len(),
            self.version()
        )
    }
}
