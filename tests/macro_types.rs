//! Every kind of parameter, and the layouts of structs, against the driver.
#![deny(warnings)]

mod common;

use cl_kernel::*;
use common::device;
use std::mem::offset_of;

#[test]
fn scalars_arrive_by_value() -> Result<()> {
    cl_kernel! {
        typedef enum { LOW = -3, HIGH = 3 } Level;
        kernel void scalars(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, float i, double j,
                            Level level, global double* out) {
            const double all[] = {a, b, c, d, e, f, g, h, i, j, level == LOW};
            out[get_global_id(0)] = all[get_global_id(0)];
        }
    }
    let device = device();
    let mut out = device.zeros::<f64>(11)?;
    device.launch(
        11,
        scalars(
            -1,
            255,
            -3,
            65535,
            -5,
            u32::MAX,
            -1 << 40,
            1 << 63,
            0.5,
            0.1,
            scalars::LOW,
            &mut out,
        ),
    )?;
    let large = [f64::from(u32::MAX), -(2f64.powi(40)), 2f64.powi(63)];
    assert_eq!(
        out.to_vec()?,
        [
            &[-1.0, 255.0, -3.0, 65535.0, -5.0][..],
            &large,
            &[0.5, 0.1, 1.0]
        ]
        .concat()
    );
    Ok(())
}

macro_rules! vector_tests {
    ($($name:ident: $c:ident $rust:ident $element:ident),*) => {$(
        #[test]
        fn $name() -> Result<()> {
            cl_kernel! {
                kernel void add(char before, $c step, global $c* x) { x[get_global_id(0)] += step + ($c)(before); }
            }
            let ramp = |start: usize, step: usize| $rust::from(std::array::from_fn(|lane| (start + step * lane) as $element));
            let device = device();
            let mut x = device.upload(&[ramp(0, 1), ramp(20, 1)])?;
            device.launch(2, add(1, ramp(2, 1), &mut x))?;
            assert_eq!(x.to_vec()?, [ramp(3, 2), ramp(23, 2)]);
            Ok(())
        }
    )*};
}

vector_tests!(
    char2s: char2 Char2 i8, uchar16s: uchar16 Uchar16 u8, short3s: short3 Short3 i16, ushort4s: ushort4 Ushort4 u16,
    int8s: int8 Int8 i32, uint2s: uint2 Uint2 u32, long3s: long3 Long3 i64, ulong16s: ulong16 Ulong16 u64,
    float3s: float3 Float3 f32, double4s: double4 Double4 f64
);

#[cfg(feature = "half")]
#[test]
fn half_buffers_hold_f16() -> Result<()> {
    cl_kernel! {
        kernel void double_up(global half* x) { vstore_half(2 * vload_half(get_global_id(0), x), get_global_id(0), x); }
    }
    let device = device();
    let mut x = device.upload(&[0.5, -3.0].map(half::f16::from_f32))?;
    device.launch(2, double_up(&mut x))?;
    assert_eq!(x.to_vec()?, [1.0, -6.0].map(half::f16::from_f32));
    Ok(())
}

#[test]
fn pointers_of_every_kind() -> Result<()> {
    cl_kernel! {
        kernel void pointers(constant int* table, global int* unwritten, global const int (*rows)[2],
                             global const void* raw, local int* scratch, volatile global int* total) {
            size_t i = get_local_id(0);
            scratch[i] = table[i] + unwritten[i] + rows[i][1] + ((global const ushort*)raw)[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(total, scratch[1 - i]);
        }
    }
    let device = device();
    let (table, mut unwritten) = (device.upload(&[1, 2])?, device.upload(&[10, 20])?);
    let (rows, raw) = (
        std::sync::Arc::new(device.upload(&[[0, 100], [0, 200]])?),
        device.upload(&[1000u16, 2000])?,
    );
    let mut total = device.zeros::<i32>(1)?;
    let grid = || Grid::new(2).local(2);
    device.launch(
        grid(),
        pointers(&table, &unwritten, &rows, &raw, Local::new(2), &mut total),
    )?;
    #[allow(clippy::unnecessary_mut_passed, reason = "it must compile")]
    device.launch(
        grid(),
        pointers(
            &table.slice(..),
            &mut unwritten,
            &rows,
            &raw,
            Local::new(2),
            &mut total,
        ),
    )?;
    assert_eq!(total.to_vec()?, [6666]);
    Ok(())
}

#[test]
fn images_and_samplers() -> Result<()> {
    cl_kernel! {
        kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, read_imagef(from, sampler, at + (int2)(1, 0)));
        }
        kernel void kinds(image1d_t a, image1d_buffer_t b, image1d_array_t c, image2d_array_t d, image3d_t e) {}
    }
    type P = [f32; 4];
    let _ = |a: &Image1d<P>,
             b: &Image1dBuffer<P>,
             c: &Image1dArray<P>,
             d: &Image2dArray<P>,
             e: &Image3d<P>| { drop(kinds(a, b, c, d, e)) };
    let device = device();
    let from: Image2d<P> = Image2d::upload(&device, [2, 1], &[[1.0; 4], [2.0; 4]])?;
    let mut to: Image2d<P> = Image2d::upload(&device, [2, 1], &[[0.0; 4]; 2])?;
    let sampler = Sampler::new(&device, Addressing::ClampToEdge, Filter::Nearest)?;
    device.launch([2, 1], shift(&from, &sampler, &mut to))?;
    assert_eq!(to.to_vec()?, [[2.0; 4]; 2]);
    Ok(())
}

/// Has the driver report the size of `S` and the offset of its field `last`, and copy one by value.
macro_rules! layout_tests {
    ($($name:ident { $($c:tt)* })*) => {$(
        #[test]
        fn $name() -> Result<()> {
            cl_kernel! {
                $($c)*
                kernel void measure(S value, global S* all, global ulong* out) {
                    out[0] = sizeof(S);
                    out[1] = (global char*)&all->last - (global char*)all;
                    all[1] = value;
                    all[1].last += 1;
                }
            }
            let device = device();
            let (mut all, mut out) = (device.zeros::<S>(2)?, device.zeros::<u64>(2)?);
            let mut value = S::default();
            value.last = 41;
            device.launch(1, measure(value, &mut all, &mut out))?;
            assert_eq!(out.to_vec()?, [size_of::<S>() as u64, offset_of!(S, last) as u64]);
            assert_eq!({ all.to_vec()?[1].last }, 42);
            Ok(())
        }
    )*};
}

layout_tests! {
    padded { typedef struct { char a; double b; short last; } S; }
    with_vectors { typedef struct { char a; float3 b; uchar2 c[3]; int last; } S; }
    with_long_array { typedef struct { float a[65][2]; char last; } S; }
    nested { struct In { char a; long b; }; typedef struct { char a; struct In b[2]; char last; } S; }
    packed { typedef struct __attribute__((packed)) { char a; float3 b; int last; } S; }
    packed_around_aligned {
        typedef struct __attribute__((aligned(32))) { float4 a; } In;
        typedef struct __attribute__((packed)) { char a; In b; In c[2]; short last; } S;
    }
    packed_by_pragma {
        #pragma pack(push, 2)
        typedef struct { char a; double b; char c; uchar4 d; int last; } S;
        #pragma pack(pop)
    }
    packed_and_aligned { typedef struct __attribute__((packed, aligned(8))) { char a; int last; } S; }
    around_packed_and_aligned {
        typedef struct __attribute__((packed, aligned(8))) { char a; int b; } In;
        typedef struct { char a; In b; char last; } S;
    }
    aligned { typedef struct __attribute__((aligned(16))) { char a; int last; } S; }
    aligned_field { typedef struct { char a; int last __attribute__((aligned(16))); } S; }
    packed_field { typedef struct { char a; int b __attribute__((packed)); long last; } S; }
    with_union { typedef struct { char a; union { float2 f; char c[9]; } b; char last; } S; }
    with_anonymous { typedef struct { char a; union { int i; struct { short x, y; }; }; char last; } S; }
}

cl_kernel! {
    /// A point mass.
    typedef struct {
        float4 position; ///< Where it is.
        float mass;
    } Body;
    typedef struct { int low, high; } Span;
    typedef union { uint bits; float number; } Word;
    struct Unused { int x; };

    kernel void weigh(global Body* bodies, Span span, global Word* word) {
        bodies[0].mass = bodies[0].position.w * (span.high - span.low);
        word->number = 1.0f;
    }
}

/// It would collide if the macro emitted structs that no parameter reaches.
#[allow(dead_code)]
struct Unused;

#[test]
fn generated_structs_are_ordinary_values() -> Result<()> {
    let body = Body {
        position: [1.0, 2.0, 3.0, 4.0].into(),
        mass: 0.0,
    };
    let device = device();
    let (mut bodies, mut word) = (device.upload(&[body])?, device.upload(&[Word::default()])?);
    device.launch(1, weigh(&mut bodies, Span { low: 1, high: 3 }, &mut word))?;
    assert_eq!(bodies.to_vec()?, [Body { mass: 8.0, ..body }]);
    assert_ne!(bodies.to_vec()?, [body]);
    assert_eq!(
        bytemuck::cast::<Word, u32>(word.to_vec()?[0]),
        1f32.to_bits()
    );
    assert_eq!(
        bytemuck::cast::<Span, [i32; 2]>(Span { low: 1, high: 3 }),
        [1, 3]
    );
    assert_eq!(
        format!("{:?} {:?}", Span::default(), Word::default()),
        "Span { low: 0, high: 0 } Word { .. }"
    );
    Ok(())
}

#[test]
#[deny(deprecated)]
fn two_calls_share_a_header_as_the_error_advises() -> Result<()> {
    cl_kernel! {
        #include "kernels/include/shapes.h"
        kernel void grow(global Circle* circles) { circles->radius += 1; }
    }
    cl_kernel! {
        #![cl(types(Point = Point, Circle = Circle))]
        #include "kernels/include/shapes.h"
        kernel void shift(global Circle* circles, Point by) { circles->centre.y += by.y; }
    }
    // Another scope can have its own.
    {
        cl_kernel! {
            #include "kernels/include/shapes.h"
            kernel void grow(Circle circle) {}
        }
    }
    let device = device();
    let mut circles = device.zeros::<Circle>(1)?;
    let by = Point { x: 0.0, y: 2.0 };
    device.launch(1, grow(&mut circles))?;
    device.launch(1, shift(&mut circles, by))?;
    let expected = Circle {
        centre: by,
        radius: 1.0,
    };
    assert_eq!(circles.to_vec()?, [expected]);
    Ok(())
}

#[test]
fn existing_types_stand_for_structs() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    #[repr(transparent)]
    struct Metres(f32);

    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Pair<T>(u8, [T; 1]);

    cl_kernel! {
        #![cl(types(Body = crate::Body, Tagged = Pair<Metres>))]
        typedef struct { float4 position; float mass; } Body;
        struct Tagged { uchar tag; float length[1]; };
        typedef struct { char first; struct Tagged inner; } Outer;
        kernel void mix_in(global Body* bodies, Outer outer) { bodies->mass = outer.inner.tag * *outer.inner.length; }
    }
    let device = device();
    let mut bodies = device.zeros::<Body>(1)?;
    device.launch(
        1,
        mix_in(
            &mut bodies,
            Outer {
                first: 0,
                inner: Pair(3, [Metres(1.5)]),
            },
        ),
    )?;
    assert_eq!(bodies.to_vec()?[0].mass, 4.5);
    Ok(())
}
