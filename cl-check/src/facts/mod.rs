//! What can be learnt from the IR. Nothing here changes it, or writes text for a driver.

pub mod access;
mod call_sites;
pub mod coverage;
pub mod dependence;
pub mod explain;
pub mod forks;
pub mod interface;
pub mod needs;
pub mod origins;
pub mod partly_set;
pub mod ranges;
pub mod reach;
pub mod refusals;
pub mod sharing;
pub mod site;
pub mod steering;
pub mod touch;
pub mod undefined;
pub mod uniformity;
pub mod unset;
