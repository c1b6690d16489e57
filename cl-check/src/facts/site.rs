//! The places in a kernel that a safe launch must answer for.

use super::reach::Member;
use crate::base::handle::Handle;
use crate::base::numbering::pair;
use crate::ir::{Expr, Label, Place, Variable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    pub member: Handle<Member>,
    pub subject: Subject,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The `Deref` or an `Element` on the way to a place that is loaded or stored to.
    Place(Handle<Place>),
    /// An argument of a builtin: a pointer, a coordinate, a sampler or a work-item's id.
    Argument(Handle<Expr>),
    /// An expression that may be undefined, or a float coordinate.
    Operation(Handle<Expr>),
    /// What a load or a builtin gives this temporary, which may be undefined.
    Result(Handle<Variable>),
    /// A loop that a work-item may not get out of after a fault.
    Loop(Handle<Label>),
    /// That the whole group reaches each barrier, with the same arguments. The kernel has one such site.
    Agreement,
}

impl Subject {
    /// Whether failing it is a fault, as against something that the rewritten copy puts right in silence.
    pub fn is_access(self) -> bool {
        matches!(self, Self::Place(_) | Self::Argument(_))
    }
}

impl Site {
    #[inline(always)]
    pub fn key(self) -> [u64; 2] {
        let (kind, index) = match self.subject {
            Subject::Place(place) => (0, place.index()),
            Subject::Argument(expr) => (1, expr.index()),
            Subject::Operation(expr) => (2, expr.index()),
            Subject::Result(variable) => (3, variable.index()),
            Subject::Loop(label) => (4, label.index()),
            Subject::Agreement => (5, 0),
        };
        [kind, pair(self.member.index(), index)]
    }
}
