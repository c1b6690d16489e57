//# shifts
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
void f(global ulong* o, uint u, uchar4 c, ulong w, uchar b) {
    o[0] = u << 32; //~ warning: [shift_out_of_range] & one by 0 & wider type
    o[1] = 1 << 40; //~ warning: [shift_out_of_range] & one by 8
    o[2] = w >> 64; //~ warning: [shift_out_of_range] & 64 bits
    o[3] = u >> -1; //~ warning: [shift_out_of_range] & one by 31
    u <<= 33; //~ warning: [shift_out_of_range]
    c = c >> 8; //~ warning: [shift_out_of_range] & 8 bits
    c = c << (uchar4)(0, 2, 4, 9); //~ warning: [shift_out_of_range] & by 9
    o[4] = (w << 32) + (b << 24) + ROTATE(u, 0) + (sizeof(u) == 8 ? u >> 32 : 0);
    if (sizeof(u) > 4) { u >>= 32; }
    b <<= 8;
    for (int i = 0; i < 64; i++) w |= 1 << i; //~ warning: [shift_out_of_range] & reaches 63
    for (int i = 0; i < 64; i++) w |= 1UL << i;
    for (int i = 0; i < 32; i++) u = u << i | u >> (32 - i);
}
//# shifts by the number of a bit in several words
void f(global uint* w, global ulong* wide) {
    for (int i = 0; i < 64; i++) w[i >> 5] |= 1u << i;
    for (int i = 0; i < 64; i++) { int bit = i + 3, word = bit / 32; w[word] ^= 1u << bit; }
    for (int i = 0; i < 128; i++) wide[i >> 6] |= 1ul << i;
    for (int i = 0; i < 128; i++) wide[i >> 6] |= 1u << i; //~ warning: [shift_out_of_range]
}
//# constants that do not fit
#define NONE 0
constant uchar table[] = {255, -1, 256}; //~ warning: [constant_overflow] & becomes 0
void take(short s) {}
int f(global float* o, uchar b, char c, int n) {
    int a = 4294967296; //~ warning: [constant_overflow] & `int`
    take(70000); //~ warning: [constant_overflow] & becomes 4464
    uchar4 v = 300; //~ warning: [constant_overflow] & `uchar`
    long size = 1024 * 1024 * 4096; //~ warning: [constant_overflow] & 4294967296
    size = 8 << 30; //~ warning: [constant_overflow] & 8589934592
    n = INT_MAX + 1; //~ warning: [constant_overflow]
    n = 0.5f; //~ warning: [constant_overflow] & becomes 0
    n = FLT_MAX; //~ warning: [constant_overflow] & undefined
    n = INFINITY; //~ warning: [constant_overflow]
    o[0] = 1e39f; //~ warning: [constant_overflow] & infinity
    o[0] = DBL_MAX; //~ warning: [constant_overflow] & infinity
    o[0] = 1e-60; //~ warning: [constant_overflow] & becomes 0
    short count = 40000; //~ warning: [constant_overflow] & becomes -25536
    int least = UINT_MAX; //~ warning: [constant_overflow] & becomes -1
    char bytes[] = {200, 255};
    uint all = -1, mask = (1 << 31) - 1, bits = ~0UL;
    n = 0xFFFFFFFF; b = ~0x80; b = (uchar)300; n = 1e6f; o[0] = 3.4028235e38f; o[0] = 3.4028235e38;
    n = NONE ? n / NONE : 0;
    if (b == 256) return 1; //~ warning: [impossible_comparison] & never equals 256
    if (c != 0xFF) return 2; //~ warning: [impossible_comparison] & `char`
    if (b == 255 || c == -1 || all == -1 || c == 0xFFFFFFFFu) return 3;
    for (uchar i = 0; i < 256; i++) n++; //~ warning: [impossible_comparison] & at most 255
    for (uchar i = 0; i < 255; i++) n++;
    char exact[3] = "abc", cut[2] = "abc"; //~ warning: [excess_initializers] & `char[2]`
    if (NONE == 0) return 0;
    return n % NONE;
}
//# macros that are torn apart
#define SQUARE(x) x * x
#define TWICE(x) (2 * x)
#define MINUS(x) (-x)
#define SIDE 16 + 2
#define ALIAS SIDE
#define AREA (SIDE * (SIDE))
#define PASS(x) TWICE(x)
#define LEAST(a, b) (a) < (b) ? (a) : (b)
#define SAFE(x) ((x) * (x))
#define APPLY(a, op, b) (2 * a op b)
#define AND_ONE + 1
#define SUM(a, b) (a + b)
void f(global int* o, int a, int b) {
    o[0] = SQUARE(a + 1); //~ warning: [macro_precedence] & argument of macro `SQUARE`
    o[0] = TWICE(a | b); //~ warning: [macro_precedence] & `*` & `|`
    o[0] = MINUS(a - b); //~ warning: [macro_precedence]
    o[0] = PASS(a - b); //~ warning: [macro_precedence]
    o[0] = a * SIDE; //~ warning: [macro_precedence] & macro `SIDE` & around the macro's body
    o[0] = ALIAS * a; //~ warning: [macro_precedence]
    o[0] = a - SIDE; //~ warning: [macro_precedence]
    o[0] = AREA; //~ warning: [macro_precedence]
    o[0] = a / SQUARE(b); //~ warning: [macro_precedence]
    o[0] = LEAST(a, b) + 1; //~ warning: [macro_precedence] & `?`
    o[0] = SUM(a << 1, b); //~ warning: [macro_precedence]
    o[0] = SAFE(a + 1) + SQUARE(a) + TWICE(a * b) + MINUS(a * b) + SIDE + 1 + SUM(a * 2, b - 1);
    o[0] = APPLY(a, +, b) + (a * b AND_ONE) + TWICE((a + b)) + SAFE(SIDE) + o[SIDE];
    o[0] = LEAST(a + 1, b * 2);
}
//# a cast that takes the start of an argument
#define REAL(x) (float)x
#define WHOLE(x) (int)x
void f(global float* o, int a, int b, float x) {
    o[0] = REAL(a / b); //~ warning: [macro_precedence] & the cast & `/`
    o[0] = WHOLE(x * 10); //~ warning: [macro_precedence] & the cast & `*`
    o[0] = REAL(a) / b + REAL(a + b) + REAL(x / b) + REAL((a / b)) + WHOLE(a / b) + WHOLE(x) * x;
}
//# -1 on purpose
void f(global int4* o, float4 v, float4 t, int n) {
    int4 down = convert_int4(v), count = 0, sum = 0, size = 0, wrong = 0;
    down += v < convert_float4(down);
    o[0] = convert_int4(v) + (v < 0);
    for (int i = 0; i < n; i++) {
        count += v > t;
        sum = sum + (v > t);
        size += isnan(v);
        wrong += v > t; //~ warning: [vector_truth]
    }
    int total = sum.x + sum.y;
    o[1] = -count + (n - total) + convert_int4(abs(size)) + (wrong - 1);
    o[2] -= down * (v > t);
}
//# truth in vectors
void f(global int4* o, global float4* x, float4 a, float4 b, int4 i, int n) {
    o[0] += a > b; //~ warning: [vector_truth] & -1
    o[0] = (a > b) + (a < b); //~ warning: [vector_truth]
    o[0] = i * isnan(a); //~ warning: [vector_truth]
    x[0] = a * convert_float4(a > 0); //~ warning: [vector_truth]
    o[0] = (a > b) == 1; //~ warning: [vector_truth]
    int4 above = a > b;
    o[0] += above; //~ warning: [vector_truth]
    n += above.x; //~ warning: [vector_truth] & `above.x`
    n -= above.y + 1;
    x[0] = select(a, b, i & 1); //~ warning: [vector_truth] & top bit
    x[0] = i & 4 ? a : b; //~ warning: [vector_truth] & top bit
    x[0] = select(a, b, (int4)(n > 0)); //~ warning: [vector_truth] & negate
    if (any(n > 0)) return; //~ warning: [vector_truth] & `any`
    o[0] -= a > b;
    o[0] = (i & (a > b)) + -(a > b) + ((a > b) & 1) + (a > b) * -2 + ((a > b) + 1);
    x[0] = select(a, b, (i & 1) != 0) + select(a, b, i & INT_MIN) + select(a.x, b.x, n & 1);
    n += (a.x > b.x) + any(a > b);
}
//# loops that must overrun
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(global int* o, int n) {
    int a[8] = {0}, m[2][4] = {{0}};
    local int tile[32];
    tile[get_local_id(0)] = 0; //~ warning: [index_out_of_range] & reaches 63
    for (int i = 0; i <= 8; i++) a[i] = 0; //~ warning: [index_out_of_range] & reaches 8
    for (size_t i = 0; i < sizeof(a); i++) a[i] = 0; //~ warning: [index_out_of_range] & counts bytes
    for (int i = 8; i > 0; i--) a[i] = 0; //~ warning: [index_out_of_range] & reaches 8
    for (int i = 0; i < 8; i++) n += a[i - 1]; //~ warning: [index_out_of_range] & reaches -1
    for (int i = 0; i != 9; i += 3) { int at = i + 2; a[at] = 0; } //~ warning: [index_out_of_range]
    for (int i = 0; i < 4; i++) for (int j = 0; j < 2; j++) m[i][j] = 0; //~ warning: [index_out_of_range] & `m` has 2
    for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) a[3 * i + j] = 0; //~ warning: [index_out_of_range]
    int j = 0;
    while (j < 9) a[j++] = 0; //~ warning: [index_out_of_range]
    j = 0;
    do a[j] = 0; while (j++ < 7);
    j = 0;
    do { a[j] = 0; j++; } while (j <= 8); //~ warning: [index_out_of_range]
    for (uchar i = 0; i < 9; i++) { a[i] = 0; if (n) continue; n++; } //~ warning: [index_out_of_range]
    for (int i = 0; i < 9; i += 3) a[i + 1] = 0;
    for (int i = 7; i >= 0; i--) a[i] = a[7 - i] + a[i - i];
    for (int i = 0; i < 9; i++) if (i < 8) a[i] = 0;
    for (int i = 0; i < 9; i++) { if (i == 8) continue; a[i] = 0; }
    for (int i = 0; i < 9; i++) { a[i] = 0; if (o[i]) break; }
    for (int i = 0; i < 9; i++) { a[i] = 0; i += n; }
    for (int i = 0; i < 9; i++) n += i < 8 ? a[i] : 0;
    for (int i = 0; i < 9; i++) for (int r = i; r < 8; r++) a[i] = 0;
    for (int i = 0; i < n; i++) a[i] = 0;
    for (int i = 9; i < 9; i++) a[i] = 0;
    for (int i = 250; i < 260; i++) a[(uchar)i & 7] = 0;
}
kernel void shared_out(int n) {
    local int tile[32];
    for (int i = get_local_id(0); i < 32; i += get_local_size(0)) tile[i] = 0;
    for (int i = get_local_id(0); i < 64; i += get_local_size(0)) tile[i] = 0; //~ warning: [index_out_of_range] & reaches 63
}
void through_variables(global ulong* o, uint u, int n) {
    int a[8] = {0}, length = 8, half_width = 32;
    a[length] = 1; //~ warning: [index_out_of_range] & reaches 8
    o[0] = u << half_width; //~ warning: [shift_out_of_range] & reaches 32
    if (n && length < 8) a[length] = 1;
    a[length - 1] = 1;
}
//# overruns through pointers, builtins and helpers
constant float weights[3] = {1, 2, 1};
void clear(int* p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
void clear_16(int* p) { clear(p, 16); }
void clear_if(int* p, int is_long) { if (is_long) for (int i = 0; i < 16; i++) p[i] = 0; }
void pointers(global float* o, int n) {
    int a[8], b[16], m[2][4], *p = a, *flat = m[0], *middle = a + 4;
    float f[6] = {0};
    for (int i = 0; i < 9; i++) p[i] = 0; //~ warning: [index_out_of_range] & element 8 of `a`
    for (int i = 0; i < 8; i++) p[i] = flat[i] = middle[i - 4] = 0;
    middle[-5] = 0; //~ warning: [index_out_of_range] & element -1 of `a`
    for (int i = 0; i < 32; i++) ((char*)a)[i] = 0;
    for (int i = 0; i < 3; i++) ((int4*)a)[i] = 0; //~ warning: [index_out_of_range] & element 11
    for (int i = 0; i < 2; i++) o[i] = vload4(i, f).x; //~ warning: [index_out_of_range] & element 7
    for (int i = 0; i < 2; i++) o[i] = vload3(i, f).x;
    o[0] = vload4(0, weights).x; //~ warning: [index_out_of_range] & `weights`
    clear(a, 9); //~ warning: [index_out_of_range] & element 8 & the access is here
    clear_16(a); //~ warning: [index_out_of_range] & element 15
    clear(a, 8); clear(a, n); clear_16(b); clear_if(a, 0); clear_if(a, n);
    for (int i = 0; i < 9; i++) *p++ = 0; //~ warning: [index_out_of_range] & element 8
    p = a;
    for (int i = 0; i < 8; i++) *p++ = 0;
    p[-1] = 0;
    if (n) p = b;
    for (int i = 0; i < 16; i++) p[i] = 0;
}
void counts_in_inner_loops(int n) {
    int a[9], c = 0, d = 0, e = 0, f = 0;
    for (int y = 0; y < 4; y++) for (int x = 0; x < 4; x++) a[c++] = 0; //~ warning: [index_out_of_range] & reaches 15
    for (int y = 0; y < 3; y++) for (int x = 0; x < 3; x++) a[d++] = 0;
    for (int y = 0; y < 4; y++) for (int x = 0; x < 4; x++) if (x < y) a[e++] = 0;
    for (int y = 0; y < 4; y++) for (int x = 0; x < y; x++) a[f++] = 0;
    a[d - 1] = 0;
    a[d] = 0; //~ warning: [index_out_of_range] & reaches 9
}
kernel void bytes_for_elements(global const int* v, int n) {
    local int t[64];
    for (int i = 0; i < n; i++) {
        event_t e = async_work_group_copy(t, v, sizeof(t), 0); //~ warning: [index_out_of_range] & not bytes
        wait_group_events(1, &e);
    }
}
kernel void too_many_events(global const int* v) {
    local int t[64];
    event_t e = async_work_group_copy(t + 32, v, 32, 0);
    wait_group_events(2, &e); //~ warning: [index_out_of_range] & `e` & 1 element
}
//# samplers
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t unit = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t wrapping = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t both = CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST; //~ warning: [unsuitable_sampler] & cannot be both
float4 pixel(image2d_t image, sampler_t s) { return read_imagef(image, s, (int2)(0)); }
float4 outer(image2d_t image, sampler_t s) { return pixel(image, s); }
float4 either(image2d_t image, sampler_t s, int exact) { return exact ? pixel(image, s) : 0; }
kernel void k(image2d_t image, global float4* o, sampler_t given, float2 at) {
    const sampler_t own = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    read_imagei(image, linear, at); //~ warning: [unsuitable_sampler] & read as integers
    read_imagef(image, own, (int2)(0)); //~ warning: [unsuitable_sampler] & filters linearly & coordinate is an integer
    read_imagef(image, unit, (int2)(0)); //~ warning: [unsuitable_sampler] & for normalised coordinates
    read_imagef(image, wrapping, at); //~ warning: [unsuitable_sampler] & repeats
    outer(image, linear); //~ warning: [unsuitable_sampler] & read here
    read_imagef(image, linear, at); read_imageui(image, unit, at); outer(image, given); either(image, linear, 0);
    if (0) read_imagei(image, linear, at);
}
//# printf
void f(int4 i, float4 v, float x, int n, size_t size, constant int* table) {
    printf("%v4d", i); //~ warning: [printf_format] & length modifier & `%v4hld`
    printf("%hlf", x); //~ warning: [printf_format] & only for vectors
    printf("%v4hhf", v); //~ warning: [printf_format] & float
    printf("%v4c", i); //~ warning: [printf_format] & no form for vectors
    printf("%lld", (long)n); //~ warning: [printf_format] & lacks & `%ld`
    printf("%zu", size); //~ warning: [printf_format] & `%lu`
    printf("%ls", "a"); //~ warning: [printf_format] & no length
    printf("%v2hlf", v); //~ warning: [printf_format] & `%v4hlf`
    printf("%*d", n, n); //~ warning: [printf_format] & not a conversion
    printf("%s", table); //~ warning: [printf_format]
    printf("%2.2v4hlf %#v4hlx %hhd %lf %0+8d %c", v, i, n, x, n, n);
}
//# a double in a constant factor
float f(float x) { return x * (2.0 / 3 + 1); } //~ warning: [double_literal] & `2.0f`
//# a predefined double
float f(float x) { return sin(x * M_PI); } //~ warning: [double_literal] & `M_PI_F`
//# a double with an integer
float f(int i) { return i * -0.5; } //~ warning: [double_literal]
//# a double in a call
float f(float x) { return x / sqrt(2.0); } //~ warning: [double_literal]
//# a call that computes a double
float f(void) { return sqrt(2.0); } //~ warning: [double_literal] & `2.0f`
//# a double in a branch
float f(float x, int i) { return i ? x : 0.1; } //~ warning: [double_literal]
//# a double in a comparison
int f(float x) { return x < 0.1; } //~ warning: [double_literal]
//# a double in an update
float f(float x) { return x -= 1.0 / 3; } //~ warning: [double_literal]
//# doubles that are converted before the program runs
float f(float x, int i) { float y = 0.5; return x * (float)(2.0 * M_PI) + y; }
//# single-precision constants | -cl-single-precision-constant
_Static_assert(sizeof(M_PI) == 4 && sizeof(0.5) == 4 && sizeof(HUGE_VAL) == 8, "");
float4 f(float4 x) { return fmax(x * M_E, 0.5); }
