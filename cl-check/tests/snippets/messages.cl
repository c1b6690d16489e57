//# habits from C
void f(float x, global float* o) {
    o[0] = fabsf(x); //~ error: write `fabs`
    o[1] = sqrtf(x); //~ error: write `sqrt`
    o[2] = abs(x); //~ error: `fabs`
    uint32_t n = 0; //~ error: `uint`
    cl_float4 v; //~ error: `float4`
    o[n] = v.x; /*!clang*/
}
//# habits from CUDA
__global__ void a(global float* o) {} //~ error: `kernel`
kernel void b(global int* o) {
    __shared__ float tile[16]; //~ error: `local`
    int i = threadIdx.x; //~ error: get_local_id(0)
    __syncthreads(); //~ error: barrier(CLK_LOCAL_MEM_FENCE)
    atomicAdd(o, i); //~ error: `atomic_add`
    float2 v = make_float2(1, 2); //~ error: (float2)(
    v.x = __expf(v.y); //~ error: `native_exp`
}
//# misspellings
#define TILE_SIZE 4
typedef struct { float mass; } Body;
struct Tagged { int x; };
void f(global Body* bodies, int count) {
    int i = get_globl_id(0); //~ error: `get_global_id`
    i = cuont; //~ error: `count`
    i = TILE_SZIE; //~ error: `TILE_SIZE`
    barrier(CLK_LOCAL_MEM_FENSE); //~ error: `CLK_LOCAL_MEM_FENCE`
    flaot x = 0; //~ error: `float`
    bodies[i].mas = 0; //~ error: `mass`
    bodies.mass = 0; //~ error: `->mass`
    bodies[i]->mass = 0; //~ error: `.mass`
    Tagged t; //~ error: `struct Tagged`
    below(); //~ error: defined later
}
void below(void) {}
//# overloads show the cast
void f(int n, uint u, float x, float4 v, int4 i) {
    x = log2(n); //~ error: ambiguous & `log2((float)n)`
    x = pow(x, 2.0); //~ error: `pow(x, 2.0f)`
    n = min(n, u); //~ error: ambiguous & `min(n, (int)u)`
    v = sqrt(i); //~ error: `sqrt(convert_float4(i))`
    x = clamp(x, 0); //~ error: takes 3 arguments
}
//# one mistake gives one error
typedef struct { flaot x; int y; } Point; //~ error: `float`
Missing make(int n); //~ error: unknown type
void f(Point p, global int* o) {
    o[0] = p.x + p.y + make(1).z;
    o[1] = absent; //~ error: undeclared
    o[2] = absent * absent[1]; /*!clang*/
    int a = 1 //~ error: expected `;`
    int b = a;
    o[3] = (a + ; //~ error: expected an expression
    o[4] = max(a, b; //~ error: expected `)`
    o[5] = a + b;
}
//# a misplaced keyword
kernel typedef struct { float x; } Body; //~ error: move `kernel`
void step_bodies(global Body* bodies) {}
//# an error inside a macro
#define SQUARE(x) ((x) * (y))
#define FOURTH(x) SQUARE(SQUARE(x))
int f(int a) { return FOURTH(a); } //~ error: `y` & macro `FOURTH` & macro `SQUARE`
//# pasted punctuation
void f(int x) {
    printf(“%d”, x); //~ error: curly quote & straight
    x = ‘a’; //~ error: curly quote
    x = x – 1; //~ error: dash
}
