//! Reduce, scan, sort, select and random numbers, on any OpenCL device.
//!
//! Use it as `cl_kernel::algorithms`, with the feature `algorithms` of
//! [cl-kernel](https://docs.rs/cl-kernel).
//!
//! Each function runs on the device and the queue of its first argument. Those that return numbers
//! wait for them; the others only enqueue their work. A fault on an input carries over to the result.

/// `cl_kernel!`, which is out of reach here because `cl-kernel` depends on this crate.
macro_rules! kernels {
    ($($code:tt)*) => {
        cl_macros::__cl_kernel! { cl_runtime $($code)* }
    };
}

// Each group uses only those above it.
mod arguments;
mod element;
mod shape;
mod shares;

mod arithmetic;

mod histogram;
mod random;
mod reduce;
mod select;

mod scan;

mod operator;

mod sort;

pub use element::{Element, Float, Integer};
pub use histogram::histogram;
pub use operator::{Operator, exclusive_scan_with, inclusive_scan_with, reduce};
pub use random::{fill_normal, fill_uniform};
pub use reduce::least::{argmax, argmin, max, min};
pub use reduce::sum::{dot, sum};
pub use scan::{exclusive_scan, inclusive_scan};
pub use select::select;
pub use sort::{sort, sort_by_key};

/// What this project's own tests and benchmarks use. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::shape::Shape;
}
