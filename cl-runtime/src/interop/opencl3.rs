//! opencl3's objects, each of which holds a reference to a handle.

use crate::driver::{Context, DeviceId, share_library};
use crate::{Buffer, Device, DeviceType, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::ClMem;

impl Device {
    /// Adopts an in-order queue of opencl3's, with its context and device. Both sides keep a
    /// reference, and their commands run in the order in which they are issued.
    pub fn from_opencl3(queue: &CommandQueue) -> Result<Self> {
        // SAFETY: opencl3's wrapper keeps the queue alive.
        unsafe { Self::from_raw_queue(queue.get()) }
    }

    /// Adopts a context of opencl3's: one handle for each of its devices, each with a new queue.
    pub fn from_opencl3_context(context: &opencl3::context::Context) -> Result<Vec<Self>> {
        // SAFETY: opencl3's wrapper keeps the context alive.
        let ours = unsafe { Context::retain(context.get()) }?;
        let mut devices = Vec::new();
        for &id in context.devices() {
            // SAFETY: the context keeps its devices alive, and is kept beside the id.
            devices.push(Self::in_context(&ours, unsafe { DeviceId::new(id) })?);
        }
        Ok(devices)
    }

    /// The device's context, for use with opencl3.
    pub fn opencl3_context(&self) -> Result<opencl3::context::Context> {
        share_library()?;
        let context = self.target().context.share()?;
        Ok(opencl3::context::Context::new(context, &[self.raw_id()]))
    }

    /// This handle's queue, for use with opencl3.
    pub fn opencl3_queue(&self) -> Result<CommandQueue> {
        share_library()?;
        self.stream().export()?;
        Ok(CommandQueue::new(self.stream().main.queue.share()?, 3))
    }
}

impl<T: DeviceType> Buffer<T> {
    /// Adopts a buffer of opencl3's, from the same context as `device`. Both refer to the same memory.
    ///
    /// Adoptions of one buffer share its order across queues, and its faults. A buffer and its sub-buffers do not.
    pub fn from_opencl3(device: &Device, buffer: &opencl3::memory::Buffer<T>) -> Result<Self> {
        // SAFETY: opencl3's wrapper keeps the buffer alive, and to make or map one there is `unsafe`.
        unsafe { Self::from_raw(device, buffer.get()) }
    }

    /// The same memory as a buffer of opencl3's. Use it on [`Device::opencl3_queue`] of the buffer's
    /// device handle, which keeps the order of operations.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Buffer<T>> {
        share_library()?;
        self.raw()?;
        let memory = &self.region().allocation.block().memory;
        Ok(opencl3::memory::Buffer::new(memory.share()?))
    }
}
