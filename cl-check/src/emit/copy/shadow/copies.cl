// Asynchronous copies. The group makes each at once, between two barriers of its own, and every
// work-item remembers it until the kernel waits for its event. An event is a number.

#define event_t ulong

static inline void $prepare_copy(
    private $state* state, uint site, ulong object, ulong offset, uint source_site, ulong source, ulong source_offset)
{
    state->target.site = site;
    state->target.object = object;
    state->target.offset = offset;
    state->source.site = source_site;
    state->source.object = source;
    state->source.offset = source_offset;
}

// The guards have kept all of the copy inside its objects. Like a helper with a local pointer, it
// is not static.
ulong $copy(
    private $state* state, local uchar* near, global uchar* far, bool writes_local,
    ulong bytes, ulong count, ulong stride, ulong event)
{
    $copy_end local_end = writes_local ? state->target : state->source;
    $copy_end global_end = writes_local ? state->source : state->target;
    local_end.stride = bytes;
    global_end.stride = bytes * stride;
    local_end.item_bytes = global_end.item_bytes = bytes;
    local_end.count = global_end.count = count;
    local_end.event = event != 0 ? event : ++state->events;

    for (ulong index = state->inner; index < count; index += state->group_items) {
        ulong near_at = index * local_end.stride;
        ulong far_at = index * global_end.stride;
        uchar value[sizeof(ulong16)];
        for (uint byte = 0; byte < bytes; byte++) {
            if (writes_local) near[near_at + byte] = value[byte] = far[far_at + byte];
            else far[far_at + byte] = value[byte] = near[near_at + byte];
        }
        near_at += local_end.offset;
        far_at += global_end.offset;
        if (!writes_local) $require_local(state, local_end.site, local_end.object, near_at, ULONG_MAX, bytes, 0);
        $cells_local(state, local_end.site, writes_local ? $WRITE : $READ, local_end.object, near_at, ULONG_MAX, bytes, value, true);
        $cells_global(state, global_end.site, writes_local ? $READ : $WRITE, global_end.object, far_at, ULONG_MAX, bytes, value, true);
    }

    uint copy = popcount(state->is_pending & ~(state->is_pending + 1));
    if (copy < $MOST_PENDING) {
        state->pending[copy][0] = global_end;
        state->pending[copy][1] = local_end;
        state->is_pending |= 1u << copy;
        state->writes_local = (state->writes_local & ~(1u << copy)) | (uint)writes_local << copy;
    } else {
        state->findings[$FORGOTTEN_WORD] = 1;
    }
    return local_end.event;
}

#define $local_async_work_group_strided_copy(state, to, from, count, stride, event) \
    $copy(state, (local uchar*)(to), (global uchar*)(from), true, sizeof *(to), count, stride, event)
#define $global_async_work_group_strided_copy(state, to, from, count, stride, event) \
    $copy(state, (local uchar*)(from), (global uchar*)(to), false, sizeof *(to), count, stride, event)
#define $local_async_work_group_copy(state, to, from, count, event) \
    $local_async_work_group_strided_copy(state, to, from, count, 1, event)
#define $global_async_work_group_copy(state, to, from, count, event) \
    $global_async_work_group_strided_copy(state, to, from, count, 1, event)

static void $wait_for(private $state* state, ulong event) {
    for (uint copy = 0; copy < $MOST_PENDING; copy++)
        if (state->pending[copy][1].event == event) state->is_pending &= ~(1u << copy);
}

#define $private_wait_group_events(state, count, events) \
    for (int $at = 0; $at < (count); $at++) $wait_for(state, (events)[$at])
