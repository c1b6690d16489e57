//! Moves bytes between ordinary host memory and a buffer, through pinned memory where that is faster.
//!
//! A discrete GPU's driver does the same, but slowly: on one thread for a large transfer, and with a
//! second round trip for a small read.

use super::Target;
use super::pinned::PinnedBlock;
use crate::driver::{EventObject, Memory, Queue, Raw};
use crate::{Error, Result, lock};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

const CHUNK_BYTES: usize = 4 << 20;
const MAX_THREADS: usize = 4;
/// Below this, starting the threads costs more than it saves.
const LARGE_BYTES: usize = 16 << 20;
const SMALL_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToDevice,
    ToHost,
}

/// The two ends of a transfer.
pub struct Transfer<'a> {
    pub memory: &'a Memory,
    pub bytes: Range<usize>,
    pub host: Raw,
    pub direction: Direction,
}

#[derive(Default)]
pub struct Staging {
    /// Two chunks for each thread of a large transfer, made on first use.
    large: Mutex<Vec<PinnedBlock>>,
    /// As many as there have been small reads at once.
    small: Mutex<Vec<PinnedBlock>>,
    /// The addresses of the user's pinned memory, which needs no staging.
    pub pinned: Mutex<Vec<Range<usize>>>,
}

pub struct Crew<'a>(MutexGuard<'a, Vec<PinnedBlock>>);

impl Staging {
    fn is_useful(&self, target: &Target, transfer: &Transfer) -> bool {
        let holds_it = |pinned: &Range<usize>| pinned.contains(&transfer.host.0.addr());
        target.info.is_discrete_gpu() && !lock(&self.pinned).iter().any(holds_it)
    }

    /// The memory for a large transfer, if it would gain from that and no other is using it.
    pub fn crew(&self, target: &Target, transfer: &Transfer) -> Option<Crew<'_>> {
        if transfer.bytes.len() < LARGE_BYTES || !self.is_useful(target, transfer) {
            return None;
        }
        let mut blocks = self.large.try_lock().ok()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        while cores > 1 && blocks.len() < cores.min(MAX_THREADS) {
            blocks.push(target.pinned(2 * CHUNK_BYTES).ok()?);
        }
        (cores > 1).then_some(Crew(blocks))
    }

    /// Reads, and waits.
    ///
    /// # Safety
    /// The host's end can be written for that many bytes, and nothing else touches it.
    pub unsafe fn read(&self, target: &Target, queue: &Queue, transfer: &Transfer) -> Result<()> {
        if let Some(crew) = self.crew(target, transfer) {
            // SAFETY: the caller vouches for the host's end.
            return unsafe { crew.run(queue, transfer) };
        }
        let Transfer { memory, bytes, .. } = transfer;
        let host = transfer.host.0.cast::<u8>();
        let Some(block) = self.small_block(target, transfer) else {
            // SAFETY: the caller vouches for `host`, and the wait ends the driver's use of it.
            return queue.outlast(&unsafe { queue.read(memory, bytes.clone(), host) }?);
        };

        // SAFETY: the block is large enough and ours alone, and the wait ends the driver's use of it.
        queue.outlast(&unsafe { queue.read(memory, bytes.clone(), block.start()) }?)?;
        // SAFETY: the device has filled that much of the block, and the caller vouches for `host`.
        unsafe { host.copy_from_nonoverlapping(block.start(), bytes.len()) };
        lock(&self.small).push(block);
        Ok(())
    }

    fn small_block(&self, target: &Target, transfer: &Transfer) -> Option<PinnedBlock> {
        if transfer.bytes.len() > SMALL_BYTES || !self.is_useful(target, transfer) {
            return None;
        }
        let kept = lock(&self.small).pop();
        kept.or_else(|| target.pinned(SMALL_BYTES).ok())
    }
}

impl Crew<'_> {
    /// Moves all the bytes, and waits.
    ///
    /// # Safety
    /// The host's end is valid for that many bytes in the transfer's direction.
    pub unsafe fn run(&self, queue: &Queue, transfer: &Transfer) -> Result<()> {
        let blocks: &[PinnedBlock] = &self.0;
        let work = |index: usize| {
            let mut worker = Worker {
                queue,
                transfer,
                pinned: &blocks[index],
                in_flight: [None, None],
            };
            // SAFETY: the caller vouches for the host's end. Each thread has chunks and a block of its own.
            unsafe { worker.run(index * CHUNK_BYTES, blocks.len() * CHUNK_BYTES) }
        };
        std::thread::scope(|scope| {
            let mut result = Ok(());
            let mut threads = Vec::new();
            for index in 1..blocks.len() {
                match std::thread::Builder::new().spawn_scoped(scope, move || work(index)) {
                    Ok(thread) => threads.push(thread),
                    Err(_) => result = result.and(work(index)),
                }
            }
            result = result.and(work(0));
            for thread in threads {
                let lost = |_| Err(Error::driver("a staged copy", -5));
                result = result.and(thread.join().unwrap_or_else(lost));
            }
            result
        })
    }
}

/// It copies into or out of one half of its block while the device moves the other.
struct Worker<'a> {
    queue: &'a Queue,
    transfer: &'a Transfer<'a>,
    pinned: &'a PinnedBlock,
    in_flight: [Option<InFlight>; 2],
}

struct InFlight {
    event: EventObject,
    /// Counted from the start of the transfer.
    chunk: Range<usize>,
}

impl Worker<'_> {
    /// Moves the chunks at `first`, and every `step` bytes from there.
    ///
    /// # Safety
    /// As for [`Crew::run`], and no other thread has these chunks.
    unsafe fn run(&mut self, first: usize, step: usize) -> Result<()> {
        let total = self.transfer.bytes.len();
        let mut result = Ok(());
        for (turn, start) in (first..total).step_by(step).enumerate() {
            let chunk = start..total.min(start + CHUNK_BYTES);
            // SAFETY: the chunk lies in the transfer, and `land` frees the half first.
            result = unsafe {
                self.land(turn % 2)
                    .and_then(|()| self.send(turn % 2, chunk))
            };
            if result.is_err() {
                break;
            }
        }
        // SAFETY: the caller vouches for the host's end.
        unsafe { result.and(self.land(0)).and(self.land(1)) }
    }

    fn half(&self, half: usize) -> *mut u8 {
        self.pinned.start().wrapping_add(half * CHUNK_BYTES)
    }

    fn host(&self, chunk: &Range<usize>) -> *mut u8 {
        self.transfer.host.0.cast::<u8>().wrapping_add(chunk.start)
    }

    /// # Safety
    /// As for [`Self::run`]. The chunk is one of its own, and the half is not in flight.
    unsafe fn send(&mut self, half: usize, chunk: Range<usize>) -> Result<()> {
        let Transfer { memory, bytes, .. } = self.transfer;
        let bytes = bytes.start + chunk.start..bytes.start + chunk.end;
        let pinned = self.half(half);
        // SAFETY: the half has room for a chunk, and is left alone until `land` has waited for it.
        let event = unsafe {
            if self.transfer.direction == Direction::ToDevice {
                pinned.copy_from_nonoverlapping(self.host(&chunk), chunk.len());
                self.queue.write(memory, bytes, pinned)?
            } else {
                self.queue.read(memory, bytes, pinned)?
            }
        };
        self.in_flight[half] = Some(InFlight { event, chunk });
        self.queue.flush()
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn land(&mut self, half: usize) -> Result<()> {
        let Some(InFlight { event, chunk }) = self.in_flight[half].take() else {
            return Ok(());
        };
        self.queue.outlast(&event)?;
        if self.transfer.direction == Direction::ToHost {
            let host = self.host(&chunk);
            // SAFETY: the device has filled this half, and the chunk lies in the host's end.
            unsafe { host.copy_from_nonoverlapping(self.half(half), chunk.len()) };
        }
        Ok(())
    }
}
