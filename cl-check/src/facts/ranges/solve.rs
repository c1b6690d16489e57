//! The range of a term under some facts, as steps of the range program.

use super::interval::Width;
use super::program::{Motion, Operation, Step};
use super::term::{Carried, Facts, Form, NO_FACTS, Term, Terms};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;

/// Facts searched for each term; older ones are ignored.
const RECENT_FACTS: u32 = 160;
/// Terms and facts inside one another.
const DEPTH: u32 = 2000;
/// A conversion to `char` keeps no more zeros than this.
const MOST_ZEROS: u8 = 7;

impl Terms {
    /// The range, which is empty in a launch whose own numbers fail one of the facts.
    pub fn gated_range(&mut self, term: Handle<Term>, facts: Facts) -> Handle<Step> {
        let range = self.range(term, facts, 0);
        self.gated(range, facts, 0)
    }

    fn gated(&mut self, range: Handle<Step>, facts: Facts, depth: u32) -> Handle<Step> {
        let gate = self.facts[facts].gate;
        if gate == NO_FACTS || depth > DEPTH {
            return range;
        }
        let passed = match self.facts[gate].gate_range {
            Some(passed) => passed,
            None => {
                let narrowed = self.range(self.facts[gate].term, gate, depth + 1);
                let passed = self.gated(narrowed, self.facts[gate].older, depth + 1);
                *self.facts[gate].gate_range.insert(passed)
            }
        };
        self.program.apply_two(Operation::Gated, range, passed)
    }

    pub fn range(&mut self, term: Handle<Term>, mut facts: Facts, depth: u32) -> Handle<Step> {
        let leaves = self.terms[term].leaves;
        let mut searched = 0;
        while facts != NO_FACTS && self.terms[self.facts[facts].term].leaves & leaves == 0 {
            searched += 1;
            facts = if searched < RECENT_FACTS && leaves != 0 {
                self.facts[facts].older
            } else {
                NO_FACTS
            };
        }
        match self.terms[term].range {
            Some((under, range)) if under == facts => return range,
            _ if leaves != 0 && (self.fuel < 0 || depth > DEPTH) => {
                return self.program.any(Width::EXACT);
            }
            _ => self.fuel -= 1,
        }

        let cycles = self.cycles;
        let depth = depth + 1;
        let mut range = self.unnarrowed(term, facts, depth);
        if self.terms[term].has_facts {
            range = self.narrowed(term, range, facts, depth);
            if let Form::Carried(carried) = self.form(term)
                && let Carried {
                    stride: Some([start, step]),
                    is_busy: false,
                    ..
                } = self.carried[carried]
            {
                self.carried[carried].is_busy = true;
                let operands = [
                    range,
                    self.range(start, NO_FACTS, depth),
                    self.range(step, NO_FACTS, depth),
                ];
                self.carried[carried].is_busy = false;
                range = self.program.apply(Operation::Snap, operands);
            }
        }
        // What was cut short is right, but a later question may deserve better.
        if cycles == self.cycles {
            self.terms[term].range = Some((facts, range));
        }
        range
    }

    fn unnarrowed(&mut self, term: Handle<Term>, facts: Facts, depth: u32) -> Handle<Step> {
        match self.form(term) {
            Form::Constant(value) => self.program.constant(value),
            Form::Input(input) => self.program.input(input),
            Form::Any(width) => self.program.any(width),
            Form::Apply(Operation::Binary(BinaryOp::Sub, width), [a, b, _])
                if self.terms[a].has_facts && self.terms[b].has_facts =>
            {
                self.related_difference(width, a, b, facts, depth)
            }
            Form::Apply(operation, [a, b, c]) => {
                let first = self.range(a, facts, depth);
                let second = if b == a {
                    first
                } else {
                    self.range(b, facts, depth)
                };
                let third = if c == a {
                    first
                } else {
                    self.range(c, facts, depth)
                };
                self.program.apply(operation, [first, second, third])
            }
            Form::Recast { inner, to, .. } => {
                let inner = self.range(inner, facts, depth);
                self.program.apply_two(Operation::Convert(to), inner, inner)
            }
            Form::Under { value, alone, .. } => {
                let then = self.range(alone, NO_FACTS, depth);
                let now = self.range(value, facts, depth);
                self.program.apply_two(Operation::Intersection, then, now)
            }
            Form::Each(value, theirs) => {
                let range = self.range(value, theirs, depth);
                let range = self.gated(range, theirs, depth);
                self.terms[term].range = Some((NO_FACTS, range));
                range
            }
            Form::Carried(carried) => self.carried_range(carried, facts, depth),
            Form::Round { all, tested, test } => {
                let most = if self.common(facts, test) == test {
                    tested
                } else {
                    all
                };
                let none = self.program.constant(0);
                let most = self.range(most, NO_FACTS, depth);
                self.program.apply_two(Operation::Between, none, most)
            }
        }
    }

    fn carried_range(
        &mut self,
        carried: Handle<Carried>,
        facts: Facts,
        depth: u32,
    ) -> Handle<Step> {
        let Carried {
            width,
            values,
            is_busy,
            ..
        } = self.carried[carried];
        if is_busy {
            self.cycles += 1;
            return self.program.any(width);
        }
        let cycles = self.cycles;
        self.carried[carried].is_busy = true;
        let range = self.range(values, facts, depth);
        self.carried[carried].is_busy = false;
        self.cycles = cycles;
        range
    }

    /// `a - b`, whose sign a comparison of the two gives away.
    fn related_difference(
        &mut self,
        width: Width,
        a: Handle<Term>,
        b: Handle<Term>,
        facts: Facts,
        depth: u32,
    ) -> Handle<Step> {
        let left = self.range(a, facts, depth);
        let right = self.range(b, facts, depth);
        let mut range =
            self.program
                .apply_two(Operation::Binary(BinaryOp::Sub, Width::EXACT), left, right);
        for fact in self.facts_about(a, facts) {
            if let Some(op) = self.facts[fact].op.filter(|_| self.facts[fact].other == b) {
                let zero = self.program.constant(0);
                range = self.program.apply_two(Operation::Narrow(op), range, zero);
            }
        }
        self.program
            .apply_two(Operation::Convert(width), range, range)
    }

    /// Newest first.
    fn facts_about(&self, term: Handle<Term>, mut facts: Facts) -> Vec<Facts> {
        let mut found = Vec::new();
        let mut searched = 0;
        while facts != NO_FACTS && searched < RECENT_FACTS {
            if self.facts[facts].term == term {
                found.push(facts);
            }
            facts = self.facts[facts].older;
            searched += 1;
        }
        found
    }

    fn narrowed(
        &mut self,
        term: Handle<Term>,
        mut range: Handle<Step>,
        facts: Facts,
        depth: u32,
    ) -> Handle<Step> {
        let mut relevant = self.facts_about(term, facts);
        while let Some(handle) = relevant.pop() {
            let fact = self.facts[handle];
            let other = match fact.other_range {
                Some(other) => other,
                None => {
                    let cycles = self.cycles;
                    let other = self.range(fact.other, fact.older, depth);
                    self.facts[handle].other_range = (cycles == self.cycles).then_some(other);
                    other
                }
            };
            range = self.program.apply_two(
                fact.op.map_or(Operation::Intersection, Operation::Narrow),
                range,
                other,
            );
        }
        range
    }

    /// The term is a multiple of two to this power.
    pub fn trailing_zeros(&mut self, term: Handle<Term>) -> u8 {
        if let Some(zeros) = self.terms[term].zeros {
            return zeros;
        }
        // A term that depends on itself gets no credit for it.
        self.terms[term].zeros = Some(0);
        let zeros = match self.form(term) {
            Form::Constant(value) => (value | 1 << MOST_ZEROS).trailing_zeros() as u8,
            Form::Apply(operation, [a, b, _]) => match operation {
                Operation::Binary(BinaryOp::Mul, _) => {
                    self.trailing_zeros(a) + self.trailing_zeros(b)
                }
                Operation::Binary(BinaryOp::Shl, width) => {
                    let count = self
                        .value(b)
                        .filter(|&count| (0..width.bits.into()).contains(&count));
                    self.trailing_zeros(a) + count.unwrap_or(0) as u8
                }
                Operation::Binary(BinaryOp::BitAnd, _) | Operation::Intersection => {
                    self.trailing_zeros(a).max(self.trailing_zeros(b))
                }
                Operation::Binary(
                    BinaryOp::Add | BinaryOp::Sub | BinaryOp::BitOr | BinaryOp::BitXor,
                    _,
                )
                | Operation::Counter(Motion::Up | Motion::Down)
                | Operation::Min
                | Operation::Max
                | Operation::OrElse
                | Operation::Union => self.trailing_zeros(a).min(self.trailing_zeros(b)),
                Operation::Convert(_) => self.trailing_zeros(a),
                _ => 0,
            },
            Form::Recast { inner, .. }
            | Form::Under { value: inner, .. }
            | Form::Each(inner, _) => self.trailing_zeros(inner),
            Form::Carried(carried) => match self.carried[carried] {
                Carried {
                    start,
                    moved: Some(moved),
                    ..
                } => self.trailing_zeros(start).min(self.trailing_zeros(moved)),
                Carried { values, .. } => self.trailing_zeros(values),
            },
            Form::Input(_) | Form::Any(_) | Form::Round { .. } => 0,
        };
        *self.terms[term].zeros.insert(zeros.min(MOST_ZEROS))
    }

    /// The constants that a term is a choice of; `None` if it may be anything else.
    pub fn choices(&self, term: Handle<Term>) -> Option<Vec<i128>> {
        if let Some(value) = self.value(term) {
            return Some(vec![value]);
        }
        let mut seen = std::collections::BTreeSet::from([term]);
        let mut pending = vec![term];
        let mut found = Vec::new();
        while let Some(term) = pending.pop().filter(|_| seen.len() < 1000) {
            let parts = match self.form(term) {
                Form::Constant(value) => {
                    found.push(value);
                    continue;
                }
                Form::Apply(Operation::Union, [a, b, _]) => [a, b],
                Form::Under { value, .. } => [value, value],
                Form::Carried(carried) => [self.carried[carried].start, self.carried[carried].next],
                _ => return None,
            };
            pending.extend(parts.into_iter().filter(|&part| seen.insert(part)));
        }
        (seen.len() < 1000).then_some(found)
    }
}
