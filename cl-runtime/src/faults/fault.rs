//! One fault, and the handle that it is to be reported to.

use crate::{Error, Result, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

pub struct Fault {
    message: String,
    was_reported: AtomicBool,
    /// The ranges of memory that it spoils.
    marks: AtomicUsize,
}

impl Fault {
    pub fn new(message: String) -> Arc<Self> {
        Arc::new(Self {
            message,
            was_reported: AtomicBool::new(false),
            marks: AtomicUsize::new(0),
        })
    }

    pub fn report(&self) -> Error {
        self.was_reported.store(true, Relaxed);
        Error::Fault(self.message.clone())
    }

    /// Whether it is still news, or still spoils something.
    fn matters(&self) -> bool {
        !self.was_reported.load(Relaxed) || self.marks.load(Relaxed) > 0
    }
}

/// A fault's hold on one range of memory.
pub struct Mark(Arc<Fault>);

impl Mark {
    pub fn new(fault: &Arc<Fault>) -> Self {
        fault.marks.fetch_add(1, Relaxed);
        Self(fault.clone())
    }

    pub fn fault(&self) -> &Arc<Fault> {
        &self.0
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        self.0.marks.fetch_sub(1, Relaxed);
    }
}

/// Whether an operation went wrong by itself. It is empty until that is known.
pub type Outcome = OnceLock<Option<Arc<Fault>>>;

/// The faults of one handle's launches since its last `finish`, oldest first.
#[derive(Default)]
pub struct Inbox(Mutex<Vec<Arc<Fault>>>);

impl Inbox {
    pub fn add(&self, fault: Arc<Fault>) {
        let mut faults = lock(&self.0);
        if faults.len() == faults.capacity() {
            prune(&mut faults);
            let kept = faults.len();
            faults.reserve(kept);
        }
        faults.push(fault);
    }

    /// Empties it, and reports the oldest fault that matters.
    pub fn take(&self) -> Result<()> {
        let faults = std::mem::take(&mut *lock(&self.0));
        match faults.iter().find(|fault| fault.matters()) {
            Some(fault) => Err(fault.report()),
            None => Ok(()),
        }
    }
}

/// Drops those that `take` can never report, so that a program which never calls it stays small.
fn prune(faults: &mut Vec<Arc<Fault>>) {
    // With no buffer or event left to hold it, a fault stays as it is.
    let is_final = |fault: &Arc<Fault>| Arc::strong_count(fault) == 1;
    faults.retain(|fault| !is_final(fault) || fault.matters());
    let first_certain = faults
        .iter()
        .position(|fault| is_final(fault) && fault.matters());
    if let Some(first) = first_certain {
        faults.truncate(first + 1);
    }
}
