//! Reads of what nothing has set.

use crate::support::reads_unset;

#[test]
fn an_element_of_local_memory() {
    reads_unset(
        "local int tile[64];
         if (lid != 17) tile[lid] = id;
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = tile[63 - lid]; // <-",
        &["local memory, tile[17]", "read it (`tile[63 - lid]`)"],
    );
}

#[test]
fn what_only_another_group_has_set() {
    reads_unset(
        "local int value;
         if (id == 0) value = 1;
         barrier(CLK_LOCAL_MEM_FENCE);
         if (lid == 2) out[id] = value; // <-",
        &["work-item 66"],
    );
}

#[test]
fn a_counter_that_was_never_zeroed() {
    reads_unset(
        "local int count;
         atomic_inc(&count); // <-
         out[id] = 1;",
        &["count"],
    );
}

#[test]
fn a_part_of_a_wide_load_or_a_field_in_local_memory() {
    reads_unset(
        "local int tile[68];
         tile[lid] = id;
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = vload2(0, tile + lid).y; // <-",
        &["tile[64]"],
    );
    reads_unset(
        "typedef struct { int set, unset; } Pair;
         ---
         local Pair pairs[64];
         pairs[lid].set = id;
         out[id] = pairs[lid].unset; // <-",
        &["pairs[lid].unset"],
    );
    reads_unset(
        "typedef struct { int set, unset; } Pair;
         ---
         local Pair pairs[64];
         pairs[lid].set = id;
         Pair copy = pairs[lid];
         out[id] = copy.set;
         out[id] += copy.unset; // <-",
        &["copy.unset"],
    );
}

#[test]
fn a_variable_that_one_path_leaves_unset() {
    reads_unset(
        "int value;
         if (in[id] != 70) value = id;
         out[id] = value + 1; // <-",
        &["private memory, value", "work-item 70"],
    );
}

#[test]
fn a_variable_that_only_an_earlier_round_set() {
    reads_unset(
        "for (int round = 0; round < in[2]; round++) {
             int value;
             if (round == in[0]) value = 1;
             out[id] += value; // <-
         }",
        &["value"],
    );
}

#[test]
fn a_variable_whose_initialiser_a_jump_passes() {
    reads_unset(
        "if (in[id] == 3) goto late;
         int value = 1;
         late: out[id] = value; // <-",
        &["work-item 3"],
    );
}

#[test]
fn an_element_of_a_private_array_through_a_helper() {
    reads_unset(
        "int sum(const int* values, int count) {
             int total = 0;
             for (int at = 0; at < count; at++) total += values[at]; // <-
             return total;
         }
         ---
         int values[40];
         for (int at = 0; at < in[37]; at++) values[at] = at;
         out[id] = sum(values, in[38]);",
        &["values[37]"],
    );
}

#[test]
fn a_result_that_a_helper_does_not_always_give() {
    reads_unset(
        "void find(int wanted, int* at) { if (wanted < 100) *at = wanted; }
         ---
         int at;
         find(in[id], &at);
         out[id] = at; // <-",
        &["private memory, at"],
    );
}

#[test]
fn a_field_stays_unset_in_the_copies_of_its_struct() {
    reads_unset(
        "typedef struct { int set, unset; } Pair;
         Pair make(int value) { Pair pair; pair.set = value; return pair; }
         int second(Pair pair) { return pair.unset; } // <-
         ---
         Pair pairs[2] = { { 1, 2 }, { 3, 4 } };
         pairs[in[1]] = make(id);
         out[id] = pairs[0].unset + second(pairs[1]);",
        &["pair.unset"],
    );
}

#[test]
fn a_lane_of_a_vector() {
    for used in ["v.w", "dot(v, v)", "v[in[3]]"] {
        let text = format!(
            "float4 v;
             v.xyz = (float3)(id);
             out[id] = v.y;
             out[id] += {used}; // <-"
        );
        reads_unset(&text, &["private memory, v"]);
    }
}

#[test]
fn a_lane_stays_unset_through_copies_and_arithmetic() {
    for used in ["out[4 * id] = copy.y;", "vstore4(copy + 1, id, out);"] {
        let text = format!(
            "int4 sum;
             sum.x = 0;
             for (int round = 0; round < in[2]; round++) sum += vload4(round, in);
             int4 copy = -sum;
             out[4 * id] = copy.x;
             {used} // <-"
        );
        reads_unset(&text, &["private memory, copy"]);
    }
}
