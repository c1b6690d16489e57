//! The texts that drivers get, each with a map from its lines to the user's.
//!
//! [`written`] gives the program as its author wrote it, after preprocessing. [`copy`] gives the IR.

pub mod copy;
mod writer;
pub mod written;

pub use writer::DriverText;
