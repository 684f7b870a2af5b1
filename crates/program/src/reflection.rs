//! A program as JSON. `docs/reflection.md` describes the format.

use crate::abi;
use crate::argument::{Argument, Scratch};
use crate::binary::Binary;
use crate::program::{Kind, Program};
use crate::schedule::{Binding, Dispatch, PushConstant, Slot, Step};
use crate::size::Size;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// The keys that are not read back repeat what the binary says, for hosts that do not parse it.
#[derive(Serialize, Deserialize)]
struct Reflection {
    version: u32,
    /// Older files have none.
    binary_sha256: Option<String>,
    #[serde(skip_deserializing)]
    spirv_version: String,
    #[serde(skip_deserializing)]
    capabilities: Vec<String>,
    #[serde(skip_deserializing)]
    extensions: Vec<String>,
    index_bits: u32,
    subgroup_size: i64,
    arguments: Vec<Argument>,
    scratch: Vec<Scratch>,
    dispatches: Vec<ReflectedDispatch>,
}

#[derive(Serialize, Deserialize)]
struct ReflectedDispatch {
    entry: String,
    workgroups: Option<[Size; 3]>,
    #[serde(skip_deserializing)]
    workgroup_size: Option<[u32; 3]>,
    #[serde(skip_deserializing)]
    workgroup_bytes: u64,
    bindings: Vec<Binding>,
    push_constants: Vec<PlacedConstant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    push_constant_buffer: Option<Slot>,
}

#[derive(Serialize, Deserialize)]
struct PlacedConstant {
    /// In bytes.
    offset: u32,
    value: PushConstant,
}

impl Program {
    /// The reflection, which with the binary is all of the program.
    pub fn to_json(&self) -> Result<String> {
        let reflection = Reflection {
            binary_sha256: Some(self.binary.sha256()),
            ..Reflection::of(self)?
        };
        Ok(serde_json::to_string_pretty(&reflection)? + "\n")
    }

    /// The reflection without the binary's digest, for a place inside that binary.
    pub(crate) fn to_compact_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&Reflection::of(self)?)?)
    }

    /// Also returns whether the reflection's digest shows that the binary is as it was compiled.
    pub fn from_json(json: &[u8], binary: Binary) -> Result<(Self, bool)> {
        let value: serde_json::Value = serde_json::from_slice(json)?;
        let version = value.get("version").context("it has no version")?;
        ensure!(
            version == VERSION,
            "it has version {version}, but this spirvify reads version {VERSION}"
        );

        let reflection: Reflection = serde_json::from_value(value)?;
        let digest = reflection.binary_sha256.as_ref();
        ensure!(
            digest.is_none_or(|digest| *digest == binary.sha256()),
            "it was written for another binary; compile both again"
        );
        let is_vouched_for = digest.is_some();
        Ok((reflection.into_program(binary)?, is_vouched_for))
    }
}

impl Reflection {
    fn of(program: &Program) -> Result<Self> {
        program.check_described()?;
        let binary = &program.binary;
        let dispatches = program
            .dispatches()
            .into_iter()
            .map(|dispatch| ReflectedDispatch::of(dispatch, program));
        Ok(Self {
            version: VERSION,
            binary_sha256: None,
            spirv_version: binary.version().to_string(),
            capabilities: binary
                .capabilities()
                .iter()
                .map(|capability| format!("{capability:?}"))
                .collect(),
            extensions: binary.extensions().to_vec(),
            index_bits: program.index_bits,
            subgroup_size: program.subgroup_size,
            arguments: program.arguments.clone(),
            scratch: program.scratch.clone(),
            dispatches: dispatches.collect::<Result<_>>()?,
        })
    }

    fn into_program(self, binary: Binary) -> Result<Program> {
        let Self {
            index_bits,
            subgroup_size,
            arguments,
            scratch,
            dispatches,
            ..
        } = self;
        ensure!(
            [32, 64].contains(&index_bits),
            "index_bits must be 32 or 64"
        );

        // The dispatches of a function all bind the same buffers; each kernel of a list has its own.
        let share_buffers = dispatches
            .array_windows()
            .all(|[one, next]| one.bindings == next.bindings);
        let kind = if share_buffers {
            Kind::Function
        } else {
            Kind::Kernels
        };

        let steps = dispatches
            .into_iter()
            .map(|dispatch| dispatch.into_dispatch(index_bits).map(Step::Dispatch));
        Ok(Program {
            kind,
            index_bits,
            subgroup_size,
            arguments,
            scratch,
            schedule: steps.collect::<Result<_>>()?,
            binary,
        })
    }
}

impl ReflectedDispatch {
    fn of(dispatch: &Dispatch, program: &Program) -> Result<Self> {
        let entry_point = program.binary.entry_point(&dispatch.entry)?;
        let placed = |(position, value): (usize, &PushConstant)| PlacedConstant {
            offset: abi::push_constant_offset(position, program.index_bits),
            value: value.clone(),
        };
        Ok(Self {
            entry: dispatch.entry.clone(),
            workgroups: dispatch.workgroups.clone(),
            workgroup_size: entry_point.workgroup_size,
            workgroup_bytes: entry_point.workgroup_bytes,
            bindings: dispatch.bindings.clone(),
            push_constant_buffer: dispatch.push_constant_buffer,
            push_constants: dispatch
                .push_constants
                .iter()
                .enumerate()
                .map(placed)
                .collect(),
        })
    }

    fn into_dispatch(self, index_bits: u32) -> Result<Dispatch> {
        let mut push_constants = Vec::new();
        for PlacedConstant { offset, value } in self.push_constants {
            let expected = abi::push_constant_offset(push_constants.len(), index_bits);
            ensure!(
                offset == expected,
                "the push constants have a gap or are out of order"
            );
            push_constants.push(value);
        }
        Ok(Dispatch {
            entry: self.entry,
            workgroups: self.workgroups,
            bindings: self.bindings,
            push_constant_buffer: self.push_constant_buffer,
            push_constants,
        })
    }
}
