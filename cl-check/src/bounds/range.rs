//! The range program: straight-line interval arithmetic on the numbers of a launch.
//!
//! Run on every possible launch at once, it proves accesses at compile time. Run on one launch, it is the host test.

use super::interval::{Interval, max, min, product, quotient};
use super::table::{Numbering, pair};
use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;

/// A number that the host knows before a launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// The integer of this type at this byte offset in the argument with this index.
    Argument(u16, u16, Scalar),
    /// The bytes in a buffer or local argument.
    Bytes(u16),
    /// The byte offset of a buffer argument in its allocation.
    Offset(u16),
    /// An image argument's extent in one coordinate.
    Extent(u16, u8),
    /// The grid's size in one dimension.
    GlobalSize(u8),
    /// The group's size in one dimension.
    LocalSize(u8),
    /// The grid's offset in one dimension.
    GlobalOffset(u8),
}

impl Input {
    pub(super) fn key(self) -> u64 {
        let (kind, a, b, c) = match self {
            Self::Argument(index, offset, scalar) => (0, index, offset, scalar as u8),
            Self::Bytes(index) => (1, index, 0, 0),
            Self::Offset(index) => (2, index, 0, 0),
            Self::Extent(index, axis) => (3, index, 0, axis),
            Self::GlobalSize(axis) => (4, 0, 0, axis),
            Self::LocalSize(axis) => (5, 0, 0, axis),
            Self::GlobalOffset(axis) => (6, 0, 0, axis),
        };
        kind << 40 | (a as u64) << 24 | (b as u64) << 8 | c as u64
    }
}

/// The index of an operation, which stands for its result.
pub type RangeId = u32;

/// How a result that does not fit its type behaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overflow {
    /// There is no type: the result is the mathematical one.
    Exact,
    Wraps(Scalar),
    Undefined(Scalar),
}

impl Overflow {
    #[inline(always)]
    pub fn key(self) -> u64 {
        match self {
            Self::Exact => 0,
            Self::Wraps(scalar) => 16 + scalar as u64,
            Self::Undefined(scalar) => 32 + scalar as u64,
        }
    }

    #[inline(always)]
    pub fn limit(self, exact: Interval) -> Interval {
        match self {
            _ if exact.is_poison() => Interval::POISON,
            Self::Exact => exact,
            Self::Wraps(scalar) => exact.wrapped(scalar),
            Self::Undefined(scalar) if exact.is_within(Interval::of(scalar)) => exact,
            Self::Undefined(_) => Interval::POISON,
        }
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        match self {
            Self::Exact => 64,
            Self::Wraps(scalar) | Self::Undefined(scalar) => scalar.size() as u32 * 8,
        }
    }
}

/// How a loop's counter moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// `+=` while below a limit.
    Up,
    /// `-=` while above a limit.
    Down,
    /// `*=` while below a limit.
    Multiplied,
    /// `/=`, with no limit needed.
    Divided,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Constant(i128),
    /// Any value of the type.
    Any(Scalar),
    Poison,
    Input(Input),
    Binary(BinaryOp, Overflow, RangeId, RangeId),
    Convert(Overflow, RangeId),
    Min(RangeId, RangeId),
    Max(RangeId, RangeId),
    Union(RangeId, RangeId),
    /// From the low end of the first to the high end of the second.
    Between(RangeId, RangeId),
    /// `value` where `value op other` holds, provided that `witness` fits the type `through`.
    Narrow {
        value: RangeId,
        op: BinaryOp,
        other: RangeId,
        witness: RangeId,
        through: Scalar,
    },
    /// What a counter can be when the loop tests it. `last` is the furthest value that passes the
    /// test, which is made in the type `tested`.
    Counter {
        motion: Motion,
        start: RangeId,
        step: RangeId,
        last: RangeId,
        stored: Scalar,
        tested: Scalar,
    },
    /// The values of the first that lie a whole number of steps from the start.
    Snap {
        value: RangeId,
        start: RangeId,
        step: RangeId,
    },
}

impl Op {
    pub fn operands(&mut self) -> [Option<&mut RangeId>; 3] {
        match self {
            Self::Constant(_) | Self::Any(_) | Self::Poison | Self::Input(_) => [None, None, None],
            Self::Convert(_, a) => [Some(a), None, None],
            Self::Binary(_, _, a, b)
            | Self::Min(a, b)
            | Self::Max(a, b)
            | Self::Union(a, b)
            | Self::Between(a, b) => [Some(a), Some(b), None],
            Self::Narrow {
                value: a,
                other: b,
                witness: c,
                ..
            }
            | Self::Counter {
                start: a,
                step: b,
                last: c,
                ..
            }
            | Self::Snap {
                value: a,
                start: b,
                step: c,
            } => [Some(a), Some(b), Some(c)],
        }
    }

    fn key(self) -> [u64; 3] {
        match self {
            Self::Constant(value) => [0, value as u64, (value >> 64) as u64],
            Self::Any(scalar) => [1, scalar as u64, 0],
            Self::Poison => [2, 0, 0],
            Self::Input(input) => [3, input.key(), 0],
            Self::Binary(op, overflow, a, b) => {
                [4 | (op as u64) << 8 | overflow.key() << 16, pair(a, b), 0]
            }
            Self::Convert(overflow, a) => [5 | overflow.key() << 8, a as u64, 0],
            Self::Min(a, b) => [6, pair(a, b), 0],
            Self::Max(a, b) => [7, pair(a, b), 0],
            Self::Union(a, b) => [8, pair(a, b), 0],
            Self::Between(a, b) => [9, pair(a, b), 0],
            Self::Narrow {
                value,
                op,
                other,
                witness,
                through,
            } => [
                10 | (op as u64) << 8 | (through as u64) << 16,
                pair(value, other),
                witness as u64,
            ],
            Self::Counter {
                motion,
                start,
                step,
                last,
                stored,
                tested,
            } => [
                11 | (motion as u64) << 8 | (stored as u64) << 16 | (tested as u64) << 24,
                pair(start, step),
                last as u64,
            ],
            Self::Snap { value, start, step } => [12, pair(value, start), step as u64],
        }
    }

    /// The result, given those of the operations before it.
    #[inline(always)]
    pub fn evaluate(
        &self,
        results: &[Interval],
        input: impl FnOnce(Input) -> Interval,
    ) -> Interval {
        macro_rules! defined {
            ($($id:ident),*) => {
                $(let $id = results[$id as usize];)*
                if $($id.is_empty())||* {
                    return Interval::EMPTY;
                } else if $($id.is_poison())||* {
                    return Interval::POISON;
                }
            };
        }
        match *self {
            Self::Constant(value) => Interval::point(value),
            Self::Any(scalar) => Interval::of(scalar),
            Self::Poison => Interval::POISON,
            Self::Input(wanted) => input(wanted),
            Self::Binary(op, overflow, a, b) => {
                defined!(a, b);
                overflow.limit(a.apply(op, b, overflow.bits()))
            }
            Self::Convert(overflow, a) => {
                defined!(a);
                overflow.limit(a)
            }
            Self::Min(a, b) => {
                defined!(a, b);
                Interval {
                    low: min(a.low, b.low),
                    high: min(a.high, b.high),
                }
            }
            Self::Max(a, b) => {
                defined!(a, b);
                Interval {
                    low: max(a.low, b.low),
                    high: max(a.high, b.high),
                }
            }
            Self::Union(a, b) => results[a as usize].union(results[b as usize]),
            Self::Between(a, b) => {
                defined!(a, b);
                Interval {
                    low: a.low,
                    high: b.high,
                }
            }
            Self::Narrow {
                value,
                op,
                other,
                witness,
                through,
            } => {
                defined!(value);
                let (other, witness) = (results[other as usize], results[witness as usize]);
                if other.is_empty()
                    || other.is_poison()
                    || !witness.is_within(Interval::of(through))
                {
                    value
                } else {
                    value.narrowed(op, other)
                }
            }
            Self::Counter {
                motion,
                start,
                step,
                last,
                stored,
                tested,
            } => {
                defined!(start, step, last);
                let all = counter(motion, start, step, last);
                if all.is_within(Interval::of(stored)) && all.is_within(Interval::of(tested)) {
                    all
                } else {
                    Interval::POISON
                }
            }
            Self::Snap { value, start, step } => {
                defined!(value);
                snap(value, results[start as usize], results[step as usize])
            }
        }
    }
}

fn counter(motion: Motion, start: Interval, step: Interval, last: Interval) -> Interval {
    match motion {
        Motion::Up if step.low >= 0 => Interval {
            low: start.low,
            high: max(start.high, last.high + step.high),
        },
        Motion::Down if step.low >= 0 => Interval {
            low: min(start.low, last.low - step.high),
            high: start.high,
        },
        Motion::Multiplied if step.low >= 1 && start.low >= 0 => Interval {
            low: start.low,
            high: max(start.high, product(max(last.high, 0), step.high)),
        },
        Motion::Divided if step.low >= 1 && start.low >= 0 => Interval {
            low: 0,
            high: start.high,
        },
        _ => Interval::POISON,
    }
}

fn snap(value: Interval, start: Interval, step: Interval) -> Interval {
    if start.low != start.high || step.low != step.high || step.low <= 1 {
        return value;
    }
    // Only the end that moves away from the start is pulled in.
    let pull = |end: i128| {
        start.low
            + (end - start.low).signum()
                * product(quotient((end - start.low).abs(), step.low), step.low)
    };
    Interval {
        low: if value.low < start.low {
            pull(value.low)
        } else {
            value.low
        },
        high: if value.high > start.low {
            pull(value.high)
        } else {
            value.high
        },
    }
}

/// A range program under construction.
pub struct Ranges {
    pub ops: Vec<Op>,
    numbering: Numbering,
}

impl Ranges {
    pub fn new() -> Self {
        Self {
            ops: Vec::new(),
            numbering: Numbering::new(),
        }
    }

    pub fn add(&mut self, op: Op) -> RangeId {
        let next = self.ops.len() as RangeId;
        let id = self.numbering.number(op.key(), next);
        if id == next {
            self.ops.push(op);
        }
        id
    }

    pub fn evaluate(&self, input: &dyn Fn(Input) -> Interval) -> Box<[Interval]> {
        let (ops, mut index) = (self.ops.as_slice(), 0);
        let mut results: Box<[Interval]> = vec![Interval::EMPTY; ops.len()].into();
        while index < ops.len() {
            results[index] = ops[index].evaluate(&results, input);
            index += 1;
        }
        results
    }
}
