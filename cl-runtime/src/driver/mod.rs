//! Every raw call into the OpenCL library. The rest of the crate sees owned handles.
//!
//! The calls go through the function table that opencl3 loads, since its wrappers always make an
//! event, and panic in `drop` when a device is lost.

#[macro_use]
mod call;

mod context;
mod event;
mod fill;
mod image_copy;
mod library;
mod memory;
mod platform;
mod program;
mod queue;

pub use call::Raw;
pub use context::{Context, ImageLayout};
pub use event::{EventObject, Moment, Status};
pub use library::{INSTALL_ADVICE, library, share_library};
pub use memory::{Memory, SamplerObject};
pub use platform::{DeviceId, PlatformId};
pub use program::{KernelObject, ProgramObject};
pub use queue::{Piece, Queue};
