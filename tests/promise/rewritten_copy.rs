//! The rewritten copy of a correct kernel builds, and means what the kernel means.
//!
//! An index from a buffer, such as `at[0]`, is there to make the launch need that copy.

use crate::common::device;
use crate::support::{assert_faults, fenced, fenced_by, isolated};
use cl_kernel::cl_kernel;

#[test]
fn a_compound_assignment_whose_right_side_changes_its_left() {
    cl_kernel! {
        uint next(uint* state) { *state = *state * 1664525u + 1013904223u; return *state >> 8; }
        kernel void stir(global uint* out, global const int* at, uint seed) {
            seed ^= next(&seed);
            out[at[0]] = seed;
        }
    }
    let device = device();
    let at = device.upload(&[0]).unwrap();
    let mut safe = device.zeros(1).unwrap();
    let mut unchecked = device.zeros(1).unwrap();
    device.launch(1, stir(&mut safe, &at, 1)).unwrap();
    // SAFETY: both buffers have the element 0.
    unsafe { device.launch_unchecked(1, stir(&mut unchecked, &at, 1)) }.unwrap();

    let state = 1_664_525 + 1_013_904_223;
    assert_eq!(safe.to_vec().unwrap(), [state ^ (state >> 8)]);
    assert_eq!(safe.to_vec(), unchecked.to_vec());
}

#[test]
fn a_place_is_evaluated_once() {
    cl_kernel! {
        kernel void update(global int* out, global const int* at) {
            int i = at[0];
            global int* p = out + 4;
            out[i++] += 5;
            out[i++]--;
            out[i++] = out[3] = 7;
            *p++ |= 9;
            *p = i;
        }
    }
    let out = fenced(6, |device, out| {
        device.launch(1, update(out, &device.upload(&[0])?))
    });
    assert_eq!(out.unwrap(), [5, -1, 7, 7, 9, 3]);
}

#[test]
fn an_access_that_is_skipped_is_no_fault() {
    cl_kernel! {
        kernel void look(global int* out, global const int* x) {
            int i = x[0];
            out[0] = i < 2 && x[i] > 0;
            out[1] = i >= 2 || x[i] > 0;
            out[2] = i < 2 ? x[i] : 7;
            for (int j = i; j < 2; j++) out[3] += x[j];
        }
    }
    let out = fenced(4, |device, out| {
        device.launch(1, look(out, &device.upload(&[100, 1])?))
    });
    assert_eq!(out.unwrap(), [0, 1, 7, 0]);
}

#[test]
fn narrow_and_vector_arithmetic() {
    cl_kernel! {
        kernel void compute(global int* out, global const int* x) {
            uchar byte = x[x[0]];
            byte += 100;
            out[0] = byte;
            short half_word = x[1];
            half_word *= 1.5f;
            out[1] = half_word;
            int4 v = (int4)(x[1], -7, 7, -8) / (int4)(3, 2, -2, x[0]);
            v.wx = v.xw;
            vstore4(v < 0 ? v : v % 5, 0, out + 2);
        }
    }
    let out = fenced(6, |device, out| {
        device.launch(1, compute(out, &device.upload(&[1, 200])?))
    });
    assert_eq!(
        out.unwrap(),
        [300 % 256, 300, -8, -7 / 2, 7 / -2, 200 / 3 % 5]
    );
}

#[test]
fn contraction_stays_off() {
    cl_kernel! { #![cl(source = "
        #pragma STDC FP_CONTRACT OFF
        kernel void residual(global float* out, global const int* at, float a, float c) {
            out[at[0]] = a * a + c;
        }
    ")] }
    // A fused multiply-add would keep the product's last bits.
    let a = 1.0 + f32::EPSILON;
    let c = -(a * a);
    let out = fenced_by(-1.0, &[1.0], |device, out| {
        device.launch(1, residual(out, &device.upload(&[0])?, a, c))
    });
    assert_eq!(out.unwrap(), [0.0]);
}

#[test]
fn contraction_stays_off_in_a_block_and_a_helper() {
    cl_kernel! { #![cl(source = "
        float residual(float a, float c) {
            #pragma OPENCL FP_CONTRACT OFF
            return a * a + c;
        }
        kernel void residuals(global float* out, global const int* at, float a, float c) {
            out[at[0]] = residual(a, c);
            if (at[1]) {
                #pragma OPENCL FP_CONTRACT OFF
                out[at[1]] = a * a + c;
            }
        }
    ")] }
    let a = 1.0 + f32::EPSILON;
    let c = -(a * a);
    let out = fenced_by(-1.0, &[1.0; 2], |device, out| {
        device.launch(1, residuals(out, &device.upload(&[0, 1])?, a, c))
    });
    assert_eq!(out.unwrap(), [0.0; 2]);
}

#[test]
fn a_pragma_that_opens_a_kernel_given_a_slice() {
    cl_kernel! { #![cl(source = "
        kernel void affine(global int* out, float a) {
            #pragma OPENCL FP_CONTRACT OFF
            out[0] = a * a + 1.0f;
        }
    ")] }
    let safe = fenced(1, |device, out| device.launch(1, affine(out, 2.0)));
    assert_eq!(safe.unwrap(), [5]);
    let unchecked = fenced(1, |device, out| {
        // SAFETY: the slice has the element 0.
        unsafe { device.launch_unchecked(1, affine(out, 2.0)) }
    });
    assert_eq!(unchecked.unwrap(), [5]);
}

#[test]
fn an_unroll_count_that_is_a_named_constant() {
    cl_kernel! { #![cl(source = "
        enum { UNROLL = 4 };
        kernel void gather_sum(global int* out, global const int* x) {
            int sum = 0;
            #pragma unroll UNROLL
            for (int i = 0; i < 8; i++) sum += x[x[i]];
            out[0] = sum;
        }
    ")] }
    let x = [0, 1, 2, 3, 4, 5, 6, 7];
    let out = fenced(1, |device, out| {
        device.launch(1, gather_sum(out, &device.upload(&x)?))
    });
    assert_eq!(out.unwrap(), [x.iter().sum::<i32>()]);
}

#[test]
fn unroll_hints_on_loops_whose_conditions_are_guarded() {
    cl_kernel! { #![cl(source = "
        kernel void lengths(global int* out, global const int* x) {
            int i = 0;
            #pragma unroll 2
            while (x[i] != 0) i++;
            out[0] = i;
            #pragma nounroll
            do i++; while (x[i] != 0);
            out[1] = i;
            if (i > 0)
                #pragma unroll (1 + 1)
                for (int j = x[0]; x[j] != 0; j += x[0]) out[2]++;
        }
    ")] }
    let out = fenced(3, |device, out| {
        device.launch(1, lengths(out, &device.upload(&[1, 5, 5, 0, 5, 0])?))
    });
    assert_eq!(out.unwrap(), [3, 5, 2]);
}

#[test]
fn a_long_sum() {
    cl_kernel! {
        #define FOUR(i) p[i] + p[i + 1] + p[i + 2] + p[i + 3]
        #define ROW(i) FOUR(i) + FOUR(i + 4) + FOUR(i + 8)
        kernel void box12(global int* out, global const int* image, global const int* corner) {
            global const int* p = image + corner[0];
            out[0] = ROW(0) + ROW(12) + ROW(24) + ROW(36) + ROW(48) + ROW(60)
                + ROW(72) + ROW(84) + ROW(96) + ROW(108) + ROW(120) + ROW(132);
        }
    }
    // A copy that nests each addition overflows the stack of the driver's parser.
    isolated(|| {
        let image: Vec<i32> = (0..144).collect();
        let run = |corner| {
            fenced(1, |device, out| {
                device.launch(
                    1,
                    box12(out, &device.upload(&image)?, &device.upload(&[corner])?),
                )
            })
        };
        assert_eq!(run(0).unwrap(), [image.iter().sum::<i32>()]);
        assert_faults(run(1), &["read image[144], but image has 144 elements"]);
    });
}

#[test]
fn a_long_chain_of_else_ifs_that_load() {
    cl_kernel! {
        #define ARM(i) if (keys[i] == wanted) found = i; else
        #define ARMS3(i) ARM(i) ARM(i + 1) ARM(i + 2)
        #define ARMS15(i) ARMS3(i) ARMS3(i + 3) ARMS3(i + 6) ARMS3(i + 9) ARMS3(i + 12)
        #define ARMS60(i) ARMS15(i) ARMS15(i + 15) ARMS15(i + 30) ARMS15(i + 45)
        kernel void position(global int* out, global const int* all, int wanted) {
            global const int* keys = all + all[0];
            int found;
            ARMS60(0) ARMS60(60) ARMS60(120) ARMS60(180) ARMS60(240) found = -1;
            out[0] = found;
        }
    }
    // There are more arms than the 256 levels of braces that clang takes.
    isolated(|| {
        let keys: Vec<i32> = (0..300).map(|index| 3 * index).collect();
        let run = |len: usize, wanted| {
            fenced(1, |device, out| {
                device.launch(1, position(out, &device.upload(&keys[..len])?, wanted))
            })
        };
        assert_eq!(run(300, 3 * 299).unwrap(), [299]);
        assert_eq!(run(300, 1).unwrap(), [-1]);
        assert_eq!(run(10, 3 * 9).unwrap(), [9]);
        assert_faults(run(10, 1), &["read all[10], but all has 10 elements"]);
    });
}

#[test]
fn structs_with_const_members() {
    cl_kernel! {
        typedef struct { const int key; int value; } Entry;
        typedef struct { Entry first; const int weights[2]; } Table;
        Entry entry(int key, int value) { Entry made = { key, value }; return made; }
        int weigh(Table table, int i) { return table.first.key * table.weights[i]; }
        kernel void look(global int* out, global const int* x) {
            const Entry chosen = x[0] ? entry(x[x[0]], 2) : entry(0, 0);
            Table table = { chosen, { x[1], x[2] } };
            Entry loaded = ((global const Entry*)x)[x[0]];
            out[0] = weigh(table, x[0]);
            out[1] = loaded.key + loaded.value;
        }
    }
    let out = fenced(2, |device, out| {
        device.launch(1, look(out, &device.upload(&[1, 5, 7, 9])?))
    });
    assert_eq!(out.unwrap(), [5 * 7, 7 + 9]);
}

#[test]
fn names_that_shadow_one_another() {
    cl_kernel! {
        typedef int T;
        kernel void shadows(global int* out, global const int* at) {
            T i = at[0];
            {
                typedef struct { char a, b; } T;
                int j = i;
                int i = j + sizeof(T);
                int min = 4, get_global_id = 5;
                out[i] = min + get_global_id;
            }
            { global int* at = out + 1; at[i] = 3; }
            out[i] = min(i + 1, 2);
        }
    }
    let out = fenced(3, |device, out| {
        device.launch(1, shadows(out, &device.upload(&[0])?))
    });
    assert_eq!(out.unwrap(), [1, 3, 9]);
}

#[test]
fn an_array_in_a_returned_struct() {
    cl_kernel! {
        typedef struct { float m[4]; } Mat2;
        Mat2 rotation(float a) { Mat2 r = {{ cos(a), -sin(a), sin(a), cos(a) }}; return r; }
        kernel void first(global float* out, global const float* angle) {
            out[get_global_id(0)] = rotation(angle[get_global_id(0)]).m[0];
        }
        kernel void any_entry(global float* out, int i) { out[0] = rotation(0.0f).m[i]; }
    }
    let angles = [0.0, 0.5, 2.0];
    let run = |len| {
        fenced_by(-9.0, &vec![0.0; len], |device, out| {
            device.launch(3, first(out, &device.upload(&angles)?))
        })
    };
    for (got, angle) in run(3).unwrap().into_iter().zip(angles) {
        assert!((got - angle.cos()).abs() < 1e-5, "cos({angle}) gave {got}");
    }
    assert_faults(run(2), &["wrote out[2], but out has 2 elements"]);

    let entry = |i| {
        fenced_by(-9.0, &[0.0], |device, out| {
            device.launch(1, any_entry(out, i))
        })
    };
    assert_eq!(entry(3).unwrap(), [1.0]);
    assert_faults(entry(4), &["[4]", "has 4 elements"]);
}
