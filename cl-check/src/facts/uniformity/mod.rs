//! Which values can differ between the work-items of a group, and what decides whether code runs.
//!
//! Each function is walked, callees first, with a bit standing for each parameter, until what its
//! loops carry has settled. A second pass, callers first, gathers what the parameters are given.

mod control;
mod even;
mod parts;
mod value;
mod walk;

use super::origins::Origins;
use super::reach::{Member, Reach};
use crate::base::handle::{Handle, Table};
use crate::ir::{Builtin, Expr, Operands, Span};
use walk::Walk;

/// What a value, or the choice of a path, depends on.
pub type Mask = u64;

/// A work-item's id.
pub const ID: Mask = 1;
/// Memory at an address that depends on an id, or an atomic's result.
pub const DATA: Mask = 2;
/// Something that the analysis does not follow, or memory that another work-item may be writing.
pub const UNKNOWN: Mask = 4;
/// Memory that another work-item may be writing if two arguments overlap.
pub const ALIASED: Mask = 8;
pub const MAY_VARY: Mask = ID | DATA | UNKNOWN;
const FIRST_PARAMETER: usize = 4;
const OWN: Mask = (1 << FIRST_PARAMETER) - 1;

/// Parameters beyond the last bit share it.
fn parameter_bit(position: usize) -> Mask {
    1 << (FIRST_PARAMETER + position).min(63)
}

fn substitute(mask: Mask, arguments: &[Mask]) -> Mask {
    let mut substituted = mask & OWN;
    if substituted != mask {
        for (position, &argument) in arguments.iter().enumerate() {
            if mask & parameter_bit(position) != 0 {
                substituted |= argument;
            }
        }
    }
    substituted
}

#[derive(Clone, Copy)]
pub enum EventKind {
    Collective(Handle<Builtin>, Operands),
    Call(Handle<Member>, Operands),
}

#[derive(Clone, Copy)]
pub struct Event {
    pub kind: EventKind,
    pub span: Span,
    pub control: Control,
}

/// Conditions that some work-items may have failed on the way to a statement.
#[derive(Clone, Copy)]
pub struct Control {
    pub mask: Mask,
    /// The innermost condition that may vary.
    pub cause: Option<Handle<Expr>>,
}

impl Control {
    const NONE: Self = Self {
        mask: 0,
        cause: None,
    };

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        let prefers_other =
            other.mask & (ID | DATA) != 0 || self.mask & (ID | DATA) == 0 && other.mask != 0;
        Self {
            mask: self.mask | other.mask,
            cause: if prefers_other {
                other.cause
            } else {
                self.cause
            },
        }
    }
}

pub struct Summary {
    /// In the order in which they happen.
    pub events: Vec<Event>,
    pub has_collective: bool,
    result: Mask,
    /// What each parameter is given.
    arguments: Vec<Mask>,
    exprs: Table<Expr, Mask>,
}

impl Summary {
    /// The mask with the function's parameters replaced by what any caller passes.
    pub fn resolve(&self, mask: Mask) -> Mask {
        substitute(mask, &self.arguments)
    }

    pub fn of(&self, expr: Handle<Expr>) -> Mask {
        self.resolve(self.exprs[expr])
    }
}

/// A summary for each member. With `origins`, memory that may race counts as varying. Without them
/// the result is for lints only: it also trusts that arithmetic on ids does not wrap.
pub fn analyze(reach: &Reach, origins: Option<&Origins>) -> Vec<Summary> {
    let mut summaries: Vec<Summary> = Vec::with_capacity(reach.members.len());
    let mut is_called = Table::new(reach.members.len(), false);
    for member in reach.all() {
        for &callee in &reach.function(member).callees {
            is_called[reach.member(callee)] = true;
        }
    }
    for member in reach.all() {
        let summary = Walk::new(reach, origins, &summaries, member).function(is_called[member]);
        summaries.push(summary);
    }
    for caller in reach.all().into_iter().rev() {
        let function = reach.function(caller);
        let (callees, [caller, ..]) = summaries.split_at_mut(caller.index()) else {
            continue;
        };
        for event in &caller.events {
            let EventKind::Call(callee, arguments) = event.kind else {
                continue;
            };
            let Some(callee) = callees.get_mut(callee.index()) else {
                continue;
            };
            for (given, &argument) in callee
                .arguments
                .iter_mut()
                .zip(&function.operands[arguments])
            {
                *given |= caller.of(argument);
            }
        }
    }
    summaries
}
