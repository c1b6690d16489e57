//! Text that the checker and the driver could read differently: what runs is what was analysed.

use crate::support::{assert_faults, fenced, unless_faulted};
use cl_kernel::cl_kernel;

#[test]
fn a_switch_on_a_generic_selection() {
    cl_kernel! {
        kernel void pick(global int* out, int n) {
            int i = 0;
            switch (_Generic(n, int: n, default: 0)) { case 1: i = 20; break; }
            out[i] = 1;
        }
    }
    let run = |n| fenced(2, |device, out| device.launch(1, pick(out, n)));
    assert_eq!(run(0).unwrap(), [1, 0]);
    assert_faults(run(1), &["wrote out[20], but out has 2 elements"]);
}

#[test]
fn operands_that_are_not_evaluated_have_no_effect() {
    cl_kernel! {
        kernel void pick(global int* out, global const int* at) {
            int i = at[0];
            out[0] = _Generic(i++, int: 5, default: out[i += 100]);
            out[1] = sizeof(out[i += 100]);
            out[i] = 6;
        }
    }
    let out = fenced(3, |device, out| {
        device.launch(1, pick(out, &device.upload(&[2])?))
    });
    assert_eq!(out.unwrap(), [5, 4, 6]);
}

#[test]
fn designators_out_of_order() {
    cl_kernel! {
        typedef struct { int count; int slot; } Entry;
        kernel void push(global int* counts) {
            int top = -1;
            Entry entry = { .slot = ++top, .count = ++counts[top] };
            counts[1] = entry.count + entry.slot;
        }
    }
    // In the order of the fields it faults, and in that of the source it does not.
    if let Some(counts) = unless_faulted(fenced(2, |device, counts| device.launch(1, push(counts))))
    {
        assert_eq!(counts, [1, 1]);
    }
}

#[test]
fn array_designators_out_of_order() {
    cl_kernel! {
        kernel void push(global int* counts) {
            int top = -1;
            int pair[2] = { [1] = ++top, [0] = ++counts[top] };
            counts[1] = pair[0] + pair[1];
        }
    }
    if let Some(counts) = unless_faulted(fenced(2, |device, counts| device.launch(1, push(counts))))
    {
        assert_eq!(counts, [1, 1]);
    }
}

#[test]
fn an_initialiser_that_a_later_one_overrides() {
    cl_kernel! {
        kernel void put(global int* out) {
            int i = 20;
            int one[1] = { [0] = (i = 0), [0] = 1 };
            out[i] = one[0];
        }
    }
    // C leaves open whether the first is evaluated.
    if let Some(out) = unless_faulted(fenced(2, |device, out| device.launch(1, put(out)))) {
        assert_eq!(out, [1, 0]);
    }
}

#[test]
fn operands_whose_order_is_open() {
    cl_kernel! {
        #define STATEMENT out[i] = 1
        int reset(int* i) { *i = 0; return 1; }
        int sum(int a, int b) { return a + b; }
        kernel void put(global int* out) {
            int i = 20;
            STATEMENT;
        }
    }
    for statement in [
        "out[i] = reset(&i)",
        "out[i] = (i = 0) + 1",
        "out[i] += (i = 0) + 1",
        "sum(out[i] = 1, i = 0)",
        "sum(i = 0, out[i] = 1)",
        "int2 pair = (int2)(i = 0, out[i] = 1)",
    ] {
        let out = fenced(2, |device, out| {
            device.launch(1, put(out).define("STATEMENT", statement))
        });
        if let Some(out) = unless_faulted(out) {
            assert_eq!(out, [1, 0], "{statement}");
        }
    }
}

#[test]
fn literals_have_the_types_that_the_driver_gives_them() {
    cl_kernel! {
        enum { BELOW = -1 };
        kernel void types(global int* out) {
            out[-1 < 0x80000000 ? 20 : 0] = 1;        // Hexadecimal, so a uint.
            out[-1 < 2147483648 ? 1 : 20] = 2;        // Decimal, so a long.
            out[0xffffffff + 3] = 3;                  // It wraps.
            out[sizeof('a') - 1] = 4;                 // An int.
            out[BELOW < 0u ? 20 : 4] = 5;
            out[(1 << 33) + 3] = 6;                   // The count is taken modulo 32.
            out[(int)16777217.0f - 16777210] = 7;     // The float is even.
        }
    }
    let out = fenced(7, |device, out| device.launch(1, types(out)));
    assert_eq!(out.unwrap(), [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn an_index_whose_byte_offset_wraps() {
    cl_kernel! {
        kernel void mark(global int* out, ulong key) { out[key] = 1; }
        kernel void step_and_mark(global int* out, long by) { global int* p = out + by; *p = 1; }
    }
    let key = (1 << 62) + 3;
    let out = fenced(8, |device, out| device.launch(1, mark(out, key)));
    assert_faults(out, &["but out has 8 elements"]);
    let out = fenced(8, |device, out| {
        device.launch(1, step_and_mark(out, key as i64))
    });
    assert_faults(out, &["but out has 8 elements"]);
}
