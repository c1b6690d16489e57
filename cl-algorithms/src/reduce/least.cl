// Each group finds the first least key in a share of the elements, and the host picks among them.
// `U` is an element's bits.

#define GROUP 256
// The loads that a work-item has under way.
#define ITEMS 16
// The elements that a core compares in one step.
#define BLOCK 1024

// How bits become a key that is least for the element that is wanted.
typedef struct {
    // These bits are flipped in every element.
    ulong flip;
    // And these in one whose top bit is set.
    ulong flip_if_top;
    // One whose other bits are above this is a NaN, and gets the greatest key.
    ulong infinity;
} Order;

typedef struct {
    ulong key;
    ulong index;
} Least;

U key_of(U bits, Order order) {
    U magnitude = bits & (U_MAX >> 1);
    U flip = bits == magnitude ? (U)order.flip : (U)(order.flip ^ order.flip_if_top);
    return magnitude > (U)order.infinity ? U_MAX : bits ^ flip;
}

// The first of `start`, `start + step` and so on that has the key.
ulong index_of(U key, global const U* x, ulong start, ulong step, ulong len, Order order) {
    ulong i = start;
    while (i < len && key_of(x[i], order) != key) i += step;
    return i;
}

// On a GPU, this is quicker than `cl_group_min`, which suits any size of group.
ulong least_of_group(ulong own, local ulong* values) {
    uint id = get_local_id(0);
    values[id] = own;
    for (uint distance = GROUP / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < distance) values[id] = min(values[id], values[id + distance]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return values[0];
}

// The groups take tiles in turn. Only the tile with the least key is searched for an index.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void least_of_tiles(global const U* x, ulong len, Order order, global Least* found) {
#pragma cl_kernel overwrites(found)
    ulong first = get_group_id(0) * GROUP * ITEMS + get_local_id(0);
    U best = U_MAX;
    ulong best_start = first;
    for (ulong start = first; start < len; start += get_global_size(0) * ITEMS) {
        U least = U_MAX;
        if (start + (ITEMS - 1) * GROUP < len) {
#pragma unroll
            for (uint k = 0; k < ITEMS; k++) least = min(least, key_of(x[start + k * GROUP], order));
        } else {
            for (ulong i = start; i < len; i += GROUP) least = min(least, key_of(x[i], order));
        }
        if (least < best) {
            best = least;
            best_start = start;
        }
    }

    local ulong keys[GROUP];
    local ulong indices[GROUP];
    Least least;
    least.key = least_of_group(best, keys);
    ulong index = best == least.key ? index_of(best, x, best_start, GROUP, len, order) : len;
    least.index = least_of_group(index, indices);
    if (get_local_id(0) == 0) found[get_group_id(0)] = least;
}

// Each work-item takes `run` elements in a row.
kernel void least_of_runs(global const U* x, ulong len, ulong run, Order order,
                          global Least* found) {
#pragma cl_kernel overwrites(found)
    ulong first = get_global_id(0) * run;
    ulong end = min(first + run, len);
    U best = U_MAX;
    ulong best_start = first;
    for (ulong start = first; start < end; start += BLOCK) {
        U least = U_MAX;
        ulong block_end = min(start + BLOCK, end);
        for (ulong i = start; i < block_end; i++) least = min(least, key_of(x[i], order));
        if (least < best) {
            best = least;
            best_start = start;
        }
    }
    Least least = {best, index_of(best, x, best_start, 1, end, order)};
    found[get_global_id(0)] = least;
}
