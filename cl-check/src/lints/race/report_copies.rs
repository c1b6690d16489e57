//! Words the faults around asynchronous copies.

use super::report::{Reporter, fence};
use super::trace::CopyFault;
use crate::base::lint::Lint;

impl Reporter<'_, '_> {
    pub fn copy_faults(&mut self, faults: &[CopyFault]) {
        let mut reported = Vec::new();
        for fault in faults {
            let subject = match *fault {
                CopyFault::NeverAwaited { copy }
                | CopyFault::UsedEarly { copy, .. }
                | CopyFault::StartedEarly { copy, .. } => copy.span.token,
                CopyFault::SpentEvent { used, .. } | CopyFault::UnsetEvent { used } => {
                    used.span.token
                }
            };
            if !reported.contains(&subject) {
                reported.push(subject);
                self.copy_fault(fault);
            }
        }
    }

    fn copy_fault(&mut self, fault: &CopyFault) {
        match *fault {
            CopyFault::NeverAwaited { copy } => {
                let message = "the kernel can end without waiting for this copy";
                self.linter
                    .warn(Lint::MissingBarrier, copy.span, message)
                    .help("keep the event that it returns, and pass that to `wait_group_events`");
            }
            CopyFault::UsedEarly {
                copy,
                access,
                object,
                writes,
            } => {
                let verb = if writes { "writes" } else { "reads" };
                let message = format!(
                    "this {verb} `{}` while an async copy may still be using it",
                    self.name(object)
                );
                let started = self.linter.locate(copy.span);
                self.linter
                    .warn(Lint::MissingBarrier, self.parting(access, copy), message)
                    .help("call `wait_group_events` with the copy's event first")
                    .note("the copy starts here", Some(started));
            }
            CopyFault::StartedEarly {
                copy,
                access,
                object,
                space,
            } => {
                let message = format!(
                    "this copy can start while other work-items still use `{}`",
                    self.name(object)
                );
                let used = self.linter.locate(access.span);
                self.linter
                    .warn(Lint::MissingBarrier, self.parting(copy, access), message)
                    .help(format!("call `barrier({})` before the copy", fence(space)))
                    .note("they use it here", Some(used));
            }
            CopyFault::SpentEvent { used, wait } => {
                let message = "this uses an event that an earlier wait has released";
                let waited = self.linter.locate(wait.span);
                self.linter
                    .warn(Lint::MissingBarrier, self.parting(used, wait), message)
                    .help("wait once for each event; give a copy 0 to get a new one")
                    .note("the earlier wait is here", Some(waited));
            }
            CopyFault::UnsetEvent { used } => {
                self.linter
                    .warn(
                        Lint::Uninitialized,
                        used.span,
                        "this uses an event that has no value",
                    )
                    .help(
                        "wait only for events that copies return; give a copy 0 to get a new one",
                    );
            }
        }
    }
}
