//! The fault records of a run of launches, and the host's view of them.
//!
//! Reading them back would add a command to every step of a solver. So where it can be done, kernels
//! write them straight to the host's memory.

use crate::Result;
use crate::driver::{Memory, Queue, Raw};
use crate::target::Target;
use crate::target::info::DeviceKind;
use crate::target::pinned::PinnedBlock;
use cl_check::FaultLog;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub type Record = [u64; FaultLog::RECORD_WORDS];

/// A number that no launch reaches, whose record is the first.
const NO_LAUNCH: u64 = 1 << 63;
const PAGE_BYTES: usize = size_of::<Records>();

/// CPU drivers use memory in place only if it is aligned like this.
#[repr(C, align(4096))]
struct Records([Record; FaultLog::RECORDS]);

/// Records that the driver may write at any time, so nothing refers to them.
struct HostRecords(Raw);

impl HostRecords {
    fn new() -> Self {
        let zeros = Records([Record::default(); FaultLog::RECORDS]);
        Self(Raw(Box::into_raw(Box::new(zeros)).cast()))
    }

    fn start(&self) -> *mut u8 {
        self.0.0.cast()
    }
}

impl Drop for HostRecords {
    fn drop(&mut self) {
        // SAFETY: it came from a box of this type.
        drop(unsafe { Box::from_raw(self.start().cast::<Records>()) });
    }
}

enum Home {
    /// In the device's memory, with a copy on the host.
    Copied { memory: Memory, copy: HostRecords },
    /// In memory that a CPU device uses in place.
    Shared { memory: Memory, host: HostRecords },
    /// In pinned memory that a GPU writes over the bus.
    Pinned(PinnedBlock),
}

/// It may be dropped only after every command that uses it has ended.
pub struct Page {
    home: Home,
    /// Never given to another page.
    pub id: u64,
}

impl Page {
    fn at(home: Home) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Relaxed);
        Self { home, id }
    }

    /// A page of zeros, for launches on `queue`.
    pub fn new(target: &Target, queue: &Queue) -> Result<Self> {
        if target.kernels_reach_pinned() {
            let block = target.pinned_for_kernels(PAGE_BYTES)?;
            // SAFETY: the block has that many bytes, and no command uses it yet.
            unsafe { block.start().write_bytes(0, PAGE_BYTES) };
            return Ok(Self::at(Home::Pinned(block)));
        }
        if Self::can_be_shared(target)? {
            return Self::shared(target);
        }
        let memory = target.buffer(PAGE_BYTES)?;
        queue.fill(&memory, 0..PAGE_BYTES, &0u64)?;
        let copy = HostRecords::new();
        Ok(Self::at(Home::Copied { memory, copy }))
    }

    /// The first call waits for a command, and a long kernel on a CPU leaves no core for that. So it
    /// should come before any launch.
    pub fn can_be_shared(target: &Target) -> Result<bool> {
        if target.info.kind != DeviceKind::Cpu || !target.info.shares_host_memory {
            return Ok(false);
        }
        let answer = target
            .works_in_place
            .get_or_try_init(|| Self::try_sharing(target));
        answer.copied()
    }

    fn shared(target: &Target) -> Result<Self> {
        let host = HostRecords::new();
        // SAFETY: the page owns both, and outlives its commands.
        let memory = unsafe { target.context.buffer_at(host.start(), PAGE_BYTES) }?;
        Ok(Self::at(Home::Shared { memory, host }))
    }

    /// False if the driver turns out to work on a copy, as it is allowed to.
    fn try_sharing(target: &Target) -> Result<bool> {
        let queue = target.service_queue()?;
        let page = Self::shared(target)?;
        queue.fill(page.memory(), 0..8, &NO_LAUNCH)?;
        if let Err(error) = queue.finish() {
            if queue.finish().is_err() {
                std::mem::forget(page);
            }
            return Err(error);
        }
        // SAFETY: the only command has ended.
        Ok(unsafe { page.record(NO_LAUNCH) }.is_some())
    }

    pub fn memory(&self) -> &Memory {
        match &self.home {
            Home::Copied { memory, .. } | Home::Shared { memory, .. } => memory,
            Home::Pinned(block) => &block.memory,
        }
    }

    /// Brings these records to the host by the time that the queue's next command starts. Says whether
    /// that takes a command.
    pub fn fetch(&self, queue: &Queue, records: Range<usize>) -> Result<bool> {
        let Home::Copied { memory, copy } = &self.home else {
            return Ok(false);
        };
        let bytes = records.start * size_of::<Record>()..records.end * size_of::<Record>();
        // SAFETY: the copy is as large as the buffer, whose range the driver checks. The page outlives
        // its commands, and `record` is not asked for these until then.
        unsafe {
            queue.read(
                memory,
                bytes.clone(),
                copy.start().wrapping_add(bytes.start),
            )
        }?;
        Ok(true)
    }

    /// The record of a launch, unless it has left it alone.
    ///
    /// # Safety
    /// No command that writes this record is under way.
    pub unsafe fn record(&self, launch: u64) -> Option<Record> {
        let start = match &self.home {
            Home::Copied { copy: host, .. } | Home::Shared { host, .. } => host.start(),
            Home::Pinned(block) => block.start(),
        };
        let index = (launch % FaultLog::RECORDS as u64) as usize;
        // SAFETY: the record lies in the page, and the caller vouches that nothing writes it.
        unsafe {
            let record = start.cast::<Record>().add(index);
            // Such memory may be slow to read, and the first word mostly settles it.
            let writer = record.cast::<u64>().read_volatile();
            (writer == launch).then(|| record.read_volatile())
        }
    }
}
