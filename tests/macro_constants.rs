//! Rust constants in kernels.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

mod common;

use cl_kernel::{Float3, Grid, Result, Uchar2, cl_kernel};
use common::{assert_fails, device};

const CELLS: usize = 12;
const RATE: f32 = 60.0;

cl_kernel! {
    #![cl(consts(CELLS: u32 = crate::CELLS as u32, DT: f32 = 1.0 / RATE), program = CELLULAR)]
    #ifndef CELLS
    #error a constant counts as defined
    #endif
    constant float TWO_STEPS = 2 * DT;

    __attribute__((reqd_work_group_size(CELLS, 1, 1)))
    kernel void rotate_cells(global float* x) {
        local float cells[CELLS];
        size_t i = get_local_id(0);
        cells[i] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = cells[(i + 1) % CELLS] + TWO_STEPS;
    }

    kernel void count_cells(global uint* out, uint index) {
        uint cells[CELLS];
        #pragma unroll CELLS
        for (uint i = 0; i < CELLS; i++) cells[i] = i + 1;
        out[get_global_id(0)] = cells[index];
    }
}

#[test]
fn a_constant_is_a_length_a_group_size_and_a_value() -> Result<()> {
    let device = device();
    let before: Vec<f32> = (0..CELLS).map(|i| i as f32).collect();
    let mut x = device.upload(&before)?;
    device.launch(CELLS, rotate_cells(&mut x))?;
    let after = (0..CELLS).map(|i| before[(i + 1) % CELLS] + 2.0 / RATE);
    assert_eq!(x.to_vec()?, after.collect::<Vec<_>>());

    let wrong_group = Grid::new(CELLS).local(CELLS / 2);
    assert_fails(device.launch(wrong_group, rotate_cells(&mut x)), &["12"]);
    assert!(CELLULAR.source().contains("(uint)12"));
    CELLULAR.build(&device)
}

#[test]
fn a_safe_launch_guards_the_real_length_and_a_define_changes_it() -> Result<()> {
    let device = device();
    let mut out = device.zeros::<u32>(1)?;
    device.launch(1, count_cells(&mut out, 11))?;
    assert_eq!(out.to_vec()?, [12]);
    device.launch(1, count_cells(&mut out, 12).define("CELLS", 13))?;
    assert_eq!(out.to_vec()?, [13]);
    device.launch(1, count_cells(&mut out, 12))?;
    assert_fails(out.to_vec(), &["cells[12]", "12 elements"]);
    Ok(())
}

#[test]
fn every_number_arrives_exactly_and_with_its_type() -> Result<()> {
    const fn larger<const A: u64, const B: u64>() -> u64 {
        if A > B { A } else { B }
    }
    const LOCAL: i16 = -300;
    cl_kernel! {
        #![cl(consts(A: i8 = i8::MIN, B: u8 = 1 << 7, C: i16 = LOCAL, D: i32 = i32::MIN))]
        #![cl(consts(E: u32 = u32::MAX, F: i64 = i64::MIN, G: u64 = larger::<1, { u64::MAX }>()))]
        #![cl(consts(H: usize = CELLS, I: bool = 1 < 2))]
        #![cl(consts(J: f32 = f32::MIN_POSITIVE, K: f32 = -0.0, L: f32 = f32::NEG_INFINITY))]
        #![cl(consts(M: f32 = f32::NAN, N: f64 = 0.1 + 0.2, O: f64 = f64::MAX, P: isize = -1))]
        kernel void copy_all(global long* whole, global float* floats, global double* doubles) {
            long integers[] = {A, B, C, D, E, F, G, H, I, 1-P, sizeof(A), sizeof(H), sizeof(J), -E};
            for (int i = 0; i < 14; i++) whole[i] = integers[i];
            vstore4((float4)(J, K, L, M), 0, floats);
            vstore2((double2)(N, O), 0, doubles);
        }
    }
    let device = device();
    let mut whole = device.zeros(14)?;
    let mut floats = device.zeros(4)?;
    let mut doubles = device.zeros(2)?;
    device.launch(1, copy_all(&mut whole, &mut floats, &mut doubles))?;
    let expected = [
        -128,
        128,
        -300,
        -1 << 31,
        (1 << 32) - 1,
        i64::MIN,
        -1,
        12,
        1,
        2,
        1,
        8,
        4,
        1,
    ];
    assert_eq!(whole.to_vec()?, expected);
    let floats = floats.to_vec()?;
    assert_eq!(floats[..3], [f32::MIN_POSITIVE, 0.0, f32::NEG_INFINITY]);
    assert!(floats[1].is_sign_negative() && floats[3].is_nan());
    assert_eq!(doubles.to_vec()?, [0.1 + 0.2, f64::MAX]);
    Ok(())
}

#[test]
fn vectors_and_tables_are_constants_too() -> Result<()> {
    const UP: Float3 = Float3::from_array([0.0, 0.5, 2.0]);
    const PAIRS: [Uchar2; 2] = [Uchar2::from_array([1, 2]), Uchar2::splat(3)];
    cl_kernel! {
        #![cl(consts(UP: Float3 = UP, PAIRS: [Uchar2; 2] = PAIRS))]
        #![cl(consts(WEIGHTS: [[i32; 3]; 2] = [[1, 2, 3], [4, 5, 6]]))]
        constant int weights[][3] = WEIGHTS;
        constant uchar2 pairs[] = PAIRS;
        kernel void look_up(global float* out) {
            size_t i = get_global_id(0);
            out[i] = weights[i / 3][i % 3] * UP.z + pairs[i / 3].y * UP.y;
        }
    }
    let device = device();
    let mut out = device.zeros(6)?;
    device.launch(6, look_up(&mut out))?;
    assert_eq!(out.to_vec()?, [3.0, 5.0, 7.0, 9.5, 11.5, 13.5]);
    Ok(())
}

#[test]
fn what_is_computed_from_a_constant_is_one_too() -> Result<()> {
    cl_kernel! {
        #![cl(consts(SIDE: i32 = 3, FIRST: i32 = 7, SECOND: i32 = 9))]
        #define SIDE 1000
        enum { AREA = SIDE * SIDE, NEXT };
        typedef struct { int cells[SIDE][SIDE][SIDE > 2 ? SIDE : 1]; int last; } Cube;
        _Static_assert(sizeof(Cube) == 4 * (AREA * SIDE + 1), "no padding");
        _Static_assert(__builtin_offsetof(Cube, last) == 108, "cells come first");
        int corner(int rows[][SIDE]) { return rows[1][2]; }
        kernel void measure(global int* out, int selector) {
            const int twice = 2 * NEXT;
            char bytes[twice / (SIDE - 1)];
            Cube cube = {0};
            cube.cells[2][1][2] = sizeof(bytes);
            switch (selector) {
                case FIRST: out[0] = corner(cube.cells[2]); break;
                case SECOND: out[1] = sizeof(cube); break;
                case 0: out[2] = AREA;
            }
        }
    }
    let device = device();
    let mut out = device.zeros(3)?;
    for selector in [0, 7, 9] {
        device.launch(1, measure(&mut out, selector))?;
    }
    assert_eq!(out.to_vec()?, [10, 112, 9]);
    Ok(())
}

#[test]
fn either_value_of_a_switch_fits_the_function() -> Result<()> {
    cl_kernel! {
        #![cl(consts(LOGS: bool = false), generic(T: Whole = [int, long]))]
        kernel void double_it(global T* x, global T* log) {
            if (LOGS) log[get_global_id(0)] = x[get_global_id(0)];
            x[get_global_id(0)] *= 2;
        }
    }
    let device = device();
    let mut x = device.upload(&[4i64])?;
    let mut log = device.zeros(1)?;
    device.launch(1, double_it(&mut x, &mut log))?;
    assert_eq!(log.to_vec()?, [0]);
    device.launch(1, double_it(&mut x, &mut log).define("LOGS", 1))?;
    assert_eq!((x.to_vec()?, log.to_vec()?), (vec![16], vec![8]));
    Ok(())
}

#[test]
fn the_launch_checks_the_program_again_with_the_value() -> Result<()> {
    cl_kernel! {
        #![cl(consts(WIDTH: i32 = 6, SPARE: u8 = 0), allow(unused_constant))]
        _Static_assert(WIDTH % 4 == 0, "whole vectors");
        kernel void clear(global int* x) { x[get_global_id(0)] = 0; }
    }
    let device = device();
    let mut x = device.upload(&[1])?;
    let refused = device.launch(1, clear(&mut x));
    assert_fails(
        refused,
        &["WIDTH = 6", "whole vectors", "macro_constants.rs:"],
    );
    device.launch(1, clear(&mut x).define("WIDTH", 8))?;
    assert_eq!(x.to_vec()?, [0]);
    Ok(())
}
