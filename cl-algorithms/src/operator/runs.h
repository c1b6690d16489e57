// The kernels of `tiles.h` for CPUs: each work-item takes `run` elements in a row.

kernel void combine_runs(global const T* x, ulong len, global T* totals, ulong run) {
#pragma cl_kernel overwrites(totals)
    ulong start = get_global_id(0) * run;
    ulong end = min(start + run, len);
    T total = x[start];
    for (ulong i = start + 1; i < end; i++) total = COMBINE(total, x[i]);
    totals[get_global_id(0)] = total;
}

kernel void scan_runs(global const T* x, ulong len, global const T* carries, uint is_exclusive,
                      T initial, global T* out, ulong run) {
#pragma cl_kernel overwrites(out)
    ulong start = get_global_id(0) * run;
    ulong end = min(start + run, len);
    T total = start > 0 ? carries[get_global_id(0) - 1] : initial;
    if (is_exclusive) {
        if (start > 0) total = COMBINE(initial, total);
        for (ulong i = start; i < end; i++) {
            T next = x[i];
            out[i] = total;
            total = COMBINE(total, next);
        }
    } else {
        total = start > 0 ? COMBINE(total, x[start]) : x[start];
        out[start] = total;
        for (ulong i = start + 1; i < end; i++) {
            total = COMBINE(total, x[i]);
            out[i] = total;
        }
    }
}
