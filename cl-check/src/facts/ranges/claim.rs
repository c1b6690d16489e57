//! What the sites need of their terms, and the conditions that this comes to.

use super::host::{Condition, Test};
use super::interval::Width;
use super::program::{Input, Program};
use super::term::{Facts, NO_FACTS, Term, Terms};
use crate::base::handle::{Arena, Handle};
use crate::base::numbering::Numbering;
use crate::base::types::Space;
use crate::facts::origins::{Object, Origins};
use crate::facts::reach::Reach;
use crate::facts::site::Site;

/// Every allocation is aligned for every built-in type.
const ALLOCATION_ALIGN: u64 = 128;

/// What one site needs, over all the calls that reach it.
pub struct Demand {
    pub site: Site,
    pub conditions: Vec<Condition>,
    /// Some call reaches it with values that no condition can vouch for.
    pub is_lost: bool,
    pub writes: bool,
}

/// A site without a demand is never reached.
#[derive(Default)]
pub struct Findings {
    pub program: Program,
    pub demands: Arena<Demand>,
    numbering: Numbering,
}

impl Findings {
    pub fn find(&self, site: Site) -> Option<Handle<Demand>> {
        self.numbering.get(site.key()).map(Handle::at)
    }

    pub(super) fn demand(&mut self, site: Site, writes: bool) -> Handle<Demand> {
        let demand = Handle::at(self.numbering.number(site.key(), self.demands.len()));
        if demand == self.demands.next_handle() {
            self.demands.add(Demand {
                site,
                conditions: Vec::new(),
                is_lost: false,
                writes,
            });
        }
        self.demands[demand].writes |= writes;
        demand
    }
}

/// The bytes that an access touches, counted from its pointer.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: Handle<Term>,
    pub bytes: u64,
    pub align: u64,
    pub writes: bool,
}

#[derive(Clone, Copy)]
pub enum Need {
    Within {
        start: Handle<Term>,
        size: u64,
        limit: Handle<Term>,
    },
    Fits(Handle<Term>, Width),
    Settled(Handle<Term>),
    /// `object` is a choice of object codes, and `pointer` the offset that must be aligned.
    Access {
        object: Handle<Term>,
        pointer: Handle<Term>,
        extent: Extent,
    },
}

/// Loops are understood only once they have been walked, so conditions are made at the end.
pub struct Claim {
    pub demand: Handle<Demand>,
    pub facts: Facts,
    pub need: Need,
}

impl Object {
    /// The number that stands for it in a term.
    pub(super) fn code(self) -> i128 {
        match self {
            Self::Variable(slot) => (slot.index() as i128) << 2,
            Self::Argument(position) => (position as i128) << 2 | 1,
            Self::Global(global) => (global.index() as i128) << 2 | 2,
        }
    }

    pub(super) fn from_code(code: i128) -> Self {
        let index = (code >> 2) as usize;
        match code & 3 {
            0 => Self::Variable(Handle::at(index)),
            1 => Self::Argument(index),
            _ => Self::Global(Handle::at(index)),
        }
    }
}

pub struct Settler<'a> {
    pub reach: &'a Reach<'a>,
    pub origins: &'a Origins,
    pub terms: Terms,
    pub findings: Findings,
}

impl Settler<'_> {
    pub fn settle(mut self, claims: &[Claim]) -> Findings {
        for claim in claims {
            if !self.findings.demands[claim.demand].is_lost && self.claim(claim).is_none() {
                self.findings.demands[claim.demand].is_lost = true;
            }
        }
        Findings {
            program: self.terms.program,
            ..self.findings
        }
    }

    fn require(&mut self, claim: &Claim, term: Handle<Term>, test: Test) {
        let condition = Condition {
            subject: self.terms.gated_range(term, claim.facts),
            test,
        };
        let conditions = &mut self.findings.demands[claim.demand].conditions;
        if conditions.last() != Some(&condition) {
            conditions.push(condition);
        }
    }

    fn within(&mut self, claim: &Claim, start: Handle<Term>, size: u64, limit: Handle<Term>) {
        if let (Some(start @ 0..), Some(limit)) = (self.terms.value(start), self.terms.value(limit))
            && start + i128::from(size) <= limit
        {
            return;
        }
        let limit = self.terms.range(limit, NO_FACTS, 0);
        self.require(claim, start, Test::Within { size, limit });
    }

    /// `None` if no condition can meet the claim.
    fn claim(&mut self, claim: &Claim) -> Option<()> {
        match claim.need {
            Need::Within { start, size, limit } => self.within(claim, start, size, limit),
            Need::Fits(term, width) => {
                let allowed = self.terms.program.any(width);
                self.require(claim, term, Test::Among(allowed));
            }
            Need::Settled(term) => self.require(claim, term, Test::Settled),
            Need::Access {
                object,
                pointer,
                extent,
            } => {
                if extent.align > 1 && 1 << self.terms.trailing_zeros(pointer) < extent.align {
                    return None;
                }
                for code in self.terms.choices(object)? {
                    let size = self.size(claim, Object::from_code(code), extent)?;
                    self.within(claim, extent.start, extent.bytes, size);
                }
            }
        }
        Some(())
    }

    /// The size of an object, if its start suits the access.
    fn size(&mut self, claim: &Claim, object: Object, extent: Extent) -> Option<Handle<Term>> {
        let types = self.reach.types;
        let ty = self.origins.type_of(self.reach, object);
        if extent.writes && self.origins.is_read_only(self.reach, object) {
            return None;
        }
        let aligned = match object {
            Object::Variable(slot) => self.reach.variable(slot).aligned,
            Object::Global(global) => self.reach.module.globals[global].aligned,
            Object::Argument(position) => {
                let position = u16::try_from(position).ok()?;
                if types.align(ty) < extent.align {
                    if extent.align > ALLOCATION_ALIGN || ty.space == Space::Local {
                        return None;
                    }
                    let start = self.terms.input(Input::Offset(position));
                    self.require(claim, start, Test::Aligned(extent.align));
                }
                return Some(self.terms.input(Input::Bytes(position)));
            }
        };
        let size = types
            .size(ty)
            .filter(|_| types.align(ty).max(aligned) >= extent.align)?;
        Some(self.terms.constant(size.into()))
    }
}
