//! Runs every example at a small size. Each compares its own result with the CPU's.

#![allow(dead_code, reason = "most examples' `main` only chooses a size")]

#[cfg(feature = "image")]
#[path = "../examples/blur.rs"]
mod blur;
#[path = "../examples/conjugate_gradient.rs"]
mod conjugate_gradient;
#[path = "../examples/doctor.rs"]
mod doctor;
#[path = "../examples/finite_differences.rs"]
mod finite_differences;
#[path = "../examples/leading_zeros.rs"]
mod leading_zeros;
#[path = "../examples/mandelbrot.rs"]
mod mandelbrot;
#[path = "../examples/matmul.rs"]
mod matmul;
#[path = "../examples/migration.rs"]
mod migration;
#[path = "../examples/nbody.rs"]
mod nbody;
#[cfg(feature = "algorithms")]
#[path = "../examples/particles/main.rs"]
mod particles;
#[path = "../examples/raytracer/main.rs"]
mod raytracer;
#[path = "../examples/reduction.rs"]
mod reduction;

use cl_kernel::{Device, Error};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(feature = "image")]
#[test]
fn blur_writes_a_picture_of_the_same_size() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("blur.png");
    blur::run(&blur::chequers(67, 45), &path).unwrap();
    assert_eq!(image::image_dimensions(path).unwrap(), (67, 45));
}

#[test]
fn conjugate_gradients_find_the_known_solution() {
    conjugate_gradient::run(19).unwrap();
}

#[test]
fn doctor_finds_a_working_device() {
    assert_eq!(doctor::main(), std::process::ExitCode::SUCCESS);
}

#[test]
fn finite_differences_match_the_exact_solution() {
    finite_differences::run(50, 100).unwrap();
}

#[test]
fn leading_zeros_match_the_cpu() {
    leading_zeros::run(1000).unwrap();
}

#[test]
fn mandelbrot_writes_a_picture() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("mandelbrot.png");
    mandelbrot::run(128, &path).unwrap();
    assert_eq!(image::image_dimensions(path).unwrap(), (128, 96));
}

#[test]
fn mandelbrot_gives_a_failed_band_to_another_device() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let fails_once = |device: &Device, width, top| match CALLS.fetch_add(1, Relaxed) {
        2 => Err(Error::NoDevice("unplugged".to_owned())),
        _ => mandelbrot::render_band(device, width, top),
    };
    let devices = vec![Device::best().unwrap(); 2];
    let expected = mandelbrot::share(devices.clone(), 128, mandelbrot::render_band).unwrap();
    assert!(mandelbrot::share(devices, 128, fails_once).unwrap() == expected);
}

#[test]
fn mandelbrot_stops_when_every_device_has_failed() {
    let fails = |_: &Device, _, _| Err(Error::NoDevice("unplugged".to_owned()));
    let error = mandelbrot::share(Device::all().unwrap(), 128, fails).unwrap_err();
    assert_eq!(error.to_string(), "every device has failed");
}

#[test]
fn tuned_matmul_matches_the_cpu() {
    matmul::run(&Device::best().unwrap(), 64).unwrap();
}

#[test]
fn migration_shares_buffers_with_opencl3() {
    // NVIDIA's driver crashes if opencl3 and another test both look for devices for the first time.
    Device::all().unwrap();
    migration::main().unwrap();
}

#[test]
fn nbody_matches_the_cpu() {
    nbody::run(100, 5).unwrap();
}

#[cfg(feature = "algorithms")]
#[test]
fn particles_feel_the_forces_of_all_pairs() {
    particles::run(3001, 10).unwrap();
}

#[test]
fn raytracer_writes_a_picture() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("raytracer.png");
    raytracer::run(96, &path).unwrap();
    assert_eq!(image::image_dimensions(path).unwrap(), (96, 54));
}

#[test]
fn reduction_matches_the_cpu() {
    for count in [0, 1, 64, 4099] {
        reduction::run(count).unwrap();
    }
}
