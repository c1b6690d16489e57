//! The data, which `peers/harness.hpp` makes in the same way.

use cl_runtime::{Buffer, Device, DeviceType, Result};

/// SplitMix64's output for this index.
pub fn mix(index: u32) -> u64 {
    let mut bits = (u64::from(index) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub fn key(index: u32) -> u32 {
    mix(index) as u32
}

/// 0 or 1.
pub fn flag(index: u32) -> u32 {
    (mix(index) >> 63) as u32
}

/// In [0, 1).
pub fn float(index: u32) -> f32 {
    (key(index) >> 8) as f32 / (1 << 24) as f32
}

pub struct Input {
    pub device: Device,
    pub power: u32,
    pub keys: Buffer<u32>,
}

impl Input {
    pub fn new(device: &Device, power: u32) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            power,
            keys: device.upload(&Vec::from_iter((0..1 << power).map(key)))?,
        })
    }

    pub fn indices(&self) -> std::ops::Range<u32> {
        0..1 << self.power
    }

    /// A buffer with the element for each index.
    pub fn upload<T: DeviceType>(&self, element: impl Fn(u32) -> T) -> Result<Buffer<T>> {
        self.device
            .upload(&Vec::from_iter(self.indices().map(element)))
    }

    /// A buffer that is really cleared, so that no earlier row's result is left in it.
    pub fn output<T: DeviceType + Default>(&self) -> Result<Buffer<T>> {
        let mut buffer = self.device.zeros(self.keys.len())?;
        buffer.fill(T::default())?;
        Ok(buffer)
    }
}
