// Ranks a tile with nothing but local memory and barriers.
//
// It takes a round for each half of the digit. A work-item counts the 16 possible halves in a run
// of `ITEMS` keys, and one scan over all those counts, by half and then by work-item, places every
// key. Nothing is atomic, so equal keys cost no more than others.

#include "tile.h"

#define GROUP_ATTRIBUTES __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Where in the tile the work-item's key `k` comes from.
INLINE uint source_of(uint k) { return k * GROUP + own_id(); }

INLINE void prefetch_values(global const Value* values, uint count) {}

// A word of row `r` has the count for the half `r` in its low 16 bits, and for `r + 8` above them.
#define ROWS 8
// With a gap after every 32 words, neither rows nor runs of words meet in one bank.
#define PADDED(i) ((i) + (i) / 32)

typedef union {
    // A key's digit, and above that its source.
    uint tags[TILE];
    struct {
        uint counts[PADDED(ROWS * GROUP)];
        uint scan[2 * GROUP];
    };
    // By source.
    uint places[TILE];
} Ranking;

// A tally has four bits for each of the 16 halves, so it can take this many keys.
#define TALLY_KEYS 15
#define TALLIES ((ITEMS + TALLY_KEYS - 1) / TALLY_KEYS)

// How often a half occurs in the first `used` tallies.
INLINE uint tallied(const ulong* tallies, uint used, uint bits) {
    uint count = 0;
    UNROLL for (uint i = 0; i < used; i++) count += (uint)(tallies[i] >> 4 * bits) & 15;
    return count;
}

// Reads the work-item's run of tags, and finds their places in the order of four bits.
INLINE void rank_by_half(uint shift, local Ranking* ranking, uint* tags, uint* places) {
    uint id = own_id();
    ulong tallies[TALLIES] = {0};
    FOR_ITEMS(k) {
        tags[k] = ranking->tags[id * ITEMS + k];
        uint bits = tags[k] >> shift & 15;
        places[k] = tallied(tallies, k / TALLY_KEYS + 1, bits);
        tallies[k / TALLY_KEYS] += 1ul << 4 * bits;
    }
    local_barrier();

    UNROLL for (uint row = 0; row < ROWS; row++) {
        uint low = tallied(tallies, TALLIES, row);
        uint high = tallied(tallies, TALLIES, row + ROWS);
        ranking->counts[row * PADDED(GROUP) + PADDED(id)] = low | high << 16;
    }
    local_barrier();

    local uint* run = ranking->counts + PADDED(ROWS * id);
    uint within_run[ROWS];
    uint of_run = 0;
    UNROLL for (uint i = 0; i < ROWS; i++) {
        within_run[i] = of_run;
        of_run += run[i];
    }
    Sums sums;
    scan_group(of_run, 1, ranking->scan, &sums);
    // The upper eight halves follow all of the lower ones.
    uint before_run = sums.before + (sums.total << 16);
    UNROLL for (uint i = 0; i < ROWS; i++) run[i] = before_run + within_run[i];
    local_barrier();

    FOR_ITEMS(k) {
        uint bits = tags[k] >> shift;
        uint starts = ranking->counts[bits % ROWS * PADDED(GROUP) + PADDED(id)];
        places[k] += starts >> 2 * (bits & ROWS) & 0xffff;
    }
    local_barrier();
}

// Finds each key's place in the sorted tile, and takes each digit's first place off its offset.
INLINE void rank(const Key* codes, uint shift, local Ranking* ranking, local uchar* digits,
                 local uint* offsets, uint* places) {
    FOR_ITEMS(k) {
        ranking->tags[source_of(k)] = digit_of(codes[k], shift) | source_of(k) << DIGIT_BITS;
    }
    local_barrier();

    uint tags[ITEMS];
    rank_by_half(0, ranking, tags, places);
    FOR_ITEMS(k) ranking->tags[places[k]] = tags[k];
    local_barrier();

    rank_by_half(DIGIT_BITS / 2, ranking, tags, places);
    FOR_ITEMS(k) {
        ranking->places[tags[k] >> DIGIT_BITS] = places[k];
        digits[places[k]] = (uchar)tags[k];
    }
    local_barrier();

    FOR_ITEMS(k) {
        places[k] = ranking->places[source_of(k)];
        uint place = k * GROUP + own_id();
        uint digit = digits[place];
        if (place > 0 && digit != digits[place - 1]) offsets[digit] -= place;
    }
}

// Whether `rank` leaves the digit of each place in `digits`.
#define RANK_GIVES_DIGITS 1
