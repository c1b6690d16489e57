// What has been set: in local memory, the cells with a value; in private memory, a bit for each byte.

static inline bool $is_local_set(const private $state* state, ulong object, ulong at) {
    return state->local_cells[$VALUE_PLANE * state->local_plane + (uint)$cell(object, at)] != 0;
}

static inline void $require_local(private $state* state, uint site, $EXTENT, int needs_all) {
    if ($IS_UNWATCHED) return;
    uint first_unset = bytes;
    bool has_some = false;
    for (uint done = 0; done < bytes; done += 1u << $grain_bits(object)) {
        bool is_set = $is_local_set(state, object, offset + done);
        if (!is_set && done < first_unset) first_unset = done;
        has_some |= is_set;
    }
    if (first_unset < bytes && (needs_all || !has_some)) $report_unset(state, site, object, offset + first_unset);
}

#if $MARK_WORDS
// The bits from `at` to `end` that are in the word of `at`.
static inline uint $bits(uint at, uint end) {
    uint from_start = UINT_MAX << (at & 31);
    return end >> 5 > at >> 5 ? from_start : from_start & ~(UINT_MAX << (end & 31));
}

static $BULKY void $mark(private $state* state, $EXTENT, int is_set) {
    if ($IS_UNWATCHED) return;
    uint first = $start(object) + offset;
    uint end = first + bytes;
    for (uint at = first; at < end; at = (at | 31) + 1) {
        uint others = state->marks[at >> 5] & ~$bits(at, end);
        state->marks[at >> 5] = is_set ? others | $bits(at, end) : others;
    }
}

static $BULKY void $require_private(private $state* state, uint site, $EXTENT, int needs_all) {
    if ($IS_UNWATCHED) return;
    uint first = $start(object) + offset;
    uint end = first + bytes;
    uint set = 0;
    for (uint at = first; at < end; at = (at | 31) + 1) set += popcount(state->marks[at >> 5] & $bits(at, end));
    if (set < bytes && (needs_all || set == 0)) $report_unset(state, site, object, offset);
}

// These two clear the marks of a copy where its source is unset.
#define $TARGET ulong to, ulong to_offset, ulong to_size, ulong to_bytes

static $BULKY void $unset_as_private(private $state* state, $EXTENT, $TARGET) {
    if ($IS_UNWATCHED) return;
    for (uint done = 0; done < to_bytes; done++) {
        uint at = $start(object) + offset + done;
        if ((state->marks[at >> 5] >> (at & 31) & 1) == 0) $mark(state, to, to_offset + done, to_size, 1, 0);
    }
}

static $BULKY void $unset_as_local(private $state* state, $EXTENT, $TARGET) {
    if ($IS_UNWATCHED) return;
    uint grain = 1u << $grain_bits(object);
    for (uint done = 0; done < to_bytes; done += grain)
        if (!$is_local_set(state, object, offset + done)) $mark(state, to, to_offset + done, to_size, grain, 0);
}
#endif
