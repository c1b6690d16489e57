//! A ray tracer with a bounding volume hierarchy. Its kernel hands its helpers a struct of
//! pointers, and takes its indices from the data; the launch is safe all the same.
//!
//! `cargo run --example raytracer -- [OUTPUT.png [WIDTH]]`

mod bvh;
mod reference;
mod scene;

use cl_kernel::{Device, Uchar4};
use glam::DVec3;
use image::{Rgba, RgbaImage};
use scene::{ASPECT, Scene, render};
use std::error::Error;
use std::path::Path;

const BEADS: i32 = 1500;
const COMPARED_PIXELS: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments
        .next()
        .unwrap_or_else(|| "target/raytracer.png".to_owned());
    let width = arguments
        .next()
        .map_or(Ok(1024), |width| width.parse())
        .map_err(|_| "the width must be a number")?;
    run(width, Path::new(&path))
}

pub(crate) fn run(width: usize, path: &Path) -> Result<(), Box<dyn Error>> {
    let height = (width as f32 / ASPECT).round() as usize;
    let mut scene = Scene::new(BEADS);
    let nodes = bvh::build(&mut scene.spheres);

    let device = Device::best()?;
    let mut pixels = device.zeros(width * height)?;
    device.launch(
        [width, height],
        render(
            &device.upload(&nodes)?,
            &device.upload(&scene.spheres)?,
            &device.upload(&scene.materials)?,
            &device.upload(&scene.lights)?,
            scene.lights.len() as i32,
            scene.camera,
            &mut pixels,
        ),
    )?;
    let pixels = pixels.to_vec()?;
    compare_with_cpu(&scene, &pixels, [width, height]);

    let picture = RgbaImage::from_fn(width as u32, height as u32, |x, y| {
        Rgba(*pixels[y as usize * width + x as usize])
    });
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    picture.save(path)?;
    println!("{}: wrote {}", device.name(), path.display());
    Ok(())
}

fn compare_with_cpu(scene: &Scene, pixels: &[Uchar4], [width, height]: [usize; 2]) {
    let mut different = Vec::new();
    let step = pixels.len() / COMPARED_PIXELS + 1;
    for (index, pixel) in pixels.iter().enumerate().step_by(step) {
        let at = [index % width, index / width];
        let got = DVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into());
        if !got.abs_diff_eq(reference::pixel(scene, at, [width, height]), 2.0) {
            different.push(at);
        }
    }
    // Rounding decides whether a ray that grazes a sphere hits it, so a few pixels may differ.
    assert!(
        different.len() <= COMPARED_PIXELS / 100,
        "the device and the CPU disagree at {different:?}"
    );
}
