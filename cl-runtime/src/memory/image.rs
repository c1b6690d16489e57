//! Images.

use super::allocation::{Allocation, Block, checked_bytes};
use crate::device::schedule::{Operand, Use};
use crate::driver::{EventObject, Memory};
use crate::types::pixel::{Format, Pixel};
use crate::{Device, Error, Result};
use cl3::device::*;
use cl3::memory::*;
use cl3::types::{cl_image_desc, cl_image_format};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};
use std::sync::Arc;

const DEPTH_ORDER: u32 = 0x10BD;

/// The shape of an [`Image`]. Use the aliases, such as [`Image2d`].
pub trait ImageKind: kind::Sealed {
    /// Its width, then its height, depth or number of layers: `[usize; N]`.
    type Size: AsRef<[usize]> + Copy + Send + Sync + std::fmt::Debug;
}

mod kind {
    pub trait Sealed {
        const OBJECT_TYPE: u32;
        /// The device's limit for each extent.
        const LIMITS: &[u32];
        const IS_DEPTH: bool;
    }
}

macro_rules! kinds {
    ($($alias:ident $marker:ident $c_name:literal $object:ident [$($limit:ident),*] $is_depth:literal;)*) => {
        mod marker { $(pub enum $marker {})* }
        $(
            impl kind::Sealed for marker::$marker {
                const OBJECT_TYPE: u32 = $object;
                const LIMITS: &[u32] = &[$($limit),*];
                const IS_DEPTH: bool = $is_depth;
            }

            impl ImageKind for marker::$marker {
                type Size = [usize; [$($limit),*].len()];
            }

            #[doc = concat!("The argument for an `", $c_name, "` parameter.")]
            pub type $alias<P> = Image<P, marker::$marker>;
        )*
    };
}

kinds! {
    Image1d Line "image1d_t" CL_MEM_OBJECT_IMAGE1D [CL_DEVICE_IMAGE2D_MAX_WIDTH] false;
    Image1dBuffer LongLine "image1d_buffer_t" CL_MEM_OBJECT_IMAGE1D_BUFFER [CL_DEVICE_IMAGE_MAX_BUFFER_SIZE] false;
    Image1dArray Lines "image1d_array_t" CL_MEM_OBJECT_IMAGE1D_ARRAY [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE] false;
    Image2d Plane "image2d_t" CL_MEM_OBJECT_IMAGE2D [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT] false;
    Image2dDepth DepthPlane "image2d_depth_t" CL_MEM_OBJECT_IMAGE2D [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT] true;
    Image2dArray Planes "image2d_array_t" CL_MEM_OBJECT_IMAGE2D_ARRAY [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE] false;
    Image2dArrayDepth DepthPlanes "image2d_array_depth_t" CL_MEM_OBJECT_IMAGE2D_ARRAY [CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE] true;
    Image3d Volume "image3d_t" CL_MEM_OBJECT_IMAGE3D [CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH] false;
}

/// An image without its types.
pub struct RawImage {
    pub allocation: Arc<Allocation>,
    pub extent: [usize; 3],
    pub format: Format,
    /// The memory of a 1-D buffer image.
    _backing: Option<Memory>,
}

impl RawImage {
    pub fn operand(&self, usage: Use) -> Operand<'_> {
        Operand {
            allocation: &self.allocation,
            bytes: 0..self.allocation.bytes,
            usage,
        }
    }
}

/// An image with pixels of type `P` in a device's memory. Host slices hold its rows one after another.
pub struct Image<P, K: ImageKind> {
    pub(crate) raw: RawImage,
    size: K::Size,
    pixel: PhantomData<P>,
}

pub fn check_support(device: &Device) -> Result<()> {
    if device.supports("__IMAGE_SUPPORT__") {
        Ok(())
    } else {
        Err(Error::Unsupported(format!(
            "{} has no images",
            device.name()
        )))
    }
}

impl<P: Pixel, K: ImageKind> Image<P, K> {
    /// A new image with a copy of `pixels`.
    pub fn upload(device: &Device, size: K::Size, pixels: &[P]) -> Result<Self> {
        let mut image = Self::create(device, size)?;
        image.write(pixels).map(|()| image)
    }

    /// A new image whose channels are all zero.
    pub fn zeros(device: &Device, size: K::Size) -> Result<Self> {
        let mut image = Self::create(device, size)?;
        image
            .write(&vec![crate::types::zeroed(); image.pixel_count()])
            .map(|()| image)
    }

    fn create(device: &Device, size: K::Size) -> Result<Self> {
        check_support(device)?;
        let mut extent = [1; 3];
        for (axis, (&length, &limit)) in size.as_ref().iter().zip(K::LIMITS).enumerate() {
            let limit = device.info().limit(limit)?;
            if length == 0 || length as u64 > limit {
                return Err(Error::InvalidArgument(format!(
                    "an image of size {size:?} does not fit {}: side {axis} must be from 1 to {limit}",
                    device.name()
                )));
            }
            extent[axis] = length;
        }
        let (context, bytes) = (
            &device.0.shared.context,
            checked_bytes::<P>(
                device,
                extent
                    .iter()
                    .fold(1, |all: usize, &side| all.saturating_mul(side)),
            )?,
        );
        let backing = (K::OBJECT_TYPE == CL_MEM_OBJECT_IMAGE1D_BUFFER)
            .then(|| context.buffer(CL_MEM_READ_WRITE, bytes))
            .transpose()?;
        let is_layered = matches!(
            K::OBJECT_TYPE,
            CL_MEM_OBJECT_IMAGE1D_ARRAY | CL_MEM_OBJECT_IMAGE2D_ARRAY
        );
        let (sides, layers) = size
            .as_ref()
            .split_at(K::LIMITS.len() - usize::from(is_layered));
        let side = |axis: usize| sides.get(axis).copied().unwrap_or(0);
        let description = cl_image_desc {
            image_type: K::OBJECT_TYPE,
            image_width: side(0),
            image_height: side(1),
            image_depth: side(2),
            image_array_size: layers.first().copied().unwrap_or(0),
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: backing.as_ref().map_or(null_mut(), Memory::raw),
        };
        let order = if K::IS_DEPTH && P::FORMAT.order == CL_R {
            DEPTH_ORDER
        } else {
            P::FORMAT.order
        };
        let format = cl_image_format {
            image_channel_order: order,
            image_channel_data_type: P::FORMAT.channel,
        };
        // SAFETY: the context is live, both structs are complete, and no host pointer is given.
        let memory = device.with_memory(|| unsafe {
            create!(clCreateImage(
                context.raw(),
                CL_MEM_READ_WRITE,
                &format,
                &description,
                null_mut()
            ))
            .map(|raw| Memory::own(raw))
        });
        let memory = memory.map_err(|error| match error {
            Error::Driver {
                code: -10 | -39 | -59,
                ..
            } => Error::Unsupported(format!(
                "{} has no images of this kind with pixels of {}",
                device.name(),
                std::any::type_name::<P>()
            )),
            other => other.during(format_args!("making an image of size {size:?}")),
        })?;
        let raw = RawImage {
            allocation: Allocation::foreign(device, Block::new(memory, bytes)),
            extent,
            format: P::FORMAT,
            _backing: backing,
        };
        Ok(Self {
            raw,
            size,
            pixel: PhantomData,
        })
    }

    /// Its width, then its height, depth or number of layers. It serves as a launch's grid too.
    pub fn size(&self) -> K::Size {
        self.size
    }

    fn pixel_count(&self) -> usize {
        self.raw.extent.iter().product()
    }

    fn check_len(&self, len: usize) -> Result<()> {
        if len == self.pixel_count() {
            return Ok(());
        }
        Err(Error::InvalidArgument(format!(
            "length mismatch: an image of size {:?} has {} pixels, but the slice has {len}",
            self.size,
            self.pixel_count()
        )))
    }

    /// Overwrites every pixel.
    pub fn write(&mut self, pixels: &[P]) -> Result<()> {
        self.check_len(pixels.len())?;
        let (allocation, extent, host) = (
            &self.raw.allocation,
            self.raw.extent.as_ptr(),
            pixels.as_ptr().cast_mut().cast(),
        );
        let event = allocation
            .device
            .issue(&[self.raw.operand(Use::Overwrite)], |queue| {
                // SAFETY: the slice holds the whole image, is only read, and outlives the wait.
                EventObject::from_call(|event| unsafe {
                    call!(clEnqueueWriteImage(
                        queue.raw(),
                        allocation.memory.raw(),
                        0,
                        [0; 3].as_ptr(),
                        extent,
                        0,
                        0,
                        host,
                        0,
                        null(),
                        event
                    ))
                })
            });
        event?.wait()
    }

    /// Copies every pixel to the host. It is an error if they come from a launch that made an invalid access.
    pub fn read(&self, pixels: &mut [P]) -> Result<()> {
        self.check_len(pixels.len())?;
        let (allocation, extent, host) = (
            &self.raw.allocation,
            self.raw.extent.as_ptr(),
            pixels.as_mut_ptr().cast(),
        );
        let event = allocation
            .device
            .issue(&[self.raw.operand(Use::Read)], |queue| {
                // SAFETY: the slice has room for the whole image and outlives the wait, and any bytes are a valid pixel.
                EventObject::from_call(|event| unsafe {
                    call!(clEnqueueReadImage(
                        queue.raw(),
                        allocation.memory.raw(),
                        0,
                        [0; 3].as_ptr(),
                        extent,
                        0,
                        0,
                        host,
                        0,
                        null(),
                        event
                    ))
                })
            });
        event?.wait()?;
        allocation
            .device
            .check_unspoiled(&allocation.marks, &(0..allocation.bytes))
    }

    /// Like [`read`](Self::read), into a new vector.
    pub fn to_vec(&self) -> Result<Vec<P>> {
        let mut pixels = vec![crate::types::zeroed(); self.pixel_count()];
        self.read(&mut pixels).map(|()| pixels)
    }
}

impl<P, K: ImageKind> std::fmt::Debug for Image<P, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Image({:?} of {} on {})",
            self.size,
            std::any::type_name::<P>(),
            self.raw.allocation.device.name()
        )
    }
}
