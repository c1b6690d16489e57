//! What users may ask about a device.

use crate::Result;
use crate::driver::DeviceId;
use cl3::device::*;

/// What a device has room for. Memory is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The cores or multiprocessors that run groups side by side.
    pub compute_units: usize,
    /// All of its memory.
    pub global_memory: usize,
    /// The largest buffer or image.
    pub max_allocation: usize,
    /// The local memory of one group.
    pub local_memory: usize,
    /// The largest `constant` argument.
    pub constant_memory: usize,
    /// The most work-items in a group. A kernel may allow fewer: see
    /// [`Device::kernel_limits`](crate::Device::kernel_limits).
    pub max_group_size: usize,
    /// The longest side of a group in each dimension.
    pub max_group_sides: [usize; 3],
}

/// The answers that no launch needs.
pub struct Description {
    pub vendor: String,
    pub version: String,
    pub language_version: String,
    pub driver_version: String,
    pub extensions: String,
    pub max_group_items: usize,
}

impl Description {
    pub fn query(id: DeviceId) -> Result<Self> {
        Ok(Self {
            vendor: id.get(CL_DEVICE_VENDOR)?.text(),
            version: id.get(CL_DEVICE_VERSION)?.text(),
            language_version: id.get(CL_DEVICE_OPENCL_C_VERSION)?.text(),
            driver_version: id.get(CL_DRIVER_VERSION)?.text(),
            extensions: id.get(CL_DEVICE_EXTENSIONS)?.text(),
            max_group_items: addressable(id.number(CL_DEVICE_MAX_WORK_GROUP_SIZE)?),
        })
    }
}

/// A device may have more memory than a 32-bit host can count.
pub fn addressable(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}
