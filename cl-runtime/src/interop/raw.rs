//! The driver's own handles, which every OpenCL library can give and take.

use crate::device::registry;
use crate::driver::{Context, DeviceId, Memory, Queue};
use crate::faults::journal::Use;
use crate::memory::allocation::Allocation;
use crate::memory::exposure::Reader;
use crate::target::info::DeviceInfo;
use crate::{Buffer, Device, DeviceType, Error, Result};
use std::ffi::c_void;

fn usable(id: DeviceId) -> Result<DeviceInfo> {
    let info = DeviceInfo::query(id)?;
    match &info.defect {
        Some(defect) => Err(Error::NoDevice(format!("{} {defect}", info.name))),
        None => Ok(info),
    }
}

fn not_null(handle: *mut c_void, kind: &str) -> Result<*mut c_void> {
    if handle.is_null() {
        return Err(Error::InvalidArgument(format!("the `{kind}` is null")));
    }
    Ok(handle)
}

impl Device {
    /// Adopts an in-order `cl_command_queue`, with its context and device. It takes a reference of its
    /// own, and the commands of both sides run in the order in which they are issued.
    ///
    /// # Safety
    /// `queue` is a live command queue.
    pub unsafe fn from_raw_queue(queue: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the queue.
        let queue = unsafe { Queue::retain(not_null(queue, "cl_command_queue")?) }?;
        if !queue.is_in_order()? {
            return Err(Error::InvalidArgument(
                "an out-of-order queue cannot be adopted; use `Device::from_raw_context` or \
                 `Device::from_opencl3_context`"
                    .to_owned(),
            ));
        }
        let shared = registry::adopt(usable(queue.device()?)?, Context::of(&queue)?);
        let device = Self::with_queue(&shared, queue)?;
        device.stream().export()?;
        Ok(device)
    }

    /// Adopts a `cl_context`: one handle for each of its devices, each with a new queue.
    ///
    /// # Safety
    /// `context` is a live context.
    pub unsafe fn from_raw_context(context: *mut c_void) -> Result<Vec<Self>> {
        // SAFETY: the caller vouches for the context.
        let context = unsafe { Context::retain(not_null(context, "cl_context")?) }?;
        let ids = context.devices()?.into_iter();
        ids.map(|id| Self::in_context(&context, id)).collect()
    }

    /// A handle with a new queue, to one of the context's devices.
    pub(super) fn in_context(context: &Context, id: DeviceId) -> Result<Self> {
        // SAFETY: the borrow keeps the context alive.
        let context = unsafe { Context::retain(context.raw()) }?;
        let shared = registry::adopt(usable(id)?, context);
        Self::with_queue(&shared, shared.target.queue(0)?)
    }

    /// Its `cl_device_id`.
    pub fn raw_id(&self) -> *mut c_void {
        self.info().id.raw()
    }

    /// Its `cl_context`. Retain it to keep it for longer than this handle.
    pub fn raw_context(&self) -> *mut c_void {
        self.target().context.raw()
    }

    /// This handle's `cl_command_queue`. Retain it to keep it for longer than the handle.
    pub fn raw_queue(&self) -> Result<*mut c_void> {
        self.stream().export()?;
        Ok(self.stream().main.queue.raw())
    }
}

impl<T: DeviceType> Buffer<T> {
    /// Adopts a `cl_mem` from the context of `device`, with as many elements as fit in it. It takes a
    /// reference of its own, and both sides refer to the same memory.
    ///
    /// Adoptions of one buffer share its order across queues, and its faults. A buffer and its
    /// sub-buffers do not.
    ///
    /// # Safety
    /// `memory` is a live memory object. Its flags allow what kernels will do with it, and no one has
    /// it mapped while they do.
    pub unsafe fn from_raw(device: &Device, memory: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the memory.
        let memory = unsafe { Memory::retain(not_null(memory, "cl_mem")?) }?;
        if memory.context_address()? != device.raw_context().addr() {
            return Err(Error::WrongDevice(format!(
                "the buffer is not from the context of {}; adopt its queue with \
                 `Device::from_raw_queue` or `Device::from_opencl3`",
                device.name()
            )));
        }
        if !memory.is_buffer()? {
            let message = "the `cl_mem` is an image or a pipe, not a buffer";
            return Err(Error::InvalidArgument(message.to_owned()));
        }
        let allocation = Allocation::adopted(device, memory)?;
        let len = allocation.block().bytes / size_of::<T>().max(1);
        Ok(Self::whole(allocation, len))
    }

    /// Its `cl_mem`. Retain it to keep it for longer than the buffer. Use it on [`Device::raw_queue`] of
    /// the buffer's device handle, which keeps the order of operations.
    ///
    /// It is an error if the elements come from a launch that made an invalid access.
    pub fn raw(&self) -> Result<*mut c_void> {
        let region = self.region();
        let stream = self.device().stream();
        stream.check(&region.operand(Use::Read))?;
        region.announce_write::<T>()?;
        region.announce_read(Reader::Fragile)?;
        stream.issue(&[region.operand(Use::Update)], |_| Ok(()))?;
        Ok(region.allocation.export())
    }
}
