//! Launching kernels.

pub mod argument;
mod bind;
mod call;
mod checks;
mod grid;
mod groups;
mod inputs;

pub use argument::Local;
pub use grid::Grid;

use crate::program::{Defines, KernelSignature};
use crate::{Device, Event, Program, Result};
use argument::Argument;
use call::Request;
use std::mem::MaybeUninit;

/// A kernel of a `cl_kernel!` call. Only the macro implements it.
pub trait Kernel {
    #[doc(hidden)]
    type Arguments<'a>: AsRef<[Argument<'a>]>;
    #[doc(hidden)]
    type Values: AsRef<[MaybeUninit<u8>]>;
    #[doc(hidden)]
    const SIGNATURE: &'static KernelSignature;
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
    defines: Defines,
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
    /// Each set of values is checked and built once per device. The launch fails if the source never
    /// mentions `name`, or if the kernel's parameters change. A float keeps its type: `2f32` is `2.0f`.
    pub fn define<V: std::fmt::Display>(mut self, name: &str, value: V) -> Self {
        let text = value.to_string();
        let suffix = [("f32", "f"), ("f64", "")]
            .into_iter()
            .find(|float| float.0 == std::any::type_name::<V>().trim_start_matches('&'));
        let text = match (suffix, text.as_str()) {
            (None, _) => text,
            (_, "NaN" | "inf" | "-inf") => text.replace("inf", "INFINITY").to_uppercase(),
            (Some((_, suffix)), _) => format!(
                "{text}{}{suffix}",
                if text.contains('.') { "" } else { ".0" }
            ),
        };
        match self
            .defines
            .binary_search_by(|define| define.0.as_str().cmp(name))
        {
            Ok(index) => self.defines[index].1 = text,
            Err(index) => self.defines.insert(index, (name.to_owned(), text)),
        }
        self
    }

    #[inline]
    fn run(&self, device: &Device, grid: Grid, is_safe: bool, wants_event: bool) -> Result<Event> {
        let (arguments, values) = (self.arguments.as_ref(), self.values.as_ref());
        Request {
            device,
            grid,
            arguments,
            values,
            is_safe,
            wants_event,
        }
        .run(K::program(), K::SIGNATURE, &self.defines)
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
    /// Runs a kernel once for each point of `grid`, building it first if need be. It does not wait for the kernel.
    ///
    /// An access out of bounds is skipped. Reading a buffer that the launch could write is then an
    /// error that names the access, until the buffer is overwritten; [`Device::finish`] reports it too.
    #[inline]
    pub fn launch<K: SafeKernel>(
        &self,
        grid: impl Into<Grid>,
        launch: Launch<'_, K>,
    ) -> Result<()> {
        launch.run(self, grid.into(), true, false).map(drop)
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
        launch.run(self, grid.into(), false, false).map(drop)
    }

    /// Like [`Device::launch`], with an event to wait for, await, or ask for the time on the device.
    pub fn launch_with_event<K: SafeKernel>(
        &self,
        grid: impl Into<Grid>,
        launch: Launch<'_, K>,
    ) -> Result<Event> {
        launch.run(self.timing()?, grid.into(), true, true)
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
        launch.run(self.timing()?, grid.into(), false, true)
    }
}
