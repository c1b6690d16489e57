//! The sanitizer finds races and unset values, and is silent on correct kernels.

#[path = "../common/mod.rs"]
mod common;

mod copies;
mod correct;
mod generated;
mod later_versions;
mod launches;
mod races;
mod support;
mod unset;
