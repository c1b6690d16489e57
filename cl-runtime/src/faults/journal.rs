//! The operations whose effect on the marks is not known yet.
//!
//! An operation is replayed once its own outcome is known, and every earlier one that it conflicts with
//! has been. Those conflicts are the ones that order the queues, so whoever has waited for some memory
//! has also waited for all that its marks depend on, and for nothing else.

use super::fault::{Fault, Outcome};
use super::marks::Marks;
use crate::lock;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    /// May read and write any of it.
    Update,
    /// Writes every byte, and reads none.
    Overwrite,
}

/// What the journal knows of one piece of memory.
#[derive(Default)]
pub struct Ledger {
    /// It has marks, or writes that have not been replayed.
    is_suspect: AtomicBool,
    account: Mutex<Account>,
}

#[derive(Default)]
struct Account {
    marks: Marks,
    recorded_writes: u64,
    replayed_writes: u64,
    /// The last replay that left behind an operation which uses it, and one which writes it.
    used_in: u64,
    written_in: u64,
}

/// Stands for the writes to some memory up to one moment.
#[derive(Clone, Copy)]
pub struct Ticket(u64);

impl Ledger {
    #[inline]
    pub fn is_suspect(&self) -> bool {
        self.is_suspect.load(Relaxed)
    }

    pub fn ticket(&self) -> Ticket {
        Ticket(lock(&self.account).recorded_writes)
    }

    pub fn is_settled(&self, ticket: Ticket) -> bool {
        lock(&self.account).replayed_writes >= ticket.0
    }

    pub fn fault(&self, bytes: &Range<usize>) -> Option<Arc<Fault>> {
        lock(&self.account).marks.find(bytes)
    }

    pub fn spoiled(&self, bytes: &Range<usize>) -> Vec<Range<usize>> {
        lock(&self.account).marks.within(bytes)
    }
}

/// What an operation does with some bytes.
pub struct Touch {
    pub ledger: Arc<Ledger>,
    pub bytes: Range<usize>,
    pub usage: Use,
}

struct Operation {
    /// `None` if it cannot go wrong by itself.
    outcome: Option<Arc<Outcome>>,
    touches: Vec<Touch>,
}

#[derive(Default)]
pub struct Journal {
    operations: Vec<Operation>,
    replays: u64,
}

impl Journal {
    pub fn len(&self) -> usize {
        self.operations.len()
    }

    pub fn record(&mut self, outcome: Option<Arc<Outcome>>, touches: Vec<Touch>) {
        for touch in touches.iter().filter(|touch| touch.usage != Use::Read) {
            lock(&touch.ledger.account).recorded_writes += 1;
            touch.ledger.is_suspect.store(true, Relaxed);
        }
        self.operations.push(Operation { outcome, touches });
    }

    /// Replays all that can be.
    pub fn replay(&mut self) {
        self.replays += 1;
        self.operations.retain(|operation| {
            let must_wait = operation.must_wait(self.replays);
            if must_wait {
                operation.hold_up_others(self.replays);
            } else {
                operation.apply();
            }
            must_wait
        });
    }
}

impl Operation {
    fn must_wait(&self, replay: u64) -> bool {
        let is_unknown = |outcome: &Arc<Outcome>| outcome.get().is_none();
        let is_held_up = |touch: &Touch| {
            let account = lock(&touch.ledger.account);
            match touch.usage {
                Use::Read => account.written_in == replay,
                Use::Update | Use::Overwrite => account.used_in == replay,
            }
        };
        self.outcome.as_ref().is_some_and(is_unknown) || self.touches.iter().any(is_held_up)
    }

    fn hold_up_others(&self, replay: u64) {
        for touch in &self.touches {
            let mut account = lock(&touch.ledger.account);
            account.used_in = replay;
            if touch.usage != Use::Read {
                account.written_in = replay;
            }
        }
    }

    fn apply(&self) {
        let mut inputs = self
            .touches
            .iter()
            .filter(|touch| touch.usage != Use::Overwrite);
        let inherited = inputs.find_map(|touch| touch.ledger.fault(&touch.bytes));
        // A fault that follows from an earlier one is reported as the earlier.
        let fault = inherited.or_else(|| self.outcome.as_ref()?.get()?.clone());

        for touch in self.touches.iter().filter(|touch| touch.usage != Use::Read) {
            let mut account = lock(&touch.ledger.account);
            account.marks.set(&touch.bytes, fault.as_ref());
            account.replayed_writes += 1;
            let is_behind = account.replayed_writes < account.recorded_writes;
            let is_suspect = is_behind || !account.marks.is_empty();
            touch.ledger.is_suspect.store(is_suspect, Relaxed);
        }
    }
}
