//! Samplers.

use crate::driver::Raw;
use crate::{Device, Error, Result};
use cl3::memory::*;

/// What a read outside an image gives. OpenCL's "none", which leaves that undefined, is not offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addressing {
    /// The nearest pixel at the edge.
    ClampToEdge,
    /// The border colour, which is zero.
    Clamp,
    /// The image repeats. It needs normalised coordinates.
    Repeat,
    /// The image repeats, mirrored each time. It needs normalised coordinates.
    MirroredRepeat,
}

/// What a read between pixels gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A weighted mean of the neighbours.
    Linear,
}

/// The argument for a `sampler_t` parameter.
pub struct Sampler {
    /// It belongs to the device.
    pub(crate) object: Raw,
    pub(crate) device: Device,
    /// As [`cl_check::Hidden::Sampler`] has them.
    pub(crate) traits: u32,
}

impl Sampler {
    /// A sampler whose coordinates count pixels.
    pub fn new(device: &Device, addressing: Addressing, filter: Filter) -> Result<Self> {
        if matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) {
            return Err(Error::InvalidArgument(format!(
                "{addressing:?} needs normalised coordinates: use `Sampler::normalized`"
            )));
        }
        Self::create(device, false, addressing, filter)
    }

    /// A sampler whose coordinates run from 0 to 1.
    pub fn normalized(device: &Device, addressing: Addressing, filter: Filter) -> Result<Self> {
        Self::create(device, true, addressing, filter)
    }

    fn create(
        device: &Device,
        normalized: bool,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        super::image::check_support(device)?;
        let traits = u32::from(normalized) | u32::from(filter == Filter::Linear) << 1;
        let addressing_mode = match addressing {
            Addressing::ClampToEdge => CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Clamp => CL_ADDRESS_CLAMP,
            Addressing::Repeat => CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter_mode = match filter {
            Filter::Nearest => CL_FILTER_NEAREST,
            Filter::Linear => CL_FILTER_LINEAR,
        };
        let context = &device.target().context;
        let kept = &device.shared().samplers[addressing as usize][traits as usize];
        let object =
            kept.get_or_try_init(|| context.sampler(normalized, addressing_mode, filter_mode))?;
        Ok(Self {
            object: Raw(object.raw()),
            device: device.clone(),
            traits,
        })
    }
}

impl std::fmt::Debug for Sampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Sampler on {}", self.device.name())
    }
}
