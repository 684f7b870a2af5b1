//! The walk over a function's ops.

use super::lowered::Lowered;
use super::lowering::{Handler, Lowering};
use super::support::advice_for_unknown;
use crate::vectors::VectorOp;
use spirvify_ir::FastMath;
use spirvify_mlir::{Block, Operation, Region, Type, Value};
use spirvify_target::{Result, limits, refuse};

/// After so many ops of a block, their values that nothing needs any more are forgotten.
const STRETCH: usize = 1024;

/// The verifier lets any op end a block that it does not know.
fn terminator_of(block: Block<'_>) -> Result<Operation<'_>> {
    let Some(terminator) = block.terminator() else {
        let name = block
            .operations()
            .last()
            .map(Operation::name)
            .unwrap_or_default();
        refuse!(
            "a block ends in '{name}', which is not a known terminator; lower it to cf, scf or func first"
        );
    };
    Ok(terminator)
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// Lowers a region for these arguments, and returns what it yields.
    pub fn region(
        &self,
        region: Region<'c>,
        arguments: Vec<Lowered<'b>>,
        results: &[Type<'c>],
    ) -> Result<Vec<Lowered<'b>>> {
        let entry = region.entry().expect("a region with a body");
        for block in region.blocks() {
            terminator_of(block)?;
        }
        let terminator = terminator_of(entry)?;
        if entry.next().is_some() || terminator.operand_count() != results.len() {
            return self.nested(|| self.branching_region(region, arguments, results));
        }
        self.block(entry, arguments)?;
        self.operands(terminator)
    }

    /// Lowers a block for these arguments, apart from its terminator, which it returns.
    pub fn block(
        &self,
        block: Block<'c>,
        arguments: impl IntoIterator<Item = Lowered<'b>>,
    ) -> Result<Operation<'c>> {
        let terminator = terminator_of(block)?;
        block
            .arguments()
            .zip(arguments)
            .for_each(|(argument, lowered)| self.bind(argument, lowered));
        self.nested(|| {
            let mut stretch_start = None;
            for (position, op) in block
                .operations()
                .take_while(|&op| op != terminator)
                .enumerate()
            {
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
            refuse!(
                "it is nested more than {} deep; move the inner code into a function",
                limits::NESTING
            );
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
            Ok(()) if !op.results().any(Value::is_used) => {
                op.results().for_each(|unused| self.keep(unused))
            }
            Ok(()) => {}
            Err(error) => {
                self.batch.diagnostics.report(op, error);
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
        self.origins
            .borrow()
            .last()
            .expect("at least the function")
            .op
    }

    fn dispatch(&self, op: Operation<'c>) -> Result<()> {
        let (handler, mut flags) = self.handler(op);
        if self.batch.options.contract_floats {
            flags |= FastMath::CONTRACT;
        }
        match handler {
            Handler::Elementwise(rule) => {
                self.b.with_fast_math(flags, || self.elementwise(rule, op))
            }
            Handler::Vector(kind) => {
                let results = self
                    .b
                    .with_fast_math(flags | self.implied_flags(kind), || kind.lower(self, op))?;
                op.results()
                    .zip(results)
                    .for_each(|(result, vector)| self.bind(result, vector.into()));
                Ok(())
            }
            Handler::Custom(lower) => lower(self, op),
            Handler::Refused(reason) => refuse!("{reason}"),
            Handler::Structural => {
                refuse!("it cannot stand inside a function; move it to the module")
            }
            Handler::Unknown => refuse!("it has no lowering; {}", advice_for_unknown(&op.name())),
        }
    }

    /// What lowers this op, and the flags to lower it under.
    fn handler(&self, op: Operation<'c>) -> (Handler, FastMath) {
        let find = || {
            (
                Handler::named(&op.name(), self.batch.options),
                op.attribute("fastmath").is_some(),
            )
        };
        let (handler, has_flags) = *self
            .handlers
            .by_name
            .borrow_mut()
            .entry(op.op_name())
            .or_insert_with(find);
        let Some(flags) = has_flags.then(|| op.attribute("fastmath")).flatten() else {
            return (handler, FastMath::NONE);
        };
        let read = || FastMath::from_bits_truncate(flags.fast_math_bits());
        (
            handler,
            *self
                .handlers
                .fast_math
                .borrow_mut()
                .entry(flags)
                .or_insert_with(read),
        )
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
        if self.batch.options.fast_reductions {
            FastMath::NNAN | FastMath::NSZ | FastMath::REASSOC
        } else {
            FastMath::NONE
        }
    }

    /// Walks the inside of an op that failed before it got there.
    pub fn look_for_blockers(&self, op: Operation<'c>) {
        for block in op
            .regions()
            .flat_map(Region::blocks)
            .filter(|block| block.terminator().is_some())
        {
            // Its only errors are limits, and the op has its error already.
            self.block(block, []).ok();
        }
    }
}
