// A tile is what one group holds in registers: `ITEMS` keys for each work-item.

#include "items.h"

#ifndef GROUP
#define GROUP 256
#endif
#ifndef ITEMS
#define ITEMS 15
#endif
// The local memory through which a tile passes on its way out, in parts if it is too large.
#ifndef STAGE_BYTES
#define STAGE_BYTES 15360
#endif

#define TILE (GROUP * ITEMS)

// A CPU runs these kernels only in tests, and its driver takes many times longer to build them
// unrolled.
#ifdef IS_ON_CPU
#define UNROLL _Pragma("unroll 1")
#else
#define UNROLL _Pragma("unroll")
#endif
#define FOR_ITEMS(k) UNROLL for (uint k = 0; k < ITEMS; k++)

INLINE uint own_id(void) { return (uint)get_local_id(0); }

INLINE void local_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

typedef struct {
    // Over the work-items before this one.
    uint before;
    uint total;
} Sums;

// `room` has two words for each work-item, and is in use until the next barrier.
INLINE Sums scan_group(uint value, local uint* room) {
    uint id = own_id();
    uint sum = value;
    uint side = 0;
    UNROLL for (uint step = 1; step < GROUP; step *= 4) {
        room[side + id] = sum;
        local_barrier();
        UNROLL for (uint steps = 1; steps < 4; steps++) {
            if (id >= steps * step) sum += room[side + id - steps * step];
        }
        side = GROUP - side;
    }
    if (id == GROUP - 1) room[side] = sum;
    local_barrier();
    Sums sums = {sum - value, room[side]};
    return sums;
}
