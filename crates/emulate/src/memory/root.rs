//! The arrays that views point into.
//!
//! ```text
//! cell i of a storage buffer       =>   AccessChain buffer, 0, i
//! cell i of a uniform buffer       =>   AccessChain buffer, 0, i >> 2, i & 3
//! cell i behind OpenCL's pointer   =>   PtrAccessChain pointer, i
//! ```

use super::storage::Storage;
use smallvec::SmallVec;
use spirv::{Decoration, MemoryAccess};
use spirvify_ir::{
    Builder, Detail, Global, Modifiers, Op, StorageClass, StorageClassFacts, Symbol, Ty, Val, Vals,
};
use std::cell::Cell;
use std::rc::Rc;

/// Where the pointer to an array comes from.
#[derive(Clone, Copy)]
pub enum Place<'b> {
    /// A parameter or a variable of this function.
    Pointer(Val<'b>),
    Global(Symbol),
    /// A kernel's parameter, with its descriptor set and binding.
    Binding(Val<'b>, [u32; 2]),
}

/// One SPIR-V array: a buffer, an allocation or a global.
pub struct Root<'b> {
    pub storage: Storage,
    place: Cell<Place<'b>>,
}

pub type Roots<'b> = SmallVec<Rc<Root<'b>>, 1>;

impl<'b> Root<'b> {
    pub fn new(storage: Storage, place: Place<'b>) -> Rc<Self> {
        Rc::new(Self {
            storage,
            place: Cell::new(place),
        })
    }

    pub fn place(&self) -> Place<'b> {
        self.place.get()
    }

    /// Where another function finds this array. Logical addressing cannot pass a pointer to a kernel's
    /// buffer, so that becomes a global variable.
    pub fn place_for_callee(&self) -> Place<'b> {
        if let Place::Binding(parameter, [set, binding]) = self.place() {
            let variable = Global {
                binding: Some([set, binding]),
                // A caller may pass one buffer twice.
                decorations: Vec::from_iter(
                    (self.storage.class == StorageClass::StorageBuffer)
                        .then_some(Decoration::Aliased),
                ),
                ..Global::new(parameter.ty())
            };
            let global = parameter
                .b
                .module
                .add_global(&format!("binding_{binding}"), variable);
            parameter.b.replace_parameter(parameter, global);
            self.place.set(Place::Global(global));
        }
        self.place()
    }

    pub fn pointer(&self, b: &'b Builder) -> Val<'b> {
        match self.place() {
            Place::Pointer(pointer) | Place::Binding(pointer, _) => pointer,
            Place::Global(symbol) => b.address_of(symbol),
        }
    }

    /// A cell, or one lane of it.
    pub(super) fn cell(&self, index: Val<'b>, lane: Option<Val<'b>>) -> CellPointer<'b> {
        let (b, storage) = (index.b, self.storage);
        let mut operands: Vals = [self.pointer(b)].into();
        if storage.is_wrapped(b.target()) {
            operands.push(b.integer(Ty::I32, 0));
        }
        if storage.groups_cells() {
            operands.extend([index >> 2, index & 3]);
        } else {
            operands.push(index);
            operands.extend(lane);
        }
        let ty = if lane.is_some() {
            storage.cell_type().with_lanes(1)
        } else {
            storage.cell_type()
        };
        let op = if storage.is_bare_pointer(b.target()) {
            Op::PtrAccessChain
        } else {
            Op::AccessChain
        };
        let pointer = b.pure(
            op,
            b.module.pointer(ty, storage.class),
            &operands,
            Detail::None,
        );
        CellPointer {
            pointer,
            ty,
            class: storage.class,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct CellPointer<'b> {
    pub pointer: Val<'b>,
    pub ty: Ty,
    pub class: StorageClass,
}

impl<'b> CellPointer<'b> {
    pub fn load(self) -> Val<'b> {
        self.pointer
            .b
            .pure(Op::Load, self.ty, &[self.pointer], self.access())
    }

    pub fn store(self, value: Val<'b>) {
        self.pointer
            .b
            .effect(Op::Store, Ty::Void, &[self.pointer, value], self.access());
    }

    /// An access through a physical address must state its alignment. In the Vulkan memory model, barriers order
    /// only the accesses that say that others may see them.
    fn access(self) -> Detail {
        let module = self.pointer.b.module;
        let (mut access, mut alignment) = (MemoryAccess::empty(), None);
        if self.class == StorageClass::PhysicalStorageBuffer {
            access |= MemoryAccess::ALIGNED;
            alignment = Some(self.ty.scalar().width() / 8);
        }
        if module.target.has_vulkan_memory_model && !self.class.is_private() {
            access |= MemoryAccess::NON_PRIVATE_POINTER;
        }
        if access.is_empty() {
            Detail::None
        } else {
            module.detail(Modifiers::Access { access, alignment })
        }
    }
}
