//! The image crate.

use crate::{Device, Error, Image2d, Result, Unorm};
use image::RgbaImage;

impl Image2d<[Unorm<u8>; 4]> {
    /// A new image with a copy of `picture`, which kernels use with `read_imagef`. Needs the feature `image`.
    pub fn from_picture(device: &Device, picture: &RgbaImage) -> Result<Self> {
        let size = [picture.width() as usize, picture.height() as usize];
        Self::upload(
            device,
            size,
            bytemuck::cast_slice(&picture.as_raw()[..size[0] * size[1] * 4]),
        )
    }

    /// Copies the pixels to the host. Needs the feature `image`.
    pub fn to_picture(&self) -> Result<RgbaImage> {
        let ([width, height], pixels) = (self.size(), self.to_vec()?);
        RgbaImage::from_raw(
            width as u32,
            height as u32,
            bytemuck::cast_slice(&pixels).to_vec(),
        )
        .ok_or_else(|| Error::InvalidArgument(format!("a picture cannot be {width} by {height}")))
    }
}
