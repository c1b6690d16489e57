//! Kernels that are generic in their types.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

mod common;

use cl_kernel::half::f16;
use cl_kernel::{Buffer, Device, DeviceType, Grid, Launch, Local, Result, cl_kernel};
use cl_kernel::{Double2, Double4, Float2, Float3, Float4, Int4, Uchar2};
use common::{assert_fails, device, fresh_device};
use std::sync::atomic::Ordering::Relaxed;

cl_kernel! {
    #![cl(generic(T: Real = [float, double]), program = REALS)]
    #define SCALE 2
    #define PER_LINE (64 / (int)sizeof(T))
    typedef T_VECTOR(4) Quad;
    typedef struct { T re, im; } Complex;
    typedef struct { uchar tag; Quad position; Complex history[2]; } Body;

    kernel void axpy(T a, global const T* x, global T* y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    }
    kernel void scale(global T* x) { x[get_global_id(0)] *= SCALE * PER_LINE; }
    kernel void spread(global const T* x, Quad weights, global Quad* out) {
        out[get_global_id(0)] = x[get_global_id(0)] * weights;
    }
    kernel void reverse(global Quad* x) { x[get_global_id(0)] = x[get_global_id(0)].wzyx; }
    kernel void push(global Body* bodies, Complex by) {
        global Body* body = bodies + get_global_id(0);
        body->history[1] = body->history[0];
        body->history[0] = by;
        body->position.w += by.im * body->tag;
    }
    kernel void tenth(global double* out) { out[0] = T_LITERAL(0.1); }
    kernel void count(global int* out) { out[get_global_id(0)] = get_global_id(0); }
}

fn step<T: Real>(device: &Device, a: T, x: &Buffer<T>, y: &mut Buffer<T>) -> Result<()> {
    device.launch(y.len(), axpy(a, x, y))
}

#[test]
fn the_type_is_inferred_from_the_arguments() -> Result<()> {
    let device = device();
    let mut floats = device.upload(&[1.0f32, 2.0])?;
    step(&device, 1e-9, &device.upload(&[1.0, 1e9])?, &mut floats)?;
    assert_eq!(floats.to_vec()?, [1.0, 3.0]);

    let mut doubles = device.upload(&[0.0, 1.0f64, 2.0])?;
    let x = device.upload(&[1.0, 1e9])?;
    device.launch(2, axpy(1e-9, &x, &mut doubles.slice_mut(1..)))?;
    assert_eq!(doubles.to_vec()?, [0.0, 1.0 + 1e-9, 3.0]);
    Ok(())
}

#[test]
fn a_safe_launch_guards_each_instance() -> Result<()> {
    fn overrun<T: Real>() -> Result<()> {
        let device = device();
        let mut y = device.zeros::<T>(8)?;
        step(&device, T::default(), &device.zeros(7)?, &mut y)?;
        assert_fails(y.to_vec(), &["x[7]", "macro_generics.rs:"]);
        Ok(())
    }
    overrun::<f32>().and(overrun::<f64>())
}

#[test]
fn defines_and_constants_follow_the_type() -> Result<()> {
    let device = device();
    let mut floats = device.upload(&[1.0f32])?;
    let mut doubles = device.upload(&[1.0f64])?;
    device.launch(1, scale(&mut floats).define("SCALE", 3))?;
    device.launch(1, scale(&mut doubles))?;
    assert_eq!((floats.to_vec()?[0], doubles.to_vec()?[0]), (48.0, 16.0));
    assert_eq!(scale::SCALE, 2);
    assert_eq!(scale::Kernel::<f32>::PER_LINE, 16);
    assert_eq!(scale::Kernel::<f64>::PER_LINE, 8);

    let broken = device.launch(1, scale(&mut doubles).define("SCALE", "nothing"));
    assert_fails(broken, &["with T = double", "`nothing`"]);
    let retyped = device.launch(1, scale(&mut doubles).define("T", "float"));
    assert_fails(retyped, &["no longer fits"]);
    Ok(())
}

#[test]
fn vectors_of_the_type_are_associated_types() -> Result<()> {
    fn outer_product<T: Real>(x: &[T], weights: [T; 4]) -> Result<Vec<[T; 4]>> {
        let device = device();
        let mut out = device.zeros::<T::Vector4>(x.len())?;
        device.launch(
            x.len(),
            spread(&device.upload(x)?, weights.into(), &mut out),
        )?;
        device.launch(x.len(), reverse(&mut out))?;
        Ok(out.to_vec()?.into_iter().map(Into::into).collect())
    }
    let weights = [1.0f32, 2.0, 3.0, 4.0];
    assert_eq!(outer_product(&[2.0], weights)?, [[8.0, 6.0, 4.0, 2.0]]);
    assert_eq!(
        outer_product(&[0.1f64], [0.0, 0.0, 1.0, 2.0])?,
        [[0.2, 0.1, 0.0, 0.0]]
    );

    let device = device();
    let mut floats = device.upload(&[Float4::from(weights)])?;
    device.launch(1, reverse(&mut floats))?;
    assert_eq!(*floats.to_vec()?[0], [4.0, 3.0, 2.0, 1.0]);
    device.launch(1, reverse::<f64>(&mut device.zeros::<Double4>(1)?))
}

#[test]
fn structs_that_hold_the_type_are_generic() -> Result<()> {
    fn pushed<T: Real + From<u8>>() -> Result<()> {
        let device = device();
        let by = Complex::<T> {
            re: 1.into(),
            im: 2.into(),
        };
        let body = Body {
            tag: 3,
            ..Body::default()
        };
        let mut bodies = device.upload(&[body; 2])?;
        device.launch(2, push(&mut bodies, by))?;
        device.launch(2, push(&mut bodies, by))?;
        let expected = Body {
            tag: 3,
            position: [0, 0, 0, 12].map(T::from).into(),
            history: [by; 2],
        };
        assert_eq!(bodies.to_vec()?, [expected; 2]);
        Ok(())
    }
    assert_eq!((size_of::<Body<f32>>(), size_of::<Body<f64>>()), (48, 96));
    let one = Complex { re: 1f32, im: 0.0 };
    assert_eq!(cl_kernel::bytemuck::cast::<_, [f32; 2]>(one), [1.0, 0.0]);
    pushed::<f32>().and(pushed::<f64>())
}

#[test]
fn a_kernel_is_generic_only_in_what_changes_it() -> Result<()> {
    let device = device();
    let mut out = device.zeros::<f64>(1)?;
    device.launch(1, tenth::<f32>(&mut out))?;
    assert_eq!(out.to_vec()?, [f64::from(0.1f32)]);
    let launch: Launch<'_, tenth::Kernel<f64>> = tenth(&mut out);
    device.launch(1, launch)?;
    assert_eq!(out.to_vec()?, [0.1]);

    let mut numbers = device.zeros(3)?;
    let launch: Launch<'_, count::Kernel> = count(&mut numbers);
    device.launch(3, launch)?;
    assert_eq!(numbers.to_vec()?, [0, 1, 2]);
    Ok(())
}

#[test]
fn a_type_that_reaches_a_kernel_indirectly_makes_it_generic() -> Result<()> {
    cl_kernel! {
        #![cl(generic(T: Narrow = [uchar, ushort]))]
        typedef T word;
        typedef struct { word value; } Cell;
        enum { SIZE = sizeof(T) };
        constant int LIMITS[] = {0, T_MAX};
        int wrapped(int x) { return (word)x; }
        kernel void by_helper(global int* x) { *x = wrapped(-1); }
        kernel void by_struct(global int* x) { Cell cell = {*x}; *x = cell.value; }
        kernel void by_enum(global int* x) { *x = SIZE; }
        kernel void by_table(global int* x) { *x = LIMITS[*x & 1]; }
    }
    fn results<T: Narrow>() -> Result<Vec<i32>> {
        let device = device();
        let mut x = device.upload(&[-1; 4])?;
        device.launch(1, by_helper::<T>(&mut x.slice_mut(0..)))?;
        device.launch(1, by_struct::<T>(&mut x.slice_mut(1..)))?;
        device.launch(1, by_enum::<T>(&mut x.slice_mut(2..)))?;
        device.launch(1, by_table::<T>(&mut x.slice_mut(3..)))?;
        x.to_vec()
    }
    assert_eq!(results::<u8>()?, [255, 255, 1, 255]);
    assert_eq!(results::<u16>()?, [65535, 65535, 2, 65535]);
    Ok(())
}

#[test]
fn each_instance_is_checked_and_built_at_its_first_use() -> Result<()> {
    let device = fresh_device();
    let checked = || device.__statistics().checked.load(Relaxed);
    let mut floats = device.zeros::<f32>(1)?;
    device.launch(1, scale(&mut floats))?;
    device.launch(1, count(&mut device.zeros(1)?))?;
    assert_eq!(checked(), 1);
    REALS.build(&device)?;
    assert_eq!(checked(), 2);
    let built = common::builds(&device);
    device.launch(1, scale(&mut device.zeros::<f64>(1)?))?;
    assert_eq!(common::builds(&device), built);
    Ok(())
}

#[test]
fn the_program_gives_each_instance() -> Result<()> {
    assert!(REALS.source().contains("float re"));
    let doubles = REALS.instance(&["double"])?;
    assert!(doubles.source().contains("double re"));
    assert_fails(REALS.instance(&["int"]), &["T = [float, double]"]);
    assert_fails(doubles.instance(&["double"]), &["not generic"]);

    let device = device();
    let mut x = device.upload(&[1.0f64])?;
    device.launch(1, doubles.kernel("scale")?.call((&mut x,)))?;
    device.launch(1, scale(&mut x).erase())?;
    assert_eq!(x.to_vec()?, [256.0]);
    Ok(())
}

mod numbers {
    cl_kernel::cl_kernel! {
        #![cl(generic(T: Number = [char, uchar, short, unsigned short, int, uint, long, ulong, float, double]))]
        #if T_IS_FLOAT
        typedef T Total;
        #elif T_IS_SIGNED
        typedef long Total;
        #else
        typedef ulong Total;
        #endif

        kernel void describe(global T* limits, global int* facts) {
            limits[0] = T_MIN;
            limits[1] = T_MAX;
            limits[2] = T_CONVERT(2.5f) * T_LITERAL(2.0);
            int all[] = {T_BITS, T_LANES, T_IS_FLOAT, T_IS_INTEGER, T_IS_SIGNED, T_IS(ushort)};
            for (int i = 0; i < 6; i++) facts[i] = all[i];
        }

        /// Unsigned numbers that have the order of the values.
        kernel void to_keys(global const T* x, global T_UNSIGNED* keys) {
            size_t i = get_global_id(0);
            T_UNSIGNED bits = T_AS_UNSIGNED(x[i]), sign = (T_UNSIGNED)T_IS_SIGNED << (T_BITS - 1);
            keys[i] = T_IS_FLOAT && x[i] < 0 ? ~bits : bits ^ sign;
        }

        kernel void total(global const T* x, local Total* scratch, global Total* out) {
            scratch[get_local_id(0)] = T_AS((T_SIGNED)T_AS_UNSIGNED(x[get_global_id(0)]));
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) out[get_group_id(0)] = scratch[0] + scratch[1] + scratch[2];
        }
    }
}

#[test]
fn kernels_ask_about_each_of_the_ten_numbers() -> Result<()> {
    fn check<T: numbers::Number>(limits: [T; 3], facts: [i32; 6], total: T::Total) -> Result<()>
    where
        T::Unsigned: Ord,
    {
        let device = device();
        let mut found = device.zeros::<T>(3)?;
        let mut answers = device.zeros(6)?;
        let mut keys = device.zeros(3)?;
        let mut sum = device.zeros(1)?;
        device.launch(1, numbers::describe(&mut found, &mut answers))?;
        device.launch(3, numbers::to_keys(&found, &mut keys))?;
        let one_group = Grid::new(3).local(3);
        device.launch(one_group, numbers::total(&found, Local::new(3), &mut sum))?;
        assert_eq!(
            (found.to_vec()?, answers.to_vec()?),
            (limits.into(), facts.into())
        );
        let keys = keys.to_vec()?;
        assert!(keys[0] < keys[2] && keys[2] < keys[1], "{keys:?}");
        assert_eq!(sum.to_vec()?, [total]);
        Ok(())
    }
    check([i8::MIN, i8::MAX, 4], [8, 1, 0, 1, 1, 0], 3)?;
    check([0, u8::MAX, 4], [8, 1, 0, 1, 0, 0], 259)?;
    check([i16::MIN, i16::MAX, 4], [16, 1, 0, 1, 1, 0], 3)?;
    check([0, u16::MAX, 4], [16, 1, 0, 1, 0, 1], 65539)?;
    check([i32::MIN, i32::MAX, 4], [32, 1, 0, 1, 1, 0], 3)?;
    check([0, u32::MAX, 4], [32, 1, 0, 1, 0, 0], (1 << 32) + 3)?;
    check([i64::MIN, i64::MAX, 4], [64, 1, 0, 1, 1, 0], 3)?;
    check([0, u64::MAX, 4], [64, 1, 0, 1, 0, 0], 3)?;
    check([f32::MIN, f32::MAX, 5.0], [32, 1, 1, 0, 1, 0], 5.0)?;
    check([f64::MIN, f64::MAX, 5.0], [64, 1, 1, 0, 1, 0], 5.0)
}

#[test]
fn several_parameters_give_every_combination() -> Result<()> {
    cl_kernel! {
        #![cl(generic(In: Narrow = [uchar, short], Out: Wide = [int, float], Other: Wide = [int, float]))]
        #if In_IS_SIGNED && Out_IS(float)
        typedef double Mixed;
        #else
        typedef Out Mixed;
        #endif
        typedef struct { In before; Out after; } Pair;
        kernel void halve(global const In* x, global Pair* pairs, global Mixed* mixed) {
            size_t i = get_global_id(0);
            pairs[i] = (Pair){x[i], (Out)x[i] / 2};
            mixed[i] = (Mixed)x[i] / 10;
        }
        kernel void convert(Out from, global Other* to) { *to = from; }
    }
    fn halved<I: Narrow, O: Wide>(value: I) -> Result<(O, I::Mixed<O>)> {
        let device = device();
        let mut pairs = device.zeros::<Pair<I, O>>(1)?;
        let mut mixed = device.zeros(1)?;
        device.launch(1, halve(&device.upload(&[value])?, &mut pairs, &mut mixed))?;
        assert_eq!(pairs.to_vec()?[0].before, value);
        Ok((pairs.to_vec()?[0].after, mixed.to_vec()?[0]))
    }
    assert_eq!(halved::<u8, i32>(255)?, (127, 25));
    assert_eq!(halved::<u8, f32>(255)?, (127.5, 25.5f32));
    assert_eq!(halved::<i16, i32>(-301)?, (-150, -30));
    assert_eq!(halved::<i16, f32>(-301)?, (-150.5, -30.1f64));

    let device = device();
    let mut to = device.zeros::<i32>(1)?;
    device.launch(1, convert(2.5f32, &mut to))?;
    assert_eq!(to.to_vec()?, [2]);
    Ok(())
}

#[test]
fn the_type_can_be_a_vector() -> Result<()> {
    cl_kernel! {
        #![cl(generic(V: Vector = [float3, int4, uchar2, double2]))]
        kernel void clamp_to(global V* x, V_SCALAR limit) { *x = min(*x, min((V)limit, V_MAX)); }
    }
    fn clamped<V: Vector>(value: V, limit: V::Scalar) -> Result<V> {
        let device = device();
        let mut x = device.upload(&[value])?;
        device.launch(1, clamp_to(&mut x, limit))?;
        Ok(x.to_vec()?[0])
    }
    assert_eq!(
        *clamped(Float3::from([1.0, 2.0, 3.0]), 1.5)?,
        [1.0, 1.5, 1.5]
    );
    assert_eq!(*clamped(Int4::from([-5, 0, 5, 9]), 4)?, [-5, 0, 4, 4]);
    assert_eq!(*clamped(Uchar2::from([200, 7]), 100)?, [100, 7]);
    assert_eq!(*clamped(Double2::from([0.3, 0.1]), 0.2)?, [0.2, 0.1]);
    Ok(())
}

#[test]
fn the_type_can_be_a_struct() -> Result<()> {
    #[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
    #[repr(C)]
    struct Own(Float2);

    cl_kernel! {
        #![cl(generic(T: Item = [Span, Twin, struct Tagged, Given]), types(Given = Own))]
        typedef struct { int low, high; } Span;
        typedef struct { int low, high; } Twin;
        struct Tagged { char tag; long value; };
        typedef struct { float2 v; } Given;
        typedef struct { T item; int is_twin; } Slot;
        kernel void wrap(T item, Span span, global Slot* slots) {
            slots[span.low] = (Slot){item, T_IS(Twin) + 2 * T_IS(Tagged) + T_IS_FLOAT};
        }
    }
    fn wrapped<T: Item>(item: T) -> Result<i32> {
        let device = device();
        let mut slots = device.zeros(2)?;
        device.launch(1, wrap(item, Span { low: 1, high: 0 }, &mut slots))?;
        let slot: Slot<T> = slots.to_vec()?[1];
        assert_eq!(slot.item, item);
        Ok(slot.is_twin)
    }
    assert_eq!(wrapped(Span { low: 1, high: 2 })?, 0);
    assert_eq!(wrapped(Twin { low: 3, high: 4 })?, 1);
    assert_eq!(wrapped(Tagged { tag: 5, value: 6 })?, 2);
    assert_eq!(wrapped(Own([7.0, 8.0].into()))?, 0);
    Ok(())
}

#[test]
fn structs_keep_their_layout_in_every_instance() -> Result<()> {
    cl_kernel! {
        #![cl(generic(T: Whole = [char, long]))]
        typedef struct __attribute__((packed)) { char first; T value; T_VECTOR(2) two; } Packed;
        typedef struct __attribute__((aligned(4))) { T value; } Aligned;
        typedef union { T value; int other; } Either;
        typedef struct { T values[16 / sizeof(T)]; } Line;
        typedef struct {
            Line line;
            #if T_IS(long)
            int more;
            #endif
        } Uneven;
        kernel void gather(Packed packed, Aligned aligned, Either either, Uneven uneven, global T* out) {
            *out = packed.value + packed.two.y + aligned.value + either.value + uneven.line.values[1];
        }
    }
    fn gathered<T: Whole + From<i8>>(uneven: T::Uneven) -> Result<T> {
        let packed = Packed {
            first: 0,
            value: 1.into(),
            two: [0.into(), 2.into()].into(),
        };
        let aligned = Aligned { value: 4.into() };
        let either = Either { value: 8.into() };
        let device = device();
        let mut out = device.zeros::<T>(1)?;
        device.launch(1, gather(packed, aligned, either, uneven, &mut out))?;
        Ok(out.to_vec()?[0])
    }
    let line = Line { values: [16; 16] };
    assert_eq!(gathered::<i8>(Uneven_char { line })?, 31);
    let line = Line { values: [0, 32] };
    assert_eq!(gathered::<i64>(Uneven_long { line, more: 0 })?, 47);
    assert_eq!(
        (size_of::<Packed<i64>>(), align_of::<Aligned<i8>>()),
        (25, 4)
    );
    Ok(())
}

#[test]
fn a_generic_type_of_ones_own_stands_for_a_struct() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
    #[repr(C)]
    struct Range<T>(T, T);

    cl_kernel! {
        #![cl(generic(T: Bound = [short, double]), types(range_t = Range<T>))]
        typedef struct { T low, high; } range_t;
        kernel void widen(global range_t* all) { all->high += all->low; }
    }
    let device = device();
    let mut shorts = device.upload(&[Range(1i16, 2)])?;
    let mut doubles = device.upload(&[Range(0.5f64, 2.0)])?;
    device.launch(1, widen(&mut shorts))?;
    device.launch(1, widen(&mut doubles))?;
    assert_eq!(
        (shorts.to_vec()?[0], doubles.to_vec()?[0]),
        (Range(1, 3), Range(0.5, 2.5))
    );
    Ok(())
}

#[test]
fn a_type_that_the_device_lacks_stops_only_its_own_instance() -> Result<()> {
    cl_kernel! {
        #![cl(generic(T: Float = [half, float]), program = SQUARES)]
        #if T_IS(half)
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #endif
        kernel void square(global T* x) { *x = *x * *x + T_LITERAL(0.5) + T_EPSILON * 0; }
        kernel void clear(global int* x) { *x = 0; }
    }
    let device = device();
    SQUARES.build(&device)?;
    let mut halves = device.upload(&[f16::from_f32(3.0)])?;
    let launched = device.launch(1, square(&mut halves));
    if device.supports("cl_khr_fp16") {
        assert_eq!((launched, halves.to_vec()?[0].to_f32()), (Ok(()), 9.5));
    } else {
        assert_fails(launched, &["this device has no fp16"]);
    }
    let mut floats = device.upload(&[3.0f32])?;
    device.launch(1, square(&mut floats))?;
    device.launch(1, clear(&mut device.zeros(1)?))?;
    assert_eq!(floats.to_vec()?, [9.5]);
    Ok(())
}

#[test]
fn a_source_keeps_its_own_macros_and_a_list_can_have_one_type() -> Result<()> {
    cl_kernel! {
        #![cl(generic(T: Only = [float]), source = "
            #define PASTE(a, b) a##b
            #define JOIN(a, b) PASTE(a, b)
            #define T_MAX 7
            kernel void fill(T value, global JOIN(T, 2)* x) { *x = (JOIN(T, 2))(value, T_MAX); }
        ")]
    }
    fn filled<T: Only>(value: T) -> Result<Float2> {
        let device = device();
        let mut x = device.zeros(1)?;
        device.launch(1, fill(value, &mut x))?;
        Ok(x.to_vec()?[0])
    }
    assert_eq!(*filled(1.0f32)?, [1.0, 7.0]);
    Ok(())
}

#[test]
fn supertraits_let_two_calls_share_a_struct_and_give_the_host_arithmetic() -> Result<()> {
    cl_kernel! {
        #![cl(generic(T: Second + Real + std::ops::Mul<Output = Self> = [float, double]))]
        #![cl(types(Complex = Complex<T>, Body = Body<T>))]
        typedef struct { T re, im; } Complex;
        typedef struct { uchar tag; T_VECTOR(4) position; Complex history[2]; } Body;
        kernel void stamp(global Body* body, Complex value) { body->history[1] = value; }
    }
    fn stamped<T: Second>(re: T, im: T) -> Result<T> {
        let device = device();
        let mut body = device.zeros::<Body<T>>(1)?;
        device.launch(1, stamp(&mut body, Complex { re, im }))?;
        let last = body.to_vec()?[0].history[1];
        Ok(last.re * last.im)
    }
    assert_eq!(stamped(2.0f32, 3.0)?, 6.0);
    assert_eq!(stamped(0.1f64, 3.0)?, 0.1 * 3.0);
    Ok(())
}
