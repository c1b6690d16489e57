//! What a host sees of a program: its kernels' parameters, constants and comments.

pub mod constants;
pub mod digest;
pub mod docs;
pub mod generic;
pub mod layout;
pub mod parameter;
pub mod shape;
pub mod usage;
