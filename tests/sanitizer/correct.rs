//! Correct kernels give their results, and no finding.

use crate::support::gives;

#[test]
fn a_reduction() {
    gives(
        "local int partial[64];
         partial[lid] = in[id];
         for (int reach = 32; reach > 0; reach >>= 1) {
             barrier(CLK_LOCAL_MEM_FENCE);
             if (lid < reach) partial[lid] += partial[lid + reach];
         }
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = partial[0];",
        |id| (id / 64 * 64..).take(64).sum(),
    );
}

#[test]
fn an_exchange_through_global_memory_within_a_group() {
    gives(
        "for (int round = 0; round < 3; round++) {
             out[128 + id] = round * id;
             barrier(CLK_GLOBAL_MEM_FENCE);
             out[id] += out[128 + (id ^ 63)];
             barrier(in[1] ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
         }",
        |id| 3 * (id ^ 63),
    );
}

#[test]
fn neighbouring_bytes() {
    gives(
        "local uchar bytes[64];
         bytes[lid] = id;
         ((global uchar*)(out + 128))[in[id]] = id;
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = bytes[63 - lid];",
        |id| id ^ 63,
    );
}

#[test]
fn neighbouring_fields() {
    gives(
        "typedef struct { char low; short high; } Pair;
         typedef struct __attribute__((packed)) { char tag; int value; } Tight;
         ---
         local Pair pairs[32];
         local Tight tight[32];
         if (lid % 2) pairs[lid / 2].high = id; else pairs[lid / 2].low = lid;
         if (lid % 2) tight[lid / 2].tag = 1; else tight[lid / 2].value = 1000;
         barrier(CLK_LOCAL_MEM_FENCE);
         Pair pair = pairs[lid / 2];
         out[id] = pair.low + pair.high + tight[lid / 2].tag * tight[lid / 2].value;",
        |id| id % 64 / 2 * 2 + (id | 1) + 1000,
    );
}

#[test]
fn three_lane_vectors_side_by_side() {
    gives(
        "local int packed[192];
         vstore3((int3)(id, 1, 2), lid, packed);
         barrier(CLK_LOCAL_MEM_FENCE);
         int3 other = vload3(lid ^ 1, packed);
         out[id] = other.x + other.y + other.z;",
        |id| (id ^ 1) + 3,
    );
}

#[test]
fn a_read_of_one_lane_beside_a_store_to_another() {
    gives(
        "local int2 pairs[32];
         if (lid < 32) pairs[lid] = (int2)(0, lid);
         barrier(CLK_LOCAL_MEM_FENCE);
         if (lid < 32) pairs[lid].x = 5;
         out[id] = pairs[lid % 32].y;",
        |id| id % 32,
    );
}

#[test]
fn atomics() {
    gives(
        "local int count, last;
         if (lid == 0) count = 0;
         atomic_xchg(&last, 7);
         barrier(CLK_LOCAL_MEM_FENCE);
         atomic_add(&count, 2);
         atomic_inc(out + 200);
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = count + last;",
        |_| 135,
    );
}

#[test]
fn many_writes_of_one_value() {
    gives(
        "typedef struct { char tag; int value; int unset; } Item;
         ---
         local int flag;
         local Item item;
         for (int round = 0; round < 2; round++) {
             if (lid % 3) flag = round + 5; else flag = in[round] + 5;
             Item own;
             own.tag = 1;
             own.value = 10;
             item = own;
             out[300] = 1;
             vstore_half4((float4)(1.5f), 0, (global half*)(out + 304));
             barrier(CLK_LOCAL_MEM_FENCE);
             out[id] += flag + item.value;
             barrier(CLK_LOCAL_MEM_FENCE);
         }",
        |_| 31,
    );
}

#[test]
fn a_struct_copied_with_some_fields_unset() {
    gives(
        "typedef struct { int first; int unset; int last; } Item;
         Item make(int value) { Item item; item.first = value; return item; }
         int total(Item item) { item.last = 2; return item.first + item.last; }
         ---
         local Item items[64];
         Item item = make(id), copy;
         copy = item;
         items[lid] = copy;
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = total(items[lid ^ 1]) + total(copy);",
        |id| (id ^ 1) + id + 4,
    );
}

#[test]
fn variables_that_are_set_on_the_paths_that_read_them() {
    gives(
        "void split(int value, int* high, int* low) { *high = value / 8; *low = value % 8; }
         ---
         int odd, high, low, digits[8];
         float whole;
         int4 lanes;
         if (id % 2) odd = 100;
         split(id, &high, &low);
         digits[low] = high;
         modf(id + 0.5f, &whole);
         lanes.xz = (int2)(1, 2);
         lanes = lanes * 2;
         out[id] = (id % 2 ? odd : 0) + (id % 2 && odd) + digits[low] + whole + lanes.z;",
        |id| id % 2 * 101 + id / 8 + id + 4,
    );
}

#[test]
fn a_table_that_stays_through_more_barriers_than_a_tag_counts() {
    gives(
        "local int table[64], ring[64];
         table[lid] = id;
         int value = 0;
         for (int round = 0; round < 4096; round++) {
             ring[lid] = value + 1;
             barrier(CLK_LOCAL_MEM_FENCE);
             value = ring[(lid + round) % 64];
             barrier(CLK_LOCAL_MEM_FENCE);
         }
         out[id] = value + table[lid ^ 1];",
        |id| 4096 + (id ^ 1),
    );
}

#[test]
fn races_that_are_allowed() {
    let racy = "local int any; any = id; out[300] = id; out[id] = id;";
    for text in [
        format!("#pragma cl_kernel allow_races\n --- {racy}"),
        format!("\n#pragma cl_kernel allow_races\n {racy}"),
        format!("\n#pragma cl_kernel allow_races(out, any)\n {racy}"),
    ] {
        gives(&text, |id| id);
    }
}

#[test]
fn a_race_that_a_helper_allows_on_its_parameter() {
    gives(
        "void note(global int* last, int value) {
             #pragma cl_kernel allow_races(last)
             *last = value;
         }
         ---
         note(out + 300, id);
         out[id] = id;",
        |id| id,
    );
}

#[test]
fn a_float_sum_by_compare_and_exchange() {
    gives(
        "void add(volatile local float* sum, float value) {
             union { uint bits; float value; } old, next;
             do {
                 old.value = *sum;
                 next.value = old.value + value;
             } while (atomic_cmpxchg((volatile local uint*)sum, old.bits, next.bits) != old.bits);
         }
         ---
         local float sum;
         if (lid == 0) sum = 0;
         barrier(CLK_LOCAL_MEM_FENCE);
         add(&sum, 1);
         add(&sum, 2);
         barrier(CLK_LOCAL_MEM_FENCE);
         out[id] = sum;",
        |_| 192,
    );
}

#[test]
fn local_vectors_of_which_only_some_lanes_are_used() {
    gives(
        "local float4 points[64];
         points[lid].xyz = (float3)(id);
         barrier(CLK_LOCAL_MEM_FENCE);
         float4 point = points[63 - lid];
         out[id] = point.x + point.z;",
        |id| 2 * (id ^ 63),
    );
}
