//! The algorithms against the standard library, in each shape that the device can run.
#![allow(dead_code, unused_macros)]

mod common;
mod errors;
mod huge;
mod operator;
mod reduce;
mod scan;
mod select;
mod sort;
