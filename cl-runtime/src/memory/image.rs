//! Images.

use super::allocation::{Allocation, checked_bytes, host_vector};
use super::copying::Pixels;
use super::exposure::Reader;
use super::running;
use super::saved::Write;
use super::trial::Trial;
use crate::driver::{ImageLayout, Memory, Queue};
use crate::faults::journal::Use;
use crate::types::pixel::{Format, Pixel};
use crate::{Device, Error, Result};
use cl_check::{Scalar, Shape};
use cl3::device::*;
use cl3::memory::*;
use std::marker::PhantomData;
use std::sync::Arc;

const DEPTH_ORDER: u32 = 0x10BD;

/// The shape of an [`Image`]. Use the aliases, such as [`Image2d`].
pub trait ImageKind: kind::Sealed {
    /// Its width, then its height, depth or number of layers: `[usize; N]`.
    type Size: AsRef<[usize]> + Copy + Send + Sync + std::fmt::Debug;
}

mod kind {
    pub trait Sealed {
        const KIND: cl_check::ImageKind;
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
                const KIND: cl_check::ImageKind = cl_check::ImageKind::$alias;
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
    backing: Option<Arc<Memory>>,
}

impl RawImage {
    /// Sees to it that a tuner can undo a write to it.
    pub fn announce_write(&self, trial: &mut Trial, label: &str) -> Result<()> {
        let lanes = match self.format.order {
            CL_RGBA => 4,
            CL_RG => 2,
            _ => 1,
        };
        let pixel = match self.format.channel {
            CL_FLOAT => Shape::Number(Scalar::Float, lanes),
            CL_HALF_FLOAT => Shape::Number(Scalar::Half, lanes),
            _ => Shape::Number(Scalar::Uchar, 1),
        };
        let layout = trial.learn(&pixel);
        trial.prepare(&Write {
            allocation: &self.allocation,
            bytes: 0..self.allocation.block().bytes,
            pixels: Some(Pixels {
                extent: self.extent,
                backing: self.backing.clone(),
            }),
            layout,
            stride: pixel.size() as usize,
            label,
        })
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
        image.write(&image.zero_pixels()?)?;
        Ok(image)
    }

    fn zero_pixels(&self) -> Result<Vec<P>> {
        let mut pixels = host_vector(self.pixel_count())?;
        pixels.resize(self.pixel_count(), crate::types::zeroed());
        Ok(pixels)
    }

    fn create(device: &Device, size: K::Size) -> Result<Self> {
        check_support(device)?;
        let mut extent = [1; 3];
        for (axis, (&length, &limit)) in size.as_ref().iter().zip(K::LIMITS).enumerate() {
            let limit = device.info().id.number(limit)?;
            if length == 0 || length as u64 > limit {
                return Err(Error::InvalidArgument(format!(
                    "an image of size {size:?} does not fit {}: side {axis} must be from 1 to {limit}",
                    device.name()
                )));
            }
            extent[axis] = length;
        }
        let pixels = extent.into_iter().fold(1, usize::saturating_mul);
        let bytes = checked_bytes::<P>(device, pixels)?;

        let target = device.target();
        let mut flags = target.memory_flags();
        let mut backing = None;
        if K::OBJECT_TYPE == CL_MEM_OBJECT_IMAGE1D_BUFFER {
            backing = Some(device.stream().with_memory(|| target.buffer(bytes))?);
            flags = CL_MEM_READ_WRITE;
        }
        let layout = Self::layout(size.as_ref(), backing.as_ref());
        let create = || target.context.image(flags, &layout);
        let memory = device.stream().with_memory(create);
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
            allocation: Allocation::image(device, memory, bytes),
            extent,
            format: P::FORMAT,
            backing: backing.map(Arc::new),
        };
        Ok(Self {
            raw,
            size,
            pixel: PhantomData,
        })
    }

    fn layout<'a>(size: &[usize], backing: Option<&'a Memory>) -> ImageLayout<'a> {
        let is_layered = matches!(
            K::OBJECT_TYPE,
            CL_MEM_OBJECT_IMAGE1D_ARRAY | CL_MEM_OBJECT_IMAGE2D_ARRAY
        );
        let (sides, layers) = size.split_at(size.len() - usize::from(is_layered));
        let order = match P::FORMAT.order {
            CL_R if K::IS_DEPTH => DEPTH_ORDER,
            order => order,
        };
        ImageLayout {
            object_type: K::OBJECT_TYPE,
            sides: std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(0)),
            layers: layers.first().copied().unwrap_or(0),
            order,
            channel: P::FORMAT.channel,
            backing,
        }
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
        let allocation = &self.raw.allocation;
        running::with(&allocation.device, |trial| {
            self.raw.announce_write(trial, "an image")
        })?;
        let memory = &allocation.block().memory;
        let stream = allocation.device.stream();
        // SAFETY: the slice holds the whole image, and `write` waits until the driver is done with it.
        let write = |queue: &Queue| unsafe {
            queue.write_image(memory, self.raw.extent, pixels.as_ptr().cast())
        };
        let operand = allocation.whole(Use::Overwrite);
        stream.transfer("write", &operand, || stream.write(&operand, write))
    }

    /// Copies every pixel to the host. It is an error if they come from a launch that made an invalid access.
    pub fn read(&self, pixels: &mut [P]) -> Result<()> {
        self.check_len(pixels.len())?;
        let allocation = &self.raw.allocation;
        running::announce_read(allocation, Reader::Fragile)?;
        let memory = &allocation.block().memory;
        let host = pixels.as_mut_ptr().cast();
        let stream = allocation.device.stream();
        let read = |queue: &Queue| {
            // SAFETY: the slice has room for the whole image and outlives the wait, and any bytes are a
            // valid pixel.
            queue.outlast(&unsafe { queue.read_image(memory, self.raw.extent, host) }?)
        };
        let operand = allocation.whole(Use::Read);
        stream.transfer("read", &operand, || stream.read(&operand, read))
    }

    /// Like [`read`](Self::read), into a new vector.
    pub fn to_vec(&self) -> Result<Vec<P>> {
        let mut pixels = self.zero_pixels()?;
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
