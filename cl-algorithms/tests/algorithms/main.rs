//! The algorithms against the standard library, in each shape that the device can run.

mod common;
mod errors;
mod histogram;
mod huge;
mod operator;
mod random;
mod reduce;
mod scan;
mod select;
mod sort;
