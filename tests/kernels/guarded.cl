// Constructs that the corpus lacks, for the guarded copy to reproduce.
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
typedef union { int4 whole; int parts[4]; } Both;
enum { BONUS = 100 };
constant int ranges[6] = {[1 ... 3] = 7, [5] = 9};

int total(const int* values, int count) {
    int sum = 0;
    for (const int* end = values + count; values != end; values++) sum += *values;
    return sum;
}

kernel void constructs(global const int* at, global int* out) {
    const int two = 2;
    int k = at[0];
    Both both = {.parts = {1, 2, 3, 4}};
    Packed packed = {2, 20};
    float whole;
    out[at[1]] = ranges[k] + both.parts[k] + packed.value;
    out[1] = total((int[]){k, 5, 6}, 3) + ({ int twice = 2 * k; twice + 1; });
    switch (k) {
    case 0 ... 1: out[2] = -1; break;
    case two: out[2] = BONUS;
    default: out[2] += "abc"[k];
    }
    out[3] = 10 * fract(k + 0.5f, &whole) + whole + (&out[3] - out) + k / at[1 + k];
}

int group_sum(local int* parts, int value) {
    parts[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = total((int[]){parts[0], parts[1], parts[2], parts[3]}, 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

// Correct only when `n` is a multiple of the group's size, 4.
kernel void uneven(global const int* x, int n, global int* out) {
    local int parts[4];
    int sum = 0;
    for (int i = get_local_id(0); i < n; i += 4) sum += group_sum(parts, x[i]);
    out[get_local_id(0)] = sum;
}
