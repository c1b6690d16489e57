// What the 32 lanes of a warp do together. All of them must reach each call, and a group has one
// dimension and whole warps.

#define WARP 32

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

void warp_barrier(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }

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

// Orders the lanes' accesses of local memory.
void warp_barrier(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }

#endif
