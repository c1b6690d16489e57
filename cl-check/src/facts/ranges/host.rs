//! Conditions on ranges, and the test that the host runs before a launch.

use super::interval::Interval;
use super::program::{Input, Program, Step};
use crate::base::handle::{Arena, Handle, Table};

/// How much a rewritten copy guards against. Each level holds all of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// What the host test does not cover.
    Untested,
    /// Also every operation that is not proved to be defined.
    Operations,
    /// Everything that is not proved.
    All,
}

/// It holds, too, where its subject is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    pub subject: Handle<Step>,
    pub test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    /// `size` units, from each value on, lie within `0..limit`.
    Within { size: u64, limit: Handle<Step> },
    /// Each value is one of this other range, which is fixed.
    Among(Handle<Step>),
    /// It is a multiple of this power of two.
    Aligned(u64),
    /// It is the same for every work-item.
    Settled,
}

impl Condition {
    #[inline]
    pub fn holds(self, results: &Table<Step, Interval>) -> bool {
        let subject = results[self.subject];
        subject.is_empty()
            || match self.test {
                Test::Within { size, limit } => {
                    subject.low >= 0 && subject.high + size as i128 <= results[limit].low
                }
                Test::Among(allowed) => subject.is_within(results[allowed]),
                Test::Aligned(align) => {
                    subject.is_point() && subject.low & (align as i128 - 1) == 0
                }
                Test::Settled => subject.is_point(),
            }
    }

    fn for_each_step(&mut self, mut visit: impl FnMut(&mut Handle<Step>)) {
        visit(&mut self.subject);
        if let Test::Within { limit: other, .. } | Test::Among(other) = &mut self.test {
            visit(other);
        }
    }
}

/// Decides how much a launch must guard against.
#[derive(Clone)]
pub struct HostTest {
    /// The inputs come first, then what is fixed, then the rest.
    steps: Arena<Step>,
    first_computed: usize,
    /// Each with the level that a launch needs if it fails, the highest first.
    conditions: Vec<(Level, Condition)>,
    /// The results and the verdict of the last run, which the next reuses if its inputs are the same.
    results: Table<Step, Interval>,
    verdict: Option<Level>,
}

impl HostTest {
    /// Keeps only the steps that the conditions need.
    pub(crate) fn new(program: &Program, mut conditions: Vec<(Level, Condition)>) -> Self {
        conditions.sort_unstable_by(|a, b| b.cmp(a));
        conditions.dedup();
        let mut is_needed = Table::new(program.steps.len(), false);
        for (_, condition) in &mut conditions {
            condition.for_each_step(|step| is_needed[*step] = true);
        }
        for step in program.steps.handles().into_iter().rev() {
            if let (true, Step::Apply(_, operands)) = (is_needed[step], program.steps[step]) {
                for operand in operands {
                    is_needed[operand] = true;
                }
            }
        }

        let mut order: Vec<Handle<Step>> = program
            .steps
            .handles()
            .into_iter()
            .filter(|&step| is_needed[step])
            .collect();
        order.sort_by_key(|&step| match program.steps[step] {
            Step::Input(_) => 0,
            Step::Fixed(_) => 1,
            Step::Apply(..) => 2,
        });
        let mut moved_to = Table::new(program.steps.len(), Handle::at(0));
        let mut steps = Arena::default();
        let mut results = Table::new(order.len(), Interval::EMPTY);
        for old in order {
            let mut step = program.steps[old];
            match &mut step {
                Step::Apply(_, operands) => *operands = operands.map(|operand| moved_to[operand]),
                Step::Fixed(interval) => results[steps.next_handle()] = *interval,
                Step::Input(_) => {}
            }
            moved_to[old] = steps.add(step);
        }
        for (_, condition) in &mut conditions {
            condition.for_each_step(|step| *step = moved_to[*step]);
        }
        let first_computed = steps
            .items()
            .partition_point(|step| !matches!(step, Step::Apply(..)));
        Self {
            steps,
            first_computed,
            conditions,
            results,
            verdict: None,
        }
    }

    /// The level that the launch whose numbers `input` gives needs. It does not allocate.
    #[inline]
    pub fn level(&mut self, input: impl Fn(Input) -> i128) -> Level {
        let mut has_changed = false;
        for step in self.steps.handles() {
            let Step::Input(wanted) = self.steps[step] else {
                break;
            };
            let value = Interval::point(input(wanted));
            has_changed |= self.results[step] != value;
            self.results[step] = value;
        }
        if let (Some(verdict), false) = (self.verdict, has_changed) {
            return verdict;
        }
        for step in (self.first_computed..self.steps.len()).map(Handle::at) {
            if let Step::Apply(operation, [a, b, c]) = self.steps[step] {
                self.results[step] =
                    operation.apply(self.results[a], self.results[b], self.results[c]);
            }
        }
        let failed = self
            .conditions
            .iter()
            .find(|(_, condition)| !condition.holds(&self.results));
        *self
            .verdict
            .insert(failed.map_or(Level::Untested, |&(level, _)| level))
    }
}
