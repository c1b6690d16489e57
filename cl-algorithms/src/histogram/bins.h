// Which bin an element is in. `U` is its bits. `bins.rs` says why the arithmetic is exact.

// Not `static`, with which PoCL 3.1 can mistake local memory.
#define INLINE __attribute__((always_inline))

#define TOP_BIT ((U)1 << (U_BITS - 1))
#define MANTISSA_BITS (U_BITS == 64 ? 52 : U_BITS == 32 ? 23 : 10)
#define UNSURE UINT_MAX

typedef struct {
    // The range holds the keys from `first_key` to `first_key + last_offset`.
    ulong first_key;
    ulong last_offset;
    // The bins in one unit of the elements: a whole number and a fraction of 128 bits.
    ulong fraction_high;
    ulong fraction_low;
    uint whole;
    uint count;

    // The rest is for floats. The larger bound's exponent field is at least 1; integers have 0.
    uint top_exponent;
    // An estimate is trusted if it is nearer than `trust` to the middle of a bin.
    float trust;
    float low;
    float scale;
    // The low bound as a whole number.
    long origin;
} Bins;

// Unlike `mul_hi`, PoCL runs this in vectors.
INLINE ulong high_product(ulong a, ulong b) {
    ulong lower = (a >> 32) * (uint)b + ((ulong)(uint)a * (uint)b >> 32);
    ulong upper = (uint)a * (b >> 32) + (uint)lower;
    return (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32);
}

INLINE uint scale_wide(ulong offset, Bins bins) {
    ulong middle = offset * bins.fraction_high;
    bool carries = middle + high_product(offset, bins.fraction_low) < middle;
    return (uint)offset * bins.whole + (uint)high_product(offset, bins.fraction_high) + carries;
}

// A narrower type needs only the fraction's leading bits, rounded up.
INLINE uint scale_narrow(uint offset, Bins bins) {
    uint leading = (bins.fraction_high >> 32) + 1;
    if (U_BITS <= 16) return offset * bins.whole + (uint)((ulong)offset * leading >> 32);
    return offset * bins.whole + (uint)high_product(offset, bins.fraction_high + 1);
}

INLINE bool are_floats(Bins bins) { return U_BITS > 8 && bins.top_exponent > 0; }

// Here and below, `bins.count` stands for no bin.
INLINE uint bin_of_integer(U bits, Bins bins) {
    U offset = bits - (U)bins.first_key;
    uint bin = U_BITS == 64 ? scale_wide(offset, bins) : scale_narrow(offset, bins);
    return offset <= (U)bins.last_offset ? bin : bins.count;
}

INLINE bool holds_float(U bits, Bins bins) {
    U key = bits & TOP_BIT ? ~bits : bits | TOP_BIT;
    return (U)(key - (U)bins.first_key) <= (U)bins.last_offset;
}

// Rounds down.
INLINE long as_whole_number(U bits, uint top_exponent) {
    U magnitude = bits & ~TOP_BIT;
    uint exponent = max((uint)(magnitude >> MANTISSA_BITS), 1u);
    ulong mantissa = magnitude - ((U)(exponent - 1) << MANTISSA_BITS);
    ulong aligned = mantissa << (LEADING_BIT - MANTISSA_BITS);
    return as_long(bits & TOP_BIT ? -aligned : aligned) >> min(top_exponent - exponent, 63u);
}

INLINE uint bin_of_float(U bits, Bins bins) {
    ulong offset = (ulong)as_whole_number(bits, bins.top_exponent) - (ulong)bins.origin;
    uint bin = min(scale_wide(offset, bins), bins.count - 1);
    return holds_float(bits, bins) ? bin : bins.count;
}

// The same in far fewer steps, or else `UNSURE`.
INLINE uint estimate_bin(U bits, Bins bins) {
#if U_BITS == 16 || U_BITS == 32
    float value = U_BITS == 32 ? as_float((uint)bits) : vload_half(0, (const half*)&bits);
    float place = (value - bins.low) * bins.scale;
    // The outer edges are in no doubt.
    float last = min(bins.count, 1u << 20) - 0.5f;
    place = place > 0.5f ? place : 0.5f;
    place = place < last ? place : last;
    int bin = (int)place;
    bool is_sure = fabs(place - bin - 0.5f) < bins.trust;
    return !holds_float(bits, bins) ? bins.count : is_sure ? (uint)bin : UNSURE;
#else
    return UNSURE;
#endif
}

INLINE uint bin_of(U bits, Bins bins) {
    if (!are_floats(bins)) return bin_of_integer(bits, bins);
    uint bin = estimate_bin(bits, bins);
    return bin != UNSURE ? bin : bin_of_float(bits, bins);
}
