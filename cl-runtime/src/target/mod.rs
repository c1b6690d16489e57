//! A device as the driver has it: what it says about itself, and its context.

pub mod discover;
pub mod info;
pub mod limits;
pub mod pinned;
pub mod staging;
pub mod statistics;

use crate::Result;
use crate::driver::{Context, Memory, Queue};
use cl3::memory::{CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use info::DeviceInfo;
use once_cell::sync::OnceCell;
use pinned::PinnedBlock;
use statistics::Statistics;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// The context comes last, so that it is released last.
pub struct Target {
    pub info: DeviceInfo,
    pub statistics: Statistics,
    /// Whether its commands work on the host's memory itself, once that has been tried.
    pub works_in_place: OnceCell<bool>,
    /// The vendor's macros that its compiler has reported, by the text and the options that asked.
    pub vendor_answers: Mutex<BTreeMap<(String, String), Vec<String>>>,
    service: OnceCell<Arc<Queue>>,
    pub context: Context,
}

impl Target {
    pub fn new(info: DeviceInfo, context: Context) -> Self {
        Self {
            info,
            statistics: Statistics::default(),
            works_in_place: OnceCell::new(),
            vendor_answers: Mutex::default(),
            service: OnceCell::new(),
            context,
        }
    }

    pub fn queue(&self, properties: u64) -> Result<Queue> {
        self.context.queue(self.info.id, properties)
    }

    /// A queue that runs no kernel, so that waiting for it never waits for the user's work.
    pub fn service_queue(&self) -> Result<&Arc<Queue>> {
        self.service.get_or_try_init(|| self.queue(0).map(Arc::new))
    }

    /// The flags for a buffer or an image.
    pub fn memory_flags(&self) -> u64 {
        // Otherwise PoCL allocates at the first use, and aborts if it cannot.
        if self.info.is_pocl_on_cpu() {
            CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR
        } else {
            CL_MEM_READ_WRITE
        }
    }

    pub fn buffer(&self, bytes: usize) -> Result<Memory> {
        self.context.buffer(self.memory_flags(), bytes)
    }

    /// Whether it has [`Self::pinned_for_kernels`].
    pub fn kernels_reach_pinned(&self) -> bool {
        self.info.profile.has("cl_nv_create_buffer")
    }

    /// Pinned memory that kernels use over the bus, even while it is mapped.
    pub fn pinned_for_kernels(&self, bytes: usize) -> Result<PinnedBlock> {
        let memory = self.context.nvidia_host_buffer(self.info.id, bytes)?;
        PinnedBlock::map(memory, bytes, self.service_queue()?)
    }

    pub fn pinned(&self, bytes: usize) -> Result<PinnedBlock> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        let memory = self.context.buffer(flags, bytes)?;
        PinnedBlock::map(memory, bytes, self.service_queue()?)
    }
}
