// Counts the elements of each bin.

#include "bins.h"

// The elements in one load of 16 bytes.
#define LANES (128 / U_BITS)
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

// Each work-item counts a run in rows of its own: one, or four if `row_step` is not zero. Equal
// elements then do not wait for each other. A row has a spare counter for the elements outside.
kernel void count_runs(global const U* x, ulong len, ulong run, Bins bins, ulong row_step,
                       ulong own_len, global uint* rows) {
    global uint* own = rows + get_global_id(0) * own_len;
    ulong first = get_global_id(0) * run;
    ulong end = min(first + run, len);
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

// A group's counters in local memory, in one of two forms.
//
// If all bins fit, each has `2^shift` copies side by side, which neighbouring work-items share out.
// Otherwise there are `2^shift` counters, and as many owners after them. The first bin to ask for a
// counter keeps it, and the others count in global memory. A frequent bin is likely to be first.
INLINE void tally(bool all_fit, U bits, Bins bins, uint shift, local uint* cells,
                  global uint* counts) {
    uint bin = bin_of(bits, bins);
    if (bin >= bins.count) return;
    uint width = 1u << shift;
    if (all_fit) {
        atomic_inc(&cells[bin << shift | ((uint)get_local_id(0) & (width - 1))]);
        return;
    }
    // Fibonacci hashing keeps bins at regular distances apart.
    uint slot = bin * 0x9E3779B9u >> (32 - shift);
    uint owner = atomic_cmpxchg(&cells[width + slot], UNCLAIMED, bin);
    if (owner == UNCLAIMED || owner == bin) {
        atomic_inc(&cells[slot]);
    } else {
        atomic_inc(&counts[bin]);
    }
}

INLINE void tally_all(bool all_fit, global const U* x, ulong len, Bins bins, uint shift,
                      local uint* cells, global uint* counts) {
    ulong head = min((ulong)(-(uintptr_t)x % 16 / sizeof(U)), len);
    ulong vectors = (len - head) / LANES;
    for (ulong i = get_global_id(0); i < vectors; i += get_global_size(0)) {
        union {
            uint4 vector;
            U lanes[LANES];
        } loaded = {((global const uint4*)(x + head))[i]};
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            tally(all_fit, loaded.lanes[lane], bins, shift, cells, counts);
    }

    // The few elements before the first vector and after the last.
    ulong i = get_global_id(0) < head ? get_global_id(0) : get_global_id(0) + vectors * LANES;
    if (i < len) tally(all_fit, x[i], bins, shift, cells, counts);
}

kernel void count_in_copies(global const U* x, ulong len, Bins bins, uint shift, local uint* cells,
                            global uint* counts) {
    uint copies = 1u << shift;
    for (uint i = get_local_id(0); i < bins.count << shift; i += get_local_size(0)) cells[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    tally_all(true, x, len, bins, shift, cells, counts);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint bin = get_local_id(0); bin < bins.count; bin += get_local_size(0)) {
        uint total = 0;
        // Each bin starts at another copy, and so in another bank.
        for (uint copy = 0; copy < copies; copy++)
            total += cells[bin << shift | ((bin + copy) & (copies - 1))];
        if (total > 0) atomic_add(&counts[bin], total);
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
