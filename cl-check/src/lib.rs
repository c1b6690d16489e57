//! An OpenCL C front end: preprocessor, parser, type checker, lints and bounds analysis.
//!
//! This library serves [cl-kernel](https://docs.rs/cl-kernel) and the `cl-check` command, and its
//! interface changes with them. Depend on `cl-kernel`, or run the command.
#![forbid(unsafe_code)]
#![doc(hidden)]

mod builtins;
mod diagnostic;
mod limits;
mod lint;
mod options;
mod parse;
mod preprocess;
mod program;
mod sema;
mod suggest;
mod text;
mod tree;
mod types;

pub use diagnostic::{Diagnostic, Note, NoteKind, Severity};
pub use lint::{Level, Lint};
pub use options::{DeviceProfile, Disk, Files, Options, Standard};
pub use program::{Checked, Program, check};
pub use suggest::closest;
pub use text::source::{Location, Source};
pub use types::{Access, ImageKind, Scalar, Space};

/// `1 thing` or `2 things`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
