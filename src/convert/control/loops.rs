//! Sequential loops. What a loop carries goes round as block arguments, and comes out through variables.
//!
//! ```text
//! %r = scf.for %i = %a to %b step %s        spirv.mlir.loop {
//!     iter_args(%x = %init) {          ->     ^header(%i, %x): branch on %i < %b to ^body or ^merge
//!   scf.yield %y                              ^body: ...; spirv.Branch ^header(%i + %s, %y)
//! }                                           ^merge: spirv.mlir.merge }
//! ```

use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use crate::convert::parts::{PartLayout, StackSlots, rebuild_all, widen_all};
use crate::convert::values::result_types;
use spirvify_emulate::numbers::{Extension, IntPredicate, Num};
use spirvify_ir::{Op, Val, Vals};
use spirvify_mlir::{Operation, Type, Value};
use spirvify_target::Result;
use std::cell::RefCell;

#[derive(Clone, Copy)]
pub struct Bounds<'b> {
    lower: Num<'b>,
    upper: Num<'b>,
    step: Num<'b>,
    is_unsigned: bool,
}

impl<'b> Bounds<'b> {
    pub fn of_indices(lower: Val<'b>, upper: Val<'b>, step: Val<'b>) -> Self {
        Self {
            lower: lower.into(),
            upper: upper.into(),
            step: step.into(),
            is_unsigned: false,
        }
    }

    pub fn of_each(lower: &[Val<'b>], upper: &[Val<'b>], steps: &[Val<'b>]) -> Vec<Self> {
        (0..steps.len())
            .map(|dimension| Self::of_indices(lower[dimension], upper[dimension], steps[dimension]))
            .collect()
    }

    fn holds_for(self, counter: Num<'b>) -> Val<'b> {
        counter.compare(
            if self.is_unsigned {
                IntPredicate::Ult
            } else {
                IntPredicate::Slt
            },
            self.upper,
        )
    }

    /// Tells the builder what the counter is within the body.
    fn assume_for(self, counter: Num<'b>) {
        if !self.is_unsigned && counter.is_native() {
            let (first, end) = (
                *self.lower.val.range().start(),
                *self.upper.val.range().end(),
            );
            counter
                .val
                .assume_range(first..=end.saturating_sub(1).max(first));
        }
    }

    /// The next counter. One that might wrap, and so start over, stops at the bound instead.
    fn advance(self, counter: Num<'b>) -> Num<'b> {
        let next = counter.int(Op::IAdd, self.step);
        if self.cannot_wrap() {
            return next;
        }
        next.if_else(
            self.upper
                .int(Op::ISub, counter)
                .compare(IntPredicate::Ugt, self.step),
            self.upper,
        )
    }

    fn cannot_wrap(self) -> bool {
        if self.step.val.is_bundle() || self.step.width() == 1 {
            return false;
        }
        let [upper, step] =
            [self.upper, self.step].map(|bound| bound.extended(Extension::Sign).range());
        let largest = i64::MAX >> (64 - self.step.width());
        let is_as_signed = !self.is_unsigned || (*upper.start() >= 0 && *step.start() >= 0);
        step == (1..=1)
            || (is_as_signed
                && upper
                    .end()
                    .checked_add(step.end() - 1)
                    .is_some_and(|last| last <= largest))
    }
}

/// What one pass over a loop learns. The builder's closures cannot return it.
struct Attempt<'b> {
    layouts: RefCell<Vec<PartLayout<'b>>>,
    outcome: RefCell<Result<bool>>,
}

impl<'b> Attempt<'b> {
    /// The parts to send round the loop; `None` if this pass is to be thrown away.
    fn send(&self, l: &Lowering<'b, '_>, next: Result<Vec<Lowered<'b>>>) -> Option<Vals<'b>> {
        let fits = next
            .as_ref()
            .map(|next| !widen_all(&mut self.layouts.borrow_mut(), next))
            .map_err(Clone::clone);
        let parts = matches!(fits, Ok(true))
            .then(|| l.flatten_all(&self.layouts.borrow(), next.as_deref().unwrap_or_default()));
        self.outcome
            .replace_with(|earlier| earlier.clone().and_then(|earlier| Ok(earlier && fits?)))
            .ok();
        parts
    }
}

pub type Body<'a, 'b> = &'a dyn Fn(Num<'b>, Vec<Lowered<'b>>) -> Result<Vec<Lowered<'b>>>;

impl<'b, 'c> Lowering<'b, 'c> {
    /// A memref's roots are known only once the body has yielded it, so the loop is built again until
    /// no new root turns up. A loop that carries no memref is built once.
    fn until_stable<R>(
        &self,
        mut layouts: Vec<PartLayout<'b>>,
        initial: &[Lowered<'b>],
        build: impl Fn(&[PartLayout<'b>], &Attempt<'b>) -> R,
    ) -> Result<R> {
        widen_all(&mut layouts, initial);
        loop {
            let (start, attempt) = (
                self.b.size(),
                Attempt {
                    layouts: RefCell::new(layouts.clone()),
                    outcome: RefCell::new(Ok(true)),
                },
            );
            let result = build(&layouts, &attempt);
            if attempt.outcome.into_inner()? {
                return Ok(result);
            }
            self.b.abandon_since(start);
            layouts = attempt.layouts.into_inner();
        }
    }

    pub fn counted_loop(
        &self,
        bounds: Bounds<'b>,
        initial: &[Lowered<'b>],
        types: &[Type<'c>],
        body: Body<'_, 'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        self.until_stable(
            self.layouts(types.iter().copied())?,
            initial,
            |layouts, attempt| {
                let (results, mut start) = (
                    StackSlots::new(self.b, layouts.into()),
                    self.flatten_all(layouts, initial),
                );
                results.store_parts(&start);
                start.insert(0, bounds.lower.val);
                let round = |values: &[Val<'b>]| {
                    let (counter, carried) = (
                        bounds.lower.with(values[0]),
                        rebuild_all(self.b, layouts, values[1..].iter().copied()),
                    );
                    bounds.assume_for(counter);
                    let next = self
                        .allocations
                        .carrying(&carried, || body(counter, carried.clone()));
                    let Some(mut parts) = attempt.send(self, next) else {
                        return values.into();
                    };
                    results.store_parts(&parts);
                    parts.insert(0, bounds.advance(counter).val);
                    parts
                };
                self.b.loop_while(
                    &start,
                    |values| bounds.holds_for(bounds.lower.with(values[0])),
                    round,
                );
                results.load(self.b)
            },
        )
    }

    /// A loop whose region takes the counter and the values from operand `first_initial` on.
    pub fn loop_with_region(
        &self,
        op: Operation<'c>,
        bounds: Bounds<'b>,
        first_initial: usize,
    ) -> Result<()> {
        let (initial, types) = (
            self.values(op.operands().skip(first_initial))?,
            result_types(op),
        );
        let results = self.counted_loop(bounds, &initial, &types, &|counter, mut arguments| {
            arguments.insert(0, counter.into());
            self.region(op.region(0), arguments, &types)
        })?;
        self.define_all(op, results)
    }

    pub(super) fn scf_for(&self, op: Operation<'c>) -> Result<()> {
        let [lower, upper, step] = [0, 1, 2].map(|position| self.number(op.operand(position)));
        self.loop_with_region(
            op,
            Bounds {
                lower: lower?,
                upper: upper?,
                step: step?,
                is_unsigned: op.attribute("unsignedCmp").is_some(),
            },
            3,
        )
    }

    pub(super) fn scf_while(&self, op: Operation<'c>) -> Result<()> {
        let (initial, result_layouts) = (self.operands(op)?, self.layouts(result_types(op))?);
        let types: Vec<_> = op.operands().map(Value::ty).collect();
        let results = self.until_stable(
            self.layouts(types.iter().copied())?,
            &initial,
            |layouts, attempt| {
                let results = RefCell::new(Err(None));
                let before = |parts: &[Val<'b>]| match self.while_condition(
                    op,
                    rebuild_all(self.b, layouts, parts.iter().copied()),
                    result_layouts.clone(),
                ) {
                    Ok((condition, passed, slots)) => {
                        *results.borrow_mut() = Ok(slots);
                        (condition, passed)
                    }
                    Err(error) => {
                        *results.borrow_mut() = Err(Some(error));
                        (self.b.boolean(false), Vals::new())
                    }
                };
                let after = |carried: &[Val<'b>], passed: &[Val<'b>]| {
                    let next = results
                        .borrow()
                        .as_ref()
                        .map_err(|error| error.clone().expect("set by `before`"))
                        .and_then(|slots| {
                            let arguments =
                                rebuild_all(self.b, &slots.layouts, passed.iter().copied());
                            self.allocations.carrying(&arguments, || {
                                self.region(op.region(1), arguments.clone(), &types)
                            })
                        });
                    attempt.send(self, next).unwrap_or_else(|| carried.into())
                };
                self.b
                    .loop_with_arguments(&self.flatten_all(layouts, &initial), before, after);
                results
                    .into_inner()
                    .map(|slots| slots.load(self.b))
                    .unwrap_or_default()
            },
        )?;
        self.define_all(op, results)
    }

    /// Lowers the first region: its condition, the parts that it passes on, and where they are kept.
    fn while_condition(
        &self,
        op: Operation<'c>,
        arguments: Vec<Lowered<'b>>,
        mut layouts: Vec<PartLayout<'b>>,
    ) -> Result<(Val<'b>, Vals<'b>, StackSlots<'b>)> {
        let terminator = self
            .allocations
            .carrying(&arguments, || self.block(op.body(0), arguments.clone()))?;
        let passed = self.values(terminator.operands().skip(1))?;
        widen_all(&mut layouts, &passed);
        let (parts, results) = (
            self.flatten_all(&layouts, &passed),
            StackSlots::new(self.b, layouts),
        );
        results.store_parts(&parts);
        Ok((self.native(terminator.operand(0))?, parts, results))
    }
}
