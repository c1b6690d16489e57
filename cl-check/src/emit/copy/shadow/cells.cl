// The cells of one address space. The emitter writes this once for global and once for local memory.
//
// Two accesses race if they differ both in who made them and in what they did, where writes of
// different values count as different. Among any accesses there are two such as soon as neither is
// the same in all. So a level of a cell keeps only the first access, and the first that differs from
// it in one way. Each is written once in an epoch, which leaves no order in which a race can hide.

// Puts a record in a word that has no current one, and returns the one that is there then. A swap
// fails if another work-item has put a current one there, or if the load before it was stale.
//
// No loop here waits on memory. NVIDIA's compiler lets the lanes of a warp leave such a loop apart,
// and then miscompiles the caller, which it takes to be in step.
static inline uint $enter_SPACE(volatile HOME uint* word, $scope scope, uint record) {
    uint seen = *word;
    if ($is_current(scope, seen)) return seen;
    uint found = atomic_cmpxchg(word, seen, record);
    if (found != seen && !$is_current(scope, found)) found = atomic_cmpxchg(word, found, record);
    return $is_current(scope, found) ? found : record;
}

// The same for the hash of a written value. Says whether that is the first value.
static inline bool $is_first_value_SPACE(volatile HOME uint* word, $scope scope, uint hash) {
    uint own = scope.tag | hash >> scope.tag_bits;
    uint seen = *word;
    if ($has_tag(scope, seen)) return seen == own;
    uint found = atomic_cmpxchg(word, seen, own);
    if (found != seen && !$has_tag(scope, found)) found = atomic_cmpxchg(word, found, own);
    return !$has_tag(scope, found) || found == own;
}

// The current record that an asynchronous copy conflicts with, or 0. No work-item is adding one.
static inline uint $before_copy_SPACE(volatile HOME uint* words, size_t plane, $scope scope, uint what) {
    uint first = words[0];
    uint second = words[plane];
    if ($is_current(scope, first) && (what != $READ || $what(first) != $READ)) return first;
    return $is_current(scope, second) && (what != $READ || $what(second) != $READ) ? second : 0;
}

static inline void $visit_SPACE(
    private $state* state, uint site, uint action, ulong object, ulong at, uint hash, bool is_copy)
{
    ulong cell = $cell(object, at);
    size_t plane = state->SPACE_plane;
    volatile HOME uint* words = state->SPACE_cells + cell;
    ulong rival_item = state->item;
    uint dropped_bits = 0;
    uint rival = 0;
#if $HAS_COPIES
    if (state->is_pending) rival = $pending_copy(state, IS_LOCAL, cell, action);
#endif
#pragma unroll
    for (uint depth = 0; depth < LEVELS; depth++, words += $PLANES * plane) {
        if (rival != 0) break;
        uint level = IS_LOCAL ? $GROUP + depth : $GRID + depth;
        $scope scope = $scope_at(state, level, depth + 1 == LEVELS, IS_LOCAL, SITE_BITS);
        bool is_exhausted = scope.epoch > scope.last_epoch;
        bool goes_deeper = false;
        uint what = action;
        if (is_copy && level == $GROUP) {
            if (state->group_items > 1 && !is_exhausted) rival = $before_copy_SPACE(words, plane, scope, what);
        } else {
            if (what == $WRITE && !$is_first_value_SPACE(words + $VALUE_PLANE * plane, scope, hash)) what = $OTHER_WRITE;
            if (is_exhausted) {
                state->findings[$EXHAUSTED_WORD] = scope.last_epoch;
                break;
            }
            uint record = scope.stamp | $record(site, what);
            uint other = $enter_SPACE(words, scope, record);
            goes_deeper = $is_own(scope, other);
            if (goes_deeper != ($what(other) == what)) other = $enter_SPACE(words + plane, scope, record);
            if (!$is_own(scope, other) && $what(other) != what) rival = other;
        }
        if (rival != 0) {
            ulong who = $who(scope, rival);
            dropped_bits = level == $GRID ? state->dropped_bits : 0;
            rival_item = level == $GRID ? who << dropped_bits : state->item - state->inner + who;
            rival &= (1u << scope.who_shift) - 1;
        }
        if (!goes_deeper) break;
    }
    if (rival != 0)
        $report(state->findings + $RACE_FINDING, site, action, object, at, state->item, rival_item, rival, dropped_bits);
}

static $BULKY void $cells_SPACE(
    private $state* state, uint site, uint action, $EXTENT, const private uchar* value, bool is_copy)
{
    if ($IS_UNWATCHED) return;
    uint grain = 1u << $grain_bits(object);
    bool finds_races = object >> $RACES_SHIFT & 1;
    for (uint done = 0; done < bytes; done += grain) {
        // A write that is recorded leaves its value there anyway.
        if (IS_LOCAL && action != $READ && (action != $WRITE || is_copy || !finds_races)) {
            volatile HOME uint* mark = state->SPACE_cells + $VALUE_PLANE * state->SPACE_plane + $cell(object, offset + done);
            if (*mark == 0) atomic_cmpxchg(mark, 0, 1);
        }
        if (finds_races)
            $visit_SPACE(state, site, action, object, offset + done, action == $WRITE ? $hash(value + done, grain) : 0, is_copy);
    }
}

static inline void $read_SPACE(private $state* state, uint site, $EXTENT) {
    $cells_SPACE(state, site, $READ, object, offset, size, bytes, 0, false);
}

static inline void $atomic_SPACE(private $state* state, uint site, $EXTENT) {
    $cells_SPACE(state, site, $ATOMIC, object, offset, size, bytes, 0, false);
}

static inline void $write_SPACE(private $state* state, uint site, $EXTENT, const private uchar* value) {
    $cells_SPACE(state, site, $WRITE, object, offset, size, bytes, value, false);
}
