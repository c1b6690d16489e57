//! Launching kernels.

pub mod argument;
mod bind;
mod call;
pub mod callee;
mod checks;
mod enqueue;
mod erased;
mod fit;
mod grid;
mod groups;
mod limits;
mod observed;
mod request;
mod shadow;
mod tuple;
mod untyped;

pub use argument::Local;
pub use callee::{Kernel, SafeKernel};
pub use grid::Grid;
pub use limits::KernelLimits;
pub use tuple::{KernelArgument, KernelArguments};

use crate::program::define;
use crate::program::definition::Defines;
use crate::{AnyKernel, Device, Event, Result};
use argument::ArgumentList;
use cl_check::macro_name;
use observed::Observation;
use request::Mode;
use std::borrow::Cow;
use untyped::Untyped;

/// A kernel with its arguments. The generated function `saxpy` returns a `Launch<'a, saxpy::Kernel>`,
/// and [`erase`](Self::erase) and [`AnyKernel::call`] return a `Launch<'a>`.
#[must_use = "a kernel runs only when this is passed to `Device::launch`"]
pub struct Launch<'a, K: Kernel = AnyKernel> {
    arguments: K::Arguments<'a>,
    values: K::Values,
    defines: Cow<'a, Defines>,
}

impl<'a, K: Kernel> Launch<'a, K> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(arguments: K::Arguments<'a>, values: K::Values) -> Self {
        Self {
            arguments,
            values,
            defines: Cow::Borrowed(&[]),
        }
    }

    /// Specialises the program, as if the source had `#define name value` instead of its own definition.
    ///
    /// A device checks and builds each set of values once, and keeps the 256 that were used last. The
    /// launch fails if the source never mentions `name`, or if the kernel's parameters change.
    ///
    /// The value is the body of that one macro, even if it has several lines. A float keeps its type:
    /// `2f32` is `2.0f`. A name with parameters, such as `F(x, y)`, defines a function-like macro.
    pub fn define<V: std::fmt::Display>(mut self, name: &str, value: V) -> Self {
        let define = (name.to_owned(), define::text(value));
        let defines = self.defines.to_mut();
        match defines.binary_search_by_key(&macro_name(name), |(head, _)| macro_name(head)) {
            Ok(index) => defines[index] = define,
            Err(index) => defines.insert(index, define),
        }
        self
    }

    /// The same launch for a shorter time, which leaves this one to be launched again.
    #[inline]
    pub fn reborrow(&self) -> Launch<'_, K> {
        // Two of them may write one buffer, since the schedule runs such launches in turn.
        Launch {
            arguments: ArgumentList::copy_of(self.arguments.as_ref()),
            values: self.values.clone(),
            defines: Cow::Borrowed(&self.defines),
        }
    }

    #[inline]
    fn untyped<'b>(&'b self, device: &'b Device, mode: Mode) -> Untyped<'b> {
        Untyped {
            defines: &self.defines,
            arguments: self.arguments.as_ref(),
            values: self.values.as_ref(),
            device,
            mode,
            observation: Observation::start(device),
        }
    }

    /// # Safety
    /// As for [`request::Request::run`].
    #[inline]
    unsafe fn run(&self, device: &Device, grid: Grid, mode: Mode) -> Result<Event> {
        let untyped = self.untyped(device, mode);
        // SAFETY: the caller vouches for it.
        unsafe { untyped.run(K::callee(&self.values), grid) }
    }
}

impl<K: Kernel> std::fmt::Debug for Launch<'_, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &K::callee(&self.values).name())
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
