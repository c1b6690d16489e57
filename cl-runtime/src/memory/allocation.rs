//! One block of device memory, which buffers, slices and images refer to.

use crate::device::faults::Marks;
use crate::driver::{Memory, Queue};
use crate::{Device, Error, Result, lock};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The queues that later operations must follow, one bit each. The schedule's lock guards changes.
#[derive(Default)]
pub struct Order {
    /// Those that have used it since the last write, that write's included.
    pub users: AtomicU64,
    pub writer: AtomicU64,
}

/// What outlives a buffer in the pool.
pub struct Block {
    pub memory: Memory,
    pub bytes: usize,
    /// Never given to another block, unlike the handle's address.
    pub id: u64,
    pub order: Order,
}

impl Block {
    pub fn new(memory: Memory, bytes: usize) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            memory,
            bytes,
            id: NEXT_ID.fetch_add(1, Relaxed),
            order: Order::default(),
        }
    }
}

pub struct Allocation {
    block: ManuallyDrop<Block>,
    /// It must read as zeros, but is only filled if its first use does not overwrite it.
    pub awaits_zeroing: AtomicBool,
    /// False once code outside this library may hold the handle.
    pub can_be_reused: AtomicBool,
    pub marks: Arc<Marks>,
    pub device: Device,
}

impl std::ops::Deref for Allocation {
    type Target = Block;

    #[inline]
    fn deref(&self) -> &Block {
        &self.block
    }
}

impl Allocation {
    /// Memory that reads as zeros.
    pub fn zeroed<T>(device: &Device, len: usize) -> Result<Arc<Self>> {
        let (shared, bytes) = (&device.0.shared, checked_bytes::<T>(device, len)?);
        let pooled = lock(&shared.pool).take(bytes);
        let block = match pooled {
            Some(block) => block,
            None => {
                let memory = device
                    .with_memory(|| shared.context.buffer(cl3::memory::CL_MEM_READ_WRITE, bytes));
                shared.statistics.allocations.fetch_add(1, Relaxed);
                Block::new(
                    memory.map_err(|error| {
                        Error::OutOfMemory(format!(
                            "{} cannot allocate {bytes} bytes: {error}",
                            device.name()
                        ))
                    })?,
                    bytes,
                )
            }
        };
        let allocation = Self::foreign(device, block);
        allocation.awaits_zeroing.store(bytes > 0, Relaxed);
        allocation.can_be_reused.store(true, Relaxed);
        Ok(allocation)
    }

    /// Memory that is used as it is, and never pooled.
    pub fn foreign(device: &Device, block: Block) -> Arc<Self> {
        Arc::new(Self {
            block: ManuallyDrop::new(block),
            awaits_zeroing: false.into(),
            can_be_reused: false.into(),
            marks: Arc::default(),
            device: device.clone(),
        })
    }

    pub fn zero(&self, queue: &Queue) -> Result<()> {
        // Wider patterns fill faster on CPU drivers.
        match self.bytes % 16 {
            0 => queue.fill(&self.memory, &[0u64; 2], 0..self.bytes),
            4 | 8 | 12 => queue.fill(&self.memory, &0u32, 0..self.bytes),
            _ => queue.fill(&self.memory, &0u8, 0..self.bytes),
        }?;
        self.awaits_zeroing.store(false, Relaxed);
        Ok(())
    }
}

/// The bytes of `len` elements, if the device allows that many in one allocation.
pub fn checked_bytes<T>(device: &Device, len: usize) -> Result<usize> {
    let (bytes, limit) = (
        len as u128 * size_of::<T>() as u128,
        device.info().max_allocation.min(isize::MAX as u64),
    );
    if bytes > limit.into() {
        let (name, ty) = (device.name(), std::any::type_name::<T>());
        return Err(Error::OutOfMemory(format!(
            "cannot allocate {len} elements of {ty} ({bytes} bytes): {name} allows at most {limit} bytes in one buffer"
        )));
    }
    Ok(bytes as usize)
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the block is not used after this.
        let block = unsafe { ManuallyDrop::take(&mut self.block) };
        if self.can_be_reused.load(Relaxed) {
            lock(&self.device.0.shared.pool).put(block);
        }
    }
}
