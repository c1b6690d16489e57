//! Events.

use crate::{Error, Result};
use cl3::event::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_QUEUED,
    CL_PROFILING_COMMAND_START,
};
use std::ffi::c_void;
use std::ptr::null_mut;

handle!(EventObject, clReleaseEvent);

#[derive(PartialEq)]
pub enum Status {
    Pending,
    Complete,
    Failed(Error),
}

pub enum Moment {
    Queued,
    Start,
    End,
}

impl EventObject {
    /// # Safety
    /// If `enqueue` succeeds, it has put a new event in the place that it is given.
    pub(super) unsafe fn from_call(
        enqueue: impl FnOnce(*mut *mut c_void) -> Result<()>,
    ) -> Result<Self> {
        let mut event = null_mut();
        enqueue(&mut event)?;
        // SAFETY: the caller vouches for the event, whose one reference is ours.
        Ok(unsafe { Self::own(event) })
    }

    /// An event takes time, so there is one only if it is wanted.
    ///
    /// # Safety
    /// As for [`Self::from_call`], and `enqueue` takes a null place too.
    #[inline]
    pub(super) unsafe fn if_wanted(
        is_wanted: bool,
        enqueue: impl FnOnce(*mut *mut c_void) -> Result<()>,
    ) -> Result<Option<Self>> {
        if !is_wanted {
            return enqueue(null_mut()).map(|()| None);
        }
        // SAFETY: the caller vouches for it.
        unsafe { Self::from_call(enqueue) }.map(Some)
    }

    /// After an error the command may still be running.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the one event in the list is live.
        let waited = unsafe { call!(clWaitForEvents(1, &self.raw())) };
        waited.map_err(|error| match self.status() {
            // It knows the cause, such as a buffer that could not be allocated.
            Ok(Status::Failed(cause)) => cause,
            _ => error,
        })
    }

    pub fn status(&self) -> Result<Status> {
        let mut code = 0i32;
        // SAFETY: the event is live, and its status is an `i32`.
        unsafe {
            call!(clGetEventInfo(
                self.raw(),
                CL_EVENT_COMMAND_EXECUTION_STATUS,
                size_of_val(&code),
                (&raw mut code).cast(),
                null_mut()
            ))
        }?;
        Ok(match code {
            1.. => Status::Pending,
            0 => Status::Complete,
            _ => Status::Failed(Error::driver("a queued command", code)),
        })
    }

    /// Whether it is known not to have ended.
    pub fn is_pending(&self) -> bool {
        self.status() == Ok(Status::Pending)
    }

    /// Whether it is known to have ended.
    pub fn has_ended(&self) -> bool {
        self.status().is_ok_and(|status| status != Status::Pending)
    }

    /// By the device's clock.
    pub fn nanoseconds(&self, moment: Moment) -> Result<u64> {
        let name = match moment {
            Moment::Queued => CL_PROFILING_COMMAND_QUEUED,
            Moment::Start => CL_PROFILING_COMMAND_START,
            Moment::End => CL_PROFILING_COMMAND_END,
        };
        let mut time = 0u64;
        // SAFETY: the event is live, and its times are `u64`s.
        unsafe {
            call!(clGetEventProfilingInfo(
                self.raw(),
                name,
                size_of_val(&time),
                (&raw mut time).cast(),
                null_mut()
            ))
        }?;
        Ok(time)
    }
}
