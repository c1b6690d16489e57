//! Devices and their queues.

pub mod discover;
pub mod faults;
pub mod info;
mod registry;
pub mod schedule;

pub(crate) use registry::{drain_at_exit, open};

use crate::driver::{Context, Queue};
use crate::memory::pool::Pool;
use crate::memory::sampler::Samplers;
use crate::memory::staging::Staging;
use crate::program::builds::Builds;
use crate::{Error, Result, lock};
use info::DeviceInfo;
use once_cell::sync::OnceCell;
use schedule::Schedule;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// An accelerator or a custom device.
    Other,
    /// A general-purpose processor.
    Cpu,
}

/// An OpenCL device, with a queue on it. Clones share the queue.
///
/// All handles to one device share its buffers and builds, and compare equal.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Handle>);

/// One queue on a device.
pub(crate) struct Handle {
    pub queue: Arc<Queue>,
    /// The queue's place in the schedule.
    pub slot: usize,
    pub shared: Arc<Shared>,
    /// A profiling queue, for the launches that ask for an event.
    pub timing: OnceCell<Device>,
}

/// What all queues on a device share. The context comes last, so that it is released last.
pub(crate) struct Shared {
    pub schedule: Mutex<Schedule>,
    pub builds: Builds,
    pub pool: Mutex<Pool>,
    pub samplers: Samplers,
    pub staging: Staging,
    pub statistics: Statistics,
    pub info: DeviceInfo,
    pub context: Context,
}

/// Counts of what a device has done.
#[derive(Default)]
pub struct Statistics {
    /// Programs built from source.
    pub compiled: AtomicUsize,
    /// Programs loaded from the binary cache.
    pub loaded: AtomicUsize,
    /// Launches that ran a guarded copy.
    pub guarded_launches: AtomicUsize,
    /// Buffers that the driver allocated, as against those from the pool.
    pub allocations: AtomicUsize,
}

impl Device {
    /// The best device: a GPU before a CPU, and a discrete GPU before an integrated one.
    ///
    /// The environment variable `CL_KERNEL_DEVICE` overrides the choice with `gpu`, `cpu`, part of a
    /// name, or an index into [`Device::all`].
    pub fn best() -> Result<Self> {
        let choice = std::env::var_os("CL_KERNEL_DEVICE").unwrap_or_default();
        let mut attempts = discover::ranked(discover::devices()?, &choice.to_string_lossy())?
            .into_iter()
            .map(registry::open);
        let first = attempts
            .next()
            .unwrap_or_else(|| Err(Error::NoDevice("no OpenCL device was found".to_owned())));
        first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
    }

    /// Every device of every platform that works, in the driver's order. Having none is an error.
    pub fn all() -> Result<Vec<Self>> {
        let attempts: Vec<_> = discover::devices()?
            .into_iter()
            .map(registry::open)
            .collect();
        if attempts.iter().any(Result::is_ok) {
            Ok(attempts.into_iter().flatten().collect())
        } else {
            attempts.into_iter().collect()
        }
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.info().name
    }

    /// What sort of processor it is.
    pub fn kind(&self) -> DeviceKind {
        self.info().kind
    }

    /// Whether it has an extension such as `cl_khr_fp64`, or a feature such as `__opencl_c_images`.
    pub fn supports(&self, extension: &str) -> bool {
        self.info().profile.has(extension)
    }

    /// Another handle to this device, with a queue of its own. Work on different queues may overlap;
    /// operations on one buffer still take effect in the order in which they were issued.
    pub fn new_queue(&self) -> Result<Self> {
        Self::with_queue(&self.0.shared, self.0.shared.create_queue(0)?)
    }

    /// Waits for everything issued through this handle. It reports a kernel's fault once, unless a
    /// read has reported it and the buffers that it marked are overwritten or gone.
    pub fn finish(&self) -> Result<()> {
        self.0
            .timing
            .get()
            .map_or(Ok(()), |timing| timing.0.queue.finish())?;
        self.0.queue.finish()?;
        self.learn_faults(self.own_slots())?;
        lock(&self.0.shared.schedule)
            .journal
            .take_unreported(self.own_slots())
    }

    #[doc(hidden)]
    pub fn __statistics(&self) -> &Statistics {
        &self.0.shared.statistics
    }

    #[inline]
    pub(crate) fn info(&self) -> &DeviceInfo {
        &self.0.shared.info
    }

    /// The bits of this handle's queues.
    pub(crate) fn own_slots(&self) -> u64 {
        1 << self.0.slot | self.0.timing.get().map_or(0, |timing| 1 << timing.0.slot)
    }

    pub(crate) fn timing(&self) -> Result<&Self> {
        self.0.timing.get_or_try_init(|| {
            Self::with_queue(
                &self.0.shared,
                self.0
                    .shared
                    .create_queue(cl3::command_queue::CL_QUEUE_PROFILING_ENABLE)?,
            )
        })
    }

    pub(crate) fn with_queue(shared: &Arc<Shared>, queue: Queue) -> Result<Self> {
        let queue = Arc::new(queue);
        let slot = lock(&shared.schedule).add_queue(queue.clone())?;
        Ok(Self(Arc::new(Handle {
            queue,
            slot,
            shared: shared.clone(),
            timing: OnceCell::new(),
        })))
    }

    pub(crate) fn adopt(info: DeviceInfo, context: Context, queue: Option<Queue>) -> Result<Self> {
        let shared = registry::share(info, context);
        Self::with_queue(&shared, queue.map_or_else(|| shared.create_queue(0), Ok)?)
    }
}

impl Shared {
    fn create_queue(&self, properties: u64) -> Result<Queue> {
        // SAFETY: the context is live and holds the device. This call works on 1.2 devices and later ones alike.
        unsafe {
            create!(clCreateCommandQueue(
                self.context.raw(),
                self.info.id.0,
                properties
            ))
            .map(|raw| Queue::own(raw))
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // Some drivers crash if the process exits with a launch in flight.
        _ = self.queue.finish();
        lock(&self.shared.schedule).remove_queue(self.slot);
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.builds.save();
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.shared, &other.0.shared)
    }
}

impl Eq for Device {}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
