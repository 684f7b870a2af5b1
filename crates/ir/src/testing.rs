//! What the tests of this crate share.

use crate::builder::{Builder, Val, Vals};
use crate::function::{Detail, Function};
use crate::module::Module;
use crate::opcode::Op;
use crate::types::Ty;
use crate::verify::verify;
use spirvify_target::Scalar;

pub const INTEGERS: [Scalar; 4] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];

#[rustfmt::skip]
pub const BINARY_OPS: [Op; 17] = {
    use Op::*;
    [IAdd, ISub, IMul, SDiv, UDiv, SRem, UMod, BitwiseAnd, BitwiseOr, BitwiseXor,
     ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic, SMin, SMax, UMin, UMax]
};

#[rustfmt::skip]
pub const COMPARISONS: [Op; 10] = {
    use Op::*;
    [IEqual, INotEqual, SLessThan, SLessThanEqual, SGreaterThan, SGreaterThanEqual,
     ULessThan, ULessThanEqual, UGreaterThan, UGreaterThanEqual]
};

pub fn module(target: &str) -> Module<'static> {
    Module::new(target.parse().unwrap())
}

/// A function that returns what `body` makes of its parameters. It need not be valid.
pub fn build_unverified(
    module: &Module,
    parameters: &[Ty],
    body: impl for<'b> FnOnce(&'b Builder<'b>, &[Val<'b>]) -> Val<'b>,
) -> Function {
    let b = Builder::new(module);
    let arguments: Vals = parameters
        .iter()
        .map(|&ty| b.add_argument(Function::ENTRY, ty))
        .collect();
    let result = body(&b, &arguments);
    b.effect(Op::ReturnValue, Ty::Void, &[result], Detail::None);
    b.finish()
}

pub fn build(
    module: &Module,
    parameters: &[Ty],
    body: impl for<'b> FnOnce(&'b Builder<'b>, &[Val<'b>]) -> Val<'b>,
) -> Function {
    let function = build_unverified(module, parameters, body);
    assert_eq!(verify(module, &function), Ok(()));
    function
}

/// Bits that are often small, or near an end of the signed range.
pub fn random_bits(random: &mut fastrand::Rng, scalar: Scalar) -> u64 {
    let bits = match random.u8(..4) {
        0 => random.i64(-2..=2) as u64,
        1 => random.u32(..=scalar.width()).into(),
        2 => (scalar.mask() >> 1).wrapping_add_signed(random.i64(-1..=2)),
        _ => random.u64(..),
    };
    bits & scalar.mask()
}
