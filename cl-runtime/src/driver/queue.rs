//! The commands of an in-order queue.

use super::call::Raw;
use super::event::{EventObject, Status};
use super::memory::Memory;
use super::platform::DeviceId;
use super::program::KernelObject;
use crate::Result;
use cl3::command_queue::*;
use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

/// A driver that refuses every question for this long has lost the device, and runs nothing more.
const SILENCE: Duration = Duration::from_secs(10);

handle!(Queue, clReleaseCommandQueue, clRetainCommandQueue);

/// The work-items of one enqueue.
pub struct Piece {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub size: [usize; 3],
    pub group: [usize; 3],
}

impl Queue {
    pub fn is_in_order(&self) -> Result<bool> {
        // SAFETY: the queue is live.
        let properties = unsafe { info!(clGetCommandQueueInfo(self.raw(), CL_QUEUE_PROPERTIES)) }?;
        Ok(properties.number() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
    }

    pub fn device(&self) -> Result<DeviceId> {
        // SAFETY: the queue is live, and its context keeps the device alive.
        unsafe {
            let device = info!(clGetCommandQueueInfo(self.raw(), CL_QUEUE_DEVICE))?;
            Ok(DeviceId::new(device.handle()))
        }
    }

    pub(super) fn raw_context(&self) -> Result<*mut c_void> {
        // SAFETY: the queue is live.
        let context = unsafe { info!(clGetCommandQueueInfo(self.raw(), CL_QUEUE_CONTEXT)) }?;
        Ok(context.handle())
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.raw())) }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.raw())) }
    }

    /// Waits for one of its commands. Even with an error, the command is done with the host's memory.
    pub fn outlast(&self, event: &EventObject) -> Result<()> {
        let Err(error) = event.wait() else {
            return Ok(());
        };
        _ = self.flush();
        let mut last_answer = Instant::now();
        while last_answer.elapsed() < SILENCE {
            match event.status() {
                Ok(Status::Pending) => last_answer = Instant::now(),
                Ok(_) => break,
                Err(_) if self.finish().is_ok() => break,
                Err(_) => {}
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        Err(error)
    }

    /// An event that completes after everything enqueued so far.
    pub fn marker(&self) -> Result<EventObject> {
        // SAFETY: the queue is live, and the wait list is empty.
        let event = unsafe {
            EventObject::from_call(|event| {
                call!(clEnqueueMarkerWithWaitList(self.raw(), 0, null(), event))
            })
        }?;
        self.flush()?;
        Ok(event)
    }

    /// Holds back later commands until `event` completes.
    pub fn follow(&self, event: &EventObject) -> Result<()> {
        // SAFETY: the queue and the one event in the list are live.
        unsafe {
            call!(clEnqueueBarrierWithWaitList(
                self.raw(),
                1,
                &event.raw(),
                null_mut()
            ))
        }
    }

    /// Copies to `bytes` of `to`.
    pub fn copy(
        &self,
        from: &Memory,
        start: usize,
        to: &Memory,
        bytes: Range<usize>,
        wants_event: bool,
    ) -> Result<Option<EventObject>> {
        // SAFETY: the handles are live, and the driver checks the ranges.
        let enqueue = |event| unsafe {
            call!(clEnqueueCopyBuffer(
                self.raw(),
                from.raw(),
                to.raw(),
                start,
                bytes.start,
                bytes.len(),
                0,
                null(),
                event
            ))
        };
        // SAFETY: the call hands over an event.
        unsafe { EventObject::if_wanted(wants_event, enqueue) }
    }

    /// # Safety
    /// `host` can be written for that many bytes, and is left alone, until the command ends.
    pub unsafe fn read(
        &self,
        memory: &Memory,
        bytes: Range<usize>,
        host: *mut u8,
    ) -> Result<EventObject> {
        // SAFETY: the handles are live, and the caller vouches for `host`.
        unsafe {
            EventObject::from_call(|event| {
                call!(clEnqueueReadBuffer(
                    self.raw(),
                    memory.raw(),
                    0,
                    bytes.start,
                    bytes.len(),
                    host.cast(),
                    0,
                    null(),
                    event
                ))
            })
        }
    }

    /// # Safety
    /// `host` can be read for that many bytes, and is not changed, until the command ends.
    pub unsafe fn write(
        &self,
        memory: &Memory,
        bytes: Range<usize>,
        host: *const u8,
    ) -> Result<EventObject> {
        // SAFETY: the handles are live, and the caller vouches for `host`.
        unsafe {
            EventObject::from_call(|event| {
                call!(clEnqueueWriteBuffer(
                    self.raw(),
                    memory.raw(),
                    0,
                    bytes.start,
                    bytes.len(),
                    host.cast(),
                    0,
                    null(),
                    event
                ))
            })
        }
    }

    /// # Safety
    /// As for [`Self::read`], with room for all the pixels of `extent`.
    pub unsafe fn read_image(
        &self,
        image: &Memory,
        extent: [usize; 3],
        host: *mut u8,
    ) -> Result<EventObject> {
        // SAFETY: the handles are live, and the caller vouches for `host`.
        unsafe {
            EventObject::from_call(|event| {
                call!(clEnqueueReadImage(
                    self.raw(),
                    image.raw(),
                    0,
                    [0; 3].as_ptr(),
                    extent.as_ptr(),
                    0,
                    0,
                    host.cast(),
                    0,
                    null(),
                    event
                ))
            })
        }
    }

    /// # Safety
    /// As for [`Self::write`], with all the pixels of `extent`.
    pub unsafe fn write_image(
        &self,
        image: &Memory,
        extent: [usize; 3],
        host: *const u8,
    ) -> Result<EventObject> {
        // SAFETY: the handles are live, and the caller vouches for `host`, which is only read.
        unsafe {
            EventObject::from_call(|event| {
                call!(clEnqueueWriteImage(
                    self.raw(),
                    image.raw(),
                    0,
                    [0; 3].as_ptr(),
                    extent.as_ptr(),
                    0,
                    0,
                    host.cast_mut().cast(),
                    0,
                    null(),
                    event
                ))
            })
        }
    }

    /// Maps a range for reading and writing. The address can be used once the event has completed.
    pub fn map(&self, memory: &Memory, bytes: Range<usize>) -> Result<(Raw, EventObject)> {
        let mut start = null_mut();
        // SAFETY: the handles are live, and the driver checks the range.
        let event = unsafe {
            EventObject::from_call(|event| {
                start = create!(clEnqueueMapBuffer(
                    self.raw(),
                    memory.raw(),
                    0,
                    CL_MAP_READ | CL_MAP_WRITE,
                    bytes.start,
                    bytes.len(),
                    0,
                    null(),
                    event
                ))?;
                Ok(())
            })
        }?;
        Ok((Raw(start), event))
    }

    /// # Safety
    /// `start` came from [`Self::map`] of `memory`, and is not used again.
    pub unsafe fn unmap(&self, memory: &Memory, start: Raw) -> Result<()> {
        // SAFETY: the handles are live, and the caller vouches for `start`.
        unsafe {
            call!(clEnqueueUnmapMemObject(
                self.raw(),
                memory.raw(),
                start.0,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// Runs a kernel.
    ///
    /// # Safety
    /// Every argument is set to something live, and the kernel has no undefined behaviour with them.
    #[inline]
    pub unsafe fn run(
        &self,
        kernel: &KernelObject,
        piece: &Piece,
        wants_event: bool,
    ) -> Result<Option<EventObject>> {
        let offset = match piece.offset {
            [0, 0, 0] => null(),
            _ => piece.offset.as_ptr(),
        };
        // SAFETY: the handles are live, the arrays have three sides, and the caller vouches for the rest.
        let enqueue = |event| unsafe {
            call!(clEnqueueNDRangeKernel(
                self.raw(),
                kernel.raw(),
                piece.dimensions as u32,
                offset,
                piece.size.as_ptr(),
                piece.group.as_ptr(),
                0,
                null(),
                event
            ))
        };
        // SAFETY: the call hands over an event.
        unsafe { EventObject::if_wanted(wants_event, enqueue) }
    }
}
