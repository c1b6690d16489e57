// Values too large to move in every pass follow a sort of their indices.

#ifndef WORD
#define WORD uint
#endif
#ifndef WORDS
#define WORDS 12
#endif
// The work-items that copy one value.
#ifndef SHARERS
#define SHARERS 4
#endif

kernel void number_sort_keys(global uint* indices) {
    indices[get_global_id(0)] = (uint)get_global_id(0);
}

kernel void gather_sorted(global const uint* indices, global const void* values, global void* out) {
#pragma cl_kernel overwrites(out)
    size_t i = get_global_id(0) / SHARERS;
    global const WORD* from = (global const WORD*)values + (size_t)indices[i] * WORDS;
    global WORD* to = (global WORD*)out + i * WORDS;
    for (size_t word = get_global_id(0) % SHARERS; word < WORDS; word += SHARERS) {
        to[word] = from[word];
    }
}
