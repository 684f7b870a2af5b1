//! One row for each elementwise op of the source.

use super::float::Extreme::{Max, Min};
use super::integer::IntPredicate;
use super::num::Extension::{Any, Sign, Zero};
use super::num::Num;
use super::rule::Row;
use super::rule::Rule::{self, *};
use super::{complex, math};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirvify_ir::Op::*;
use spirvify_types::Element;
use std::sync::LazyLock;

#[rustfmt::skip]
const ARITH: &[Row] = &[
    (&["arith.addi", "index.add"], Int(IAdd)),
    (&["arith.subi", "index.sub"], Int(ISub)),
    (&["arith.muli", "index.mul"], Int(IMul)),
    (&["arith.divsi", "index.divs"], Int(SDiv)),
    (&["arith.divui", "index.divu"], Int(UDiv)),
    (&["arith.remsi", "index.rems"], Int(SRem)),
    (&["arith.remui", "index.remu"], Int(UMod)),
    (&["arith.andi", "index.and"], Int(BitwiseAnd)),
    (&["arith.ori", "index.or"], Int(BitwiseOr)),
    (&["arith.xori", "index.xor"], Int(BitwiseXor)),
    (&["arith.shli", "index.shl"], Int(ShiftLeftLogical)),
    (&["arith.shrsi", "index.shrs"], Int(ShiftRightArithmetic)),
    (&["arith.shrui", "index.shru"], Int(ShiftRightLogical)),
    (&["arith.minsi", "index.mins"], Int(SMin)),
    (&["arith.maxsi", "index.maxs"], Int(SMax)),
    (&["arith.minui", "index.minu"], Int(UMin)),
    (&["arith.maxui", "index.maxu"], Int(UMax)),
    (&["arith.floordivsi", "index.floordivs"], Binary(|a, b| a.floor_div(b))),
    (&["arith.ceildivsi", "index.ceildivs"], Binary(|a, b| a.ceil_div(b))),
    (&["arith.ceildivui", "index.ceildivu"], Binary(|a, b| a.unsigned_ceil_div(b))),
    (&["arith.cmpi", "index.cmp"], CompareInts),
    (&["arith.addui_extended"], TwoResults(|x| x[0].add_with_carry(x[1]))),
    (&["arith.mulsi_extended"], TwoResults(|x| x[0].full_product(x[1], Sign))),
    (&["arith.mului_extended"], TwoResults(|x| x[0].full_product(x[1], Zero))),
    (&["arith.select"], Ternary(|condition, a, b| a.if_else(condition.val, b))),

    (&["arith.addf"], Float(FAdd)),
    (&["arith.subf"], Float(FSub)),
    (&["arith.mulf"], Float(FMul)),
    (&["arith.divf"], Float(FDiv)),
    (&["arith.negf"], Unary(|a| a.with(-a.val))),
    (&["arith.minimumf"], Binary(|a, b| a.extremum(Min, b))),
    (&["arith.maximumf"], Binary(|a, b| a.extremum(Max, b))),
    (&["arith.minnumf"], Binary(|a, b| a.extreme_number(Min, b))),
    (&["arith.maxnumf"], Binary(|a, b| a.extreme_number(Max, b))),
    (&["arith.cmpf"], CompareFloats),
    (&["vector.fma"], Ternary(|a, b, c| a.multiply_add(b, c))),

    (&["arith.trunci"], Cast(|x, to| x[0].resize(to, Any))),
    (&["arith.extsi", "arith.index_cast", "index.casts"], Cast(|x, to| x[0].resize(to, Sign))),
    (&["arith.extui", "arith.index_castui", "index.castu"], Cast(|x, to| x[0].resize(to, Zero))),
    (&["arith.sitofp"], Cast(|x, to| x[0].int_to_float(to, Sign))),
    (&["arith.uitofp"], Cast(|x, to| x[0].int_to_float(to, Zero))),
    (&["arith.fptosi"], Cast(|x, to| x[0].float_to_int(to, Sign))),
    (&["arith.fptoui"], Cast(|x, to| x[0].float_to_int(to, Zero))),
    (&["arith.extf"], Cast(|x, to| x[0].convert_float(to))),
    (&["arith.truncf"], Narrow),
    (&["arith.scaling_extf"], Cast(|x, to| x[0].scaled_up(x[1], to))),
    (&["arith.scaling_truncf"], Cast(|x, to| x[0].scaled_down(x[1], to))),
    (&["arith.bitcast", "complex.bitcast", "tensor.bitcast"], Cast(|x, to| x[0].bitcast(to))),
];

static RULES: LazyLock<FxHashMap<&str, Rule>> = LazyLock::new(|| {
    let rows = ARITH.iter().chain(math::ROWS).chain(complex::ROWS);
    rows.flat_map(|&(names, rule)| names.iter().map(move |&name| (name, rule)))
        .collect()
});

impl Rule {
    /// `index.rems` for operands that are known not to be negative.
    pub const NONNEGATIVE_REMAINDER: Self = Binary(|a, b| a.with(a.val.binary(SRem, b.val)));

    pub fn named(name: &str) -> Option<Self> {
        RULES.get(name).copied()
    }

    /// `predicate` is a comparison's, or a rounding mode; `result` is the type of the first result.
    pub fn apply<'b>(
        self,
        x: &[Num<'b>],
        predicate: usize,
        result: Element,
    ) -> SmallVec<Num<'b>, 2> {
        [match self {
            Int(op) => x[0].int(op, x[1]),
            Float(op) => x[0].float(op, x[1]),
            CompareInts => x[0].compare(IntPredicate::ALL[predicate], x[1]).into(),
            CompareFloats => x[0].compare_floats(predicate, x[1]).into(),
            Narrow => x[0].narrowed(result, predicate),
            Unary(compute) => compute(x[0]),
            Binary(compute) => compute(x[0], x[1]),
            Ternary(compute) => compute(x[0], x[1], x[2]),
            Cast(compute) => compute(x, result),
            TwoResults(compute) => return compute(x).into(),
        }]
        .into()
    }

    /// The result of the source op with this name, which is not a comparison.
    pub fn compute<'b>(name: &str, operands: &[Num<'b>], result: Element) -> Num<'b> {
        Self::named(name)
            .unwrap_or_else(|| panic!("'{name}' has no rule"))
            .apply(operands, 0, result)[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::module;
    use spirvify_ir::{Builder, Function, Ty, Vals, verify};

    /// The operand types of an op of `math` or `complex`, for a float format.
    fn operand_types(name: &str, float: &str) -> [String; 3] {
        let complex = format!("complex<{float}>");
        let types = match name {
            "math.absi" | "math.ctpop" | "math.ctlz" | "math.cttz" | "math.ipowi" => ["i48"; 3],
            "math.fpowi" => [float, "i48", float],
            "complex.powi" => [&complex, "i48", float],
            _ if name.starts_with("complex.") && name != "complex.create" => [&*complex; 3],
            _ => [float; 3],
        };
        types.map(str::to_owned)
    }

    #[test]
    fn every_function_builds_valid_code_on_every_kind_of_target() {
        for target in ["base+Float64", "base+Float16+Float64", "full", "opencl"] {
            for (float, lanes) in [
                ("f16", 2),
                ("bf16", 1),
                ("f8E4M3FN", 1),
                ("f32", 1),
                ("f32", 3),
                ("f64", 1),
                ("f64", 4),
            ] {
                let module = module(target);
                for &(names, rule) in math::ROWS.iter().chain(complex::ROWS) {
                    let b = Builder::new(&module);
                    let operands = operand_types(names[0], float).map(|text| {
                        let element: Element = text.parse().unwrap();
                        let (scalar, count) = element.parts(&module.target);
                        let part = |_| b.add_argument(Function::ENTRY, Ty::number(scalar, lanes));
                        Num::from_parts(element, &(0..count).map(part).collect::<Vals>())
                    });
                    for result in rule.apply(&operands, 0, operands[0].element) {
                        result.val.keep();
                    }
                    b.effect(Return, Ty::Void, &[], spirvify_ir::Detail::None);
                    assert_eq!(
                        verify(&module, &b.function()),
                        Ok(()),
                        "{names:?} of {lanes} x {float} on {target}"
                    );
                }
                for routine in module.routines().iter() {
                    assert_eq!(
                        verify(&module, &routine.function),
                        Ok(()),
                        "{} on {target}",
                        module.name(routine.symbol)
                    );
                }
            }
        }
    }
}
