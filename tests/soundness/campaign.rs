//! Runs a range of seeds on all cores, and sums up.

use crate::case::Case;
use crate::child::Role;
use crate::judge;
use crate::reference::{Expected, expectations};
use crate::transcript::{Outcome, Run};
use crate::worker::{Worker, has_oclgrind};
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const DEFAULT_KERNELS: u64 = 64;
const FAILURES_IN_FULL: usize = 5;

fn setting(name: &str, default: u64) -> u64 {
    match std::env::var(name) {
        Ok(value) => value
            .parse()
            .unwrap_or_else(|_| panic!("{name} must be a number")),
        Err(_) => default,
    }
}

#[derive(Default)]
struct Totals {
    kernels: usize,
    launches: usize,
    faults: usize,
    correct: usize,
    unguarded: usize,
    /// Launches for which the reference has no verdict.
    unknown: usize,
    /// The first failure of each seed.
    failures: BTreeMap<u64, Failure>,
}

struct Failure {
    launch: Option<usize>,
    reason: String,
}

pub fn run(role: Role, test: &'static str) {
    let first = setting("SOUNDNESS_SEED", 0);
    let end = first + setting("SOUNDNESS_KERNELS", DEFAULT_KERNELS);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let jobs = setting("SOUNDNESS_JOBS", cores.min(8) as u64);

    let next = AtomicU64::new(first);
    let totals = Mutex::new(Totals::default());
    let work = || {
        let mut reference = Worker::new(Role::Reference, test);
        let mut subject = Worker::new(role, test);
        loop {
            let seed = next.fetch_add(1, Relaxed);
            if seed >= end {
                break;
            }
            let case = Case::new(seed);
            let expected = if has_oclgrind() {
                expectations(&mut reference, seed, &case)
            } else {
                Ok(vec![Expected::Unknown; case.launches.len()])
            };
            match expected {
                Ok(expected) => {
                    let runs = subject.run(seed);
                    totals.lock().unwrap().add(seed, &case, &runs, &expected);
                }
                Err(reason) => totals.lock().unwrap().fail(seed, None, reason),
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(work);
        }
    });
    totals.into_inner().unwrap().conclude(role);
}

impl Totals {
    fn add(&mut self, seed: u64, case: &Case, runs: &[Run], expected: &[Expected]) {
        self.kernels += 1;
        for runs in runs.chunk_by(|a, b| a.launch == b.launch) {
            let run = &runs[0];
            let expected = &expected[run.launch];
            self.launches += 1;
            self.unknown += usize::from(matches!(expected, Expected::Unknown));

            if let Err(reason) = judge::launch(&case.kernel, runs, expected) {
                self.fail(seed, Some(run.launch), reason);
            } else if matches!(run.outcome, Outcome::Fault(_)) {
                self.faults += 1;
            } else {
                self.correct += 1;
                self.unguarded += usize::from(!run.was_guarded);
            }
        }
    }

    /// Says so at once, since a long run may be cut short.
    fn fail(&mut self, seed: u64, launch: Option<usize>, reason: String) {
        self.failures.entry(seed).or_insert_with(|| {
            println!("seed {seed}: {reason:.300}");
            Failure { launch, reason }
        });
    }

    fn conclude(self, role: Role) {
        for (&seed, failure) in self.failures.iter().take(FAILURES_IN_FULL) {
            let case = Case::new(seed);
            println!("\n==== {role:?}, seed {seed}: {}", failure.reason);
            if let Some(launch) = failure.launch {
                println!("launch {launch}: {}", case.launches[launch]);
            }
            println!("{}", case.kernel.subject);
        }
        println!(
            "{role:?}: {} kernels, {} launches: {} faults, {} correct, {} of them without a guard; \
             {} had only to stay in bounds",
            self.kernels, self.launches, self.faults, self.correct, self.unguarded, self.unknown
        );

        let seeds: Vec<_> = self.failures.keys().collect();
        assert!(seeds.is_empty(), "{} seeds failed: {seeds:?}", seeds.len());
        // A few kernels, such as one that is being debugged, need not have every kind.
        if self.kernels >= DEFAULT_KERNELS as usize {
            assert!(self.faults > self.launches / 10, "too few launches fault");
            assert!(
                self.correct > self.launches / 3,
                "too few launches are correct"
            );
            assert!(
                self.unguarded > self.launches / 10,
                "too few launches run without a guard"
            );
        }
    }
}
