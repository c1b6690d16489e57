//! Buffers, images and host memory.

pub mod allocation;
pub mod buffer;
mod cast;
pub mod copying;
pub mod exposure;
pub mod image;
pub mod mapped;
pub mod pinned;
pub mod region;
pub mod running;
pub mod sampler;
pub mod saved;
pub mod slice;
mod transfer;
pub mod trial;
pub mod undo;
