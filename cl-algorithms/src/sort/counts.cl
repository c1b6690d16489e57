// Counts one digit of all keys, so that each tile knows where its keys go. A chunk is a few tiles.

#include "group_scan.h"

// The loads that a work-item has under way at once.
#define LOADS 8
// The neighbouring digits that one group scans, which share a line of memory.
#define COLUMNS 4

// So many consecutive digits fall to each work-item.
#define OWN_DIGITS (DIGITS / GROUP)
#define FOR_OWN_DIGITS(digit) \
    UNROLL for (uint i = 0, digit = own_id() * OWN_DIGITS; i < OWN_DIGITS; i++, digit++)

_Static_assert(GROUP <= DIGITS, "each work-item has a digit");

INLINE void count_tile(global const Key* tile, uint len, uint shift, ulong2 flips,
                       local uint* counts) {
    for (uint first = own_id(); first < len; first += LOADS * GROUP) {
        global const Key* own = tile + first;
        uint left = len - first;
        Key keys[LOADS];
        UNROLL for (uint k = 0; k < LOADS; k++) keys[k] = k * GROUP < left ? own[k * GROUP] : 0;
        UNROLL for (uint k = 0; k < LOADS; k++) {
            if (k * GROUP < left) atomic_inc(&counts[digit_of(encode(keys[k], flips), shift)]);
        }
    }
}

// A group for each chunk. `earlier` gets a row for each tile: how often each digit occurs in the
// chunk's tiles before it.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void count_chunks(global const void* keys, uint len, uint tile_len, uint chunk_tiles,
                         uint shift, ulong2 flips, global ushort* earlier, global uint* ends) {
#pragma cl_kernel overwrites(earlier, ends)
    local uint counts[DIGITS];
    local uint room[2 * GROUP];
    uint chunk = (uint)get_group_id(0);
    uint first_tile = chunk * chunk_tiles;
    uint end_tile = min(first_tile + chunk_tiles, (len - 1) / tile_len + 1);
    FOR_OWN_DIGITS(digit) counts[digit] = 0;

    for (uint tile = first_tile; tile < end_tile; tile++) {
        FOR_OWN_DIGITS(digit) earlier[(size_t)tile * DIGITS + digit] = (ushort)counts[digit];
        local_barrier();
        uint first = tile * tile_len;
        uint count = min(len - first, tile_len);
        count_tile((global const Key*)keys + first, count, shift, flips, counts);
        local_barrier();
    }

    uint own = 0;
    FOR_OWN_DIGITS(digit) own += counts[digit];
    Sums sums;
    scan_group(own, 1, room, &sums);
    uint end = sums.before;
    FOR_OWN_DIGITS(digit) {
        end += counts[digit];
        ends[chunk * DIGITS + digit] = end;
    }
}

// A group for every `COLUMNS` digits. `starts` gets what `start_of` gives.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void scan_chunks(global const uint* restrict ends, uint chunks,
                        global uint* restrict starts) {
#pragma cl_kernel overwrites(starts)
    local uint rooms[2][2 * GROUP];
    uint digit = (uint)get_group_id(0) * COLUMNS + own_id() % COLUMNS;
    uint share = (chunks - 1) / (GROUP / COLUMNS) + 1;
    uint first = own_id() / COLUMNS * share;
    uint end = min(first + share, chunks);

    uint lesser = 0;
    uint up_to = 0;
#pragma unroll 8
    for (uint chunk = first; chunk < end; chunk++) {
        lesser += keys_below(ends, chunk, digit);
        up_to += keys_below(ends, chunk, digit + 1);
    }
    Sums of_lesser;
    Sums of_digit;
    scan_group(lesser, COLUMNS, rooms[0], &of_lesser);
    scan_group(up_to - lesser, COLUMNS, rooms[1], &of_digit);

    uint start = of_lesser.total + of_digit.before;
#pragma unroll 8
    for (uint chunk = first; chunk < end; chunk++) {
        starts[chunk * DIGITS + digit] = start;
        start += keys_below(ends, chunk, digit + 1) - keys_below(ends, chunk, digit);
    }
}
