//! The walk over a function's ops.

use super::Lowered;
use super::memref::Allocations;
use super::support::{Handler, advice_for_unknown};
use super::unit::Unit;
use crate::error::{Result, refuse};
use crate::limits;
use crate::mlir::{Attribute, Block, HandleMap, Operation, Region, Type, Value};
use crate::spirv::{Builder, Origin};
use crate::types::FastMath;
use crate::vectors::VectorOp;

use std::cell::{Cell, RefCell};

/// After so many ops of a block, their values that nothing needs any more are forgotten.
const STRETCH: usize = 1024;

/// The state of one function's lowering.
pub struct Lowering<'b, 'c> {
    pub unit: &'b Unit<'b, 'c>,
    pub b: &'b Builder<'b>,
    pub(super) values: RefCell<HandleMap<Value<'c>, Lowered<'b>>>,
    /// The values that MLIR's folder can be given.
    pub(super) constants: RefCell<HandleMap<Value<'c>, Attribute<'c>>>,
    pub(super) allocations: Allocations<'b, 'c>,
    /// The source op for each origin that the builder was given; the first is the function.
    pub(super) origins: RefCell<Vec<Origin<'c>>>,
    depth: Cell<usize>,
}

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn new(unit: &'b Unit<'b, 'c>, b: &'b Builder<'b>, function: Operation<'c>) -> Self {
        let mut origins = Vec::with_capacity(16);
        origins.push(function.into());
        Self {
            unit,
            b,
            values: RefCell::new(HandleMap::with_capacity_and_hasher(14, <_>::default())),
            constants: RefCell::default(),
            allocations: Allocations::default(),
            origins: RefCell::new(origins),
            depth: Cell::new(0),
        }
    }

    /// Lowers a region for these arguments, and returns what it yields.
    pub fn region(
        &self,
        region: Region<'c>,
        arguments: Vec<Lowered<'b>>,
        results: &[Type<'c>],
    ) -> Result<Vec<Lowered<'b>>> {
        let entry = region.entry().expect("a region with a body");
        let terminator = entry.terminator().expect("a terminator");
        if entry.next().is_some() || terminator.operand_count() != results.len() {
            return self.nested(|| self.branching_region(region, arguments, results));
        }
        self.block(entry, arguments)?;
        self.operands(terminator)
    }

    /// Lowers a block for these arguments, apart from its terminator, which it returns.
    pub fn block(&self, block: Block<'c>, arguments: impl IntoIterator<Item = Lowered<'b>>) -> Result<Operation<'c>> {
        let terminator = block.terminator().expect("a terminator");
        block.arguments().zip(arguments).for_each(|(argument, lowered)| self.bind(argument, lowered));
        self.nested(|| {
            let mut stretch_start = None;
            for (position, op) in block.operations().take_while(|&op| op != terminator).enumerate() {
                if position % STRETCH == 0
                    && let Some(start) = stretch_start.replace(op)
                {
                    self.forget_finished(start, op);
                }
                self.operation(op);
            }
            Ok(terminator)
        })
    }

    /// Bounds the recursion, and with it the stack and the nesting of the output.
    pub fn nested<R>(&self, lower: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.depth.get() >= limits::NESTING {
            refuse!("it is nested more than {} deep; move the inner code into a function", limits::NESTING);
        }
        self.depth.set(self.depth.get() + 1);
        let result = lower();
        self.depth.set(self.depth.get() - 1);
        result
    }

    /// Lowers one op. An error is recorded and the walk goes on, so that one run finds all.
    pub fn operation(&self, op: Operation<'c>) {
        let ops_so_far = self.origins.borrow().len() + 1;
        match self.as_origin(op, || self.dispatch(op)) {
            Ok(()) if !op.results().any(Value::is_used) => op.results().for_each(|unused| self.keep(unused)),
            Ok(()) => {}
            Err(error) => {
                self.unit.diagnostics.report(op, error);
                if self.origins.borrow().len() == ops_so_far {
                    self.look_for_blockers(op);
                }
            }
        }
    }

    /// Has the instructions that `lower` builds come from `op`.
    pub fn as_origin<R>(&self, op: Operation<'c>, lower: impl FnOnce() -> R) -> R {
        let outer = self.b.set_origin(self.origins.borrow().len() as u32);
        self.origins.borrow_mut().push(op.into());
        let result = lower();
        self.b.set_origin(outer);
        result
    }

    /// The op being lowered, unless it has lowered others.
    pub fn latest_op(&self) -> Operation<'c> {
        self.origins.borrow().last().expect("at least the function").op
    }

    fn dispatch(&self, op: Operation<'c>) -> Result<()> {
        let (handler, flags) = self.unit.handler(op);
        match handler {
            Handler::Elementwise(rule) => self.b.with_fast_math(flags, || self.elementwise(rule, op)),
            Handler::Vector(kind) => {
                let results = self.b.with_fast_math(flags | self.implied_flags(kind), || kind.lower(self, op))?;
                op.results().zip(results).for_each(|(result, vector)| self.bind(result, vector.into()));
                Ok(())
            }
            Handler::Custom(lower) => lower(self, op),
            Handler::Refused(reason) => refuse!("{reason}"),
            Handler::Structural => refuse!("it cannot stand inside a function; move it to the module"),
            Handler::Unknown => refuse!("it has no lowering; {}", advice_for_unknown(&op.name())),
        }
    }

    fn implied_flags(&self, kind: VectorOp) -> FastMath {
        match kind {
            // The CPU fixes no order for a contraction.
            VectorOp::Contract => FastMath::CONTRACT | FastMath::REASSOC,
            VectorOp::Reduction | VectorOp::MultiReduction => self.reduction_flags(),
            _ => FastMath::NONE,
        }
    }

    pub fn reduction_flags(&self) -> FastMath {
        if self.unit.options.fast_reductions {
            FastMath::NNAN | FastMath::NSZ | FastMath::REASSOC
        } else {
            FastMath::NONE
        }
    }

    /// Walks the inside of an op that failed before it got there.
    pub fn look_for_blockers(&self, op: Operation<'c>) {
        for block in op.regions().flat_map(Region::blocks).filter(|block| block.terminator().is_some()) {
            // Its only errors are limits, and the op has its error already.
            self.block(block, []).ok();
        }
    }
}
