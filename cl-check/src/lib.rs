//! An OpenCL C front end: preprocessor, parser, type checker, lints and bounds analysis.
//!
//! This library serves [cl-kernel](https://docs.rs/cl-kernel) and the `cl-check` command, and its
//! interface changes with them. Depend on `cl-kernel`, or run the command.
#![forbid(unsafe_code)]
#![doc(hidden)]

mod analysis;
mod bounds;
mod builtins;
mod diagnostic;
mod driver;
mod interface;
mod limits;
mod lints;
mod options;
mod parse;
mod preprocess;
mod program;
mod sema;
mod suggest;
mod text;
mod tree;
mod types;

pub use analysis::needs::Feature;
pub use bounds::{
    Access as CheckedAccess, Bounds, Coverage, FaultLog, Guarded, Guards, HostTest, Input, Unsafety,
};
pub use diagnostic::{Diagnostic, Note, NoteKind, Severity};
pub use driver::DriverText;
pub use interface::{
    ConstantValue, FieldShape, Kernel, KernelConstant, Parameter, ParameterKind, RecordShape,
    Requirements, Shape,
};
pub use interface::{Overwrite, layout};
pub use lints::{Level, Lint};
pub use options::{DeviceProfile, Disk, Files, Options, Standard};
pub use program::{Checked, Program, check};
pub use suggest::closest;
pub use text::source::{Location, Source};
pub use types::{Access, ImageKind, Scalar, Space};

/// `1 thing` or `2 things`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
