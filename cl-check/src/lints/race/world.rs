//! What the work-items of one trial have assumed about the unknowns, so that all agree on it.

use super::value::{CHOSEN, DATA, GROUP, GROUP_CHOSEN, GUARDS, ITEM, OPAQUE, Taint, Value};
use crate::base::operator::BinaryOp;
use std::collections::BTreeMap;

/// No unknown is taken to be further from 0, so `i - 1 < n` fails for an unsigned `i` of 0.
const LARGEST: i64 = 1 << 30;

/// The values that a symbol may still have.
struct Range {
    least: i64,
    greatest: i64,
    excluded: Vec<i64>,
}

#[derive(Default)]
pub struct World {
    ranges: BTreeMap<u64, Range>,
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
        let extent = if symbol == 0 { 0 } else { LARGEST };
        let range = self.ranges.entry(symbol).or_insert(Range {
            least: -extent,
            greatest: extent,
            excluded: Vec::new(),
        });
        let holds = range.admit(relation, bound) == wanted;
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

/// Different symbols are taken as independent. This says how far that can mislead about an outcome.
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
