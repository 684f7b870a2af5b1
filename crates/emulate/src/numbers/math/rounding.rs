//! Rounding to a whole number.
//!
//! The result always has the operand's sign, also when it is zero. Some drivers lose that sign even under
//! `SignedZeroInfNanPreserve`, so it is copied from the operand's bits, where no float rewrite reaches it:
//!
//! ```text
//! math.roundeven %x : f32   =>   r = RoundEven x
//!                                float((bits(r) & 0x7fffffff) | (bits(x) & 0x80000000))
//! ```

use crate::numbers::float_bits::FloatBits;
use crate::numbers::num::Num;
use spirvify_ir::{FastMath, Op, Scalar, Val};

/// A format of 16 bits or more has the whole numbers next to each of its values; a smaller one may not.
pub fn whole<'b>(x: Num<'b>, round: fn(Val<'b>) -> Val<'b>) -> Num<'b> {
    if x.width() >= 16 {
        x.with(round(x.val))
    } else {
        x.rounded(round(x.val))
    }
}

pub fn floor(x: Val<'_>) -> Val<'_> {
    keep_sign(x.unary(Op::Floor), x)
}

pub fn ceil(x: Val<'_>) -> Val<'_> {
    keep_sign(x.unary(Op::Ceil), x)
}

pub fn half_to_even(x: Val<'_>) -> Val<'_> {
    let is_native_f64 = x.scalar() == Scalar::F64 && x.b.target().has_scalar(Scalar::F64);
    if !is_native_f64 || !x.b.flavor().rewrites_floats {
        return keep_sign(x.unary(Op::RoundEven), x);
    }
    // Without AVX-512, lavapipe's `RoundEven` takes the f64 just above a half for a tie.
    let size = x.abs();
    let whole = size.unary(Op::Floor);
    let (fraction, half) = (size - whole, whole * 0.5);
    let is_odd = half.unary(Op::Floor).less(half);
    let goes_up = fraction.greater(0.5) | (fraction.equals(0.5) & is_odd);
    whole.except(goes_up, whole + 1.0).with_sign_of(x)
}

pub fn towards_zero(x: Val<'_>) -> Val<'_> {
    if is_sign_at_risk(x) {
        return x.abs().unary(Op::Floor).with_sign_of(x);
    }
    x.less(0.0).select(x.unary(Op::Ceil), x.unary(Op::Floor))
}

/// GLSL's `Round` may break a tie either way, and adding a half first would round 0.49999997 up.
pub fn half_away(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let whole = size.unary(Op::Floor);
    let nearest = whole.except((size - whole).at_least(0.5), whole + 1.0);
    if is_sign_at_risk(x) {
        nearest.with_sign_of(x)
    } else {
        nearest.signed_like(x)
    }
}

fn keep_sign<'b>(rounded: Val<'b>, x: Val<'b>) -> Val<'b> {
    if is_sign_at_risk(x) {
        rounded.with_sign_of(x)
    } else {
        rounded
    }
}

/// Whether the sign of a zero matters, and the driver may lose it.
fn is_sign_at_risk(x: Val<'_>) -> bool {
    x.b.flavor().rewrites_floats && !x.b.fast_math().contains(FastMath::NSZ)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numbers::Rule;
    use crate::testing::{Kernel, is_same_float, module};
    use spirvify_ir::Scalar;
    use spirvify_types::{Element, FloatFormat};

    type Reference = fn(f64) -> f64;
    const OPS: [(&str, Reference); 5] = [
        ("math.floor", f64::floor),
        ("math.ceil", f64::ceil),
        ("math.roundeven", f64::round_ties_even),
        ("math.round", f64::round),
        ("math.trunc", f64::trunc),
    ];
    const FORMATS: [FloatFormat; 3] = [FloatFormat::F16, FloatFormat::F32, FloatFormat::F64];

    #[test]
    fn each_op_rounds_as_the_host_does_and_keeps_the_sign_of_zero() {
        let sizes = [
            0.0,
            1e-7,
            0.3,
            0.49999997,
            0.5,
            0.7,
            1.0,
            1.5,
            2.5,
            1023.5,
            8388609.0,
            1e300,
            f64::NAN,
        ];
        for target in ["base+Float64", "base+Float16+Float64", "full", "opencl"] {
            let module = module(target);
            for (format, (name, reference)) in FORMATS
                .into_iter()
                .flat_map(|format| OPS.map(|op| (format, op)))
            {
                let element = Element::Float(format);
                let Element::Float(holder) = format.holder(&module.target).into() else {
                    unreachable!()
                };
                // The operand is the second lane of a vector, and its negative the first.
                let mut kernel = Kernel::new(&module, &[element], |b, x| {
                    let pair = x[0].with(b.assemble(&[(-x[0].val, 0), (x[0].val, 0)]));
                    x[0].with(Rule::compute(name, &[pair], element).val.lane(1))
                });
                for value in sizes.into_iter().flat_map(|size| [size, -size]) {
                    let value = format.decode(format.encode(value));
                    let found = holder.decode(kernel.run(&[holder.encode(value).into()]) as u64);
                    assert!(
                        is_same_float(found, reference(value)),
                        "{name} {value:?}: {format} on {target} is {found:?}"
                    );
                }
            }
        }
    }

    /// The interpreter never loses a sign, so this looks at the instructions.
    #[test]
    fn the_sign_comes_from_an_integer_instruction() {
        for target in ["base+Float16+Float64", "full"] {
            for (format, (name, _)) in FORMATS
                .into_iter()
                .flat_map(|format| OPS.map(|op| (format, op)))
            {
                Kernel::new(&module(target), &[Element::Float(format)], |_, x| {
                    let result = Rule::compute(name, x, x[0].element);
                    let mut source = result.val;
                    while matches!(
                        source.op(),
                        Op::Bitcast | Op::CompositeExtract | Op::CompositeConstruct
                    ) {
                        source = *source.operands().last().unwrap();
                    }
                    assert_eq!(source.op(), Op::BitwiseOr, "{name} {format} on {target}");
                    result
                });
            }
        }
    }

    #[test]
    fn the_instruction_stands_alone_where_the_sign_is_safe_or_free() {
        for (target, flags) in [("opencl", FastMath::NONE), ("full", FastMath::NSZ)] {
            Kernel::new(&module(target), &[Scalar::F32.into()], |b, x| {
                let result = b.with_fast_math(flags, || whole(x[0], half_to_even));
                assert_eq!(result.val.op(), Op::RoundEven);
                result
            });
        }
    }
}
