//! Samplers.

use crate::driver::SamplerObject;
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
    pub(crate) object: SamplerObject,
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
        let addressing = [
            CL_ADDRESS_CLAMP_TO_EDGE,
            CL_ADDRESS_CLAMP,
            CL_ADDRESS_REPEAT,
            CL_ADDRESS_MIRRORED_REPEAT,
        ][addressing as usize];
        let traits = u32::from(normalized) | u32::from(filter == Filter::Linear) << 1;
        let filter = [CL_FILTER_NEAREST, CL_FILTER_LINEAR][filter as usize];
        // SAFETY: the context is live.
        let object = unsafe {
            create!(clCreateSampler(
                device.0.shared.context.raw(),
                normalized.into(),
                addressing,
                filter
            ))
            .map(|raw| SamplerObject::own(raw))
        }?;
        Ok(Self {
            object,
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
