//! What a device offers. Every stage asks one [`Target`], whether that came from a name, from a
//! `spirv.target_env` or from the device itself.
//!
//! ```
//! use spirvify_target::{Capability, Scalar, Target};
//!
//! let target: Target = "vulkan1.2+Int64".parse().unwrap();
//! assert!(target.has(Capability::Int64) && !target.has_scalar(Scalar::F16));
//! ```

#![forbid(unsafe_code)]

mod error;
pub mod extension;
mod flavor;
pub mod limits;
mod name;
mod resources;
mod scalar;
mod target;
mod version;

pub use error::{Error, Result};
pub use flavor::{Api, Flavor, MathSet};
pub use name::TargetName;
pub use resources::ResourceLimits;
pub use scalar::Scalar;
pub use spirv::{Capability, StorageClass};
pub use target::{Target, implied_capabilities};
pub use version::Version;
