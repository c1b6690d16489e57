//! `Device::tune` on a real driver. Slow candidates do a thousand times the work of fast ones.

#[path = "../common/mod.rs"]
mod common;
#[path = "../robust/mock.rs"]
mod mock;

mod choosing;
mod comparing;
#[cfg(feature = "log")]
mod logging;
mod memory;
mod remembering;
mod restoring;
mod stale;
mod threads;

use cl_kernel::cl_kernel;
use std::hash::{BuildHasher, RandomState};

cl_kernel! {
    /// Adds `amount` to `x`, after `rounds` of work that the compiler cannot leave out.
    kernel void add(global uint* x, uint amount, uint rounds) {
        size_t i = get_global_id(0);
        // Xorshift never reaches 0. NVIDIA's compiler would drop a loop on a `volatile` variable.
        uint wasted = 1 + (uint)i;
        for (uint round = 0; round < rounds; round++) {
            wasted ^= wasted << 13;
            wasted ^= wasted >> 17;
            wasted ^= wasted << 5;
        }
        x[i] += amount + (wasted == 0);
    }
}

const SLOW: u32 = 200_000;

/// A name that no earlier run has left in the cache.
fn new_name() -> String {
    format!("test {:x}", RandomState::new().hash_one(()))
}

/// The candidates that have a time.
fn accepted<C: Clone>(tuned: &cl_kernel::Tuned<C>) -> Vec<C> {
    let timed = tuned.results().filter(|(_, result)| result.is_ok());
    timed.map(|(candidate, _)| candidate.clone()).collect()
}
