//! Learns of faults without making launches wait, and works out which buffers they spoiled.
//!
//! Guards write to a queue's [`log`]. While a guarded launch's outcome is unknown, it and every operation
//! that depends on it stay in the [`journal`]. Replaying that leaves [`marks`] on the buffers.

pub mod fault;
pub mod findings;
pub mod journal;
pub mod log;
pub mod marks;
pub mod page;
