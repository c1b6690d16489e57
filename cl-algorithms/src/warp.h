// What the 32 lanes of a warp do together. All of them must reach each call, and a group has one
// dimension and whole warps.

#define WARP 32
// The bytes of a line in the cache.
#define LINE 128

uint lane_id(void) { return (uint)get_local_id(0) % WARP; }
uint warp_id(void) { return (uint)get_local_id(0) / WARP; }

#ifdef cl_intel_required_subgroup_size

// It stands before `kernel`.
#define IN_WARPS __attribute__((intel_reqd_sub_group_size(WARP)))

uint warp_read(uint value, uint lane) { return intel_sub_group_shuffle(value, lane); }

uint warp_read_below(uint value, uint distance) {
    return warp_read(value, lane_id() >= distance ? lane_id() - distance : lane_id());
}

uint warp_ballot(bool vote) { return sub_group_reduce_add((uint)vote << lane_id()); }

uint warp_match_byte(uint byte) {
    uint peers = ~0u;
    for (uint bit = 1; bit < 256; bit *= 2) {
        uint with_bit = warp_ballot(byte & bit);
        peers &= byte & bit ? with_bit : ~with_bit;
    }
    return peers;
}

void warp_barrier(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }

void prefetch_line(global const uchar* address) { prefetch(address, 1); }

#else

#define IN_WARPS

// The value of another lane.
uint warp_read(uint value, uint lane) {
    uint result;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(result) : "r"(value), "r"(lane));
    return result;
}

// The value of the lane `distance` below, or its own if there is none.
uint warp_read_below(uint value, uint distance) {
    uint result;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;" : "=r"(result) : "r"(value), "r"(distance));
    return result;
}

// A bit for each lane's vote.
uint warp_ballot(bool vote) {
    uint result;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(result)
                 : "r"((uint)vote));
    return result;
}

// A bit for each lane that has the same low byte. `match.any` takes a step for each distinct value.
// The unit for logic is the busiest, so a multiplier inverts the ballots, by a -1 that the
// assembler cannot see, and one instruction joins three of them.
__attribute__((always_inline))
uint warp_match_byte(uint byte) {
    uint minus_one;
    asm("{ .reg .b32 below, rest; mov.b32 below, %%lanemask_lt; mov.b32 rest, %%lanemask_ge;"
        "  add.u32 %0, below, rest; }"
        : "=r"(minus_one));
    uint alike[8];
#pragma unroll
    for (uint bit = 0; bit < 8; bit++) {
        asm volatile("{ .reg .pred p; .reg .b32 v; and.b32 v, %1, %2; setp.ne.u32 p, v, 0;"
                     "  vote.sync.ballot.b32 v, p, -1; @!p mad.lo.u32 v, v, %3, %3;"
                     "  mov.b32 %0, v; }"
                     : "=r"(alike[bit])
                     : "r"(byte), "r"(1u << bit), "r"(minus_one));
    }
    uint peers = alike[0] & alike[1];
#pragma unroll
    for (uint bit = 2; bit < 8; bit += 2) {
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(alike[bit]), "r"(alike[bit + 1]));
    }
    return peers;
}

// Orders the lanes' accesses of local memory.
void warp_barrier(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }

// Starts to bring a line into the cache that all groups share. Any lane may call it alone.
void prefetch_line(global const uchar* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

#endif
