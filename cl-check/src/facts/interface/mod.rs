//! What a host sees of a program: its kernels' parameters, constants and comments.

pub mod constants;
pub mod docs;
pub mod layout;
pub mod parameter;
pub mod shape;
pub mod usage;
