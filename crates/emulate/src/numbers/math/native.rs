//! When the device's own instruction for a function is accurate enough.

use spirvify_ir::{FastMath, Op, Scalar, Val};
use spirvify_target::MathSet;

/// Whether GLSL's instructions may stand in for an accurate sequence.
pub fn may_approximate(x: Val<'_>) -> bool {
    has_glsl_functions(x) && x.b.fast_math().contains(FastMath::AFN)
}

pub fn has_glsl_functions(x: Val<'_>) -> bool {
    x.b.flavor().math == MathSet::Glsl && x.scalar() == Scalar::F32
}

/// Whether the target's own instructions are accurate everywhere.
pub fn has_opencl_functions(x: Val<'_>) -> bool {
    x.b.flavor().math == MathSet::OpenCl && x.b.target().has_scalar(x.scalar())
}

/// Whether `Fma` is sure to round only once, as our own for f64 does.
pub fn has_fused_fma(x: Val<'_>) -> bool {
    x.b.flavor().has_fused_fma || !x.b.target().has_scalar(x.scalar())
}

/// Whether to use an instruction that both GLSL and OpenCL have.
pub fn is_native(x: Val<'_>) -> bool {
    has_opencl_functions(x) || may_approximate(x)
}

pub fn sqrt(x: Val<'_>) -> Val<'_> {
    x.unary(Op::Sqrt)
}
