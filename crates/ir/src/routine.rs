//! Long sequences that a module needs many times, such as an accurate sine, as functions of their own.
//!
//! Each use then costs the pass one instruction, and the driver inlines what it wants to.
//!
//! ```text
//! b.routine("sin", &[x], sequence)   =>   FunctionCall x @__spirvify_sin_1xf32_0
//! b.routine("sin", &[y], sequence)   =>   FunctionCall y @__spirvify_sin_1xf32_0
//! ```
//!
//! The name has the operands' types and the fast-math flags, for each choice of which the sequence is built once.

use crate::builder::{Builder, Val, Vals};
use crate::function::{Detail, Function};
use crate::module::{Callee, Routine, Types};
use crate::opcode::Op;
use crate::types::{Composite, Ty};

/// A sequence of up to this many instructions stays where it is used.
const LONGEST_INLINE: usize = 16;

impl Builder<'_> {
    /// What `sequence` computes. It must be pure, have no bundles at either end, and be the only one
    /// with this name.
    pub fn routine<'b>(
        &'b self,
        name: &'static str,
        operands: &[Val<'b>],
        sequence: impl for<'r> Fn(&[Val<'r>]) -> Vals<'r>,
    ) -> Vals<'b> {
        let key = (
            name,
            operands.iter().map(|operand| operand.ty()).collect(),
            self.fast_math(),
        );
        // The table is not borrowed while the sequence is built, since that may define routines too.
        let known = self.module.callees.borrow().get(&key).cloned();
        let callee = known.unwrap_or_else(|| {
            let callee = self.define_routine(name, &key.1, &sequence);
            self.module.callees.borrow_mut().insert(key, callee.clone());
            callee
        });

        // A short sequence is built in place, where its constant operands fold.
        let Some(Callee {
            symbol,
            result,
            members,
        }) = callee
        else {
            return sequence(operands);
        };
        let packed = self.pure(Op::FunctionCall, result, operands, Detail::Symbol(symbol));
        let member = |(position, &ty)| {
            if members.len() == 1 {
                packed
            } else {
                packed.member(position, ty)
            }
        };
        members.iter().enumerate().map(member).collect()
    }

    /// Builds the sequence as a function, and adds that to the module if it is long enough.
    fn define_routine(
        &self,
        name: &str,
        parameters: &[Ty],
        sequence: impl for<'r> Fn(&[Val<'r>]) -> Vals<'r>,
    ) -> Option<Callee> {
        let b = Builder::new(self.module);
        let arguments: Vals = parameters
            .iter()
            .map(|&ty| b.add_argument(Function::ENTRY, ty))
            .collect();
        let results = b.with_fast_math(self.fast_math(), || sequence(&arguments));

        // A function has one result, so several go into a struct.
        let members: Types = results.iter().map(|value| value.ty()).collect();
        let packed = match results[..] {
            [only] => only,
            _ => b.construct(
                self.module.ty(Composite::Struct(members.to_vec())),
                &results,
            ),
        };
        b.effect(Op::ReturnValue, Ty::Void, &[packed], Detail::None);
        let (result, function) = (packed.ty(), b.finish());
        if length(&function) <= LONGEST_INLINE {
            return None;
        }

        // The name tells what the routine is, so that equal ones from different batches can be merged.
        let types: Vec<_> = parameters
            .iter()
            .map(|ty| format!("{}x{}", ty.lanes(), ty.scalar()))
            .collect();
        let symbol = self.module.common_symbol(format!(
            "__spirvify_{name}_{}_{}",
            types.join("_"),
            self.fast_math().bits()
        ));
        self.module.routines.borrow_mut().push(Routine {
            symbol,
            function,
            result,
        });
        Some(Callee {
            symbol,
            result,
            members,
        })
    }
}

/// The instructions that compute something.
fn length(function: &Function) -> usize {
    let instructions = function.instructions.values().zip(function.liveness());
    instructions
        .filter(|(instruction, is_live)| {
            *is_live && !matches!(instruction.op, Op::Constant | Op::Argument)
        })
        .count()
}
