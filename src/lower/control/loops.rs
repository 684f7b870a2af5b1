//! Sequential loops.

use crate::error::Result;
use crate::lower::carrier::{Carrier, Stash, rebuild_all, widen_all};
use crate::lower::values::result_types;
use crate::lower::{Lowered, Lowering};
use crate::mlir::{Operation, Type, Value};
use crate::numbers::{Extension, IntPredicate, Num};
use crate::spirv::{Op, Val, Vals};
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
        Self { lower: lower.into(), upper: upper.into(), step: step.into(), is_unsigned: false }
    }

    pub fn of_each(lower: &[Val<'b>], upper: &[Val<'b>], steps: &[Val<'b>]) -> Vec<Self> {
        (0..steps.len())
            .map(|dimension| Self::of_indices(lower[dimension], upper[dimension], steps[dimension]))
            .collect()
    }

    fn holds_for(self, counter: Num<'b>) -> Val<'b> {
        counter.compare(if self.is_unsigned { IntPredicate::Ult } else { IntPredicate::Slt }, self.upper)
    }

    /// Tells the builder what the counter is within the body.
    fn assume_for(self, counter: Num<'b>) {
        if !self.is_unsigned && counter.is_native() {
            let (first, end) = (*self.lower.val.range().start(), *self.upper.val.range().end());
            counter.val.assume_range(first..=end.saturating_sub(1).max(first));
        }
    }

    /// The next counter. One that might wrap, and so start over, stops at the bound instead.
    fn advance(self, counter: Num<'b>) -> Num<'b> {
        let next = counter.int(Op::IAdd, self.step);
        if self.cannot_wrap() {
            return next;
        }
        next.if_else(self.upper.int(Op::ISub, counter).compare(IntPredicate::Ugt, self.step), self.upper)
    }

    fn cannot_wrap(self) -> bool {
        if self.step.val.is_bundle() || self.step.width() == 1 {
            return false;
        }
        let [upper, step] = [self.upper, self.step].map(|bound| bound.extended(Extension::Sign).range());
        let largest = i64::MAX >> (64 - self.step.width());
        let is_as_signed = !self.is_unsigned || (*upper.start() >= 0 && *step.start() >= 0);
        step == (1..=1) || (is_as_signed && upper.end().checked_add(step.end() - 1).is_some_and(|last| last <= largest))
    }
}

/// What one pass over a loop learns. The builder's closures cannot return it.
struct Attempt<'b> {
    carriers: RefCell<Vec<Carrier<'b>>>,
    outcome: RefCell<Result<bool>>,
}

impl<'b> Attempt<'b> {
    /// The parts to send round the loop; `None` if this pass is to be thrown away.
    fn send(&self, l: &Lowering<'b, '_>, next: Result<Vec<Lowered<'b>>>) -> Option<Vals<'b>> {
        let fits = next.as_ref().map(|next| !widen_all(&mut self.carriers.borrow_mut(), next)).map_err(Clone::clone);
        let parts = matches!(fits, Ok(true))
            .then(|| l.flatten_all(&self.carriers.borrow(), next.as_deref().unwrap_or_default()));
        self.outcome.replace_with(|earlier| earlier.clone().and_then(|earlier| Ok(earlier && fits?))).ok();
        parts
    }
}

pub type Body<'a, 'b> = &'a dyn Fn(Num<'b>, Vec<Lowered<'b>>) -> Result<Vec<Lowered<'b>>>;

impl<'b, 'c> Lowering<'b, 'c> {
    /// A memref's roots are known only once the body has yielded it, so the loop is built again until
    /// no new root turns up. A loop that carries no memref is built once.
    fn until_stable<R>(
        &self,
        mut carriers: Vec<Carrier<'b>>,
        initial: &[Lowered<'b>],
        build: impl Fn(&[Carrier<'b>], &Attempt<'b>) -> R,
    ) -> Result<R> {
        widen_all(&mut carriers, initial);
        loop {
            let (start, attempt) =
                (self.b.size(), Attempt { carriers: RefCell::new(carriers.clone()), outcome: RefCell::new(Ok(true)) });
            let result = build(&carriers, &attempt);
            if attempt.outcome.into_inner()? {
                return Ok(result);
            }
            self.b.abandon_since(start);
            carriers = attempt.carriers.into_inner();
        }
    }

    pub fn counted_loop(
        &self,
        bounds: Bounds<'b>,
        initial: &[Lowered<'b>],
        types: &[Type<'c>],
        body: Body<'_, 'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        self.until_stable(self.carriers(types.iter().copied())?, initial, |carriers, attempt| {
            let (results, mut start) = (Stash::new(self.b, carriers.into()), self.flatten_all(carriers, initial));
            results.store_parts(&start);
            start.insert(0, bounds.lower.val);
            let round = |values: &[Val<'b>]| {
                let (counter, carried) =
                    (bounds.lower.with(values[0]), rebuild_all(self.b, carriers, values[1..].iter().copied()));
                bounds.assume_for(counter);
                let next = self.allocations.carrying(&carried, || body(counter, carried.clone()));
                let Some(mut parts) = attempt.send(self, next) else { return values.into() };
                results.store_parts(&parts);
                parts.insert(0, bounds.advance(counter).val);
                parts
            };
            self.b.loop_while(&start, |values| bounds.holds_for(bounds.lower.with(values[0])), round);
            results.load(self.b)
        })
    }

    /// A loop whose region takes the counter and the values from operand `first_initial` on.
    pub fn loop_with_region(&self, op: Operation<'c>, bounds: Bounds<'b>, first_initial: usize) -> Result<()> {
        let (initial, types) = (self.values(op.operands().skip(first_initial))?, result_types(op));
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
            Bounds { lower: lower?, upper: upper?, step: step?, is_unsigned: op.attribute("unsignedCmp").is_some() },
            3,
        )
    }

    pub(super) fn scf_while(&self, op: Operation<'c>) -> Result<()> {
        let (initial, result_carriers) = (self.operands(op)?, self.carriers(result_types(op))?);
        let types: Vec<_> = op.operands().map(Value::ty).collect();
        let results = self.until_stable(self.carriers(types.iter().copied())?, &initial, |carriers, attempt| {
            let results = RefCell::new(Err(None));
            let before = |parts: &[Val<'b>]| match self.while_condition(
                op,
                rebuild_all(self.b, carriers, parts.iter().copied()),
                result_carriers.clone(),
            ) {
                Ok((condition, passed, stash)) => {
                    *results.borrow_mut() = Ok(stash);
                    (condition, passed)
                }
                Err(error) => {
                    *results.borrow_mut() = Err(Some(error));
                    (self.b.boolean(false), Vals::new())
                }
            };
            let after = |carried: &[Val<'b>], passed: &[Val<'b>]| {
                let next = results.borrow().as_ref().map_err(|error| error.clone().expect("set by `before`")).and_then(
                    |stash| {
                        let arguments = rebuild_all(self.b, &stash.carriers, passed.iter().copied());
                        self.allocations.carrying(&arguments, || self.region(op.region(1), arguments.clone(), &types))
                    },
                );
                attempt.send(self, next).unwrap_or_else(|| carried.into())
            };
            self.b.loop_with_arguments(&self.flatten_all(carriers, &initial), before, after);
            results.into_inner().map(|stash| stash.load(self.b)).unwrap_or_default()
        })?;
        self.define_all(op, results)
    }

    /// Lowers the first region: its condition, the parts that it passes on, and where they are kept.
    fn while_condition(
        &self,
        op: Operation<'c>,
        arguments: Vec<Lowered<'b>>,
        mut carriers: Vec<Carrier<'b>>,
    ) -> Result<(Val<'b>, Vals<'b>, Stash<'b>)> {
        let terminator = self.allocations.carrying(&arguments, || self.block(op.body(0), arguments.clone()))?;
        let passed = self.values(terminator.operands().skip(1))?;
        widen_all(&mut carriers, &passed);
        let (parts, results) = (self.flatten_all(&carriers, &passed), Stash::new(self.b, carriers));
        results.store_parts(&parts);
        Ok((self.native(terminator.operand(0))?, parts, results))
    }
}
