//! What all handles to one device have in common.

use crate::driver::{Context, SamplerObject};
use crate::lock;
use crate::profile::Profiles;
use crate::program::builds::Builds;
use crate::schedule::Schedule;
use crate::schedule::pool::Pool;
use crate::schedule::storage::{Block, Storage};
use crate::target::Target;
use crate::target::info::DeviceInfo;
use crate::target::staging::Staging;
use once_cell::sync::OnceCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, Weak};

/// The target comes last, so that the context is released last.
pub struct Shared {
    pub schedule: Mutex<Schedule>,
    pub profiles: Profiles,
    pub builds: Builds,
    pub pool: Mutex<Pool>,
    /// Queued work may still hold memory that has been released.
    has_released: AtomicBool,
    /// The buffers that opencl3 has too, by their handles. Adopting one again finds its order and marks.
    pub exported: Mutex<BTreeMap<usize, Weak<Storage>>>,
    /// One of each kind, by addressing and traits. They last as long as the device, since PoCL frees
    /// a released sampler even while a queued launch needs it.
    pub samplers: [[OnceCell<SamplerObject>; 4]; 4],
    pub staging: Staging,
    pub target: Target,
}

impl Shared {
    pub fn new(info: DeviceInfo, context: Context) -> Self {
        Self {
            schedule: Mutex::default(),
            profiles: Profiles::new(&info.name),
            builds: Builds::default(),
            pool: Mutex::new(Pool::new(&info)),
            has_released: AtomicBool::new(false),
            exported: Mutex::default(),
            samplers: Default::default(),
            staging: Staging::default(),
            target: Target::new(info, context),
        }
    }

    /// Gives a block back to the driver, which frees it once the queued work is done with it.
    pub fn release(&self, block: Block) {
        let users = lock(&block.history).users;
        lock(&self.schedule).charge(users, block.bytes);
        self.has_released.store(true, Relaxed);
    }

    /// Empties the pool. Says whether more memory may be free once the queued work has ended.
    pub fn reclaim(&self) -> bool {
        let blocks = lock(&self.pool).clear();
        self.has_released.swap(false, Relaxed) || !blocks.is_empty()
    }
}
