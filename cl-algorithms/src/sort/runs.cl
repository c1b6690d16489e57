// A radix sort for CPUs, from the lowest digit up. Each group is one work-item with a run of keys.

#include "items.h"

// So many items with one digit are collected, and then written together. Single writes to 256
// places would keep evicting each other's lines, at worst when those lie a power of two apart.
#ifndef BATCH
#define BATCH 16
#endif

// Whether writing the values may change the keys.
#ifndef MAY_OVERLAP
#define MAY_OVERLAP 0
#endif

#define ONE_WORK_ITEM __attribute__((reqd_work_group_size(1, 1, 1)))

#define PASSES (KEY_BITS / DIGIT_BITS)

typedef struct {
    global Key* keys;
    global Value* values;
} Items;

// All passes over an input that fits a core's cache.
ONE_WORK_ITEM
kernel void sort_run(global void* keys, global void* values, uint len, ulong2 flips,
                     global void* spare_keys, global void* spare_values) {
#pragma cl_kernel overwrites(spare_keys, spare_values)
    Items from = {keys, values};
    Items to = {spare_keys, spare_values};
    uint counts[PASSES][DIGITS] = {{0}};
    for (uint i = 0; i < len; i++) {
        Key code = encode(from.keys[i], flips);
#pragma unroll
        for (uint pass = 0; pass < PASSES; pass++) {
            counts[pass][digit_of(code, pass * DIGIT_BITS)]++;
        }
    }

    for (uint pass = 0; pass < PASSES; pass++) {
        uint shift = pass * DIGIT_BITS;
        uint* next = counts[pass];
        bool are_all_alike = next[digit_of(encode(from.keys[0], flips), shift)] == len;
        if (are_all_alike) continue;

        uint start = 0;
        for (uint digit = 0; digit < DIGITS; digit++) {
            uint count = next[digit];
            next[digit] = start;
            start += count;
        }
        for (uint i = 0; i < len; i++) {
            Key key = from.keys[i];
            uint index = next[digit_of(encode(key, flips), shift)]++;
            if (MAY_OVERLAP) index = min(index, len - 1);
            to.keys[index] = key;
            if (WORDS > 0) to.values[index] = from.values[i];
        }
        Items emptied = from;
        from = to;
        to = emptied;
    }

    if (from.keys != keys) {
        for (uint i = 0; i < len; i++) to.keys[i] = from.keys[i];
        for (uint i = 0; WORDS > 0 && i < len; i++) to.values[i] = from.values[i];
    }
}

// Equal digits in a row would wait for each other's increments if they shared a counter.
#define COUNTERS 4

// Each run is a chunk.
ONE_WORK_ITEM
kernel void count_runs(global const void* keys, uint len, uint run_len, uint shift, ulong2 flips,
                       global uint* ends) {
#pragma cl_kernel overwrites(ends)
    uint run = (uint)get_group_id(0);
    global const Key* own = (global const Key*)keys + run * run_len;
    uint count = min(len - run * run_len, run_len);

    uint counts[DIGITS][COUNTERS] = {{0}};
    size_t i = 0;
    for (; i + COUNTERS <= count; i += COUNTERS) {
#pragma unroll
        for (uint k = 0; k < COUNTERS; k++) counts[digit_of(encode(own[i + k], flips), shift)][k]++;
    }
    for (; i < count; i++) counts[digit_of(encode(own[i], flips), shift)][0]++;

    uint end = 0;
    for (uint digit = 0; digit < DIGITS; digit++) {
        for (uint k = 0; k < COUNTERS; k++) end += counts[digit][k];
        ends[run * DIGITS + digit] = end;
    }
}

// An item waits in the slot that its index in the output has among `BATCH` aligned ones.
typedef struct {
    Key keys[BATCH];
#if WORDS > 0
    Value values[BATCH];
#endif
} Batch;

INLINE void write_slots(local const Batch* batch, uint base, uint first, uint end, Items to,
                        uint len) {
    if ((ulong)base + end > len) return;
    for (size_t slot = first; slot < end; slot++) {
        to.keys[base + slot] = batch->keys[slot];
    }
#if WORDS > 0
    for (size_t slot = first; slot < end; slot++) {
        to.values[base + slot] = batch->values[slot];
    }
#endif
}

ONE_WORK_ITEM
kernel void scatter_runs(global const void* keys, global const void* values, uint len,
                         uint run_len, uint shift, ulong2 flips, global const uint* ends,
                         global void* keys_out, global void* values_out) {
#pragma cl_kernel overwrites(keys_out, values_out)
    local Batch batches[DIGITS];
    uint run = (uint)get_group_id(0);
    size_t first = run * run_len;
    size_t end = min(first + run_len, (size_t)len);
    Items to = {keys_out, values_out};

    uint starts[DIGITS];
    uint next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) {
        starts[digit] = start_of(ends, (uint)get_num_groups(0), run, digit);
        next[digit] = starts[digit];
    }

    for (size_t i = first; i < end; i++) {
        Key key = ((global const Key*)keys)[i];
        uint digit = digit_of(encode(key, flips), shift);
        uint index = next[digit]++;
        uint slot = index % BATCH;
        local Batch* batch = &batches[digit];
        batch->keys[slot] = key;
#if WORDS > 0
        batch->values[slot] = ((global const Value*)values)[i];
#endif
        if (slot < BATCH - 1) continue;

        uint base = index - slot;
        if (base >= starts[digit]) {
            write_slots(batch, base, 0, BATCH, to, len);
        } else {
            write_slots(batch, base, starts[digit] - base, BATCH, to, len);
        }
    }

    for (uint digit = 0; digit < DIGITS; digit++) {
        uint base = next[digit] - next[digit] % BATCH;
        uint first_slot = max(starts[digit], base) - base;
        write_slots(&batches[digit], base, first_slot, next[digit] - base, to, len);
    }
}
