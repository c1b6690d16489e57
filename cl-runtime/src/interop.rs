//! Both ways with opencl3, so that a program can move over one kernel at a time.

use crate::device::registry;
use crate::driver::{Context, DeviceId, Memory, Queue};
use crate::faults::journal::Use;
use crate::memory::allocation::Allocation;
use crate::target::info::DeviceInfo;
use crate::{Buffer, Device, DeviceType, Error, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::ClMem;

fn usable(id: DeviceId) -> Result<DeviceInfo> {
    let info = DeviceInfo::query(id)?;
    match &info.defect {
        Some(defect) => Err(Error::NoDevice(format!("{} {defect}", info.name))),
        None => Ok(info),
    }
}

impl Device {
    /// Adopts an in-order queue of opencl3's, with its context and device. Both sides keep a
    /// reference, and their commands run in the order in which they are issued.
    pub fn from_opencl3(queue: &CommandQueue) -> Result<Self> {
        // SAFETY: opencl3's wrapper keeps the queue alive.
        let queue = unsafe { Queue::retain(queue.get()) }?;
        if !queue.is_in_order()? {
            return Err(Error::InvalidArgument(
                "an out-of-order queue cannot be adopted; use `Device::from_opencl3_context`"
                    .to_owned(),
            ));
        }
        let shared = registry::adopt(usable(queue.device()?)?, Context::of(&queue)?);
        let device = Self::with_queue(&shared, queue)?;
        device.stream().export()?;
        Ok(device)
    }

    /// Adopts a context of opencl3's: one handle for each of its devices, each with a new queue.
    pub fn from_opencl3_context(context: &opencl3::context::Context) -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        for &id in context.devices() {
            // SAFETY: opencl3's wrapper keeps the context alive.
            let context = unsafe { Context::retain(context.get()) }?;
            // SAFETY: the context keeps its devices alive, and is kept beside the id.
            let id = unsafe { DeviceId::new(id) };
            let shared = registry::adopt(usable(id)?, context);
            devices.push(Self::with_queue(&shared, shared.target.queue(0)?)?);
        }
        Ok(devices)
    }

    /// The device's context, for use with opencl3.
    pub fn opencl3_context(&self) -> Result<opencl3::context::Context> {
        let context = self.target().context.share()?;
        let devices = [self.info().id.raw()];
        Ok(opencl3::context::Context::new(context, &devices))
    }

    /// This handle's queue, for use with opencl3.
    pub fn opencl3_queue(&self) -> Result<CommandQueue> {
        self.stream().export()?;
        Ok(CommandQueue::new(self.stream().main.queue.share()?, 3))
    }
}

impl<T: DeviceType> Buffer<T> {
    /// Adopts a buffer of opencl3's, from the same context as `device`. Both refer to the same memory.
    ///
    /// Adoptions of one buffer share its order across queues, and its faults. A buffer and its sub-buffers do not.
    pub fn from_opencl3(device: &Device, buffer: &opencl3::memory::Buffer<T>) -> Result<Self> {
        // SAFETY: opencl3's wrapper keeps the buffer alive.
        let memory = unsafe { Memory::retain(buffer.get()) }?;
        if memory.context_address()? != device.target().context.raw().addr() {
            return Err(Error::WrongDevice(format!(
                "the buffer is not from the context of {}; adopt its queue with `Device::from_opencl3`",
                device.name()
            )));
        }
        let allocation = Allocation::adopted(device, memory)?;
        let len = allocation.block().bytes / size_of::<T>().max(1);
        Ok(Self::whole(allocation, len))
    }

    /// The same memory as a buffer of opencl3's. Use it on [`Device::opencl3_queue`] of the buffer's
    /// device handle, which keeps the order of operations.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Buffer<T>> {
        let region = self.region();
        let stream = self.device().stream();
        stream.check(&region.operand(Use::Read))?;
        stream.issue(&[region.operand(Use::Update)], |_| Ok(()))?;
        Ok(opencl3::memory::Buffer::new(region.allocation.export()?))
    }
}
