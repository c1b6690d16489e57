//! Launching kernels.

pub mod argument;
mod bind;
mod call;
mod checks;
mod define;
mod enqueue;
mod grid;
mod groups;
mod request;

pub use argument::Local;
pub use grid::Grid;

use crate::program::plan::KernelSignature;
use crate::{Device, Event, Program, Result};
use argument::Argument;
use request::{Mode, Request};
use std::mem::MaybeUninit;

/// A kernel of a `cl_kernel!` call. Only the macro implements it.
pub trait Kernel {
    #[doc(hidden)]
    type Arguments<'a>: AsRef<[Argument<'a>]>;
    #[doc(hidden)]
    type Values: AsRef<[MaybeUninit<u8>]>;
    #[doc(hidden)]
    const SIGNATURE: &'static KernelSignature<'static>;
    #[doc(hidden)]
    fn program() -> &'static Program;
}

/// A kernel whose accesses can all be kept in bounds, so that [`Device::launch`] takes it. Only the macro implements it.
pub trait SafeKernel: Kernel {}

/// A kernel with its arguments, as a generated function returns it.
#[must_use = "a kernel runs only when this is passed to `Device::launch`"]
pub struct Launch<'a, K: Kernel> {
    arguments: K::Arguments<'a>,
    values: K::Values,
    /// Sorted by name.
    defines: Vec<(String, String)>,
}

impl<'a, K: Kernel> Launch<'a, K> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(arguments: K::Arguments<'a>, values: K::Values) -> Self {
        Self {
            arguments,
            values,
            defines: Vec::new(),
        }
    }

    /// Specialises the program, as if the source had `#define name value` instead of its own definition.
    ///
    /// A device checks and builds each set of values once, and keeps the 256 that were used last. The
    /// launch fails if the source never mentions `name`, or if the kernel's parameters change.
    ///
    /// The value is the body of that one macro, even if it has several lines. A float keeps its type:
    /// `2f32` is `2.0f`.
    pub fn define<V: std::fmt::Display>(mut self, name: &str, value: V) -> Self {
        let text = define::text(value);
        match self
            .defines
            .binary_search_by(|define| define.0.as_str().cmp(name))
        {
            Ok(index) => self.defines[index].1 = text,
            Err(index) => self.defines.insert(index, (name.to_owned(), text)),
        }
        self
    }

    /// # Safety
    /// As for [`Request::run`].
    #[inline]
    unsafe fn run(&self, device: &Device, grid: Grid, mode: Mode) -> Result<Event> {
        let request = Request {
            definition: K::program().definition(),
            defines: &self.defines,
            signature: K::SIGNATURE,
            arguments: self.arguments.as_ref(),
            values: self.values.as_ref(),
            mode,
        };
        // SAFETY: the caller vouches for it.
        unsafe { request.run(device, grid) }
    }
}

impl<K: Kernel> std::fmt::Debug for Launch<'_, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &K::SIGNATURE.name)
            .field("defines", &self.defines)
            .finish_non_exhaustive()
    }
}

impl Device {
    /// Runs a kernel once for each point of `grid`, building it first if need be. It does not wait for
    /// the kernel, and for earlier work only when much of that is queued.
    ///
    /// An access out of bounds is skipped. Reading a buffer that the launch could write is then an
    /// error that names the access, until the buffer is overwritten; [`Device::finish`] reports it too.
    #[inline]
    pub fn launch<K: SafeKernel>(
        &self,
        grid: impl Into<Grid>,
        launch: Launch<'_, K>,
    ) -> Result<()> {
        let mode = Mode {
            is_safe: true,
            wants_event: false,
        };
        // SAFETY: the mode is safe.
        unsafe { launch.run(self, grid.into(), mode) }.map(drop)
    }

    /// Like [`Device::launch`], but runs the kernel exactly as written. The grid and the arguments are still checked.
    ///
    /// # Safety
    /// The kernel must have no undefined behaviour in this launch: above all, no access out of bounds,
    /// no write to an argument passed by `&`, and no barrier that only part of a group reaches.
    #[inline]
    pub unsafe fn launch_unchecked<K: Kernel>(
        &self,
        grid: impl Into<Grid>,
        launch: Launch<'_, K>,
    ) -> Result<()> {
        let mode = Mode {
            is_safe: false,
            wants_event: false,
        };
        // SAFETY: the caller vouches for the kernel.
        unsafe { launch.run(self, grid.into(), mode) }.map(drop)
    }

    /// Like [`Device::launch`], with an event to wait for, await, or ask for the time on the device.
    pub fn launch_with_event<K: SafeKernel>(
        &self,
        grid: impl Into<Grid>,
        launch: Launch<'_, K>,
    ) -> Result<Event> {
        let mode = Mode {
            is_safe: true,
            wants_event: true,
        };
        // SAFETY: the mode is safe.
        unsafe { launch.run(self, grid.into(), mode) }
    }

    /// Like [`Device::launch_unchecked`], with an event.
    ///
    /// # Safety
    /// As for [`Device::launch_unchecked`].
    pub unsafe fn launch_unchecked_with_event<K: Kernel>(
        &self,
        grid: impl Into<Grid>,
        launch: Launch<'_, K>,
    ) -> Result<Event> {
        let mode = Mode {
            is_safe: false,
            wants_event: true,
        };
        // SAFETY: the caller vouches for the kernel.
        unsafe { launch.run(self, grid.into(), mode) }
    }
}
