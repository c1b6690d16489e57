//! Repeating a pattern over a buffer.

use super::context::Context;
use super::event::EventObject;
use super::memory::Memory;
use super::queue::Queue;
use crate::Result;
use cl3::memory::CL_MEM_READ_WRITE;
use std::ops::Range;
use std::ptr::null;

/// A fill that reaches so far into a buffer can make NVIDIA's driver lose the device.
const FAR_BYTES: usize = 1 << 31;
/// A multiple of every pattern's size.
const SEED_BYTES: usize = 1 << 20;

impl Queue {
    /// Repeats a pattern of 1, 2, 4 ... 128 bytes over a range.
    pub fn fill<T: Copy>(&self, memory: &Memory, bytes: Range<usize>, pattern: &T) -> Result<()> {
        self.fill_timed(memory, bytes, pattern, false).map(drop)
    }

    /// If it wants events, it gets one for each command that writes `memory`.
    pub fn fill_timed<T: Copy>(
        &self,
        memory: &Memory,
        bytes: Range<usize>,
        pattern: &T,
        wants_events: bool,
    ) -> Result<Vec<EventObject>> {
        if bytes.end >= FAR_BYTES {
            return self.fill_by_copies(memory, bytes, pattern, wants_events);
        }
        // SAFETY: the handles are live. The driver checks the range, and copies the pattern at once.
        let enqueue = |event| unsafe {
            call!(clEnqueueFillBuffer(
                self.raw(),
                memory.raw(),
                std::ptr::from_ref(pattern).cast(),
                size_of::<T>(),
                bytes.start,
                bytes.len(),
                0,
                null(),
                event
            ))
        };
        // SAFETY: the call hands over an event.
        unsafe { EventObject::if_wanted(wants_events, enqueue) }.map(Vec::from_iter)
    }

    /// Copies a small filled buffer to the start of the range, and doubles that until it is full.
    #[cold]
    fn fill_by_copies<T: Copy>(
        &self,
        memory: &Memory,
        bytes: Range<usize>,
        pattern: &T,
        wants_events: bool,
    ) -> Result<Vec<EventObject>> {
        let seed_bytes = bytes.len().min(SEED_BYTES);
        let seed = Context::of(self)?.buffer(CL_MEM_READ_WRITE, seed_bytes)?;
        self.fill(&seed, 0..seed_bytes, pattern)?;
        let mut filled = bytes.start..bytes.start + seed_bytes;
        let mut events =
            Vec::from_iter(self.copy(&seed, 0, memory, filled.clone(), wants_events)?);

        while filled.end < bytes.end {
            let next = filled.end..bytes.end.min(filled.end + filled.len());
            events.extend(self.copy(memory, filled.start, memory, next.clone(), wants_events)?);
            filled.end = next.end;
        }
        Ok(events)
    }
}
