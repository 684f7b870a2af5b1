//! The SPIR-V dialect's ABI attributes, types and serializer.

use super::{Attribute, Operation, Type};

pub use bridge::{EntryPointAbi, InterfaceAbi};

#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    struct Layout {
        members: Vec<usize>,
        offsets: Vec<u64>,
        stride: u32,
        is_struct: bool,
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
        unsafe fn layout_of(ty: usize) -> Layout;
        unsafe fn llvm_type_of(ty: usize, client_api: &str) -> usize;
        unsafe fn serialize(module: usize, with_locations: bool, words: &mut Vec<u32>) -> bool;
    }
}

/// What a pointer, an array or a struct holds.
pub struct Contents<'c> {
    /// One, unless this is a struct; none for another type.
    pub members: Vec<Type<'c>>,
    /// In bytes; none unless they are stated.
    pub offsets: Vec<u64>,
    pub stride: Option<u32>,
    pub is_struct: bool,
}

impl<'c> Type<'c> {
    pub fn contents(self) -> Contents<'c> {
        // SAFETY: the type is live, and the context owns its members.
        unsafe {
            let bridge::Layout { members, offsets, stride, is_struct } = bridge::layout_of(self.address());
            let members = members.into_iter().filter_map(|member| Self::from_address(member)).collect();
            Contents { members, offsets, stride: (stride != 0).then_some(stride), is_struct }
        }
    }

    /// What upstream's conversion to LLVM makes of a SPIR-V type, if it can.
    pub fn in_llvm(self, client_api: &str) -> Option<Self> {
        // SAFETY: the type is live; the context owns the result.
        unsafe { Self::from_address(bridge::llvm_type_of(self.address(), client_api)) }
    }
}

impl Attribute<'_> {
    pub(super) fn as_entry_point_abi(self) -> Option<EntryPointAbi> {
        let mut abi = EntryPointAbi::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_entry_point_abi(self.address(), &mut abi) }.then_some(abi)
    }

    pub(super) fn as_interface_abi(self) -> Option<InterfaceAbi> {
        let mut abi = InterfaceAbi::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_interface_abi(self.address(), &mut abi) }.then_some(abi)
    }
}

impl Operation<'_> {
    /// The binary of a `spirv.module`; none after a diagnostic.
    pub fn serialize(self, with_locations: bool) -> Option<Vec<u32>> {
        let mut words = Vec::new();
        // SAFETY: the op is live, and is only read.
        unsafe { bridge::serialize(self.address(), with_locations, &mut words) }.then_some(words)
    }
}
