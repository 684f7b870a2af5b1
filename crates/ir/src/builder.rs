//! Adding instructions to a function.
//!
//! ```text
//! let unused = x * 3;            %2 = IAdd %x, %1      (%1 is the constant 1)
//! let sum = x + 1;          =>   Store %pointer, %2
//! pointer.store(sum + 0);
//! ```
//!
//! The product stays in the table but is not live, and the second sum is folded.

use crate::fast_math::FastMath;
use crate::function::{Block, BlockId, Detail, Function, InstId, Instruction};
use crate::global::Symbol;
use crate::module::Module;
use crate::opcode::Op;
use crate::types::Ty;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirvify_target::{Flavor, Scalar, Target, limits};
use std::any::Any;
use std::cell::{Cell, Ref, RefCell};
use std::ops::RangeInclusive;
use std::panic::{self, AssertUnwindSafe};

/// Methods take `&self`, so that expressions nest: `(x * y + 1).min(z)`.
pub struct Builder<'m> {
    pub module: &'m Module<'m>,
    pub(crate) function: RefCell<Function>,
    pub(crate) block: Cell<BlockId>,
    pub(crate) constants: RefCell<FxHashMap<ConstantKey, InstId>>,
    /// Those whose lanes are all the same, which are most.
    pub(crate) uniform_constants: RefCell<FxHashMap<(Ty, u64), InstId>>,
    pub(crate) known_ranges: RefCell<FxHashMap<InstId, RangeInclusive<i64>>>,
    /// Pure instructions that may be used again, with the blocks that they are in.
    shared: RefCell<FxHashMap<SharedKey, (InstId, BlockId)>>,
    pub(crate) sharing: Cell<bool>,
    fast_math: Cell<FastMath>,
    origin: Cell<u32>,
}

/// What unwinds when the module outgrows its limit.
struct Full;

/// The bits of each lane of a constant.
pub type Lanes = SmallVec<u64, 4>;

/// A type and its lanes' bits. No lanes stands for an undefined value.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ConstantKey(pub Ty, pub Lanes);

#[derive(PartialEq, Eq, Hash)]
struct SharedKey(Op, Ty, Detail, Option<InstId>, Option<InstId>);

/// A value in the function being built.
#[derive(Clone, Copy)]
pub struct Val<'b> {
    pub b: &'b Builder<'b>,
    pub(crate) id: InstId,
    /// Copies of the instruction's, because nearly every step asks for them.
    op: Op,
    ty: Ty,
}

pub type Vals<'b> = SmallVec<Val<'b>, 4>;

impl PartialEq for Val<'_> {
    /// Identity. The instruction that compares is [`Val::equals`].
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let mut function = Function::default();
        function.blocks = [Block {
            open: true,
            ..Block::default()
        }]
        .into_iter()
        .collect();
        // Small enough for the allocator's fastest path, and enough for a small function.
        function.instructions.reserve_exact(24);
        function.operands.reserve_exact(64);
        Self {
            module,
            function: RefCell::new(function),
            block: Cell::new(Function::ENTRY),
            constants: RefCell::default(),
            uniform_constants: RefCell::default(),
            known_ranges: RefCell::default(),
            shared: RefCell::default(),
            sharing: Cell::new(false),
            fast_math: Cell::new(FastMath::NONE),
            origin: Cell::new(0),
        }
    }

    pub fn reserve(&self, instructions: usize) {
        let mut function = self.function.borrow_mut();
        function.instructions.reserve(instructions);
        function.operands.reserve(2 * instructions);
        function
            .block_mut(Function::ENTRY)
            .instructions
            .reserve(instructions);
    }

    pub fn function(&self) -> Ref<'_, Function> {
        self.function.borrow()
    }

    /// Takes the function out. The builder and its values must not be used afterwards.
    pub fn finish(&self) -> Function {
        self.function.take()
    }

    pub fn flavor(&self) -> &'static Flavor {
        self.target().flavor()
    }

    pub fn target(&self) -> &'m Target {
        &self.module.target
    }

    /// Says which source op the next instructions come from, and returns the one before.
    pub fn set_origin(&self, origin: u32) -> u32 {
        self.origin.replace(origin)
    }

    /// How many instructions there are; also a point for [`Self::abandon_since`].
    pub fn size(&self) -> usize {
        self.function().instructions.len()
    }

    /// Runs `build`. If the module outgrows its limit, the error is the origin at which it did.
    ///
    /// That unwinds, so that no other method of the builder needs to return a result.
    pub fn within_limit<R>(&self, build: impl FnOnce() -> R) -> Result<R, u32> {
        let stopped = |cause: Box<dyn Any + Send>| {
            if cause.is::<Full>() {
                self.origin.get()
            } else {
                panic::resume_unwind(cause)
            }
        };
        panic::catch_unwind(AssertUnwindSafe(build)).map_err(stopped)
    }

    /// Gives up the effects of all that was built since `size`.
    pub fn abandon_since(&self, size: usize) {
        for instruction in self
            .function
            .borrow_mut()
            .instructions
            .values_mut()
            .skip(size)
        {
            instruction.keep = false;
        }
    }

    /// Runs `build` with repeated pure instructions made only once.
    pub fn sharing<R>(&self, build: impl FnOnce() -> R) -> R {
        with_flag(&self.sharing, true, build)
    }

    /// What the float operations being built may assume.
    pub fn fast_math(&self) -> FastMath {
        self.fast_math.get()
    }

    pub fn with_fast_math<R>(&self, flags: FastMath, build: impl FnOnce() -> R) -> R {
        with_flag(&self.fast_math, flags, build)
    }

    /// An instruction without side effects: it is dropped unless it is used.
    pub fn pure(&self, op: Op, ty: Ty, operands: &[Val<'_>], detail: Detail) -> Val<'_> {
        if self.sharing.get() && operands.len() <= 2 && op != Op::Load {
            return self.shared(op, ty, operands, detail);
        }
        self.append(self.detached(op, ty, operands, detail))
    }

    pub fn effect(&self, op: Op, ty: Ty, operands: &[Val<'_>], detail: Detail) -> Val<'_> {
        let value = self.append(self.detached(op, ty, operands, detail));
        value.keep();
        value
    }

    /// Like [`Self::pure`], but reuses an equal instruction that dominates this point.
    pub fn shared(&self, op: Op, ty: Ty, operands: &[Val<'_>], detail: Detail) -> Val<'_> {
        assert!(operands.len() <= 2);
        let key = SharedKey(
            op,
            ty,
            detail,
            operands.first().map(|v| v.id),
            operands.get(1).map(|v| v.id),
        );
        self.remembered(key, || self.append(self.detached(op, ty, operands, detail)))
    }

    /// The result of `make`, or of an earlier call with the same `op`, `ty` and `operand`.
    pub(crate) fn once<'b>(
        &'b self,
        op: Op,
        ty: Ty,
        operand: Val<'_>,
        make: impl FnOnce() -> Val<'b>,
    ) -> Val<'b> {
        self.remembered(
            SharedKey(op, ty, Detail::None, Some(operand.id), None),
            make,
        )
    }

    /// An earlier value can be used while its block is open: the current block is then that one, or nested in it.
    fn remembered<'b>(&'b self, key: SharedKey, make: impl FnOnce() -> Val<'b>) -> Val<'b> {
        if let Some(&(id, block)) = self.shared.borrow().get(&key)
            && self.function().block(block).open
        {
            return self.val(id);
        }
        let value = make();
        self.shared
            .borrow_mut()
            .insert(key, (value.id, self.block.get()));
        value
    }

    /// One value that stands for several: the limbs of an integer, or the parts of a complex number.
    pub fn bundle(&self, parts: &[Val<'_>]) -> Val<'_> {
        self.detached(Op::Bundle, Ty::Void, parts, Detail::None)
    }

    pub fn address_of(&self, global: Symbol) -> Val<'_> {
        let pointer = self.module.global(global).pointer;
        self.shared(Op::AddressOf, pointer, &[], Detail::Symbol(global))
    }

    pub fn add_argument(&self, block: BlockId, ty: Ty) -> Val<'_> {
        let argument = self.detached(Op::Argument, ty, &[], Detail::None);
        self.function
            .borrow_mut()
            .block_mut(block)
            .arguments
            .push(argument.id);
        argument
    }

    pub fn parameters(&self) -> Vals<'_> {
        self.function()
            .block(Function::ENTRY)
            .arguments
            .iter()
            .map(|&id| self.val(id))
            .collect()
    }

    /// Turns a pointer parameter into the address of a global variable of the same type.
    pub fn replace_parameter(&self, parameter: Val<'_>, global: Symbol) {
        let mut function = self.function.borrow_mut();
        function
            .block_mut(Function::ENTRY)
            .arguments
            .retain(|id| *id != parameter.id);
        function.prologue.push(parameter.id);
        let instruction = &mut function.instructions[parameter.id];
        (instruction.op, instruction.detail) = (Op::AddressOf, Detail::Symbol(global));
    }

    /// Counts one more instruction or block against the module's limit: see [`Self::within_limit`].
    pub(crate) fn take_id(&self) {
        if self.module.size.replace(self.module.size.get() + 1) >= limits::INSTRUCTIONS {
            panic::resume_unwind(Box::new(Full));
        }
    }

    /// Makes an instruction that is not in any block yet.
    pub(crate) fn detached(&self, op: Op, ty: Ty, operands: &[Val<'_>], detail: Detail) -> Val<'_> {
        self.take_id();
        let mut function = self.function.borrow_mut();
        let (first_operand, operand_count) =
            (function.operands.len() as u32, operands.len() as u32);
        function
            .operands
            .extend(operands.iter().map(|operand| operand.id));
        let origin = self.origin.get();
        let instruction = Instruction {
            op,
            keep: false,
            ty,
            first_operand,
            operand_count,
            detail,
            origin,
        };
        Val {
            b: self,
            id: function.instructions.push(instruction),
            op,
            ty,
        }
    }

    pub(crate) fn append<'b>(&self, value: Val<'b>) -> Val<'b> {
        self.function
            .borrow_mut()
            .block_mut(self.block.get())
            .instructions
            .push(value.id);
        value
    }

    pub(crate) fn val(&self, id: InstId) -> Val<'_> {
        let Instruction { op, ty, .. } = *self.function().get(id);
        Val {
            b: self,
            id,
            op,
            ty,
        }
    }
}

fn with_flag<T, R>(flag: &Cell<T>, value: T, build: impl FnOnce() -> R) -> R {
    let before = flag.replace(value);
    let result = build();
    flag.set(before);
    result
}

impl<'b> Val<'b> {
    pub fn id(self) -> InstId {
        self.id
    }

    pub fn op(self) -> Op {
        self.op
    }

    pub fn ty(self) -> Ty {
        self.ty
    }

    pub fn scalar(self) -> Scalar {
        self.ty().scalar()
    }

    pub fn lanes(self) -> usize {
        if self.is_bundle() {
            self.operand(0).ty.lanes()
        } else {
            self.ty.lanes()
        }
    }

    pub fn operand(self, position: usize) -> Self {
        let function = self.b.function();
        self.b
            .val(function.operands_of(function.get(self.id))[position])
    }

    /// The operands of the instruction; for a bundle, its parts.
    pub fn operands(self) -> Vals<'b> {
        let function = self.b.function();
        function
            .operands_of(function.get(self.id))
            .iter()
            .map(|&id| self.b.val(id))
            .collect()
    }

    /// Whether the driver must compute this float exactly as written.
    pub fn is_exact(self) -> bool {
        self.b.function().get(self.id).detail == Detail::Exact
    }

    pub fn is_bundle(self) -> bool {
        self.op() == Op::Bundle
    }

    /// The parts of a bundle, or else the value itself.
    pub fn parts(self) -> Vals<'b> {
        if self.is_bundle() {
            self.operands()
        } else {
            [self].into()
        }
    }

    /// Has the value emitted even if nothing uses it.
    pub fn keep(self) {
        self.b.function.borrow_mut().instructions[self.id].keep = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interpret;
    use crate::testing::{build, module};

    #[test]
    fn an_instruction_is_shared_only_where_it_dominates() {
        build(&module("base"), &[Ty::I32, Ty::BOOL], |b, x| {
            let scaled = |factor: i32| b.sharing(|| x[0] * factor);
            let (outer, mut in_then) = (scaled(3), None);
            assert!(x[0] * 3 != outer, "sharing is asked for");
            b.when(x[1], || {
                assert!(scaled(3) == outer);
                in_then = Some(scaled(5));
                assert!(in_then == Some(scaled(5)));
            });
            b.when(!x[1], || assert!(in_then != Some(scaled(5))));
            assert!(in_then != Some(scaled(5)));
            outer
        });
    }

    /// Adds products of `x` to a variable, under conditions on its bits and in loops.
    fn random_code<'b>(random: &mut fastrand::Rng, x: Val<'b>, sum: Val<'b>, depth: u32) {
        for _ in 0..3 {
            let condition = (x & (1 << random.u32(..4))).differs(0);
            match random.u8(..if depth == 0 { 1 } else { 3 }) {
                0 => _ = sum.store(sum.load(Ty::I32) * 3 + x * random.i32(2..5)),
                1 => {
                    x.b.when(condition, || random_code(random, x, sum, depth - 1))
                }
                _ => {
                    x.b.repeat(x & 1, &[], |_, none| {
                        random_code(random, x, sum, depth - 1);
                        none.into()
                    });
                }
            }
        }
    }

    #[test]
    fn sharing_changes_no_result() {
        let (module, mut saved) = (module("base"), 0);
        for seed in 0..100 {
            let [plain, shared] = [false, true].map(|shares| {
                build(&module, &[Ty::I32], |b, x| {
                    let sum = b.allocate(Ty::I32);
                    sum.store(x[0]);
                    with_flag(&b.sharing, shares, || {
                        random_code(&mut fastrand::Rng::with_seed(seed), x[0], sum, 3)
                    });
                    sum.load(Ty::I32)
                })
            });
            saved += plain.instruction_count() - shared.instruction_count();
            for x in 0..16 {
                assert_eq!(
                    interpret(&module, &shared, &[x]),
                    Ok(interpret(&module, &plain, &[x]).unwrap()),
                    "{seed}"
                );
            }
        }
        assert!(saved > 100);
    }
}
