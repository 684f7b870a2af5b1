//! What a module has besides functions.

use crate::types::Ty;
use cranelift_entity::entity_impl;
use spirv::{BuiltIn, Decoration};

/// The name of a function or of a global variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol(u32);
entity_impl!(Symbol);

/// A global variable.
#[derive(Clone, Debug)]
pub struct Global {
    pub pointer: Ty,
    /// Its descriptor set and binding.
    pub binding: Option<[u32; 2]>,
    pub built_in: Option<BuiltIn>,
    /// Those that take no operand, such as `Aliased`.
    pub decorations: Vec<Decoration>,
    /// The bits of each element of an array of scalars.
    pub initializer: Option<Vec<u64>>,
}

impl Global {
    pub fn new(pointer: Ty) -> Self {
        Self {
            pointer,
            binding: None,
            built_in: None,
            decorations: Vec::new(),
            initializer: None,
        }
    }
}
