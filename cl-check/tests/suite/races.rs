//! The race lints against a plain search over all work-items, on kernels made from a few parts.

use crate::support::{MAIN, assert_none};
use cl_check::{Lint, Options, Source, check};

const SIZE: i32 = 32;
const KERNELS: usize = 1500;
/// A prime, so that the kernels spread over all combinations of the parts.
const STRIDE: usize = 1_000_003;

/// OpenCL C and Rust for one function of the local id `l` and the round `r`.
type Formula<T> = (&'static str, fn(i32, i32) -> T);

macro_rules! formulas {
    (|$l:ident, $r:ident| $($formula:expr),*) => {
        &[$((stringify!($formula), |$l, $r| { let _ = ($l, $r); $formula })),*]
    };
}

const INDICES: &[Formula<i32>] = formulas!(
    |l, r| l,
    l + 1,
    l + 13,
    l + 32,
    2 * l,
    2 * l + 1,
    31 - l,
    l ^ 1,
    l / 2,
    (l + r) % 32,
    l + 32 * r,
    l + (8 >> r),
    7
);
const GUARDS: &[Formula<bool>] = formulas!(
    |l, r| l < 32,
    l == 0,
    l == 7,
    l < (8 >> r),
    l >= 16,
    l % 2 == 0,
    l == r
);
const BARRIERS: &[&str] = &[
    "",
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "barrier(CLK_GLOBAL_MEM_FENCE);",
];

/// An access, and perhaps a barrier after it.
struct Step {
    index: Formula<i32>,
    guard: Formula<bool>,
    writes: bool,
    barrier: &'static str,
}

struct Kernel {
    is_local: bool,
    rounds: i32,
    steps: [Step; 2],
}

struct Access {
    item: i32,
    index: i32,
    writes: bool,
}

/// Takes the lowest digit off a number, and lets it choose.
fn choose<T: Copy>(number: &mut usize, choices: &[T]) -> T {
    let choice = choices[*number % choices.len()];
    *number /= choices.len();
    choice
}

impl Kernel {
    fn numbered(mut number: usize) -> Self {
        let number = &mut number;
        Self {
            is_local: choose(number, &[true, false]),
            rounds: choose(number, &[1, 3]),
            steps: [(); 2].map(|()| Step {
                index: choose(number, INDICES),
                guard: choose(number, GUARDS),
                writes: choose(number, &[true, false]),
                barrier: choose(number, BARRIERS),
            }),
        }
    }

    fn source(&self) -> String {
        let space = if self.is_local { "local" } else { "global" };
        let mut text = format!(
            "__attribute__((reqd_work_group_size({SIZE}, 1, 1)))
            kernel void k({space} int* t, global int* sums) {{
                int l = get_local_id(0), sum = 0;
                for (int r = 0; r < {}; r++) {{\n",
            self.rounds
        );
        for step in &self.steps {
            let (index, _) = step.index;
            let (guard, _) = step.guard;
            let access = if step.writes {
                format!("t[{index}] = l")
            } else {
                format!("sum += t[{index}]")
            };
            text += &format!("if ({guard}) {access};\n{}\n", step.barrier);
        }
        text + "} sums[l] = sum; }"
    }

    fn has_race(&self) -> bool {
        let fence = if self.is_local { "LOCAL" } else { "GLOBAL" };
        let mut unordered: Vec<Access> = Vec::new();
        for round in 0..self.rounds {
            for step in &self.steps {
                let (_, index) = step.index;
                let (_, guard) = step.guard;
                for item in (0..SIZE).filter(|&item| guard(item, round)) {
                    let index = index(item, round);
                    let writes = step.writes;
                    let meets = |other: &Access| {
                        other.index == index && other.item != item && (other.writes || writes)
                    };
                    if unordered.iter().any(meets) {
                        return true;
                    }
                    unordered.push(Access {
                        item,
                        index,
                        writes,
                    });
                }
                if step.barrier.contains(fence) {
                    unordered.clear();
                }
            }
        }
        false
    }
}

fn is_reported(source: &str) -> bool {
    let sources = vec![Source::new(MAIN, source)];
    let checked = check(sources, &Options::default(), &&[][..], |_| ());
    assert!(checked.accepted(), "{source}");
    let mut lints = checked.diagnostics.iter().map(|diagnostic| diagnostic.lint);
    lints.any(|lint| matches!(lint, Some(Lint::DataRace | Lint::MissingBarrier)))
}

#[test]
fn every_report_is_a_race_and_most_races_are_reported() {
    let mut false_reports = Vec::new();
    let mut missed = Vec::new();
    let mut races = 0;
    for number in 0..KERNELS {
        let kernel = Kernel::numbered(number * STRIDE);
        let source = kernel.source();
        let has_race = kernel.has_race();
        races += usize::from(has_race);
        match (has_race, is_reported(&source)) {
            (false, true) => false_reports.push(source),
            (true, false) => missed.push(source),
            _ => {}
        }
    }
    println!(
        "{} of {races} races missed in {KERNELS} kernels",
        missed.len()
    );
    assert_none(&false_reports);
    assert!((KERNELS / 5..KERNELS * 4 / 5).contains(&races), "{races}");
    assert!(missed.len() * 20 <= races, "{}", missed.join("\n\n"));
}
