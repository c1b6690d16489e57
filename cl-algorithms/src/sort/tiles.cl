// A radix sort for GPUs, from the lowest digit up. One of the `rank_in_*.h` comes before this file.
//
// A pass scatters each tile to where the tables of `counts.cl` say, so no group waits for another.
// What costs most is a write that fills only part of a line of memory. Hence tiles are as large as
// the registers allow, leave in sorted order through local memory, and each have a group of their
// own, so that neighbours in the output are written at about one time.

// So many of a work-item's items fit the stage at once.
#define STAGED(type) (STAGE_BYTES / GROUP / (uint)sizeof(type))
#define PART(type) (GROUP * (STAGED(type) < ITEMS ? STAGED(type) : ITEMS))

typedef struct {
    union {
        Ranking ranking;
        Key codes[PART(Key)];
        Value values[PART(Value)];
    };
    // By digit: what turns a place in the sorted tile into an index of the output.
    uint offsets[DIGITS];
    // By place.
    uchar digits[RANK_GIVES_DIGITS || WORDS > 0 ? TILE : 1];
} Shared;

// Beyond `count` come the greatest codes, which a stable sort leaves at the end.
INLINE void load_codes(global const Key* keys, uint count, ulong2 flips, Key* codes) {
    keys += source_of(0);
    if (count == TILE) {
        FOR_ITEMS(k) codes[k] = keys[source_of(k) - source_of(0)];
    } else {
        Key greatest = decode((Key)ULONG_MAX, flips);
        FOR_ITEMS(k) codes[k] = source_of(k) < count ? keys[source_of(k) - source_of(0)] : greatest;
    }
    FOR_ITEMS(k) codes[k] = encode(codes[k], flips);
}

INLINE void load_values(global const Value* values, uint count, Value* held) {
    if (count == TILE) {
        values += source_of(0);
        FOR_ITEMS(k) held[k] = values[source_of(k) - source_of(0)];
    } else {
        FOR_ITEMS(k) held[k] = values[min(source_of(k), count - 1)];
    }
}

// Where a tile goes.
typedef struct {
    global Key* keys;
    global Value* values;
    uint count;
    // Of the whole input.
    uint len;
    // It is the whole input, and goes back to where it came from.
    bool is_alone;
} Output;

// After it, the stage may be used again, and a tile that is alone may overwrite what it has read.
INLINE void stage_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// Puts those items on the stage whose places lie in the part that starts at `first`.
#define STAGE(stage, first, part, items, places) \
    FOR_ITEMS(k) if (part == TILE || places[k] - first < part) stage[places[k] - first] = items[k]

// Runs `action` for each of the work-item's places in that part. A full tile needs no tests.
#define FOR_PLACES(place, first, part, count, action)                                  \
    if (count == TILE) {                                                               \
        UNROLL for (uint row = 0; row < part; row += GROUP) {                          \
            uint place = first + row + own_id();                                       \
            if (first + row < TILE) action;                                            \
        }                                                                              \
    } else {                                                                           \
        uint end = min(first + part, count);                                           \
        for (uint place = first + own_id(); place < end; place += GROUP) action;       \
    }

// A key's index is at least its place, and leaves room for the keys in later places. So this
// changes nothing, unless the keys changed after they were counted.
INLINE void limit_offsets(const Output* out, local Shared* shared) {
    for (uint digit = own_id(); digit < DIGITS; digit += GROUP) {
        shared->offsets[digit] = min(shared->offsets[digit], out->len - out->count);
    }
}

INLINE uint index_of(uint place, uint digit, const Output* out, local const Shared* shared) {
    return out->is_alone ? place : shared->offsets[digit] + place;
}

INLINE void store_key(Key code, uint place, uint shift, ulong2 flips, const Output* out,
                      local Shared* shared) {
    uint digit = digit_of(code, shift);
    out->keys[index_of(place, digit, out, shared)] = decode(code, flips);
    if (!RANK_GIVES_DIGITS && WORDS > 0) shared->digits[place] = (uchar)digit;
}

INLINE void store_value(Value value, uint place, const Output* out, local const Shared* shared) {
    out->values[index_of(place, shared->digits[place], out, shared)] = value;
}

// Writes the loaded keys, and their values, in the order of one digit.
INLINE void move_tile(const Key* codes, global const Value* values, uint shift, ulong2 flips,
                      const Output* out, local Shared* shared) {
    uint places[ITEMS];
    rank(codes, shift, &shared->ranking, shared->digits, shared->offsets, places);

    Value held[ITEMS];
    UNROLL for (uint first = 0; first < TILE; first += PART(Key)) {
        stage_barrier();
        STAGE(shared->codes, first, PART(Key), codes, places);
        if (first == 0 && !out->is_alone) limit_offsets(out, shared);
        // The keys' registers are free now, and the loads have time until the keys are written.
        if (WORDS > 0 && first + PART(Key) >= TILE) load_values(values, out->count, held);
        local_barrier();
        FOR_PLACES(place, first, PART(Key), out->count,
                   store_key(shared->codes[place - first], place, shift, flips, out, shared))
    }

#if WORDS > 0
    UNROLL for (uint first = 0; first < TILE; first += PART(Value)) {
        stage_barrier();
        STAGE(shared->values, first, PART(Value), held, places);
        local_barrier();
        FOR_PLACES(place, first, PART(Value), out->count,
                   store_value(shared->values[place - first], place, out, shared))
    }
#endif
}

// All passes over at most one tile.
GROUP_ATTRIBUTES
kernel void sort_tile(global void* keys, global void* values, uint len, ulong2 flips) {
    local Shared shared;
    Output out = {keys, values, len, len, true};
    for (uint digit = own_id(); digit < DIGITS; digit += GROUP) shared.offsets[digit] = 0;

#pragma unroll 1
    for (uint shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        Key codes[ITEMS];
        load_codes(keys, len, flips, codes);
        move_tile(codes, values, shift, flips, &out, &shared);
        stage_barrier();
    }
}

// A group for each tile. `table` is `starts`, or the `ends` of so many `unscanned_chunks`.
GROUP_ATTRIBUTES
kernel void scatter_tiles(global const void* keys, global const void* values, uint len,
                          uint chunk_tiles, uint shift, ulong2 flips, global const ushort* earlier,
                          global const uint* table, uint unscanned_chunks, global void* keys_out,
                          global void* values_out) {
#pragma cl_kernel overwrites(keys_out, values_out)
    local Shared shared;
    uint tile = (uint)get_group_id(0);
    uint chunk = tile / chunk_tiles;
    uint first = tile * TILE;
    Output out = {keys_out, values_out, min(len - first, (uint)TILE), len, false};

    Key codes[ITEMS];
    load_codes((global const Key*)keys + first, out.count, flips, codes);
    for (uint digit = own_id(); digit < DIGITS; digit += GROUP) {
        uint start = unscanned_chunks > 0 ? start_of(table, unscanned_chunks, chunk, digit)
                                          : table[chunk * DIGITS + digit];
        shared.offsets[digit] = start + earlier[(size_t)tile * DIGITS + digit];
    }
    global const Value* own_values = WORDS > 0 ? (global const Value*)values + first : 0;
    if (WORDS > 0) prefetch_values(own_values, out.count);
    move_tile(codes, own_values, shift, flips, &out, &shared);
}
