//# where attributes stand
__attribute__((vec_type_hint(int))) void a(void) {} //~ error: only to kernels
__attribute__((intel_reqd_sub_group_size(8))) void b(void) {} //~ error: only to kernels
constant int c __attribute__((work_group_size_hint(8, 1, 1))) = 1; //~ error: only to kernels
struct __attribute__((reqd_work_group_size(8, 1, 1))) D { int x; }; //~ error: only to kernels
constant int e __attribute__((overloadable)) = 1; //~ error: only to functions
void f(_Alignas(8) int x) {} //~ error: variables and fields
void g(int n) {
    __attribute__((opencl_unroll_hint(2))) if (n) n++; //~ error: only to loops
    __attribute__((fallthrough)); //~ error: `case`
    float v __attribute__((ext_vector_type(4))); //~ error: typedef
    _Alignas(1) int loose; //~ error: at least 4
    _Alignas(0) int plain;
    _Noreturn int x; //~ error: only to functions
}
//# what attributes take
kernel __attribute__((vec_type_hint(flaot4))) void a(void) {} //~ error: `float4`
kernel __attribute__((vec_type_hint(bool))) void b(void) {} //~ error: not `bool`
kernel __attribute__((intel_reqd_sub_group_size(8, 8))) void c(void) {} //~ error: takes 1 argument
kernel __attribute__((reqd_work_group_size(8, 8))) void d(void) {} //~ error: takes 3 arguments
kernel __attribute__((work_group_size_hint(4294967296, 1, 1))) void e(void) {} //~ error: 32 bits
__attribute__((noinline(1))) void f(void) {} //~ error: takes 0 arguments
struct __attribute__((aligned(4, 8))) G { int x; }; //~ error: at most 1
typedef float4 H __attribute__((ext_vector_type(4))); //~ error: cannot be `float4`
typedef float* I __attribute__((ext_vector_type(4))); //~ error: must be numbers
//# images and samplers
typedef image2d_t Source;
kernel void a(read_only Source i, read_only read_only image2d_t j) {}
kernel void b(write_only Source i) {} //~ error: `read_only` already
kernel void c(read_only write_only image2d_t i) {} //~ error: one access qualifier
constant sampler_t wide = 16L; //~ error: `long`
constant sampler_t first = 16;
kernel void d(sampler_t given) {
    const sampler_t copy = given;
    const sampler_t second = first;
    constant sampler_t third = first; //~ error: not another sampler
    sampler_t cast = (sampler_t)16; //~ error: cannot cast
    sampler_t braced = {16}; //~ error: without braces
}
//# declarations that disagree
void late(void);
static void late(void) {} //~ error: `static` here
typedef int T;
typedef volatile int T; //~ error: redefinition
struct Twice { int a; struct { int a; }; }; //~ error: redefinition
constant int quotient = 1 / 0; //~ error: compile-time constant
struct Half { half h; };
kernel void by_value(struct Half h) {} //~ error: cl_khr_fp16
void parameter(inline int a) {} //~ error: `inline`
void f(int n, float4 v, global void* p) {
    static void inner(void); //~ error: inside another function
    extern constant int e = 1; //~ error: `extern`
    signed unsigned both; //~ error: both
    int a[const 2]; //~ error: only in a parameter
    for (typedef int U;;); //~ error: only variables
    v.xx.x = 0; //~ error: twice
    n = sizeof(*p); //~ error: void`
    n = _Generic(n, int: 1, int: 2); //~ error: already
    _Static_assert(1, 2); //~ error: one string
    struct Open { int n; int rest[]; } open = {1, {2}}; //~ error: without a length
    _Pragma("OPENCL FP_CONTRACT OFF") n++; //~ error: start of a block
    goto inside; //~ error: statement expression
    ({ inside: n++; goto next; next: n++; });
}
//# atomics and pointers to pointers | -cl-std=CL2.0
extern global int moved;
constant int moved = 1; //~ error: redefinition
kernel void a(int* global* p) {} //~ error: address space
kernel void b(global int* global* p) {
    atomic_int counter = 0; //~ error: atomic_init
}
//# unrolling
void f(int n) {
    const int four = 4;
    _Pragma("unroll (four * 2)") for (;;);
    _Pragma("unroll (2) times") for (;;);
    _Pragma("unroll n") for (;;); //~ error: `n` is not one
    _Pragma("unroll ROUNDS") for (;;); //~ error: `ROUNDS`
    _Pragma("unroll -") for (;;); //~ error: positive
    _Pragma("unroll -1") for (;;); //~ error: positive
    _Pragma("unroll 4") _Pragma("nounroll") for (;;); //~ error: follows another
}
//# what only looks wrong
enum E { A };
enum F { B };
int f(int n) { return _Generic(n, enum E: 1, enum F: 2, default: 3); }
float4 g(image2d_t image) { return read_imagef(image, (uchar)16, (int2)(0)); }
