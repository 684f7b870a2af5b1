//! From a module's capabilities and extensions to the Vulkan features that allow them.

use super::adapter::Adapter;
use anyhow::{Context, Result, bail, ensure};
use ash::vk::SubgroupFeatureFlags as Subgroup;
use ash::{ext, khr, vk};
use spirv::Capability;
use spirvify_program::Binary;
use spirvify_target::extension;
use std::any::Any;
use std::ffi::{CStr, c_char};

/// A structure of features, which can be both queried and enabled.
trait Group: Any + vk::ExtendsPhysicalDeviceFeatures2 + vk::ExtendsDeviceCreateInfo {}
impl<T: Any + vk::ExtendsPhysicalDeviceFeatures2 + vk::ExtendsDeviceCreateInfo> Group for T {}

/// What to enable on a logical device.
pub struct Features<'a> {
    adapter: &'a Adapter,
    core: vk::PhysicalDeviceFeatures,
    groups: Vec<Box<dyn Group>>,
    extensions: Vec<&'static CStr>,
    extension_pointers: Vec<*const c_char>,
}

/// `require!(features, field)` for Vulkan 1.0's features, and `require!(features, Group.field,
/// extension)` for later ones. The extension is left out for those of Vulkan 1.1.
macro_rules! require {
    ($features:ident, $field:ident) => {
        $features.core(stringify!($field), |core| &mut core.$field)
    };
    ($features:ident, $group:ident.$field:ident $(, $extension:path)?) => {{
        $($features.extension($extension)?;)?
        $features.grouped(stringify!($field), |group: &mut vk::$group<'static>| &mut group.$field)
    }};
}

impl<'a> Features<'a> {
    pub fn none(adapter: &'a Adapter) -> Self {
        let (groups, extensions, extension_pointers) = Default::default();
        Self {
            adapter,
            core: Default::default(),
            groups,
            extensions,
            extension_pointers,
        }
    }

    pub fn add_needs_of(&mut self, binary: &Binary) -> Result<()> {
        let device = self.adapter.name();
        self.check_version(binary)?;
        // A device that has this extension may be opened only with it.
        if self.adapter.has_extension(khr::portability_subset::NAME) {
            self.extension(khr::portability_subset::NAME)?;
        }
        for &capability in binary.capabilities() {
            let allowed = self.allow(capability);
            allowed
                .with_context(|| format!("{device} cannot run the capability {capability:?}"))?;
        }
        for extension in binary.extensions() {
            let allowed = self.allow_extension(extension);
            allowed.with_context(|| format!("{device} cannot run the extension {extension}"))?;
        }
        for &(mode, width) in binary.modes_with_a_number() {
            ensure!(
                self.adapter.has_float_mode(mode, width),
                "{device} lacks {mode:?} for floats of {width} bits"
            );
        }
        self.allow_wide_subgroup_types(binary);
        Ok(())
    }

    pub fn enable_in<'b>(&'b mut self, info: vk::DeviceCreateInfo<'b>) -> vk::DeviceCreateInfo<'b> {
        self.extension_pointers = self.extensions.iter().map(|name| name.as_ptr()).collect();
        let info = info
            .enabled_features(&self.core)
            .enabled_extension_names(&self.extension_pointers);
        self.groups
            .iter_mut()
            .fold(info, |info, group| info.push_next(group.as_mut()))
    }

    fn check_version(&self, binary: &Binary) -> Result<()> {
        let (version, device) = (binary.version(), self.adapter.name());
        let needed = version.vulkan_minor();
        ensure!(
            self.adapter.vulkan_minor() >= needed,
            "SPIR-V {version} needs Vulkan 1.{needed}, which {device} lacks"
        );
        Ok(())
    }

    #[rustfmt::skip]
    pub fn allow(&mut self, capability: Capability) -> Result<()> {
        use Capability::*;
        match capability {
            Shader | Matrix => Ok(()),
            Kernel | Addresses | Linkage => bail!("Vulkan has no such capability"),
            Int16 => require!(self, shader_int16),
            Int64 => require!(self, shader_int64),
            Float64 => require!(self, shader_float64),
            Int8 => require!(self, PhysicalDeviceShaderFloat16Int8Features.shader_int8, khr::shader_float16_int8::NAME),
            Float16 => require!(self, PhysicalDeviceShaderFloat16Int8Features.shader_float16, khr::shader_float16_int8::NAME),
            StorageBuffer8BitAccess => require!(self, PhysicalDevice8BitStorageFeatures.storage_buffer8_bit_access, khr::_8bit_storage::NAME),
            UniformAndStorageBuffer8BitAccess => require!(self, PhysicalDevice8BitStorageFeatures.uniform_and_storage_buffer8_bit_access, khr::_8bit_storage::NAME),
            StoragePushConstant8 => require!(self, PhysicalDevice8BitStorageFeatures.storage_push_constant8, khr::_8bit_storage::NAME),
            StorageBuffer16BitAccess => require!(self, PhysicalDevice16BitStorageFeatures.storage_buffer16_bit_access),
            UniformAndStorageBuffer16BitAccess => require!(self, PhysicalDevice16BitStorageFeatures.uniform_and_storage_buffer16_bit_access),
            StoragePushConstant16 => require!(self, PhysicalDevice16BitStorageFeatures.storage_push_constant16),
            VariablePointersStorageBuffer => require!(self, PhysicalDeviceVariablePointersFeatures.variable_pointers_storage_buffer),
            VariablePointers => self.allow(VariablePointersStorageBuffer).and(require!(self, PhysicalDeviceVariablePointersFeatures.variable_pointers)),
            // One capability stands for an atomic in buffers and in workgroup memory.
            Int64Atomics => require!(self, PhysicalDeviceShaderAtomicInt64Features.shader_buffer_int64_atomics, khr::shader_atomic_int64::NAME)
                .and(require!(self, PhysicalDeviceShaderAtomicInt64Features.shader_shared_int64_atomics)),
            AtomicFloat32AddEXT => require!(self, PhysicalDeviceShaderAtomicFloatFeaturesEXT.shader_buffer_float32_atomic_add, ext::shader_atomic_float::NAME)
                .and(require!(self, PhysicalDeviceShaderAtomicFloatFeaturesEXT.shader_shared_float32_atomic_add)),
            AtomicFloat64AddEXT => require!(self, PhysicalDeviceShaderAtomicFloatFeaturesEXT.shader_buffer_float64_atomic_add, ext::shader_atomic_float::NAME)
                .and(require!(self, PhysicalDeviceShaderAtomicFloatFeaturesEXT.shader_shared_float64_atomic_add)),
            VulkanMemoryModel => require!(self, PhysicalDeviceVulkanMemoryModelFeatures.vulkan_memory_model, khr::vulkan_memory_model::NAME),
            VulkanMemoryModelDeviceScope => require!(self, PhysicalDeviceVulkanMemoryModelFeatures.vulkan_memory_model_device_scope, khr::vulkan_memory_model::NAME),
            CooperativeMatrixKHR => require!(self, PhysicalDeviceCooperativeMatrixFeaturesKHR.cooperative_matrix, khr::cooperative_matrix::NAME),
            GroupNonUniformRotateKHR => require!(self, PhysicalDeviceShaderSubgroupRotateFeaturesKHR.shader_subgroup_rotate, khr::shader_subgroup_rotate::NAME)
                .and(require!(self, PhysicalDeviceShaderSubgroupRotateFeaturesKHR.shader_subgroup_rotate_clustered)),
            DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => require!(self, PhysicalDeviceShaderIntegerDotProductFeatures.shader_integer_dot_product, khr::shader_integer_dot_product::NAME),
            DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => self.extension(khr::shader_float_controls::NAME),
            GroupNonUniform => self.subgroup(Subgroup::BASIC),
            GroupNonUniformVote => self.subgroup(Subgroup::VOTE),
            GroupNonUniformArithmetic => self.subgroup(Subgroup::ARITHMETIC),
            GroupNonUniformBallot => self.subgroup(Subgroup::BALLOT),
            GroupNonUniformShuffle => self.subgroup(Subgroup::SHUFFLE),
            GroupNonUniformShuffleRelative => self.subgroup(Subgroup::SHUFFLE_RELATIVE),
            GroupNonUniformClustered => self.subgroup(Subgroup::CLUSTERED),
            GroupNonUniformQuad => self.subgroup(Subgroup::QUAD),
            _ => bail!("this runtime does not know which Vulkan feature allows it"),
        }
    }

    /// Most SPIR-V extensions come with the feature of a capability; these do not.
    fn allow_extension(&mut self, name: &str) -> Result<()> {
        match name {
            extension::FLOAT_CONTROLS => self.extension(khr::shader_float_controls::NAME),
            extension::NON_SEMANTIC_INFO => self.extension(khr::shader_non_semantic_info::NAME),
            _ => Ok(()),
        }
    }

    /// No capability stands for subgroup operations on types that are not 32 bits wide, so the
    /// feature is enabled where a module might have one and the device offers it.
    fn allow_wide_subgroup_types(&mut self, binary: &Binary) {
        use Capability::{Float16, Int8, Int16, Int64};
        let has_types = binary
            .capabilities()
            .iter()
            .any(|c| matches!(c, Int8 | Int16 | Int64 | Float16));
        let has_groups = binary
            .capabilities()
            .iter()
            .any(|c| format!("{c:?}").starts_with("GroupNon"));
        let mut enable = || -> Result<()> {
            require!(
                self,
                PhysicalDeviceShaderSubgroupExtendedTypesFeatures.shader_subgroup_extended_types,
                khr::shader_subgroup_extended_types::NAME
            )
        };
        if has_types && has_groups {
            enable().ok();
        }
    }

    fn extension(&mut self, name: &'static CStr) -> Result<()> {
        if !self.extensions.contains(&name) {
            ensure!(
                self.adapter.has_extension(name),
                "it lacks {}",
                name.to_string_lossy()
            );
            self.extensions.push(name);
        }
        Ok(())
    }

    fn subgroup(&self, operations: Subgroup) -> Result<()> {
        let offered = self.adapter.subgroups().supported_operations;
        ensure!(
            offered.contains(operations),
            "it lacks {operations:?} subgroup operations"
        );
        Ok(())
    }

    fn core(&mut self, name: &str, field: Field<vk::PhysicalDeviceFeatures>) -> Result<()> {
        let adapter = self.adapter;
        // SAFETY: the physical device belongs to the instance.
        let mut offered = unsafe {
            adapter
                .instance()
                .get_physical_device_features(adapter.physical)
        };
        enable(name, field, &mut offered, &mut self.core)
    }

    fn grouped<T: Group + Default>(&mut self, name: &str, field: Field<T>) -> Result<()> {
        let (adapter, mut offered) = (self.adapter, T::default());
        let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut offered);
        // SAFETY: `require!` has checked that the device has the extension that defines `T`.
        unsafe {
            adapter
                .instance()
                .get_physical_device_features2(adapter.physical, &mut query)
        };
        enable(name, field, &mut offered, self.group())
    }

    /// A structure may occur in the chain only once.
    fn group<T: Group + Default>(&mut self) -> &mut T {
        if !self
            .groups
            .iter()
            .any(|group| (group.as_ref() as &dyn Any).is::<T>())
        {
            self.groups.push(Box::<T>::default());
        }
        let mut groups = self
            .groups
            .iter_mut()
            .map(|group| group.as_mut() as &mut dyn Any);
        groups
            .find_map(<dyn Any>::downcast_mut)
            .expect("added above")
    }
}

type Field<T> = fn(&mut T) -> &mut vk::Bool32;

fn enable<T>(name: &str, field: Field<T>, offered: &mut T, enabled: &mut T) -> Result<()> {
    ensure!(*field(offered) == vk::TRUE, "it lacks the feature {name}");
    *field(enabled) = vk::TRUE;
    Ok(())
}
