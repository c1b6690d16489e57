// What the reference calls where Oclgrind alone would report nothing, or the wrong thing.

// The only read of 128 bytes: its report says that the launch has an undefined value.
int undefined(void) { return (int)(*(global const volatile long16*)128).s0 & 0; }
int invalid(void) { return *(global const volatile int*)4 & 0; }

// Oclgrind checks whole allocations, and so misses inner arrays, lanes and the rows of images.
int inside(int at, int length) { return at >= 0 && at < length ? at : invalid(); }

// A far index would wrap around, or land in another of Oclgrind's allocations.
long nearby(long at) { return at > -0x100000 && at < 0x100000 ? at : 0x100000; }

int exact(long a) { return a == (int)a ? (int)a : undefined(); }
int dividend(int a) { return a != INT_MIN ? a : undefined(); }
int divisor(int a) { return a != 0 ? a : undefined() + 1; }
float convertible(float a) { return a > -2e9f && a < 2e9f ? a : undefined(); }
float number(float a) { return a == a ? a : undefined(); }

