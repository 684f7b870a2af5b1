//! The `affine` dialect.

use super::control::Bounds;
use super::lowered::Lowered;
use super::lowering::{Lowering, Row};
use super::values::result_types;
use crate::analysis::affine::{NOT_A_REDUCTION, reductions};
use crate::vectors;
use crate::vectors::Backend;
use spirvify_emulate::numbers::Num;
use spirvify_ir::{Val, Vals};
use spirvify_mlir::{AffineExpr, AffineMap, AffineNode, AffineOperator, Operation, Value};
use spirvify_target::{Result, refuse};
use spirvify_types::{Element, VectorType};

pub const ROWS: &[Row] = &[
    (&["affine.apply", "affine.min"], |l, op| {
        l.define(op, Num::from(least(&l.map_results(op, "map", 0)?)))
    }),
    (&["affine.max"], |l, op| {
        l.define(op, Num::from(greatest(&l.map_results(op, "map", 0)?)))
    }),
    (&["affine.load", "affine.vector_load"], |l, op| {
        l.load_at(op, &l.map_results(op, "map", 1)?)
    }),
    (&["affine.store", "affine.vector_store"], |l, op| {
        l.store_at(op, &l.map_results(op, "map", 2)?)
    }),
    (&["affine.for"], |l, op| l.affine_for(op)),
    (&["affine.if"], |l, op| l.affine_if(op)),
    (&["affine.parallel"], |l, op| l.affine_parallel(op)),
    (&["affine.linearize_index"], |l, op| l.linearize(op)),
    (&["affine.delinearize_index"], |l, op| l.delinearize(op)),
    (&["affine.prefetch"], |_, _| Ok(())),
];

fn least<'b>(values: &[Val<'b>]) -> Val<'b> {
    values
        .iter()
        .copied()
        .reduce(|a, b| a.min(b))
        .expect("a result")
}

fn greatest<'b>(values: &[Val<'b>]) -> Val<'b> {
    values
        .iter()
        .copied()
        .reduce(|a, b| a.max(b))
        .expect("a result")
}

fn map_of<'c>(op: Operation<'c>, name: &str) -> AffineMap<'c> {
    op.required(name).as_affine_map().expect("a map")
}

impl<'b, 'c> Lowering<'b, 'c> {
    /// The results of the map in an attribute, for the operands from `first` on.
    fn map_results(&self, op: Operation<'c>, name: &str, first: usize) -> Result<Vals<'b>> {
        let map = map_of(op, name);
        let inputs = self.natives(op.operands().skip(first).take(map.input_count()))?;
        map.results()
            .map(|result| self.evaluate(result, inputs.split_at(map.dimension_count())))
            .collect()
    }

    fn evaluate(
        &self,
        expression: AffineExpr<'c>,
        inputs: (&[Val<'b>], &[Val<'b>]),
    ) -> Result<Val<'b>> {
        let (operator, left, right) = match expression.node() {
            AffineNode::Dimension(position) => return Ok(inputs.0[position]),
            AffineNode::Symbol(position) => return Ok(inputs.1[position]),
            AffineNode::Constant(value) => return self.index_constant(value),
            AffineNode::Binary(operator, left, right) => (
                operator,
                self.evaluate(left, inputs)?,
                self.evaluate(right, inputs)?,
            ),
        };
        Ok(self.b.sharing(|| match operator {
            AffineOperator::Add => left + right,
            AffineOperator::Mul => left * right,
            AffineOperator::Mod => Num::from(left).floor_mod(right.into()).val,
            AffineOperator::FloorDiv => Num::from(left).floor_div(right.into()).val,
            AffineOperator::CeilDiv => Num::from(left).ceil_div(right.into()).val,
        }))
    }

    fn affine_for(&self, op: Operation<'c>) -> Result<()> {
        let (lower_count, upper_count) = (
            map_of(op, "lowerBoundMap").input_count(),
            map_of(op, "upperBoundMap").input_count(),
        );
        let lower = greatest(&self.map_results(op, "lowerBoundMap", 0)?);
        let upper = least(&self.map_results(op, "upperBoundMap", lower_count)?);
        let step = self.index_constant(op.required("step").as_integer().expect("a step"))?;
        self.loop_with_region(
            op,
            Bounds::of_indices(lower, upper, step),
            lower_count + upper_count,
        )
    }

    fn affine_if(&self, op: Operation<'c>) -> Result<()> {
        let (set, inputs) = (
            op.required("condition").as_integer_set().expect("a set"),
            self.natives(op.operands())?,
        );
        let mut holds = self.b.boolean(true);
        for (expression, is_equality) in set.constraints() {
            let value = self.evaluate(expression, inputs.split_at(set.dimension_count()))?;
            holds = holds
                & if is_equality {
                    value.equals(0)
                } else {
                    value.at_least(0)
                };
        }
        self.if_else(op, holds)
    }

    /// One bound for each dimension, from its group of a map's results.
    fn grouped_bounds(
        &self,
        op: Operation<'c>,
        side: &str,
        first: usize,
        tightest: fn(&[Val<'b>]) -> Val<'b>,
    ) -> Result<Vals<'b>> {
        let results = self.map_results(op, &format!("{side}BoundsMap"), first)?;
        let sizes =
            self.constant_words(op.required(&format!("{side}BoundsGroups")), Element::I32)?;
        let mut rest = &results[..];
        let bound =
            |&size: &u64| tightest(rest.split_off(..size as usize).expect("a result for each"));
        Ok(sizes
            .iter()
            .cycle()
            .take(op.body(0).argument_count())
            .map(bound)
            .collect())
    }

    fn affine_parallel(&self, op: Operation<'c>) -> Result<()> {
        let lower = self.grouped_bounds(op, "lower", 0, greatest)?;
        let upper = self.grouped_bounds(
            op,
            "upper",
            map_of(op, "lowerBoundsMap").input_count(),
            least,
        )?;
        let bounds = Bounds::of_each(&lower, &upper, &self.mixed(&op.integers("steps"), [])?);
        let Some(kinds) = reductions(op) else {
            refuse!("{NOT_A_REDUCTION}")
        };
        let numbers = op
            .results()
            .map(|result| self.type_of(result))
            .collect::<Result<Vec<_>>>()?;
        let neutral = |(&how, ty): (_, &VectorType)| {
            let scalar = vectors::identity(self, how, ty.element);
            vectors::gather(self, ty.clone(), |_| (scalar, 0)).into()
        };
        let types = result_types(op);
        let results = self.loop_nest(
            &bounds,
            kinds.iter().zip(&numbers).map(neutral).collect(),
            &types,
            &|point, so_far| {
                let terms = self.region(op.region(0), point, &types)?;
                let combined = |position: usize| {
                    let (ty, how) = (&numbers[position], kinds[position]);
                    let sides = [&so_far, &terms].map(|side| side[position].to_vector(ty));
                    vectors::map(self, &sides, std::slice::from_ref(ty), |x| {
                        [how.apply(x[0], x[1])].into()
                    })
                    .remove(0)
                    .into()
                };
                Ok((0..kinds.len()).map(combined).collect())
            },
        )?;
        self.define_all(op, results)
    }

    /// The sizes of all dimensions but the outermost, which does not matter.
    fn inner_basis(
        &self,
        op: Operation<'c>,
        dynamic: impl IntoIterator<Item = Value<'c>>,
        rank: usize,
    ) -> Result<Vals<'b>> {
        let basis = self.mixed(&op.integers("static_basis"), dynamic)?;
        Ok(basis[basis.len() + 1 - rank..].into())
    }

    fn linearize(&self, op: Operation<'c>) -> Result<()> {
        let point = self.natives(op.operand_group(0))?;
        let basis = self.inner_basis(op, op.operand_group(1), point.len())?;
        self.define(
            op,
            Num::from(
                point[1..]
                    .iter()
                    .zip(basis)
                    .fold(point[0], |sum, (&coordinate, size)| sum * size + coordinate),
            ),
        )
    }

    fn delinearize(&self, op: Operation<'c>) -> Result<()> {
        let (mut rest, mut point) = (self.number(op.operand(0))?, Vec::new());
        for size in self
            .inner_basis(op, op.operands().skip(1), op.result_count())?
            .into_iter()
            .rev()
        {
            point.push(rest.floor_mod(size.into()));
            rest = rest.floor_div(size.into());
        }
        self.define_all(
            op,
            [rest]
                .into_iter()
                .chain(point.into_iter().rev())
                .map(Lowered::Number),
        )
    }
}
