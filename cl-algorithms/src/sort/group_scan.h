// A scan for a group whose size is known, in fewer steps than one for any size takes.

#include "items.h"

#ifndef GROUP
#define GROUP 256
#endif

// A CPU runs these kernels only in tests, and its driver takes many times longer to build them
// unrolled.
#ifdef IS_ON_CPU
#define UNROLL _Pragma("unroll 1")
#else
#define UNROLL _Pragma("unroll")
#endif

INLINE uint own_id(void) { return (uint)get_local_id(0); }

INLINE void local_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

typedef struct {
    // Over the work-items before this one.
    uint before;
    uint total;
} Sums;

// Takes the group as rows of so many `columns`, and sums down each column. `room` has two words for
// each work-item, and is in use until the next barrier. Oclgrind cannot run an inlined function
// that returns a struct.
INLINE void scan_group(uint value, uint columns, local uint* room, Sums* sums) {
    uint id = own_id();
    uint sum = value;
    uint side = 0;
    UNROLL for (uint step = columns; step < GROUP; step *= 4) {
        room[side + id] = sum;
        local_barrier();
        UNROLL for (uint steps = 1; steps < 4; steps++) {
            if (id >= steps * step) sum += room[side + id - steps * step];
        }
        side = GROUP - side;
    }
    if (id >= GROUP - columns) room[side + id % columns] = sum;
    local_barrier();
    sums->before = sum - value;
    sums->total = room[side + id % columns];
}
