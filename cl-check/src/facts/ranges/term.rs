//! Integer values as terms. Equal handles are equal values in one run of the code, so a fact about
//! one holds for all.

use super::interval::{Interval, Width};
use super::program::{Input, Operation, Program, Step};
use crate::base::handle::{Arena, Handle};
use crate::base::numbering::{Numbering, pair};
use crate::base::operator::BinaryOp;

#[derive(Clone, Copy)]
pub enum Form {
    Constant(i128),
    Input(Input),
    /// Some value of the width.
    Any(Width),
    /// Unused operands repeat the first.
    Apply(Operation, [Handle<Term>; 3]),
    /// `inner` converted from this width to one that is at least as wide, so that nothing is lost.
    Recast {
        inner: Handle<Term>,
        from: Width,
        to: Width,
    },
    /// `value`, as a path with these facts left it. `alone` is its `Each` under them.
    Under {
        value: Handle<Term>,
        facts: Facts,
        alone: Handle<Term>,
    },
    /// Some value that the term takes, at any time when these facts hold.
    Each(Handle<Term>, Facts),
    /// A variable at the head of a loop.
    Carried(Handle<Carried>),
    /// How many rounds came before this one: at most `all`, and `tested` once `test` holds.
    Round {
        all: Handle<Term>,
        tested: Handle<Term>,
        test: Facts,
    },
}

/// What is learnt of a variable once its loop has been walked.
#[derive(Clone, Copy)]
pub struct Carried {
    pub width: Width,
    pub start: Handle<Term>,
    /// Its value when the loop goes round again.
    pub next: Handle<Term>,
    /// A term that holds all its values.
    pub values: Handle<Term>,
    /// What the rounds so far have added to its start, if it only moves by adding.
    pub moved: Option<Handle<Term>>,
    /// A start and a step that it keeps to.
    pub stride: Option<[Handle<Term>; 2]>,
    /// A term is being worked out from its `values`.
    pub is_busy: bool,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub form: Form,
    /// A bit for each thing that it is made from, so that unrelated facts can be passed over.
    pub leaves: u64,
    /// The index of the newest part of it that is not a function of others.
    pub newest_leaf: u32,
    /// It is made of constants and inputs only.
    pub is_known_to_host: bool,
    pub has_facts: bool,
    height: u16,
    /// Its range under the facts that it was last asked for with.
    pub range: Option<(Facts, Handle<Step>)>,
    /// It is a multiple of two to this power, once that has been worked out.
    pub zeros: Option<u8>,
}

/// A taller term is taken as unknown, which keeps the recursion here shallow.
const HEIGHT: u16 = 400;

pub const ZERO: Handle<Term> = Handle::at(0);
pub const ONE: Handle<Term> = Handle::at(1);

/// The newest fact, and through it all the older ones.
pub type Facts = Handle<Fact>;

pub const NO_FACTS: Facts = Handle::at(0);

#[derive(Clone, Copy)]
pub struct Fact {
    pub term: Handle<Term>,
    /// `None` if the term lies in the range of `other`.
    pub op: Option<BinaryOp>,
    pub other: Handle<Term>,
    pub older: Facts,
    /// The newest fact, this one included, that is about the launch's own numbers.
    pub gate: Facts,
    /// The range of `other` under the older facts, once it is known.
    pub other_range: Option<Handle<Step>>,
    /// For a gate, a range that is empty if the launch fails it or an older one.
    pub gate_range: Option<Handle<Step>>,
}

impl Fact {
    pub const NONE: Self = Self {
        term: ZERO,
        op: None,
        other: ZERO,
        older: NO_FACTS,
        gate: NO_FACTS,
        other_range: None,
        gate_range: None,
    };
}

pub struct Terms {
    pub terms: Arena<Term>,
    pub carried: Arena<Carried>,
    pub facts: Arena<Fact>,
    pub program: Program,
    /// Steps left. Past them, ranges are unbounded and their sites get guards.
    pub fuel: i64,
    /// How often a range has been cut short because it depends on itself.
    pub cycles: u32,
    numbering: Numbering,
}

impl Terms {
    pub fn new(fuel: i64) -> Self {
        let mut terms = Self {
            terms: Arena::with_capacity(64),
            carried: Arena::default(),
            facts: Arena::default(),
            program: Program::default(),
            fuel,
            cycles: 0,
            numbering: Numbering::default(),
        };
        terms.constant(0);
        terms.constant(1);
        terms.facts.add(Fact::NONE);
        terms
    }

    #[inline(always)]
    pub fn form(&self, term: Handle<Term>) -> Form {
        self.terms[term].form
    }

    #[inline(always)]
    pub fn value(&self, term: Handle<Term>) -> Option<i128> {
        match self.terms[term].form {
            Form::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// A term that is no function of its `parts`, and so equals no other.
    pub fn unique(&mut self, form: Form, parts: &[Handle<Term>]) -> Handle<Term> {
        let index = self.terms.len();
        let mut term = self.made_of(form, parts);
        if term.height > HEIGHT {
            term = self.made_of(Form::Any(Width::EXACT), &[]);
        }
        term.leaves |= 1 << (index % 64);
        term.newest_leaf = index as u32;
        term.is_known_to_host = false;
        self.terms.add(term)
    }

    #[inline(always)]
    fn made_of(&self, form: Form, mut parts: &[Handle<Term>]) -> Term {
        let mut term = Term {
            form,
            leaves: 0,
            newest_leaf: 0,
            is_known_to_host: true,
            has_facts: false,
            height: 1,
            range: None,
            zeros: None,
        };
        while let [part, rest @ ..] = parts {
            let part = &self.terms[*part];
            term.leaves |= part.leaves;
            term.is_known_to_host &= part.is_known_to_host;
            if part.newest_leaf > term.newest_leaf {
                term.newest_leaf = part.newest_leaf;
            }
            if part.height >= term.height {
                term.height = part.height + 1;
            }
            parts = rest;
        }
        term
    }

    /// The one term with this key.
    fn shared(&mut self, key: [u64; 2], form: Form, parts: &[Handle<Term>]) -> Handle<Term> {
        let index = self.numbering.number(key, self.terms.len());
        if index < self.terms.len() {
            return Handle::at(index);
        }
        let mut term = self.made_of(form, parts);
        if term.height > HEIGHT {
            let width = match form {
                Form::Apply(Operation::Binary(op, _), _) if op.gives_truth() => Width::TRUTH,
                Form::Apply(Operation::Binary(_, width) | Operation::Convert(width), _) => width,
                _ => Width::EXACT,
            };
            return self.any(width);
        }
        if matches!(form, Form::Input(_)) {
            term.leaves = 1 << (index % 64);
        }
        self.terms.add(term)
    }

    pub fn constant(&mut self, value: i128) -> Handle<Term> {
        self.shared(
            [((value >> 64) as u64) << 8, value as u64],
            Form::Constant(value),
            &[],
        )
    }

    pub fn input(&mut self, input: Input) -> Handle<Term> {
        self.shared([2, input.key()], Form::Input(input), &[])
    }

    pub fn any(&mut self, width: Width) -> Handle<Term> {
        self.unique(Form::Any(width), &[])
    }

    /// The term, or an unknown one if nothing more can be built on it.
    pub fn with_headroom(&mut self, term: Handle<Term>, width: Width) -> Handle<Term> {
        if self.terms[term].height < HEIGHT {
            term
        } else {
            self.any(width)
        }
    }

    /// An operation whose result is a function of its operands.
    fn function(&mut self, operation: Operation, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        if let (Some(x), Some(y)) = (self.value(a), self.value(b)) {
            let result = operation.apply(Interval::point(x), Interval::point(y), Interval::EMPTY);
            if result.is_point() {
                return self.constant(result.low);
            }
        }
        self.shared(
            [operation.key(), pair(a.index(), b.index())],
            Form::Apply(operation, [a, b, a]),
            &[a, b],
        )
    }

    /// Some value of what the operation gives.
    pub fn some(&mut self, operation: Operation, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        self.unique(Form::Apply(operation, [a, b, a]), &[a, b])
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        width: Width,
        a: Handle<Term>,
        b: Handle<Term>,
    ) -> Handle<Term> {
        use BinaryOp::*;
        let commutes = matches!(op, Add | Mul | BitAnd | BitOr | BitXor);
        let is_out_of_order = match (self.value(a), self.value(b)) {
            (Some(_), None) => true,
            (None, None) => a.index() > b.index(),
            _ => false,
        };
        let (a, b) = if commutes && is_out_of_order {
            (b, a)
        } else {
            (a, b)
        };
        match op {
            Add | Sub | Shl | Shr | BitOr | BitXor if b == ZERO => a,
            Mul | Div if b == ONE => a,
            Add if a == ZERO => b,
            Mul if b == ZERO => ZERO,
            Sub if a == b => ZERO,
            Sub => self.difference(width, a, b),
            _ => self.function(Operation::Binary(op, width), a, b),
        }
    }

    /// The operands, if the term is this operation in this width.
    #[inline(always)]
    pub fn operands_of(
        &self,
        term: Handle<Term>,
        wanted: BinaryOp,
        within: Width,
    ) -> Option<[Handle<Term>; 2]> {
        match self.form(term) {
            Form::Apply(Operation::Binary(op, width), [a, b, _])
                if op as u8 == wanted as u8 && width.key() == within.key() =>
            {
                Some([a, b])
            }
            _ => None,
        }
    }

    fn difference(&mut self, width: Width, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        // `a - a / n * n` is a remainder.
        if let Some([x, y]) = self.operands_of(b, BinaryOp::Mul, width) {
            for (quotient, divisor) in [(x, y), (y, x)] {
                if self.operands_of(quotient, BinaryOp::Div, width) == Some([a, divisor]) {
                    let plain = self.function(Operation::Binary(BinaryOp::Sub, width), a, b);
                    let remainder = self.binary(BinaryOp::Rem, width, a, divisor);
                    let remainder = self.provided_at_least(remainder, divisor, 1);
                    return self.function(Operation::Intersection, plain, remainder);
                }
            }
        }
        self.cancelled(width, a, b)
            .unwrap_or_else(|| self.function(Operation::Binary(BinaryOp::Sub, width), a, b))
    }

    /// `a - b` without the summands that both have, if they have any. Wrapping sums can be regrouped.
    pub fn cancelled(
        &mut self,
        width: Width,
        a: Handle<Term>,
        b: Handle<Term>,
    ) -> Option<Handle<Term>> {
        if self.terms[a].leaves & self.terms[b].leaves == 0 {
            return None;
        }
        let mut summands = Vec::new();
        self.summands(width, a, true, &mut summands);
        let from_a = summands.len();
        self.summands(width, b, false, &mut summands);
        let mut has_cancelled = false;
        for right in from_a..summands.len() {
            let Summand { term, is_added } = summands[right];
            let opposite = summands[..from_a]
                .iter()
                .position(|left| left.term == term && left.is_added != is_added);
            if let Some(left) = opposite.filter(|_| self.value(term).is_none()) {
                summands[left].term = ZERO;
                summands[right].term = ZERO;
                has_cancelled = true;
            }
        }
        if !has_cancelled {
            return None;
        }
        summands.sort_by_key(|summand| !summand.is_added);
        let mut sum = ZERO;
        for Summand { term, is_added } in
            summands.into_iter().filter(|summand| summand.term != ZERO)
        {
            sum = if is_added {
                self.binary(BinaryOp::Add, width, sum, term)
            } else {
                self.function(Operation::Binary(BinaryOp::Sub, width), sum, term)
            };
        }
        Some(self.wrapped(sum, width))
    }

    fn summands(&self, width: Width, term: Handle<Term>, is_added: bool, found: &mut Vec<Summand>) {
        match self.form(term) {
            Form::Apply(
                Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), within),
                [a, b, _],
            ) if within == width && found.len() < 8 && self.terms[term].height < 32 => {
                self.summands(width, a, is_added, found);
                self.summands(width, b, is_added == (op == BinaryOp::Add), found);
            }
            _ => found.push(Summand { term, is_added }),
        }
    }

    /// The mathematical result, which cannot overflow.
    #[inline(always)]
    pub fn exact(&mut self, op: BinaryOp, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        self.binary(op, Width::EXACT, a, b)
    }

    pub fn plus(&mut self, term: Handle<Term>, constant: i128) -> Handle<Term> {
        let constant = self.constant(constant);
        self.exact(BinaryOp::Add, term, constant)
    }

    pub fn times(&mut self, term: Handle<Term>, constant: i128) -> Handle<Term> {
        let constant = self.constant(constant);
        self.exact(BinaryOp::Mul, term, constant)
    }

    pub fn min(&mut self, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        self.function(Operation::Min, a, b)
    }

    pub fn max(&mut self, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        self.function(Operation::Max, a, b)
    }

    pub fn wrapped(&mut self, term: Handle<Term>, width: Width) -> Handle<Term> {
        match self.form(term) {
            _ if width.is_exact() => term,
            Form::Apply(Operation::Binary(op, within), _)
                if within == width && !op.gives_truth() =>
            {
                term
            }
            _ => self.function(Operation::Convert(width), term, term),
        }
    }

    pub fn convert(&mut self, term: Handle<Term>, from: Width, to: Width) -> Handle<Term> {
        if from.values().is_within(to.values()) {
            term
        } else if to == Width::TRUTH {
            self.truth(term)
        } else if from.bits > to.bits || self.value(term).is_some() {
            self.wrapped(term, to)
        } else {
            self.shared(
                [3 | from.key() << 8 | to.key() << 16, term.index() as u64],
                Form::Recast {
                    inner: term,
                    from,
                    to,
                },
                &[term],
            )
        }
    }

    /// `value`, in the launches where all of `witness` fits the width. In others nothing is known of it.
    pub fn provided(
        &mut self,
        value: Handle<Term>,
        witness: Handle<Term>,
        width: Width,
    ) -> Handle<Term> {
        match self.value(witness) {
            Some(constant) if Interval::point(constant).is_within(width.values()) => value,
            _ => self.some(Operation::Provided(width), value, witness),
        }
    }

    pub fn provided_at_least(
        &mut self,
        value: Handle<Term>,
        witness: Handle<Term>,
        least: i128,
    ) -> Handle<Term> {
        let excess = self.plus(witness, -least);
        self.provided(value, excess, Width::NATURAL)
    }

    /// 1 if the term is not 0.
    pub fn truth(&mut self, term: Handle<Term>) -> Handle<Term> {
        match self.form(term) {
            Form::Apply(Operation::Binary(op, _), _) if op.gives_truth() => term,
            _ => self.exact(BinaryOp::Ne, term, ZERO),
        }
    }

    /// 1 if the term is 0.
    pub fn not(&mut self, term: Handle<Term>) -> Handle<Term> {
        match self.form(term) {
            Form::Apply(Operation::Binary(op, _), [a, b, _]) if op.is_comparison() => {
                self.exact(op.negated(), a, b)
            }
            _ => self.exact(BinaryOp::Eq, term, ZERO),
        }
    }

    pub fn each(&mut self, term: Handle<Term>, facts: Facts) -> Handle<Term> {
        if self.value(term).is_some() {
            return term;
        }
        self.unique(Form::Each(term, facts), &[])
    }

    pub fn under(&mut self, value: Handle<Term>, facts: Facts) -> Handle<Term> {
        if facts == NO_FACTS {
            return value;
        }
        let alone = self.unique(Form::Each(value, facts), &[value]);
        self.unique(
            Form::Under {
                value,
                facts,
                alone,
            },
            &[value, alone],
        )
    }

    pub fn either(&mut self, a: Handle<Term>, b: Handle<Term>) -> Handle<Term> {
        self.some(Operation::Union, a, b)
    }
}

#[derive(Clone, Copy)]
struct Summand {
    term: Handle<Term>,
    is_added: bool,
}
