//! Devices, buffers, lazy builds and launches. Use it through [cl-kernel](https://docs.rs/cl-kernel).

/// Sends an event to the `log` crate, if that feature is on.
macro_rules! event {
    ($level:ident, $($message:tt)*) => {
        #[cfg(feature = "log")]
        log::$level!(target: "cl_kernel", $($message)*);
        #[cfg(not(feature = "log"))]
        let _ = || format!($($message)*);
    };
}

// Each group uses only those above it.
mod error;
mod table;
mod types;

mod driver;

mod exit;
mod target;

mod faults;
mod profile;
mod program;

mod schedule;

mod device;

mod embedded;
mod event;
mod memory;

mod dynamic;

mod ecosystem;
mod interop;
mod launch;

mod doctor;
mod tune;

pub use device::{Device, Profiler};
pub use doctor::{Report, doctor};
pub use dynamic::{AnyKernel, Parameter, ProgramBuilder, Warning};
pub use embedded::Program;
pub use error::{Error, Result};
pub use event::Event;
pub use launch::{
    Grid, Kernel, KernelArgument, KernelArguments, KernelLimits, Launch, Local, SafeKernel,
};
pub use memory::buffer::Buffer;
pub use memory::image::{
    Image, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image2dArrayDepth,
    Image2dDepth, Image3d, ImageKind,
};
pub use memory::mapped::Mapped;
pub use memory::pinned::Pinned;
pub use memory::sampler::{Addressing, Filter, Sampler};
pub use memory::slice::{Slice, SliceMut, SliceRef};
pub use profile::report::{Profile, ProfileRow};
pub use target::info::DeviceKind;
pub use target::limits::Limits;
pub use tune::{Tuned, Tuner};
pub use types::DeviceType;
pub use types::pixel::{Pixel, Unorm};
pub use types::vector::*;

pub use bytemuck;
#[cfg(feature = "half")]
pub use half;
pub use opencl3;

/// What generated code and this project's own tests use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::launch::argument::{Argument, Bytes};
    pub use crate::launch::callee::Generated;
    pub use crate::program::definition::Embedded;
    pub use crate::program::plan::KernelSignature;
    pub use crate::program::rust_side::{Constant, Number, RustSide};
    pub use crate::target::statistics::Statistics;
    pub use crate::types::{FieldNames, Same, record_layout, zeroed};
    pub use cl_check::{Level, Lint};
}

/// Locks a mutex whose data stays consistent even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The value of an environment variable that turns something on, unless it says no.
fn switch(name: &str) -> Option<std::ffi::OsString> {
    const NO: [&str; 5] = ["", "0", "off", "false", "no"];
    std::env::var_os(name).filter(|value| !NO.iter().any(|no| value.eq_ignore_ascii_case(no)))
}

/// Says what no result can carry. Unlike `eprintln!`, it does not panic if the stream is closed.
fn tell_user(message: impl std::fmt::Display) {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "cl-kernel: {message}");
}
