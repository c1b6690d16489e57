// Counts the elements of each bin.

#include "bins.h"

// The elements in two loads of 16 bytes.
#define LANES (256 / U_BITS)
// Bytes are counted by value, and their bins are found afterwards. Other keys are bins.
#define KEYS_ARE_VALUES (U_BITS == 8)
#define UNCLAIMED UINT_MAX
// The elements whose bins a core finds in one go.
#define BLOCK 256
#define CORE_ROWS 4

// Each loop is free of branches, so that a CPU runs it in vectors.
INLINE void find_bins(global const U* x, size_t len, Bins bins, uint* found) {
    if (!are_floats(bins)) {
        for (size_t i = 0; i < len; i++) found[i] = bin_of_integer(x[i], bins);
        return;
    }
    uint greatest = 0;
    for (size_t i = 0; i < len; i++) {
        found[i] = estimate_bin(x[i], bins);
        greatest = max(greatest, found[i]);
    }
    if (greatest == UNSURE) {
        for (size_t i = 0; i < len; i++) found[i] = bin_of_float(x[i], bins);
    }
}

INLINE void count_bytes(global const U* x, ulong first, ulong end, Bins bins, global uint* counts) {
    uint rows[CORE_ROWS][256] = {{0}};
    ulong i = first;
    for (; i + CORE_ROWS <= end; i += CORE_ROWS) {
#pragma unroll
        for (uint row = 0; row < CORE_ROWS; row++) rows[row][x[i + row]]++;
    }
    for (; i < end; i++) rows[0][x[i]]++;

    for (uint value = 0; value < 256; value++) {
        for (uint row = 0; row < CORE_ROWS; row++) counts[bin_of(value, bins)] += rows[row][value];
    }
}

// Each work-item counts a run in rows of its own: one, or four if `row_step` is not zero. Equal
// elements then do not wait for each other. A row has a spare counter for the elements outside.
kernel void count_in_rows(global const U* x, ulong len, ulong run, Bins bins, ulong row_step,
                          ulong own_len, global uint* rows) {
    global uint* own = rows + get_global_id(0) * own_len;
    ulong first = get_global_id(0) * run;
    ulong end = min(first + run, len);
    if (KEYS_ARE_VALUES) {
        count_bytes(x, first, end, bins, own);
        return;
    }
    for (ulong start = first; start < end; start += BLOCK) {
        size_t count = min(end - start, (ulong)BLOCK);
        uint found[BLOCK];
        find_bins(x + start, count, bins, found);

        size_t i = 0;
        for (; i + CORE_ROWS <= count; i += CORE_ROWS) {
#pragma unroll
            for (size_t row = 0; row < CORE_ROWS; row++) own[row * row_step + found[i + row]]++;
        }
        for (; i < count; i++) own[found[i]]++;
    }
}

// Each work-item adds up a run of columns.
kernel void add_rows(global const uint* rows, ulong row_len, uint row_count, ulong run, ulong len,
                     global uint* counts) {
    ulong first = get_global_id(0) * run;
    ulong end = min(first + run, len);
    for (uint row = 0; row < row_count; row++) {
        for (ulong bin = first; bin < end; bin++) counts[bin] += rows[row * row_len + bin];
    }
}

// Counts in a group's local memory, which has one of two forms.
//
// If all keys fit, each has `2^shift` counters side by side, which neighbouring work-items share.
// Otherwise there are `2^shift` counters, and as many owners after them. The first bin to ask for a
// counter keeps it, and the others count in global memory. A frequent bin is likely to be first.
INLINE void tally(bool all_fit, U bits, Bins bins, uint shift, local uint* cells,
                  global uint* counts) {
    uint width = 1u << shift;
    uint bin = bin_of(bits, bins);
    if (all_fit) {
        uint key = KEYS_ARE_VALUES ? bits : bin;
        uint copy = get_local_id(0) & (width - 1);
        if (KEYS_ARE_VALUES || bin < bins.count) atomic_inc(&cells[(key << shift) + copy]);
        return;
    }
    if (bin >= bins.count) return;
    // Fibonacci hashing keeps bins at regular distances apart.
    uint slot = bin * 0x9E3779B9u >> (32 - shift);
    uint owner = atomic_cmpxchg(&cells[width + slot], UNCLAIMED, bin);
    if (owner == UNCLAIMED || owner == bin) {
        atomic_inc(&cells[slot]);
    } else {
        atomic_inc(&counts[bin]);
    }
}

// The work-items take pairs of aligned vectors in turn: one load each would leave the memory idle.
INLINE void tally_all(bool all_fit, global const U* x, ulong len, Bins bins, uint shift,
                      local uint* cells, global uint* counts) {
    ulong head = min((ulong)(-(uintptr_t)x % sizeof(uint4) / sizeof(U)), len);
    global const uint4* vectors = (global const uint4*)(x + head);
    ulong pairs = (len - head) / LANES;
    for (ulong i = get_global_id(0); i < pairs; i += get_global_size(0)) {
        union {
            uint4 vectors[2];
            U lanes[LANES];
        } loaded = {{vectors[i], vectors[pairs + i]}};
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            tally(all_fit, loaded.lanes[lane], bins, shift, cells, counts);
    }

    // The few elements before the first vector and after the last.
    ulong in_vectors = pairs * LANES;
    for (ulong i = get_global_id(0); i < len - in_vectors; i += get_global_size(0))
        tally(all_fit, x[i < head ? i : i + in_vectors], bins, shift, cells, counts);
}

kernel void count_in_copies(global const U* x, ulong len, Bins bins, uint shift, local uint* cells,
                            global uint* counts) {
    uint keys = KEYS_ARE_VALUES ? 256 : bins.count;
    uint copies = 1u << shift;
    for (uint i = get_local_id(0); i < keys << shift; i += get_local_size(0)) cells[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    tally_all(true, x, len, bins, shift, cells, counts);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint key = get_local_id(0); key < keys; key += get_local_size(0)) {
        uint total = 0;
        // Each key starts at another copy, and so in another bank.
        for (uint copy = 0; copy < copies; copy++)
            total += cells[(key << shift) + ((key + copy) & (copies - 1))];
        uint bin = KEYS_ARE_VALUES ? bin_of(key, bins) : key;
        if (total > 0 && bin < bins.count) atomic_add(&counts[bin], total);
    }
}

kernel void count_in_cache(global const U* x, ulong len, Bins bins, uint shift, local uint* cells,
                           global uint* counts) {
    uint slots = 1u << shift;
    for (uint slot = get_local_id(0); slot < slots; slot += get_local_size(0)) {
        cells[slot] = 0;
        cells[slots + slot] = UNCLAIMED;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    tally_all(false, x, len, bins, shift, cells, counts);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint slot = get_local_id(0); slot < slots; slot += get_local_size(0)) {
        if (cells[slot] > 0) atomic_add(&counts[cells[slots + slot]], cells[slot]);
    }
}
