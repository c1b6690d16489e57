//! Each kind of race is found, with both of its accesses.

use crate::common::assert_fails;
use crate::support::{races, run, sanitized};

#[test]
fn a_reduction_without_its_barrier() {
    races(
        "local int partial[64];
         partial[lid] = in[id];
         barrier(CLK_LOCAL_MEM_FENCE);
         for (int reach = 32; reach > 0; reach >>= 1)
             if (lid < reach) partial[lid] += partial[lid + reach]; // <-
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = partial[0];",
        &[
            "`k`",
            "partial[",
            "local memory",
            "barrier(CLK_LOCAL_MEM_FENCE)",
        ],
    );
}

#[test]
fn the_report_names_the_element_and_both_accesses_whichever_runs_first() {
    for (writer, reader) in [(3, 40), (40, 3)] {
        let text = format!(
            "local int tile[4][8];
             if (lid == 0) tile[2][5] = 0;
             barrier(CLK_LOCAL_MEM_FENCE);
             if (id == 64 + {writer}) tile[2][5] = 1; // <-
             if (id == 64 + {reader}) out[0] = tile[2][5]; // <-"
        );
        let wrote = format!(
            "work-item {} wrote it (`tile[2][5]`) at <source>:4",
            64 + writer
        );
        let read = format!(
            "work-item {} read it (`tile[2][5]`) at <source>:5",
            64 + reader
        );
        races(&text, &["data race on tile[2][5]", &wrote, &read]);
    }
}

#[test]
fn a_missing_first_barrier_is_a_race_and_not_an_unset_value() {
    for neighbour in ["(lid + 1) % 64", "(lid + 63) % 64"] {
        let text = format!(
            "local int tile[64];
             tile[lid] = id; // <-
             out[id] = tile[{neighbour}]; // <-"
        );
        assert!(!races(&text, &[]).contains("uninitialized"));
    }
}

#[test]
fn a_write_after_a_read_around_a_loop() {
    races(
        "local int tile[64];
         int sum = 0;
         for (int round = 0; round < in[3]; round++) {
             tile[lid] = in[round]; // <-
             barrier(CLK_LOCAL_MEM_FENCE);
             sum += tile[63 - lid]; // <-
         }
         out[id] = sum;",
        &[],
    );
}

#[test]
fn a_writer_that_also_reads_does_not_hide_another_reader() {
    for writer in [0, 1, 31, 63] {
        let text = format!(
            "local int shared;
             if (lid == 0) shared = 1;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[id] = shared; // <-
             if (lid == {writer}) shared = 2; // <-"
        );
        races(&text, &["data race on shared "]);
    }
}

#[test]
fn writes_of_different_values() {
    races("out[0] = id; // <-", &["out[0]", "different values"]);
    races("out[0] = id == 77; // <-", &["work-item 77"]);
    races("out[lid] = group; // <-", &["global memory"]);
    races("((global float*)out)[0] = 1 << group; // <-", &[]);
    races(
        "local long wide; out[id] = 1;\n wide = (long)(lid == 9) << 40; // <-",
        &["wide"],
    );
}

#[test]
fn a_value_that_is_written_on_the_way_to_a_common_one() {
    for item in [0, 127] {
        let text = format!(
            "volatile global int* flag = out;
             if (id == {item}) *flag = 1; // <-
             *flag = 2; // <-"
        );
        races(&text, &[]);
    }
}

#[test]
fn no_barrier_orders_two_groups() {
    races(
        "out[id] = id; // <-
         barrier(CLK_GLOBAL_MEM_FENCE);
         out[128 + id] = out[127 - id]; // <-",
        &["different groups"],
    );
}

#[test]
fn an_update_of_a_counter_that_is_not_atomic() {
    races("out[in[id] % 4] += 1; // <-", &[]);
}

#[test]
fn a_barrier_that_fences_the_other_memory() {
    races(
        "out[id] = id; // <-
         barrier(CLK_LOCAL_MEM_FENCE);
         out[128 + id] = out[id ^ 1]; // <-",
        &["barrier(CLK_GLOBAL_MEM_FENCE)"],
    );
    for order in [
        "barrier(CLK_GLOBAL_MEM_FENCE)",
        "barrier(0)",
        "mem_fence(CLK_LOCAL_MEM_FENCE)",
    ] {
        let text = format!(
            "local int tile[64];
             tile[lid] = id; // <-
             {order};
             out[id] = tile[lid ^ 1]; // <-"
        );
        races(&text, &["barrier(CLK_LOCAL_MEM_FENCE)"]);
    }
}

#[test]
fn in_global_memory_after_a_barrier_that_ordered_the_earlier_accesses() {
    races(
        "out[id] = id;
         barrier(CLK_GLOBAL_MEM_FENCE);
         int seen = out[id ^ 1]; // <-
         out[id] = seen; // <-",
        &[],
    );
}

#[test]
fn a_plain_access_and_an_atomic_one() {
    races(
        "local int count;
         if (lid == 63) count = 0; // <-
         atomic_inc(&count); // <-
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = count;",
        &["atomically updated", "both atomic"],
    );
    races(
        "if (group == 0) atomic_add(out, id); // <-
         if (id == 100) out[1] = out[0]; // <-",
        &["out[0]"],
    );
}

#[test]
fn through_helpers_and_a_pointer_kept_in_a_struct() {
    races(
        "typedef struct { local int* cells; } View;
         void put(View view, int at, int value) { view.cells[at] = value; } // <-
         int get(const View* view, int at) { return view->cells[at]; } // <-
         ---
         local int a[64], b[64];
         View view = { in[1] ? b : a };
         put(view, lid, id);
         out[id] = get(&view, lid ^ 1);",
        &["data race on b["],
    );
}

#[test]
fn a_barrier_in_a_helper_that_only_some_calls_pass() {
    races(
        "void wait_if(int should) { if (should) barrier(CLK_LOCAL_MEM_FENCE); }
         ---
         local int tile[64];
         tile[lid] = id; // <-
         wait_if(in[0]);
         out[id] = tile[lid ^ 1]; // <-",
        &[],
    );
}

#[test]
fn accesses_of_different_widths() {
    races(
        "if (id == 0) ((global int4*)out)[1] = 7; // <-
         if (id == 99) ((global uchar*)out)[29] = 1; // <-",
        &["out[7]"],
    );
    races("vstore4((int4)(id), 0, out + 3 * id); // <-", &[]);
    races(
        "local int tile[260];
         vstore4((int4)(id), lid, tile); // <-
         out[id] = vload2(0, tile + 4 * lid + 3).y; // <-",
        &[],
    );
    races(
        "vstore_half((float)id, id / 2, (global half*)out); // <-",
        &[],
    );
    races("sincos((float)id, (global float*)out + id / 2); // <-", &[]);
}

#[test]
fn a_struct_and_one_of_its_fields() {
    races(
        "typedef struct { char tag; int values[3]; } Item;
         ---
         global Item* items = (global Item*)out;
         if (id == 5) items[2] = (Item){ 1, { 2, 3, 4 } }; // <-
         if (id == 70) out[100] = items[2].values[1]; // <-",
        &["work-item 5 wrote", "work-item 70 read"],
    );
}

#[test]
fn stores_to_different_lanes_of_one_vector() {
    races(
        "global int2* pairs = (global int2*)out;
         if (id % 2 == 0) pairs[id / 2].x = 1; // <-
         else pairs[id / 2].y = 2; // <-",
        &["another lane", "whole vector"],
    );
}

#[test]
fn after_a_great_many_barriers() {
    races(
        "local int tile[64];
         for (int round = 0; round < 70000; round++) barrier(CLK_LOCAL_MEM_FENCE);
         tile[lid] = id; // <-
         out[id] = tile[lid ^ 1]; // <-",
        &[],
    );
}

#[test]
fn among_more_sites_than_a_cell_can_name() {
    let never = format!("if (in[id] < 0) {{\n{} }}", "out[1] = 0;\n".repeat(260));
    let text = format!("{never} if (id == 0) out[9] = 1;\n if (id == 1) out[9] = 2;");
    let result = run(&sanitized(), "CL1.2", &text);
    assert_fails(result, &["out[9]", "<source>:262", "<source>:263"]);
}

#[test]
fn an_allowed_race_does_not_hide_another() {
    races(
        "local int seen;
         #pragma cl_kernel allow_races(seen)
         seen = id;
         out[0] = id; // <-",
        &["allow_races(out)"],
    );
}

#[test]
fn a_read_beside_a_compare_and_exchange_that_does_not_feed_it() {
    races(
        "volatile global int* word = out;
         int guess = *word;
         atomic_cmpxchg(word, guess, guess + 1); // <-
         out[1 + id] = *word; // <-",
        &[],
    );
}
