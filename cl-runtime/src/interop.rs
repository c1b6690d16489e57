//! Both ways with opencl3, so that a program can move over one kernel at a time.

use crate::device::info::DeviceInfo;
use crate::device::schedule::Use;
use crate::driver::{Context, Memory, Queue, Raw};
use crate::memory::allocation::{Allocation, Block};
use crate::{Buffer, Device, DeviceType, Error, Result};
use cl3::command_queue::*;
use opencl3::command_queue::CommandQueue;
use opencl3::memory::ClMem;
use std::sync::atomic::Ordering::Relaxed;

impl Device {
    /// Adopts an in-order queue of opencl3's, with its context and device. Both sides keep a
    /// reference, and their commands run in the order in which they are issued.
    pub fn from_opencl3(queue: &CommandQueue) -> Result<Self> {
        // SAFETY: opencl3's wrapper keeps the queue alive, and the queue keeps its context and device alive.
        unsafe {
            let get =
                |name| info!(clGetCommandQueueInfo(queue.get(), name)).map(|value| value.number());
            if get(CL_QUEUE_PROPERTIES)? & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
                return Err(Error::InvalidArgument(
                    "an out-of-order queue cannot be adopted; use `Device::from_opencl3_context`"
                        .to_owned(),
                ));
            }
            let [device, context] = [get(CL_QUEUE_DEVICE)?, get(CL_QUEUE_CONTEXT)?]
                .map(|address| address as usize as *mut _);
            Self::adopt(
                DeviceInfo::query(Raw(device))?,
                Context::retain(context)?,
                Some(Queue::retain(queue.get())?),
            )
        }
    }

    /// Adopts a context of opencl3's: one handle for each of its devices, each with a new queue.
    pub fn from_opencl3_context(context: &opencl3::context::Context) -> Result<Vec<Self>> {
        // SAFETY: opencl3's wrapper keeps the context and its devices alive.
        context
            .devices()
            .iter()
            .map(|&id| unsafe {
                Self::adopt(
                    DeviceInfo::query(Raw(id))?,
                    Context::retain(context.get())?,
                    None,
                )
            })
            .collect()
    }

    /// The device's context, for use with opencl3.
    pub fn opencl3_context(&self) -> Result<opencl3::context::Context> {
        Ok(opencl3::context::Context::new(
            self.0.shared.context.share()?,
            &[self.info().id.0],
        ))
    }

    /// This handle's queue, for use with opencl3.
    pub fn opencl3_queue(&self) -> Result<CommandQueue> {
        Ok(CommandQueue::new(self.0.queue.share()?, 3))
    }
}

impl<T: DeviceType> Buffer<T> {
    /// Adopts a buffer of opencl3's, from the same context as `device`. Both refer to the same memory.
    pub fn from_opencl3(device: &Device, buffer: &opencl3::memory::Buffer<T>) -> Result<Self> {
        let get = |name| {
            // SAFETY: opencl3's wrapper keeps the buffer alive.
            unsafe { info!(clGetMemObjectInfo(buffer.get(), name)) }
                .map(|value| value.number() as usize)
        };
        if get(cl3::memory::CL_MEM_CONTEXT)? != device.0.shared.context.raw().addr() {
            return Err(Error::WrongDevice(format!(
                "the buffer is not from the context of {}; adopt its queue with `Device::from_opencl3`",
                device.name()
            )));
        }
        // SAFETY: as above.
        let (memory, bytes) = (
            unsafe { Memory::retain(buffer.get()) }?,
            get(cl3::memory::CL_MEM_SIZE)?,
        );
        Ok(Self::whole(
            Allocation::foreign(device, Block::new(memory, bytes)),
            bytes / size_of::<T>().max(1),
        ))
    }

    /// The same memory as a buffer of opencl3's. Use it on [`Device::opencl3_queue`] of the buffer's
    /// device handle, which keeps the order of operations.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Buffer<T>> {
        let region = self.region();
        self.device()
            .check_unspoiled(&region.allocation.marks, &region.bytes)?;
        self.device()
            .issue(&[region.operand(Use::Update)], |_| Ok(()))?;
        region.allocation.can_be_reused.store(false, Relaxed);
        Ok(opencl3::memory::Buffer::new(
            region.allocation.memory.share()?,
        ))
    }
}
