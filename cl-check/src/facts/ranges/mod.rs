//! The ranges of a kernel's integers, as a program over the numbers of a launch.
//!
//! [`walk`] runs the kernel on terms, and collects what each site needs of them. The ranges of those
//! terms become one straight-line program of interval arithmetic. Run on all launches at once, it is
//! a proof. Run on one launch, it is the host test.
//!
//! Terms mean what the rewritten copy computes, where arithmetic wraps and everything is defined. An
//! operation that could mean something else as written is a site with conditions of its own.

mod claim;
mod fact;
mod host;
mod induction;
mod interval;
mod program;
mod solve;
mod term;
mod walk;

pub use claim::{Demand, Findings};
pub use host::{Condition, HostTest, Level};
pub use interval::Interval;
pub use program::{Gates, Input};
pub use walk::{Inputs, STORED_OFFSET_BITS, analyze};
