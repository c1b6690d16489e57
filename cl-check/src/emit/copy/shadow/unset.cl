// What has been set: in local memory, the cells with a value; in private memory, a bit for each byte.

static inline void $require_local(private $state* state, uint site, $EXTENT, int needs_all) {
    if ($IS_UNWATCHED) return;
    volatile $LOCAL_HOME uint* values = state->local_cells + $VALUE_PLANE * state->local_plane;
    for (uint done = 0; done < bytes; done += 1u << $grain_bits(object)) {
        bool is_set = values[(uint)$cell(object, offset + done)] != 0;
        if (is_set && !needs_all) return;
        if (!is_set && needs_all) {
            $report_unset(state, site, object, offset + done);
            return;
        }
    }
    if (!needs_all && bytes != 0) $report_unset(state, site, object, offset);
}

#if $MARK_WORDS
// The bits from `at` to `end` that are in the word of `at`.
static inline uint $bits(uint at, uint end) {
    uint from_start = UINT_MAX << (at & 31);
    return end >> 5 > at >> 5 ? from_start : from_start & ~(UINT_MAX << (end & 31));
}

static inline void $mark(private $state* state, $EXTENT, int is_set) {
    if ($IS_UNWATCHED) return;
    uint first = $start(object) + offset;
    uint end = first + bytes;
    for (uint at = first; at < end; at = (at | 31) + 1) {
        uint others = state->marks[at >> 5] & ~$bits(at, end);
        state->marks[at >> 5] = is_set ? others | $bits(at, end) : others;
    }
}

static inline void $require_private(private $state* state, uint site, $EXTENT, int needs_all) {
    if ($IS_UNWATCHED) return;
    uint first = $start(object) + offset;
    uint end = first + bytes;
    uint set = 0;
    for (uint at = first; at < end; at = (at | 31) + 1) set += popcount(state->marks[at >> 5] & $bits(at, end));
    if (set < bytes && (needs_all || set == 0)) $report_unset(state, site, object, offset);
}

// Makes the marks of the second extent those of the first.
static inline void $copy_marks(private $state* state, $EXTENT, ulong to, ulong to_offset, ulong to_size, ulong to_bytes) {
    $mark(state, to, to_offset, to_size, to_bytes, 1);
    if ($IS_UNWATCHED || to == 0 || to_offset > to_size || bytes > to_size - to_offset) return;
    for (uint done = 0; done < bytes; done++) {
        uint source = $start(object) + offset + done;
        uint target = $start(to) + to_offset + done;
        state->marks[target >> 5] &= ~((~state->marks[source >> 5] >> (source & 31) & 1) << (target & 31));
    }
}
#endif
