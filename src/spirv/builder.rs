//! Adding instructions to a function.

use super::constant::ConstantKey;
use super::function::{Block, Id, Instruction};
use super::{BlockId, Detail, Function, Module, Op, Scalar, Symbol, Ty};
use crate::limits;
use crate::target::Target;
use crate::types::FastMath;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::Any;
use std::cell::{Cell, Ref, RefCell};
use std::ops::RangeInclusive;
use std::panic::{self, AssertUnwindSafe};

/// Methods take `&self`, so that expressions nest: `(x * y + 1).min(z)`.
pub struct Builder<'m> {
    pub module: &'m Module<'m>,
    pub(super) function: RefCell<Function>,
    pub(super) block: Cell<BlockId>,
    pub(super) constants: RefCell<FxHashMap<ConstantKey, Id>>,
    /// Those whose lanes are all the same, which are most.
    pub(super) uniform_constants: RefCell<FxHashMap<(Ty, u64), Id>>,
    pub(super) known_ranges: RefCell<FxHashMap<Id, RangeInclusive<i64>>>,
    /// Pure instructions that may be used again, with the blocks that they are in.
    shared: RefCell<FxHashMap<SharedKey, (Id, BlockId)>>,
    pub(super) sharing: Cell<bool>,
    fast_math: Cell<FastMath>,
    origin: Cell<u32>,
}

struct Full;

#[derive(PartialEq, Eq, Hash)]
struct SharedKey(Op, Ty, Detail, Option<Id>, Option<Id>);

/// A value in the function being built.
#[derive(Clone, Copy)]
pub struct Val<'b> {
    pub b: &'b Builder<'b>,
    pub(super) id: Id,
    /// Copies of the instruction's, because nearly every step asks for them.
    op: Op,
    ty: Ty,
}

pub type Vals<'b> = SmallVec<[Val<'b>; 4]>;

impl PartialEq for Val<'_> {
    /// Identity. The instruction that compares is [`Val::equals`].
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let entry = Block { open: true, ..Block::default() };
        // Small enough for the allocator's fastest path, and enough for a small function.
        let (instructions, operands) = (Vec::with_capacity(24), Vec::with_capacity(64));
        Self {
            module,
            function: RefCell::new(Function { blocks: vec![entry], instructions, operands, ..Function::default() }),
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
        function.block_mut(Function::ENTRY).instructions.reserve(instructions);
    }

    pub fn function(&self) -> Ref<'_, Function> {
        self.function.borrow()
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
            if cause.is::<Full>() { self.origin.get() } else { panic::resume_unwind(cause) }
        };
        panic::catch_unwind(AssertUnwindSafe(build)).map_err(stopped)
    }

    /// Gives up the effects of all that was built since `size`.
    pub fn abandon_since(&self, size: usize) {
        for instruction in &mut self.function.borrow_mut().instructions[size..] {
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
        let key = SharedKey(op, ty, detail, operands.first().map(|v| v.id), operands.get(1).map(|v| v.id));
        self.remembered(key, || self.append(self.detached(op, ty, operands, detail)))
    }

    /// The result of `make`, or of an earlier call with the same `op`, `ty` and `operand`.
    pub(super) fn once<'b>(&'b self, op: Op, ty: Ty, operand: Val<'_>, make: impl FnOnce() -> Val<'b>) -> Val<'b> {
        self.remembered(SharedKey(op, ty, Detail::None, Some(operand.id), None), make)
    }

    fn remembered<'b>(&'b self, key: SharedKey, make: impl FnOnce() -> Val<'b>) -> Val<'b> {
        if let Some(&(id, block)) = self.shared.borrow().get(&key)
            && self.function().block(block).open
        {
            return self.val(id);
        }
        let value = make();
        self.shared.borrow_mut().insert(key, (value.id, self.block.get()));
        value
    }

    /// One value that stands for several: the limbs of an integer, or the parts of a complex number.
    pub fn bundle(&self, parts: &[Val<'_>]) -> Val<'_> {
        self.detached(Op::Bundle, Ty::Void, parts, Detail::None)
    }

    pub fn address_of(&self, global: Symbol) -> Val<'_> {
        self.shared(Op::AddressOf, self.module.global_type(global), &[], Detail::Symbol(global))
    }

    pub fn add_argument(&self, block: BlockId, ty: Ty) -> Val<'_> {
        let argument = self.detached(Op::Argument, ty, &[], Detail::None);
        self.function.borrow_mut().block_mut(block).arguments.push(argument.id);
        argument
    }

    pub fn parameters(&self) -> Vals<'_> {
        self.function().block(Function::ENTRY).arguments.iter().map(|&id| self.val(id)).collect()
    }

    /// Turns a pointer parameter into the address of a global variable of the same type.
    pub fn replace_parameter(&self, parameter: Val<'_>, global: Symbol) {
        let mut function = self.function.borrow_mut();
        function.block_mut(Function::ENTRY).arguments.retain(|id| *id != parameter.id);
        function.prologue.push(parameter.id);
        let instruction = &mut function.instructions[parameter.id.0 as usize];
        (instruction.op, instruction.detail) = (Op::AddressOf, Detail::Symbol(global));
    }

    pub(super) fn take_id(&self) {
        if self.module.size.replace(self.module.size.get() + 1) >= limits::INSTRUCTIONS {
            panic::resume_unwind(Box::new(Full));
        }
    }

    /// Makes an instruction that is not in any block yet.
    pub(super) fn detached(&self, op: Op, ty: Ty, operands: &[Val<'_>], detail: Detail) -> Val<'_> {
        self.take_id();
        let mut function = self.function.borrow_mut();
        let (first_operand, operand_count) = (function.operands.len() as u32, operands.len() as u32);
        function.operands.extend(operands.iter().map(|operand| operand.id));
        let origin = self.origin.get();
        function.instructions.push(Instruction { op, keep: false, ty, first_operand, operand_count, detail, origin });
        Val { b: self, id: Id(function.instructions.len() as u32 - 1), op, ty }
    }

    pub(super) fn append<'b>(&self, value: Val<'b>) -> Val<'b> {
        self.function.borrow_mut().block_mut(self.block.get()).instructions.push(value.id);
        value
    }

    pub(super) fn val(&self, id: Id) -> Val<'_> {
        let Instruction { op, ty, .. } = *self.function().get(id);
        Val { b: self, id, op, ty }
    }
}

fn with_flag<T, R>(flag: &Cell<T>, value: T, build: impl FnOnce() -> R) -> R {
    let before = flag.replace(value);
    let result = build();
    flag.set(before);
    result
}

impl<'b> Val<'b> {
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
        if self.is_bundle() { self.operand(0).ty.lanes() } else { self.ty.lanes() }
    }

    pub fn operand(self, position: usize) -> Self {
        let function = self.b.function();
        self.b.val(function.operands_of(function.get(self.id))[position])
    }

    /// The operands of the instruction; for a bundle, its parts.
    pub fn operands(self) -> Vals<'b> {
        let function = self.b.function();
        function.operands_of(function.get(self.id)).iter().map(|&id| self.b.val(id)).collect()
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
        if self.is_bundle() { self.operands() } else { smallvec::smallvec![self] }
    }

    /// Has the value emitted even if nothing uses it.
    pub fn keep(self) {
        self.b.function.borrow_mut().instructions[self.id.0 as usize].keep = true;
    }
}
