//! One fault, and the handle that it is to be reported to.

use crate::{Error, Result, lock};
use std::collections::BTreeMap;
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

/// The faults of one handle's launches since its last `finish`.
#[derive(Default)]
pub struct Inbox(Mutex<Letters>);

#[derive(Default)]
struct Letters {
    /// By the order of their launches, in which two queues need not end.
    faults: BTreeMap<usize, Arc<Fault>>,
    /// The length at which to prune.
    limit: usize,
}

impl Inbox {
    pub fn add(&self, order: usize, fault: Arc<Fault>) {
        let mut letters = lock(&self.0);
        if letters.faults.len() >= letters.limit {
            letters.prune();
        }
        letters.faults.insert(order, fault);
    }

    /// Empties it, and reports the oldest fault that matters.
    pub fn take(&self) -> Result<()> {
        let letters = std::mem::take(&mut *lock(&self.0));
        match letters.faults.values().find(|fault| fault.matters()) {
            Some(fault) => Err(fault.report()),
            None => Ok(()),
        }
    }
}

impl Letters {
    /// Drops those that `take` can never report, so that a program which never calls it stays small.
    fn prune(&mut self) {
        let mut is_decided = false;
        self.faults.retain(|_, fault| {
            if is_decided {
                return false;
            }
            // With no buffer or event left to hold it, a fault stays as it is.
            let is_final = Arc::strong_count(fault) == 1;
            is_decided = is_final && fault.matters();
            is_decided || !is_final
        });
        self.limit = 2 * self.faults.len() + 1;
    }
}
