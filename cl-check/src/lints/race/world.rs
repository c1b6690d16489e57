//! What the work-items of one trial have assumed about the unknowns, so that all agree on it.

use super::value::{CHOSEN, DATA, GROUP, GROUP_CHOSEN, GUARDS, ITEM, OPAQUE, Taint, Value};
use crate::base::operator::BinaryOp;
use std::collections::BTreeMap;

/// No unknown is taken to be further from 0, so `i - 1 < n` fails for an unsigned `i` of 0.
const LARGEST: i64 = 1 << 30;

/// The parts that a trial follows, and how often it looks for a number that has them all.
const PARTS: usize = 8;
const SEARCHES: usize = 32;

/// The values that a symbol may still have.
#[derive(Clone, PartialEq)]
struct Range {
    least: i64,
    greatest: i64,
    excluded: Vec<i64>,
}

/// An unknown that is another's `& operand` or `% operand`, as a flag of an argument is.
struct Part {
    symbol: u64,
    whole: Value,
    op: BinaryOp,
    operand: i64,
}

#[derive(Default)]
pub struct World {
    /// Of each symbol or its negation, whichever is positive.
    ranges: BTreeMap<u64, Range>,
    parts: Vec<Part>,
    searches: usize,
}

/// The outcome of a condition.
#[derive(Clone, Copy)]
pub struct Truth {
    pub holds: bool,
    pub taint: Taint,
    /// It depends on an unknown.
    pub is_assumed: bool,
}

impl Truth {
    #[inline(always)]
    pub fn known(holds: bool, taint: Taint) -> Self {
        Self {
            holds,
            taint,
            is_assumed: false,
        }
    }

    pub fn value(self) -> Value {
        Value::number(self.holds as i64, self.taint)
    }
}

impl Range {
    /// Narrows the range to where `symbol op bound` holds, unless that would leave nothing.
    fn admit(&mut self, op: BinaryOp, bound: i64) -> bool {
        let mut least = self.least;
        let mut greatest = self.greatest;
        match op {
            BinaryOp::Lt => greatest = greatest.min(bound - 1),
            BinaryOp::Le => greatest = greatest.min(bound),
            BinaryOp::Gt => least = least.max(bound + 1),
            BinaryOp::Ge => least = least.max(bound),
            BinaryOp::Eq => {
                least = least.max(bound);
                greatest = greatest.min(bound);
            }
            _ if least == bound && greatest == bound => return false,
            _ if self.excluded.contains(&bound) => {}
            _ => self.excluded.push(bound),
        }
        while self.excluded.contains(&least) {
            least += 1;
        }
        while self.excluded.contains(&greatest) {
            greatest -= 1;
        }
        if least > greatest {
            return false;
        }
        self.least = least;
        self.greatest = greatest;
        true
    }
}

impl World {
    pub fn note_part(&mut self, part: &Value, op: BinaryOp, whole: &Value, operand: &Value) {
        let is_plain = operand.symbol == 0 && operand.known > 0 && part.taint & (DATA | ITEM) == 0;
        let is_new = |known: &Part| known.symbol != part.symbol;
        if is_plain && self.parts.len() < PARTS && self.parts.iter().all(is_new) {
            self.parts.push(Part {
                symbol: part.symbol,
                whole: *whole,
                op,
                operand: operand.known,
            });
        }
    }

    fn allows(&self, symbol: u64, value: i64) -> bool {
        let value = value * (symbol as i64).signum();
        self.ranges.get(&positive(symbol)).is_none_or(|range| {
            (range.least..=range.greatest).contains(&value) && !range.excluded.contains(&value)
        })
    }

    /// Whether a few tries find a number that fits all that is assumed of it and its parts.
    fn has_example(&self, whole: u64) -> bool {
        let fits = |value: i64| {
            let has_part = |part: &Part| {
                let value = value.wrapping_add(part.whole.known);
                let result = if part.op == BinaryOp::Rem {
                    value % part.operand
                } else {
                    value & part.operand
                };
                part.whole.symbol != whole || self.allows(part.symbol, result)
            };
            self.allows(whole, value) && self.parts.iter().all(has_part)
        };
        let least = match self.ranges.get(&positive(whole)) {
            Some(range) if whole == positive(whole) => range.least.max(0),
            Some(range) => (-range.greatest).max(0),
            None => 0,
        };
        (least..least + 32).any(fits) || (5..30).any(|bit| fits(1 << bit) || fits((2 << bit) - 1))
    }

    /// Assumes `symbol op bound` if it can hold, or else the opposite.
    fn admit(&mut self, symbol: u64, op: BinaryOp, bound: i64) -> bool {
        let extent = if symbol == 0 { 0 } else { LARGEST };
        let range = self.ranges.entry(symbol).or_insert(Range {
            least: -extent,
            greatest: extent,
            excluded: Vec::new(),
        });
        let is_related =
            |part: &&Part| symbol == positive(part.symbol) || symbol == positive(part.whole.symbol);
        let Some(whole) = self
            .parts
            .iter()
            .find(is_related)
            .map(|part| part.whole.symbol)
        else {
            return range.admit(op, bound);
        };
        let mut before = range.clone();
        let holds = range.admit(op, bound);
        if *range == before || self.searches == SEARCHES {
            return holds;
        }
        self.searches += 1;
        if self.has_example(whole) || !before.admit(op.negated(), bound) {
            return true;
        }
        self.ranges.insert(symbol, before);
        false
    }

    /// Decides `left op right` on integers: as `wanted`, unless earlier decisions rule that out.
    pub fn compare(&mut self, op: BinaryOp, left: &Value, right: &Value, wanted: bool) -> Truth {
        let difference = left.moved(right, -1);
        let mut bound = -difference.known.clamp(-2 * LARGEST, 2 * LARGEST);
        let mut symbol = difference.symbol;
        let mut relation = if wanted { op } else { op.negated() };
        if (symbol as i64) < 0 {
            symbol = symbol.wrapping_neg();
            bound = -bound;
            relation = relation.mirrored();
        }
        let holds = self.admit(symbol, relation, bound) == wanted;
        if symbol == 0 {
            return Truth::known(holds, difference.taint);
        }
        let outcome = if holds { op } else { op.negated() };
        Truth {
            holds,
            taint: difference.taint | doubts(outcome, left, right),
            is_assumed: true,
        }
    }
}

fn positive(symbol: u64) -> u64 {
    (symbol as i64).unsigned_abs()
}

/// Other symbols are taken as independent. This says how far that can mislead about an outcome.
fn doubts(outcome: BinaryOp, left: &Value, right: &Value) -> Taint {
    let taint = left.taint | right.taint;
    if taint & DATA != 0 {
        return CHOSEN;
    }
    // A large enough limit lets every work-item pass at once, and so does one that equals no id.
    let limit = match outcome {
        BinaryOp::Lt | BinaryOp::Le => right.taint,
        BinaryOp::Gt | BinaryOp::Ge => left.taint,
        BinaryOp::Ne if left.symbol == 0 => right.taint,
        BinaryOp::Ne if right.symbol == 0 => left.taint,
        BinaryOp::Ne => 0,
        _ if taint & ITEM != 0 => return OPAQUE,
        _ => taint,
    };
    if limit & ITEM != 0 {
        CHOSEN
    } else if limit & GROUP != 0 {
        GROUP_CHOSEN
    } else {
        taint & GUARDS
    }
}

/// The outcome that a comparison usually has: an id is below its limit, and unknowns differ.
pub fn usual(op: BinaryOp, left: &Value, right: &Value) -> bool {
    let is_left_small = if left.symbol == 0 || right.symbol == 0 {
        left.symbol == 0
    } else {
        right.taint & (ITEM | GROUP) == 0
    };
    match op {
        BinaryOp::Lt | BinaryOp::Le => is_left_small,
        BinaryOp::Gt | BinaryOp::Ge => !is_left_small,
        _ => op == BinaryOp::Ne,
    }
}
