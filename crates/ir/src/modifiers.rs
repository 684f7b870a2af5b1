//! The enumerants and literals that some instructions take besides their operands.

use crate::types::Ty;
use cranelift_entity::entity_impl;
use spirv::{
    CooperativeMatrixLayout, CooperativeMatrixOperands, GroupOperation, MemoryAccess,
    MemorySemantics, Scope,
};

/// An entry of a module's table, which keeps instructions small.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ModifiersId(u32);
entity_impl!(ModifiersId);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Modifiers {
    /// For `Load` and `Store`. The alignment is in bytes, and goes with `MemoryAccess::ALIGNED`.
    Access {
        access: MemoryAccess,
        alignment: Option<u32>,
    },
    /// For the atomics. A compare-and-exchange that fails orders nothing.
    Atomic {
        scope: Scope,
        semantics: MemorySemantics,
    },
    /// For both barriers. A `ControlBarrier` waits for the same invocations whose memory it orders.
    Barrier {
        scope: Scope,
        semantics: MemorySemantics,
    },
    /// For the group instructions, of which the reductions have an operation.
    Group {
        scope: Scope,
        operation: Option<GroupOperation>,
    },
    /// For `MatrixLoad` and `MatrixStore`.
    MatrixAccess {
        layout: CooperativeMatrixLayout,
        access: Option<MemoryAccess>,
    },
    /// For `MatrixMulAdd`: which of its matrices are signed.
    MatrixSigns(CooperativeMatrixOperands),
    /// For `MatrixLength`.
    MatrixType(Ty),
    /// For the dot products whose operands are words of four bytes.
    PackedBytes,
}
