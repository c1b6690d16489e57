//! Blurs a PNG through OpenCL images.
//!
//! `cargo run --example blur --features image -- [INPUT.png [OUTPUT.png]]`

use cl_kernel::{Device, Image2d, Unorm, cl_kernel};
use image::{Rgba, RgbaImage};
use std::error::Error;
use std::path::Path;

cl_kernel! {
    #define RADIUS 3

    constant sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    /// Averages the square around each pixel.
    kernel void blur(read_only image2d_t input, write_only image2d_t output) {
        int2 centre = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0.0f;
        for (int y = -RADIUS; y <= RADIUS; y++)
            for (int x = -RADIUS; x <= RADIUS; x++)
                sum += read_imagef(input, clamped, centre + (int2)(x, y));
        write_imagef(output, centre, sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1)));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    let input = paths.next().unwrap_or_default();
    let output = paths.next().unwrap_or_else(|| "target/blur.png".to_owned());
    let picture = match input.as_str() {
        "" => chequers(320, 200),
        path => image::open(path)
            .map_err(|error| format!("cannot read {path}: {error}"))?
            .into_rgba8(),
    };
    run(&picture, Path::new(&output))
}

pub(crate) fn run(picture: &RgbaImage, path: &Path) -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let input = Image2d::from_picture(&device, picture)?;
    let mut output = Image2d::<[Unorm<u8>; 4]>::zeros(&device, input.size())?;
    device.launch(input.size(), blur(&input, &mut output))?;
    let blurred = output.to_picture()?;

    // A few thousand pixels spread over the picture are enough to compare.
    for (x, y, pixel) in blurred
        .enumerate_pixels()
        .step_by(blurred.len() / 20_000 + 1)
    {
        for (channel, &got) in pixel.0.iter().enumerate() {
            let error = (f32::from(got) - blur_on_cpu(picture, x, y, channel)).abs();
            assert!(
                error <= 1.0,
                "the device and the CPU disagree at ({x}, {y})"
            );
        }
    }
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    blurred.save(path)?;
    println!("{}: wrote {}", device.name(), path.display());
    Ok(())
}

pub(crate) fn chequers(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| match (x / 40 + y / 40) % 2 {
        0 => Rgba([(x * 255 / width) as u8, (y * 255 / height) as u8, 160, 255]),
        _ => Rgba([255; 4]),
    })
}

fn blur_on_cpu(picture: &RgbaImage, x: u32, y: u32, channel: usize) -> f32 {
    let around = |centre: u32, side: u32| {
        (-blur::RADIUS..=blur::RADIUS)
            .map(move |step| centre.saturating_add_signed(step).min(side - 1))
    };
    let square =
        around(y, picture.height()).flat_map(|y| around(x, picture.width()).map(move |x| (x, y)));
    square
        .map(|at| f32::from(picture[at][channel]))
        .sum::<f32>()
        / (2 * blur::RADIUS + 1).pow(2) as f32
}
