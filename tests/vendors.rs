//! Vendors' builtins and macros, and clang's extensions.
//!
//! AMD's and NVIDIA's compilers are also simulated, by text that the mock puts before each program.
//! Intel's builtins run where the device has them, and must be `Unsupported` elsewhere.

mod common;
#[path = "robust/mock.rs"]
mod mock;

use cl_kernel::{Device, Error, Grid, Program, Result, cl_kernel};
use common::{builds, device, fresh_device};
use mock::with_mock;
use std::fmt::Debug;

const DEVICE_EXTENSIONS: u32 = 0x1030;
const WORDS: [u32; 8] = [
    0,
    1,
    2,
    0x80,
    0x1234_5678,
    0x7fff_ffff,
    0x8000_0000,
    u32::MAX,
];

#[track_caller]
fn assert_unsupported(result: Result<impl Debug>, name: &str) {
    assert!(
        matches!(&result, Err(Error::Unsupported(message)) if message.contains(name)),
        "it should be unsupported for lack of {name}: {result:?}"
    );
}

cl_kernel! {
    typedef float Floats __attribute__((vector_size(16)));
    typedef __UINT32_TYPE__ Words __attribute__((vector_size(16)));

    #define VALUE x

    uint next(uint* counter) { return (*counter)++; }

    // An index from a buffer needs a guard, so the safe launch runs a copy.
    kernel void evaluate(global const uint* words, global const uint* order, global ulong* out) {
        __SIZE_TYPE__ at = order[get_global_id(0)];
        uint x = words[at], spare = x;
        int popcount = __builtin_popcount(x);
        out[at] = VALUE;
    }
}

/// Runs the expression on each word, as written and in the guarded copy.
#[track_caller]
fn assert_computes(expression: &str, reference: impl Fn(u32) -> u64) {
    let device = device();
    let words = device.upload(&WORDS).unwrap();
    let order = device.upload(&[7, 6, 5, 4, 3, 2, 1, 0]).unwrap();
    for is_safe in [false, true] {
        let mut out = device.upload(&[0; 8]).unwrap();
        let launch = evaluate(&words, &order, &mut out).define("VALUE", expression);
        let launched = if is_safe {
            device.launch(8, launch)
        } else {
            // SAFETY: each index is below 8.
            unsafe { device.launch_unchecked(8, launch) }
        };
        launched.unwrap();
        let wanted = WORDS.map(&reference);
        assert_eq!(
            out.to_vec().unwrap(),
            wanted,
            "{expression}, safe: {is_safe}"
        );
    }
}

#[test]
fn counting_bits() {
    let counts = "popcount | __builtin_clz(x) << 6 | __builtin_ctz(x) << 12 | \
        __builtin_ffs(x) << 18 \
        | __builtin_parity(x) << 24 | (ulong)__builtin_ctzll((ulong)x << 8) << 32 \
        | (ulong)__builtin_clzl(x) << 40 | (ulong)__builtin_ctz(48) << 48";
    assert_computes(counts, |x| {
        let first_set = if x == 0 { 0 } else { x.trailing_zeros() + 1 };
        let low = x.count_ones()
            | x.leading_zeros() << 6
            | x.trailing_zeros() << 12
            | first_set << 18
            | (x.count_ones() & 1) << 24;
        let wide = u64::from(x);
        let high = (wide << 8).trailing_zeros() | wide.leading_zeros() << 8 | 4 << 16;
        u64::from(high) << 32 | u64::from(low)
    });
}

#[test]
fn moving_bits() {
    let moved = "__builtin_bswap64(x) + __builtin_bitreverse32(x) + __builtin_bswap16(x) \
        + __builtin_rotateleft32(x, 40) + __builtin_rotateright8(x, 3) \
        + __builtin_bitreverse64(x) + __builtin_bitreverse8(x) + (uint)__builtin_abs(x)";
    assert_computes(moved, |x| {
        let parts = [
            u64::from(x).swap_bytes(),
            x.reverse_bits().into(),
            (x as u16).swap_bytes().into(),
            x.rotate_left(8).into(),
            (x as u8).rotate_right(3).into(),
            u64::from(x).reverse_bits(),
            (x as u8).reverse_bits().into(),
            (x as i32).unsigned_abs().into(),
        ];
        parts.into_iter().fold(0, u64::wrapping_add)
    });
}

#[test]
fn arithmetic_that_reports_overflow() {
    let sums = "({ uint sum; bool under = __builtin_add_overflow(x, -2, &spare); \
        bool over = __builtin_uadd_overflow(x, x, &sum); (ulong)(sum ^ spare) << 2 | under \
        << 1 | over; })";
    assert_computes(sums, |x| {
        let (spare, under) = x.overflowing_sub(2);
        let (sum, over) = x.overflowing_add(x);
        u64::from(sum ^ spare) << 2 | u64::from(under) << 1 | u64::from(over)
    });
}

#[test]
fn floats() {
    let tests = "__builtin_isnan(as_float(x)) | !!__builtin_signbit(as_float(x)) << 1 \
        | __builtin_isinf(x & 1 ? __builtin_inff() : __builtin_nanf(\"\")) << 2 \
        | (int)__builtin_fmaf(__builtin_fabsf(-2.0f), __builtin_floorf((x & 255) / 4.0f), 1) << 3";
    assert_computes(tests, |x| {
        let float = f32::from_bits(x);
        let rest = (x & 1) << 2 | (2 * ((x & 255) / 4) + 1) << 3;
        u64::from(float.is_nan()) | u64::from(float.is_sign_negative()) << 1 | u64::from(rest)
    });
}

#[test]
fn a_conditional_without_its_middle_evaluates_once() {
    assert_computes(
        "({ ulong first = next(&spare) ?: 70L; first << 32 | spare; })",
        |x| u64::from(if x == 0 { 70 } else { x }) << 32 | u64::from(x.wrapping_add(1)),
    );
}

#[test]
fn vectors_of_a_size() {
    let lanes = "({ Words w = {x, 1, 2, x & 255}; Floats f = __builtin_convertvector(w, Floats); \
        Words mixed = __builtin_shufflevector(w, (Words)(f * 2.0f), 7, 0, 1, 2); \
        (ulong)mixed[0] << 32 | __builtin_astype(mixed[1], uchar4).y; })";
    assert_computes(lanes, |x| {
        let doubled = (x & 255) as f32 * 2.0;
        u64::from(doubled.to_bits()) << 32 | u64::from(x >> 8 & 255)
    });
}

cl_kernel! {
    // Rotates by a byte, and says in `path` how.
    kernel void turn(global uint* words, global const uint* order, global int* path) {
        uint at = order[get_global_id(0)], x = words[at];
    #if __AMDGCN_WAVEFRONT_SIZE == 64 && __has_builtin(__builtin_amdgcn_alignbit)
        words[at] = __builtin_amdgcn_alignbit(x, x, 8);
        path[at] = 2;
    #elif defined(cl_amd_media_ops)
        words[at] = amd_bitalign(x, x, 8u);
        path[at] = 1;
    #else
        words[at] = rotate(x, 24u);
        path[at] = 0;
    #endif
    }

    kernel void amd_only(global uint* words) {
        words[get_global_id(0)] = amd_bytealign(words[get_global_id(0)], 0u, 1u);
    }

    kernel void gcn_only(global uint* words) {
        words[get_global_id(0)] = __builtin_amdgcn_udot4(words[get_global_id(0)], 1, 0, false);
    }

    kernel void arm_only(global uint* words) {
        words[get_global_id(0)] = arm_dot_acc((ushort2)(1), (ushort2)(2), 3u);
    }

    kernel void qualcomm_only(global uint* words) {
        words[get_global_id(0)] = qcom_udot8_acc(1, 2, 3);
    }
}

/// The path that `turn` takes. It must give the right words, and catch a stray index.
fn path_of_turn(device: &Device) -> i32 {
    let mut words = device.upload(&WORDS).unwrap();
    let mut path = device.upload(&[-1; 8]).unwrap();
    let order = device.upload(&[0, 1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
    device
        .launch(8, turn(&mut words, &order, &mut path))
        .unwrap();
    assert_eq!(
        words.to_vec().unwrap(),
        WORDS.map(|word| word.rotate_right(8))
    );
    let taken = path.to_vec().unwrap()[0];

    let strayed = device.launch(9, turn(&mut words, &order, &mut path));
    assert!(matches!(
        strayed.and_then(|()| device.finish()),
        Err(Error::Fault(_))
    ));
    taken
}

#[test]
fn other_vendors_builtins_are_unsupported() {
    let device = device();
    let mut words = device.upload(&WORDS).unwrap();
    if !device.supports("cl_amd_media_ops") {
        assert_unsupported(device.launch(8, amd_only(&mut words)), "cl_amd_media_ops");
        assert_unsupported(
            device.launch(8, gcn_only(&mut words)),
            "__builtin_amdgcn_udot4",
        );
        assert_eq!(path_of_turn(&device), 0);
    }
    assert_unsupported(device.launch(8, arm_only(&mut words)), "accumulate_int16");
    assert_unsupported(
        device.launch(8, qualcomm_only(&mut words)),
        "cl_qcom_dot_product8",
    );
}

const AMD_EXTENSIONS: &[u8] = b"cl_khr_byte_addressable_store cl_amd_media_ops\0";

#[test]
fn a_simulated_amd_device_runs_its_media_ops() {
    with_mock(|mock| {
        mock.answer(DEVICE_EXTENSIONS, AMD_EXTENSIONS);
        mock.predefine(
            c"#define amd_bitalign(high, low, by) ((uint)(upsample(high, low) >> (by)))
              #define amd_bytealign(high, low, by) amd_bitalign(high, low, 8 * (by))\n",
        );
        let device = device();
        assert_eq!(path_of_turn(&device), 1);
        let mut words = device.upload(&WORDS).unwrap();
        device.launch(8, amd_only(&mut words)).unwrap();
        assert_eq!(words.to_vec().unwrap(), WORDS.map(|word| word << 24));
    });
}

#[test]
fn a_simulated_amd_compiler_offers_some_of_its_builtins() {
    with_mock(|mock| {
        mock.answer(DEVICE_EXTENSIONS, AMD_EXTENSIONS);
        mock.predefine(
            c"#define __AMDGCN_WAVEFRONT_SIZE 64
              #define __builtin_amdgcn_alignbit(high, low, by) ((uint)(upsample(high, low) >> (by)))
              #define amd_bytealign(high, low, by) (high)\n",
        );
        let device = device();
        assert_eq!(path_of_turn(&device), 2);
        let mut words = device.upload(&WORDS).unwrap();
        assert_unsupported(
            device.launch(8, gcn_only(&mut words)),
            "__builtin_amdgcn_udot4",
        );
    });
}

cl_kernel! {
    kernel void compiler(global long* out) {
        out[0] = out[1] = 0;
    #ifdef __NV_CL_C_VERSION
        out[0] = __NV_CL_C_VERSION;
    #endif
    #ifdef __clang_major__
        out[1] = __clang_major__;
    #endif
    }

    // The high word of a square, and in `path` how it was found.
    kernel void square(global uint* words, global int* path) {
        uint x = words[get_global_id(0)];
    #ifdef __NV_CL_C_VERSION
        #ifdef SIMULATED
        __asm__("");
        x = mul_hi(x, x);
        #else
        asm("mul.hi.u32 %0, %1, %1;" : "=r"(x) : "r"(x));
        #endif
        path[get_global_id(0)] = 1;
    #else
        x = mul_hi(x, x);
        path[get_global_id(0)] = 0;
    #endif
        words[get_global_id(0)] = x;
    }
}

fn is_nvidia(device: &Device) -> bool {
    device.supports("cl_nv_compiler_options")
}

/// The paths that a safe and an unchecked launch of `square` take.
fn paths_of_square(device: &Device) -> [i32; 2] {
    [true, false].map(|is_safe| {
        let mut words = device.upload(&WORDS).unwrap();
        let mut path = device.upload(&[-1; 8]).unwrap();
        let mut launch = square(&mut words, &mut path);
        if !is_nvidia(device) {
            launch = launch.define("SIMULATED", 1);
        }
        let launched = if is_safe {
            device.launch(8, launch)
        } else {
            // SAFETY: both buffers have an element for each work-item.
            unsafe { device.launch_unchecked(8, launch) }
        };
        launched.unwrap();
        let high_words = WORDS.map(|word| (u64::from(word).pow(2) >> 32) as u32);
        assert_eq!(words.to_vec().unwrap(), high_words);
        path.to_vec().unwrap()[0]
    })
}

#[test]
fn the_drivers_own_macros_are_defined() {
    let device = device();
    let mut out = device.upload(&[-1; 2]).unwrap();
    device.launch(1, compiler(&mut out)).unwrap();
    let values = out.to_vec().unwrap();
    assert_eq!(values[0] != 0, is_nvidia(&device), "{values:?}");
    // NVIDIA's compiler need not call itself clang.
    assert!(values[1] >= 3 || is_nvidia(&device), "{values:?}");
    assert_eq!(paths_of_square(&device), [0, is_nvidia(&device).into()]);
}

#[test]
fn only_a_safe_launch_passes_over_a_path_with_assembly() {
    with_mock(|mock| {
        mock.predefine(c"#undef __NV_CL_C_VERSION\n#define __NV_CL_C_VERSION 123\n");
        let device = device();
        assert_eq!(paths_of_square(&device), [0, 1]);
        assert_eq!(paths_of_square(&device.sanitized().unwrap()), [0, 0]);
        // Another kernel of the program keeps its vendor's path.
        let mut out = device.upload(&[-1; 2]).unwrap();
        let launch = compiler(&mut out).define("SIMULATED", 1);
        device.launch(1, launch).unwrap();
        assert_eq!(out.to_vec().unwrap()[0], 123);
    });
}

/// What a kernel leaves in its buffer if `tuned` is its body under `condition`.
fn outcome(device: &Device, condition: &str, tuned: &str) -> Result<i32> {
    let source = format!(
        "kernel void k(global int* out) {{\n#if {condition}\n{tuned}\n\
         #else\nout[0] = 5;\n#endif\n}}"
    );
    let kernel = Program::from_source(&source)?.kernel("k")?;
    let mut out = device.upload(&[0i32])?;
    device.launch(1, kernel.call((&mut out,)))?;
    Ok(out.to_vec()?[0])
}

#[test]
fn a_path_that_cannot_be_checked_gives_way() {
    with_mock(|mock| {
        mock.answer(DEVICE_EXTENSIONS, b"cl_nv_pragma_unroll\0");
        mock.predefine(c"#define __AMDGCN__ 1\n");
        let device = device();
        for condition in ["defined(__AMDGCN__)", "defined(cl_nv_pragma_unroll)"] {
            assert_eq!(outcome(&device, condition, "out[0] = 6;").unwrap(), 6);
            assert_eq!(
                outcome(&device, condition, "out[0] = secret();").unwrap(),
                5
            );
            assert_eq!(outcome(&device, condition, "__asm__(\"\");").unwrap(), 5);
        }
    });
}

#[test]
fn the_driver_is_asked_once_and_only_when_a_macro_is_named() {
    let device = fresh_device();
    let programs = || builds(&device).0 + builds(&device).1;
    assert_eq!(outcome(&device, "defined(__OWN_GUARD__)", "").unwrap(), 5);
    assert_eq!(programs(), 1);
    assert_eq!(outcome(&device, "defined(__gfx1__)", "").unwrap(), 5);
    assert_eq!(programs(), 3);
    assert_eq!(
        outcome(&device, "!defined(__gfx1__)", "out[0] = 7;").unwrap(),
        7
    );
    assert_eq!(programs(), 4);
}

cl_kernel! {
    // Swaps neighbouring lanes, and the two rows of each block.
    kernel __attribute__((intel_reqd_sub_group_size(8)))
    void swap_blocks(global const uint* in, global uint* out) {
        size_t start = 16 * (get_global_id(0) / 8);
        uint2 rows = intel_sub_group_block_read2(in + start);
        intel_sub_group_block_write2(out + start, intel_sub_group_shuffle_xor(rows.yx, 1u));
    }
}

#[test]
fn intels_blocks_and_shuffles() {
    let device = device();
    let values: Vec<u32> = (0..64).collect();
    let input = device.upload(&values).unwrap();
    let mut out = device.upload(&[0; 64]).unwrap();
    let grid = || Grid::new(32).local(16);
    let launched = device.launch(grid(), swap_blocks(&input, &mut out));
    if !device.supports("cl_intel_subgroups") {
        return assert_unsupported(launched, "cl_intel_subgroups");
    }
    launched.unwrap();
    let swapped: Vec<u32> = values.iter().map(|value| value ^ 9).collect();
    assert_eq!(out.to_vec().unwrap(), swapped);

    // The builtins themselves agree with the plain accesses that a safe launch makes of them.
    let mut unchecked = device.upload(&[0; 64]).unwrap();
    // SAFETY: the four sub-groups cover the 64 elements of each buffer.
    unsafe { device.launch_unchecked(grid(), swap_blocks(&input, &mut unchecked)) }.unwrap();
    assert_eq!(unchecked.to_vec().unwrap(), swapped);

    let strayed = device.launch(grid(), swap_blocks(&input, &mut out.slice_mut(..63)));
    assert!(matches!(
        strayed.and_then(|()| device.finish()),
        Err(Error::Fault(_))
    ));
}
