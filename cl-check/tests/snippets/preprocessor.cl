//# expansion
#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define STR(x) #x
#define ID(x) x
#define EMPTY
#define TWO 2
#define APPLY(f, x) f(x)
enum { SELF = 1, PING = 5 };
#define SELF (SELF + 1)
#define PING PONG
#define PONG PING
_Static_assert(CAT(1, 2) == 12 && XCAT(TWO, TWO) == 22 && CAT(, 3) == 3 && CAT(4, ) == 4, "");
constant int painted = ID(ID)(3 EMPTY); //~ error: undeclared & `ID`
_Static_assert(SELF == 2 && ID(SELF) == 2 && PING == 5 && APPLY(ID, TWO) == 2, "");
_Static_assert(sizeof(STR(a  +   b)) == 6 && sizeof(STR("\n")) == 5 && sizeof(STR()) == 1, "");
_Static_assert(__LINE__ == 16 && __COUNTER__ == 0 && __COUNTER__ == 1, "");
_Static_assert(sizeof(__DATE__) == 12 && sizeof(__TIME__) == 9 && sizeof(__FILE__) > 1, "");
constant int wrong = CAT(1); //~ error: takes 2 arguments & defined here
constant int pasted = CAT(+, -) 1; //~ error: `+-` & not one token
#pragma push_macro("TWO")
#undef TWO
#pragma pop_macro("TWO")
_Static_assert(TWO == 2, "");
//# variadic macros | -cl-std=CL3.0
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define PRINT(format, ...) printf(format, ##__VA_ARGS__)
#define NAMED(rest...) COUNT(rest)
_Static_assert(COUNT(a) == 1 && COUNT(a, (b, c)) == 2 && NAMED(x, y) == 2, "");
void f(void) { PRINT("a"); PRINT("%d", 1); }
//# conditions | -DON -D LEVEL=3
#if !defined ON || defined(OFF) || LEVEL != 3 || UNKNOWN || -1 < 0u || 'a' != 97 || (0 && 1 / 0)
#error wrong
#elif __OPENCL_C_VERSION__ == CL_VERSION_1_2 && INT_MAX == 0x7fffffff && defined(FLT_MAX) && (1 ? 2 : 3) == 2
#define TAKEN
#else
it's not code "
#nonsense
#endif
#if !defined(TAKEN) || __has_include("absent.h")
#error wrong
#endif
#if defined(__has_attribute) && __has_attribute(no_such_thing) || __has_builtin(__no_such_thing) || __has_feature(x)
#error wrong
#endif
#
#error stop here //~ error: stop here
//# bad directives
#defne A 1 //~ error: did you mean `#define`
#define 1 2 //~ error: name of a macro
#define F(a, a) a //~ error: twice
#define G(a) #b //~ error: parameters
#define H(a) ## a //~ error: each side
#endif //~ error: without `#if`
//# an open group
#ifdef X //~ error: no `#endif`
//# sizeof in a condition
#if sizeof(int) == 4 //~ error: sizeof
#endif
//# a C header
#include <no/math.h> //~ error: cannot find & -I
//# an open comment
/* text //~ error: never closed
//# pragmas
#define UNROLL _Pragma("unroll 4")
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#pragma clang diagnostic ignored "-Wunused"
#pragma vendor kernel depth=1 width=2
kernel void k(global int* o) {
    UNROLL for (int i = 0; i < 4; i++) o[i] = 0;
#pragma unroll
    while (o[0]) o[0]--;
#pragma unroll
    o[0] = 1; //~ error: expected a loop
}
//# a pragma that lost its newline
#pragma OPENCL EXTENSION cl_khr_fp64: enable kernel void k(global double* o) { o[0] = 1; } /*!clang*/ //~ error: swallowed
//# digraphs and continuations
kern\
el void k(global int* o) <% o<:0:> = 1; %>
