//! The whole group must reach a group operation, with the same arguments.

use crate::support::{assert_faults, fenced, isolated, one_group};
use cl_kernel::cl_kernel;

cl_kernel! {
    #define COPY async_work_group_copy(staged, in, 4, 0)

    event_t fetch(local int* to, global const int* from) {
        return async_work_group_copy(to, from, 4, 0);
    }

    kernel void stage(global int* out, global const int* in, global const int* choices) {
        local int staged[8];
        int id = get_local_id(0), choice = choices[id];
        staged[id] = staged[id + 4] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t copied = COPY;
        wait_group_events(1, &copied);
        out[id] = staged[id];
    }
}

/// Runs `copy` in a group of four, on the numbers 10 to 17. Each work-item has its own `choice`.
fn staged(copy: &str, choices: [i32; 4]) -> cl_kernel::Result<Vec<i32>> {
    fenced(4, |device, out| {
        let values = device.upload(&[10, 11, 12, 13, 14, 15, 16, 17])?;
        let choices = device.upload(&choices)?;
        device.launch(
            one_group(4),
            stage(out, &values, &choices).define("COPY", copy),
        )
    })
}

#[test]
fn a_source_that_depends_on_the_id() {
    cl_kernel! {
        kernel void mirror(global int* out, global const int* in) {
            local int staged[8];
            event_t loaded = async_work_group_copy(staged, in + get_global_id(0), 8, 0);
            wait_group_events(1, &loaded);
            out[get_global_id(0)] = staged[7 - get_local_id(0)];
        }
    }
    let out = fenced(8, |device, out| {
        device.launch(one_group(8), mirror(out, &device.upload(&[1; 16])?))
    });
    assert_faults(out, &["arguments"]);
}

#[test]
fn a_source_from_data_in_a_helper() {
    let copy = "fetch(staged, in + choice)";
    assert_eq!(staged(copy, [2; 4]).unwrap(), [12, 13, 14, 15]);
    assert_faults(staged(copy, [2, 2, 2, 3]), &["arguments"]);
    assert_faults(staged(copy, [5; 4]), &["but in has 8 elements"]);
}

#[test]
fn sources_in_different_buffers() {
    let copy = "fetch(staged, choice ? choices : in)";
    assert_eq!(staged(copy, [0; 4]).unwrap(), [10, 11, 12, 13]);
    assert_eq!(staged(copy, [1, 2, 3, 4]).unwrap(), [1, 2, 3, 4]);
    assert_faults(staged(copy, [0, 1, 0, 0]), &["arguments"]);
}

#[test]
fn a_destination_from_data() {
    let copy = "async_work_group_copy(staged + choice, in, 4, 0)";
    assert_eq!(staged(copy, [1; 4]).unwrap(), [0, 10, 11, 12]);
    assert_faults(staged(copy, [0, 1, 1, 1]), &["arguments"]);
    assert_faults(staged(copy, [5; 4]), &["but staged has 8 elements"]);
}

#[test]
fn a_count_from_data() {
    let copy = "async_work_group_copy(staged, in + 4, choice, 0)";
    assert_eq!(staged(copy, [3; 4]).unwrap(), [14, 15, 16, 0]);
    assert_faults(staged(copy, [3, 3, 2, 3]), &["arguments"]);
    assert_faults(staged(copy, [5; 4]), &["but in has 8 elements"]);
    assert_faults(staged(copy, [-1; 4]), &["has 8 elements"]);
}

#[test]
fn a_stride_from_data() {
    let copy = "async_work_group_strided_copy(staged, in, 4, choice, 0)";
    assert_eq!(staged(copy, [2; 4]).unwrap(), [10, 12, 14, 16]);
    assert_faults(staged(copy, [1, 2, 2, 2]), &["arguments"]);
    assert_faults(staged(copy, [3; 4]), &["but in has 8 elements"]);
}

#[test]
fn a_copy_that_only_some_work_items_reach() {
    cl_kernel! {
        kernel void publish(global int* out, int n) {
            local int staged[4];
            staged[get_local_id(0)] = 5;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) < n) {
                event_t stored = async_work_group_copy(out, staged, 4, 0);
                wait_group_events(1, &stored);
            }
        }
    }
    isolated(|| {
        let run = |len, n| {
            fenced(len, |device, out| {
                device.launch(one_group(4), publish(out, n))
            })
        };
        assert_eq!(run(4, 4).unwrap(), [5; 4]);
        assert_eq!(run(4, 0).unwrap(), [0; 4]);
        assert_faults(run(3, 4), &["but out has 3 elements"]);
        assert_faults(run(4, 2), &["only some work-items"]);
    });
}
