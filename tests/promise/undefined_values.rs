//! Values that a driver's compiler treats as undefined must not reach an address or a condition.

use crate::support::{assert_faults, fenced, isolated, one_group, unless_faulted};
use cl_kernel::cl_kernel;

cl_kernel! {
    #define COMPUTE int v = 0

    typedef struct { int set; int unset; } Pair;
    typedef union { char narrow; int wide; } Overlay;
    int sometimes(int n) { if (n > 0) return n; }
    void maybe_set(int* p, int n) { if (n > 0) *p = n; }

    // Bounds `v` in three ways, each of which a compiler may drop if `v` is undefined.
    kernel void probe(global int* out, int zero, int minus_one, float huge) {
        COMPUTE;
        out[clamp(v, 0, 7)] = 1;
        out[8 + (v & 7)] = 1;
        if (v >= 0 && v < 8) out[16 + v] = 1;
        out[24] = v;
    }
}

/// Each case declares `v`. It may get any value, but the same one at every use; a fault will do
/// too. A case with constants lets the compiler see the undefined operation, and one with arguments
/// leaves it to the hardware.
fn assert_defined(cases: &[&str]) {
    isolated(|| {
        for case in cases {
            // After a crash, the last line names the case.
            println!("{case}");
            let out = fenced(25, |device, out| {
                device.launch(1, probe(out, 0, -1, f32::MAX).define("COMPUTE", case))
            });
            if let Some(out) = unless_faulted(out) {
                assert_eq!(out, probe_on_cpu(out[24]), "{case}");
            }
        }
    });
}

fn probe_on_cpu(v: i32) -> [i32; 25] {
    let mut out = [0; 25];
    out[v.clamp(0, 7) as usize] = 1;
    out[8 + (v & 7) as usize] = 1;
    if (0..8).contains(&v) {
        out[16 + v as usize] = 1;
    }
    out[24] = v;
    out
}

#[test]
fn a_float_that_is_too_large_on_one_path_only() {
    cl_kernel! {
        kernel void nearest_bin(global int* bins, global const float* distance, int n) {
            float best = FLT_MAX;
            for (int i = 0; i < n; i++) best = fmin(best, distance[i]);
            bins[clamp((int)best, 0, 7)] = 1;
        }
    }
    isolated(|| {
        let run = |n| {
            fenced(8, |device, bins| {
                device.launch(1, nearest_bin(bins, &device.upload(&[1.5])?, n))
            })
        };
        assert_eq!(run(1).unwrap(), [0, 1, 0, 0, 0, 0, 0, 0]);
        if let Some(bins) = unless_faulted(run(0)) {
            assert_eq!(bins.iter().sum::<i32>(), 1);
        }
    });
}

#[test]
fn scalar_conversions_out_of_range() {
    assert_defined(&[
        "float f = FLT_MAX; int v = f",
        "float f = NAN; int v = (int)f",
        "float f = -1e9f; int v = (uchar)f",
        "float f = INFINITY; int v = convert_int_rtn(f)",
        "int v = 1; v *= 1e30f",
        "int v = (long)huge",
    ]);
}

#[test]
fn vector_conversions_out_of_range() {
    assert_defined(&[
        "float4 f = (float4)(1, 2, FLT_MAX, 4); int v = convert_int4(f).z",
        "float3 f = NAN; int v = convert_ushort3_rte(f).y",
        "int v = convert_int2((float2)(1, -huge)).y",
    ]);
}

#[test]
fn division_by_zero() {
    assert_defined(&[
        "int none = 0; int v = minus_one / none",
        "uint none = 0; int v = 5u % none",
        "int v = 5 / zero",
        "int v = 5; v %= zero",
    ]);
}

#[test]
fn division_that_overflows() {
    assert_defined(&[
        "int least = INT_MIN, by = -1; int v = least / by",
        "int v = INT_MIN / minus_one",
        "int v = INT_MIN % minus_one",
        "int v = LONG_MIN / minus_one",
    ]);
}

#[test]
fn vector_division() {
    assert_defined(&[
        // One bad lane makes the whole operation undefined.
        "int4 by = (int4)(1, 0, 1, 1); int v = ((int4)(minus_one) / by).x",
        "int v = ((int3)(5) % (int3)(1, 2, zero)).z",
        "int2 q = INT_MIN; q /= minus_one; int v = q.y",
        "int v = ((char4)(CHAR_MIN) / (char4)(minus_one)).w",
    ]);
}

#[test]
fn shifts_and_signed_overflow() {
    assert_defined(&[
        "int by = 40; int v = minus_one << by",
        "int v = ((int2)(64) >> (int2)(minus_one, 33)).x",
        "int most = INT_MAX; int v = most + 4",
        "int least = INT_MIN; int v = -least",
        "int least = INT_MIN; int v = abs(least)",
        "int v = INT_MAX - zero; v++",
    ]);
}

#[test]
fn builtins_outside_their_domains() {
    assert_defined(&[
        "int v = clamp(zero, 100, minus_one)",
        "int v = mul24(INT_MAX - zero, 1 << 30)",
        "int v = clz(zero)",
    ]);
}

#[test]
fn uninitialised_scalars() {
    assert_defined(&[
        "int v",
        "int v; if (zero) v = 3",
        "float f; int v = f",
        "bool b; int v = b ? 3 : 4",
        "int v; maybe_set(&v, zero)",
        "int v = v + 1",
    ]);
}

#[test]
fn uninitialised_parts() {
    assert_defined(&[
        "Pair pair; pair.set = 1; Pair copy = pair; int v = copy.unset",
        "int a[4]; a[0] = 1; int v = a[minus_one & 3]",
        "int4 lanes; lanes.x = 1; int v = lanes.z",
        "Overlay overlay; overlay.narrow = 1; int v = overlay.wide",
        "int3 three = 1; int v = three.hi.y",
        "int3 three = 1; int v = as_int4(three).w",
    ]);
}

#[test]
fn initialisers_that_never_ran() {
    assert_defined(&[
        "int v = sometimes(zero)",
        "if (!zero) goto past; int v = 3; past:",
        "int v = 0; switch (zero) { int skipped = 3; case 0: v = skipped; }",
        "local int unwritten[4]; int v = unwritten[1]",
    ]);
}

#[test]
fn an_uninitialised_pointer_is_a_fault_wherever_it_is_kept() {
    cl_kernel! {
        #define DECLARE global int* p
        #define POINTER p
        typedef struct { int n; global int* p; } Holder;
        kernel void put(global int* out, int is_set) {
            out[0] = 1;
            DECLARE;
            if (is_set) POINTER = out;
            POINTER[1] = 2;
        }
    }
    let places = [
        ("global int* p", "p"),
        ("Holder holder", "holder.p"),
        ("global int* all[2]", "all[1]"),
    ];
    isolated(|| {
        for (declaration, pointer) in places {
            let run = |is_set| {
                fenced(2, |device, out| {
                    let launch = put(out, is_set).define("DECLARE", declaration);
                    device.launch(1, launch.define("POINTER", pointer))
                })
            };
            assert_eq!(run(1).unwrap(), [1, 2]);
            assert_faults(run(0), &["uninitialised pointer"]);
        }
    });
}

#[test]
fn a_bool_from_the_host() {
    cl_kernel! {
        typedef struct { bool alive; } Cell;
        kernel void census(global int* counts, global const Cell* cells) {
            atomic_inc(&counts[cells[get_global_id(0)].alive ? 1 : 0]);
        }
    }
    // The field is a `u8` in Rust, so safe code can pass any byte.
    let cells = [0, 1, 2, 255].map(|alive| Cell { alive });
    let counts = fenced(2, |device, counts| {
        device.launch(4, census(counts, &device.upload(&cells)?))
    });
    if let Some(counts) = unless_faulted(counts) {
        assert_eq!(counts[0] + counts[1], 4);
    }
}

#[test]
fn a_bool_made_of_other_bytes() {
    assert_defined(&[
        "uchar byte = minus_one; int v = *(bool*)&byte",
        "union { uchar byte; bool flag; } both = { 200 }; int v = both.flag",
    ]);
}

#[test]
fn a_const_variable_written_through_a_cast() {
    cl_kernel! {
        void advance(int* i) { *i += 20; }
        kernel void put(global int* out, global const int* at, int mode) {
            const int first = 0;
            advance((int*)&first);
            switch (mode) { case 1: out[at[0]] = 2; }
            out[first] = 1;
        }
    }
    let out = fenced(8, |device, out| {
        device.launch(1, put(out, &device.upload(&[0])?, 0))
    });
    if let Some(out) = unless_faulted(out) {
        assert_eq!(out, [1, 0, 0, 0, 0, 0, 0, 0]);
    }
}

#[test]
fn const_parts_written_through_a_cast() {
    assert_defined(&[
        "const int a[2] = { 1, 2 }; ((int*)a)[1] = 20; int v = a[1]",
        "const Pair pair = { 1, 2 }; maybe_set((int*)&pair.set, 20); int v = pair.set",
    ]);
}

#[test]
fn a_race_that_decides_a_barrier() {
    cl_kernel! {
        kernel void mark(global int* out, global const uint* slots) {
            local uint shared;
            shared = slots[get_global_id(0)]; // Meant for the first work-item only.
            uint slot = shared;
            if (slot >= 8) return;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[slot] = 1;
        }
    }
    // The race may give any value, but `slot < 8` must hold at the write.
    let slots = [0, 1, 2, 3, 4, 5, 6, 20];
    isolated(|| {
        unless_faulted(fenced(8, |device, out| {
            device.launch(one_group(8), mark(out, &device.upload(&slots)?))
        }));
    });
}

#[test]
fn an_index_that_others_change_between_its_test_and_its_use() {
    cl_kernel! {
        kernel void mark(global int* out, volatile global int* shared) {
            *shared = get_global_id(0) % 2 ? 20 : 3;
            if (*shared < 8) out[*shared] = 1;
        }
    }
    unless_faulted(fenced(8, |device, out| {
        device.launch(1024, mark(out, &mut device.zeros(1)?))
    }));
}
