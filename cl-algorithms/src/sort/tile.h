// A tile is what one group holds in registers: `ITEMS` keys for each work-item.

#include "group_scan.h"

#ifndef ITEMS
#define ITEMS 15
#endif
// The local memory through which a tile passes on its way out, in parts if it is too large.
#ifndef STAGE_BYTES
#define STAGE_BYTES 15360
#endif

#define TILE (GROUP * ITEMS)
#define FOR_ITEMS(k) UNROLL for (uint k = 0; k < ITEMS; k++)
