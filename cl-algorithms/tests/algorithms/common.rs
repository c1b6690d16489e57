//! Devices, shapes, lengths and seeded data.

use cl_algorithms::__private::Shape;
use cl_algorithms::Element;
use cl_runtime::{Buffer, Device, DeviceType, Program, Result, Slice, SliceMut, SliceRef};
use std::any::TypeId;
use std::fmt::Debug;

/// The best device, through a queue of this test's own.
pub fn device() -> Device {
    Device::best()
        .and_then(|device| device.new_queue())
        .expect("these tests need an OpenCL driver")
}

/// The best device in a new context, which shares no pool or counts with other tests.
pub fn fresh_device() -> Device {
    let id = device().opencl3_context().unwrap().default_device();
    let context = cl_runtime::opencl3::context::Context::from_device(&id.into()).unwrap();
    Device::from_opencl3_context(&context).unwrap().remove(0)
}

/// Oclgrind and the sanitizer can take only short inputs.
pub fn is_slow(device: &Device) -> bool {
    device.name().contains("Oclgrind") || device.is_sanitized()
}

/// Runs `body` once in each shape that the device can run.
pub fn in_shapes_of(device: &Device, mut body: impl FnMut(&Device)) {
    for shape in [Shape::Cores, Shape::Groups, Shape::Warps] {
        if shape.runs_on(device) {
            println!("in the shape {shape:?}");
            // SAFETY: it runs on the device, which is the only one that `body` is given.
            unsafe { shape.force(|| body(device)) };
        }
    }
}

pub fn in_each_shape(body: impl FnMut(&Device)) {
    in_shapes_of(&device(), body);
}

/// Runs the portable kernels with all guards, and fails on a race or a read of unset memory.
pub fn sanitized(mut body: impl FnMut(&Device)) {
    in_shapes_of(&device().sanitized().unwrap(), |device| {
        body(device);
        device.finish().unwrap();
    });
}

/// Lengths around the sizes of warps, groups and tiles, and a few large ones.
pub fn lengths(device: &Device) -> Vec<usize> {
    if is_slow(device) {
        return vec![0, 1, 33, 1000, 8193];
    }
    let mut lengths = vec![0, 1, 2, 3, 1000, 3840, 3841, 100_003, 1_000_003];
    for power in [4, 5, 6, 8, 10, 12, 13, 14, 16, 17] {
        lengths.extend([(1 << power) - 1, 1 << power, (1 << power) + 1]);
    }
    lengths
}

/// All of [`lengths`] for `u32`, and some for the other types, whose kernels have the same source.
pub fn lengths_for<T: Element>(device: &Device) -> Vec<usize> {
    if TypeId::of::<T>() == TypeId::of::<u32>() || is_slow(device) {
        return lengths(device);
    }
    vec![0, 1, 17, 1000, 4096, 8193, 16_385, 140_003]
}

/// Calls a generic function for each element type that the device has.
macro_rules! for_each_element {
    ($function:ident($device:expr)) => {
        $crate::common::for_each_integer!($function($device));
        $crate::common::for_each_float!($function($device));
    };
}

macro_rules! for_each_integer {
    ($function:ident($device:expr)) => {
        $function::<u8>($device);
        $function::<i8>($device);
        $function::<u16>($device);
        $function::<i16>($device);
        $function::<u32>($device);
        $function::<i32>($device);
        $function::<u64>($device);
        $function::<i64>($device);
    };
}

macro_rules! for_each_float {
    ($function:ident($device:expr)) => {
        #[cfg(feature = "half")]
        $function::<cl_runtime::half::f16>($device);
        $function::<f32>($device);
        if $device.supports("cl_khr_fp64") {
            $function::<f64>($device);
        }
    };
}

pub(crate) use {for_each_element, for_each_float, for_each_integer};

/// SplitMix64.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.0;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    /// Any patterns of bits, so floats include NaNs.
    pub fn elements<T: Element>(&mut self, len: usize) -> Vec<T> {
        (0..len).map(|_| T::__from_bits(self.bits())).collect()
    }
}

/// Elements on a device at some offset, between fences that must stay as they are.
pub struct Fenced<T> {
    buffer: Buffer<T>,
    range: std::ops::Range<usize>,
}

const FENCE_BYTE: u8 = 0xa5;
const FENCE_AFTER: usize = 40;

impl<T: DeviceType> Fenced<T> {
    pub fn new(device: &Device, offset: usize, elements: &[T]) -> Self {
        let range = offset..offset + elements.len();
        let mut buffer = device.zeros(range.end + FENCE_AFTER).unwrap();
        buffer.cast_mut().unwrap().fill(FENCE_BYTE).unwrap();
        buffer.slice_mut(range.clone()).write(elements).unwrap();
        Self { buffer, range }
    }

    pub fn slice(&self) -> SliceRef<'_, T> {
        self.buffer.slice(self.range.clone())
    }

    pub fn slice_mut(&mut self) -> SliceMut<'_, T> {
        self.buffer.slice_mut(self.range.clone())
    }

    /// The elements, once the fences are seen to be whole.
    #[track_caller]
    pub fn to_vec(&self) -> Vec<T> {
        let before = self.buffer.slice(..self.range.start);
        let after = self.buffer.slice(self.range.end..);
        for fence in [before, after] {
            let bytes = fence.cast::<u8>().unwrap().to_vec().unwrap();
            assert!(
                bytes.iter().all(|&byte| byte == FENCE_BYTE),
                "a fence changed"
            );
        }
        self.slice().to_vec().unwrap()
    }
}

/// Marks the elements with a fault, whose message has the word `spoil`.
pub fn spoil<T: DeviceType>(slice: &mut Slice<T>) {
    let source = "kernel void spoil(global uchar* x, ulong at) { x[at] += 1; }";
    let kernel = Program::from_source(source)
        .unwrap()
        .kernel("spoil")
        .unwrap();
    let device = slice.device().clone();
    let mut bytes = slice.cast_mut::<u8>().unwrap();
    let end = bytes.len() as u64;
    device.launch(1, kernel.call((&mut *bytes, end))).unwrap();
}

/// Compares bits, and names only the first difference.
#[track_caller]
pub fn assert_same<T: Element>(found: &[T], expected: &[T]) {
    let ty = std::any::type_name::<T>();
    let len = expected.len();
    assert_eq!(found.len(), len, "the length, for {ty}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            found.__to_bits() == expected.__to_bits(),
            "element {index} of {len} {ty} is {found:?}, not {expected:?}"
        );
    }
}

/// A sum of equal terms rounds the same way again and again, so its errors do not cancel.
#[track_caller]
pub fn assert_tenths(sum: f32, terms: usize, tolerance: f64) {
    let exact = f64::from(0.1f32) * terms as f64;
    let error = (f64::from(sum) / exact - 1.0).abs();
    assert!(error < tolerance, "{sum} for {exact}");
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, words: &[&str]) {
    let message = result.expect_err("it should fail").to_string();
    for word in words {
        assert!(
            message.contains(word),
            "`{word}` is missing from: {message}"
        );
    }
}

/// Numbers whose sums are exact in any order: any integers, which wrap, or floats from -1 to 1
/// among many zeros.
pub fn summands<T: Exact>(random: &mut Random, len: usize) -> Vec<T> {
    (0..len).map(|_| T::summand(random, len)).collect()
}

/// Arithmetic as the host does it.
pub trait Exact: Element {
    fn summand(random: &mut Random, len: usize) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

macro_rules! exact_integers {
    ($($ty:ty),*) => {$(
        impl Exact for $ty {
            fn summand(random: &mut Random, _: usize) -> Self {
                random.bits() as Self
            }

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )*};
}

macro_rules! exact_floats {
    ($($ty:ty),*) => {$(
        impl Exact for $ty {
            /// Few enough are not zero that even an `f16` holds each running sum.
            fn summand(random: &mut Random, len: usize) -> Self {
                let is_zero = size_of::<Self>() == 2 && random.below(len) > 100_000;
                Self::from(if is_zero { 0 } else { random.below(3) as i8 - 1 })
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, other: Self) -> Self {
                self * other
            }
        }
    )*};
}

exact_integers!(u8, i8, u16, i16, u32, i32, u64, i64);
exact_floats!(f32, f64);
#[cfg(feature = "half")]
exact_floats!(cl_runtime::half::f16);
