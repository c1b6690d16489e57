// Running sums in one pass, for devices on which a group may wait for one that started before it.
//
// The tiles are the leaves of a tree with 32 children to a node. Each tile publishes its total, and
// the last tile under a node publishes that node's. What comes before a tile is the sum of the
// earlier siblings of each of its ancestors, which one warp for each level waits for. Unlike in the
// usual look-back, no chain of waits is longer than the tree is high, and the order of the
// additions is fixed, so floats give the same result in each run.

#include "../arithmetic.h"
#include "../warp.h"

#define WARPS 8
// A warp takes rows of four elements for each lane.
#define ROWS (32 / (int)sizeof(Total))
#define ROW (4 * WARP)
#define TILE (WARPS * ROWS * ROW)
#define LEVEL_BITS 5
#define MAX_LEVELS 7

// A total moves between lanes and groups in words of 32 bits.
#define WORDS ((int)sizeof(Total) / 4)
typedef union {
    Total total;
    uint words[WORDS];
} Words;

Total total_of_lane(Total own, uint lane) {
    Words value = {own};
#pragma unroll
    for (int i = 0; i < WORDS; i++) value.words[i] = warp_read(value.words[i], lane);
    return value.total;
}

// That of the lane `distance` below, or zero if there is none.
Total total_below(Total own, uint distance) {
    Words value = {own};
#pragma unroll
    for (int i = 0; i < WORDS; i++) value.words[i] = warp_read_below(value.words[i], distance);
    return lane_id() >= distance ? value.total : 0;
}

Total scan_warp(Total total) {
#pragma unroll
    for (uint distance = 1; distance < WARP; distance *= 2) total += total_below(total, distance);
    return total;
}

// A node has a cell for each word, which also says that it is there. So no fence is needed.
#define IS_THERE (1ul << 32)

// The levels' nodes lie one after the other. Only nodes with all their children are published.
ulong node_of(uint tile, uint level) {
    ulong start = 0;
    for (uint below = 0; below < level; below++) start += get_num_groups(0) >> (LEVEL_BITS * below);
    return start + (tile >> (LEVEL_BITS * level));
}

uint earlier_siblings(uint tile, uint level) { return (tile >> (LEVEL_BITS * level)) % WARP; }

void publish(volatile global ulong* cells, uint tile, uint level, Total total) {
    Words value = {total};
    ulong node = node_of(tile, level);
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
        if (lane_id() == 0) cells[node * WORDS + i] = IS_THERE | value.words[i];
    }
}

// NVIDIA's compiler mishandles a loop that waits in a function that is called.
__attribute__((always_inline))
Total wait_for_siblings(volatile global ulong* cells, uint tile, uint level) {
    uint siblings = earlier_siblings(tile, level);
    ulong node = node_of(tile, level) - siblings + lane_id();
    Words value = {0};
    bool is_missing = lane_id() < siblings;
    while (warp_ballot(is_missing)) {
        if (is_missing) {
            ulong all = IS_THERE;
#pragma unroll
            for (int i = 0; i < WORDS; i++) {
                ulong cell = cells[node * WORDS + i];
                value.words[i] = (uint)cell;
                all &= cell;
            }
            is_missing = all == 0;
        }
    }
    return total_of_lane(scan_warp(value.total), WARP - 1);
}

// `board` starts as zeros: a count of the tiles that have been taken, and then the nodes' cells.
// With one group it is not used.
IN_WARPS __attribute__((reqd_work_group_size(WARPS * WARP, 1, 1)))
kernel void scan_in_one_pass(global const T* x, ulong len, uint is_exclusive, ulong tiles_ahead,
                             volatile global ulong* board, global T* out) {
#pragma cl_kernel overwrites(out)
    local uint ticket;
    local Total of_warps[WARPS];
    local Total of_levels[MAX_LEVELS];
    bool is_alone = get_num_groups(0) == 1;

    // Groups may start in any order, so each takes the next tile, and waits only for running ones.
    if (get_local_id(0) == 0) ticket = is_alone ? 0 : atomic_inc((volatile global uint*)board);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint tile = ticket;
    ulong start = (ulong)tile * TILE;
    uint count = min(len - start, (ulong)TILE);
    uint first = warp_id() * ROWS * ROW + 4 * lane_id();
    x += start;
    out += start;

    Total4 rows[ROWS];
    if (count == TILE && (size_t)x % (4 * sizeof(T)) == 0) {
#pragma unroll
        for (uint row = 0; row < ROWS; row++) rows[row] = LOAD_ALIGNED_4(x + first + row * ROW);
    } else {
#pragma unroll
        for (uint row = 0; row < ROWS; row++) {
            uint i = first + row * ROW;
            rows[row].x = i < count ? LOAD(x + i) : 0;
            rows[row].y = i + 1 < count ? LOAD(x + i + 1) : 0;
            rows[row].z = i + 2 < count ? LOAD(x + i + 2) : 0;
            rows[row].w = i + 3 < count ? LOAD(x + i + 3) : 0;
        }
    }

    // A group spends much of its time waiting, so too few loads would be under way. This fetches a
    // later tile into the cache meanwhile.
    if (len - start >= (tiles_ahead + 1) * TILE) {
        global const uchar* later = (global const uchar*)(x + tiles_ahead * TILE);
        for (uint at = get_local_id(0) * LINE; at < TILE * sizeof(T); at += WARPS * WARP * LINE) {
            prefetch_line(later + at);
        }
    }

    Total of_warp = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        Total4 own = rows[row];
        own.y += own.x;
        own.z += own.y;
        own.w += own.z;
        Total through = scan_warp(own.w);
        if (is_exclusive) own = (Total4)((Total)0, own.xyz);
        rows[row] = own + (of_warp + total_below(through, 1));
        of_warp += total_of_lane(through, WARP - 1);
    }
    if (lane_id() == 0) of_warps[warp_id()] = of_warp;
    barrier(CLK_LOCAL_MEM_FENCE);

    Total through_warps = scan_warp(lane_id() < WARPS ? of_warps[lane_id()] : 0);
    Total before = total_of_lane(total_below(through_warps, 1), warp_id());
    uint levels = (32 - clz(tile) + LEVEL_BITS - 1) / LEVEL_BITS;
    if (warp_id() < WARPS - 1) {
        for (uint level = warp_id(); level < levels; level += WARPS - 1) {
            Total of_level = wait_for_siblings(board + 1, tile, level);
            if (lane_id() == 0) of_levels[level] = of_level;
        }
    } else if (!is_alone) {
        Total total = total_of_lane(through_warps, WARP - 1);
        publish(board + 1, tile, 0, total);
        for (uint level = 0; earlier_siblings(tile, level) == WARP - 1; level++) {
            total += wait_for_siblings(board + 1, tile, level);
            publish(board + 1, tile, level + 1, total);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint level = 0; level < levels; level++) before += of_levels[level];

    if (count == TILE && (size_t)out % (4 * sizeof(T)) == 0) {
#pragma unroll
        for (uint row = 0; row < ROWS; row++) {
            STORE_ALIGNED_4(out + first + row * ROW, rows[row] + before);
        }
    } else {
#pragma unroll
        for (uint row = 0; row < ROWS; row++) {
            uint i = first + row * ROW;
            Total4 results = rows[row] + before;
            if (i < count) STORE(out + i, results.x);
            if (i + 1 < count) STORE(out + i + 1, results.y);
            if (i + 2 < count) STORE(out + i + 2, results.z);
            if (i + 3 < count) STORE(out + i + 3, results.w);
        }
    }
}
