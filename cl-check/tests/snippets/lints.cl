//# barriers
void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
void wait_if(int go) { if (go) barrier(CLK_LOCAL_MEM_FENCE); } //~ warning: [divergent_barrier]
kernel void divergent(global int* o, int n) {
    size_t i = get_global_id(0);
    if (i < n) barrier(CLK_LOCAL_MEM_FENCE); //~ warning: [divergent_barrier]
    if (o[i]) wait(); //~ warning: [divergent_barrier] & `wait`
    for (int j = i; j < n; j += 8) wait(); //~ warning: [divergent_barrier]
    wait_if(i < n);
    barrier(0); //~ warning: [barrier_without_fence]
    if (i >= n) return;
    wait(); //~ warning: [divergent_barrier]
}
kernel void uniform(global int* o, global const int* limits, int n) {
    if (get_group_id(0) >= n) return;
    if (limits[0] > 0) wait();
    for (int j = 0; j < n; j++) { if (get_local_id(0) < j) o[get_global_id(0)]++; wait(); }
    int i = get_global_id(0);
    i = n;
    if (i) wait();
    int size = get_local_size(0);
    if (size == 1 ? o[get_global_id(0)] : n) wait();
}
//# divergence that takes many rounds or levels to arrive
#define LOOP for (int r = 0; r < n; r++)
kernel void k(int n) {
    int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, i = 0, j = 0, k = 0, x = 0, y = 0, z = 0;
    LOOP { a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = i; i = j; j = k; k = get_local_id(0); }
    if (a) barrier(CLK_LOCAL_MEM_FENCE); //~ warning: [divergent_barrier]
    LOOP LOOP LOOP LOOP LOOP LOOP LOOP { int t = 0; LOOP { x = t; t = y; y = get_local_id(0); } }
    if (x) barrier(CLK_LOCAL_MEM_FENCE); //~ warning: [divergent_barrier]
    LOOP LOOP LOOP LOOP LOOP LOOP LOOP { barrier(CLK_LOCAL_MEM_FENCE); if (x) break; } //~ warning: [divergent_barrier]
    LOOP LOOP LOOP LOOP LOOP LOOP LOOP { barrier(CLK_LOCAL_MEM_FENCE); if (z++) break; }
    switch (n) { case 0: a = 0; break; case 1: break; case 2: if (a) barrier(CLK_LOCAL_MEM_FENCE); } //~ warning: [divergent_barrier]
}
//# values
int sign_of(int x) { if (x > 0) return 1; } //~ warning: [missing_return]
int both(int x) { if (x > 0) return 1; else return 0; }
int forever(int x) { for (;;) if (x++) return x; }
void f(global float* o, const global int* c, uint u, int n) {
    float sum, late, carried, given, a[4] = {0};
    sum += o[0]; //~ warning: [uninitialized]
    if (n) late = 1; else late = 2;
    for (int i = 0; i < n; i++) { if (i) o[i] = carried; carried = i; }
    sincos(late, &given);
    o[0] = a[4]; //~ warning: [index_out_of_range]
    o[1] = a[3] + (&a[4] - a) + given + (sizeof(a) > 16 ? a[4] : 0);
    if (0) o[1] = a[5];
    *(global float4*)(o + 1) = 0; //~ warning: [misaligned_cast] & vload4
    *(global float4*)(o + 4 * n) = *(global float4*)(o + n);
    global int* p = o; //~ warning: [incompatible_pointer]
    global int* q = c; //~ warning: [discarded_const]
    const global void* r = (global int*)o;
    if (u < 0) return; //~ warning: [impossible_comparison]
    for (uint i = u; i >= 0; i--) o[i] = 0; //~ warning: [impossible_comparison]
    if (n < 0) return;
    float2 v = (o[0], o[1]); //~ warning: [vector_comma]
    v = (float2)(o[0], o[1]);
    if (n = 1) return; //~ warning: [assignment_as_condition]
    if ((n = c[0])) return;
    n /= 0; //~ warning: [division_by_zero]
    o[0] /= 0;
    printf("%d", o[0]); //~ warning: [printf_format] & `%f`
    printf("%d %d", n); //~ warning: [printf_format] & 2 values
    printf("%5.2f%% %v2hlf %s %lu\n", o[0], v, "text", (ulong)u);
    int b[2] = {1, 2, 3}; //~ warning: [excess_initializers]
    o[0] = v[0]; //~ warning: [vector_subscript]
    o[0] = o[1] * 0.5; //~ warning: [double_literal] & `0.5f`
}
//# double on purpose
kernel void k(global float* o, double d) { o[0] = o[1] * 0.5 + d; }
//# portability
#define LOG(...) printf(__VA_ARGS__) //~ warning: [variadic_macro]
#define N 1
#define N 1
#define N 2 //~ warning: [macro_redefined]
#warning look //~ warning: [directive]
#ifdef N extra //~ warning: [directive]
#endif
float mix(float a) { return a; } //~ warning: [shadowed_builtin]
__attribute__((overloadable)) float dot(float8 a, float8 b) { return dot(a.lo, b.lo) + dot(a.hi, b.hi); } /*!clang*/
inline int one(void) { return 1; } //~ warning: [inline_without_static]
static inline int two(void) { return 2; }
int vendor(void);
int unused(void);
int count(int n) { return n ? 1 + count(n - 1) : 0; } //~ warning: [recursion]
kernel void a(global bool* flags) {} //~ warning: [bool_buffer]
kernel void b(global uchar* flags) { flags[0] = one() + two() + vendor(); } //~ warning: [undefined_function]
