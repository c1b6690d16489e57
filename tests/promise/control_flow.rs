//! Jumps into and out of other statements keep their meaning, and their accesses are covered.

use crate::support::{assert_faults, fenced};
use cl_kernel::cl_kernel;

#[test]
fn duffs_device() {
    cl_kernel! {
        kernel void copy(global int* out, global const int* in, int count) {
            global int* to = out;
            int rounds = (count + 3) / 4;
            switch (count % 4) {
                case 0: do { *to++ = *in++;
                case 3:      *to++ = *in++;
                case 2:      *to++ = *in++;
                case 1:      *to++ = *in++;
                        } while (--rounds > 0);
            }
        }
    }
    let values: Vec<i32> = (1..=12).collect();
    let run = |len, count: usize| {
        fenced(len, |device, out| {
            device.launch(1, copy(out, &device.upload(&values)?, count as i32))
        })
    };
    for count in 1..=9 {
        assert_eq!(run(count, count).unwrap(), values[..count]);
    }
    assert_faults(run(6, 7), &["wrote out[6], but out has 6 elements"]);
}

#[test]
fn a_goto_into_a_loop() {
    cl_kernel! {
        kernel void join(global int* out, global const int* in, int n) {
            int i = 0, at = 0;
            goto first;
            for (; i < n; i++) {
                out[at++] = -1;
            first:
                out[at++] = in[i];
            }
        }
    }
    let run = |len| {
        fenced(len, |device, out| {
            device.launch(1, join(out, &device.upload(&[4, 5, 6])?, 3))
        })
    };
    assert_eq!(run(5).unwrap(), [4, -1, 5, -1, 6]);
    assert_faults(run(4), &["wrote out[4], but out has 4 elements"]);
}

#[test]
fn a_goto_past_the_test_of_an_index() {
    cl_kernel! {
        kernel void put(global int* out, int i, int is_trusted) {
            if (is_trusted) goto store;
            if (i >= 0 && i < 2) {
            store:
                out[i] = 1;
            }
        }
    }
    let run = |i, is_trusted| fenced(2, |device, out| device.launch(1, put(out, i, is_trusted)));
    assert_eq!(run(1, 1).unwrap(), [0, 1]);
    assert_eq!(run(5, 0).unwrap(), [0, 0]);
    assert_faults(run(5, 1), &["wrote out[5], but out has 2 elements"]);
}

#[test]
fn break_and_continue_in_a_switch_in_a_loop() {
    cl_kernel! {
        kernel void interpret(global int* out, global const int* code) {
            int top = 0;
            for (int at = 0; code[at] != 0; at++) {
                switch (code[at]) {
                    case 1: continue;
                    default: out[top] += 100;
                    case 2: out[top] += 10; break;
                    case 3: if (top == 0) break; out[top] += 5;
                }
                top++;
            }
        }
    }
    let run = |len| {
        fenced(len, |device, out| {
            device.launch(1, interpret(out, &device.upload(&[3, 1, 9, 2, 1, 3, 0])?))
        })
    };
    assert_eq!(run(4).unwrap(), [0, 110, 10, 5]);
    assert_faults(run(3), &["out[3], but out has 3 elements"]);
}

#[test]
fn jumps_out_of_a_statement_expression() {
    cl_kernel! {
        kernel void positives(global int* out, global const int* in) {
            int count = 0;
            for (int i = 0; i < 6; i++) {
                int value = ({ int v = in[i]; if (v < 0) continue; if (v == 0) break; v; });
                out[count++] = value;
            }
        }
    }
    let run = |len| {
        fenced(len, |device, out| {
            device.launch(1, positives(out, &device.upload(&[3, -1, 4, 0])?))
        })
    };
    assert_eq!(run(2).unwrap(), [3, 4]);
    assert_faults(run(1), &["wrote out[1], but out has 1 element"]);
}

#[test]
fn a_variable_that_follows_a_doubling_counter() {
    cl_kernel! {
        kernel void put(global int* out, int n, int m) {
            int v = 0;
            for (int k = 1; k < n; k *= 2) {
                v = k <= m ? v : k;
            }
            out[v] = 1;
        }
    }
    let run = |n| fenced(3, |device, out| device.launch(1, put(out, n, 1)));
    assert_eq!(run(3).unwrap(), [0, 0, 1]);
    assert_faults(run(100), &["wrote out[64], but out has 3 elements"]);
}
