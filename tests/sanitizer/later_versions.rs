//! Sub-group barriers and the atomics of OpenCL C 2.0. A device without sub-groups must refuse these.

use crate::support::{assert_finding, assert_output, run, sanitized};
use cl_kernel::{Error, Result};

fn run_in_sub_groups(text: &str) -> Option<Result<Vec<i32>>> {
    let device = sanitized();
    let result = run(&device, "CL2.0", text);
    if device.supports("cl_khr_subgroups") || device.supports("cl_intel_subgroups") {
        return Some(result);
    }
    assert!(matches!(result, Err(Error::Unsupported(_))), "{result:?}");
    None
}

#[test]
fn a_sub_group_barrier_orders_its_sub_group() {
    let text = "local int tile[64];
        int lane = get_sub_group_local_id();
        int partner = lid - lane + get_sub_group_size() - 1 - lane;
        for (int round = 0; round < 3; round++) {
            tile[lid] = partner;
            out[128 + id] = round;
            sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            out[id] += tile[partner] + out[128 + 64 * group + partner];
            sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[63 - lid] = 1;
        out[id] += tile[63 - lid];";
    if let Some(result) = run_in_sub_groups(text) {
        assert_output(result, |id| 3 * (id % 64) + 4);
    }
}

#[test]
fn it_orders_neither_other_sub_groups_nor_what_comes_after_it() {
    let across = "local int tile[64];
        tile[lid] = id; // <-
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = tile[63 - lid]; // <-";
    let after = "local int tile[64];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        tile[lid] = id; // <-
        out[id] = tile[lid ^ 1]; // <-";
    let other_fence = "local int tile[64];
        tile[lid] = id; // <-
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
        out[id] = tile[lid ^ 1]; // <-";
    for text in [across, after, other_fence] {
        if let Some(result) = run_in_sub_groups(text) {
            assert_finding(result, text, &["data race"]);
        }
    }
}

#[test]
fn an_atomic_load_is_a_read_and_atomic_init_a_plain_write() {
    let reads = "global atomic_int* word = (global atomic_int*)out + 300;
        if (get_sub_group_size() == 0) out[301] = 1;
        out[id] = atomic_load(word) + out[300] + id;";
    if let Some(result) = run_in_sub_groups(reads) {
        assert_output(result, |id| id);
    }
    let initialises = "local atomic_int count;
        atomic_init(&count, 0); // <-
        out[id] = atomic_fetch_add(&count, get_sub_group_size()); // <-";
    if let Some(result) = run_in_sub_groups(initialises) {
        assert_finding(result, initialises, &["data race on count"]);
    }
}
