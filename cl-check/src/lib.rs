//! An OpenCL C front end: preprocessor, parser, type checker, lints and bounds analysis.
//!
//! This library serves [cl-kernel](https://docs.rs/cl-kernel) and the `cl-check` command, and its
//! interface changes with them. Depend on `cl-kernel`, or run the command.
#![forbid(unsafe_code)]
#![doc(hidden)]

// Each uses only those above it.
mod base;

mod front;

mod ir;

mod facts;

mod lints;
mod rewrite;

mod emit;

mod unit;

pub use base::diagnostic::{Diagnostic, Note, NoteKind, Severity};
pub use base::feature::Feature;
pub use base::lint::{Level, Lint};
pub use base::options::{
    DeviceProfile, Disk, Files, Options, Standard, check_macro_head, macro_name,
};
pub use base::suggest::closest;
pub use base::text::source::{Location, Source};
pub use base::types::{Access, ImageKind, Scalar, Space, parse_type_name};
pub use base::unknown::UnknownConstant;
pub use emit::DriverText;
pub use facts::coverage::Coverage;
pub use facts::dependence::Dependence;
pub use facts::explain::Access as CheckedAccess;
pub use facts::interface::constants::{ConstantValue, KernelConstant};
pub use facts::interface::generic::{GenericParameter, Generics};
pub use facts::interface::layout;
pub use facts::interface::parameter::{Parameter, ParameterKind};
pub use facts::interface::shape::{FieldShape, RecordShape, Shape};
pub use facts::interface::usage::Overwrite;
pub use facts::ranges::{HostTest, Input, Level as GuardLevel};
pub use rewrite::sanitize::{
    Findings, Items as WorkItems, SanitizedLaunch, ShadowHeader, ShadowLayout, ShadowPlan, Watch,
};
pub use rewrite::{
    FaultLog, Faults, Hidden, Request as CopyRequest, ShadowArgument, Style as GuardStyle,
};
pub use unit::{Bounds, Checked, Kernel, KernelText, Requirements, Unit, Unsafety, check};
