// A scan for any GPU and any associative operator: each group combines a tile, those totals are
// scanned in the same way, and each group scans its tile from there. Operands keep their order, and
// no identity is needed.
//
// It needs the types `T` and `Total`; `LOAD`, `STORE` and `COMBINE`; `GROUP`; and `ITEMS`, the length
// of the row that a work-item takes.

#define TILE (GROUP * ITEMS)

// Each pass through local memory lets neighbouring work-items touch neighbouring elements.
void load_tile(global const T* x, uint count, local Total* tile) {
    uint id = get_local_id(0);
    if (count == TILE) {
        Total loaded[ITEMS];
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) loaded[k] = LOAD(x + k * GROUP + id);
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) tile[k * GROUP + id] = loaded[k];
    } else {
        for (uint i = id; i < count; i += GROUP) tile[i] = LOAD(x + i);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Scans each work-item's row in place, and then the rows' totals into `rows`.
void scan_rows(uint count, local Total* tile, local Total* rows) {
    uint id = get_local_id(0);
    uint first = id * ITEMS;
    bool has_row = first < count;
    Total total = tile[has_row ? first : 0];
#pragma unroll
    for (uint k = 1; k < ITEMS; k++) {
        if (first + k < count) {
            total = COMBINE(total, tile[first + k]);
            tile[first + k] = total;
        }
    }

    // The two halves of `rows` take turns, so each step needs one barrier.
    uint turn = 0;
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        local Total* now = rows + turn++ % 2 * GROUP;
        now[id] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (has_row && id >= distance) total = COMBINE(now[(id - distance) % GROUP], total);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    rows[id] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void combine_tiles(global const T* x, ulong len, global Total* totals) {
#pragma cl_kernel overwrites(totals)
    local Total tile[TILE];
    local Total rows[2 * GROUP];
    ulong start = get_group_id(0) * TILE;
    uint count = min(len - start, (ulong)TILE);
    load_tile(x + start, count, tile);
    scan_rows(count, tile, rows);
    if (get_local_id(0) == 0) totals[get_group_id(0)] = rows[(count - 1) / ITEMS];
}

// `carries` has the running totals of the tiles. If it is exclusive, `initial` comes before all.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void scan_tiles(global const T* x, ulong len, global const Total* carries,
                       uint is_exclusive, Total initial, global T* out) {
#pragma cl_kernel overwrites(out)
    local Total tile[TILE];
    local Total rows[2 * GROUP];
    ulong start = get_group_id(0) * TILE;
    uint count = min(len - start, (ulong)TILE);
    bool has_carry = start > 0 || is_exclusive;
    Total carry = start > 0 ? carries[get_group_id(0) - 1] : initial;
    if (start > 0 && is_exclusive) carry = COMBINE(initial, carry);

    load_tile(x + start, count, tile);
    scan_rows(count, tile, rows);

#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        uint i = k * GROUP + get_local_id(0);
        if (i < count) {
            Total result = carry;
            if (i > 0 || !is_exclusive) {
                // The `min` changes nothing, but spares a safe launch its guards.
                uint last = min(is_exclusive ? i - 1 : i, (uint)TILE - 1);
                uint row = last / ITEMS;
                result = tile[last];
                if (row > 0) result = COMBINE(rows[row - 1], result);
                if (has_carry) result = COMBINE(carry, result);
            }
            STORE(out + start + i, result);
        }
    }
}
