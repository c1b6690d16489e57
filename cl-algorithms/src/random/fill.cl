// `U` is the bits of a half, a float or a double.
//
// The elements form tiles of rows, and each column of a tile comes from one block of Philox. So
// neighbours in a group or in a vector write neighbouring elements, however the slice is aligned.

#include <cl_kernel/random.h>

#define COLUMNS 256
#define UNIFORM_ROWS (128 / U_BITS)
// A half is rounded from a float, so that it has the same tails.
#define NORMAL_ROWS (U_BITS == 64 ? 2 : 4)

// Apart from each other, and from the streams that kernels number by their ids.
#define UNIFORM_STREAM ULONG_MAX
#define NORMAL_STREAM (ULONG_MAX - 1)

#define INLINE static inline __attribute__((always_inline))

#if U_BITS == 64

typedef double Real;

INLINE void store(global U* element, Real value) { *element = as_ulong(value); }

INLINE double in_unit(uint low, uint high) { return (upsample(high, low) >> 11) * 0x1p-53; }

INLINE void make_uniform(uint4 words, Real* values) {
    values[0] = in_unit(words.x, words.y);
    values[1] = in_unit(words.z, words.w);
}

// Box and Muller's transform. The level is in (0, 1], so the results are finite.
INLINE void make_normal(uint4 words, Real* values) {
    double level = (upsample(words.y, words.x) + 0.5) * 0x1p-64;
    double radius = sqrt(fabs(2 * log(level)));
    double half_turns = 2 * in_unit(words.z, words.w);
    values[0] = radius * cospi(half_turns);
    values[1] = radius * sinpi(half_turns);
}

#else

typedef float Real;

#if U_BITS == 32

INLINE void store(global U* element, Real value) { *element = as_uint(value); }

INLINE void put_uniform(uint word, Real* values) { values[0] = (int)(word >> 8) * 0x1p-24f; }

#else

INLINE void store(global U* element, Real value) {
    vstore_half_rte(value, 0, (global half*)element);
}

// A half holds eleven bits exactly, so none is rounded up to 1.
INLINE void put_uniform(uint word, Real* values) {
    values[0] = (int)(word >> 5 & 0x7ff) * 0x1p-11f;
    values[1] = (int)(word >> 21) * 0x1p-11f;
}

#endif

INLINE void make_uniform(uint4 words, Real* values) {
    put_uniform(words.x, values);
    put_uniform(words.y, values + UNIFORM_ROWS / 4);
    put_uniform(words.z, values + UNIFORM_ROWS / 4 * 2);
    put_uniform(words.w, values + UNIFORM_ROWS / 4 * 3);
}

#ifdef cl_nv_compiler_options

// NVIDIA's native functions are one instruction each, and are off by about 2^-21.

// Near 1, that would be too much of the result.
INLINE float logarithm(float x) {
    float d = x - 1;
    return d > -1 / 64.f ? d * (1 + d * (-1 / 2.f + d * (1 / 3.f))) : native_log(x);
}

// The angle is in 2^-32 of a turn.
INLINE void put_point(float radius, uint angle, Real* values) {
    float x = as_int(angle) * (M_PI_F * 0x1p-31f);
    values[0] = radius * native_cos(x);
    values[1] = radius * native_sin(x);
}

#else

// The drivers' `log`, `sin` and `cos` branch on special cases that cannot arise here, which keeps
// CPUs from using vectors. These series are as exact as a float.

// For a positive, normal number: 2^e m, with m near 1, has the logarithm e ln 2 + 2 atanh s.
INLINE float logarithm(float x) {
    int exponent = as_int(as_uint(x) - as_uint(M_SQRT1_2_F)) >> 23;
    float mantissa = as_float(as_uint(x) - ((uint)exponent << 23));
    float s = (mantissa - 1) / (mantissa + 1);
    float s2 = s * s;
    float series = 2 + s2 * (2 / 3.f + s2 * (2 / 5.f + s2 * (2 / 7.f + s2 * (2 / 9.f))));
    return exponent * M_LN2_F + s * series;
}

INLINE void put_point(float radius, uint angle, Real* values) {
    // The angle is `x` away from a whole number of quarter turns.
    uint quarters = (angle + (1u << 29)) >> 30;
    float x = as_int(angle << 2) * (M_PI_2_F * 0x1p-32f);
    float x2 = x * x;
    float odd_terms = -1 / 6.f + x2 * (1 / 120.f + x2 * (-1 / 5040.f + x2 * (1 / 362880.f)));
    float sine = x + x * x2 * odd_terms;
    float cosine = 1 + x2 * (-1 / 2.f + x2 * (1 / 24.f + x2 * (-1 / 720.f + x2 * (1 / 40320.f))));
    float reach = quarters & 2 ? -radius : radius;
    values[0] = reach * (quarters & 1 ? -sine : cosine);
    values[1] = reach * (quarters & 1 ? cosine : sine);
}

#endif

// Box and Muller's transform. The level is in (0, 1], so the results are finite.
INLINE float radius_of(uint word) {
    float level = (word + 0.5f) * 0x1p-32f;
    return sqrt(fabs(2 * logarithm(level)));
}

INLINE void make_normal(uint4 words, Real* values) {
    put_point(radius_of(words.x), words.y, values);
    put_point(radius_of(words.z), words.w, values + 2);
}

#endif

// Writes the elements of a tile that are before `end`, which is counted from the tile's start.
INLINE void fill_tile(bool is_normal, global U* out, ulong tile, uint end, ulong seed) {
    uint rows = is_normal ? NORMAL_ROWS : UNIFORM_ROWS;
    ulong stream = is_normal ? NORMAL_STREAM : UNIFORM_STREAM;
    // A GPU is slow to write parts of cache lines, so the group's ids follow the addresses. Its
    // size is a power of two.
    size_t first = (get_local_id(0) - (uintptr_t)out / sizeof(U)) & (get_local_size(0) - 1);
    for (size_t column = first; column < COLUMNS; column += get_local_size(0)) {
        uint4 words = cl_random_block(seed, stream, tile * COLUMNS + column);
        Real values[UNIFORM_ROWS] = {0};
        if (is_normal) {
            make_normal(words, values);
        } else {
            make_uniform(words, values);
        }
#pragma unroll
        for (uint row = 0; row < UNIFORM_ROWS; row++) {
            size_t i = row * COLUMNS + column;
            if (row < rows && i < end) store(out + i, values[row]);
        }
    }
}

// The groups take tiles in turn.
INLINE void fill(bool is_normal, global U* out, ulong len, ulong seed) {
    uint size = (is_normal ? NORMAL_ROWS : UNIFORM_ROWS) * COLUMNS;
    ulong whole_tiles = len / size;
    for (ulong tile = get_group_id(0); tile < whole_tiles; tile += get_num_groups(0))
        fill_tile(is_normal, out + tile * size, tile, size, seed);
    if (get_group_id(0) == get_num_groups(0) - 1 && len % size > 0)
        fill_tile(is_normal, out + whole_tiles * size, whole_tiles, len % size, seed);
}

kernel void uniform_tiles(global U* out, ulong len, ulong seed) {
#pragma cl_kernel overwrites(out)
    fill(false, out, len, seed);
}

kernel void normal_tiles(global U* out, ulong len, ulong seed) {
#pragma cl_kernel overwrites(out)
    fill(true, out, len, seed);
}
