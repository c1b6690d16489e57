// The kernels of `tiles.h` for CPUs: each work-item takes `run` elements in a row. It combines them
// a block at a time, since floats would lose most of their digits in one long chain.

#define BLOCK 256

T combine_block(global const T* x, ulong block, ulong end) {
    T total = x[block];
    for (ulong i = block + 1; i < min(block + BLOCK, end); i++) total = COMBINE(total, x[i]);
    return total;
}

kernel void combine_runs(global const T* x, ulong len, global T* totals, ulong run) {
#pragma cl_kernel overwrites(totals)
    ulong start = get_global_id(0) * run;
    ulong end = min(start + run, len);
    T total = combine_block(x, start, end);
    for (ulong block = start + BLOCK; block < end; block += BLOCK) {
        total = COMBINE(total, combine_block(x, block, end));
    }
    totals[get_global_id(0)] = total;
}

kernel void scan_runs(global const T* x, ulong len, global const T* carries, uint is_exclusive,
                      T initial, global T* out, ulong run) {
#pragma cl_kernel overwrites(out)
    ulong start = get_global_id(0) * run;
    ulong end = min(start + run, len);
    bool has_carry = start > 0 || is_exclusive;
    T carry = start > 0 ? carries[get_global_id(0) - 1] : initial;
    if (start > 0 && is_exclusive) carry = COMBINE(initial, carry);

    T of_blocks = initial;
    for (ulong block = start; block < end; block += BLOCK) {
        bool is_first = block == start;
        bool has_before = has_carry || !is_first;
        T before = is_first ? carry : has_carry ? COMBINE(carry, of_blocks) : of_blocks;

        T within = x[block];
        out[block] = is_exclusive ? before : has_before ? COMBINE(before, within) : within;
        for (ulong i = block + 1; i < min(block + BLOCK, end); i++) {
            T through = COMBINE(within, x[i]);
            T result = is_exclusive ? within : through;
            out[i] = has_before ? COMBINE(before, result) : result;
            within = through;
        }
        of_blocks = is_first ? within : COMBINE(of_blocks, within);
    }
}
