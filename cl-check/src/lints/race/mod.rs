//! Races, found by running a few work-items of one launch and comparing what they touch.
//!
//! Ids and sizes are numbers. Arguments and the contents of memory stay unknown, and two addresses
//! meet only if they are equal whatever those are. A *trial* follows one path for each work-item,
//! and all its work-items agree on what they assume about the unknowns. So each report has a
//! witness, and code that the run cannot follow gives none.
//!
//! `launch` and `arguments` choose the launch, `aim` the work-items, `run` runs one into a trace,
//! and `collide` compares the traces.

mod aim;
mod arguments;
mod collide;
mod condition;
mod control;
mod copies;
mod effect;
mod expression;
mod intended;
mod launch;
mod loops;
mod memory;
mod outline;
mod report;
mod report_copies;
mod run;
mod trace;
mod value;
mod world;

use super::linter::Linter;
use crate::base::handle::Handle;
use crate::facts::reach::Reach;
use crate::ir::Function;
use aim::{Candidate, aimed_items};
use arguments::likely_arguments;
use collide::{Collision, collisions};
use intended::drop_intended;
use launch::{Item, Launch};
use outline::{COPIES, Surveys, USES_LOCAL, WAITS, WRITES};
use report::Reporter;
use run::Run;
use std::rc::Rc;
use trace::{Access, Trace};

/// A step is about one node of the IR. Each kernel adds to the program's steps, so the work
/// grows no faster than the program.
const ITEM_STEPS: isize = 8_000;
const KERNEL_STEPS: isize = 80_000;
const PROGRAM_STEPS: isize = 240_000;
const STEPS_FOR_EACH_KERNEL: isize = 4_000;
/// A short kernel spends these on its first work-items in turn, which finds what no aim would.
const SWEEP_STEPS: isize = 8_000;
const LEAST_SWEEP: isize = 16;
const GREATEST_SWEEP: isize = 64;
/// Later trials take branches that the earlier ones did not.
const TRIALS: usize = 3;

impl Linter<'_> {
    pub(super) fn races(&mut self, reach: &Reach) {
        let module = reach.module;
        let shipped_tokens = self.syntax.preprocessed.shipped_tokens;
        let surveys = Surveys::new(module, reach.types, shipped_tokens);
        let has_work = |&handle: &Handle<Function>| {
            module.functions[handle].is_kernel
                && surveys.of[handle].effects & (WRITES | COPIES) != 0
        };
        let kernels: Vec<_> = module
            .functions
            .handles()
            .into_iter()
            .filter(has_work)
            .collect();
        let mut run = None;
        let mut program_steps = PROGRAM_STEPS + STEPS_FOR_EACH_KERNEL * kernels.len() as isize;
        for (position, &handle) in kernels.iter().enumerate() {
            let kernel = &module.functions[handle];
            let survey = surveys.of[handle];
            let mut launch = Launch::new(kernel, survey, reach.types);
            if launch.first_items().len() == 1 && survey.effects & COPIES == 0 {
                continue;
            }
            launch.arguments = likely_arguments(module, kernel, &launch);
            let launch = Rc::new(launch);
            let run =
                run.get_or_insert_with(|| Run::new(self.syntax, reach, &surveys, launch.clone()));
            run.start_kernel(launch.clone());

            // Most kernels need little, so each may take nearly twice its share of what is left.
            let kernels_left = (kernels.len() - position) as isize;
            let granted = KERNEL_STEPS.min(2 * program_steps / (kernels_left + 1));
            let mut search = Search {
                run,
                kernel: handle,
                cooperates: survey.effects & (USES_LOCAL | WAITS) != 0,
                steps_left: granted,
            };
            let mut found = search.trials();
            program_steps -= granted - search.steps_left;
            drop_intended(self.syntax, reach, handle, &mut found, &mut run.faults);

            let mut reporter = Reporter {
                linter: self,
                reach,
                kernel,
                launch: &launch,
                calls: &run.calls,
            };
            reporter.collisions(found);
            reporter.copy_faults(&run.faults);
        }
    }
}

struct Search<'a, 'b> {
    run: &'b mut Run<'a>,
    kernel: Handle<Function>,
    /// It has local memory or barriers.
    cooperates: bool,
    steps_left: isize,
}

impl Search<'_, '_> {
    fn trials(&mut self) -> Vec<Collision> {
        let launch = self.run.launch.clone();
        let mut found = Vec::new();
        for _ in 0..TRIALS {
            self.run.start_trial();
            let mut traces = Vec::new();
            let steps_before = self.steps_left;
            self.run_whole(launch.first_items(), &mut traces);
            let item_steps = (steps_before - self.steps_left) / traces.len().max(1) as isize;
            let names_ids = !self.run.named_ids.is_empty();
            if self.cooperates || names_ids || needs_further_items(&traces) {
                self.run_further_items(&launch, &mut traces);
                let count = (SWEEP_STEPS / item_steps.max(1)).min(GREATEST_SWEEP);
                if count >= LEAST_SWEEP
                    && (self.cooperates || launch.is_required)
                    && self.run.turn() == 0
                {
                    self.run_whole(launch.items_in_turn(count as i64), &mut traces);
                }
            }
            // The search has its own share, so that long runs are not wasted.
            let mut steps = ITEM_STEPS * 4;
            found.extend(collisions(
                &launch,
                &traces,
                &self.run.named_ids,
                &mut steps,
            ));
            self.steps_left -= ITEM_STEPS * 4 - steps;
            if !self.run.has_more_paths || self.steps_left <= 0 {
                break;
            }
        }
        found
    }

    fn run_further_items(&mut self, launch: &Launch, traces: &mut Vec<Trace>) {
        let aimed = aimed_items(launch, traces, 0, &mut self.steps_left);
        self.run_items(aimed, traces);

        let first_new = traces.len();
        self.run_whole(launch.further_items(&self.run.named_ids), traces);
        let aimed = aimed_items(launch, traces, first_new, &mut self.steps_left);
        self.run_items(aimed, traces);
    }

    fn run_whole(&mut self, items: Vec<Item>, traces: &mut Vec<Trace>) {
        self.run_items(
            items.into_iter().map(Candidate::to_the_end).collect(),
            traces,
        );
    }

    fn run_items(&mut self, candidates: Vec<Candidate>, traces: &mut Vec<Trace>) {
        for candidate in candidates {
            if self.steps_left <= 0 || candidate.is_among(traces) {
                continue;
            }
            let item = candidate.item;
            let granted = self.steps_left.min(ITEM_STEPS);
            self.run.steps_left = granted;
            let trace = self.run.item(self.kernel, item, candidate.barriers);
            self.steps_left -= granted - self.run.steps_left;

            let is_first = item.local.iter().sum::<i64>() <= 1;
            let is_beyond_size = trace.overruns && !is_first && !traces[0].overruns;
            if is_beyond_size && !self.run.launch.is_required {
                continue;
            }
            match traces.iter_mut().find(|shorter| shorter.item == item) {
                Some(shorter) => *shorter = trace,
                None => traces.push(trace),
            }
        }
    }
}

/// Whether the first work-items leave open what the others do: they take different ways, none
/// writes, or one that writes an object also reads it elsewhere.
fn needs_further_items(traces: &[Trace]) -> bool {
    traces.iter().any(|trace| {
        let is_elsewhere =
            |read: &Access| !read.writes && !read.updates && trace.written.contains(&read.object);
        trace.written.is_empty()
            || trace.accesses.len() != traces[0].accesses.len()
            || trace.accesses.iter().any(is_elsewhere)
    })
}
