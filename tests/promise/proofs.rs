//! Kernels that tempt the analyses into a wrong proof. Each runs once in bounds, against a result
//! worked out here, and once out of them.

use crate::support::{assert_faults, fenced, isolated, one_group, unless_faulted};
use cl_kernel::cl_kernel;

/// `len` zeros, with a one at each of these indices.
fn marked(len: usize, indices: &[usize]) -> Vec<i32> {
    let mut all = vec![0; len];
    for &index in indices {
        all[index] = 1;
    }
    all
}

#[test]
fn a_counter_that_is_cut_short_after_it_is_scaled() {
    cl_kernel! {
        kernel void doubled(global int* out, int rounds) {
            for (int i = 1, k = 0; i < 300 && k < rounds; i = (uchar)(i * 2), k++) out[i - 1] = 1;
        }
        kernel void halved(global int* out, int start) {
            for (int i = start, k = 0; k < 2; i = (char)(i / 2), k++) out[i] = 1;
        }
    }
    let out = fenced(600, |device, out| device.launch(1, doubled(out, 8)));
    assert_eq!(out.unwrap(), marked(600, &[0, 1, 3, 7, 15, 31, 63, 127]));
    assert_faults(
        fenced(600, |device, out| device.launch(1, doubled(out, 9))),
        &["out"],
    );

    let out = fenced(600, |device, out| device.launch(1, halved(out, 200)));
    assert_eq!(out.unwrap(), marked(600, &[200, 100]));
    assert_faults(
        fenced(600, |device, out| device.launch(1, halved(out, 400))),
        &["out"],
    );
}

#[test]
fn a_variable_that_trails_a_later_one_of_its_loop() {
    cl_kernel! {
        kernel void trail(global int* out, int is_odd, int rounds) {
            int behind = 0;
            int ahead = is_odd ? 1 : 2;
            for (int i = 0; i < rounds; i++) {
                out[behind] = 1;
                behind = ahead;
                ahead += 10;
            }
        }
    }
    let out = fenced(16, |device, out| device.launch(1, trail(out, 1, 3)));
    assert_eq!(out.unwrap(), marked(16, &[0, 1, 11]));
    assert_faults(
        fenced(16, |device, out| device.launch(1, trail(out, 1, 4))),
        &["out"],
    );
}

#[test]
fn a_short_circuit_whose_right_side_never_runs() {
    cl_kernel! {
        kernel void both(global int* out, int n, int at) {
            int i = get_global_id(0);
            out[at + (n > 5 && (i ? n : at) > 0)] = 1;
        }
        kernel void either(global int* out, int n, int at) {
            int i = get_global_id(0);
            out[at + (i < 5 || (n ? i : at) > 0)] = 1;
        }
    }
    let out = fenced(8, |device, out| device.launch(1, both(out, 0, 7)));
    assert_eq!(out.unwrap(), marked(8, &[7]));
    assert_faults(
        fenced(8, |device, out| device.launch(1, both(out, 0, 8))),
        &["out"],
    );

    let out = fenced(8, |device, out| device.launch(1, either(out, 0, 6)));
    assert_eq!(out.unwrap(), marked(8, &[7]));
    assert_faults(
        fenced(8, |device, out| device.launch(1, either(out, 0, 7))),
        &["out"],
    );
}

#[test]
fn a_pointer_in_memory_that_is_very_far_from_its_object() {
    cl_kernel! {
        typedef struct { global int* at; } Cursor;
        kernel void far(global int* out, long distance) {
            Cursor cursor = { out + distance };
            *cursor.at = 1;
        }
    }
    isolated(|| {
        let out = fenced(8, |device, out| device.launch(1, far(out, 3)));
        assert_eq!(out.unwrap(), marked(8, &[3]));
        assert_faults(
            fenced(8, |device, out| device.launch(1, far(out, 1 << 46))),
            &[],
        );
    });
}

#[test]
fn a_pointer_to_a_variable_of_an_earlier_call() {
    cl_kernel! {
        __attribute__((noinline)) void visit(int** kept, int* earlier, global int* out) {
            int at = 20;
            *kept = &at;
            *earlier = 0;
            out[*earlier + 1] = 1;
        }
        kernel void revisit(global int* out, int is_stale) {
            int own = 0;
            int* kept = &own;
            visit(&kept, &own, out);
            if (is_stale) visit(&kept, kept, out);
        }
    }
    isolated(|| {
        let out = fenced(8, |device, out| device.launch(1, revisit(out, 0)));
        assert_eq!(out.unwrap(), marked(8, &[1]));
        assert_faults(
            fenced(8, |device, out| device.launch(1, revisit(out, 1))),
            &[],
        );
    });
}

#[test]
fn a_load_that_straddles_two_entries_of_a_table() {
    cl_kernel! {
        typedef struct __attribute__((packed)) { char tag; short value; } Entry;
        constant short TABLE[4] = { 1, 1, 1, 1 };
        kernel void straddle(global int* out) {
            out[((constant Entry*)TABLE)->value] = 1;
        }
    }
    let out = fenced(257, |device, out| device.launch(1, straddle(out)));
    assert_eq!(out.unwrap(), marked(257, &[256]));
    assert_faults(
        fenced(8, |device, out| device.launch(1, straddle(out))),
        &["out"],
    );
}

#[test]
fn a_pointer_that_is_loaded_from_beyond_its_field() {
    cl_kernel! {
        typedef struct { int* first[1]; int* second; } Pointers;
        kernel void neighbour(global int* out) {
            int other = 0, at = 0;
            Pointers pointers = { { &other }, &at };
            int** all = pointers.first;
            for (int i = 0; i < 2; i++) {
                out[at] = 1;
                *all[1] = 20;
            }
        }
    }
    isolated(|| {
        assert_faults(
            fenced(8, |device, out| device.launch(1, neighbour(out))),
            &[],
        )
    });
}

#[test]
fn a_variable_that_is_used_as_two_types() {
    cl_kernel! {
        typedef struct { int at; } Left;
        typedef struct { int at; } Right;
        __attribute__((noinline)) void mark(Left* left, Right* right, global int* out) {
            left->at = 20;
            right->at = 3;
            out[left->at] = 1;
        }
        kernel void two_types(global int* out) {
            Left left = { 0 };
            mark(&left, (Right*)&left, out);
        }
    }
    // A compiler may take the two for different objects.
    if let Some(out) = unless_faulted(fenced(8, |device, out| device.launch(1, two_types(out)))) {
        assert_eq!(out, marked(8, &[3]));
    }
}

cl_kernel! {
    #define COMPUTE int v = 0

    typedef struct { char tag; int value; } Padded;

    kernel void bounded(global int* out, int one) {
        COMPUTE;
        if (v >= 0 && v < 8) out[v] = 1;
        out[8] = v;
        out[9] = 1;
    }
}

#[test]
fn bytes_that_no_store_defines() {
    let cases = [
        "Padded padded = { one, one }; int v = (&padded.tag)[1]",
        "Padded padded = { one, one }; int v = vload4(0, &padded.tag).y",
        "int4 all = 0; *(int3*)&all = one; int v = all.w",
        "int all[2] = { 0 }; Padded padded = { one, one }; *(Padded*)all = padded; int v = all[0]",
        "local int never[4]; if (0) never[0] = 1; int v = never[0] ? 1 : 2",
    ];
    isolated(|| {
        for case in cases {
            let out = fenced(10, |device, out| {
                device.launch(1, bounded(out, 1).define("COMPUTE", case))
            });
            let out = out.unwrap();
            let mut expected = marked(10, &[9]);
            expected[8] = out[8];
            if (0..8).contains(&out[8]) {
                expected[out[8] as usize] = 1;
            }
            assert_eq!(out, expected, "{case}");
        }
    });
}

#[test]
fn a_variable_behind_two_restrict_pointers() {
    cl_kernel! {
        __attribute__((noinline)) void mark(int* restrict a, int* restrict b, global int* out) {
            *a = 20;
            *b = 3;
            out[*a] = 1;
        }
        kernel void two_names(global int* out) {
            int at = 0;
            mark(&at, &at, out);
        }
    }
    let out = fenced(8, |device, out| device.launch(1, two_names(out)));
    assert_eq!(out.unwrap(), marked(8, &[3]));
}

#[test]
fn a_distance_that_is_no_whole_number_of_elements() {
    cl_kernel! {
        typedef struct { int x, y, z; } Triple;
        kernel void apart(global int* out, int ints) {
            long triples = (global Triple*)(out + ints) - (global Triple*)out;
            if (triples >= 0 && triples < 8) out[triples] = 1;
        }
    }
    isolated(|| {
        for ints in [6, 7, 8] {
            let out = fenced(8, |device, out| device.launch(1, apart(out, ints)));
            assert_eq!(out.unwrap(), marked(8, &[ints as usize / 3]));
        }
    });
}

#[test]
fn the_truth_of_a_nan_under_finite_math() {
    cl_kernel! {
        #![cl(options = "-cl-finite-math-only")]
        #define MARK out[0] = 1
        kernel void truth(global int* out, float x, int one) {
            float none = NAN;
            MARK;
            out[2] = 1;
        }
    }
    let cases = [
        "out[none < x] = 1",
        "out[!none] = 1",
        "out[(bool)none] = 1",
        "out[one && none] = 1",
        "if (none) out[0] = 1; else out[1] = 1",
    ];
    isolated(|| {
        for case in cases {
            println!("{case}");
            let out = fenced(3, |device, out| {
                device.launch(1, truth(out, 1.0, 1).define("MARK", case))
            });
            if let Some(out) = unless_faulted(out) {
                assert!(out == [1, 0, 1] || out == [0, 1, 1], "{case}: {out:?}");
            }
        }
    });
}

#[test]
fn a_barrier_that_depends_on_a_private_address() {
    cl_kernel! {
        kernel void by_address(global int* out, global int* bits) {
            int i = get_local_id(0);
            int own[16];
            for (int k = 0; k < 16; k++) own[k] = i;
            barrier(CLK_LOCAL_MEM_FENCE);
            int bit = (size_t)own / sizeof own & 1;
            bits[i] = bit;
            if (bit) return;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = own[i] - i + 1;
        }
    }
    isolated(|| {
        let mut bits = Vec::new();
        let out = fenced(8, |device, out| {
            let mut seen = device.upload(&[0; 8])?;
            device.launch(one_group(8), by_address(out, &mut seen))?;
            bits = seen.to_vec()?;
            Ok(())
        });
        if let Some(out) = unless_faulted(out) {
            let stayed: Vec<i32> = bits.iter().map(|bit| 1 - bit).collect();
            assert_eq!(out, stayed);
        }
    });
}

#[test]
fn two_members_of_a_union_behind_pointers() {
    cl_kernel! {
        kernel void overlay(global int* out, int at) {
            union { global int* as_int; global uint* as_uint; } both;
            global int** written = &both.as_int;
            global uint** read = &both.as_uint;
            *written = out;
            (*read)[at] = 1;
        }
    }
    let out = fenced(8, |device, out| device.launch(1, overlay(out, 3)));
    assert_eq!(out.unwrap(), marked(8, &[3]));
    assert_faults(
        fenced(8, |device, out| device.launch(1, overlay(out, 8))),
        &["out"],
    );
}

#[test]
fn a_barrier_that_depends_on_what_an_earlier_round_left() {
    cl_kernel! {
        kernel void left_over(global int* out, global int* seen, int rounds) {
            int i = get_local_id(0);
            for (int round = 0; round < rounds; round++) {
                int own[1];
                seen[i] = own[0];
                if (!own[0]) {
                    barrier(CLK_LOCAL_MEM_FENCE);
                    out[i] += 1;
                }
                own[0] = i & 1;
            }
        }
    }
    isolated(|| {
        let mut left = Vec::new();
        let out = fenced(8, |device, out| {
            let mut seen = device.upload(&[0; 8])?;
            device.launch(one_group(8), left_over(out, &mut seen, 2))?;
            left = seen.to_vec()?;
            Ok(())
        });
        if let Some(out) = unless_faulted(out) {
            let rounds: Vec<i32> = left.iter().map(|&left| 1 + i32::from(left == 0)).collect();
            assert_eq!(out, rounds);
        }
    });
}
