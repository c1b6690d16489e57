//! Buffers, images and host memory.

pub mod allocation;
pub mod buffer;
pub mod host;
pub mod image;
pub mod pool;
pub mod sampler;
pub mod slice;
pub mod staging;
mod transfer;
