//# clang's builtins
constant float huge = __builtin_inff(), none = __builtin_nanf("");
_Static_assert(__builtin_ctz(48) == 4 && __builtin_clzl(1) == 63 && __builtin_clz(1) == 31, "");
_Static_assert(__builtin_popcount(-1) == 32 && __builtin_ffs(0) == 0 && __builtin_ffsl(8) == 4, "");
_Static_assert(__builtin_types_compatible_p(const int, int) && !__builtin_types_compatible_p(int, uint), "");
_Static_assert(sizeof(__builtin_choose_expr(0, 1, 1L)) == 8 && __builtin_constant_p(3), "");
#if !__has_builtin(__builtin_bswap32) || __has_builtin(__builtin_amdgcn_perm) || __has_builtin(__builtin_nothing)
#error wrong
#endif
int pick(int n) { switch (n) { case 0: return 1; default: __builtin_unreachable(); } }
kernel void k(global int* o, global float4* v, float x, uint u, const global int* fixed) {
    int sum, popcount = __builtin_popcount(u);
    o[0] = __builtin_isinf(x) + __builtin_isless(x, 1) + __builtin_add_overflow(u, 1L, &sum) + popcount;
    o[1] = __builtin_fmaf(x, x, __builtin_erff(x)) + __builtin_rotateleft32(u, 3) + sum;
    v[0] = __builtin_shufflevector(v[1].xy, v[2].zw, 3, 0, 1, 2);
    v[1] = __builtin_convertvector(__builtin_astype(v[0], int4), float4);
    __builtin_nontemporal_store(__builtin_nontemporal_load(o + 1), o);
}
//# misuse of clang's builtins
void wrong(float4 v, uint u, const global int* fixed) {
    __builtin_isnan(u); //~ error: floating-point
    __builtin_add_overflow(u, 1.0f, &u); //~ error: an integer
    __builtin_mul_overflow(u, u, fixed); //~ error: that it can set
    __builtin_shufflevector(v, v, 0, 8); //~ error: no component 8
    __builtin_convertvector(v, int2); //~ error: as long as `int2`
    __builtin_astype(v, int); //~ error: the size of `int`
    __builtin_popcont(u); //~ error: `__builtin_popcount`
    __builtin_memcpy(&u, &v, sizeof u);
}
//# clang's macros
typedef __SIZE_TYPE__ Index;
_Static_assert(sizeof(Index) == __SIZEOF_POINTER__ && sizeof(__INT64_TYPE__) == __SIZEOF_LONG__, "");
_Static_assert((__UINT8_TYPE__)-1 == __UINT8_MAX__ && (__INT8_TYPE__)255 < 0 && __INT_MAX__ == INT_MAX, "");
_Static_assert(__UINT64_MAX__ == ULONG_MAX && __UINT32_MAX__ > 0 && __INT16_MAX__ == SHRT_MAX, "");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "");
_Static_assert(__FLT_MAX__ == FLT_MAX && __FLT_MIN__ == FLT_MIN && __FLT_EPSILON__ == FLT_EPSILON, "");
_Static_assert(__DBL_MAX__ == DBL_MAX && __DBL_MIN__ == DBL_MIN && __DBL_EPSILON__ == DBL_EPSILON, "");
//# a macro of clang's that only pasting names
#define TYPE(bits) _##_INT##bits##_TYPE_##_
_Static_assert(sizeof(TYPE(16)) == 2, "");
//# a macro of clang's that the program defines | -D__SIZEOF_INT__=4
#undef __INT_MAX__
#define __INT_MAX__ 7
_Static_assert(__INT_MAX__ + __SIZEOF_INT__ + __CHAR_BIT__ == 19, "");
//# a conditional without its middle
constant int fixed[0 ?: 2] = {3 ?: 1};
kernel void k(global int* o, global int* p, int4 v, float x) {
    (o ?: p)[0] = o[1]++ ?: p[1] ?: 7L;
    v = v ?: 1;
}
//# a float before `?:`
int f(float x) { return x ?: 1; } //~ error: floating-point
//# vector_size
typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(4 * sizeof(int))));
_Static_assert(sizeof(Floats) == 16, "");
kernel void k(global Floats* o, Ints i) {
    Floats v = {1, 2, 3, 4};
    o[0] = (Floats)((Ints)(v * 2.0f) & (i > 0)) + v[1];
}
//# vendors' extensions
uint amd_bytealign(uint a, uint b, uint by) { return (upsample(a, b) >> 8 * by); }
kernel void k(global uint* o, global ushort* s) {
    uint2 pair = intel_sub_group_block_read2(o) + intel_sub_group_shuffle_down(o[0], o[1], 1u); /*!clang*/
    intel_sub_group_block_write_us(s, amd_bytealign(pair.x, pair.y, 1)); /*!clang*/
}
//# misuse of vectors' sizes and vendors' builtins
typedef int Odd __attribute__((vector_size(10))); //~ error: components
void f(global uint* o) {
    o[2] = __builtin_amdgcn_ds_swizzle(o[0], o[1]); //~ error: must be a constant
}
