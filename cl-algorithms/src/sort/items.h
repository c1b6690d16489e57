// The keys and values of a sort, as bits.
//
// Two buffers can be one memory, so the keys that are placed may not be those that were counted.
// Their order is then lost, but each kernel keeps its writes inside the output.

#ifndef KEY
#define KEY uint
#endif
#ifndef WORD
#define WORD uint
#endif
// The words of a value. With none, the values are empty buffers.
#ifndef WORDS
#define WORDS 1
#endif

typedef KEY Key;

#if WORDS > 1
typedef struct {
    WORD words[WORDS];
} Value;
#else
typedef WORD Value;
#endif

#define KEY_BITS (8 * (uint)sizeof(Key))
#define DIGIT_BITS 8
#define DIGITS 256

// Inlining keeps arrays in registers.
#define INLINE __attribute__((always_inline))

// A key's code compares as an unsigned number. `flips` has the bits to invert for that: `x` if the
// key's top bit is clear, and `y` if it is set. They differ only if both invert the top bit.
INLINE Key encode(Key key, ulong2 flips) {
    return key ^ (key >> (KEY_BITS - 1) ? (Key)flips.y : (Key)flips.x);
}

INLINE Key decode(Key code, ulong2 flips) { return encode(code, flips.yx); }

INLINE uint digit_of(Key code, uint shift) { return (uint)(code >> shift) % DIGITS; }

// The input is cut into chunks, and `ends` has a row for each: how many of its keys have a digit up
// to the column's. This is how many have one below `digit`, which may be `DIGITS`.
INLINE uint keys_below(global const uint* ends, uint chunk, uint digit) {
    return digit > 0 ? ends[chunk * DIGITS + digit - 1] : 0;
}

// Where the first key with `digit` in `chunk` goes: behind all lesser digits, and behind the same
// digit in earlier chunks.
INLINE uint start_of(global const uint* ends, uint chunks, uint chunk, uint digit) {
    uint start = 0;
#pragma unroll 16
    for (uint other = 0; other < chunks; other++) {
        start += keys_below(ends, other, digit + (other < chunk));
    }
    return start;
}
