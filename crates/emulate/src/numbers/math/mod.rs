//! The `math` dialect.
//!
//! Functions are computed in f32 or f64; a narrower format is widened, and rounded once at the end.
//! OpenCL's instructions are accurate, so they are used wherever the dialect has them. Most of GLSL's
//! are accurate only on part of their domain and take no f64, so they are used under `afn` alone.

mod arc;
mod erf;
mod exp;
mod fma;
mod hyperbolic;
mod log;
mod native;
mod pair;
mod polynomial;
mod power;
mod remainder;
mod rounding;
mod table;
mod trig;
mod widen;

pub(super) use arc::atan2;
pub(super) use exp::{exp, exp_times, expm1};
pub(super) use hyperbolic::{cosh, sinh};
pub(super) use log::{log, log1p};
pub(super) use native::sqrt;
pub(super) use power::pow;
pub(super) use table::ROWS;
pub(super) use trig::sin_cos;
pub(super) use widen::uncontracted;
