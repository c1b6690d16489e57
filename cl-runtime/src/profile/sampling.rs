//! Spares most tiny launches their timing, which on a GPU takes twice as long as they do.
//!
//! A *series* is the launches that are known to do the same work, and its key is their hash.

use std::collections::BTreeMap;
use std::time::Duration;

const TINY: Duration = Duration::from_micros(20);
/// A series is timed in full until this many in a row were tiny.
const STREAK: u32 = 100;
/// One in this many is timed after that. A prime keeps step with few of a program's cycles.
const INTERVAL: u32 = 7;
const MAX_SERIES: usize = 1000;

/// The launches that were timed since the last one that was not tiny.
#[derive(Default)]
struct Series {
    timed: u32,
    time: Duration,
    /// The untimed launches since the last timed one.
    skipped: u32,
}

#[derive(Default)]
pub struct Sampling(BTreeMap<u64, Series>);

impl Sampling {
    pub fn can_skip(&self, key: u64) -> bool {
        let series = self.0.get(&key);
        series.is_some_and(|series| series.timed >= STREAK && series.skipped + 1 < INTERVAL)
    }

    /// Notes a launch that is not timed, and returns an estimate of its time.
    pub fn skip(&mut self, key: u64) -> Duration {
        let Some(series) = self.0.get_mut(&key) else {
            return Duration::ZERO;
        };
        series.skipped += 1;
        series.time / series.timed
    }

    /// Notes a launch whose time will follow.
    pub fn take_sample(&mut self, key: u64) {
        if let Some(series) = self.0.get_mut(&key) {
            series.skipped = 0;
        }
    }

    pub fn add_time(&mut self, key: u64, time: Duration) {
        if time > TINY {
            self.0.remove(&key);
            return;
        }
        if self.0.len() == MAX_SERIES && !self.0.contains_key(&key) {
            self.make_room();
        }
        let series = self.0.entry(key).or_default();
        // Older launches fade, so that the mean follows the device's clock speed.
        if series.timed == 2 * STREAK {
            series.timed /= 2;
            series.time /= 2;
        }
        series.timed += 1;
        series.time += time;
    }

    /// Launches that never repeat must not push out those that do.
    fn make_room(&mut self) {
        self.0.retain(|_, series| series.timed > 1);
        if self.0.len() > MAX_SERIES / 2 {
            self.0.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_streak(key: u64) -> Sampling {
        let mut sampling = Sampling::default();
        for _ in 0..STREAK {
            assert!(!sampling.can_skip(key));
            sampling.add_time(key, TINY / 4);
        }
        sampling
    }

    #[test]
    fn one_slow_sample_brings_back_full_timing() {
        let mut sampling = with_streak(1);
        assert!(sampling.can_skip(1) && !sampling.can_skip(2));
        assert_eq!(sampling.skip(1), TINY / 4);
        sampling.add_time(1, 2 * TINY);
        assert!(!sampling.can_skip(1));
    }

    #[test]
    fn launches_that_never_repeat_take_bounded_room() {
        let mut sampling = with_streak(0);
        for key in 1..10_000 {
            sampling.add_time(key, TINY);
        }
        assert!(sampling.0.len() <= MAX_SERIES);
        assert!(sampling.can_skip(0));
    }
}
