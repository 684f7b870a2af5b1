//! Ops that work lane by lane.

use super::lowered::Lowered;
use super::lowering::Lowering;
use super::parts::rebuild_all;
use crate::analysis::types::SourceType;
use crate::vectors;
use crate::vectors::Backend;
use smallvec::SmallVec;
use spirvify_emulate::numbers::{Num, Rule};
use spirvify_ir::Vals;
use spirvify_mlir::{Attribute, Operation};
use spirvify_target::{Result, refuse};

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn elementwise(&self, rule: Rule, op: Operation<'c>) -> Result<()> {
        let result_type = self.batch.source_type(op.result(0).ty())?;
        let SourceType::Numbers(ty) = &*result_type else {
            return self.select_of_other_type(op);
        };
        let predicate = predicate_of(rule, op)?;
        let mut operands = SmallVec::new();
        if !self.whole_operands(op, &mut operands) {
            let operands = op
                .operands()
                .map(|operand| self.vector(operand))
                .collect::<Result<SmallVec<_, 3>>>()?;
            let types = op
                .results()
                .map(|result| self.type_of(result))
                .collect::<Result<SmallVec<_, 2>>>()?;
            let results = vectors::map(self, &operands, &types, |group| {
                rule.apply(group, predicate, ty.element)
            });
            return self.define_all(op, results.into_iter().map(Lowered::from));
        }
        if operands.iter().all(|operand| self.is_constant(*operand))
            && let Some(folded) = self.fold(op)
        {
            return op
                .results()
                .zip(folded)
                .try_for_each(|(result, constant)| self.bind_constant(result, constant));
        }
        let results = rule.apply(&operands, predicate, ty.element);
        results
            .iter()
            .zip(op.results())
            .for_each(|(&number, result)| self.bind(result, Lowered::Number(number)));
        Ok(())
    }

    /// Collects the operands if each is one fragment, and says whether they are.
    fn whole_operands(&self, op: Operation<'c>, numbers: &mut SmallVec<Num<'b>, 3>) -> bool {
        let values = self.values.borrow();
        for operand in op.operands() {
            match values.get(&operand) {
                Some(Lowered::Number(number)) => numbers.push(*number),
                _ => return false,
            }
        }
        true
    }

    fn fold(&self, op: Operation<'c>) -> Option<SmallVec<Attribute<'c>, 2>> {
        let constants = self.constants.borrow();
        self.batch.editor.fold(
            op,
            &op.operands()
                .map(|operand| constants.get(&operand).copied())
                .collect::<Option<SmallVec<_, 3>>>()?,
        )
    }

    /// Of the elementwise ops only `arith.select` takes memrefs and the like.
    fn select_of_other_type(&self, op: Operation<'c>) -> Result<()> {
        let (mut layout, sides) = (
            self.layout(op.result(0).ty())?,
            self.values(op.operands().skip(1))?,
        );
        if op.name() != "arith.select" {
            refuse!("it works only on numbers, vectors and small tensors");
        }
        sides.iter().for_each(|side| _ = layout.widen(side));
        let (layouts, condition) = ([layout], self.native(op.operand(0))?);
        let [if_true, if_false] = [0, 1].map(|side| self.flatten_all(&layouts, &sides[side..]));
        let chosen: Vals = if_true
            .into_iter()
            .zip(if_false)
            .map(|(a, b)| condition.select(a, b))
            .collect();
        self.define_all(op, rebuild_all(self.b, &layouts, chosen))
    }
}

fn predicate_of(rule: Rule, op: Operation<'_>) -> Result<usize> {
    match rule {
        Rule::CompareInts | Rule::CompareFloats => Ok(match op.attribute("predicate") {
            Some(number) => number.as_integer().expect("a number") as usize,
            None => index_predicate(op.required("pred")),
        }),
        Rule::Narrow => Ok(op
            .attribute("roundingmode")
            .and_then(Attribute::as_integer)
            .unwrap_or(0) as usize),
        Rule::Cast(_)
            if op
                .attribute("roundingmode")
                .is_some_and(|mode| mode.as_integer() != Some(0)) =>
        {
            refuse!("it rounds only to nearest even; divide by the scale, then use arith.truncf")
        }
        _ => Ok(0),
    }
}

/// `index.cmp` names its predicate, and orders them as `arith.cmpi` does.
fn index_predicate(attribute: Attribute<'_>) -> usize {
    let case = attribute.case();
    let names = [
        "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
    ];
    names
        .iter()
        .position(|&name| name == case)
        .expect("a predicate")
}
