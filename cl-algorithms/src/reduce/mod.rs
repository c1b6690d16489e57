//! Many elements to one, by operators whose order does not matter.
//!
//! Each is one launch and one read: the host combines the few results of the groups sooner than a
//! second launch would.

pub mod least;
pub mod sum;
