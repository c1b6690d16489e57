//! OpenCL C kernels checked by `cargo build` and launched through typed Rust functions.
//!
//! ```
//! use cl_kernel::{Device, cl_kernel};
//!
//! cl_kernel! {
//!     /// Adds `a * x` to `y`.
//!     kernel void saxpy(float a, global const float* x, global float* y) {
//!         size_t i = get_global_id(0);
//!         y[i] += a * x[i];
//!     }
//! }
//!
//! fn main() -> cl_kernel::Result<()> {
//!     let device = Device::best()?;
//!     let x = device.upload(&[1.0f32, 2.0, 3.0])?;
//!     let mut y = device.zeros::<f32>(3)?;
//!     device.launch(y.len(), saxpy(2.0, &x, &mut y))?;
//!     assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
//!     Ok(())
//! }
//! ```
//!
//! [`cl_kernel!`] turns OpenCL C into functions, a [`Device`] launches what they return, and a [`Buffer`] holds
//! the data.

#[cfg(feature = "algorithms")]
#[doc(inline)]
pub use cl_algorithms as algorithms;
#[doc(hidden)]
pub use cl_macros::__cl_kernel;
pub use cl_macros::DeviceType;
pub use cl_runtime::*;

/// Checks OpenCL C at compile time, and defines a function for each kernel in it.
///
/// The function has the kernel's name and parameters, and returns a [`Launch`] for [`Device::launch`]. Structs
/// that the parameters use become Rust structs, and constants appear in a module named after the kernel.
///
/// ```
/// cl_kernel::cl_kernel! {
///     #![cl(define(T = float), options = "-cl-mad-enable")]
///     #define SCALE 3
///     kernel void scale(global T* x) { x[get_global_id(0)] *= SCALE; }
/// }
/// assert_eq!(scale::SCALE, 3);
/// ```
///
/// Options go in `#![cl(..)]` before the code:
///
/// | option | meaning |
/// | --- | --- |
/// | `file = "kernels/blur.cl"` | code from a file, or a list of files, relative to the crate's `Cargo.toml` |
/// | `source = r#"..."#` | code from a string, which may hold what Rust's lexer refuses |
/// | `std = "CL2.0"` | the language version; the default is `CL1.2` |
/// | `include = "dir"` | a directory that `#include` searches |
/// | `define(N = 16, T = float, FAST)` | macros, as `-D` defines them |
/// | `options = "-cl-fast-relaxed-math"` | options for the driver's compiler |
/// | `program = NAME` | also defines `pub static NAME:` [`Program`] |
/// | `types(Body = crate::Body)` | uses an existing [`DeviceType`](trait@DeviceType) for a struct |
/// | `generic(T: Real = [float, double])` | generic functions, and the trait `Real` for their types |
/// | `consts(N: u32 = crate::N)` | macros whose values are Rust constants |
/// | `allow(lint)`, `warn(lint)`, `deny(lint)` | lint levels; `warnings` names them all |
///
/// In place of a string, an option also takes `concat!`, `env!` and `include_str!`.
#[macro_export]
macro_rules! cl_kernel {
    ($($code:tt)*) => {
        $crate::__cl_kernel! { $crate $($code)* }
    };
}

/// Runs the code in the README and the manual as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[cfg(feature = "algorithms")]
    #[doc = include_str!("../docs/algorithms.md")]
    mod algorithms {}
    #[doc = include_str!("../docs/debugging.md")]
    mod debugging {}
    #[doc = include_str!("../docs/devices.md")]
    mod devices {}
    #[cfg(all(
        feature = "glam",
        feature = "image",
        feature = "log",
        feature = "mint",
        feature = "ndarray"
    ))]
    #[doc = include_str!("../docs/ecosystem.md")]
    mod ecosystem {}
    #[doc = include_str!("../docs/generics.md")]
    mod generics {}
    #[doc = include_str!("../docs/headers.md")]
    mod headers {}
    #[doc = include_str!("../docs/launching.md")]
    mod launching {}
    #[doc = include_str!("../docs/macro.md")]
    mod the_macro {}
    #[doc = include_str!("../docs/migrating.md")]
    mod migrating {}
    #[doc = include_str!("../docs/programs.md")]
    mod programs {}
    #[doc = include_str!("../docs/safety.md")]
    mod safety {}
    #[doc = include_str!("../docs/tuning.md")]
    mod tuning {}
    #[doc = include_str!("../docs/types.md")]
    mod types {}
}
