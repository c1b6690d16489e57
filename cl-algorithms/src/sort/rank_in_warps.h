// Ranks a tile with ballots.
//
// A warp takes its keys 32 at a time. Ballots tell each lane which others have its digit, and the
// last of those adds them to the warp's count. A scan over the counts, by digit and then by warp,
// places every key.

#include "../warp.h"
#include "tile.h"

_Static_assert(GROUP >= DIGITS, "each digit has a work-item");

#define WARPS (GROUP / WARP)
#define GROUP_ATTRIBUTES IN_WARPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Where in the tile the work-item's key `k` comes from.
INLINE uint source_of(uint k) { return warp_id() * WARP * ITEMS + lane_id() + k * WARP; }

// Lets the values arrive in the cache while the keys are ranked.
INLINE void prefetch_values(global const Value* values, uint count) {
    uint step = 128 / sizeof(Value);
    for (uint i = own_id() * step; i < count; i += GROUP * step) {
        prefetch_line((global const uchar*)(values + i));
    }
}

typedef struct {
    ushort counts[WARPS][DIGITS];
    uint of_32_digits[DIGITS / WARP];
} Ranking;

// Turns the counts into first places.
INLINE void scan_counts(local Ranking* ranking, local uint* offsets) {
    uint digit = own_id();
    uint place = 0;
    if (digit < DIGITS) {
        uint count = 0;
        UNROLL for (uint warp = 0; warp < WARPS; warp++) count += ranking->counts[warp][digit];
        uint through = count;
        UNROLL for (uint distance = 1; distance < WARP; distance *= 2) {
            uint below = warp_read_below(through, distance);
            if (lane_id() >= distance) through += below;
        }
        if (lane_id() == WARP - 1) ranking->of_32_digits[warp_id()] = through;
        place = through - count;
    }
    local_barrier();

    if (digit < DIGITS) {
        UNROLL for (uint warp = 0; warp < DIGITS / WARP - 1; warp++) {
            if (warp < warp_id()) place += ranking->of_32_digits[warp];
        }
        offsets[digit] -= place;
        UNROLL for (uint warp = 0; warp < WARPS; warp++) {
            uint count = ranking->counts[warp][digit];
            ranking->counts[warp][digit] = (ushort)place;
            place += count;
        }
    }
    local_barrier();
}

// Finds each key's place in the sorted tile, and takes each digit's first place off its offset.
INLINE void rank(const Key* codes, uint shift, local Ranking* ranking, local uchar* digits,
                 local uint* offsets, uint* places) {
    local ushort* counts = ranking->counts[warp_id()];
    UNROLL for (uint first = 0; first < DIGITS; first += WARP) counts[first + lane_id()] = 0;
    warp_barrier();

    uint lanes_below = (1u << lane_id()) - 1;
    uint lanes_above = ~1u << lane_id();
    FOR_ITEMS(k) {
        uint digit = digit_of(codes[k], shift);
        uint peers = warp_match_byte(digit);
        places[k] = counts[digit] + popcount(peers & lanes_below);
        warp_barrier();
        if ((peers & lanes_above) == 0) counts[digit] = (ushort)(places[k] + 1);
        warp_barrier();
    }
    local_barrier();
    scan_counts(ranking, offsets);

    // The grid has one row. A compiler that saw the same shift would keep each digit in a register.
    uint same_shift = shift * (uint)get_num_groups(1);
    FOR_ITEMS(k) places[k] += counts[digit_of(codes[k], same_shift)];
}

// Whether `rank` leaves the digit of each place in `digits`.
#define RANK_GIVES_DIGITS 0
