//! What stands for one lane of each instruction that computes with an f64.
//!
//! ```text
//! FSub x, y                =>   f64_add(x, y with its sign turned)
//! FUnordGreaterThan x, y   =>   LogicalNot f64_at_most(x, y)
//! ```

use super::double::{Double, ONE, WORDS};
use super::{arithmetic, compare, convert, whole};
use spirvify_ir::{Op, Scalar, Ty, Val};

/// Each f64 among the operands and the result is a value of the type [`WORDS`].
pub fn compute<'b>(op: Op, x: &[Val<'b>], result: Scalar) -> Val<'b> {
    use Op::*;
    let first = || Double::of(x[0]);
    match op {
        FNegate => first().negated().words(),
        FAbs => first().abs().words(),
        FAdd => binary("f64_add", arithmetic::add, x[0], x[1]),
        FSub => compute(FAdd, &[x[0], Double::of(x[1]).negated().words()], result),
        FMul => binary("f64_multiply", arithmetic::multiply, x[0], x[1]),
        FDiv => binary("f64_divide", arithmetic::divide, x[0], x[1]),
        Fma => call("f64_fma", x, |x| {
            arithmetic::multiply_add(Double::of(x[0]), Double::of(x[1]), Double::of(x[2])).words()
        }),
        Sqrt => unary("f64_sqrt", arithmetic::square_root, x[0]),
        InverseSqrt => {
            let one = first().literal(ONE).words();
            compute(FDiv, &[one, compute(Sqrt, x, result)], result)
        }
        FMin => binary("f64_min", compare::min, x[0], x[1]),
        FMax => binary("f64_max", compare::max, x[0], x[1]),
        Floor => unary("f64_floor", whole::floor, x[0]),
        Ceil => unary("f64_ceil", whole::ceil, x[0]),
        RoundEven => unary("f64_roundeven", whole::half_to_even, x[0]),

        IsNan => first().is_nan(),
        IsInf => first().is_infinite(),
        FOrdEqual => test("f64_equal", compare::equal, x[0], x[1]),
        FOrdNotEqual => test("f64_less_or_greater", compare::less_or_greater, x[0], x[1]),
        FOrdLessThan => test("f64_less", compare::less, x[0], x[1]),
        FOrdLessThanEqual => test("f64_at_most", compare::at_most, x[0], x[1]),
        FOrdGreaterThan => compute(FOrdLessThan, &[x[1], x[0]], result),
        FOrdGreaterThanEqual => compute(FOrdLessThanEqual, &[x[1], x[0]], result),
        // An unordered comparison holds just where the opposite ordered one does not.
        FUnordEqual => !compute(FOrdNotEqual, x, result),
        FUnordNotEqual => !compute(FOrdEqual, x, result),
        FUnordLessThan => !compute(FOrdGreaterThanEqual, x, result),
        FUnordLessThanEqual => !compute(FOrdGreaterThan, x, result),
        FUnordGreaterThan => !compute(FOrdLessThanEqual, x, result),
        FUnordGreaterThanEqual => !compute(FOrdLessThan, x, result),

        ConvertSToF => call("f64_from_signed", &[as_words(x[0], true)], |x| {
            convert::from_signed(&Double::of(x[0]).limbs()).words()
        }),
        ConvertUToF => call("f64_from_unsigned", &[as_words(x[0], false)], |x| {
            convert::from_unsigned(&Double::of(x[0]).limbs()).words()
        }),
        ConvertFToS | ConvertFToU => to_integer(x[0], result),
        FConvert if result == Scalar::F64 => from_float(x[0]),
        FConvert if result == Scalar::F32 => {
            call("f64_to_f32", x, |x| convert::to_single(Double::of(x[0]))).bitcast(result)
        }
        _ => unreachable!("no layer makes {op:?} to {result} of an f64 that the target lacks"),
    }
}

/// An integer, extended to two words.
fn as_words(integer: Val<'_>, signed: bool) -> Val<'_> {
    if integer.scalar() == Scalar::I64 {
        return integer.reinterpret(WORDS);
    }
    let low = integer.resize(Scalar::I32, signed);
    let high = if signed {
        low.shift_right_signed(31)
    } else {
        low.literal(0)
    };
    low.b.construct(WORDS, &[low, high])
}

fn to_integer(x: Val<'_>, to: Scalar) -> Val<'_> {
    let words = call("f64_to_integer", &[x], |x| {
        x[0].b
            .construct(WORDS, &convert::to_integer(Double::of(x[0])))
    });
    if to == Scalar::I64 {
        words.reinterpret(Ty::number(to, 1))
    } else {
        words.lane(0).resize(to, false)
    }
}

fn from_float(float: Val<'_>) -> Val<'_> {
    let single = match float.scalar() {
        Scalar::F16 => float.convert(Op::FConvert, Scalar::F32),
        _ => float,
    };
    call("f64_from_f32", &[single.bitcast(Scalar::I32)], |bits| {
        convert::from_single(bits[0]).words()
    })
}

/// Builds `sequence` once for the module, and calls it.
fn call<'b>(
    name: &'static str,
    operands: &[Val<'b>],
    sequence: impl for<'r> Fn(&[Val<'r>]) -> Val<'r>,
) -> Val<'b> {
    let b = operands[0].b;
    b.routine(name, operands, |x| [sequence(x)].into())[0]
}

fn unary<'b>(name: &'static str, sequence: fn(Double<'_>) -> Double<'_>, x: Val<'b>) -> Val<'b> {
    call(name, &[x], |x| sequence(Double::of(x[0])).words())
}

fn binary<'b>(
    name: &'static str,
    sequence: for<'r> fn(Double<'r>, Double<'r>) -> Double<'r>,
    x: Val<'b>,
    y: Val<'b>,
) -> Val<'b> {
    call(name, &[x, y], |x| {
        sequence(Double::of(x[0]), Double::of(x[1])).words()
    })
}

fn test<'b>(
    name: &'static str,
    sequence: for<'r> fn(Double<'r>, Double<'r>) -> Val<'r>,
    x: Val<'b>,
    y: Val<'b>,
) -> Val<'b> {
    call(name, &[x, y], |x| {
        sequence(Double::of(x[0]), Double::of(x[1]))
    })
}
