//! Running MLIR's serializer, and mending what it writes.

use crate::mlir::{Attribute, Editor, Operation};
use rustc_hash::FxHashSet;

const HEADER_WORDS: usize = 5;
const OP_EXTENSION: u32 = 10;
const OP_DECORATE: u32 = 71;
/// The serializer asks for this before it writes `OpLine`, which is core SPIR-V.
const LINES_EXTENSION: &str = "SPV_KHR_non_semantic_info";

/// `None` after an error.
pub fn of(spirv: Operation<'_>, with_locations: bool) -> Option<Vec<u32>> {
    let declared = spirv.attribute("vce_triple")?.to_string();
    let borrows_extension = with_locations && !declared.contains(LINES_EXTENSION);
    if borrows_extension {
        declare(spirv, &declared.replace("]>", &format!(", {LINES_EXTENSION}]>")).replace("[, ", "["));
    }
    let words = spirv.serialize(with_locations);
    declare(spirv, &declared);

    let mut decorations = FxHashSet::default();
    let is_needed = |instruction: &&[u32]| match instruction[0] & 0xffff {
        // A struct is decorated as a block once for each storage class that it is used in.
        OP_DECORATE => decorations.insert(instruction.to_vec()),
        OP_EXTENSION => !(borrows_extension && text_of(instruction).starts_with(LINES_EXTENSION.as_bytes())),
        _ => true,
    };
    let (header, mut rest) = words.as_ref()?.split_at(HEADER_WORDS);
    let instructions = std::iter::from_fn(|| rest.split_off(..(rest.first()? >> 16).max(1) as usize));
    Some(header.iter().chain(instructions.filter(is_needed).flatten()).copied().collect())
}

fn declare(spirv: Operation<'_>, triple: &str) {
    Editor::scope(spirv, |editor, spirv| {
        editor.set_attribute(spirv, "vce_triple", Attribute::parse(spirv.context(), triple).expect("a triple"));
    });
}

fn text_of(instruction: &[u32]) -> Vec<u8> {
    instruction[1..].iter().flat_map(|word| word.to_le_bytes()).collect()
}
