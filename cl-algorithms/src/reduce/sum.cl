// Each group adds up a share of the terms, and the host adds up the groups' totals.

#include "../arithmetic.h"

#define GROUP 256
// The loads that a work-item has under way.
#define ITEMS 16
// The elements that a core adds in one step.
#define BLOCK 64
// With 1, a term is `x[i] * y[i]`. Otherwise it is `x[i]`.
#define MULTIPLIES 0

#define TERM(i) (MULTIPLIES ? LOAD(x + (i)) * LOAD(y + (i)) : LOAD(x + (i)))
#define TERMS_16(i) (MULTIPLIES ? LOAD_16(x + (i)) * LOAD_16(y + (i)) : LOAD_16(x + (i)))

// The groups take tiles in turn.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void sum_tiles(global const T* x, global const T* y, ulong len, global Total* totals) {
#pragma cl_kernel overwrites(totals)
    uint id = get_local_id(0);
    Total sum = 0;
    Total error = 0;
    ulong stride = get_global_size(0) * ITEMS;
    for (ulong start = get_group_id(0) * GROUP * ITEMS; start < len; start += stride) {
        Total terms[ITEMS];
        if (len - start >= GROUP * ITEMS) {
#pragma unroll
            for (uint k = 0; k < ITEMS; k++) terms[k] = TERM(start + id + k * GROUP);
        } else {
#pragma unroll
            for (uint k = 0; k < ITEMS; k++) {
                ulong i = start + id + k * GROUP;
                terms[k] = i < len ? TERM(i) : 0;
            }
        }
#pragma unroll
        for (uint k = 0; k < ITEMS - 1; k++) {
            // Each pair's sum joins the end of the queue, which makes a balanced tree.
            terms[k] = terms[2 * k % ITEMS] + terms[(2 * k + 1) % ITEMS];
        }
        ACCUMULATE(Total, sum, error, terms[ITEMS - 2]);
    }

    local Total sums[GROUP];
    sums[id] = sum + error;
    // Neighbours first: where signs alternate, they cancel before much is rounded off.
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint first = 2 * distance * id;
        if (first < GROUP) sums[first] += sums[first + distance];
    }
    if (id == 0) totals[get_group_id(0)] = sums[0];
}

// Where signs alternate, the lanes are far larger than their sum. So what each addition rounds off
// is found exactly, whichever term is greater (Knuth's two-sum).
Total sum_of_lanes(Total16 sums, Total16 errors) {
    Total lanes[2 * 16];
    vstore16(sums, 0, lanes);
    vstore16(errors, 1, lanes);
    Total sum = 0;
    Total error = 0;
    for (uint k = 0; k < 2 * 16; k++) {
        Total rounded = sum + lanes[k];
#if ROUNDS_OFF
        Total taken = rounded - sum;
        Total lost = (sum - (rounded - taken)) + (lanes[k] - taken);
        if (fabs(lost) < INFINITY) error += lost;
#endif
        sum = rounded;
    }
    return sum + error;
}

// Each work-item takes `run` elements in a row.
kernel void sum_runs(global const T* x, global const T* y, ulong len, ulong run,
                     global Total* totals) {
#pragma cl_kernel overwrites(totals)
    ulong i = get_global_id(0) * run;
    ulong end = min(i + run, len);
    Total16 sums = 0;
    Total16 errors = 0;
    for (; i + BLOCK <= end; i += BLOCK) {
        Total16 terms = (TERMS_16(i) + TERMS_16(i + 16)) + (TERMS_16(i + 32) + TERMS_16(i + 48));
        ACCUMULATE(Total16, sums, errors, terms);
    }

    Total sum = sum_of_lanes(sums, errors);
    Total error = 0;
    for (; i < end; i++) ACCUMULATE(Total, sum, error, TERM(i));
    totals[get_global_id(0)] = sum + error;
}
