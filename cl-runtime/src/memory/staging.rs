//! Moves large ordinary slices to and from a discrete GPU through pinned memory, on several threads.
//!
//! A driver does the same on one thread, and that thread's `memcpy` is what limits it.

use super::host::PinnedBlock;
use crate::driver::{EventObject, Memory, Queue, Raw};
use crate::{Device, DeviceKind, Error, Result, lock};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

const CHUNK_BYTES: usize = 4 << 20;
const MAX_THREADS: usize = 4;
/// Below this, starting the threads costs more than it saves.
const MIN_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToDevice,
    ToHost,
}

#[derive(Default)]
pub struct Staging {
    /// Two chunks for each thread, made on first use.
    lanes: Mutex<Vec<PinnedBlock>>,
    /// The addresses of the user's pinned memory, which needs no staging.
    pub pinned: Mutex<Vec<Range<usize>>>,
}

pub struct Lanes<'a>(MutexGuard<'a, Vec<PinnedBlock>>);

impl Staging {
    /// The staging memory, if this transfer would gain from it and no other is using it.
    pub fn acquire(&self, device: &Device, host: *const u8, bytes: usize) -> Option<Lanes<'_>> {
        let is_discrete = device.kind() == DeviceKind::Gpu && !device.info().shares_host_memory;
        if bytes < MIN_BYTES
            || !is_discrete
            || lock(&self.pinned)
                .iter()
                .any(|range| range.contains(&host.addr()))
        {
            return None;
        }
        let mut lanes = self.lanes.try_lock().ok()?;
        if lanes.is_empty() {
            let threads = std::thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MAX_THREADS);
            *lanes = (0..threads)
                .map(|_| PinnedBlock::new(device, 2 * CHUNK_BYTES))
                .collect::<Result<_>>()
                .ok()?;
        }
        (lanes.len() > 1).then_some(Lanes(lanes))
    }
}

impl Lanes<'_> {
    /// # Safety
    /// `host` is valid for `bytes.len()` bytes in the given direction.
    pub unsafe fn transfer(
        &self,
        queue: &Queue,
        memory: &Memory,
        bytes: Range<usize>,
        direction: Direction,
        host: *mut u8,
    ) -> Result<()> {
        let (host, threads) = (Raw(host.cast()), self.0.len());
        let run = |index: usize| {
            let starts = (index * CHUNK_BYTES..bytes.len()).step_by(threads * CHUNK_BYTES);
            let mut lane = Lane {
                queue,
                memory,
                offset: bytes.start,
                host,
                pinned: self.0[index].start,
                direction,
                in_flight: [None, None],
            };
            // SAFETY: the caller vouches for `host`, and each thread has its own chunks of it and its own pinned memory.
            unsafe { lane.run(starts.map(|start| start..bytes.len().min(start + CHUNK_BYTES))) }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (1..threads)
                .map(|index| {
                    std::thread::Builder::new()
                        .spawn_scoped(scope, move || run(index))
                        .map_err(|_| index)
                })
                .collect();
            let lost = || Err(Error::driver("a staged copy", -5));
            workers.into_iter().fold(run(0), |all, worker| {
                all.and(worker.map_or_else(run, |thread| thread.join().unwrap_or_else(|_| lost())))
            })
        })
    }
}

/// One thread's share: it copies into or out of one half of its pinned memory while the device moves the other.
struct Lane<'a> {
    queue: &'a Queue,
    memory: &'a Memory,
    offset: usize,
    host: Raw,
    pinned: Raw,
    direction: Direction,
    in_flight: [Option<(EventObject, Range<usize>)>; 2],
}

impl Lane<'_> {
    /// # Safety
    /// Each chunk lies in the host memory, and has at most `CHUNK_BYTES`.
    unsafe fn run(&mut self, chunks: impl Iterator<Item = Range<usize>>) -> Result<()> {
        // SAFETY: each half is reused only after `land` has waited for it; the caller vouches for the chunks.
        unsafe {
            let result = chunks.enumerate().try_for_each(|(turn, chunk)| {
                self.land(turn % 2)?;
                let (half, offset) = (self.half(turn % 2), self.offset + chunk.start);
                let event = if self.direction == Direction::ToDevice {
                    half.copy_from_nonoverlapping(
                        self.host.0.cast::<u8>().add(chunk.start),
                        chunk.len(),
                    );
                    self.queue.write(self.memory, offset, half, chunk.len())?
                } else {
                    self.queue.read(self.memory, offset, half, chunk.len())?
                };
                self.in_flight[turn % 2] = Some((event, chunk));
                self.queue.flush()
            });
            result.and(self.land(0)).and(self.land(1))
        }
    }

    fn half(&self, index: usize) -> *mut u8 {
        self.pinned.0.cast::<u8>().wrapping_add(index * CHUNK_BYTES)
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn land(&mut self, index: usize) -> Result<()> {
        let Some((event, chunk)) = self.in_flight[index].take() else {
            return Ok(());
        };
        event.wait()?;
        if self.direction == Direction::ToHost {
            // SAFETY: the device has filled this half, and the chunk lies in the host memory.
            unsafe {
                self.host
                    .0
                    .cast::<u8>()
                    .add(chunk.start)
                    .copy_from_nonoverlapping(self.half(index), chunk.len())
            };
        }
        Ok(())
    }
}
