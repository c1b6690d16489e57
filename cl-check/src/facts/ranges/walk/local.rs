//! `local` variables that no store reaches. A compiler takes all that is read of one as undefined.

use super::Walk;
use crate::base::handle::Handle;
use crate::base::types::Space;
use crate::facts::origins::Object;
use crate::facts::reach::Slot;
use crate::facts::site::{Site, Subject};
use crate::facts::steering::{ADDRESS, DECISION};
use crate::ir::Variable;

/// A read of a `local` variable, whose value reaches an address or a condition.
pub struct LocalRead {
    site: Site,
    slot: Handle<Slot>,
}

impl Walk<'_> {
    /// Notes that the temporary is read from one of the objects.
    pub(super) fn note_read(&mut self, target: Handle<Variable>, objects: &[Object]) {
        let uses = self
            .inputs
            .steering
            .of_slot(self.reach.slot(self.member, target));
        if uses & (ADDRESS | DECISION) == 0 {
            return;
        }
        for &object in objects {
            if let Object::Variable(slot) = object
                && !self.is_written[slot]
                && self.reach.variable(slot).ty.space == Space::Local
            {
                let site = self.site(Subject::Result(target));
                self.local_reads.push(LocalRead { site, slot });
            }
        }
    }

    /// A store may come after the read, so this waits for the end of the walk.
    pub(super) fn lose_unwritten_reads(&mut self) {
        for read in &self.local_reads {
            if !self.is_written[read.slot] {
                let demand = self.findings.demand(read.site, false);
                self.findings.demands[demand].is_lost = true;
            }
        }
    }
}
