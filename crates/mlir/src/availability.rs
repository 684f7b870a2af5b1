//! What the SPIR-V dialect says that its ops, types and enumerants need.

use crate::handles::{Operation, Type};
use spirv::{BuiltIn, Capability, Decoration};
use spirvify_target::Version;

#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    /// The numbers are those of the specification, and a `last_minor_version` of zero says nothing.
    struct RawAvailability {
        minor_version: u32,
        last_minor_version: u32,
        capabilities: Vec<u32>,
        extensions: Vec<String>,
    }

    unsafe extern "C++" {
        include!("Availability.h");

        unsafe fn op_availability(op: usize) -> Vec<RawAvailability>;
        unsafe fn type_availability(ty: usize) -> Vec<RawAvailability>;
        fn built_in_availability(number: u32) -> RawAvailability;
        fn capability_availability(number: u32) -> RawAvailability;
        fn decoration_availability(number: u32) -> RawAvailability;
        fn capability_name(number: u32) -> String;
    }
}

/// What a module must declare to use something. One entry of each list is enough.
#[derive(Default, Clone, PartialEq, Eq, Hash)]
pub struct Availability {
    /// The first that has it.
    pub version: Version,
    pub last_version: Option<Version>,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
}

impl From<bridge::RawAvailability> for Availability {
    fn from(raw: bridge::RawAvailability) -> Self {
        Self {
            version: Version {
                minor: raw.minor_version,
            },
            last_version: (raw.last_minor_version != 0).then_some(Version {
                minor: raw.last_minor_version,
            }),
            capabilities: raw
                .capabilities
                .into_iter()
                .filter_map(Capability::from_u32)
                .collect(),
            extensions: raw.extensions,
        }
    }
}

/// What the dialect does not know needs nothing.
impl Availability {
    pub fn of_built_in(built_in: BuiltIn) -> Self {
        bridge::built_in_availability(built_in as u32).into()
    }

    pub fn of_capability(capability: Capability) -> Self {
        bridge::capability_availability(capability as u32).into()
    }

    pub fn of_decoration(decoration: Decoration) -> Self {
        bridge::decoration_availability(decoration as u32).into()
    }
}

/// The dialect's name for a capability, of which some have several. It is empty if the dialect has none.
pub fn capability_name(capability: Capability) -> String {
    bridge::capability_name(capability as u32)
}

impl Operation<'_> {
    /// All of these must be met. The op's types are not counted.
    pub fn availability(self) -> Vec<Availability> {
        // SAFETY: the op is live, and is only read.
        unsafe { bridge::op_availability(self.address()) }
            .into_iter()
            .map(Into::into)
            .collect()
    }
}

impl Type<'_> {
    /// All of these must be met.
    pub fn availability(self) -> Vec<Availability> {
        // SAFETY: the type is live.
        unsafe { bridge::type_availability(self.address()) }
            .into_iter()
            .map(Into::into)
            .collect()
    }
}
