//! Float division by any divisor. Vulkan bounds the error only where the divisor's reciprocal is a normal number,
//! and AMD's GPUs, which multiply by that reciprocal, give 0 beyond.
//!
//! ```text
//! arith.divf %a, %b : f32   =>   s = |b| > 2^126 ? 0.25 : 1.0;  FDiv a * s, b * s
//! arith.divf %a, %b : f16   =>   the quotient in f32, rounded to f16
//! ```

use super::float_bits::FloatBits;
use super::num::Num;
use spirvify_ir::{Builder, FastMath, Val};
use spirvify_target::Capability;
use spirvify_types::FloatFormat;

impl Num<'_> {
    pub(super) fn divided_by(self, divisor: Self) -> Self {
        if is_instruction_enough(self.b()) {
            return self.rounded(self.val / divisor.val);
        }
        let (dividend, divisor) = (self.widened().val, divisor.widened().val);
        // A format with fewer exponents than an f32 has no divisor that is out of an f32's range.
        let quotient = if self.format().layout().exponent < FloatFormat::F32.layout().exponent {
            dividend / divisor
        } else {
            quotient(dividend, divisor)
        };
        Self::from(quotient).convert_float(self.element)
    }
}

/// Of two f32 or two f64.
pub fn quotient<'b>(dividend: Val<'b>, divisor: Val<'b>) -> Val<'b> {
    let largest_safe = 2_f64.powi(divisor.largest_exponent() - 1);
    let format = divisor.by_precision(FloatFormat::F32, FloatFormat::F64);
    let is_safe =
        |&bits: &u64| (largest_safe.recip()..=largest_safe).contains(&format.decode(bits).abs());
    let is_safe_constant = divisor
        .constant_lanes()
        .is_some_and(|lanes| lanes.iter().all(is_safe));
    if is_safe_constant || is_instruction_enough(divisor.b) {
        return dividend / divisor;
    }

    // Where the scaled dividend underflows or overflows, so does the quotient.
    let size = divisor.abs();
    let mut scale = size.greater(largest_safe).select(size.literal(0.25), 1.0);
    if divisor.b.target().has(Capability::DenormPreserve) {
        scale = scale.except(size.less(largest_safe.recip()), 2_f64.powi(size.digits()));
    }
    (dividend * scale) / (divisor * scale)
}

fn is_instruction_enough(b: &Builder) -> bool {
    b.flavor().has_careful_floats || b.fast_math().intersects(FastMath::ARCP | FastMath::AFN)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Kernel, is_same_float, module, random_float};
    use spirvify_ir::Op;
    use spirvify_types::Element;
    use spirvify_types::FloatFormat::{F16, F32, F64};

    #[test]
    fn a_huge_divisor_gives_the_hosts_quotient_whatever_the_driver() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in [F16, F32, F64] {
            let mut kernel = Kernel::new(&module("full"), &[Element::Float(format); 2], |_, x| {
                x[0].float(Op::FDiv, x[1])
            })
            .careless();
            for _ in 0..5000 {
                let bits = [(); 2].map(|()| random_float(&mut random, format));
                let [a, b] = bits.map(|bits| format.decode(bits));
                let expected = format.decode(format.encode(a / b));
                // Basic f32 and f64 arithmetic may flush subnormals.
                let is_subnormal = |x: f64| x != 0.0 && x.abs() < format.layout().smallest_normal();
                if format != F16 && [a, b, expected].into_iter().any(is_subnormal) {
                    continue;
                }
                let found = format.decode(kernel.run(&bits.map(u128::from)) as u64);
                assert!(
                    is_same_float(found, expected),
                    "{a:e} / {b:e} in {format}: {found:e}"
                );
            }
        }
    }

    #[test]
    fn an_ordinary_constant_or_a_flag_needs_no_scaling() {
        Kernel::new(&module("base"), &[Element::Float(F32); 2], |b, x| {
            let (dividend, divisor) = (x[0].val, x[1].val);
            let is_unscaled = |divisor| quotient(dividend, divisor).operand(0) == dividend;
            assert!(is_unscaled(divisor.literal(3.0)));
            assert!(b.with_fast_math(FastMath::ARCP, || is_unscaled(divisor)));
            assert!(!is_unscaled(divisor.literal(2e38)));
            x[0]
        });
    }
}
