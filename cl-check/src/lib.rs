//! An OpenCL C front end: preprocessor, parser, type checker, lints and bounds analysis.
//!
//! This library serves [cl-kernel](https://docs.rs/cl-kernel) and the `cl-check` command, and its
//! interface changes with them. Depend on `cl-kernel`, or run the command.
#![forbid(unsafe_code)]
#![doc(hidden)]

mod analysis;
mod base;
mod bounds;
mod driver;
mod front;
mod interface;
mod lints;
mod program;

pub use base::diagnostic::{Diagnostic, Note, NoteKind, Severity};
pub use base::feature::Feature;
pub use base::lint::{Level, Lint};
pub use base::options::{DeviceProfile, Disk, Files, Options, Standard};
pub use base::suggest::closest;
pub use base::text::source::{Location, Source};
pub use base::types::{Access, ImageKind, Scalar, Space};
pub use bounds::{
    Access as CheckedAccess, Bounds, Coverage, FaultLog, Guarded, Guards, HostTest, Input, Unsafety,
};
pub use driver::DriverText;
pub use interface::{
    ConstantValue, FieldShape, Kernel, KernelConstant, Parameter, ParameterKind, RecordShape,
    Requirements, Shape,
};
pub use interface::{Overwrite, layout};
pub use program::{Checked, Program, check};
