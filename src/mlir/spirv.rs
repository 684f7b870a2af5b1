//! The SPIR-V dialect's ABI attributes, availability tables and serializer.

use super::{Attribute, Operation};

pub use bridge::{Availability, EntryPointAbi, InterfaceAbi};

#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    /// What a module must declare to use something. One name of each list is enough.
    #[derive(Default)]
    struct Availability {
        /// The `x` of SPIR-V 1.x.
        minor_version: u32,
        capabilities: Vec<String>,
        extensions: Vec<String>,
    }

    #[derive(Default)]
    struct EntryPointAbi {
        /// Empty when it is not stated.
        workgroup_size: Vec<i32>,
        /// Zero when it is not stated.
        subgroup_size: i32,
    }

    #[derive(Default)]
    struct InterfaceAbi {
        set: u32,
        binding: u32,
        /// Stated for scalars only: a pointer has its own.
        storage_class: String,
    }

    unsafe extern "C++" {
        include!("Spirv.h");

        unsafe fn read_entry_point_abi(attribute: usize, abi: &mut EntryPointAbi) -> bool;
        unsafe fn read_interface_abi(attribute: usize, abi: &mut InterfaceAbi) -> bool;
        fn built_in_availability(name: &str) -> Availability;
        fn capability_availability(name: &str) -> Availability;
        unsafe fn serialize(module: usize, words: &mut Vec<u32>) -> bool;
    }
}

impl Availability {
    pub fn of_built_in(name: &str) -> Self {
        bridge::built_in_availability(name)
    }

    pub fn of_capability(name: &str) -> Self {
        bridge::capability_availability(name)
    }
}

impl Attribute<'_> {
    pub fn as_entry_point_abi(self) -> Option<EntryPointAbi> {
        let mut abi = EntryPointAbi::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_entry_point_abi(self.address(), &mut abi) }.then_some(abi)
    }

    pub fn as_interface_abi(self) -> Option<InterfaceAbi> {
        let mut abi = InterfaceAbi::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_interface_abi(self.address(), &mut abi) }.then_some(abi)
    }
}

impl Operation<'_> {
    /// The binary of a `spirv.module`; none after a diagnostic.
    pub fn serialize(self) -> Option<Vec<u32>> {
        let mut words = Vec::new();
        // SAFETY: the op is live, and is only read.
        unsafe { bridge::serialize(self.address(), &mut words) }.then_some(words)
    }
}
