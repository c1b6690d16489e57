// The first pass packs the flags into masks, a bit for each element, and counts those of each run.
// The second reads only the masks and the chosen elements. `U` is a flag's bits in the one, and a
// word of an element in the other.

#define GROUP 256
// An element is so many `U`.
#define WORDS 1
// The elements of a mask.
#define BITS 32
#define TILE (GROUP * BITS)
// The loads that a work-item has under way.
#define BATCH 16

// On a GPU, this is quicker than `cl_group_sum`, which suits any size of group.
ulong sum_of_group(ulong own, local ulong* sums) {
    uint id = get_local_id(0);
    sums[id] = own;
    for (uint distance = GROUP / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < distance) sums[id] += sums[id + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums[0];
}

// Each group takes a run of whole tiles. A team of 32 work-items reads the flags of 32 masks side
// by side, so each gets one column of bits, which they then exchange for one mask.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void mark_tiles(global const U* flags, ulong len, ulong run, global uint* masks,
                       global ulong* counts, global ulong* counts_for_host) {
#pragma cl_kernel overwrites(masks, counts, counts_for_host)
    local uint columns[GROUP];
    uint id = get_local_id(0);
    uint lane = id % BITS;
    uint team = id - lane;
    ulong count = 0;
    ulong end = min((get_group_id(0) + 1) * run, len);
    for (ulong start = get_group_id(0) * run; start < end; start += TILE) {
        ulong first = start + team * BITS + lane;
        uint column = 0;
        if (end - start >= TILE) {
#pragma unroll
            for (uint k = 0; k < BITS; k++) column |= (uint)(flags[first + k * BITS] != 0) << k;
        } else {
#pragma unroll
            for (uint k = 0; k < BITS; k++) {
                ulong i = first + k * BITS;
                column |= (uint)(flags[min(i, end - 1)] != 0 & i < end) << k;
            }
        }
        count += popcount(column);

        barrier(CLK_LOCAL_MEM_FENCE);
        columns[id] = column;
        barrier(CLK_LOCAL_MEM_FENCE);
        uint mask = 0;
#pragma unroll
        for (uint k = 0; k < BITS; k++) mask |= (columns[team + k] >> lane & 1) << k;
        if (start + id * BITS < end) masks[start / BITS + id] = mask;
    }

    local ulong sums[GROUP];
    count = sum_of_group(count, sums);
    if (id == 0) counts_for_host[get_group_id(0)] = counts[get_group_id(0)] = count;
}

// The sum of what the earlier work-items give. `sums` has two halves, which take turns.
uint sum_before(uint own, local uint* sums) {
    uint id = get_local_id(0);
    uint through = own;
    uint side = 0;
#pragma unroll
    for (uint distance = 1; distance < GROUP; distance *= 4) {
        local uint* now = sums + side * GROUP;
        now[id] = through;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint k = 1; k < 4; k++) through += id >= k * distance ? now[id - k * distance] : 0;
        side ^= 1;
    }
    return through - own;
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void gather_tiles(global const U* x, ulong len, ulong run, global const uint* masks,
                         global const ulong* counts, global U* out) {
#pragma cl_kernel overwrites(out)
    local ulong sums[GROUP];
    local uint scanned[2 * GROUP];
    // Each mask, and the number of the tile's chosen elements before it.
    local uint2 places[GROUP];
    uint id = get_local_id(0);
    uint lane = id % BITS;
    uint team = id - lane;

    ulong done = 0;
    for (uint earlier = id; earlier < get_group_id(0); earlier += GROUP) done += counts[earlier];
    done = sum_of_group(done, sums);

    ulong end = min((get_group_id(0) + 1) * run, len);
    for (ulong start = get_group_id(0) * run; start < end; start += TILE) {
        uint mask = start + id * BITS < end ? masks[start / BITS + id] : 0;
        places[id] = (uint2)(mask, sum_before(popcount(mask), scanned));
        barrier(CLK_LOCAL_MEM_FENCE);

        global const U* from = x + (start + team * BITS + lane) * WORDS;
        global U* to = out + done * WORDS;
        for (uint word = 0; word < WORDS; word++) {
            for (uint batch = 0; batch < BITS; batch += BATCH) {
                U loaded[BATCH];
#pragma unroll
                for (uint k = 0; k < BATCH; k++) {
                    bool is_chosen = places[team + batch + k].x >> lane & 1;
                    loaded[k] = is_chosen ? from[(ulong)(batch + k) * BITS * WORDS + word] : 0;
                }
#pragma unroll
                for (uint k = 0; k < BATCH; k++) {
                    uint2 place = places[team + batch + k];
                    ulong rank = place.y + popcount(place.x & ((1u << lane) - 1));
                    if (place.x >> lane & 1) to[rank * WORDS + word] = loaded[k];
                }
            }
        }
        done += places[GROUP - 1].y + popcount(places[GROUP - 1].x);
    }
}

// Each work-item takes a run of whole masks.
kernel void mark_runs(global const U* flags, ulong len, ulong run, global uint* masks,
                      global ulong* counts, global ulong* counts_for_host) {
#pragma cl_kernel overwrites(masks, counts, counts_for_host)
    ulong count = 0;
    ulong end = min((get_global_id(0) + 1) * run, len);
    for (ulong start = get_global_id(0) * run; start < end; start += BITS) {
        uint mask = 0;
        if (end - start >= BITS) {
            uint16 bits = (uint16)1 << (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            uint16 low = convert_uint16(vload16(0, flags + start) != (U)0);
            uint16 high = convert_uint16(vload16(1, flags + start) != (U)0);
            uint16 lanes = (low & bits) | (high & bits << 16);
            uint4 four = lanes.lo.lo | lanes.lo.hi | lanes.hi.lo | lanes.hi.hi;
            mask = four.x | four.y | four.z | four.w;
        } else {
            for (uint k = 0; start + k < end; k++) mask |= (uint)(flags[start + k] != 0) << k;
        }
        masks[start / BITS] = mask;
        count += popcount(mask);
    }
    counts_for_host[get_global_id(0)] = counts[get_global_id(0)] = count;
}

kernel void gather_runs(global const U* x, ulong len, ulong run, global const uint* masks,
                        global const ulong* counts, global U* out) {
#pragma cl_kernel overwrites(out)
    ulong done = 0;
    for (ulong earlier = 0; earlier < get_global_id(0); earlier++) done += counts[earlier];

    ulong end = min((get_global_id(0) + 1) * run, len);
    for (ulong start = get_global_id(0) * run; start < end; start += BITS) {
        for (uint mask = masks[start / BITS]; mask != 0; mask &= mask - 1) {
            ulong i = start + popcount(~mask & (mask - 1));
            for (uint word = 0; word < WORDS; word++) out[done * WORDS + word] = x[i * WORDS + word];
            done++;
        }
    }
}
