//! All that a host needs to run a binary. `docs/reflection.md` describes the JSON.

mod read;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use spirvify::distribute::Size;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Reflection {
    pub version: u32,
    pub spirv_version: String,
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
    /// Of `index` in registers and in push constants. In a buffer it has 64.
    pub index_bits: u32,
    /// The fewest lanes that a subgroup must have.
    pub subgroup_size: i64,
    pub arguments: Vec<Argument>,
    pub scratch: Vec<Scratch>,
    pub dispatches: Vec<Dispatch>,
}

/// A dynamic number is `None`.
#[derive(Serialize, Deserialize)]
pub struct Argument {
    #[serde(rename = "type")]
    pub ty: String,
    /// Passed by value, in a buffer of one element.
    pub scalar: bool,
    /// The type of the element, or of its lanes.
    pub number: String,
    /// The shape of an element that is a vector.
    pub lanes: Vec<u64>,
    /// From one element to the next.
    pub element_bits: u64,
    pub offset: Option<i64>,
    pub sizes: Vec<Option<i64>>,
    pub strides: Vec<Option<i64>>,
}

#[derive(Serialize, Deserialize)]
pub struct Scratch {
    #[serde(rename = "type")]
    pub ty: String,
    pub bytes: Size,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct Dispatch {
    pub entry: String,
    /// `None` where the source leaves the grid to the host.
    pub workgroups: Option<[Size; 3]>,
    /// `None` for an OpenCL kernel that leaves it to the host.
    pub workgroup_size: Option<[u32; 3]>,
    pub workgroup_bytes: u64,
    pub bindings: Vec<Binding>,
    pub push_constants: Vec<PushConstant>,
}

#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    #[serde(flatten)]
    pub buffer: Buffer,
    /// How many of the push constants describe this buffer.
    #[serde(default)]
    pub field_count: usize,
}

/// A position in one of the reflection's two lists.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Buffer {
    Argument(usize),
    Scratch(usize),
}

#[derive(Serialize, Deserialize, Clone)]
pub struct PushConstant {
    /// In bytes.
    pub offset: u32,
    pub value: Field,
}

#[derive(Serialize, Deserialize, Clone)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// Of an argument.
    Offset(usize),
    /// Of an argument, along a dimension.
    Stride(usize, usize),
    #[serde(untagged)]
    Size(Size),
}

impl Reflection {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_slice(json)?;
        let version = value.get("version").context("it has no version")?;
        ensure!(version == VERSION, "it has version {version}, but this spirvify reads version {VERSION}");
        let reflection: Self = serde_json::from_value(value)?;
        ensure!([32, 64].contains(&reflection.index_bits), "index_bits must be 32 or 64");
        Ok(reflection)
    }
}

impl Argument {
    /// `None` unless the numbers are integers.
    pub fn integer_width(&self) -> Option<u32> {
        if self.number == "index" { Some(64) } else { self.number.strip_prefix('i')?.parse().ok() }
    }
}

impl Reflection {
    pub fn into_program(self, binary: spirvify_program::Binary) -> Result<spirvify_program::Program> {
        Ok(spirvify_program::Program::from_json(&serde_json::to_vec(&self)?, binary)?.0)
    }
}

pub fn describe_argument(ty: spirvify::mlir::Type<'_>) -> Result<(spirvify_program::Argument, spirvify_types::MemRefType)> {
    use spirvify_types::*;
    let (old, scalar) = read::as_memref(ty)?;
    let layout = MemRefLayout { offset: old.layout.offset, strides: old.layout.strides, is_identity: old.layout.is_identity };
    let element = VectorType::new(old.element.element.to_string().parse()?, &old.element.shape);
    let new = MemRefType { element, sizes: old.sizes, layout, space: MemorySpace::Global };
    Ok((spirvify_program::Argument::new(ty.to_string(), &new, scalar), new))
}
