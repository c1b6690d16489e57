//! The handle to a device.

mod issue;
mod limits;
mod profiler;
pub mod registry;
mod shared;
pub mod stream;

pub use profiler::Profiler;

use crate::driver::Queue;
use crate::faults::fault::Inbox;
use crate::memory::running;
use crate::target::info::{DeviceInfo, DeviceKind};
use crate::target::statistics::Statistics;
use crate::target::{Target, discover};
use crate::{Error, Result};
use shared::Shared;
use std::sync::Arc;
use stream::Stream;

/// A handle to an OpenCL device, with a queue on it. Clones are the same handle.
///
/// All handles to one device share its buffers and builds, and compare equal.
#[derive(Clone)]
pub struct Device(Arc<Handle>);

struct Handle {
    stream: Arc<Stream>,
    inbox: Arc<Inbox>,
    is_sanitized: bool,
}

impl Device {
    /// The best device: a GPU before a CPU, and a discrete GPU before an integrated one.
    ///
    /// Each call gives a handle of its own, which hears only of its own faults. They share one queue.
    ///
    /// The environment variable `CL_KERNEL_DEVICE` overrides the choice with `gpu`, `cpu`, part of a
    /// name, or an index into [`Device::all`].
    pub fn best() -> Result<Self> {
        let choice = std::env::var_os("CL_KERNEL_DEVICE").unwrap_or_default();
        let ranked = discover::ranked(discover::devices()?, &choice.to_string_lossy())?;
        let mut attempts = ranked.into_iter().map(Self::open);
        let first = attempts
            .next()
            .unwrap_or_else(|| Err(Error::NoDevice("no OpenCL device was found".to_owned())));
        first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
    }

    /// Every device of every platform that works, in the driver's order. Having none is an error.
    pub fn all() -> Result<Vec<Self>> {
        let attempts: Vec<_> = discover::devices()?.into_iter().map(Self::open).collect();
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
        let stream = Stream::new(self.shared(), self.target().queue(0)?)?;
        Ok(Self::handle(Arc::new(stream), self.is_sanitized()))
    }

    /// Another handle to this device and its queue, whose launches also look for data races and for
    /// reads of local or private memory that nothing has set. A finding is an [`Error::Fault`], and
    /// travels with the launch's output as an overrun does.
    ///
    /// Such launches take several times as long, and need shadow memory. The environment variable
    /// `CL_KERNEL_SANITIZE=1` sanitizes every handle.
    pub fn sanitized(&self) -> Result<Self> {
        Ok(Self::handle(self.0.stream.clone(), true))
    }

    /// Whether this handle's launches are [sanitized](Self::sanitized).
    #[inline]
    pub fn is_sanitized(&self) -> bool {
        self.0.is_sanitized
    }

    /// Waits for everything issued through this handle. It reports a kernel's fault once, unless a
    /// read has reported it and the buffers that it marked are overwritten or gone.
    ///
    /// In the closure of [`Device::tune`], it reports only the faults of that run.
    pub fn finish(&self) -> Result<()> {
        let profiles = &self.shared().profiles;
        profiles.waiting("finish", || self.stream().drain_all())?;
        // Other faults are not a candidate's, and must stay for a `finish` after the tuning.
        if running::is_on(self) {
            return running::with(self, |trial| trial.run.finish());
        }
        self.inbox().take()
    }

    #[doc(hidden)]
    pub fn __statistics(&self) -> &Statistics {
        &self.target().statistics
    }

    fn new(stream: Arc<Stream>) -> Self {
        Self::handle(stream, crate::switch("CL_KERNEL_SANITIZE").is_some())
    }

    fn handle(stream: Arc<Stream>, is_sanitized: bool) -> Self {
        Self(Arc::new(Handle {
            stream,
            inbox: Arc::default(),
            is_sanitized,
        }))
    }

    pub(crate) fn open(info: DeviceInfo) -> Result<Self> {
        registry::open(info).map(Self::new)
    }

    pub(crate) fn with_queue(shared: &Arc<Shared>, queue: Queue) -> Result<Self> {
        Ok(Self::new(Arc::new(Stream::new(shared, queue)?)))
    }

    #[inline]
    pub(crate) fn stream(&self) -> &Stream {
        &self.0.stream
    }

    pub(crate) fn inbox(&self) -> &Arc<Inbox> {
        &self.0.inbox
    }

    #[inline]
    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.stream().shared
    }

    #[inline]
    pub(crate) fn target(&self) -> &Target {
        &self.shared().target
    }

    #[inline]
    pub(crate) fn info(&self) -> &DeviceInfo {
        &self.target().info
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.shared(), other.shared())
    }
}

impl Eq for Device {}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
