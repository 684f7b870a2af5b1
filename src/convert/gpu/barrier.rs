//! Barriers.

use crate::convert::lowering::Lowering;
use spirv::{MemorySemantics, Scope};
use spirvify_emulate::memory::acquire_and_release;
use spirvify_ir::{Modifiers, Op, Ty};
use spirvify_target::Result;

impl Lowering<'_, '_> {
    pub(super) fn full_barrier(&self) -> Result<()> {
        let memory = MemorySemantics::WORKGROUP_MEMORY | self.b.flavor().global_semantics;
        self.barrier(Op::ControlBarrier, Scope::Workgroup, memory);
        Ok(())
    }

    /// `op` is `ControlBarrier`, which waits for the others, or `MemoryBarrier`, which only orders memory.
    pub(super) fn barrier(&self, op: Op, scope: Scope, memory: MemorySemantics) {
        let semantics = acquire_and_release(memory, self.b.target());
        self.b.effect(
            op,
            Ty::Void,
            &[],
            self.b
                .module
                .detail(Modifiers::Barrier { scope, semantics }),
        );
    }
}
