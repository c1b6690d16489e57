//! What a loop's variables can be at its head, from what one round makes of them.
//!
//! A *counter* moves one way, and a fact on the way round keeps it within a limit; that also bounds
//! the rounds. A *follower* only adds, so the rounds bound it. Any other variable is its start, or
//! something that a round gives it.

use super::interval::Width;
use super::program::{Motion, Operation};
use super::term::{Carried, Fact, Facts, Form, ONE, Term, Terms, ZERO};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;

/// The terms looked at in search of one variable's step.
const SEARCH: u32 = 200;

/// One loop, while and after its body is walked.
pub struct Induction {
    /// The facts before the loop.
    before: Facts,
    /// No older term changes in the loop.
    first_term: usize,
    heads: Vec<Handle<Term>>,
}

/// How one round moves a variable.
#[derive(Clone, Copy)]
enum Move {
    Adds(Handle<Term>),
    Multiplies(Handle<Term>),
    Divides(Handle<Term>),
    Other,
}

/// The fact `head + offset op limit`, where the sum was computed in `widths`.
struct Limit {
    fact: Facts,
    op: BinaryOp,
    limit: Handle<Term>,
    offset: Handle<Term>,
    widths: Vec<Width>,
}

struct Counted {
    values: Handle<Term>,
    /// How often the loop can go round again.
    rounds: Option<Handle<Term>>,
    test: Facts,
}

impl Induction {
    pub fn new(terms: &Terms, before: Facts) -> Self {
        Self {
            before,
            first_term: terms.terms.len(),
            heads: Vec::new(),
        }
    }

    /// The term for a variable at the head of the loop.
    pub fn carry(&mut self, terms: &mut Terms, start: Handle<Term>, width: Width) -> Handle<Term> {
        let start = terms.with_headroom(start, width);
        let carried = terms.carried.next_handle();
        let head = terms.unique(Form::Carried(carried), &[start]);
        // A fact about one of the loop's variables bears on the others.
        terms.terms[head].leaves |= 1 << (self.first_term % 64);
        terms.carried.add(Carried {
            width,
            start,
            next: head,
            values: start,
            moved: Some(ZERO),
            stride: None,
            is_busy: false,
        });
        self.heads.push(head);
        head
    }

    /// Defines the heads, whose `next` values have been set, given the facts on the way round.
    /// Returns how often the loop can go round again, if that has a bound.
    pub fn close(self, terms: &mut Terms, round: Facts) -> Option<Handle<Term>> {
        let facts = terms.facts_since(self.before, round);
        let mut moves = Vec::new();
        let mut bound: Option<(Handle<Term>, Facts)> = None;
        for &head in &self.heads {
            let carried = terms.carried[terms.carried_of(head)];
            if carried.next == head {
                continue;
            }
            // Until it is defined, no other head may take it for its start.
            let handle = terms.carried_of(head);
            terms.carried[handle].values = terms.any(carried.width);
            terms.carried[handle].moved = None;

            let step = terms.step(head, carried, round);
            let counted = self.count(terms, head, carried, step, &facts);
            if let Some(Counted {
                rounds: Some(rounds),
                test,
                ..
            }) = counted
            {
                bound = Some(match bound {
                    Some((earlier, first_test)) if first_test <= test => (earlier, first_test),
                    _ => (rounds, test),
                });
            }
            moves.push((head, step, counted));
        }

        let rounds_so_far = match bound {
            Some((all, test)) => {
                let fewer = terms.plus(all, -1);
                let tested = terms.max(fewer, ZERO);
                let round = terms.unique(Form::Round { all, tested, test }, &[]);
                terms.terms[round].leaves |=
                    1 << (self.first_term % 64) | terms.terms[terms.facts[test].term].leaves;
                round
            }
            None => terms.any(Width::EXACT),
        };
        for (head, step, counted) in moves {
            let handle = terms.carried_of(head);
            let Carried {
                width, start, next, ..
            } = terms.carried[handle];
            let mut moved = None;
            let mut values = None;
            if let Move::Adds(step) = step {
                let distance = terms.exact(BinaryOp::Mul, rounds_so_far, step);
                let distance = terms.some(Operation::OrElse, distance, ZERO);
                let sum = terms.exact(BinaryOp::Add, start, distance);
                moved = Some(distance);
                values = Some(terms.wrapped(sum, width));
            }
            let values = match (counted, values) {
                (Some(counted), Some(followed)) => {
                    terms.some(Operation::Intersection, counted.values, followed)
                }
                (Some(counted), None) => counted.values,
                (None, Some(followed)) => followed,
                (None, None) => terms.start_or_later(head, start, next, round),
            };
            terms.carried[handle].moved = moved;
            terms.carried[handle].values = values;
        }
        bound.map(|(rounds, _)| rounds)
    }

    fn count(
        &self,
        terms: &mut Terms,
        head: Handle<Term>,
        carried: Carried,
        step: Move,
        facts: &[Facts],
    ) -> Option<Counted> {
        if carried.width.is_exact() || matches!(step, Move::Other) {
            return None;
        }
        let start = terms.each(carried.start, self.before);
        let mut limits = Vec::new();
        for &fact in facts {
            limits.extend(terms.limit(head, fact));
        }
        match step {
            Move::Adds(step) => {
                // Of two limits, only the one ahead holds the counter.
                let heading = terms.value(step).map(i128::signum);
                let is_ahead = |limit: &&Limit| match limit.op {
                    BinaryOp::Lt | BinaryOp::Le => heading != Some(-1),
                    BinaryOp::Gt | BinaryOp::Ge => heading != Some(1),
                    BinaryOp::Ne => {
                        matches!(terms.value(step), Some(1 | -1)) && self.is_invariant(terms, limit)
                    }
                    _ => false,
                };
                let is_known = |limit: &&Limit| terms.terms[limit.limit].is_known_to_host;
                let limit = limits
                    .iter()
                    .filter(is_ahead)
                    .find(is_known)
                    .or(limits.iter().find(is_ahead))?;
                Some(self.count_by_adding(terms, head, carried, start, step, limit))
            }
            Move::Multiplies(factor) => {
                let limit = limits
                    .iter()
                    .find(|limit| matches!(limit.op, BinaryOp::Lt | BinaryOp::Le))?;
                let last = terms.last(limit, limit.op);
                let values = terms.unique(
                    Form::Apply(
                        Operation::Counter(Motion::Multiplied),
                        [start, factor, last],
                    ),
                    &[start, factor, last],
                );
                let rounds = terms.constant(64);
                let rounds = terms.provided_at_least(rounds, start, 1);
                let rounds = terms.provided_at_least(rounds, factor, 2);
                let rounds = terms.without_wrapping(rounds, values, carried.width, limit);
                let values = terms.without_wrapping(values, values, carried.width, limit);
                Some(Counted {
                    values: terms.wrapped(values, carried.width),
                    rounds: Some(rounds),
                    test: limit.fact,
                })
            }
            Move::Divides(divisor) => {
                let values = terms.unique(
                    Form::Apply(Operation::Counter(Motion::Divided), [start, divisor, ZERO]),
                    &[start, divisor],
                );
                let stops_at_zero = |limit: &&Limit| {
                    let least = terms.value(limit.limit);
                    limit.offset == ZERO
                        && matches!(
                            (limit.op, least),
                            (BinaryOp::Gt, Some(0..))
                                | (BinaryOp::Ge, Some(1..))
                                | (BinaryOp::Ne, Some(0))
                        )
                };
                let test = limits.iter().find(stops_at_zero).map(|limit| limit.fact);
                let rounds = terms.constant(65);
                let rounds = terms.provided_at_least(rounds, start, 0);
                let rounds = terms.provided_at_least(rounds, divisor, 2);
                Some(Counted {
                    values: terms.wrapped(values, carried.width),
                    rounds: test.map(|_| rounds),
                    test: test.unwrap_or(self.before),
                })
            }
            Move::Other => None,
        }
    }

    fn is_invariant(&self, terms: &Terms, limit: &Limit) -> bool {
        let is_old =
            |term: Handle<Term>| (terms.terms[term].newest_leaf as usize) < self.first_term;
        is_old(limit.limit) && is_old(limit.offset)
    }

    fn count_by_adding(
        &self,
        terms: &mut Terms,
        head: Handle<Term>,
        carried: Carried,
        start: Handle<Term>,
        step: Handle<Term>,
        limit: &Limit,
    ) -> Counted {
        let op = match limit.op {
            BinaryOp::Ne if step == ONE => BinaryOp::Lt,
            BinaryOp::Ne => BinaryOp::Gt,
            op => op,
        };
        let rises = matches!(op, BinaryOp::Lt | BinaryOp::Le);
        let mut last = terms.last(limit, op);
        let ahead = |terms: &mut Terms, last| {
            if rises {
                terms.exact(BinaryOp::Sub, last, start)
            } else {
                terms.exact(BinaryOp::Sub, start, last)
            }
        };
        if limit.op == BinaryOp::Ne {
            // It meets the limit only if it does not start beyond it.
            let distance = ahead(terms, last);
            last = terms.provided_at_least(last, distance, -1);
        }
        let motion = if rises { Motion::Up } else { Motion::Down };
        let values = terms.unique(
            Form::Apply(Operation::Counter(motion), [start, step, last]),
            &[start, step, last],
        );

        let mut distance = ahead(terms, last);
        if let Some(span) = self.span(terms, carried, limit, op) {
            distance = terms.min(distance, span);
        }
        let stride = if rises {
            step
        } else {
            terms.exact(BinaryOp::Sub, ZERO, step)
        };
        let rounds = terms.exact(BinaryOp::Div, distance, stride);
        let rounds = terms.plus(rounds, 1);
        let rounds = terms.max(rounds, ZERO);
        let rounds = terms.provided_at_least(rounds, stride, 1);
        let rounds = terms.without_wrapping(rounds, values, carried.width, limit);
        let rounds = terms.some(Operation::OrElse, rounds, ZERO);

        if !matches!(terms.value(step), Some(1 | -1)) {
            let start = terms.without_wrapping(start, values, carried.width, limit);
            let handle = terms.carried_of(head);
            terms.carried[handle].stride = Some([start, step]);
        }
        let values = terms.without_wrapping(values, values, carried.width, limit);
        Counted {
            values: terms.wrapped(values, carried.width),
            rounds: Some(rounds),
            test: limit.fact,
        }
    }

    /// The distance from the start to the last value, where the two have a summand in common, as `x - 3` and `x + 3` do.
    fn span(
        &self,
        terms: &mut Terms,
        carried: Carried,
        limit: &Limit,
        op: BinaryOp,
    ) -> Option<Handle<Term>> {
        if !self.is_invariant(terms, limit) || limit.offset != ZERO || !limit.widths.is_empty() {
            return None;
        }
        let span = match op {
            BinaryOp::Lt | BinaryOp::Le => {
                terms.cancelled(carried.width, limit.limit, carried.start)?
            }
            _ => terms.cancelled(carried.width, carried.start, limit.limit)?,
        };
        let span = terms.wrapped(span, Width::unsigned(carried.width.bits));
        let span = terms.each(span, self.before);
        Some(terms.plus(
            span,
            if matches!(op, BinaryOp::Lt | BinaryOp::Gt) {
                -1
            } else {
                0
            },
        ))
    }
}

impl Terms {
    pub fn carried_of(&self, head: Handle<Term>) -> Handle<Carried> {
        match self.form(head) {
            Form::Carried(carried) => carried,
            _ => unreachable!("only `carry` makes heads"),
        }
    }

    fn step(&mut self, head: Handle<Term>, carried: Carried, round: Facts) -> Move {
        if let Some(added) = self.added(head, carried.next, carried.width, &mut { SEARCH }) {
            return Move::Adds(self.each(added, round));
        }
        let next = match self.form(carried.next) {
            // A cast to any other width may cut the result short.
            Form::Apply(Operation::Convert(to), [inner, ..]) if to == carried.width => inner,
            _ => carried.next,
        };
        let Form::Apply(Operation::Binary(op, width), [a, b, _]) = self.form(next) else {
            return Move::Other;
        };
        let amount = match (op, self.value(b)) {
            _ if width.bits < carried.width.bits => return Move::Other,
            (BinaryOp::Mul, _) if b == head => a,
            (BinaryOp::Mul | BinaryOp::Div, _) if a == head => b,
            (BinaryOp::Shl | BinaryOp::Shr, Some(count))
                if a == head && (0..width.bits.into()).contains(&count) =>
            {
                self.constant(1 << count)
            }
            _ => return Move::Other,
        };
        let amount = self.each(amount, round);
        if matches!(op, BinaryOp::Mul | BinaryOp::Shl) {
            Move::Multiplies(amount)
        } else {
            Move::Divides(amount)
        }
    }

    /// What `term` has added to `head`, modulo the width.
    fn added(
        &mut self,
        head: Handle<Term>,
        term: Handle<Term>,
        width: Width,
        budget: &mut u32,
    ) -> Option<Handle<Term>> {
        if term == head {
            return Some(ZERO);
        } else if term < head || *budget == 0 {
            return None;
        }
        *budget -= 1;
        let keeps_bits =
            |through: Width| through.is_exact() || !width.is_exact() && through.bits >= width.bits;
        match self.form(term) {
            Form::Apply(
                Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), through),
                [a, b, _],
            ) if keeps_bits(through) => {
                if let Some(added) = self.added(head, a, width, budget) {
                    return Some(self.exact(op, added, b));
                }
                let added = self
                    .added(head, b, width, budget)
                    .filter(|_| op == BinaryOp::Add)?;
                Some(self.exact(op, added, a))
            }
            Form::Apply(Operation::Convert(to), [inner, ..]) | Form::Recast { inner, to, .. }
                if keeps_bits(to) =>
            {
                self.added(head, inner, width, budget)
            }
            Form::Apply(Operation::Union, [a, b, _]) => {
                let a = self.added(head, a, width, budget)?;
                let b = self.added(head, b, width, budget)?;
                Some(if a == b { a } else { self.either(a, b) })
            }
            Form::Under { value, facts, .. } => {
                let added = self.added(head, value, width, budget)?;
                Some(if self.value(added).is_some() {
                    added
                } else {
                    self.under(added, facts)
                })
            }
            Form::Carried(inner) if keeps_bits(self.carried[inner].width) => {
                let Carried { start, moved, .. } = self.carried[inner];
                let added = self.added(head, start, width, budget)?;
                Some(self.exact(BinaryOp::Add, added, moved?))
            }
            _ => None,
        }
    }

    fn unconverted(&self, mut term: Handle<Term>, widths: &mut Vec<Width>) -> Handle<Term> {
        while let Form::Apply(Operation::Convert(to), [inner, ..])
        | Form::Recast { inner, to, .. } = self.form(term)
        {
            widths.push(to);
            term = inner;
        }
        term
    }

    fn limit(&mut self, head: Handle<Term>, fact: Facts) -> Option<Limit> {
        let Fact {
            term, op, other, ..
        } = self.facts[fact];
        let op = op?;
        let mut widths = Vec::new();
        let sum = self.unconverted(term, &mut widths);
        let mut offset = ZERO;
        if sum != head {
            let Form::Apply(
                Operation::Binary(sign @ (BinaryOp::Add | BinaryOp::Sub), width),
                [a, b, _],
            ) = self.form(sum)
            else {
                return None;
            };
            widths.push(width);
            offset = if self.unconverted(a, &mut Vec::new()) == head {
                self.unconverted(a, &mut widths);
                self.exact(sign, ZERO, b)
            } else if sign == BinaryOp::Add && self.unconverted(b, &mut widths) == head {
                a
            } else {
                return None;
            };
        }
        Some(Limit {
            fact,
            op,
            limit: other,
            offset,
            widths,
        })
    }

    /// The furthest value of the counter that passes `head + offset op limit`.
    fn last(&mut self, limit: &Limit, op: BinaryOp) -> Handle<Term> {
        let last = self.exact(BinaryOp::Sub, limit.limit, limit.offset);
        let last = match op {
            BinaryOp::Lt => self.plus(last, -1),
            BinaryOp::Gt => self.plus(last, 1),
            _ => last,
        };
        self.each(last, self.facts[limit.fact].older)
    }

    /// `value`, provided that none of the counter's `values` wraps, by itself or in its test.
    fn without_wrapping(
        &mut self,
        value: Handle<Term>,
        values: Handle<Term>,
        stored: Width,
        limit: &Limit,
    ) -> Handle<Term> {
        let mut value = self.provided(value, values, stored);
        if limit.widths.is_empty() {
            return value;
        }
        let offset = self.each(limit.offset, self.facts[limit.fact].older);
        let tested = self.exact(BinaryOp::Add, values, offset);
        for &width in &limit.widths {
            value = self.provided(value, tested, width);
            if width != stored && tested != values {
                value = self.provided(value, values, width);
            }
        }
        value
    }

    fn start_or_later(
        &mut self,
        head: Handle<Term>,
        start: Handle<Term>,
        next: Handle<Term>,
        round: Facts,
    ) -> Handle<Term> {
        let Some(later) = self.without(head, next, &mut { SEARCH }) else {
            return start;
        };
        let later = self.each(later, round);
        self.either(start, later)
    }

    /// The values of `term` for which it is not just `head` again.
    fn without(
        &mut self,
        head: Handle<Term>,
        term: Handle<Term>,
        budget: &mut u32,
    ) -> Option<Handle<Term>> {
        if term == head {
            return None;
        } else if term < head || *budget == 0 {
            return Some(term);
        }
        *budget -= 1;
        match self.form(term) {
            Form::Apply(Operation::Union, [a, b, _]) => {
                match (self.without(head, a, budget), self.without(head, b, budget)) {
                    (Some(a), Some(b)) => Some(self.either(a, b)),
                    (a, b) => a.or(b),
                }
            }
            Form::Under { value, facts, .. } | Form::Each(value, facts) => {
                let value = self.without(head, value, budget)?;
                Some(self.each(value, facts))
            }
            Form::Carried(inner) => match self.carried[inner] {
                Carried { start, next, .. } if next == term => self.without(head, start, budget),
                Carried { values, .. }
                    if matches!(self.form(values), Form::Apply(Operation::Union, _)) =>
                {
                    self.without(head, values, budget)
                }
                _ => Some(term),
            },
            _ => Some(term),
        }
    }
}
