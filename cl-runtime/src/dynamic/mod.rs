//! Programs that are made at run time, and kernels that are found by name.

mod builder;
mod kernel;
mod parameter;
mod warning;

pub use builder::ProgramBuilder;
pub use kernel::AnyKernel;
pub use parameter::{Parameter, data_type, rust_type};
pub use warning::Warning;
