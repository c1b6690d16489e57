//! The sanitizer finds races and unset values, and is silent on correct kernels.

#[path = "../common/mod.rs"]
mod common;

mod copies;
mod correct;
mod generated;
mod launches;
mod races;
mod sub_groups;
mod support;
mod unset;
