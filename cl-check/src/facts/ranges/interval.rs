//! Intervals of integers, and arithmetic that holds every result of their members.

use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;

/// All the integers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// An end at this distance stands for no end. No sum of two overflows.
const HUGE: i128 = 1 << 100;

/// The integers that a result wraps into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Width {
    /// 0 for all the integers.
    pub bits: u8,
    pub is_signed: bool,
}

impl Width {
    /// The result is the mathematical one.
    pub const EXACT: Self = Self {
        bits: 0,
        is_signed: true,
    };
    pub const TRUTH: Self = Self::unsigned(1);
    /// Holds the integers that are not negative, as far as any operand goes.
    pub const NATURAL: Self = Self::unsigned(90);

    pub const fn unsigned(bits: u8) -> Self {
        Self {
            bits,
            is_signed: false,
        }
    }

    #[inline(always)]
    pub fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::TRUTH,
            _ => Self {
                bits: scalar.size() as u8 * 8,
                is_signed: scalar.is_signed(),
            },
        }
    }

    #[inline(always)]
    pub fn is_exact(self) -> bool {
        self.bits == 0
    }

    #[inline(always)]
    pub fn key(self) -> u64 {
        self.bits as u64 | (self.is_signed as u64) << 7
    }

    #[inline(always)]
    pub fn values(self) -> Interval {
        match self.bits {
            0 => Interval::UNBOUNDED,
            bits if self.is_signed => Interval {
                low: -1 << (bits - 1),
                high: (1 << (bits - 1)) - 1,
            },
            bits => Interval {
                low: 0,
                high: (1 << bits) - 1,
            },
        }
    }
}

impl Interval {
    /// The value of code that does not run.
    pub const EMPTY: Self = Self { low: 1, high: 0 };
    pub const UNBOUNDED: Self = Self {
        low: -HUGE,
        high: HUGE,
    };

    #[inline(always)]
    pub fn point(value: i128) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    #[inline(always)]
    pub fn of(scalar: Scalar) -> Self {
        Width::of(scalar).values()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    #[inline(always)]
    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    #[inline(always)]
    pub fn is_unbounded(self) -> bool {
        self.low <= -HUGE || self.high >= HUGE
    }

    #[inline(always)]
    pub fn is_within(self, outer: Self) -> bool {
        self.low >= outer.low && self.high <= outer.high
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        } else if other.is_empty() {
            return self;
        }
        Self {
            low: min(self.low, other.low),
            high: max(self.high, other.high),
        }
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            low: max(self.low, other.low),
            high: min(self.high, other.high),
        }
    }

    #[inline(always)]
    pub fn wrapped(self, width: Width) -> Self {
        let all = width.values();
        if self.is_unbounded() {
            return all;
        } else if self.is_within(all) {
            return self;
        }
        let shift = (self.low - all.low) & !(all.high - all.low);
        let moved = Self {
            low: self.low - shift,
            high: self.high - shift,
        };
        if moved.is_within(all) { moved } else { all }
    }

    /// `self op other` for operands that are not empty. A divisor of 0 counts as 1, and a shift's
    /// count is taken modulo the width, as in the rewritten copy. `&&` and `||` take truth values.
    #[inline(always)]
    pub fn apply(self, op: BinaryOp, other: Self, width: Width) -> Self {
        let exact = match op {
            _ if op.gives_truth() => return self.truth(op, other),
            _ if self.is_unbounded() || other.is_unbounded() => Self::UNBOUNDED,
            BinaryOp::Add => Self {
                low: self.low + other.low,
                high: self.high + other.high,
            },
            BinaryOp::Sub => Self {
                low: self.low - other.high,
                high: self.high - other.low,
            },
            BinaryOp::Mul if self.low >= 0 && other.low >= 0 => Self {
                low: product(self.low, other.low),
                high: product(self.high, other.high),
            },
            BinaryOp::Mul => self.corners(other, product),
            BinaryOp::Div => self.divided(other),
            BinaryOp::Rem => self.remainder(other),
            BinaryOp::Shl => self.corners(other.counts(width), |value, count| {
                product(value, 1 << count)
            }),
            BinaryOp::Shr => self.corners(other.counts(width), |value, count| value >> count),
            _ => self.bitwise(op, other),
        };
        exact.wrapped(width)
    }

    fn truth(self, op: BinaryOp, other: Self) -> Self {
        match op {
            BinaryOp::And => Self {
                low: min(self.low, other.low),
                high: min(self.high, other.high),
            },
            BinaryOp::Or => Self {
                low: max(self.low, other.low),
                high: max(self.high, other.high),
            },
            _ if self.is_unbounded() || other.is_unbounded() => Width::TRUTH.values(),
            _ if self.narrowed(op, other).is_empty() => Self::point(0),
            _ if self.narrowed(op.negated(), other).is_empty() => Self::point(1),
            _ => Width::TRUTH.values(),
        }
    }

    fn divided(self, divisors: Self) -> Self {
        let mut result = Self::EMPTY;
        if divisors.high >= 0 {
            result = self.corners(
                Self {
                    low: max(divisors.low, 1),
                    high: max(divisors.high, 1),
                },
                quotient,
            );
        }
        if divisors.low < 0 {
            result = result.union(self.corners(
                Self {
                    low: divisors.low,
                    high: min(divisors.high, -1),
                },
                quotient,
            ));
        }
        result
    }

    fn remainder(self, divisors: Self) -> Self {
        if divisors.is_point() && divisors.low > 0 && self.low >= 0 {
            let whole = quotient(self.low, divisors.low) * divisors.low;
            if self.high - whole < divisors.low {
                return Self {
                    low: self.low - whole,
                    high: self.high - whole,
                };
            }
        }
        if self.low >= 0 && self.high < divisors.low {
            return self;
        }
        let largest = max(max(divisors.high, -divisors.low) - 1, 0);
        Self {
            low: min(0, max(self.low, -largest)),
            high: max(0, min(self.high, largest)),
        }
    }

    fn counts(self, width: Width) -> Self {
        let bits = if width.is_exact() { 64 } else { width.bits };
        self.wrapped(Width::unsigned(bits.ilog2() as u8))
    }

    fn bitwise(self, op: BinaryOp, other: Self) -> Self {
        if self.is_point() && other.is_point() {
            return Self::point(match op {
                BinaryOp::BitAnd => self.low & other.low,
                BinaryOp::BitOr => self.low | other.low,
                _ => self.low ^ other.low,
            });
        }
        let are_natural = self.low >= 0 && other.low >= 0;
        let widest = max(
            max(self.high, other.high),
            max(-1 - self.low, -1 - other.low),
        );
        let ones = (widest as u128 + 1).next_power_of_two() as i128 - 1;
        match op {
            BinaryOp::BitAnd if are_natural => Self {
                low: 0,
                high: min(self.high, other.high),
            },
            BinaryOp::BitAnd if self.low >= 0 => Self {
                low: 0,
                high: self.high,
            },
            BinaryOp::BitAnd if other.low >= 0 => Self {
                low: 0,
                high: other.high,
            },
            _ if are_natural => Self {
                low: 0,
                high: min(ones, self.high + other.high),
            },
            _ => Self {
                low: -1 - ones,
                high: ones,
            },
        }
    }

    fn corners(self, other: Self, f: fn(i128, i128) -> i128) -> Self {
        let a = f(self.low, other.low);
        let b = f(self.low, other.high);
        let c = f(self.high, other.low);
        let d = f(self.high, other.high);
        Self {
            low: min(min(a, b), min(c, d)),
            high: max(max(a, b), max(c, d)),
        }
    }

    /// The values for which `self op other` can hold.
    #[inline(always)]
    pub fn narrowed(self, op: BinaryOp, other: Self) -> Self {
        match op {
            _ if other.is_unbounded() => self,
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
            BinaryOp::Eq => self.intersection(other),
            _ if !other.is_point() => self,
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
    let exact = if a == a as i32 as i128 && b == b as i64 as i128 {
        a * b
    } else {
        a.saturating_mul(b)
    };
    max(-HUGE, min(HUGE, exact))
}

/// Dividing in 64 bits is several times faster, and the host test does it at each launch.
#[inline(always)]
pub fn quotient(a: i128, b: i128) -> i128 {
    if a >= 0 && b > 0 && (a | b) <= u64::MAX as i128 {
        (a as u64 / b as u64) as i128
    } else {
        a / b
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use BinaryOp::*;

    const COMPARISONS: [BinaryOp; 6] = [Lt, Le, Gt, Ge, Eq, Ne];

    fn intervals(all: Interval) -> impl Iterator<Item = Interval> + Clone {
        (all.low..=all.high)
            .flat_map(move |low| (low..=all.high).map(move |high| Interval { low, high }))
    }

    fn wrap(value: i128, width: Width) -> i128 {
        let all = width.values();
        (value - all.low).rem_euclid(1 << width.bits) + all.low
    }

    fn compute(a: i128, op: BinaryOp, b: i128, width: Width) -> i128 {
        let divisor = if b == 0 { 1 } else { b };
        let count = b.rem_euclid(width.bits.into());
        let exact = match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div => a / divisor,
            Rem => a % divisor,
            Shl => a << count,
            Shr => a >> count,
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            Lt => return (a < b).into(),
            Le => return (a <= b).into(),
            Gt => return (a > b).into(),
            Ge => return (a >= b).into(),
            Eq => return (a == b).into(),
            Ne => return (a != b).into(),
            And => return (a != 0 && b != 0).into(),
            Or => return (a != 0 || b != 0).into(),
        };
        wrap(exact, width)
    }

    fn assert_holds_every_result(op: BinaryOp, width: Width) {
        for a in intervals(width.values()) {
            for b in intervals(width.values()) {
                let result = a.apply(op, b, width);
                for x in a.low..=a.high {
                    for y in b.low..=b.high {
                        let value = Interval::point(compute(x, op, y, width));
                        assert!(
                            value.is_within(result),
                            "{x} {op:?} {y} is outside {result:?}, of {a:?} and {b:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn every_operation_on_four_bits_holds_every_result() {
        for is_signed in [false, true] {
            for op in [Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor]
                .into_iter()
                .chain(COMPARISONS)
            {
                assert_holds_every_result(op, Width { bits: 4, is_signed });
            }
        }
        assert_holds_every_result(And, Width::TRUTH);
        assert_holds_every_result(Or, Width::TRUTH);
    }

    #[test]
    fn the_ends_of_64_bits_give_exact_results() {
        for width in [Width::of(Scalar::Long), Width::of(Scalar::Ulong)] {
            let all = width.values();
            let ends = [
                all.low,
                all.low + 1,
                wrap(-1, width),
                0,
                1,
                63,
                1 << 32,
                all.high - 1,
                all.high,
            ];
            for x in ends {
                for y in ends {
                    for op in [Add, Sub, Div, Rem, Shr, BitAnd, BitOr, BitXor] {
                        let result = Interval::point(x).apply(op, Interval::point(y), width);
                        assert!(
                            Interval::point(compute(x, op, y, width)).is_within(result),
                            "{x} {op:?} {y}"
                        );
                    }
                    let result = Interval::point(x).apply(Mul, Interval::point(y), width);
                    let product = wrap((x as u64).wrapping_mul(y as u64).into(), width);
                    assert!(Interval::point(product).is_within(result), "{x} * {y}");
                }
            }
        }
    }

    #[test]
    fn narrowing_keeps_exactly_the_ends_that_can_pass() {
        let width = Width {
            bits: 4,
            is_signed: true,
        };
        for op in COMPARISONS {
            for a in intervals(width.values()) {
                for b in intervals(width.values()) {
                    let can_pass =
                        |&x: &i128| (b.low..=b.high).any(|y| compute(x, op, y, width) == 1);
                    let passing: Vec<i128> = (a.low..=a.high).filter(can_pass).collect();
                    match passing[..] {
                        [] => assert!(a.narrowed(op, b).is_empty()),
                        _ => assert_eq!(
                            a.narrowed(op, b),
                            Interval {
                                low: passing[0],
                                high: passing[passing.len() - 1]
                            }
                        ),
                    }
                }
            }
        }
    }

    #[test]
    fn wrapping_holds_every_converted_value() {
        for is_signed in [false, true] {
            let width = Width { bits: 3, is_signed };
            for interval in intervals(Interval { low: -20, high: 20 }) {
                for value in interval.low..=interval.high {
                    assert!(Interval::point(wrap(value, width)).is_within(interval.wrapped(width)));
                }
            }
        }
    }
}
