//! Which kind of [`Detail`] each op takes.

use crate::function::{Detail, Instruction};
use crate::modifiers::Modifiers;
use crate::module::Module;
use crate::opcode::{Class, Op};

pub(super) fn check_detail(module: &Module, instruction: &Instruction) -> Result<(), String> {
    use Op::*;
    let detail = instruction.detail;
    let is_none = detail == Detail::None;
    let modifiers = if let Detail::Modifiers(id) = detail {
        Some(module.modifiers(id))
    } else {
        None
    };
    let fits = match instruction.op {
        Constant | VectorShuffle => matches!(detail, Detail::Words(..)),
        CompositeExtract | CompositeInsert | ForeignResult => matches!(detail, Detail::Position(_)),
        AddressOf | FunctionCall => matches!(detail, Detail::Symbol(_)),
        Selection | Loop | Foreign => matches!(detail, Detail::Structure(_)),
        Branch => matches!(detail, Detail::Successors([first, second]) if first == second),
        BranchConditional => matches!(detail, Detail::Successors(_)),
        Load | Store => is_none || matches!(modifiers, Some(Modifiers::Access { .. })),
        ControlBarrier | MemoryBarrier => matches!(modifiers, Some(Modifiers::Barrier { .. })),
        SDot | UDot | SUDot => is_none || modifiers == Some(Modifiers::PackedBytes),
        MatrixLoad | MatrixStore => matches!(modifiers, Some(Modifiers::MatrixAccess { .. })),
        MatrixMulAdd => is_none || matches!(modifiers, Some(Modifiers::MatrixSigns(_))),
        MatrixLength => matches!(modifiers, Some(Modifiers::MatrixType(_))),
        FConvert | Dot => is_none || detail == Detail::Exact,
        op => match op.class() {
            Class::Float(_) => is_none || detail == Detail::Exact,
            Class::Atomic => matches!(modifiers, Some(Modifiers::Atomic { .. })),
            Class::GroupReduction => matches!(
                modifiers,
                Some(Modifiers::Group {
                    operation: Some(_),
                    ..
                })
            ),
            Class::GroupShuffle => matches!(
                modifiers,
                Some(Modifiers::Group {
                    operation: None,
                    ..
                })
            ),
            _ => is_none,
        },
    };
    if fits {
        Ok(())
    } else {
        Err(format!("the op cannot have the detail {detail:?}"))
    }
}
