//! Counts for tests and benchmarks, and a profile's way to notice a build.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

thread_local!(static BUILD_STEPS: Cell<usize> = const { Cell::new(0) });

/// Counts of what a device has done.
#[derive(Default)]
pub struct Statistics {
    /// Runs of the front end.
    pub checked: AtomicUsize,
    /// Kernels whose accesses were analysed.
    pub analysed: AtomicUsize,
    /// Programs built from source.
    pub compiled: AtomicUsize,
    /// Programs loaded from the binary cache.
    pub loaded: AtomicUsize,
    /// Launches that ran a guarded copy.
    pub guarded_launches: AtomicUsize,
    /// Buffers that the driver allocated, as against those from the pool.
    pub allocations: AtomicUsize,
}

/// Adds one to a count of checks, analyses, builds or loads.
pub fn count_build_step(count: &AtomicUsize) {
    count.fetch_add(1, Relaxed);
    BUILD_STEPS.set(build_steps() + 1);
}

/// Those that this thread has made itself, and not only waited for.
pub fn build_steps() -> usize {
    BUILD_STEPS.get()
}
