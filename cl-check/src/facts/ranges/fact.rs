//! What is known on a path: a list of facts about terms, which longer paths extend.

use super::interval::Width;
use super::program::Operation;
use super::term::{Fact, Facts, Form, Term, Terms, ZERO};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;

/// How far a fact about a sum is followed into its operands.
const DERIVATIONS: u32 = 3;
/// How far a condition is taken apart.
const CONNECTIVES: u32 = 64;

impl Terms {
    /// `facts`, and that `condition` is other than zero exactly if `holds`.
    pub fn assume(&mut self, facts: Facts, condition: Handle<Term>, holds: bool) -> Facts {
        self.assume_within(facts, condition, holds, CONNECTIVES)
    }

    fn assume_within(
        &mut self,
        facts: Facts,
        condition: Handle<Term>,
        holds: bool,
        depth: u32,
    ) -> Facts {
        self.fuel -= 1;
        if self.fuel < 0 || depth == 0 {
            return facts;
        }
        let depth = depth - 1;
        match self.form(condition) {
            Form::Constant(_) => facts,
            Form::Apply(Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or), _), [a, b, _])
                if holds == matches!(op, BinaryOp::And) =>
            {
                let facts = self.assume_within(facts, a, holds, depth);
                self.assume_within(facts, b, holds, depth)
            }
            Form::Apply(Operation::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), _), [a, b, _])
                if b == ZERO =>
            {
                self.assume_within(facts, a, holds == matches!(op, BinaryOp::Ne), depth)
            }
            Form::Apply(Operation::Binary(op, _), [a, b, _]) if op.is_comparison() => {
                self.compare(facts, a, if holds { op } else { op.negated() }, b)
            }
            Form::Under {
                value,
                facts: theirs,
                ..
            } => {
                let facts = self.replay(facts, theirs);
                self.assume_within(facts, value, holds, depth)
            }
            form => {
                let facts = self.compare(
                    facts,
                    condition,
                    if holds { BinaryOp::Ne } else { BinaryOp::Eq },
                    ZERO,
                );
                match form {
                    Form::Apply(Operation::Union, [a, b, _]) if !self.can_be(a, holds, 8) => {
                        self.assume_within(facts, b, holds, depth)
                    }
                    Form::Apply(Operation::Union, [a, b, _]) if !self.can_be(b, holds, 8) => {
                        self.assume_within(facts, a, holds, depth)
                    }
                    _ => facts,
                }
            }
        }
    }

    fn can_be(&self, term: Handle<Term>, truth: bool, depth: u32) -> bool {
        match self.form(term) {
            Form::Constant(value) => (value != 0) == truth,
            Form::Under { value, .. } => self.can_be(value, truth, depth),
            Form::Apply(Operation::Union, [a, b, _]) if depth > 0 => {
                self.can_be(a, truth, depth - 1) || self.can_be(b, truth, depth - 1)
            }
            _ => true,
        }
    }

    /// The facts that two paths share.
    pub fn common(&self, mut a: Facts, mut b: Facts) -> Facts {
        while a != b {
            if a.index() > b.index() {
                a = self.facts[a].older;
            } else {
                b = self.facts[b].older;
            }
        }
        a
    }

    /// The facts of `facts` that are newer than those of `older`, oldest first.
    pub fn facts_since(&self, older: Facts, mut facts: Facts) -> Vec<Facts> {
        let mut found = Vec::new();
        while facts.index() > older.index() {
            found.push(facts);
            facts = self.facts[facts].older;
        }
        found.reverse();
        found
    }

    /// Adds the facts of another path that the run is now known to have taken.
    fn replay(&mut self, mut facts: Facts, theirs: Facts) -> Facts {
        for fact in self.facts_since(self.common(facts, theirs), theirs) {
            let Fact {
                term, op, other, ..
            } = self.facts[fact];
            self.fuel -= 1;
            facts = self.push(facts, term, op, other);
        }
        facts
    }

    pub fn compare(
        &mut self,
        facts: Facts,
        a: Handle<Term>,
        op: BinaryOp,
        b: Handle<Term>,
    ) -> Facts {
        let facts = self.relate(facts, a, op, b);
        self.relate(facts, b, op.mirrored(), a)
    }

    fn relate(
        &mut self,
        facts: Facts,
        term: Handle<Term>,
        op: BinaryOp,
        other: Handle<Term>,
    ) -> Facts {
        // To the host such a term is one number, which a range cannot narrow.
        let is_useless = self.terms[term].is_known_to_host && !self.terms[other].is_known_to_host;
        if self.value(term).is_some() || is_useless {
            return facts;
        }
        let facts = self.push(facts, term, Some(op), other);
        self.derive(facts, term, DERIVATIONS)
    }

    /// Adds what a narrower range of the term says about its operands.
    fn derive(&mut self, mut facts: Facts, term: Handle<Term>, depth: u32) -> Facts {
        match self.form(term) {
            _ if depth == 0 => {}
            Form::Recast { inner, from, .. } => {
                let range = self.provided(term, term, from);
                facts = self.lies_in(facts, inner, range, depth);
            }
            Form::Apply(Operation::Convert(width), [inner, ..]) => {
                let range = self.provided(term, inner, width);
                facts = self.lies_in(facts, inner, range, depth);
            }
            Form::Apply(
                Operation::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), width),
                [a, b, _],
            ) => {
                let unwrapped = self.exact(op, a, b);
                let undo = if matches!(op, BinaryOp::Add) {
                    BinaryOp::Sub
                } else {
                    BinaryOp::Add
                };
                if !self.terms[a].is_known_to_host {
                    let range = self.some(Operation::Binary(undo, Width::EXACT), term, b);
                    let range = self.provided(range, unwrapped, width);
                    facts = self.lies_in(facts, a, range, depth);
                }
                if !self.terms[b].is_known_to_host {
                    let (left, right) = if matches!(op, BinaryOp::Add) {
                        (term, a)
                    } else {
                        (a, term)
                    };
                    let range =
                        self.some(Operation::Binary(BinaryOp::Sub, Width::EXACT), left, right);
                    let range = self.provided(range, unwrapped, width);
                    facts = self.lies_in(facts, b, range, depth);
                }
            }
            Form::Apply(Operation::Binary(BinaryOp::Mul, width), [a, b, _])
                if self.value(b).is_some_and(|factor| factor > 0) =>
            {
                let unwrapped = self.exact(BinaryOp::Mul, a, b);
                let range = self.exact(BinaryOp::Div, term, b);
                let range = self.provided(range, unwrapped, width);
                facts = self.lies_in(facts, a, range, depth);
            }
            _ => {}
        }
        facts
    }

    fn lies_in(
        &mut self,
        facts: Facts,
        term: Handle<Term>,
        range: Handle<Term>,
        depth: u32,
    ) -> Facts {
        let facts = self.push(facts, term, None, range);
        self.derive(facts, term, depth - 1)
    }

    fn push(
        &mut self,
        older: Facts,
        term: Handle<Term>,
        op: Option<BinaryOp>,
        other: Handle<Term>,
    ) -> Facts {
        self.terms[term].has_facts = true;
        let is_gate = op.is_some() && self.terms[term].is_known_to_host;
        let gate = if is_gate {
            self.facts.next_handle()
        } else {
            self.facts[older].gate
        };
        self.facts.add(Fact {
            term,
            op,
            other,
            older,
            gate,
            other_range: None,
            gate_range: None,
        })
    }
}
