//! The [`Program`] as attributes, in which it travels from the pass that decides it to the end.
//!
//! ```text
//! gpu.module @main_kernels attributes {spirvify.program = {arguments = [...], schedule = [...], ...}}
//! spirv.module ... attributes {spirvify.program = {...}, spirvify.binary = array<i32: 119734787, ...>}
//! ```

use anyhow::{Context as _, Result};
use serde_json::Value as Json;
use spirvify_mlir::{Attribute, Context, Editor, Operation};
use spirvify_program::{Binary, Kind, Program};

const PROGRAM: &str = "spirvify.program";
const BINARY: &str = "spirvify.binary";

pub fn set_program<'c>(editor: &Editor<'c>, module: Operation<'c>, program: &Program) {
    let json = serde_json::to_value(program).expect("a program is plain data");
    editor.set_attribute(module, PROGRAM, attribute_of(module.context(), &json));
}

pub fn has_program(module: Operation<'_>) -> bool {
    module.attribute(PROGRAM).is_some()
}

/// Without its binary.
pub fn program(module: Operation<'_>) -> Result<Option<Program>> {
    let read = |attribute| serde_json::from_value(json_of(attribute));
    module
        .attribute(PROGRAM)
        .map(read)
        .transpose()
        .with_context(|| format!("its {PROGRAM} is not a program"))
}

pub fn set_binary<'c>(editor: &Editor<'c>, module: Operation<'c>, words: &[u32]) {
    let words: Vec<_> = words.iter().map(|word| word.cast_signed()).collect();
    editor.set_attribute(
        module,
        BINARY,
        Attribute::dense_i32_array(module.context(), &words),
    );
}

/// Removes the whole program from a `spirv.module` that has been serialized. `None` after an error.
pub fn take<'c>(editor: &Editor<'c>, module: Operation<'c>) -> Option<Program> {
    let undescribed = || {
        Kind::Opaque("a spirv.module has lost the types of its arguments; give its source".into())
    };
    let mut program = module
        .location()
        .report(program(module))?
        .unwrap_or_else(|| Program::new(undescribed()));
    let words = module
        .integers(BINARY)
        .into_iter()
        .map(|word| word as u32)
        .collect();
    program.binary = module.location().report(Binary::new(words))?;
    editor.remove_attribute(module, PROGRAM);
    editor.remove_attribute(module, BINARY);
    Some(program)
}

fn attribute_of<'c>(context: Context<'c>, json: &Json) -> Attribute<'c> {
    match json {
        Json::Null => Attribute::unit(context),
        Json::Bool(value) => Attribute::boolean(context, *value),
        Json::Number(number) => Attribute::integer(
            context,
            64,
            number.as_i64().expect("a program has only integers"),
        ),
        Json::String(text) => Attribute::string(context, text),
        Json::Array(list) => Attribute::array(
            context,
            &Vec::from_iter(list.iter().map(|it| attribute_of(context, it))),
        ),
        Json::Object(object) => {
            let entries: Vec<_> = object
                .iter()
                .map(|(key, value)| (key.as_str(), attribute_of(context, value)))
                .collect();
            Attribute::dictionary(context, &entries)
        }
    }
}

fn json_of(attribute: Attribute<'_>) -> Json {
    if attribute.is_dictionary() {
        attribute
            .entries()
            .into_iter()
            .map(|(key, value)| (key, json_of(value)))
            .collect()
    } else if attribute.is_array() {
        attribute.elements().into_iter().map(json_of).collect()
    } else if let Some(value) = attribute.as_boolean() {
        value.into()
    } else if let Some(number) = attribute.as_integer() {
        number.into()
    } else {
        attribute.as_string().into()
    }
}
