//! The Mandelbrot set, shared among all devices in bands of rows. A failed device's band goes to another.
//!
//! `cargo run --example mandelbrot -- [OUTPUT.png [WIDTH]]`

use cl_kernel::{Device, cl_kernel};
use image::{Rgb, RgbImage};
use std::error::Error;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

cl_kernel! {
    #define LIMIT 500
    // Without fused multiply-adds, every device rounds as the CPU does, and the bands match exactly.
    #pragma OPENCL FP_CONTRACT OFF

    /// Counts the steps until each point escapes, for the band that starts at row `top`.
    kernel void escape(global ushort* counts, uint width, uint top, float pixel) {
        size_t column = get_global_id(0), row = get_global_id(1);
        float re = column * pixel - 2.2f, im = (top + row) * pixel - 1.2f;
        float x = 0.0f, y = 0.0f;
        int count = 0;
        for (; count < LIMIT && x * x + y * y <= 4.0f; count++) {
            float next_x = x * x - y * y + re;
            y = 2.0f * x * y + im;
            x = next_x;
        }
        counts[row * width + column] = count;
    }
}

const BAND: usize = 16;
/// A lost device may never answer, rather than fail.
const PATIENCE: Duration = Duration::from_secs(30);

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments
        .next()
        .unwrap_or_else(|| "target/mandelbrot.png".to_owned());
    let width = arguments
        .next()
        .map_or(Ok(1024), |width| width.parse())
        .map_err(|_| "the width must be a number")?;
    run(width, Path::new(&path))
}

pub(crate) fn run(width: usize, path: &Path) -> Result<(), Box<dyn Error>> {
    let counts = share(Device::all()?, width, render_band)?;
    for (i, &count) in counts.iter().enumerate().step_by(97) {
        assert_eq!(
            count,
            escape_on_cpu(i % width, i / width, width),
            "the device and the CPU disagree at pixel {i}"
        );
    }
    let picture = RgbImage::from_fn(width as u32, height(width) as u32, |x, y| {
        let count = i32::from(counts[y as usize * width + x as usize]);
        let shade = (count % escape::LIMIT) as f32 / 60.0;
        Rgb([1.5, 1.0, 0.5].map(|power| (255.0 * shade.powf(power)) as u8))
    });
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    picture.save(path)?;
    println!("wrote {}", path.display());
    Ok(())
}

fn height(width: usize) -> usize {
    (width * 3 / 4).next_multiple_of(BAND)
}

pub(crate) fn render_band(
    device: &Device,
    width: usize,
    top: usize,
) -> cl_kernel::Result<Vec<u16>> {
    let mut counts = device.zeros::<u16>(width * BAND)?;
    device.launch(
        [width, BAND],
        escape(&mut counts, width as u32, top as u32, 3.2 / width as f32),
    )?;
    counts.to_vec()
}

/// Gives each device a new band whenever it is done with one, so faster devices take more.
pub(crate) fn share(
    devices: Vec<Device>,
    width: usize,
    render: fn(&Device, usize, usize) -> cl_kernel::Result<Vec<u16>>,
) -> Result<Vec<u16>, Box<dyn Error>> {
    let mut waiting: Vec<usize> = (0..height(width)).step_by(BAND).collect();
    let (total, mut done) = (waiting.len(), vec![0; devices.len()]);
    let (mut idle, mut busy): (Vec<usize>, Vec<(usize, usize)>) =
        ((0..devices.len()).collect(), Vec::new());
    let mut counts = vec![0; width * height(width)];
    let (sender, results) = mpsc::channel();

    while done.iter().sum::<usize>() < total {
        while let (Some(&index), Some(&top)) = (idle.last(), waiting.last()) {
            (_, _) = (idle.pop(), waiting.pop());
            busy.push((index, top));
            let (device, sender) = (devices[index].clone(), sender.clone());
            std::thread::spawn(move || _ = sender.send((index, render(&device, width, top))));
        }
        let &(oldest, _) = busy.first().ok_or("every device has failed")?;
        let (index, result) = match results.recv_timeout(PATIENCE) {
            Ok((index, result)) => (index, result.map_err(|error| error.to_string())),
            Err(_) => (oldest, Err(format!("no answer in {PATIENCE:?}"))),
        };
        let Some(position) = busy.iter().position(|job| job.0 == index) else {
            continue;
        };
        let (_, top) = busy.remove(position);
        match result {
            Ok(band) => {
                counts[top * width..][..band.len()].copy_from_slice(&band);
                done[index] += 1;
                idle.push(index);
                eprint!("\r{} of {total} bands", done.iter().sum::<usize>());
            }
            Err(error) => {
                eprintln!("\ngoing on without device {index}: {error}");
                waiting.push(top);
            }
        }
    }
    eprintln!();
    for (index, device) in devices.iter().enumerate() {
        println!("device {index}, {}: {} bands", device.name(), done[index]);
    }
    Ok(counts)
}

fn escape_on_cpu(column: usize, row: usize, width: usize) -> u16 {
    let pixel = 3.2 / width as f32;
    let (re, im) = (column as f32 * pixel - 2.2, row as f32 * pixel - 1.2);
    let orbit = std::iter::successors(Some((0f32, 0f32)), |&(x, y)| {
        Some((x * x - y * y + re, 2.0 * x * y + im))
    });
    orbit
        .take(escape::LIMIT as usize)
        .take_while(|(x, y)| x * x + y * y <= 4.0)
        .count() as u16
}
