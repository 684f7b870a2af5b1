//! A logical device that owns every object made from it.

use super::adapter::Adapter;
use super::features::Features;
use anyhow::{Context, Result};
use ash::prelude::VkResult;
use ash::vk;
use spirvify_program::Binary;
use std::cell::RefCell;
use std::sync::Arc;

type Destructor = Box<dyn FnOnce(&ash::Device) + Send>;
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// How long the device keeps an object.
#[derive(Clone, Copy)]
pub enum Lifetime {
    /// Until the next run. Such an object may refer to those of the session.
    Run,
    Session,
}

pub struct Device {
    pub raw: ash::Device,
    pub adapter: Arc<Adapter>,
    /// For each lifetime.
    destructors: [RefCell<Vec<Destructor>>; 2],
}

impl Device {
    /// Enables just the features that the binary needs.
    pub fn new(adapter: Arc<Adapter>, binary: &Binary) -> Result<Self> {
        let mut features = Features::none(&adapter);
        features.add_needs_of(binary)?;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let info = features.enable_in(vk::DeviceCreateInfo::default().queue_create_infos(&queues));
        // SAFETY: `Features` holds only what the physical device offers.
        let raw = unsafe {
            adapter
                .instance()
                .create_device(adapter.physical, &info, None)
        };
        let raw = raw.with_context(|| format!("cannot open {}", adapter.name()))?;
        Ok(Self {
            raw,
            adapter,
            destructors: Default::default(),
        })
    }

    /// Keeps a new object for that long.
    ///
    /// # Safety
    /// `created` comes from this device, and nothing else destroys it.
    pub unsafe fn own<T: Copy + Send + 'static>(
        &self,
        lifetime: Lifetime,
        created: VkResult<T>,
        destroy: Destroy<T>,
    ) -> VkResult<T> {
        let object = created?;
        // SAFETY: this runs once, on an idle device, after the objects made later are destroyed.
        let destructor = move |device: &ash::Device| unsafe { destroy(device, object, None) };
        self.destructors[lifetime as usize]
            .borrow_mut()
            .push(Box::new(destructor));
        Ok(object)
    }

    pub fn release(&mut self, lifetime: Lifetime) {
        // SAFETY: no other thread uses the queue. A lost device counts as idle.
        unsafe { self.raw.device_wait_idle() }.ok();
        self.destructors[lifetime as usize]
            .take()
            .into_iter()
            .rev()
            .for_each(|destructor| destructor(&self.raw));
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.release(Lifetime::Run);
        self.release(Lifetime::Session);
        // SAFETY: all of its objects are destroyed.
        unsafe { self.raw.destroy_device(None) }
    }
}
