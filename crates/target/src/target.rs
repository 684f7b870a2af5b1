//! The target itself.

use crate::error::Result;
use crate::flavor::Flavor;
use crate::resources::ResourceLimits;
use crate::scalar::Scalar;
use crate::version::Version;
use crate::{extension, refuse};
use rspirv::dr::Operand;
use rustc_hash::FxHashSet;
use spirv::Capability;
use std::fmt::Display;

#[derive(Clone, PartialEq, Debug)]
pub struct Target {
    pub limits: ResourceLimits,
    /// What `index` becomes: 32 or 64.
    pub index_width: u32,
    /// Whether the module has the Vulkan memory model, which subgroup matrices need, instead of GLSL's.
    pub has_vulkan_memory_model: bool,
    version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<String>,

    // The rest follows from the capabilities. The lowering asks for it at nearly every op.
    available: FxHashSet<Capability>,
    flavor: &'static Flavor,
    /// One bit for each [`Scalar`] that the device computes with.
    scalars: u8,
    vector_lengths: &'static [usize],
}

/// The capabilities that a module also declares by declaring this one, directly or not.
pub fn implied_capabilities(capability: Capability) -> Vec<Capability> {
    let mut implied = Operand::Capability(capability).required_capabilities();
    for direct in implied.clone() {
        implied.extend(implied_capabilities(direct));
    }
    implied
}

impl Target {
    /// `index` has 32 bits.
    pub fn new(
        version: Version,
        capabilities: Vec<Capability>,
        extensions: Vec<String>,
        limits: ResourceLimits,
    ) -> Self {
        let mut all = capabilities.clone();
        all.extend(
            capabilities
                .iter()
                .flat_map(|&capability| implied_capabilities(capability)),
        );

        let mut scalars = 0;
        for scalar in Scalar::ALL {
            if scalar
                .capability()
                .is_none_or(|needed| all.contains(&needed))
            {
                scalars |= 1 << scalar as u8;
            }
        }
        let has_vector16 = all.contains(&Capability::Vector16);
        Self {
            limits,
            index_width: 32,
            has_vulkan_memory_model: false,
            version,
            capabilities,
            extensions,
            flavor: Flavor::of(&all),
            available: all.into_iter().collect(),
            scalars,
            vector_lengths: if has_vector16 {
                &[16, 8, 4, 3, 2, 1]
            } else {
                &[4, 3, 2, 1]
            },
        }
    }

    /// The same target with one more capability, and the extension that brings it.
    pub fn with(&self, capability: Capability) -> Self {
        let mut capabilities = self.capabilities.clone();
        if !capabilities.contains(&capability) {
            capabilities.push(capability);
        }
        let target = self.listing(capabilities, self.extensions.clone());
        // An extension that Khronos has taken over is listed after its first form.
        match Operand::Capability(capability).required_extensions().last() {
            Some(extension) => target.with_extension(extension),
            None => target,
        }
    }

    pub fn with_extension(&self, extension: &str) -> Self {
        let mut extensions = self.extensions.clone();
        if !extensions.iter().any(|listed| listed == extension) {
            extensions.push(extension.to_owned());
        }
        self.listing(self.capabilities.clone(), extensions)
    }

    /// The same target with other lists.
    pub(crate) fn listing(&self, capabilities: Vec<Capability>, extensions: Vec<String>) -> Self {
        Self {
            index_width: self.index_width,
            has_vulkan_memory_model: self.has_vulkan_memory_model,
            ..Self::new(self.version, capabilities, extensions, self.limits)
        }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// Those that were stated, without those that they imply.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// Those that were stated, without those that the version includes.
    pub fn extensions(&self) -> &[String] {
        &self.extensions
    }

    #[inline]
    pub fn flavor(&self) -> &'static Flavor {
        self.flavor
    }

    /// False for a target that only lists what functions may use, beyond Vulkan's own buffers.
    pub fn describes_device(&self) -> bool {
        self.has(Capability::Shader) || self.has(Capability::Kernel)
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.available.contains(&capability)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|listed| listed == name)
            || self.version.includes(name)
            || (name == extension::STORAGE_BUFFER && !self.describes_device())
    }

    #[inline]
    pub fn has_scalar(&self, scalar: Scalar) -> bool {
        self.scalars & (1 << scalar as u8) != 0
    }

    /// The lengths of vectors, longest first; 1 stands for a scalar.
    #[inline]
    pub fn vector_lengths(&self) -> &'static [usize] {
        self.vector_lengths
    }

    /// The error says that `user` needs the capability.
    pub fn require(&self, capability: Capability, user: impl Display) -> Result<()> {
        if !self.has(capability) {
            refuse!(
                "{user} needs the {capability:?} capability, which the target lacks; add it if the device has it"
            );
        }
        Ok(())
    }

    pub fn require_extension(&self, name: &str, user: impl Display) -> Result<()> {
        if !self.has_extension(name) {
            refuse!(
                "{user} needs the {name} extension, which the target lacks; add it if the device has it"
            );
        }
        Ok(())
    }
}
