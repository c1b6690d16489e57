// What a work-item knows, and how it reports. The emitter defines the names in capitals that this
// file does not, and puts a prefix in place of each dollar sign.

typedef struct {
    uint site;
    uint event;
    ulong object;
    ulong offset;
    ulong stride;
    ulong item_bytes;
    ulong count;
} $copy_end;

typedef struct {
    global ulong* findings;
    volatile global uint* global_cells;
    volatile $LOCAL_HOME uint* local_cells;
    ulong global_plane;
    uint local_plane;
    // The work-item's number in the launch. Its low bits are its number in the group.
    ulong item;
    uint inner;
    uint inner_bits;
    uint dropped_bits;
    uint group_items;
    uint first_lane;
    uint lanes;
    // The barriers passed so far, for global and for local memory.
    uint group_epoch[2];
    uint sub_group_epoch[2];
#if $HAS_COPIES
    uint events;
    // The ends of the copy that is about to start, and of those that have not been waited for.
    $copy_end target;
    $copy_end source;
    $copy_end pending[$MOST_PENDING][2];
    uint writes_local;
    uint is_pending;
#endif
#if $MARK_WORDS
    uint marks[$MARK_WORDS];
#endif
} $state;

// The bytes of an access, in an object of `size` bytes.
#define $EXTENT ulong object, ulong offset, ulong size, ulong bytes
#define $IS_UNWATCHED (object == 0 || offset > size || bytes > size - offset)

static inline ulong $start(ulong object) { return object & ((1UL << $GRAIN_SHIFT) - 1); }
static inline uint $grain_bits(ulong object) { return (uint)(object >> $GRAIN_SHIFT) & 7; }
static inline ulong $cell(ulong object, ulong at) { return $start(object) + (at >> $grain_bits(object)); }

static __attribute__((noinline)) void $report(
    global ulong* finding, uint site, uint what, ulong object, ulong offset, ulong item,
    ulong rival_item, uint rival, uint dropped_bits)
{
    volatile global uint* claim = (volatile global uint*)finding;
    if (*claim != 0 || atomic_xchg(claim, 1) != 0) return;
    finding[1] = site >> $MOST_SITE_BITS;
    finding[2] = what;
    finding[3] = object >> $NAME_SHIFT;
    finding[4] = offset;
    finding[5] = item;
    finding[6] = rival_item;
    finding[7] = rival;
    finding[8] = dropped_bits;
}

static inline void $report_unset(private $state* state, uint site, ulong object, ulong offset) {
    $report(state->findings + $UNSET_FINDING, site, $READ, object, offset, state->item, 0, 0, 0);
}

// Values that are close together never share the high bits of their hashes.
static inline uint $hash(const private uchar* value, uint bytes) {
    uint hash = 0;
    for (uint at = 0; at < bytes; at += 4) {
        uint word = 0;
        for (uint byte = 0; byte < 4 && byte < bytes; byte++) word |= (uint)value[at + byte] << 8 * byte;
        hash = ((hash << 13 | hash >> 19) + word) * 0x9E3779B1u;
    }
    // The value may be one that the compiler takes as undefined.
    volatile uint frozen = hash;
    return frozen;
}

static inline void $begin(
    private $state* state, global ulong* shadow, local uint* local_cells,
    ulong global_plane, ulong local_plane, ulong inner_bits, ulong dropped_bits,
    ulong first_x, ulong first_y, ulong first_z, ulong width, ulong height)
{
    state->findings = shadow;
    state->global_cells = (global uint*)(shadow + $HEADER_WORDS);
    state->global_plane = global_plane;
    state->local_plane = local_plane;
    state->inner_bits = inner_bits;
    state->dropped_bits = dropped_bits;
#if $SEES_GROUPS
    ulong group = ((ulong)get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    state->inner = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    state->item = group << inner_bits | state->inner;
    state->group_items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    uint local_words = $PLANES * $LOCAL_LEVELS * state->local_plane;
#if $IS_LOCAL_AT_HOME
    state->local_cells = local_cells;
    for (uint at = state->inner; at < local_words; at += state->group_items) local_cells[at] = 0;
#else
    state->local_cells = state->global_cells + $PLANES * $GLOBAL_LEVELS * global_plane + group * local_words;
#endif
#else
    // The launch may be in several pieces, whose groups mean nothing.
    state->item = ((get_global_id(2) - first_z) * height + get_global_id(1) - first_y) * width + get_global_id(0) - first_x;
    state->inner = state->item & ((1UL << inner_bits) - 1);
#endif
#if $HAS_SUB_GROUPS
    state->first_lane = state->inner - get_sub_group_local_id();
    state->lanes = get_sub_group_size();
#endif
}

static inline void $pass_sub_group_barrier(private $state* state, uint flags) {
    state->sub_group_epoch[0] += (flags & CLK_GLOBAL_MEM_FENCE) != 0;
    state->sub_group_epoch[1] += (flags & CLK_LOCAL_MEM_FENCE) != 0;
}

static inline void $pass_barrier(private $state* state, uint flags) {
    state->group_epoch[0] += (flags & CLK_GLOBAL_MEM_FENCE) != 0;
    state->group_epoch[1] += (flags & CLK_LOCAL_MEM_FENCE) != 0;
    $pass_sub_group_barrier(state, flags);
}

#define $GRID 0
#define $GROUP 1
#define $SUB_GROUP 2

// One level of a cell, as a work-item sees it now. A record is, from the high bits down: the epoch,
// who made the access, its site and what it did.
typedef struct {
    uint stamp;
    uint epoch_mask;
    uint who_shift;
    uint who_mask;
    // Those whose records count here.
    uint first_peer;
    uint peers;
    // Those that this level does not tell from the work-item.
    uint first_own;
    uint own;
    // A written value's hash is kept under this tag.
    uint tag;
    uint tag_bits;
    uint epoch;
    // The greatest that a record can hold.
    uint last_epoch;
} $scope;

static inline $scope $scope_at(const private $state* state, uint level, bool is_last, uint is_local, uint site_bits) {
    $scope scope;
    scope.who_shift = $WHAT_BITS + site_bits;
    scope.first_peer = level == $SUB_GROUP ? state->first_lane : 0;
    scope.peers = level == $SUB_GROUP ? state->lanes : UINT_MAX;
    uint who = state->inner;
    if (level == $GRID) {
        who = state->item >> state->dropped_bits;
        scope.who_mask = UINT_MAX >> scope.who_shift;
        scope.own = is_last ? 1 : 1u << (state->inner_bits - state->dropped_bits);
        scope.first_own = who & ~(scope.own - 1);
        scope.stamp = 0;
        scope.epoch_mask = 0;
        scope.tag = 1u << 31;
        scope.tag_bits = 1;
        scope.epoch = scope.last_epoch = 0;
    } else {
        uint epoch = level == $GROUP ? state->group_epoch[is_local] : state->sub_group_epoch[is_local];
        uint epoch_shift = scope.who_shift + state->inner_bits;
        scope.who_mask = (1u << state->inner_bits) - 1;
        scope.own = is_last ? 1 : state->lanes;
        scope.first_own = is_last ? who : state->first_lane;
        scope.stamp = epoch << epoch_shift;
        scope.epoch_mask = UINT_MAX << epoch_shift;
        // An old tag that comes round again can hide a race, but never fakes one.
        scope.tag = 1u << 31 | (epoch + 47 * scope.first_peer) << 20;
        scope.tag_bits = 12;
        scope.epoch = epoch;
        scope.last_epoch = UINT_MAX >> epoch_shift;
    }
    scope.stamp |= who << scope.who_shift;
    return scope;
}

static inline uint $who($scope scope, uint record) { return record >> scope.who_shift & scope.who_mask; }
static inline uint $what(uint record) { return record & ((1u << $WHAT_BITS) - 1); }
static inline bool $is_own($scope scope, uint record) { return $who(scope, record) - scope.first_own < scope.own; }

static inline bool $has_tag($scope scope, uint value) { return (value ^ scope.tag) >> (32 - scope.tag_bits) == 0; }

static inline bool $is_current($scope scope, uint record) {
    return record != 0
        && ((record ^ scope.stamp) & scope.epoch_mask) == 0
        && $who(scope, record) - scope.first_peer < scope.peers;
}

static inline uint $record(uint site, uint what) {
    return (site & ((1u << $MOST_SITE_BITS) - 1)) << $WHAT_BITS | what;
}

#if $HAS_COPIES
// The record of a copy that may still be using the cell in a way that conflicts, or 0.
static uint $pending_copy(const private $state* state, uint is_local, ulong cell, uint what) {
    for (uint copy = 0; state->is_pending >> copy != 0; copy++) {
        if ((state->is_pending >> copy & 1) == 0) continue;
        $copy_end end = state->pending[copy][is_local];
        bool is_written = (state->writes_local >> copy & 1) == is_local;
        ulong first = $cell(end.object, end.offset);
        if (end.object == 0 || end.count == 0 || cell < first || (!is_written && what == $READ)) continue;
        ulong distance = (cell - first) << $grain_bits(end.object);
        ulong index = end.stride == 0 ? 0 : distance / end.stride;
        if (index < end.count && distance - index * end.stride < end.item_bytes)
            return $record(end.site, is_written ? $WRITE : $READ);
    }
    return 0;
}
#endif
