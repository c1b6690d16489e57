//! A sampler must suit the call and the image, wherever it comes from.

use crate::support::{assert_faults, fenced, isolated};
use cl_kernel::{Addressing, Device, Filter, Image2d, Result, Sampler, cl_kernel};

cl_kernel! {
    #define READ 0

    const sampler_t RAW = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    const sampler_t RAW_UNIT = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    const sampler_t EDGE = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    const sampler_t UNIT = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    const sampler_t SMOOTH = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    const sampler_t TILED = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

    float pixel(read_only image2d_t img, sampler_t how, int x) {
        return read_imagef(img, how, (int2)(x, 0)).x;
    }
    float pass_on(read_only image2d_t img, sampler_t how, int x) { return pixel(img, how, x); }

    kernel void peek(global int* out, read_only image2d_t img, read_only image2d_t counts,
                     sampler_t given, float x) {
        int2 whole = (int2)(convert_int_sat(x), 0);
        float2 real = (float2)(x, 0.5f);
        out[0] = round((float)(READ));
    }
}

type MakeSampler = fn(&Device) -> Result<Sampler>;

const EDGE: MakeSampler = |device| Sampler::new(device, Addressing::ClampToEdge, Filter::Nearest);
const SMOOTH: MakeSampler = |device| Sampler::new(device, Addressing::ClampToEdge, Filter::Linear);
const UNIT: MakeSampler =
    |device| Sampler::normalized(device, Addressing::ClampToEdge, Filter::Nearest);
const TILED: MakeSampler =
    |device| Sampler::normalized(device, Addressing::Repeat, Filter::Nearest);

/// Evaluates `read` at `x`. Both images have the pixels 10, 20, 30 and 40: `img` as floats, and
/// `counts` as integers.
fn read_with(given: MakeSampler, read: &str, x: f32) -> Result<i32> {
    let out = fenced(1, |device, out| {
        let pixels = [10u8, 20, 30, 40].map(|value| [value; 4]);
        let img = Image2d::upload(device, [4, 1], &pixels.map(|pixel| pixel.map(f32::from)))?;
        let counts = Image2d::upload(device, [4, 1], &pixels)?;
        let given = given(device)?;
        device.launch(1, peek(out, &img, &counts, &given, x).define("READ", read))
    })?;
    Ok(out[0])
}

fn read(read: &str, x: f32) -> Result<i32> {
    read_with(EDGE, read, x)
}

#[test]
fn integer_coordinates_with_a_sampler_from_the_host() {
    for call in [
        "read_imageui(counts, given, whole).x",
        "read_imagef(img, given, whole).x",
        "pass_on(img, given, whole.x)",
    ] {
        assert_eq!(read_with(EDGE, call, 1.0), Ok(20));
        assert_eq!(read_with(EDGE, call, 6.0), Ok(40));
        for unsuitable in [UNIT, SMOOTH, TILED] {
            assert_faults(read_with(unsuitable, call, 1.0), &["sampler"]);
        }
    }
}

#[test]
fn float_coordinates_take_any_sampler_from_the_host() {
    let call = "read_imagef(img, given, real).x";
    assert_eq!(read_with(EDGE, call, 9.5), Ok(40));
    assert_eq!(read_with(SMOOTH, call, 2.0), Ok(25));
    assert_eq!(read_with(UNIT, call, 0.6), Ok(30));
    assert_eq!(read_with(TILED, call, 1.3), Ok(20));
}

#[test]
fn an_integer_image_cannot_be_filtered() {
    let call = "read_imageui(counts, given, real).x";
    assert_eq!(read_with(UNIT, call, 0.6), Ok(30));
    assert_faults(read_with(SMOOTH, call, 2.0), &["sampler"]);
    assert_faults(
        read("read_imageui(counts, SMOOTH, real).x", 2.0),
        &["sampler"],
    );
}

#[test]
fn integer_coordinates_with_a_constant_sampler() {
    assert_eq!(read("read_imagef(img, EDGE, whole).x", -3.0), Ok(10));
    for call in [
        "read_imagef(img, UNIT, whole).x",
        "read_imagef(img, SMOOTH, whole).x",
        "pass_on(img, UNIT, whole.x)",
    ] {
        assert_faults(read(call, 1.0), &["sampler"]);
    }
}

#[test]
fn repeating_needs_normalised_coordinates() {
    isolated(|| assert_faults(read("read_imagef(img, TILED, real).x", 5.5), &["sampler"]));
}

#[test]
fn an_unsuitable_sampler_in_a_call_that_does_not_happen() {
    let call = "x < 0 ? read_imagef(img, given, whole).x : read_imagef(img, given, real).x";
    assert_eq!(read_with(UNIT, call, 0.6), Ok(30));
    assert_faults(read_with(UNIT, call, -1.0), &["sampler"]);
}

#[test]
fn an_unclamped_sampler_passed_to_a_helper() {
    let call = "pixel(img, RAW, whole.x)";
    assert_eq!(read(call, 3.0), Ok(40));
    assert_faults(read(call, 6.0), &["read image img at x = 6"]);
}

#[test]
fn one_helper_with_a_clamped_and_an_unclamped_sampler() {
    let call = "pass_on(img, EDGE, whole.x + 100) + pass_on(img, RAW, whole.x)";
    assert_eq!(read(call, 1.0), Ok(40 + 20));
    assert_faults(read(call, -1.0), &["read image img at x = -1"]);
}

#[test]
fn an_unclamped_sampler_in_a_variable() {
    let call = "({ sampler_t how = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST; \
                   read_imagef(img, how, whole).x; })";
    assert_eq!(read(call, 3.0), Ok(40));
    assert_faults(read(call, 6.0), &["read image img at x = 6"]);
}

#[test]
fn an_unclamped_sampler_with_float_coordinates() {
    let call = "read_imagef(img, RAW, real).x";
    isolated(|| {
        assert_eq!(read(call, 0.0), Ok(10));
        assert_eq!(read(call, 3.75), Ok(40));
        assert_faults(read(call, 6.5), &["read image img at x = 6"]);
        // As in a conversion, a NaN counts as 0.
        assert_eq!(read(call, f32::NAN), Ok(10));
        for outside in [4.0, -0.5, 1e30] {
            assert_faults(read(call, outside), &["read image img"]);
        }
    });
}

#[test]
fn an_unclamped_sampler_with_normalised_coordinates() {
    let call = "read_imagef(img, RAW_UNIT, real).x";
    isolated(|| {
        assert_eq!(read(call, 0.9), Ok(40));
        assert_faults(read(call, 1.5), &["read image img"]);
    });
}

#[test]
fn a_sampler_may_be_dropped_while_its_launch_waits() {
    cl_kernel! {
        kernel void dawdle(global uint* state) {
            for (int i = 0; i < 20000000; i++) state[0] = state[0] * 3 + state[1];
        }
    }
    let out = fenced(1, |device, out| {
        let pixels = [10u8, 20, 30, 40].map(|value| [value; 4]);
        let img = Image2d::upload(device, [4, 1], &pixels.map(|pixel| pixel.map(f32::from)))?;
        let counts = Image2d::upload(device, [4, 1], &pixels)?;
        let mut state = device.zeros(2)?;
        // The first round builds the kernels. With many samplers, the allocator reuses their memory.
        for _ in 0..2 {
            let given = [SMOOTH; 32].map(|make| make(device).unwrap());
            device.launch(1, dawdle(&mut state))?;
            let launch = peek(out, &img, &counts, &given[31], 2.0);
            device.launch(1, launch.define("READ", "read_imagef(img, given, real).x"))?;
            drop(given);
            let _others = [EDGE; 256].map(|make| make(device).unwrap());
            device.finish()?;
        }
        Ok(())
    });
    assert_eq!(out, Ok(vec![25]));
}
