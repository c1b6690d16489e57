//! The way from a program's text to a kernel on a device. Each step is taken once, when a launch
//! first needs it, however many threads ask.
//!
//! | module | is one for each |
//! | --- | --- |
//! | [`definition`] | program |
//! | [`specialization`] | device and set of defines |
//! | [`plan`] | kernel that is launched |
//! | [`instance`] | variant of that kernel |

pub mod builds;
pub mod cache;
pub mod census;
mod compile;
pub mod define;
pub mod definition;
mod dependence;
pub mod instance;
mod keepers;
mod overlap;
pub mod plan;
mod reason;
pub mod reload;
pub mod review;
pub mod rust_side;
pub mod sanitized;
pub mod specialization;
mod successor;
mod vendor;
