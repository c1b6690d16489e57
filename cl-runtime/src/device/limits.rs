//! What a device says about itself.

use super::Device;
use crate::target::limits::{Limits, addressable};

impl Device {
    /// Its memory sizes, compute units and largest group.
    pub fn limits(&self) -> Limits {
        let info = self.info();
        Limits {
            compute_units: info.compute_units,
            global_memory: addressable(info.memory_bytes),
            max_allocation: addressable(info.max_allocation),
            local_memory: addressable(info.local_bytes),
            constant_memory: addressable(info.constant_bytes),
            max_group_size: info.description.max_group_items,
            max_group_sides: info.max_group,
        }
    }

    /// Who made it, such as `NVIDIA Corporation`.
    pub fn vendor(&self) -> &str {
        &self.info().description.vendor
    }

    /// Its version of OpenCL, such as `OpenCL 3.0 CUDA`.
    pub fn version(&self) -> &str {
        &self.info().description.version
    }

    /// The latest OpenCL C that it has in full, such as `OpenCL C 1.2`.
    pub fn language_version(&self) -> &str {
        &self.info().description.language_version
    }

    /// Its driver's version, in the vendor's own form.
    pub fn driver_version(&self) -> &str {
        &self.info().description.driver_version
    }

    /// The names of its extensions. [`Device::supports`] asks for one.
    pub fn extensions(&self) -> Vec<&str> {
        let names = &self.info().description.extensions;
        names.split_whitespace().collect()
    }
}
