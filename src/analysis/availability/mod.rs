//! What SPIR-V code needs of its target, from the dialect's availability interfaces.

mod declared;
mod needs;

pub use declared::Declared;
pub use needs::Need;
