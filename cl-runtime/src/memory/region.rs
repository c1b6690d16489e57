//! Some elements of a buffer, without their type.

use super::allocation::Allocation;
use super::exposure::Reader;
use super::running;
use super::saved::Write;
use crate::driver::{EventObject, Queue, Raw};
use crate::faults::journal::Use;
use crate::schedule::storage::Operand;
use crate::target::staging::{Direction, Transfer};
use crate::{DeviceType, Error, Result};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone)]
pub struct Region {
    pub allocation: Arc<Allocation>,
    pub bytes: Range<usize>,
    pub len: usize,
    /// Another view of the buffer can be used while this one is borrowed mutably.
    pub has_sibling: bool,
    /// Why the range that was asked for does not exist; the region is then empty.
    pub invalid: Option<Arc<str>>,
}

impl Region {
    pub fn whole(allocation: Arc<Allocation>, len: usize, element_bytes: usize) -> Self {
        Self {
            allocation,
            bytes: 0..len * element_bytes,
            len,
            has_sibling: false,
            invalid: None,
        }
    }

    #[inline]
    pub fn operand(&self, usage: Use) -> Operand<'_> {
        Operand {
            storage: self.allocation.storage(),
            bytes: self.bytes.clone(),
            usage,
        }
    }

    pub fn check(&self) -> Result<()> {
        match self.invalid.as_deref() {
            Some(reason) => Err(Error::InvalidArgument(reason.to_owned())),
            None => Ok(()),
        }
    }

    /// Whether a mutable borrow of it keeps everyone else from all of its buffer.
    pub fn is_exclusive(&self) -> bool {
        let is_being_tuned = self.allocation.copies.load(Relaxed) > 0;
        !self.has_sibling && self.allocation.is_private() && !is_being_tuned
    }

    /// Comes before each operation but a launch that may write it, so that a tuner can undo that.
    #[inline]
    pub fn announce_write<T: DeviceType>(&self) -> Result<()> {
        running::with(&self.allocation.device, |trial| {
            if let Some(shape) = T::__shape(&trial.shapes) {
                trial.learn(&shape);
            }
            trial.prepare(&Write {
                allocation: &self.allocation,
                bytes: self.bytes.clone(),
                pixels: None,
                layout: T::LAYOUT,
                stride: size_of::<T>(),
                label: &format!("a buffer of {}", std::any::type_name::<T>()),
            })
        })
    }

    /// Comes before each operation but a launch that reads it.
    #[inline]
    pub fn announce_read(&self, reader: Reader) -> Result<()> {
        running::announce_read(&self.allocation, reader)
    }

    /// Whether the two may have a byte in common.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let ours = self.allocation.block();
        let theirs = other.allocation.block();
        if ours.id != theirs.id {
            return ours.family == theirs.family;
        }
        self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end
    }

    fn transfer(&self, direction: Direction, host: *const u8) -> Transfer<'_> {
        Transfer {
            memory: &self.allocation.block().memory,
            bytes: self.bytes.clone(),
            host: Raw(host.cast_mut().cast()),
            direction,
        }
    }

    /// Copies the bytes to the host. Fails if a fault spoiled them.
    ///
    /// # Safety
    /// `host` has room for them, and is borrowed exclusively.
    pub unsafe fn read(&self, host: *mut u8) -> Result<()> {
        self.announce_read(Reader::Fragile)?;
        let stream = self.allocation.device.stream();
        let shared = &stream.shared;
        let operand = self.operand(Use::Read);
        if self.bytes.is_empty() {
            return stream.check(&operand);
        }
        let transfer = self.transfer(Direction::ToHost, host);
        // SAFETY: the caller vouches for `host`.
        let read = |queue: &Queue| unsafe {
            match &self.allocation.block().pinned {
                Some(pinned) => pinned.read(queue, self.bytes.clone(), host),
                None => shared.staging.read(&shared.target, queue, &transfer),
            }
        };
        stream.transfer("read", &operand, || stream.read(&operand, read))
    }

    /// Overwrites the bytes from the host.
    ///
    /// # Safety
    /// `host` has that many, and is borrowed.
    pub unsafe fn write(&self, host: *const u8) -> Result<()> {
        let stream = self.allocation.device.stream();
        // SAFETY: the caller vouches for `host`.
        let write = || unsafe { self.write_untimed(host) };
        stream.transfer("write", &self.operand(Use::Overwrite), write)
    }

    /// # Safety
    /// As for [`Self::write`].
    unsafe fn write_untimed(&self, host: *const u8) -> Result<()> {
        let stream = self.allocation.device.stream();
        let shared = &stream.shared;
        let operand = self.operand(Use::Overwrite);
        if self.bytes.is_empty() {
            return stream.issue(&[operand], |_| Ok(()));
        }
        if self.has_sibling {
            // Or another thread could still have it zeroed, after the write.
            stream.issue(&[self.operand(Use::Read)], |_| Ok(()))?;
        }

        let transfer = self.transfer(Direction::ToDevice, host);
        let Some(crew) = shared.staging.crew(&shared.target, &transfer) else {
            // SAFETY: the caller vouches for `host`, and `write` waits until the driver is done with it.
            return stream.write(&operand, |queue| unsafe {
                queue.write(transfer.memory, self.bytes.clone(), host)
            });
        };
        stream.issue(std::slice::from_ref(&operand), |_| Ok(()))?;
        // SAFETY: the caller vouches for `host`.
        let written = stream.with_memory(|| unsafe { crew.run(&stream.main.queue, &transfer) });
        written.inspect_err(|error| stream.spoil(&operand, error))
    }

    /// Overwrites the bytes from a region of the same size and device, which does not overlap it.
    pub fn copy_from(&self, source: &Self) -> Result<()> {
        source.announce_read(Reader::Robust)?;
        let operands = [source.operand(Use::Read), self.operand(Use::Overwrite)];
        let from = &source.allocation.block().memory;
        let to = &self.allocation.block().memory;
        self.issue("copy", &operands, |queue, is_timed| {
            if self.bytes.is_empty() {
                return Ok(Vec::new());
            }
            let event = queue.copy(from, source.bytes.start, to, self.bytes.clone(), is_timed)?;
            Ok(Vec::from_iter(event))
        })
    }

    /// Enqueues commands that overwrite the bytes on the device. It is told if it must give their
    /// events.
    pub fn issue(
        &self,
        name: &'static str,
        operands: &[Operand],
        enqueue: impl Fn(&Queue, bool) -> Result<Vec<EventObject>>,
    ) -> Result<()> {
        let device = &self.allocation.device;
        let stream = device.stream();
        if !stream.profiles_transfers() && !running::is_on(device) {
            return stream.issue(operands, |queue| enqueue(queue, false).map(drop));
        }
        let commands = stream.issue_timed(name, operands, |queue| enqueue(queue, true))?;
        running::with(device, |trial| {
            trial.run.add_commands(device, commands);
            Ok(())
        })
    }
}
