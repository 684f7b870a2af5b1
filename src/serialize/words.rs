//! Running MLIR's serializer, and mending what it writes.

use rustc_hash::FxHashSet;
use spirv::Op;
use spirvify_mlir::{Attribute, Editor, Operation};
use spirvify_target::extension::NON_SEMANTIC_INFO;

const HEADER_WORDS: usize = 5;
const TRIPLE: &str = "vce_triple";

/// `None` after an error.
pub fn of<'c>(
    editor: &Editor<'c>,
    module: Operation<'c>,
    with_locations: bool,
) -> Option<Vec<u32>> {
    let Some((triple, declared)) = module
        .attribute(TRIPLE)
        .and_then(|triple| Some((triple, triple.as_triple()?)))
    else {
        return module
            .location()
            .fail("the module does not say what it requires; run finish-spirv first");
    };

    // The serializer asks for this extension before it writes `OpLine`, which is core SPIR-V. So it is
    // declared for that call alone.
    let borrows_extension = with_locations
        && !declared
            .extensions()
            .iter()
            .any(|name| name == NON_SEMANTIC_INFO);
    if borrows_extension {
        let more = declared.with_extension(NON_SEMANTIC_INFO);
        let more = Attribute::triple(
            module.context(),
            more.version(),
            more.capabilities(),
            more.extensions(),
        );
        editor.set_attribute(module, TRIPLE, module.location().report(more)?);
    }
    let words = module.serialize(with_locations);
    editor.set_attribute(module, TRIPLE, triple);

    let (header, mut rest) = words.as_ref()?.split_at(HEADER_WORDS);
    let mut mended = header.to_vec();
    let mut decorations = FxHashSet::default();
    while let Some(&first) = rest.first() {
        // An instruction's first word has its length and its opcode.
        let instruction = rest.split_off(..(first >> 16).max(1) as usize)?;
        let is_needed = match Op::from_u32(first & 0xffff) {
            // A struct is decorated as a block once for each storage class that it is used in.
            Some(Op::Decorate) => decorations.insert(instruction),
            Some(Op::Extension) => !(borrows_extension && names(instruction, NON_SEMANTIC_INFO)),
            _ => true,
        };
        if is_needed {
            mended.extend_from_slice(instruction);
        }
    }
    Some(mended)
}

fn names(instruction: &[u32], text: &str) -> bool {
    instruction[1..]
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .take_while(|&byte| byte != 0)
        .eq(text.bytes())
}
