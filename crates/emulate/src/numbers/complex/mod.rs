//! The `complex` dialect. Sums and products round each step to the parts' format, as on the CPU; the
//! other functions are computed in f32 or f64 and rounded at the end.

mod algebraic;
mod divide;
mod table;
mod transcendental;
mod value;

pub(super) use table::ROWS;
