//! Conditions on ranges, and the test that the host runs before a launch.

use super::interval::Interval;
use super::range::{Input, Op, RangeId, Ranges};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    /// `size` units, from each value of `start` on, lie within `0..limit`.
    Within {
        start: RangeId,
        size: u64,
        limit: RangeId,
    },
    /// The value is a multiple of this power of two.
    Aligned(RangeId, u64),
    /// The truth value is the same for every work-item.
    Settled(RangeId),
    /// The truth value is 0 for every work-item.
    Never(RangeId),
}

impl Condition {
    /// The range that it is about.
    pub fn subject(self) -> RangeId {
        match self {
            Self::Within { start: subject, .. }
            | Self::Aligned(subject, _)
            | Self::Settled(subject)
            | Self::Never(subject) => subject,
        }
    }

    #[inline]
    pub fn holds(self, results: &[Interval]) -> bool {
        let subject = results[self.subject() as usize];
        subject.is_empty()
            || match self {
                Self::Within { size, limit, .. } => {
                    subject.low >= 0 && subject.high + size as i128 <= results[limit as usize].low
                }
                Self::Aligned(_, align) => {
                    subject.low == subject.high && subject.low & (align as i128 - 1) == 0
                }
                Self::Settled(_) => subject.low == subject.high,
                Self::Never(_) => subject.low == 0 && subject.high == 0,
            }
    }

    fn ranges(&mut self) -> [Option<&mut RangeId>; 3] {
        match self {
            Self::Within { start, limit, .. } => [Some(start), Some(limit), None],
            Self::Aligned(subject, _) | Self::Settled(subject) | Self::Never(subject) => {
                [Some(subject), None, None]
            }
        }
    }
}

/// A sufficient condition for a launch to need no guards on its host-tested accesses.
#[derive(Clone, Debug)]
pub struct HostTest {
    /// The inputs come first, then the constants, then the rest.
    ops: Vec<Op>,
    first_computed: usize,
    conditions: Vec<Condition>,
    /// The results and the verdict of the last run, which the next reuses if its inputs are the same.
    results: Vec<Interval>,
    verdict: Option<bool>,
}

impl HostTest {
    /// Keeps only the operations that the conditions need.
    pub(super) fn new(ranges: &Ranges, mut conditions: Vec<Condition>) -> Self {
        conditions.sort_unstable();
        conditions.dedup();
        let mut needed = vec![false; ranges.ops.len()];
        conditions
            .iter_mut()
            .flat_map(Condition::ranges)
            .flatten()
            .for_each(|id| needed[*id as usize] = true);
        for (index, mut op) in ranges.ops.iter().copied().enumerate().rev() {
            if needed[index] {
                op.operands()
                    .into_iter()
                    .flatten()
                    .for_each(|id| needed[*id as usize] = true);
            }
        }
        let stage = |op: &Op| match op {
            Op::Input(_) => 0,
            Op::Constant(_) | Op::Any(_) | Op::Poison => 1,
            _ => 2,
        };
        let mut order: Vec<usize> = (0..needed.len()).filter(|&index| needed[index]).collect();
        order.sort_by_key(|&index| stage(&ranges.ops[index]));
        let mut moved_to = vec![0; needed.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(new, &old)| moved_to[old] = new as RangeId);
        let mut ops: Vec<Op> = order.iter().map(|&index| ranges.ops[index]).collect();
        let references = ops
            .iter_mut()
            .flat_map(Op::operands)
            .chain(conditions.iter_mut().flat_map(Condition::ranges));
        references
            .flatten()
            .for_each(|id| *id = moved_to[*id as usize]);
        let results = ops
            .iter()
            .map(|op| {
                if stage(op) == 1 {
                    op.evaluate(&[], |_| Interval::EMPTY)
                } else {
                    Interval::EMPTY
                }
            })
            .collect();
        Self {
            first_computed: ops.partition_point(|op| stage(op) < 2),
            ops,
            conditions,
            results,
            verdict: None,
        }
    }

    /// Whether the launch whose numbers `input` gives passes. It does not allocate.
    #[inline]
    pub fn passes(&mut self, input: impl Fn(Input) -> i128) -> bool {
        let mut changed = false;
        for (op, result) in self.ops.iter().zip(&mut self.results) {
            let Op::Input(wanted) = *op else { break };
            let value = Interval::point(input(wanted));
            changed |= *result != value;
            *result = value;
        }
        if let (Some(verdict), false) = (self.verdict, changed) {
            return verdict;
        }
        for index in self.first_computed..self.ops.len() {
            self.results[index] = self.ops[index].evaluate(&self.results, |_| Interval::POISON);
        }
        *self.verdict.insert(
            self.conditions
                .iter()
                .all(|condition| condition.holds(&self.results)),
        )
    }
}
