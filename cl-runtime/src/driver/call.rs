//! The shapes that OpenCL's calls come in, as checked calls.

use crate::{Error, Result};
use std::ffi::c_void;

const FUNCTION_MISSING: i32 = cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;

/// The code is `None` if the library lacks the function.
#[inline]
pub fn status(call: &str, code: Option<i32>) -> Result<()> {
    match code {
        Some(0) => Ok(()),
        _ => Err(Error::driver(call, code.unwrap_or(FUNCTION_MISSING))),
    }
}

/// # Safety
/// `result` comes from a driver call whose handles were live and whose pointers were valid.
#[inline(always)]
pub unsafe fn unchecked<T>(result: T) -> T {
    result
}

/// Calls a function that returns a status. cl3 declares these as safe, but they are not; passing
/// through `unchecked` makes each caller say why its pointers are valid.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::library().and_then(|library| {
            let code = $crate::driver::call::unchecked(library.$name($($argument),*));
            $crate::driver::call::status(stringify!($name), code)
        })
    };
}

/// Calls a function that returns a pointer, and takes a place for its status last.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::library().and_then(|library| {
            let mut code = 0;
            let made = $crate::driver::call::unchecked(library.$name($($argument,)* &mut code));
            $crate::driver::call::status(stringify!($name), made.map(|_| code))?;
            Ok(made.unwrap_or(std::ptr::null_mut()))
        })
    };
}

/// Reads a `clGet*Info` value of any length.
macro_rules! info {
    ($name:ident($($argument:expr),*)) => {{
        let mut size = 0;
        call!($name($($argument,)* 0, std::ptr::null_mut(), &mut size)).and_then(|()| {
            let mut bytes = vec![0u8; size];
            if size > 0 {
                call!($name($($argument,)* size, bytes.as_mut_ptr().cast(), std::ptr::null_mut()))?;
            }
            Ok($crate::driver::call::Info(bytes))
        })
    }};
}

/// Defines a type that owns one reference to an object of the driver's.
macro_rules! handle {
    ($name:ident, $release:ident $(, $retain:ident)?) => {
        pub struct $name($crate::driver::call::Raw);

        impl $name {
            /// # Safety
            /// `raw` is a live object of this kind, and the caller gives up one reference to it.
            pub(super) unsafe fn own(raw: *mut std::ffi::c_void) -> Self {
                Self($crate::driver::call::Raw(raw))
            }

            $(
                /// # Safety
                /// `raw` is a live object of this kind.
                pub unsafe fn retain(raw: *mut std::ffi::c_void) -> $crate::Result<Self> {
                    // SAFETY: the caller vouches for `raw`, and the new reference is ours.
                    unsafe { call!($retain(raw)).map(|()| Self::own(raw)) }
                }

                /// A new reference, for the caller to release.
                pub fn share(&self) -> $crate::Result<*mut std::ffi::c_void> {
                    // SAFETY: `self` keeps the object alive.
                    unsafe { call!($retain(self.raw())) }.map(|()| self.raw())
                }
            )?

            #[inline]
            pub fn raw(&self) -> *mut std::ffi::c_void {
                self.0.0
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this gives up the reference that `self` owns. A lost device may refuse;
                // nothing can be done then.
                _ = unsafe { call!($release(self.raw())) };
            }
        }
    };
}

/// A handle that is not reference-counted, or a pointer that the driver owns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Raw(pub *mut c_void);

// SAFETY: it is only an address, and each use of it is `unsafe`. OpenCL's objects may be used from any
// thread, except to set a kernel's arguments, which takes `&mut KernelObject`.
unsafe impl Send for Raw {}
// SAFETY: as above.
unsafe impl Sync for Raw {}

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

    pub fn handle(&self) -> *mut c_void {
        self.number() as usize as *mut c_void
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.0
            .chunks_exact(size_of::<usize>())
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }
}
