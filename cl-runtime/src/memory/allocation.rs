//! The memory that a buffer, its slices or an image refer to.

use crate::driver::Memory;
use crate::faults::journal::Use;
use crate::schedule::storage::{Block, Operand, Place, Storage};
use crate::{Device, Error, Result, lock};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Weak};

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

pub struct Allocation {
    /// Shared only by the adoptions of one buffer.
    storage: ManuallyDrop<Arc<Storage>>,
    /// False once code outside this library may hold the handle, and for images.
    is_private: AtomicBool,
    /// Later ones have greater numbers. An adoption has 0, since its memory is of any age.
    pub serial: u64,
    /// The parts of it that a tuner will put back, at a time when no borrow says that it may.
    pub copies: AtomicUsize,
    pub device: Device,
}

impl Allocation {
    fn new(device: &Device, storage: Arc<Storage>, is_private: bool, serial: u64) -> Arc<Self> {
        Arc::new(Self {
            storage: ManuallyDrop::new(storage),
            is_private: AtomicBool::new(is_private),
            serial,
            copies: AtomicUsize::new(0),
            device: device.clone(),
        })
    }

    /// Above the number of every allocation so far, and below that of every later one.
    pub fn next_serial() -> u64 {
        NEXT_SERIAL.fetch_add(1, Relaxed)
    }

    /// Memory that reads as zeros.
    pub fn zeroed<T>(device: &Device, len: usize) -> Result<Arc<Self>> {
        Self::zeroed_in::<T>(device, len, Place::Device)
    }

    pub fn zeroed_in<T>(device: &Device, len: usize, place: Place) -> Result<Arc<Self>> {
        let bytes = checked_bytes::<T>(device, len)?;
        let shared = device.shared();
        let own = device.stream().main.id.pair();
        let pooled = lock(&shared.pool).take(bytes, place, own, &shared.schedule);
        let storage = Storage::new(pooled.map_or_else(|| new_block(device, bytes, place), Ok)?);
        storage.awaits_zeroing.store(bytes > 0, Relaxed);
        Ok(Self::new(
            device,
            Arc::new(storage),
            true,
            Self::next_serial(),
        ))
    }

    pub fn image(device: &Device, memory: Memory, bytes: usize) -> Arc<Self> {
        let storage = Storage::new(Block::new(memory, bytes));
        Self::new(device, Arc::new(storage), false, Self::next_serial())
    }

    /// A buffer that someone else has too.
    pub fn adopted(device: &Device, memory: Memory) -> Result<Arc<Self>> {
        let bytes = memory.bytes()?;
        let family = memory.root_address()?;
        let address = memory.raw().addr();

        let mut exported = lock(&device.shared().exported);
        let known = exported.get(&address).and_then(Weak::upgrade);
        let storage = known.unwrap_or_else(|| {
            let mut block = Block::new(memory, bytes);
            block.family = family;
            lock(&device.shared().schedule).note_arrival(&block);
            Arc::new(Storage::new(block))
        });
        exported.insert(address, Arc::downgrade(&storage));
        Ok(Self::new(device, storage, false, 0))
    }

    /// The memory's handle, which someone else may keep.
    pub fn export(&self) -> *mut std::ffi::c_void {
        let raw = self.block().memory.raw();
        self.is_private.store(false, Relaxed);
        lock(&self.device.shared().exported).insert(raw.addr(), Arc::downgrade(&self.storage));
        raw
    }

    pub fn is_private(&self) -> bool {
        self.is_private.load(Relaxed)
    }

    #[inline]
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    #[inline]
    pub fn block(&self) -> &Block {
        &self.storage.block
    }

    pub fn whole(&self, usage: Use) -> Operand<'_> {
        Operand {
            storage: self.storage(),
            bytes: 0..self.block().bytes,
            usage,
        }
    }

    /// Hands a mapping back to the device. If that fails, the memory's next use tries again.
    pub fn unmap(&self) {
        if self.block().is_mapped() {
            let stream = self.device.stream();
            _ = stream.issue(&[self.whole(Use::Read)], |_| Ok(()));
        }
    }
}

fn new_block(device: &Device, bytes: usize, place: Place) -> Result<Block> {
    let target = device.target();
    let name = device.name();
    let block = device.stream().with_memory(|| match place {
        Place::Device => Ok(Block::new(target.buffer(bytes)?, bytes)),
        Place::Host => Block::on_host(target.pinned_for_kernels(bytes)?, bytes),
    });
    let block = block
        .map_err(|error| error.during(format_args!("{name} cannot allocate {bytes} bytes")))?;
    target.statistics.allocations.fetch_add(1, Relaxed);
    Ok(block)
}

/// The bytes of `len` elements, if the device allows that many in one allocation.
pub fn checked_bytes<T>(device: &Device, len: usize) -> Result<usize> {
    let bytes = len as u128 * size_of::<T>() as u128;
    let limit = device.info().max_allocation.min(isize::MAX as u64);
    if bytes > limit.into() {
        return Err(Error::OutOfMemory(format!(
            "cannot allocate {len} elements of {} ({bytes} bytes): {} allows at most {limit} bytes in one buffer",
            std::any::type_name::<T>(),
            device.name()
        )));
    }
    Ok(bytes as usize)
}

/// An empty vector with room for `len` elements.
pub fn host_vector<T>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(len).map_err(|_| {
        let ty = std::any::type_name::<T>();
        Error::OutOfMemory(format!("the host cannot allocate {len} elements of {ty}"))
    })?;
    Ok(vector)
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.unmap();
        let shared = self.device.shared();
        let address = self.block().memory.raw().addr();
        // While the storage lives, so that a new adoption finds the one or the other.
        if !self.is_private() && lock(&shared.exported).contains_key(&address) {
            lock(&shared.schedule).note_departure(self.block());
        }
        // SAFETY: the field is not used after this.
        let storage = unsafe { ManuallyDrop::take(&mut self.storage) };
        let Some(Storage { block, .. }) = Arc::into_inner(storage) else {
            return;
        };

        if self.is_private.load(Relaxed) {
            let evicted = lock(&shared.pool).put(block);
            for block in evicted {
                shared.release(block);
            }
            return;
        }
        let mut exported = lock(&shared.exported);
        // Another thread may just have adopted it anew.
        if exported.get(&address).map(Weak::strong_count) == Some(0) {
            exported.remove(&address);
        }
        drop(exported);
        shared.release(block);
    }
}
