//! The shadow memory of one sanitized launch.

use super::call::Call;
use crate::faults::journal::Use;
use crate::memory::allocation::Allocation;
use crate::program::sanitized::Sanitizable;
use crate::schedule::storage::Operand;
use crate::{Error, Result};
use cl_check::{SanitizedLaunch, ShadowLayout};
use std::sync::Arc;

/// For the group's votes, and for what a driver adds between a kernel's local objects.
const SPARE_LOCAL_BYTES: u64 = 2048;

pub struct Shadow {
    pub layout: ShadowLayout,
    pub allocation: Arc<Allocation>,
}

pub fn layout(call: &Call, kernel: &Sanitizable, group: [usize; 3]) -> Result<ShadowLayout> {
    let used = call.local_bytes(call.plan.requirements.local_bytes);
    let free = call.device.info().local_bytes.saturating_sub(used);
    let memory = |position| {
        let mut buffers = call.buffers();
        let buffer = buffers.find(|&(other, _)| other == position);
        buffer.map_or(0, |(_, region)| region.allocation.block().id)
    };
    let launch = SanitizedLaunch {
        input: &|input| call.input(input, group),
        memory: &memory,
        dimensions: call.grid.size.dimensions,
        local_room: free.saturating_sub(SPARE_LOCAL_BYTES),
    };
    let layout = kernel.shadow.layout(&launch);
    layout.map_err(|reason| call.plan.refusal(reason))
}

impl Shadow {
    pub fn new(call: &Call, layout: ShadowLayout) -> Result<Self> {
        let info = call.device.info();
        let bytes = layout.bytes;
        let allocation = match usize::try_from(bytes) {
            Ok(bytes) if bytes as u64 <= info.max_allocation => {
                Allocation::zeroed::<u8>(call.device, bytes)
            }
            _ => Err(Error::OutOfMemory(format!(
                "{} allows at most {} bytes in one buffer",
                info.name, info.max_allocation
            ))),
        };
        match allocation {
            Ok(allocation) => Ok(Self { layout, allocation }),
            Err(Error::OutOfMemory(cause)) => Err(Error::OutOfMemory(format!(
                "the sanitizer needs {bytes} bytes of shadow memory for `{}`, but {cause}; \
                 sanitize a smaller problem, or pass slices of the buffers that it writes",
                call.plan.name
            ))),
            Err(other) => Err(other),
        }
    }

    pub fn operand(&self) -> Operand<'_> {
        self.allocation.whole(Use::Update)
    }
}
