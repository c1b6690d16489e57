// Random numbers from Philox 4x32-10, by Salmon, Moraes, Dror and Shaw: "Parallel random numbers:
// as easy as 1, 2, 3", SC 2011.
//
// The checker reads this file without the preprocessor.

// In scalars, so that a CPU's compiler can run several calls in the lanes of a vector.
static inline __attribute__((always_inline))
uint4 __cl_philox_round(uint4 words, uint2 key, uint number) {
    ulong left = 0xD2511F53ul * words.x;
    ulong right = 0xCD9E8D57ul * words.z;
    uint x = (uint)(right >> 32) ^ words.y ^ (key.x + number * 0x9E3779B9u);
    uint z = (uint)(left >> 32) ^ words.w ^ (key.y + number * 0xBB67AE85u);
    return (uint4)(x, (uint)right, z, (uint)left);
}

// Four random words for each counter and key. PoCL would not unroll a loop over the rounds.
static inline __attribute__((always_inline))
uint4 cl_philox4x32(uint4 counter, uint2 key) {
    uint4 words = __cl_philox_round(counter, key, 0);
    words = __cl_philox_round(words, key, 1);
    words = __cl_philox_round(words, key, 2);
    words = __cl_philox_round(words, key, 3);
    words = __cl_philox_round(words, key, 4);
    words = __cl_philox_round(words, key, 5);
    words = __cl_philox_round(words, key, 6);
    words = __cl_philox_round(words, key, 7);
    words = __cl_philox_round(words, key, 8);
    return __cl_philox_round(words, key, 9);
}

// A place in a stream of random words.
typedef struct {
    // The first `unused` of these are the next words.
    uint4 words;
    ulong seed;
    ulong index;
    // The number of the next four words.
    ulong block;
    ulong unused;
} cl_random;

// The four words of a stream from word `4 * block` on.
static inline __attribute__((always_inline))
uint4 cl_random_block(ulong seed, ulong index, ulong block) {
    uint4 counter = (uint4)((uint)block, (uint)(block >> 32), (uint)index, (uint)(index >> 32));
    return cl_philox4x32(counter, (uint2)((uint)seed, (uint)(seed >> 32)));
}

static inline cl_random cl_random_stream(ulong seed, ulong index) {
    cl_random stream = {(uint4)(0), seed, index, 0, 0};
    return stream;
}

static inline uint cl_random_uint(cl_random* stream) {
    if (stream->unused == 0) {
        stream->words = cl_random_block(stream->seed, stream->index, stream->block);
        stream->block++;
        stream->unused = 4;
    }
    uint word = stream->words.x;
    stream->words = stream->words.yzwx;
    stream->unused--;
    return word;
}

static inline ulong cl_random_ulong(cl_random* stream) {
    ulong low = cl_random_uint(stream);
    ulong high = cl_random_uint(stream);
    return high << 32 | low;
}

// Scaling 64 bits leaves a bias below 2^-32, and needs no loop.
static inline uint cl_random_below(cl_random* stream, uint limit) {
    uint scaled = (uint)mul_hi(cl_random_ulong(stream), (ulong)limit);
    // This changes nothing, but lets a safe launch see that the result is a valid index.
    return min(scaled, limit - 1);
}

static inline float cl_random_float(cl_random* stream) {
    return (float)(cl_random_uint(stream) >> 8) * 0x1p-24f;
}

static inline double cl_random_double(cl_random* stream) {
    return (double)(cl_random_ulong(stream) >> 11) * 0x1p-53f;
}

// Box and Muller's transform. The logarithm's argument is in (0, 1], so the result is finite.
static inline float cl_random_normal_float(cl_random* stream) {
    float level = ((float)cl_random_uint(stream) + 0.5f) * 0x1p-32f;
    float half_turns = 2 * cl_random_float(stream);
    return sqrt(fabs(2 * log(level))) * cospi(half_turns);
}

static inline double cl_random_normal_double(cl_random* stream) {
    double level = ((double)cl_random_ulong(stream) + 0.5f) * 0x1p-64f;
    double half_turns = 2 * cl_random_double(stream);
    return sqrt(fabs(2 * log(level))) * cospi(half_turns);
}
