//! Asynchronous copies, from their calls to the waits for their events.

use crate::common::assert_fails;
use crate::support::{gives, races, reads_unset, run, sanitized};

#[test]
fn two_tiles_in_turn_and_a_strided_copy_back() {
    gives(
        "local int tiles[2][64], sums[64];
         event_t events[2];
         events[0] = async_work_group_copy(tiles[0], in, 64, 0);
         int sum = 0;
         for (int round = 0; round < 4; round++) {
             int now = round % 2, next = 1 - now;
             if (round < 3) events[next] = async_work_group_copy(tiles[next], in + 64 * (round + 1), 64, 0);
             wait_group_events(1, &events[now]);
             sum += tiles[now][63 - lid];
             barrier(CLK_LOCAL_MEM_FENCE);
         }
         sums[lid] = sum;
         barrier(CLK_LOCAL_MEM_FENCE);
         event_t done = async_work_group_strided_copy(out + group, sums, 64, 2, 0);
         wait_group_events(1, &done);
         sums[lid] = 0;",
        |id| 4 * (63 - id / 2) + 64 * 6,
    );
}

#[test]
fn one_event_for_two_copies() {
    gives(
        "local int4 a[16];
         local int b[64];
         event_t event = async_work_group_copy(a, (global const int4*)in, 16, 0);
         async_work_group_copy(b, in + 64, 64, event);
         wait_group_events(1, &event);
         out[id] = a[lid / 4].x + b[lid];",
        |id| id % 64 / 4 * 4 + 64 + id % 64,
    );
}

#[test]
fn data_used_before_the_wait_even_after_a_barrier() {
    for between in ["", "barrier(CLK_LOCAL_MEM_FENCE);"] {
        let text = format!(
            "local int tile[64];
             event_t event = async_work_group_copy(tile, in, 64, 0); // <-
             {between}
             out[id] = tile[lid]; // <-
             wait_group_events(1, &event);"
        );
        races(&text, &["asynchronous copy", "wait_group_events"]);
    }
}

#[test]
fn a_wait_for_the_other_copy() {
    races(
        "local int a[64], b[64];
         event_t first = async_work_group_copy(a, in, 64, 0);
         event_t second = async_work_group_copy(b, in, 64, 0); // <-
         wait_group_events(1, &first);
         out[id] = a[lid];
         out[id] += b[lid]; // <-
         wait_group_events(1, &second);",
        &["data race on b["],
    );
}

#[test]
fn a_source_that_changes_before_the_wait() {
    races(
        "local int tile[64];
         tile[lid] = id;
         barrier(CLK_LOCAL_MEM_FENCE);
         event_t event = async_work_group_copy(out + 64 * group, tile, 64, 0); // <-
         tile[lid] = 0; // <-
         wait_group_events(1, &event);",
        &[],
    );
}

#[test]
fn a_copy_without_a_barrier_before_it() {
    races(
        "local int tile[64];
         tile[lid] = id; // <-
         event_t event = async_work_group_copy(out + 64 * group, tile, 64, 0); // <-
         wait_group_events(1, &event);",
        &["before the copy"],
    );
    races(
        "local int tile[64];
         for (int round = 0; round < in[2]; round++) {
             event_t event = async_work_group_copy(tile, in + 64 * round, 64, 0); // <-
             wait_group_events(1, &event);
             out[id] += tile[63 - lid]; // <-
         }",
        &["before the copy"],
    );
}

#[test]
fn a_wait_is_no_barrier() {
    races(
        "local int tile[64], other[64];
         event_t event = async_work_group_copy(tile, in, 64, 0);
         other[lid] = id; // <-
         wait_group_events(1, &event);
         out[id] = tile[lid] + other[lid ^ 1]; // <-",
        &["other["],
    );
}

#[test]
fn two_groups_that_copy_to_one_place() {
    races(
        "local int tile[64];
         tile[lid] = id;
         barrier(CLK_LOCAL_MEM_FENCE);
         event_t event = async_work_group_copy(out + 60 * group, tile, 64, 0); // <-
         wait_group_events(1, &event);",
        &["out[6"],
    );
}

#[test]
fn a_copy_of_what_is_unset_or_a_read_past_what_was_copied() {
    reads_unset(
        "local int tile[64];
         if (lid < 60) tile[lid] = id;
         barrier(CLK_LOCAL_MEM_FENCE);
         event_t event = async_work_group_copy(out + 64 * group, tile, 64, 0); // <-
         wait_group_events(1, &event);",
        &["tile[6"],
    );
    reads_unset(
        "local int tile[64];
         event_t event = async_work_group_copy(tile, in, 63, 0);
         wait_group_events(1, &event);
         out[id] = tile[lid]; // <-",
        &["tile[63]"],
    );
}

#[test]
fn in_and_out_of_one_array() {
    gives(
        "local int tile[64];
         event_t event = async_work_group_copy(tile, in + 64 * group, 64, 0);
         wait_group_events(1, &event);
         tile[lid] *= 2;
         barrier(CLK_LOCAL_MEM_FENCE);
         event = async_work_group_copy(out + 64 * group, tile, 64, 0);
         wait_group_events(1, &event);",
        |id| 2 * id,
    );
}

#[test]
fn the_last_row_of_a_tile() {
    races(
        "local int tile[16][16];
         event_t event = 0;
         for (int row = 0; row < 16; row++) event = async_work_group_copy(tile[row], in + 32 * row, 16, event); // <-
         out[id] = tile[15][lid / 16]; // <-
         wait_group_events(1, &event);",
        &["tile[15]["],
    );
}

#[test]
fn arguments_that_differ_are_still_a_fault() {
    let text = "local int tile[64];
        event_t event = async_work_group_copy(tile + lid, in, 1, 0);
        wait_group_events(1, &event);
        out[id] = 1;";
    let words = ["gave `async_work_group_copy` arguments that differ"];
    assert_fails(run(&sanitized(), "CL1.2", text), &words);
}
