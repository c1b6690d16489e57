//! Paths that part and meet again.

use super::{Value, Walk};
use crate::base::handle::Handle;
use crate::facts::ranges::term::{Facts, Term};
use crate::facts::reach::Slot;
use crate::ir::Label;

/// Where more paths meet, their values are merged without their facts.
const PATHS_WITH_FACTS: usize = 16;

#[derive(Clone, Copy)]
pub struct Change {
    pub slot: Handle<Slot>,
    pub value: Value,
}

/// A path that has got to where it meets others.
pub struct Arrival {
    pub facts: Facts,
    /// What it assigned since the paths parted, by slot.
    pub changes: Vec<Change>,
}

/// A place that jumps go to.
pub struct Join {
    pub jump: Jump,
    /// The length of the trail where the paths parted.
    pub start: usize,
    /// The slots below this one end before the paths meet.
    pub first_live: Handle<Slot>,
    pub arrivals: Vec<Arrival>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break(Handle<Label>),
    Continue(Handle<Label>),
    Return,
}

impl Walk<'_> {
    #[inline(always)]
    pub(super) fn set(&mut self, slot: Handle<Slot>, value: Value) {
        let old = self.values[slot];
        if !matches!((old, value), (Value::Unknown, Value::Unknown)) {
            self.trail.push(Change { slot, value: old });
            self.values[slot] = value;
        }
    }

    pub(super) fn undo(&mut self, start: usize) {
        while self.trail.len() > start
            && let Some(change) = self.trail.pop()
        {
            self.values[change.slot] = change.value;
        }
    }

    /// Ends the current path, if there is one.
    pub(super) fn arrival(&mut self, start: usize, first_live: Handle<Slot>) -> Option<Arrival> {
        let facts = self.facts.take()?;
        let mut changes = Vec::new();
        for change in &self.trail[start..] {
            if change.slot.index() >= first_live.index() {
                changes.push(Change {
                    slot: change.slot,
                    value: self.values[change.slot],
                });
            }
        }
        self.budget -= changes.len() as i64;
        if changes.len() > 1 {
            changes.sort_unstable_by_key(|change| change.slot.index());
            changes.dedup_by_key(|change| change.slot.index());
        }
        Some(Arrival { facts, changes })
    }

    #[inline(always)]
    pub(super) fn first_slot(&self) -> Handle<Slot> {
        self.reach.slot(self.member, Handle::at(0))
    }

    pub(super) fn expect(&mut self, jump: Jump, first_live: Handle<Slot>) {
        self.joins.push(Join {
            jump,
            start: self.trail.len(),
            first_live,
            arrivals: Vec::new(),
        });
    }

    pub(super) fn jump(&mut self, jump: Jump) {
        let Some(position) = self.joins.iter().rposition(|join| join.jump == jump) else {
            return;
        };
        let arrival = self.arrival(self.joins[position].start, self.joins[position].first_live);
        self.joins[position].arrivals.extend(arrival);
    }

    /// Goes on from the innermost place that jumps go to, with all the paths that get there.
    pub(super) fn arrive(&mut self) {
        let Some(mut join) = self.joins.pop() else {
            return;
        };
        if join.arrivals.is_empty() && !matches!(join.jump, Jump::Return) {
            return;
        }
        join.arrivals
            .extend(self.arrival(join.start, join.first_live));
        self.undo(join.start);
        self.meet_paths(&join.arrivals);
    }

    /// Goes on with what any of the paths left. Their changes have been undone.
    pub(super) fn meet_paths(&mut self, arrivals: &[Arrival]) {
        let [first, others @ ..] = arrivals else {
            self.facts = None;
            return;
        };
        let mut facts = first.facts;
        for other in others {
            facts = self.terms.common(facts, other.facts);
        }
        self.facts = Some(facts);
        if others.is_empty() {
            for change in &first.changes {
                self.set(change.slot, change.value);
            }
            return;
        }

        let mut slots = Vec::new();
        for arrival in arrivals {
            for change in &arrival.changes {
                slots.push(change.slot.index());
            }
        }
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            let merged = self.merged_slot(Handle::at(slot), arrivals, facts);
            self.set(Handle::at(slot), merged);
        }
    }

    fn merged_slot(&mut self, slot: Handle<Slot>, arrivals: &[Arrival], common: Facts) -> Value {
        self.budget -= arrivals.len() as i64;
        if self.budget < 0 && arrivals.len() > PATHS_WITH_FACTS {
            return Value::Unknown;
        }
        let mut options = Vec::with_capacity(arrivals.len());
        for arrival in arrivals {
            let found = arrival
                .changes
                .binary_search_by_key(&slot.index(), |change| change.slot.index());
            let value = found.map_or(self.values[slot], |position| {
                arrival.changes[position].value
            });
            let has_own_facts = arrivals.len() <= PATHS_WITH_FACTS && arrival.facts != common;
            options.push(Candidate {
                value,
                facts: has_own_facts.then_some(arrival.facts),
            });
        }
        self.one_of(&options)
    }

    /// A value that is any of the candidates.
    pub(super) fn one_of(&mut self, candidates: &[Candidate]) -> Value {
        let first = candidates[0].value;
        if candidates.iter().all(|candidate| candidate.value == first) {
            return first;
        }
        let merged = match first {
            Value::Integer(_) => self
                .one_term_of(candidates, |value| {
                    if let Value::Integer(term) = value {
                        Some(term)
                    } else {
                        None
                    }
                })
                .map(Value::Integer),
            Value::Pointer { .. } => {
                let object = self.one_term_of(candidates, |value| {
                    if let Value::Pointer { object, .. } = value {
                        Some(object)
                    } else {
                        None
                    }
                });
                let offset = self.one_term_of(candidates, |value| {
                    if let Value::Pointer { offset, .. } = value {
                        Some(offset)
                    } else {
                        None
                    }
                });
                object
                    .zip(offset)
                    .map(|(object, offset)| Value::Pointer { object, offset })
            }
            Value::Parts(parts) => self.parts_of_one(candidates, parts.len()),
            Value::Unknown | Value::Argument { .. } => None,
        };
        merged.unwrap_or(Value::Unknown)
    }

    fn one_term_of(
        &mut self,
        candidates: &[Candidate],
        pick: fn(Value) -> Option<Handle<Term>>,
    ) -> Option<Handle<Term>> {
        let first = pick(candidates[0].value)?;
        let mut differ = false;
        for candidate in candidates {
            differ |= pick(candidate.value)? != first;
        }
        if !differ {
            return Some(first);
        }
        let mut merged = None;
        for candidate in candidates {
            let term = pick(candidate.value)?;
            let term = candidate
                .facts
                .map_or(term, |facts| self.terms.under(term, facts));
            merged = Some(merged.map_or(term, |earlier| self.terms.either(earlier, term)));
        }
        merged
    }

    fn parts_of_one(&mut self, candidates: &[Candidate], len: usize) -> Option<Value> {
        let mut merged = Vec::with_capacity(len);
        let mut column = candidates.to_vec();
        for position in 0..len {
            for (part, whole) in column.iter_mut().zip(candidates) {
                let Value::Parts(parts) = whole.value else {
                    return None;
                };
                part.value = *self.parts[parts].get(position)?;
            }
            merged.push(self.one_of(&column));
        }
        Some(Value::Parts(self.parts.add_all(&merged)))
    }
}

/// What one path has for a value, with the facts that hold on that path only.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub value: Value,
    pub facts: Option<Facts>,
}
