// What sums are made of. `T` is an unsigned integer, which also stands for the signed one, a float,
// or `Half`. A `Total` is what it is added up in.

// Holds the bits of a `half`, so that neither an extension nor a feature is needed.
typedef struct { ushort bits; } Half;

#if T_IS(Half)
#define TOTAL float
#elif T_IS_FLOAT
#define TOTAL T
#elif T_BITS == 64
#define TOTAL ulong
#else
#define TOTAL uint
#endif

#define ROUNDS_OFF (T_IS(Half) || T_IS_FLOAT)

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

typedef TOTAL Total;
typedef JOIN(TOTAL, 4) Total4;
typedef JOIN(TOTAL, 16) Total16;

#if T_IS(Half)
#define LOAD(p) vload_half(0, (global const half*)(p))
#define LOAD_16(p) vload_half16(0, (global const half*)(p))
#define STORE(p, value) vstore_half(value, 0, (global half*)(p))
#define STORE_16(p, value) vstore_half16(value, 0, (global half*)(p))
#define LOAD_ALIGNED_4(p) vloada_half4(0, (global const half*)(p))
#define STORE_ALIGNED_4(p, value) vstorea_half4(value, 0, (global half*)(p))
#else
#define LOAD(p) ((Total)*(p))
#define LOAD_16(p) JOIN(convert_, JOIN(TOTAL, 16))(vload16(0, p))
#define STORE(p, value) (*(p) = (T)(value))
#define STORE_16(p, value) vstore16(JOIN(convert_, T_VECTOR(16))(value), 0, p)
#define LOAD_ALIGNED_4(p) JOIN(convert_, JOIN(TOTAL, 4))(*(global const T_VECTOR(4)*)(p))
#define STORE_ALIGNED_4(p, value) (*(global T_VECTOR(4)*)(p) = JOIN(convert_, T_VECTOR(4))(value))
#endif

// Adds a term to `sum`. What that rounds off waits in `error`, and goes in with the next term (Kahan's
// summation). So a long chain of additions is as exact as a short one. An infinite sum has no error.
#if ROUNDS_OFF
#define ACCUMULATE(Type, sum, error, addend)                                                       \
    do {                                                                                           \
        Type term = (addend) + error;                                                              \
        Type rounded = sum + term;                                                                 \
        Type lost = term - (rounded - sum);                                                        \
        error = fabs(lost) < INFINITY ? lost : (Type)0;                                            \
        sum = rounded;                                                                             \
    } while (0)
#else
#define ACCUMULATE(Type, sum, error, addend) sum += (addend)
#endif
