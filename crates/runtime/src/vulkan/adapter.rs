//! The Vulkan instance, and the physical device chosen from it.

use anyhow::{Context, Result, ensure};
use ash::vk;
use spirv::ExecutionMode;
use std::cmp::Reverse;
use std::ffi::CStr;

const LATEST_API: u32 = vk::API_VERSION_1_3;
const NO_DEVICE: &str =
    "no Vulkan 1.1 device with a compute queue; install a driver such as lavapipe";

/// A physical device.
pub struct Adapter {
    instance: Instance,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) queue_family: u32,
    properties: vk::PhysicalDeviceProperties,
    /// Read once, since each capability and each launch asks for them.
    extensions: Vec<vk::ExtensionProperties>,
}

struct Instance {
    raw: ash::Instance,
    /// Keeps the loader mapped.
    _entry: ash::Entry,
}

impl Instance {
    fn new() -> Result<Self> {
        // SAFETY: this opens the system's Vulkan loader, which outlives the instance in `Self`.
        let entry = unsafe { ash::Entry::load() }.context("cannot load Vulkan")?;
        let application = vk::ApplicationInfo::default().api_version(LATEST_API);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);

        // The loader hides drivers such as MoltenVK unless it is asked for them.
        let portability = ash::khr::portability_enumeration::NAME;
        let names = [portability.as_ptr()];
        // SAFETY: the call takes no handle.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        if offered
            .iter()
            .any(|it| it.extension_name_as_c_str() == Ok(portability))
        {
            info = info
                .enabled_extension_names(&names)
                .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        // SAFETY: `info` points only at locals that outlive the call.
        let raw = unsafe { entry.create_instance(&info, None) }.context(NO_DEVICE)?;
        Ok(Self { raw, _entry: entry })
    }

    fn compute_family(&self, physical: vk::PhysicalDevice) -> Option<u32> {
        // SAFETY: `physical` was enumerated from this instance.
        let families = unsafe {
            self.raw
                .get_physical_device_queue_family_properties(physical)
        };
        let computes =
            |f: &vk::QueueFamilyProperties| f.queue_flags.contains(vk::QueueFlags::COMPUTE);
        families.iter().position(computes).map(|index| index as u32)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device holds its adapter, and so is gone.
        unsafe { self.raw.destroy_instance(None) }
    }
}

/// Lower is better: hardware before software, then the newest driver.
fn rank(properties: &vk::PhysicalDeviceProperties) -> impl Ord + use<> {
    let kind = match properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::CPU => 2,
        _ => 1,
    };
    (kind, Reverse(properties.api_version))
}

fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    properties
        .device_name_as_c_str()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl Adapter {
    /// Opens the best device, or the best of those whose name contains `name`.
    pub fn open(name: Option<&str>) -> Result<Self> {
        let instance = Instance::new()?;
        // SAFETY: the instance is alive.
        let all = unsafe { instance.raw.enumerate_physical_devices() }.context(NO_DEVICE)?;
        let usable = all.into_iter().filter_map(|physical| {
            // SAFETY: `physical` was enumerated from this instance.
            let properties = unsafe { instance.raw.get_physical_device_properties(physical) };
            let family = instance.compute_family(physical)?;
            (properties.api_version >= vk::API_VERSION_1_1)
                .then_some((physical, family, properties))
        });
        let mut usable: Vec<_> = usable.collect();
        ensure!(!usable.is_empty(), NO_DEVICE);
        usable.sort_by_key(|(.., properties)| rank(properties));

        let names: Vec<_> = usable
            .iter()
            .map(|(.., properties)| name_of(properties))
            .collect();
        let wanted = name.unwrap_or_default();
        let chosen = names
            .iter()
            .position(|name| name.contains(wanted))
            .with_context(|| {
                format!(
                    "no Vulkan device is named '{wanted}'; there are: {}",
                    names.join("; ")
                )
            })?;
        let (physical, queue_family, properties) = usable[chosen];
        // SAFETY: `physical` was enumerated from this instance.
        let extensions = unsafe { instance.raw.enumerate_device_extension_properties(physical) }?;
        Ok(Self {
            instance,
            physical,
            queue_family,
            properties,
            extensions,
        })
    }

    pub fn name(&self) -> String {
        name_of(&self.properties)
    }

    pub(crate) fn instance(&self) -> &ash::Instance {
        &self.instance.raw
    }

    /// The `x` of Vulkan 1.x, as far as the instance goes.
    pub(crate) fn vulkan_minor(&self) -> u32 {
        vk::api_version_minor(self.properties.api_version.min(LATEST_API))
    }

    /// The nanoseconds of one tick of the queue's clock, and the bits that it counts in: none if it has no clock.
    pub(crate) fn clock(&self) -> (f64, u32) {
        // SAFETY: the physical device belongs to the instance.
        let families = unsafe {
            self.instance()
                .get_physical_device_queue_family_properties(self.physical)
        };
        (
            self.properties.limits.timestamp_period.into(),
            families[self.queue_family as usize].timestamp_valid_bits,
        )
    }

    pub(crate) fn has_extension(&self, name: &CStr) -> bool {
        self.extensions
            .iter()
            .any(|extension| extension.extension_name_as_c_str() == Ok(name))
    }

    pub fn subgroup_size(&self) -> u32 {
        self.subgroups().subgroup_size
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.properties.limits
    }

    pub(crate) fn subgroups(&self) -> vk::PhysicalDeviceSubgroupProperties<'static> {
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        // SAFETY: the device has Vulkan 1.1, which defines both structures.
        unsafe {
            self.instance()
                .get_physical_device_properties2(self.physical, &mut all)
        };
        subgroup
    }

    /// Whether a kernel may ask for this execution mode on floats of this width. Any other mode is allowed.
    pub(crate) fn has_float_mode(&self, mode: ExecutionMode, width: u32) -> bool {
        let mut p = vk::PhysicalDeviceFloatControlsProperties::default();
        if self.has_extension(ash::khr::shader_float_controls::NAME) {
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut p);
            // SAFETY: the device has the extension that defines the structure.
            unsafe {
                self.instance()
                    .get_physical_device_properties2(self.physical, &mut all)
            };
        }
        let by_width = match mode {
            ExecutionMode::SignedZeroInfNanPreserve => [
                p.shader_signed_zero_inf_nan_preserve_float16,
                p.shader_signed_zero_inf_nan_preserve_float32,
                p.shader_signed_zero_inf_nan_preserve_float64,
            ],
            ExecutionMode::DenormPreserve => [
                p.shader_denorm_preserve_float16,
                p.shader_denorm_preserve_float32,
                p.shader_denorm_preserve_float64,
            ],
            ExecutionMode::RoundingModeRTE => [
                p.shader_rounding_mode_rte_float16,
                p.shader_rounding_mode_rte_float32,
                p.shader_rounding_mode_rte_float64,
            ],
            _ => return true,
        };
        by_width.get(width as usize / 32) == Some(&vk::TRUE)
    }
}
