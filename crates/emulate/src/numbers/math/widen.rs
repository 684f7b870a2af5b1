//! Computing a function of any float format in f32 or f64.
//!
//! ```text
//! math.sin %x : f16   =>   wide   = FConvert x : f32
//!                          sine   = FunctionCall @__spirvify_sin_1xf32_0 wide
//!                          result = FConvert sine : f16
//! ```

use crate::numbers::num::Num;
use spirvify_ir::{FastMath, Val};

impl<'b> Num<'b> {
    /// Results of this float's format, computed from its value as an f32 or an f64.
    pub(super) fn computed<const N: usize>(
        self,
        compute: impl FnOnce(Val<'b>) -> [Val<'b>; N],
    ) -> [Self; N] {
        uncontracted(self.val, || compute(self.widened().val))
            .map(|val| Self::from(val).convert_float(self.element))
    }

    pub(super) fn mapped(self, compute: impl FnOnce(Val<'b>) -> Val<'b>) -> Self {
        self.computed(|x| [compute(x)])[0]
    }

    /// Like [`Self::mapped`], but a long sequence is built once for each module.
    pub(super) fn function(self, name: &'static str, compute: fn(Val<'_>) -> Val<'_>) -> Self {
        self.mapped(|x| x.b.routine(name, &[x], |x| [compute(x[0])].into())[0])
    }

    pub(super) fn function_with(
        self,
        name: &'static str,
        other: Self,
        compute: for<'r> fn(Val<'r>, Val<'r>) -> Val<'r>,
    ) -> Self {
        self.mapped(|x| {
            x.b.routine(name, &[x, other.widened().val], |x| {
                [compute(x[0], x[1])].into()
            })[0]
        })
    }
}

/// The functions count on each of their own steps being rounded as written.
pub fn uncontracted<R>(x: Val<'_>, build: impl FnOnce() -> R) -> R {
    x.b.with_fast_math(x.b.fast_math() - FastMath::CONTRACT, build)
}
