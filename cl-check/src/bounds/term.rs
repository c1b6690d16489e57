//! Integer values as terms, the facts known about them on a path, and their ranges under those facts.

use super::interval::Interval;
use super::range::{Input, Motion, Op, Overflow, RangeId, Ranges};
use super::table::{Numbering, pair};
use crate::base::operator::BinaryOp;
use crate::base::types::Scalar;

/// Equal ids are equal values in one run of the code, so a fact about one holds for all.
pub type TermId = u32;

#[derive(Clone, Copy)]
pub enum Term {
    Constant(i128),
    Input(Input),
    Poison,
    /// Some value of the type; each is a different term.
    Any(Scalar),
    /// Some value from the first to the second; each is a different term.
    Between(TermId, TermId),
    Binary(BinaryOp, Overflow, TermId, TermId),
    Convert(Overflow, TermId),
    Min(TermId, TermId),
    Max(TermId, TermId),
    /// The second if the first, a truth value, is 1, and else the third.
    Select(TermId, TermId, TermId),
    /// One of the two; each is a different term.
    Either(TermId, TermId),
    Counter {
        motion: Motion,
        start: TermId,
        step: TermId,
        last: TermId,
        stored: Scalar,
        tested: Scalar,
    },
}

/// The newest fact that holds, from 1, or 0 for none.
pub type Facts = u32;

/// `term op other`, provided that `witness` fits the type `through`.
#[derive(Clone, Copy)]
struct Fact {
    term: TermId,
    op: BinaryOp,
    other: TermId,
    witness: Option<(TermId, Scalar)>,
    older: Facts,
    /// The ranges of `other` and `witness` under the older facts, once they are known.
    ranges: Option<(RangeId, RangeId)>,
}

#[derive(Clone, Copy)]
struct Entry {
    term: Term,
    /// Its range under the facts that it was last asked for with.
    remembered: Option<(Facts, RangeId)>,
    has_facts: bool,
    /// It is a multiple of two to this power.
    trailing_zeros: u8,
    height: u16,
}

/// Facts searched for each term; older ones are ignored.
const RECENT_FACTS: u32 = 96;
/// A taller term is taken as poison, which keeps the recursion here shallow.
const TERM_HEIGHT: u16 = 600;

pub struct Terms {
    entries: Vec<Entry>,
    numbering: Numbering,
    facts: Vec<Fact>,
    pub ranges: Ranges,
    /// Steps left. Past them every range is poison, and the accesses get guards.
    pub fuel: i64,
}

impl Terms {
    pub const POISON: TermId = 0;
    pub const ZERO: TermId = 1;
    pub const ONE: TermId = 2;

    pub fn new(fuel: i64) -> Self {
        let mut terms = Self {
            entries: Vec::new(),
            numbering: Numbering::new(),
            facts: Vec::new(),
            ranges: Ranges::new(),
            fuel,
        };
        for term in [Term::Poison, Term::Constant(0), Term::Constant(1)] {
            terms.add(term);
        }
        terms
    }

    #[inline(always)]
    fn entry(&self, id: TermId) -> &Entry {
        &self.entries.as_slice()[id as usize]
    }

    #[inline(always)]
    pub fn trailing_zeros(&self, id: TermId) -> u8 {
        self.entry(id).trailing_zeros
    }

    #[inline(always)]
    pub fn value(&self, id: TermId) -> Option<i128> {
        if let Term::Constant(value) = self.entry(id).term {
            Some(value)
        } else {
            None
        }
    }

    pub fn add(&mut self, term: Term) -> TermId {
        let next = self.entries.len() as TermId;
        let unique = [0, next as u64, 0];
        let (key, operands) = match term {
            Term::Constant(value) => ([1, value as u64, (value >> 64) as u64], [0; 3]),
            Term::Input(input) => ([2, input.key(), 0], [0; 3]),
            Term::Poison | Term::Any(_) => (unique, [0; 3]),
            Term::Between(a, b) | Term::Either(a, b) => (unique, [a, b, b]),
            Term::Counter {
                start, step, last, ..
            } => (unique, [start, step, last]),
            Term::Binary(op, overflow, a, b) => (
                [3 | (op as u64) << 8 | overflow.key() << 16, pair(a, b), 0],
                [a, b, b],
            ),
            Term::Convert(overflow, a) => ([4 | overflow.key() << 8, a as u64, 0], [a; 3]),
            Term::Min(a, b) => ([5, pair(a, b), 0], [a, b, b]),
            Term::Max(a, b) => ([6, pair(a, b), 0], [a, b, b]),
            Term::Select(condition, a, b) => ([7, pair(a, b), condition as u64], [condition, a, b]),
        };
        let mut height = 0;
        if next != 0 {
            let (a, b, c) = (
                self.entry(operands[0]).height,
                self.entry(operands[1]).height,
                self.entry(operands[2]).height,
            );
            height = 1 + if a > b && a > c {
                a
            } else if b > c {
                b
            } else {
                c
            };
        }
        if height > TERM_HEIGHT {
            return Self::POISON;
        }
        let id = if key[0] == 0 {
            next
        } else {
            self.numbering.number(key, next)
        };
        if id == next {
            self.entries.push(Entry {
                term,
                remembered: None,
                has_facts: false,
                trailing_zeros: self.count_trailing_zeros(term),
                height,
            });
        }
        id
    }

    fn count_trailing_zeros(&self, term: Term) -> u8 {
        // At most 7, since a conversion to `char` keeps only eight bits.
        let zeros = |id| self.trailing_zeros(id);
        match term {
            Term::Constant(value) => (value | 128).trailing_zeros() as u8,
            Term::Binary(BinaryOp::Mul, _, a, b) => (zeros(a) + zeros(b)).min(7),
            Term::Binary(BinaryOp::Shl, _, a, count) => {
                (zeros(a) + self.value(count).map_or(0, |count| (count & 31) as u8)).min(7)
            }
            Term::Binary(BinaryOp::Add | BinaryOp::Sub, _, a, b)
            | Term::Counter {
                motion: Motion::Up | Motion::Down,
                start: a,
                step: b,
                ..
            }
            | Term::Select(_, a, b) => zeros(a).min(zeros(b)),
            Term::Convert(_, a) => zeros(a),
            _ => 0,
        }
    }

    pub fn constant(&mut self, value: i128) -> TermId {
        self.add(Term::Constant(value))
    }

    pub fn binary(&mut self, op: BinaryOp, overflow: Overflow, a: TermId, b: TermId) -> TermId {
        if a == Self::POISON || b == Self::POISON {
            // The other half of `&&` or `||` still says something.
            return if op.is_logical() {
                self.add(Term::Binary(op, overflow, a, b))
            } else {
                Self::POISON
            };
        }
        match (op, self.value(a), self.value(b)) {
            (BinaryOp::Add | BinaryOp::Sub, _, Some(0))
            | (BinaryOp::Mul | BinaryOp::Div | BinaryOp::And, _, Some(1)) => return a,
            (BinaryOp::Add, Some(0), _) | (BinaryOp::Mul | BinaryOp::And, Some(1), _) => return b,
            (_, Some(x), Some(y)) => {
                let result = overflow.limit(Interval::point(x).apply(
                    op,
                    Interval::point(y),
                    overflow.bits(),
                ));
                if result.low == result.high {
                    return self.constant(result.low);
                }
            }
            _ => {}
        }
        self.add(Term::Binary(op, overflow, a, b))
    }

    /// The mathematical result, which cannot overflow.
    pub fn exact(&mut self, op: BinaryOp, a: TermId, b: TermId) -> TermId {
        self.binary(op, Overflow::Exact, a, b)
    }

    pub fn convert(&mut self, id: TermId, from: Scalar, to: Scalar) -> TermId {
        match self.value(id) {
            _ if id == Self::POISON || Interval::of(from).is_within(Interval::of(to)) => id,
            _ if matches!(to, Scalar::Bool) => self.truth(id),
            Some(value) => self.constant(Interval::point(value).wrapped(to).low),
            None => self.add(Term::Convert(Overflow::Wraps(to), id)),
        }
    }

    /// 1 if the term is not 0.
    pub fn truth(&mut self, id: TermId) -> TermId {
        match self.entry(id).term {
            Term::Binary(op, ..) if op.gives_truth() => id,
            _ => self.exact(BinaryOp::Ne, id, Self::ZERO),
        }
    }

    /// The opposite of a truth value.
    pub fn not(&mut self, id: TermId) -> TermId {
        match self.entry(id).term {
            Term::Binary(op, _, a, b) if op.is_comparison() => self.exact(op.negated(), a, b),
            _ => self.exact(BinaryOp::Eq, id, Self::ZERO),
        }
    }

    pub fn select(&mut self, condition: TermId, yes: TermId, no: TermId) -> TermId {
        match self.value(condition) {
            Some(value) => {
                if value != 0 {
                    yes
                } else {
                    no
                }
            }
            None if yes == no => yes,
            None => self.add(Term::Select(condition, yes, no)),
        }
    }

    /// `facts`, and that the truth value `condition` is as `holds` says.
    pub fn assume(&mut self, facts: Facts, condition: TermId, holds: bool) -> Facts {
        self.fuel -= 1;
        let Term::Binary(op, _, a, b) = self.entry(condition).term else {
            return facts;
        };
        match op {
            _ if self.fuel < 0 => facts,
            BinaryOp::And | BinaryOp::Or if holds == matches!(op, BinaryOp::And) => {
                let facts = self.assume(facts, a, holds);
                self.assume(facts, b, holds)
            }
            BinaryOp::Eq | BinaryOp::Ne
                if b == Self::ZERO
                    && matches!(self.entry(a).term, Term::Binary(op, ..) if op.gives_truth()) =>
            {
                self.assume(facts, a, holds == matches!(op, BinaryOp::Ne))
            }
            _ if op.is_comparison() => {
                let op = if holds { op } else { op.negated() };
                let facts = self.relate(facts, a, op, b);
                self.relate(facts, b, op.mirrored(), a)
            }
            _ => facts,
        }
    }

    /// Adds `term op other`, and what follows from it for the term's operands if the term did not wrap.
    fn relate(&mut self, facts: Facts, term: TermId, op: BinaryOp, other: TermId) -> Facts {
        if self.value(term).is_some() {
            return facts;
        }
        let facts = self.push(Fact {
            term,
            op,
            other,
            witness: None,
            older: facts,
            ranges: None,
        });
        let (derived, witness) = match self.entry(term).term {
            Term::Convert(Overflow::Wraps(through), inner) => {
                ([Some((inner, other)), None], (inner, through))
            }
            Term::Binary(
                sum @ (BinaryOp::Add | BinaryOp::Sub),
                Overflow::Wraps(through) | Overflow::Undefined(through),
                a,
                b,
            ) => {
                let adds = matches!(sum, BinaryOp::Add);
                let for_left = (
                    a,
                    self.exact(if adds { BinaryOp::Sub } else { BinaryOp::Add }, other, b),
                );
                (
                    [
                        Some(for_left),
                        adds.then(|| (b, self.exact(BinaryOp::Sub, other, a))),
                    ],
                    (self.exact(sum, a, b), through),
                )
            }
            _ => return facts,
        };
        derived
            .into_iter()
            .flatten()
            .fold(facts, |older, (term, other)| match self.value(term) {
                Some(_) => older,
                None => self.push(Fact {
                    term,
                    op,
                    other,
                    witness: Some(witness),
                    older,
                    ranges: None,
                }),
            })
    }

    fn push(&mut self, fact: Fact) -> Facts {
        self.entries.as_mut_slice()[fact.term as usize].has_facts = true;
        self.facts.push(fact);
        self.facts.len() as Facts
    }

    /// The operation that computes the term's range where `facts` hold.
    pub fn range(&mut self, id: TermId, facts: Facts) -> RangeId {
        self.range_at_depth(id, facts, 0)
    }

    fn range_at_depth(&mut self, id: TermId, facts: Facts, depth: u32) -> RangeId {
        let entry = *self.entry(id);
        match entry.remembered {
            Some((under, range)) if under == facts || !entry.has_facts && entry.height <= 1 => {
                return range;
            }
            _ if self.fuel < 0 || depth > 4 * TERM_HEIGHT as u32 => {
                return self.ranges.add(Op::Poison);
            }
            _ => self.fuel -= 1,
        }
        let depth = depth + 1;
        let mut of = |id| self.range_at_depth(id, facts, depth);
        let op = match entry.term {
            Term::Constant(value) => Op::Constant(value),
            Term::Input(input) => Op::Input(input),
            Term::Poison => Op::Poison,
            Term::Any(scalar) => Op::Any(scalar),
            Term::Between(a, b) => Op::Between(of(a), of(b)),
            Term::Binary(op, overflow, a, b) => Op::Binary(op, overflow, of(a), of(b)),
            Term::Convert(overflow, a) => Op::Convert(overflow, of(a)),
            Term::Min(a, b) => Op::Min(of(a), of(b)),
            Term::Max(a, b) => Op::Max(of(a), of(b)),
            Term::Either(a, b) => Op::Union(of(a), of(b)),
            Term::Counter {
                motion,
                start,
                step,
                last,
                stored,
                tested,
            } => Op::Counter {
                motion,
                start: of(start),
                step: of(step),
                last: of(last),
                stored,
                tested,
            },
            Term::Select(condition, yes, no) => {
                let (if_yes, if_no) = (
                    self.assume(facts, condition, true),
                    self.assume(facts, condition, false),
                );
                Op::Union(
                    self.range_at_depth(yes, if_yes, depth),
                    self.range_at_depth(no, if_no, depth),
                )
            }
        };
        let mut range = self.ranges.add(op);
        if entry.has_facts {
            range = self.narrow(id, range, facts, depth);
            if let Op::Counter {
                motion: Motion::Up | Motion::Down,
                start,
                step,
                ..
            } = op
                && !matches!(self.ranges.ops[step as usize], Op::Constant(1))
            {
                range = self.ranges.add(Op::Snap {
                    value: range,
                    start,
                    step,
                });
            }
        }
        self.entries.as_mut_slice()[id as usize].remembered = Some((facts, range));
        range
    }

    fn narrow(&mut self, id: TermId, mut value: RangeId, mut facts: Facts, depth: u32) -> RangeId {
        let (mut relevant, mut searched) = (Vec::new(), 0);
        while facts != 0 && searched < RECENT_FACTS {
            let fact = &self.facts.as_slice()[facts as usize - 1];
            if fact.term == id {
                relevant.push(facts as usize - 1);
            }
            (facts, searched) = (fact.older, searched + 1);
        }
        while let Some(index) = relevant.pop() {
            let fact = self.facts[index];
            let (witness, through) = fact.witness.unwrap_or((Self::ZERO, Scalar::Int));
            let (other, witness) = fact.ranges.unwrap_or_else(|| {
                (
                    self.range_at_depth(fact.other, fact.older, depth),
                    self.range_at_depth(witness, fact.older, depth),
                )
            });
            self.facts[index].ranges = Some((other, witness));
            value = self.ranges.add(Op::Narrow {
                value,
                op: fact.op,
                other,
                witness,
                through,
            });
        }
        value
    }
}
