//# declarations
typedef struct Node { struct Node* next; union { int i; float f; }; char name[3]; } Node;
typedef enum { RED, GREEN = 5, BLUE, } Colour;
typedef float Matrix[2][2];
typedef float Four __attribute__((ext_vector_type(4)));
typedef void Nothing;
constant Matrix identity = {{1, 0}, {0, 1}};
constant int sparse[] = {[4] = 1, 2, [0] = 3};
constant int ranged[] = {[1 ... 3] = 7, 8};
constant char text[] = "ab" "cd";
constant char* constant names[] = {"a", "b"};
constant int* constant second = &sparse[1];
constant int* constant third = sparse + 2;
constant int* constant fourth = &third[1];
constant char letter = "abc"[1];
constant float4 axes[] = {(float4)(1, 0, 0, 0), (float4)(0.5f), {1, 2, 3, 4}};
constant float derived = M_PI_F / 2 + FLT_EPSILON;
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant float4 filled[] = {0, 1.0f};
_Static_assert(sizeof(filled) == 32, "");
enum Ahead;
extern constant int later;
constant int later = BLUE;
_Static_assert(sizeof(sparse) == 24 && sizeof(ranged) == 20 && sizeof(text) == 5 && BLUE == 6, "");
int none(Nothing);
int empty();
static inline int (parenthesised)(int (*rows)[4], int sized[static 2], const int) { return (*rows)[1] + sized[0]; }
__attribute__((overloadable)) int twice(int x) { return 2 * x; }
__attribute__((overloadable)) float twice(float x) { return 2 * x; }
__extension__ typedef unsigned long int Wide;
kernel __attribute__((reqd_work_group_size(8, 1, 1), vec_type_hint(float4))) void k(global float* restrict o, Colour c) {
    Node n = {.i = 1, .name = "ab"}, m = (Node){0};
    __typeof__(n.f) f = twice(1.0f) + twice(m.i);
    int Node = 1;
    Four v = (Four)(f);
    o[0] = v.w + Node + c + sizeof(int[]){1, 2};
}
//# layout
struct Padded { char c; float3 v; short s; };
struct __attribute__((packed)) Packed { char c; int i; };
struct Aligned { char c; int i __attribute__((aligned(32))); };
union Either { char c[5]; int i; };
struct Open { int n; float rest[]; };
#pragma pack(push, 2)
struct Limited { char c; long l; };
#pragma pack(pop)
_Static_assert(sizeof(struct Padded) == 48 && sizeof(struct Packed) == 5 && sizeof(struct Aligned) == 64, "");
_Static_assert(sizeof(union Either) == 8 && sizeof(struct Open) == 4 && sizeof(struct Limited) == 10, "");
_Static_assert(_Alignof(double16) == 128 && vec_step(char3) == 4 && sizeof(size_t) == 8, "");
_Static_assert(__builtin_offsetof(struct Padded, s) == 32 && __builtin_offsetof(union Either, c[3]) == 3, "");
enum { OFFSET = (size_t)&((struct Padded*)0)->v };
struct Checked { int i; _Static_assert(OFFSET == 16, ""); };
_Static_assert(sizeof(int) == 8, "why"); //~ error: assertion failed & why
//# literals
_Static_assert(010 == 8 && 0x10 == 16 && 0b11 == 3 && '\x41' == 65 && '\101' == 'A' && '\xff' == -1, "");
_Static_assert(sizeof(2147483648) == 8 && sizeof(0x80000000) == 4 && sizeof(1ul) == 8 && sizeof(1.) == 8, "");
_Static_assert((1 << 33) == 2 && -7 / 2 == -3 && -7 % 2 == -1 && (uchar)300 == 44 && (int)0x1.8p1f == 3, "");
constant float a = 1f; //~ error: `1.0f`
constant int b = 09; //~ error: octal
constant int c = 1x; //~ error: suffix
constant ulong d = 99999999999999999999; /*!clang*/ //~ error: 64 bits
constant float e = 1.0h; //~ error: cl_khr_fp16
//# statements
int f(int x, global int* o) {
    switch (x) { case 0: case 1 ... 3: x++; __attribute__((fallthrough)); default: break; }
    __attribute__((opencl_unroll_hint(2))) for (int i = 0, j = 1; i < j; i++, j--) continue;
    do x--; while (x > 0);
    if (__builtin_expect(x, 0)) goto end;
    x = ({ int t = x; t * t; }) + _Generic(x, int: 1, default: 2);
    __asm__ volatile("nop");
    1[o] = (max)(x, 1);
end: __attribute__((unused));
    return x;
}
void g(int x) {
    break; //~ error: outside any loop
    case 1: x = 0; //~ error: outside any `switch`
    switch (x) { case 1: case 1: break; } //~ error: twice
    switch (x) { case 1 ... 4: case 3: break; } //~ error: twice
    switch (1.0f) { default: break; } //~ error: integer
    switch (x) { case x: break; } //~ error: constant
    goto nowhere; //~ error: no label
    return 1; //~ error: `void`
}
//# vectors
void f(float4 v, int4 i, float8 w, float3 t, float s) {
    v = (float4)(v.xy, s, 1) + w.hi * w.s7531 - (float4)(t, 0).wzyx + 2;
    v.xz = v.odd; v.lo.x = t.hi.x; i = v < 1.0f; i = !i && i; v = i ? v : 0.0f; i <<= 2;
    struct { float4 a; int b; } zeroed = {0};
    float4 sums[4] = {0};
    v = i; //~ error: convert_float4(i)
    v = (float4)i; //~ error: convert_float4(i)
    v = (float4)(1, 2, 3); //~ error: 4 components & given 3
    v = v * 0.5; //~ error: `0.5f`
    v.xx = v.yz; //~ error: twice
    s = t.w; //~ error: only 3 components
    s = v.xq; //~ error: no component
    float* p = &v.x; //~ error: no address
    if (i) s = 0; //~ error: any(
    v = float4(1, 2, 3, 4); //~ error: (float4)(
    i = as_int4(t.xy); //~ error: 16 bytes
}
//# what OpenCL C 1.2 forbids
int counter; //~ error: `constant`
constant int unset; //~ error: initialised
struct Bits { int a : 3; }; //~ error: bit-fields
int sum(int n, ...); //~ error: variable number
void (*pointer)(void); //~ error: function pointers
kernel int result(void) { return 0; } //~ error: `void`
kernel void a(int* p) {} //~ error: global int* p
kernel void b(global int* global* p) {} //~ error: pointer to a pointer
kernel void c(size_t n) {} //~ error: `uint` or `ulong`
kernel void d(bool n) {} //~ error: `uchar`
kernel void e(read_write image2d_t i) {} //~ error: 2.0
void helper(void) { local int x; } //~ error: in a kernel
kernel void k(global int* g, constant int* c, const int n, global half* h, read_only image2d_t image) {
    int* p = g; //~ error: address space & global int*
    local int* l = (local int*)g; //~ error: address space
    int a[n]; //~ error: variable length
    static int s; //~ error: `static`
    register int r; //~ error: `register`
    local int shared = 0; //~ error: initialiser
    c[0] = 1; //~ error: read-only
    n = 1; //~ error: `const`
    float x = h[0]; //~ error: vload_half
    write_imagef(image, (int2)(0), (float4)(0)); //~ error: read_only
    work_group_barrier(CLK_LOCAL_MEM_FENCE); //~ error: CL2.0
    int pipe = 0;
}
//# recursion
int odd(int n);
int even(int n) { return n == 0 || odd(n - 1); }
int odd(int n) { return n != 0 && even(n - 1); } /*!clang*/ //~ error: `even` calls `odd` calls `even`
kernel void k(global int* o) { o[0] = even(3); }
//# half
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half* h, half4 v) { h[0] = sqrt(h[1]) * 2.0h + v.x + M_PI_H; }
//# OpenCL C 2.0 | -cl-std=CL2.0
global int total = 0;
atomic_int hits = ATOMIC_VAR_INIT(0);
int read(const int* p) { return *p; }
kernel void k(global int* g, local int* l, constant int* c, read_write image2d_t image, global atomic_uint* a) {
    static int calls;
    int x = read(g) + read(l) + read(&calls);
    int* any = g;
    g = to_global(any);
    x += work_group_reduce_add(x) + sub_group_scan_inclusive_max(x) + ctz(x) + get_local_linear_id();
    atomic_fetch_add_explicit(a, 1, memory_order_relaxed, memory_scope_device);
    atomic_compare_exchange_strong(&hits, &x, 2);
    write_imagef(image, (int2)(0), read_imagef(image, (int2)(0)));
    read(c); //~ error: address space
    g = any; //~ error: to_global
    x = hits; //~ error: atomic_load
    hits++; //~ error: atomic
}
//# pipes and blocks are refused by name | -cl-std=CL2.0
kernel void a(read_only pipe int p) {} /*!clang*/ //~ error: pipes are not supported
kernel void b(void) { int (^one)(void) = ^{ return 1; }; } /*!clang*/ //~ error: blocks are not supported
kernel void c(void) { queue_t q; } /*!clang*/ //~ error: not supported
//# OpenCL C 3.0 | -cl-std=CL3.0
#if __OPENCL_C_VERSION__ != 300 || !defined(__opencl_c_generic_address_space) || !defined(__opencl_c_fp64)
#error wrong
#endif
kernel void k(global float4* o, global atomic_int* a, write_only image3d_t volume) {
    write_imagef(volume, (int4)(0), o[0].bgra);
    atomic_store_explicit(a, 1, memory_order_release, memory_scope_all_devices);
}
