//! A binary that carries its own reflection, for a host that is handed nothing but the binary, as the
//! library for `mlir-runner` is. The JSON stands in `OpSourceExtension`s, which drivers ignore.

use crate::binary::Binary;
use crate::program::Program;
use anyhow::{Result, anyhow};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use spirv::Op;

const MARK: &str = "spirvify.reflection:";

/// One instruction holds at most 65,535 words, and a character takes at most one.
const CHARACTERS_PER_INSTRUCTION: usize = 60_000;

impl Program {
    /// The binary, with the reflection inside.
    pub fn to_self_describing_binary(&self) -> Result<Binary> {
        let mut module =
            dr::load_words(self.binary.words()).map_err(|error| anyhow!("not SPIR-V: {error}"))?;
        let json: Vec<char> = self.to_compact_json()?.chars().collect();
        for piece in json.chunks(CHARACTERS_PER_INSTRUCTION) {
            let text = Operand::LiteralString(MARK.chars().chain(piece.iter().copied()).collect());
            module.debug_string_source.push(Instruction::new(
                Op::SourceExtension,
                None,
                None,
                vec![text],
            ));
        }
        Binary::new(module.assemble())
    }

    /// `None` if the binary does not describe itself.
    pub fn from_self_describing_binary(binary: &Binary) -> Result<Option<Self>> {
        let json: String = binary
            .source_extensions()
            .iter()
            .filter_map(|text| text.strip_prefix(MARK))
            .collect();
        if json.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self::from_json(json.as_bytes(), binary.clone())?.0))
    }
}
