//! What the SPIR-V dialect says that its ops, types and enumerants need.

use super::{Operation, Type};

pub use bridge::Availability;

#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    /// What a module must declare to use something. One name of each list is enough.
    #[derive(Default, Clone, PartialEq, Eq, Hash)]
    struct Availability {
        /// The `x` of the first SPIR-V 1.x that has it.
        minor_version: u32,
        /// That of the last; zero when none is stated.
        last_minor_version: u32,
        capabilities: Vec<String>,
        extensions: Vec<String>,
    }

    unsafe extern "C++" {
        include!("Availability.h");

        unsafe fn op_availability(op: usize) -> Vec<Availability>;
        unsafe fn type_availability(ty: usize) -> Vec<Availability>;
        fn built_in_availability(name: &str) -> Availability;
        fn capability_availability(name: &str) -> Availability;
        fn decoration_availability(name: &str) -> Availability;
        fn is_feature(name: &str) -> bool;
        fn implied_capabilities(name: &str) -> Vec<String>;
        fn implied_extensions(minor_version: u32) -> Vec<String>;
    }
}

/// An unknown name needs nothing.
impl Availability {
    pub fn of_built_in(name: &str) -> Self {
        bridge::built_in_availability(name)
    }

    pub fn of_capability(name: &str) -> Self {
        bridge::capability_availability(name)
    }

    pub fn of_decoration(name: &str) -> Self {
        bridge::decoration_availability(name)
    }

    /// Whether this names a capability or an extension.
    pub fn is_feature(name: &str) -> bool {
        bridge::is_feature(name)
    }

    pub fn capabilities_implied_by(capability: &str) -> Vec<String> {
        bridge::implied_capabilities(capability)
    }

    /// The extensions that have become a part of SPIR-V 1.x.
    pub fn extensions_included_in(minor_version: u32) -> Vec<String> {
        bridge::implied_extensions(minor_version)
    }
}

impl Operation<'_> {
    /// All of these must be met. The op's types are not counted.
    pub fn availability(self) -> Vec<Availability> {
        // SAFETY: the op is live, and is only read.
        unsafe { bridge::op_availability(self.address()) }
    }
}

impl Type<'_> {
    /// All of these must be met.
    pub fn availability(self) -> Vec<Availability> {
        // SAFETY: the type is live.
        unsafe { bridge::type_availability(self.address()) }
    }
}
