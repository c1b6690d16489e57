//! `<cl_kernel/group.h>` and `<cl_kernel/random.h>`.

#[path = "../common/mod.rs"]
mod common;

mod analysis;
mod finding;
mod group;
mod random;
