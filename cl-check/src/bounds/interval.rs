//! Intervals of integers, and the operations that the range program is made of.

use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;

/// All the integers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// No operand is beyond this, so that no sum of two overflows.
const HUGE: i128 = 1 << 100;

impl Interval {
    /// The value of code that does not run.
    pub const EMPTY: Self = Self { low: 1, high: 0 };
    /// The result of undefined behaviour. An optimiser may give each use another value, so no test narrows it.
    pub const POISON: Self = Self {
        low: -HUGE,
        high: HUGE,
    };
    const TRUTH: Self = Self { low: 0, high: 1 };

    #[inline(always)]
    pub fn point(value: i128) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    #[inline(always)]
    pub fn of(scalar: Scalar) -> Self {
        let (low, high) = scalar.range();
        Self { low, high }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    #[inline(always)]
    pub fn is_poison(self) -> bool {
        self.low <= -HUGE || self.high >= HUGE
    }

    #[inline(always)]
    pub fn is_within(self, outer: Self) -> bool {
        self.low >= outer.low && self.high <= outer.high
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        Self {
            low: min(self.low, other.low),
            high: max(self.high, other.high),
        }
    }

    /// Converted to `scalar`, which wraps.
    #[inline(always)]
    pub fn wrapped(self, scalar: Scalar) -> Self {
        let all = Self::of(scalar);
        if self.is_within(all) {
            return self;
        }
        let shift = (self.low - all.low) & !(all.high - all.low);
        let moved = Self {
            low: self.low - shift,
            high: self.high - shift,
        };
        if moved.is_within(all) { moved } else { all }
    }

    /// The exact result of `self op other` for non-empty operands, in a type of `bits` bits.
    #[inline(always)]
    pub fn apply(self, op: BinaryOp, other: Self, bits: u32) -> Self {
        let (a, b) = (self, other);
        match op {
            BinaryOp::Add => Self {
                low: a.low + b.low,
                high: a.high + b.high,
            },
            BinaryOp::Sub => Self {
                low: a.low - b.high,
                high: a.high - b.low,
            },
            BinaryOp::Mul if a.low >= 0 && b.low >= 0 => Self {
                low: product(a.low, b.low),
                high: product(a.high, b.high),
            },
            BinaryOp::Mul => a.corners(b, product),
            BinaryOp::Div | BinaryOp::Rem if b.low <= 0 && b.high >= 0 => Self::POISON,
            BinaryOp::Div => a.corners(b, quotient),
            BinaryOp::Rem => {
                let largest = max(b.high, -b.low) - 1;
                let is_unchanged = a.low >= 0 && a.high < b.low;
                if is_unchanged {
                    a
                } else {
                    Self {
                        low: min(0, max(a.low, -largest)),
                        high: max(0, min(a.high, largest)),
                    }
                }
            }
            BinaryOp::Shl | BinaryOp::Shr => {
                // OpenCL C takes the count modulo the width.
                let all_counts = Self {
                    low: 0,
                    high: i128::from(bits) - 1,
                };
                let counts = if b.is_within(all_counts) {
                    b
                } else {
                    all_counts
                };
                if op == BinaryOp::Shl {
                    a.corners(counts, |x, n| product(x, 1 << n))
                } else {
                    a.corners(counts, |x, n| x >> n)
                }
            }
            BinaryOp::BitAnd if a.low >= 0 && b.low >= 0 => Self {
                low: 0,
                high: min(a.high, b.high),
            },
            BinaryOp::BitAnd if a.low >= 0 || b.low >= 0 => Self {
                low: 0,
                high: if a.low >= 0 { a.high } else { b.high },
            },
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
                let widest = max(max(a.high, b.high), max(-1 - a.low, -1 - b.low));
                let ones = (widest as u128 + 1).next_power_of_two() as i128 - 1;
                Self {
                    low: if a.low >= 0 && b.low >= 0 {
                        0
                    } else {
                        -1 - ones
                    },
                    high: ones,
                }
            }
            BinaryOp::And => Self {
                low: min(a.low, b.low),
                high: min(a.high, b.high),
            },
            BinaryOp::Or => Self {
                low: max(a.low, b.low),
                high: max(a.high, b.high),
            },
            _ if a.narrowed(op, b).is_empty() => Self::point(0),
            _ if a.narrowed(op.negated(), b).is_empty() => Self::point(1),
            _ => Self::TRUTH,
        }
    }

    fn corners(self, other: Self, f: fn(i128, i128) -> i128) -> Self {
        let [a, b, c, d] = [
            f(self.low, other.low),
            f(self.low, other.high),
            f(self.high, other.low),
            f(self.high, other.high),
        ];
        Self {
            low: min(min(a, b), min(c, d)),
            high: max(max(a, b), max(c, d)),
        }
    }

    /// The values for which `self op other` can hold.
    #[inline(always)]
    pub fn narrowed(self, op: BinaryOp, other: Self) -> Self {
        match op {
            BinaryOp::Lt => Self {
                high: min(self.high, other.high - 1),
                ..self
            },
            BinaryOp::Le => Self {
                high: min(self.high, other.high),
                ..self
            },
            BinaryOp::Gt => Self {
                low: max(self.low, other.low + 1),
                ..self
            },
            BinaryOp::Ge => Self {
                low: max(self.low, other.low),
                ..self
            },
            BinaryOp::Eq => Self {
                low: max(self.low, other.low),
                high: min(self.high, other.high),
            },
            _ if other.low != other.high => self,
            _ => Self {
                low: self.low + (self.low == other.low) as i128,
                high: self.high - (self.high == other.low) as i128,
            },
        }
    }
}

// `Ord::min` is a call in an unoptimised proc macro.
#[inline(always)]
pub fn min(a: i128, b: i128) -> i128 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn max(a: i128, b: i128) -> i128 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn product(a: i128, b: i128) -> i128 {
    if a == a as i32 as i128 && b == b as i64 as i128 {
        a * b
    } else {
        max(-HUGE, min(HUGE, a.saturating_mul(b)))
    }
}

#[inline(always)]
pub fn quotient(a: i128, b: i128) -> i128 {
    if a >= 0 && b > 0 && (a | b) <= u64::MAX as i128 {
        (a as u64 / b as u64) as i128
    } else {
        a / b
    }
}
