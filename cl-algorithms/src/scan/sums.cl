// Running sums, for CPUs and for any GPU.

#include "../arithmetic.h"

#define GROUP 256
#define ITEMS 7
#define COMBINE(a, b) ((a) + (b))
#include "tiles.h"

// What a core scans side by side. For AVX2, LLVM lets a shuffle wait for the register that holds the
// running sum, so one vector at a time is slower than a plain loop.
#define VECTORS 4

// In blocks of 2, 4, 8 and 16 lanes, the upper half gets the lower half's last sum. That takes
// cheaper shuffles than shifting the whole vector.
Total16 scan_lanes(Total16 v) {
    Total16 carried = 0;
    carried.s13579bdf = v.s02468ace;
    v += carried;

    carried = 0;
    carried.s2367abef = v.s115599dd;
    v += carried;

    carried = 0;
    carried.s4567cdef = v.s3333bbbb;
    v += carried;

    carried = 0;
    carried.hi = v.s77777777;
    return v + carried;
}

// Each work-item takes `run` elements in a row, after `pieces` of the `totals` for each earlier run.
kernel void scan_runs(global const T* x, ulong len, ulong run, global const Total* totals,
                      ulong pieces, uint is_exclusive, global T* out) {
#pragma cl_kernel overwrites(out)
    Total sum = 0;
    Total error = 0;
    for (ulong i = 0; i < get_global_id(0) * pieces; i++) ACCUMULATE(Total, sum, error, totals[i]);

    ulong i = get_global_id(0) * run;
    ulong end = min(i + run, len);
    Total16 sums = sum;
    Total16 errors = error;
    for (; i + 16 * VECTORS <= end; i += 16 * VECTORS) {
        Total16 scanned[VECTORS];
#pragma unroll
        for (uint k = 0; k < VECTORS; k++) scanned[k] = scan_lanes(LOAD_16(x + i + 16 * k));
#pragma unroll
        for (uint k = 0; k < VECTORS; k++) {
            Total16 within = scanned[k];
            Total16 before = (Total16)((Total)0, within.s012, within.s3456, within.s789abcde);
            STORE_16(out + i + 16 * k, sums + (errors + (is_exclusive ? before : within)));
            ACCUMULATE(Total16, sums, errors, (Total16)within.sf);
        }
    }

    sum = sums.s0;
    error = errors.s0;
    for (; i < end; i++) {
        Total before = sum + error;
        ACCUMULATE(Total, sum, error, LOAD(x + i));
        STORE(out + i, is_exclusive ? before : sum + error);
    }
}
