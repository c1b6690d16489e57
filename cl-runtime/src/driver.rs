//! Thin, checked calls into the OpenCL library.
//!
//! They go through the function table that opencl3 loads, since its wrappers always make an event,
//! and panic in `drop` when a device is lost.

use crate::{Error, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

pub const INSTALL_ADVICE: &str = "Install your GPU vendor's driver, or PoCL to run on the CPU: \
    `apt install pocl-opencl-icd` (Debian, Ubuntu), `dnf install pocl` (Fedora) or `pacman -S pocl` (Arch).";
const FUNCTION_MISSING: i32 = cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;

#[inline]
pub fn library() -> Result<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().map_err(|cause| {
        Error::NoDevice(format!(
            "no OpenCL library could be loaded ({cause}). {INSTALL_ADVICE}"
        ))
    })
}

#[inline]
pub fn status(call: &str, code: Option<i32>) -> Result<()> {
    match code {
        Some(0) => Ok(()),
        _ => Err(Error::driver(call, code.unwrap_or(FUNCTION_MISSING))),
    }
}

/// Calls a function that returns a status. cl3 declares these as safe, but they are not; passing
/// through `unchecked` makes each caller say why its pointers are valid.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::library().and_then(|library| $crate::driver::status(stringify!($name), $crate::driver::unchecked(library.$name($($argument),*))))
    };
}

/// Calls a function that returns a pointer, and takes a place for its status last.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::library().and_then(|library| {
            let mut code = 0;
            let made = $crate::driver::unchecked(library.$name($($argument,)* &mut code));
            $crate::driver::status(stringify!($name), made.map(|_| code)).map(|()| made.unwrap_or(std::ptr::null_mut()))
        })
    };
}

/// Reads a `clGet*Info` value of any length as bytes.
macro_rules! info {
    ($name:ident($($argument:expr),*)) => {{
        let mut size = 0;
        call!($name($($argument,)* 0, std::ptr::null_mut(), &mut size)).and_then(|()| {
            let mut bytes = vec![0u8; size];
            if size > 0 {
                call!($name($($argument,)* size, bytes.as_mut_ptr().cast(), std::ptr::null_mut()))?;
            }
            Ok($crate::driver::Info(bytes))
        })
    }};
}

/// # Safety
/// `result` comes from a driver call whose handles were live and whose pointers were valid.
#[inline(always)]
pub unsafe fn unchecked<T>(result: T) -> T {
    result
}

#[derive(Default)]
pub struct Info(pub Vec<u8>);

impl Info {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0)
            .trim_matches(|c: char| c == '\0' || c.is_whitespace())
            .to_owned()
    }

    pub fn number(&self) -> u64 {
        match self.0.len() {
            4 => bytemuck::pod_read_unaligned::<u32>(&self.0).into(),
            8 => bytemuck::pod_read_unaligned(&self.0),
            _ => 0,
        }
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.0
            .chunks_exact(size_of::<usize>())
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }
}

/// A handle that is not reference-counted, or a pointer that the driver owns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Raw(pub *mut c_void);

// SAFETY: OpenCL objects may be used from any thread. The one exception, setting a kernel's arguments, happens under a lock.
unsafe impl Send for Raw {}
// SAFETY: as above.
unsafe impl Sync for Raw {}

macro_rules! handles {
    ($($name:ident: $release:ident $(, $retain:ident)?;)*) => {$(
        /// Owns one reference.
        pub struct $name(Raw);

        impl $name {
            /// # Safety
            /// `raw` is a live object of this kind, and the caller gives up one reference to it.
            pub unsafe fn own(raw: *mut c_void) -> Self {
                Self(Raw(raw))
            }

            $(
                /// # Safety
                /// `raw` is a live object of this kind.
                pub unsafe fn retain(raw: *mut c_void) -> Result<Self> {
                    // SAFETY: the caller vouches for `raw`.
                    unsafe { call!($retain(raw)) }.map(|()| Self(Raw(raw)))
                }

                /// A new reference, for the caller to release.
                pub fn share(&self) -> Result<*mut c_void> {
                    // SAFETY: `self` keeps the object alive.
                    unsafe { call!($retain(self.raw())) }.map(|()| self.raw())
                }
            )?

            #[inline]
            pub fn raw(&self) -> *mut c_void {
                self.0.0
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this gives up the reference that `self` owns. A lost device may refuse; nothing can be done then.
                _ = unsafe { call!($release(self.raw())) };
            }
        }
    )*};
}

handles! {
    Context: clReleaseContext, clRetainContext;
    Queue: clReleaseCommandQueue, clRetainCommandQueue;
    Memory: clReleaseMemObject, clRetainMemObject;
    ProgramObject: clReleaseProgram;
    KernelObject: clReleaseKernel;
    SamplerObject: clReleaseSampler;
    EventObject: clReleaseEvent;
}

impl Context {
    pub fn buffer(&self, flags: u64, bytes: usize) -> Result<Memory> {
        // SAFETY: the context is live, and no host pointer is given.
        unsafe {
            create!(clCreateBuffer(self.raw(), flags, bytes.max(1), null_mut()))
                .map(|raw| Memory::own(raw))
        }
    }
}

impl Queue {
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.raw())) }
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.raw())) }
    }

    /// An event that completes after everything enqueued so far.
    pub fn marker(&self) -> Result<EventObject> {
        // SAFETY: the queue is live, and the wait list is empty.
        let event = EventObject::from_call(|event| unsafe {
            call!(clEnqueueMarkerWithWaitList(self.raw(), 0, null(), event))
        })?;
        self.flush().map(|()| event)
    }

    /// Holds back later commands until `event` completes.
    pub fn wait_for(&self, event: &EventObject) -> Result<()> {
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

    /// Repeats a pattern of 1, 2, 4 ... 128 bytes over a range, which the driver checks.
    pub fn fill<T: Copy>(
        &self,
        memory: &Memory,
        pattern: &T,
        range: std::ops::Range<usize>,
    ) -> Result<()> {
        // SAFETY: the handles are live, and the driver copies the pattern before it returns.
        unsafe {
            call!(clEnqueueFillBuffer(
                self.raw(),
                memory.raw(),
                std::ptr::from_ref(pattern).cast(),
                size_of::<T>(),
                range.start,
                range.len(),
                0,
                null(),
                null_mut()
            ))
        }
    }

    pub fn copy(
        &self,
        from: &Memory,
        from_offset: usize,
        to: &Memory,
        range: std::ops::Range<usize>,
    ) -> Result<()> {
        // SAFETY: the handles are live, and the driver checks the ranges.
        unsafe {
            call!(clEnqueueCopyBuffer(
                self.raw(),
                from.raw(),
                to.raw(),
                from_offset,
                range.start,
                range.len(),
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// # Safety
    /// `host` can be written for `bytes` bytes, and is left alone, until the event completes.
    pub unsafe fn read(
        &self,
        memory: &Memory,
        offset: usize,
        host: *mut u8,
        bytes: usize,
    ) -> Result<EventObject> {
        // SAFETY: the handles are live, and the caller vouches for `host`.
        EventObject::from_call(|event| unsafe {
            call!(clEnqueueReadBuffer(
                self.raw(),
                memory.raw(),
                0,
                offset,
                bytes,
                host.cast(),
                0,
                null(),
                event
            ))
        })
    }

    /// # Safety
    /// `host` can be read for `bytes` bytes, and is not changed, until the event completes.
    pub unsafe fn write(
        &self,
        memory: &Memory,
        offset: usize,
        host: *const u8,
        bytes: usize,
    ) -> Result<EventObject> {
        // SAFETY: the handles are live, and the caller vouches for `host`.
        EventObject::from_call(|event| unsafe {
            call!(clEnqueueWriteBuffer(
                self.raw(),
                memory.raw(),
                0,
                offset,
                bytes,
                host.cast(),
                0,
                null(),
                event
            ))
        })
    }

    /// Maps a range for reading and writing, and waits for it.
    pub fn map(&self, memory: &Memory, range: std::ops::Range<usize>) -> Result<Raw> {
        let flags = cl3::memory::CL_MAP_READ | cl3::memory::CL_MAP_WRITE;
        // SAFETY: the handles are live, and the driver checks the range.
        unsafe {
            create!(clEnqueueMapBuffer(
                self.raw(),
                memory.raw(),
                1,
                flags,
                range.start,
                range.len(),
                0,
                null(),
                null_mut()
            ))
        }
        .map(Raw)
    }

    /// # Safety
    /// `mapped` came from [`Self::map`] of `memory`, and is not used again.
    pub unsafe fn unmap(&self, memory: &Memory, mapped: Raw) -> Result<()> {
        // SAFETY: the handles are live, and the caller vouches for `mapped`.
        unsafe {
            call!(clEnqueueUnmapMemObject(
                self.raw(),
                memory.raw(),
                mapped.0,
                0,
                null(),
                null_mut()
            ))
        }
    }
}

impl EventObject {
    /// Runs an enqueue with a place for its event.
    pub fn from_call(enqueue: impl FnOnce(*mut *mut c_void) -> Result<()>) -> Result<Self> {
        let mut event = null_mut();
        // SAFETY: an enqueue that succeeds hands over one reference to a new event.
        enqueue(&mut event).map(|()| unsafe { Self::own(event) })
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the one event in the list is live.
        unsafe { call!(clWaitForEvents(1, &self.raw())) }
    }

    /// Whether it has completed or failed.
    pub fn has_ended(&self) -> bool {
        // SAFETY: the event is live.
        unsafe {
            info!(clGetEventInfo(
                self.raw(),
                cl3::event::CL_EVENT_COMMAND_EXECUTION_STATUS
            ))
        }
        .map_or(true, |status| status.number() as i32 <= 0)
    }

    pub fn timestamp(&self, which: u32) -> Result<u64> {
        // SAFETY: the event is live.
        unsafe { info!(clGetEventProfilingInfo(self.raw(), which)) }.map(|time| time.number())
    }
}
