//! The range program: straight-line interval arithmetic on the numbers of a launch.

use super::interval::{Interval, Width, max, min, product, quotient};
use crate::base::handle::{Arena, Handle, Table};
use crate::base::numbering::{Numbering, pair};
use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;

/// A number that the host knows before a launch. Arguments are named by their positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// An integer inside an argument that is passed by value.
    Argument {
        /// The argument.
        position: u16,
        /// In bytes, from the argument's start.
        offset: u16,
        /// The integer's type.
        scalar: Scalar,
    },
    /// The bytes in a buffer or local argument.
    Bytes(u16),
    /// The byte offset of a buffer argument in its allocation.
    Offset(u16),
    /// An image argument's extent along one axis.
    Extent(u16, u8),
    /// 1 if a sampler argument has normalised coordinates, plus 2 if it filters linearly.
    Sampler(u16),
    /// 1 if a buffer that is written overlaps another argument, and else 0.
    Aliased,
    /// The grid's size in one dimension.
    GlobalSize(u8),
    /// The group's size in one dimension.
    LocalSize(u8),
    /// The grid's offset in one dimension.
    GlobalOffset(u8),
}

impl Input {
    pub(super) fn key(self) -> u64 {
        let (kind, position, detail) = match self {
            Self::Argument {
                position,
                offset,
                scalar,
            } => (0, position, (offset as u64) << 8 | scalar as u64),
            Self::Bytes(position) => (1, position, 0),
            Self::Offset(position) => (2, position, 0),
            Self::Extent(position, axis) => (3, position, axis as u64),
            Self::Sampler(position) => (4, position, 0),
            Self::Aliased => (5, 0, 0),
            Self::GlobalSize(axis) => (6, 0, axis as u64),
            Self::LocalSize(axis) => (7, 0, axis as u64),
            Self::GlobalOffset(axis) => (8, 0, axis as u64),
        };
        kind << 40 | (position as u64) << 24 | detail
    }

    /// What it can be in any launch that the runtime lets through.
    pub(crate) fn in_any_launch(self) -> Interval {
        let (low, high) = match self {
            Self::Argument { scalar, .. } => return Interval::of(scalar),
            Self::Bytes(_) | Self::Offset(_) | Self::GlobalOffset(_) => (0, i64::MAX as i128),
            Self::Extent(..) | Self::LocalSize(_) => (1, i32::MAX as i128),
            Self::Sampler(_) => (0, 3),
            Self::Aliased => (0, 1),
            Self::GlobalSize(_) => (1, i64::MAX as i128),
        };
        Interval { low, high }
    }
}

/// How a loop's counter moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// By adding what is not negative, while below a limit.
    Up,
    /// By adding what is not positive, while above a limit.
    Down,
    /// By multiplying, while below a limit.
    Multiplied,
    /// By dividing, with no limit needed.
    Divided,
}

/// An operation on up to three intervals. Unless it says otherwise, an empty operand gives an empty result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Binary(BinaryOp, Width),
    Convert(Width),
    Min,
    Max,
    /// All of both, even if one is empty.
    Union,
    Intersection,
    /// The first, or the second if that is empty.
    OrElse,
    /// From the low end of the first to the high end of the second.
    Between,
    /// The first, where it compares so with the second.
    Narrow(BinaryOp),
    /// The first if the second fits the width or is empty, and else anything.
    Provided(Width),
    /// The first, unless the second is empty: then the launch does not take this path.
    Gated,
    /// What a counter can be at the head of its loop, from its start, its step, and the furthest
    /// value that goes on to another round.
    Counter(Motion),
    /// The values of the first that lie a whole number of steps, the third, from the second.
    Snap,
}

impl Operation {
    /// It fits in 24 bits, and its lowest byte is at least 8.
    #[inline(always)]
    pub fn key(self) -> u64 {
        match self {
            Self::Binary(op, width) => 8 | (op as u64) << 8 | width.key() << 16,
            Self::Convert(width) => 9 | width.key() << 8,
            Self::Min => 10,
            Self::Max => 11,
            Self::Union => 12,
            Self::Intersection => 13,
            Self::OrElse => 14,
            Self::Between => 15,
            Self::Narrow(op) => 16 | (op as u64) << 8,
            Self::Provided(width) => 17 | width.key() << 8,
            Self::Gated => 18,
            Self::Counter(motion) => 19 | (motion as u64) << 8,
            Self::Snap => 20,
        }
    }

    #[inline(always)]
    pub fn apply(self, a: Interval, b: Interval, c: Interval) -> Interval {
        match self {
            Self::Union => a.union(b),
            Self::OrElse if a.is_empty() => b,
            _ if a.is_empty() => Interval::EMPTY,
            Self::OrElse => a,
            Self::Convert(width) => a.wrapped(width),
            Self::Provided(width)
                if b.is_empty() || !b.is_unbounded() && b.is_within(width.values()) =>
            {
                a
            }
            Self::Provided(_) => Interval::UNBOUNDED,
            Self::Narrow(_) if b.is_empty() => a,
            Self::Counter(_) if b.is_empty() || c.is_empty() => a,
            Self::Counter(motion) => counter(motion, a, b, c),
            Self::Snap => snap(a, b, c),
            // Where the right side never runs, the left one is the result.
            Self::Binary(BinaryOp::And | BinaryOp::Or, _) if b.is_empty() => a,
            _ if b.is_empty() => Interval::EMPTY,
            Self::Binary(op, width) => a.apply(op, b, width),
            Self::Min => Interval {
                low: min(a.low, b.low),
                high: min(a.high, b.high),
            },
            Self::Max => Interval {
                low: max(a.low, b.low),
                high: max(a.high, b.high),
            },
            Self::Intersection => a.intersection(b),
            Self::Between => Interval {
                low: a.low,
                high: b.high,
            },
            Self::Narrow(op) => a.narrowed(op, b),
            Self::Gated => a,
        }
    }
}

fn counter(motion: Motion, start: Interval, step: Interval, last: Interval) -> Interval {
    match motion {
        _ if start.is_unbounded() || step.is_unbounded() || last.is_unbounded() => {
            Interval::UNBOUNDED
        }
        Motion::Up if step.low >= 0 => Interval {
            low: start.low,
            high: max(start.high, last.high + step.high),
        },
        Motion::Down if step.high <= 0 => Interval {
            low: min(start.low, last.low + step.low),
            high: start.high,
        },
        Motion::Multiplied if step.low >= 1 && start.low >= 0 => Interval {
            low: start.low,
            high: max(start.high, product(max(last.high, 0), step.high)),
        },
        Motion::Divided if step.low >= 1 => Interval {
            low: min(start.low, 0),
            high: max(start.high, 0),
        },
        _ => Interval::UNBOUNDED,
    }
}

fn snap(value: Interval, start: Interval, step: Interval) -> Interval {
    if !start.is_point() || !step.is_point() || step.low == 0 || value.is_unbounded() {
        return value;
    }
    let stride = step.low.abs();
    let pull = |distance: i128| quotient(distance, stride) * stride;
    Interval {
        low: if value.low < start.low {
            start.low - pull(start.low - value.low)
        } else {
            value.low
        },
        high: if value.high > start.low {
            start.low + pull(value.high - start.low)
        } else {
            value.high
        },
    }
}

/// One step of the program. Its handle stands for its result.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Fixed(Interval),
    Input(Input),
    /// Unused operands repeat the first.
    Apply(Operation, [Handle<Step>; 3]),
}

/// Whether a path counts as not taken where the launch's own numbers rule it out.
#[derive(Clone, Copy, PartialEq)]
pub enum Gates {
    Heeded,
    Ignored,
}

#[derive(Default)]
pub struct Program {
    pub steps: Arena<Step>,
    numbering: Numbering,
}

impl Program {
    #[inline(always)]
    fn add(&mut self, key: [u64; 2], step: Step) -> Handle<Step> {
        let number = self.numbering.number(key, self.steps.len());
        if number == self.steps.len() {
            self.steps.add(step);
        }
        Handle::at(number)
    }

    pub fn constant(&mut self, value: i128) -> Handle<Step> {
        self.add(
            [((value >> 64) as u64) << 8, value as u64],
            Step::Fixed(Interval::point(value)),
        )
    }

    pub fn any(&mut self, width: Width) -> Handle<Step> {
        self.add([1, width.key()], Step::Fixed(width.values()))
    }

    pub fn input(&mut self, input: Input) -> Handle<Step> {
        self.add([2, input.key()], Step::Input(input))
    }

    pub fn apply(&mut self, operation: Operation, operands: [Handle<Step>; 3]) -> Handle<Step> {
        let [a, b, c] = operands;
        self.add(
            [
                operation.key() | (c.index() as u64) << 32,
                pair(a.index(), b.index()),
            ],
            Step::Apply(operation, operands),
        )
    }

    #[inline(always)]
    pub fn apply_two(
        &mut self,
        operation: Operation,
        a: Handle<Step>,
        b: Handle<Step>,
    ) -> Handle<Step> {
        self.apply(operation, [a, b, a])
    }

    pub fn run(&self, gates: Gates, input: &dyn Fn(Input) -> Interval) -> Table<Step, Interval> {
        let mut results = Table::new(self.steps.len(), Interval::EMPTY);
        let ignores_gates = gates == Gates::Ignored;
        for step in self.steps.handles() {
            results[step] = match self.steps[step] {
                Step::Fixed(interval) => interval,
                Step::Input(wanted) => input(wanted),
                Step::Apply(Operation::Gated, [value, ..]) if ignores_gates => results[value],
                Step::Apply(operation, [a, b, c]) => {
                    operation.apply(results[a], results[b], results[c])
                }
            };
        }
        results
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn intervals(low: i128, high: i128) -> Vec<Interval> {
        (low..=high)
            .flat_map(|low| (low..=high).map(move |high| Interval { low, high }))
            .collect()
    }

    /// Every value that the counter takes, whichever start, steps and limits it meets.
    fn visited(motion: Motion, start: Interval, step: Interval, last: Interval) -> Vec<i128> {
        let mut seen: Vec<i128> = (start.low..=start.high).collect();
        let mut position = 0;
        while let Some(&value) = seen.get(position) {
            for amount in step.low..=step.high {
                let next = match motion {
                    Motion::Up if value <= last.high => value + amount,
                    Motion::Down if value >= last.low => value + amount,
                    Motion::Multiplied if value <= last.high => value * amount,
                    Motion::Divided => value / amount,
                    _ => value,
                };
                if !seen.contains(&next) {
                    seen.push(next);
                }
            }
            position += 1;
        }
        seen
    }

    #[test]
    fn a_counter_holds_every_value_that_its_loop_visits() {
        let mut bounded = 0;
        for motion in [
            Motion::Up,
            Motion::Down,
            Motion::Multiplied,
            Motion::Divided,
        ] {
            for start in intervals(-3, 4) {
                for step in intervals(-3, 3) {
                    for last in intervals(-4, 5) {
                        let range = counter(motion, start, step, last);
                        if range.is_unbounded() {
                            continue;
                        }
                        bounded += 1;
                        let snaps = matches!(motion, Motion::Up | Motion::Down);
                        let range = if snaps {
                            snap(range, start, step)
                        } else {
                            range
                        };
                        for value in visited(motion, start, step, last) {
                            assert!(
                                Interval::point(value).is_within(range),
                                "{motion:?} {start:?} {step:?} {last:?}"
                            );
                        }
                    }
                }
            }
        }
        assert!(bounded > 10_000);
    }
}
