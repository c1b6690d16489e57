//! The guarded launches of one queue, from their enqueue until their outcomes are known.
//!
//! Each has a number, and a record of its own. So no number of faults can overflow the log.

use super::fault::{Fault, Inbox, Outcome};
use super::findings::PendingFindings;
use super::page::Page;
use crate::driver::{Memory, Queue};
use crate::target::Target;
use crate::{Error, Result};
use cl_check::{FaultLog, Faults};
use std::collections::VecDeque;
use std::sync::Arc;

const RECORDS: u64 = FaultLog::RECORDS as u64;
/// The board holds only the low half of a number, so it is reset this often.
const BOARD_LIFE: u64 = 1 << 31;

/// A count of a log's launches.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Position(u64);

pub struct GuardedLaunch {
    /// Its place among the device's guarded launches.
    pub order: usize,
    /// `None` if it is sanitized, but has no guard.
    pub faults: Option<Arc<Faults>>,
    pub findings: Option<PendingFindings>,
    pub dimensions: usize,
    pub outcome: Arc<Outcome>,
    pub inbox: Arc<Inbox>,
}

/// The hidden arguments of a guarded launch.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub board: &'a Memory,
    pub records: &'a Memory,
    /// Never the same for two pairs of those, unlike their addresses.
    pub identity: u64,
    pub number: u64,
}

#[derive(Default)]
pub struct Log {
    board: Option<Memory>,
    /// Those whose outcomes are unknown, oldest first.
    launches: VecDeque<GuardedLaunch>,
    /// The number of the first of them.
    known: u64,
    /// The records before this are on their way to the host.
    fetched: u64,
    /// From the page of `known` on. Those that are done with go to the back: on NVIDIA, releasing
    /// a buffer waits for the whole device.
    pages: VecDeque<Page>,
}

impl Log {
    pub fn end(&self) -> Position {
        Position(self.known + self.launches.len() as u64)
    }

    pub fn known(&self) -> Position {
        Position(self.known)
    }

    fn page_index(&self, number: u64) -> usize {
        (number / RECORDS - self.known / RECORDS) as usize
    }

    /// What the next launch needs. It counts only once it is passed to [`Self::push`].
    pub fn entry(&mut self, target: &Target, queue: &Queue) -> Result<Entry<'_>> {
        let Position(number) = self.end();
        let page = self.page_index(number);
        if page == self.pages.len() {
            self.pages.push_back(Page::new(target, queue)?);
        }
        let board = match &mut self.board {
            Some(board) => board,
            none => none.insert(target.buffer(FaultLog::BOARD_BYTES)?),
        };
        if number.is_multiple_of(BOARD_LIFE) {
            let no_coming_launch = (number as u32).wrapping_sub(1);
            queue.fill(board, 0..FaultLog::BOARD_BYTES, &0u32)?;
            queue.fill(board, 0..8, &no_coming_launch)?;
        }
        Ok(Entry {
            board,
            records: self.pages[page].memory(),
            identity: self.pages[page].id,
            number,
        })
    }

    pub fn push(&mut self, launch: GuardedLaunch) {
        self.launches.push_back(launch);
    }

    /// Brings all records to the host by the time that the queue's next command starts. Says whether
    /// that takes a command.
    pub fn fetch(&mut self, queue: &Queue) -> Result<bool> {
        let Position(end) = self.end();
        let mut took_a_command = false;
        while self.fetched < end {
            let first = self.fetched % RECORDS;
            let count = (end - self.fetched).min(RECORDS - first);
            let page = &self.pages[self.page_index(self.fetched)];
            took_a_command |= page.fetch(queue, first as usize..(first + count) as usize)?;
            self.fetched += count;
        }
        Ok(took_a_command)
    }

    /// Learns the outcomes of the launches before a position.
    ///
    /// # Safety
    /// They were fetched, and the queue has since completed all that it had then.
    pub unsafe fn land(&mut self, Position(end): Position) {
        while self.known < end
            && let Some(mut launch) = self.launches.pop_front()
        {
            // SAFETY: the caller vouches that this launch and its fetch have ended.
            let record = unsafe { self.pages[0].record(self.known) };
            let guarded = record.zip(launch.faults.as_ref());
            let fault =
                guarded.and_then(|(record, faults)| faults.describe(&record, launch.dimensions));
            let message = match launch.findings.take() {
                // SAFETY: the read was enqueued with the launch, before the fetch.
                Some(findings) => unsafe { findings.conclude(fault) },
                None => fault,
            };
            launch.conclude(message);

            self.known += 1;
            if self.known.is_multiple_of(RECORDS) {
                self.pages.rotate_left(1);
            }
        }
    }

    /// Gives up on a queue that cannot be waited for.
    pub fn abandon(&mut self, error: &Error) {
        if !self.launches.is_empty() {
            // The driver may yet write to them.
            std::mem::forget(std::mem::take(&mut self.pages));
        }
        for launch in self.launches.drain(..) {
            launch.conclude(Some(format!("a launch may not have ended well: {error}")));
        }
    }
}

impl GuardedLaunch {
    fn conclude(self, message: Option<String>) {
        let fault = message.map(|message| {
            event!(warn, "{message}");
            Fault::new(message)
        });
        if let Some(fault) = &fault {
            self.inbox.add(self.order, fault.clone());
        }
        _ = self.outcome.set(fault);
    }
}
