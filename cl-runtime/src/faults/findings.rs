//! What the sanitizer found in one launch, on its way to the host.

use crate::Result;
use crate::driver::{Memory, Queue, Raw};
use cl_check::{Findings, ShadowHeader, WorkItems};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// What the findings of one sanitized copy mean.
pub struct Meanings {
    findings: Findings,
    has_given_caveat: AtomicBool,
}

impl Meanings {
    pub fn new(findings: Findings) -> Self {
        Self {
            findings,
            has_given_caveat: AtomicBool::new(false),
        }
    }
}

/// Says that the sanitizer has left something unchecked.
pub fn give_caveat(caveat: &str) {
    event!(warn, "{caveat}");
    crate::tell_user(caveat);
}

/// It leaks its header unless it is concluded, since the driver may yet write to that.
pub struct PendingFindings {
    header: Raw,
    meanings: Arc<Meanings>,
    items: WorkItems,
}

impl PendingFindings {
    /// Enqueues the read, after the launch.
    pub fn fetch(
        queue: &Queue,
        shadow: &Memory,
        meanings: Arc<Meanings>,
        items: WorkItems,
    ) -> Result<Self> {
        let header = Box::into_raw(Box::<ShadowHeader>::default());
        // SAFETY: the box has that many bytes, and is left alone until the command has ended.
        unsafe { queue.read(shadow, 0..size_of::<ShadowHeader>(), header.cast()) }?;
        Ok(Self {
            header: Raw(header.cast()),
            meanings,
            items,
        })
    }

    /// The launch's message, given that of its guards.
    ///
    /// # Safety
    /// The queue has completed the read.
    pub unsafe fn conclude(self, fault: Option<String>) -> Option<String> {
        // SAFETY: it came from a box of this type, and the caller vouches that the driver is done.
        let header = unsafe { Box::from_raw(self.header.0.cast::<ShadowHeader>()) };
        let Meanings {
            findings,
            has_given_caveat,
        } = &*self.meanings;
        if let Some(caveat) = findings.caveat(&header)
            && !has_given_caveat.swap(true, Relaxed)
        {
            give_caveat(&caveat);
        }
        // Unset memory mostly follows from a race or a skipped store, and an overrun may from a race.
        match (fault, findings.race(&header, &self.items)) {
            (Some(fault), Some(race)) => Some(format!("{fault}. Also, {race}")),
            (fault, race) => fault
                .or(race)
                .or_else(|| findings.unset(&header, &self.items)),
        }
    }
}
