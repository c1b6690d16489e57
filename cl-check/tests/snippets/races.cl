//# trees
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void textbook(global const float* x, global float* sums, local float* t) {
    size_t l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    SYNC;
    for (size_t s = get_local_size(0) / 2; s > 0; s >>= 1)
        if (l < s) t[l] += t[l + s]; //~ warning: [missing_barrier] & work-item 0 reads `t[
    if (l == 0) sums[get_group_id(0)] = t[0];
}
kernel void textbook_fixed(global const float* x, global float* sums, local float* t) {
    size_t l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    for (size_t s = get_local_size(0) / 2; s > 0; s >>= 1) {
        SYNC;
        if (l < s) t[l] += t[l + s];
    }
    if (l == 0) sums[get_group_id(0)] = t[0];
}
kernel void interleaved(global float* x, local float* t, int n) {
    int l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    SYNC;
    for (int s = 1; s < n; s *= 2)
        if (l % (2 * s) == 0) t[l] += t[l + s]; //~ warning: [missing_barrier]
}
kernel void counted_by_an_argument(global float* x, local float* t, int n) {
    int l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    SYNC;
    for (int s = n / 2; s > 0; s /= 2)
        if (l < s) t[l] = fmax(t[l], t[l + s]); //~ warning: [missing_barrier] & with `n` =
}
kernel void unrolled(global int* x) {
    local int t[64];
    int l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    SYNC;
    if (l < 32) t[l] += t[l + 32];
    SYNC;
    if (l < 16) t[l] += t[l + 16];
    if (l < 8) t[l] += t[l + 8]; //~ warning: [missing_barrier] & `t[8]` & work-item 8 writes
    SYNC;
    if (l < 4) t[l] += t[l + 4];
}
kernel void scan_in_place(global int* x, local int* t) {
    int l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    for (int d = 1; d < get_local_size(0); d <<= 1) {
        SYNC;
        if (l >= d) t[l] += t[l - d]; //~ warning: [missing_barrier]
    }
}
kernel void scan_in_two_halves(global int* x, local int* t) {
    int l = get_local_id(0), n = get_local_size(0), from = 0;
    t[l] = x[get_global_id(0)];
    for (int d = 1; d < n; d <<= 1) {
        SYNC;
        t[(1 - from) * n + l] = t[from * n + l] + (l >= d ? t[from * n + l - d] : 0);
        from = 1 - from;
    }
    x[get_global_id(0)] = t[from * n + l];
}
kernel void up_and_down(global int* x, local int* t, int n) {
    int l = get_local_id(0), gap = 1;
    t[2 * l] = x[2 * l];
    t[2 * l + 1] = x[2 * l + 1];
    for (int d = n >> 1; d > 0; d >>= 1, gap *= 2) {
        SYNC;
        if (l < d) t[gap * (2 * l + 2) - 1] += t[gap * (2 * l + 1) - 1];
    }
    for (int d = 1; d < n; d *= 2) {
        gap >>= 1;
        SYNC;
        if (l < d) t[gap * (2 * l + 2) - 1] += t[gap * (2 * l + 1) - 1];
    }
}
kernel void result_read_by_all(global float* x, local float* t) {
    int l = get_local_id(0);
    t[l] = x[get_global_id(0)];
    for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {
        SYNC;
        if (l < s) t[l] += t[l + s];
    }
    x[get_global_id(0)] /= t[0]; //~ warning: [missing_barrier]
}
//# tiles
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define IDS int x = get_local_id(0), y = get_local_id(1), gx = get_global_id(0), gy = get_global_id(1)
kernel void product(global const float* a, global const float* b, global float* c, int n) {
    local float p[16][16], q[16][16];
    IDS;
    float sum = 0;
    for (int at = 0; at < n; at += 16) {
        p[y][x] = a[gy * n + at + x]; //~ warning: [missing_barrier] & overwrites
        q[y][x] = b[(at + y) * n + gx];
        SYNC;
        for (int k = 0; k < 16; k++) sum += p[y][k] * q[k][x];
    }
    c[gy * n + gx] = sum;
}
kernel void product_fixed(global const float* a, global const float* b, global float* c, int n) {
    local float p[16][16], q[16][16];
    IDS;
    float sum = 0;
    for (int at = 0; at < n; at += 16) {
        p[y][x] = a[gy * n + at + x];
        q[y][x] = b[(at + y) * n + gx];
        SYNC;
        for (int k = 0; k < 16; k++) sum += p[y][k] * q[k][x];
        SYNC;
    }
    c[gy * n + gx] = sum;
}
kernel void transposed(global const float* a, global float* b, int n) {
    local float t[16][17];
    IDS;
    t[y][x] = a[gy * n + gx];
    b[gy * n + gx] = t[x][y]; //~ warning: [missing_barrier]
}
kernel void with_a_halo(global const float* a, global float* b, local float* t, int n) {
    IDS;
    int side = get_local_size(0) + 2, items = get_local_size(0) * get_local_size(1);
    for (int i = y * get_local_size(0) + x; i < side * (get_local_size(1) + 2); i += items)
        t[i] = a[i / side * n + i % side];
    b[gy * n + gx] = t[(y + 1) * side + x + 1]; //~ warning: [missing_barrier]
}
kernel void with_a_radius(global const float* a, global float* b, local float* t, int r) {
    int l = get_local_id(0);
    t[r + l] = a[get_global_id(0)];
    float sum = 0;
    for (int k = -r; k <= r; k++) sum += t[r + l + k]; //~ warning: [missing_barrier] & `r` = 2
    b[get_global_id(0)] = sum;
}
kernel void narrow_rows(global const float* a, global float* b, local float* t, int n) {
    IDS;
    t[y * 8 + x] = a[gy * n + gx];
    t[y * 8 + x] *= 2;
    SYNC;
    b[gy * n + gx] = t[x * 8 + y];
}
kernel void two_rows(global float* a, local float* t) {
    IDS;
    t[y * 24 + x] = a[gy * 24 + gx];
    t[48 + y * 24 + x] = t[y * 24 + x] * 2;
}
kernel void two_tiles_in_one_array(global float* a) {
    local float t[1280];
    IDS;
    t[y * 64 + x] = a[gy * 64 + gx];
    t[1024 + x * 16 + y] = t[y * 64 + x] * 2;
}
kernel void two_planes(global float* a) {
    local float t[64];
    int l = get_local_id(0);
    t[l] = a[get_global_id(0)];
    t[l + 32] = t[l] * 2;
    SYNC;
    a[get_global_id(0)] = t[63 - l];
}
kernel void after_the_last_round(global int* a, local int* t, int n) {
    int l = get_local_id(0);
    for (int i = 0; i < n; i++) {
        SYNC;
        t[l] = a[get_global_id(0)] + i;
    }
    a[get_global_id(0)] = t[l + 1]; //~ warning: [missing_barrier]
}
//# single elements
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void broadcast(global int* a) {
    local int first;
    if (get_local_id(0) == 0) first = a[get_global_id(0)];
    a[get_global_id(0)] -= first; //~ warning: [missing_barrier] & `first`
}
kernel void from_the_last(global int* a) {
    local int last;
    if (get_local_id(0) == get_local_size(0) - 1) last = a[get_global_id(0)];
    a[get_global_id(0)] -= last; //~ warning: [missing_barrier]
}
kernel void by_number(global int* a, local int* t) {
    t[get_local_id(0)] = a[get_global_id(0)];
    a[get_global_id(0)] = t[11]; //~ warning: [missing_barrier] & work-item 11 writes
}
kernel void two_named(global int* a, local int* t) {
    if (get_local_id(0) == 5) t[0] = 1;
    if (get_local_id(0) == 6) t[0] = 2; //~ warning: [missing_barrier] & work-item 6 & work-item 5
}
kernel void one_does_all(global int* a, local int* t) {
    if (get_local_id(0) == 0) for (int i = 0; i < 8; i++) t[i] = a[i];
    if (get_local_id(0) == 0) a[8 + get_group_id(0)] = t[3];
}
kernel void one_adds_up(global int* a, global int* sums, local int* t) {
    t[get_local_id(0)] = a[get_global_id(0)];
    if (get_local_id(0) != 0) return;
    int sum = 0;
    for (int i = 0; i < get_local_size(0); i++) sum += t[i]; //~ warning: [missing_barrier]
    sums[get_group_id(0)] = sum;
}
kernel void all_write_the_same(global int* a, global int* found, int wanted) {
    local int copy;
    copy = wanted;
    if (a[get_global_id(0)] == copy) *found = 1;
}
//# parts of an element
typedef struct { int a; char b, c; } Parts;
kernel void apart(global Parts* p, global uchar* bytes, global float* f) {
    size_t i = get_global_id(0);
    p[i].b = p[i + 1].c + p[i + 1].a;
    bytes[i] = i;
    vstore4(vload4(i, f) * 2, i, f);
}
kernel void one_field(global Parts* p) {
    size_t i = get_global_id(0);
    p[i].b = p[i + 1].b; //~ warning: [data_race]
}
kernel void overlapping_vectors(global float* f, global const float4* v) {
    size_t i = get_global_id(0);
    vstore4(v[i], 0, f + i); //~ warning: [data_race]
}
kernel void through_a_cast(global int* o, local int* t) {
    size_t l = get_local_id(0);
    ((local uchar*)t)[l] = l;
    o[get_global_id(0)] = t[l]; //~ warning: [missing_barrier]
}
//# helpers
typedef struct { local int* cells; int at; } Cursor;
void put(local int* t, int at, int value) { t[at] = value; }
int next(const Cursor* c) { return c->cells[c->at + 1]; }
void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
kernel void without(global int* o, local int* t) {
    Cursor c = {t, get_local_id(0)};
    put(t, c.at, o[get_global_id(0)]);
    o[get_global_id(0)] = next(&c); //~ warning: [missing_barrier] & the later access is here
}
kernel void with(global int* o, local int* t) {
    Cursor c = {t, get_local_id(0)};
    put(t, c.at, o[get_global_id(0)]);
    sync();
    o[get_global_id(0)] = next(&c);
}
int of_first(local int* t, int value) {
    if (get_local_id(0) == 0) *t = value;
    sync();
    return *t;
}
kernel void scratch_used_twice(global int* o, local int* t) {
    int a = of_first(t, o[get_global_id(0)]);
    o[get_global_id(0)] = of_first(t, a + 1); //~ warning: [missing_barrier] & overwrites
}
//# fences
kernel void only_global(global int* o, local int* t) {
    t[get_local_id(0)] = o[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE); //~ warning: [missing_barrier] & `CLK_LOCAL_MEM_FENCE`
    o[get_global_id(0)] = t[get_local_id(0) ^ 1];
}
kernel void only_local(global int* o, global int* p) {
    o[get_global_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE); //~ warning: [missing_barrier] & `CLK_GLOBAL_MEM_FENCE`
    p[get_global_id(0)] = o[get_global_id(0) ^ 1];
}
kernel void both(global int* o, global int* p, local int* t) {
    o[get_global_id(0)] = t[get_local_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    p[get_global_id(0)] = o[get_global_id(0) ^ 1] + t[get_local_id(0) ^ 1];
}
kernel void a_fence_is_no_barrier(global int* o, local int* t) {
    t[get_local_id(0)] = o[get_global_id(0)];
    mem_fence(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0)] = t[get_local_id(0) ^ 1]; //~ warning: [missing_barrier]
}
//# global memory
kernel void stencil(global float* v, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    v[y * w + x] = v[(y - 1) * w + x] + v[(y + 1) * w + x]; //~ warning: [data_race]
}
kernel void red_and_black(global float* v, int w, int h, int colour) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1 || (x + y) % 2 != colour) return;
    v[y * w + x] = v[(y - 1) * w + x] + v[y * w + x + 1];
}
kernel void transposed(global float* m, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    m[y * n + x] = m[x * n + y]; //~ warning: [data_race]
}
kernel void swapped(global float* m, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= y) return;
    float kept = m[y * n + x];
    m[y * n + x] = m[x * n + y];
    m[x * n + y] = kept;
}
kernel void reversed(global int* v, int n) {
    int i = get_global_id(0);
    if (i < n) v[i] = v[n - 1 - i]; //~ warning: [data_race]
}
kernel void reversed_by_halves(global int* v, int n) {
    int i = get_global_id(0), kept = v[i];
    v[i] = v[n - 1 - i];
    v[n - 1 - i] = kept;
}
kernel void row_sums(global const float* m, global float* sums, int w) {
    sums[get_global_id(1)] += m[get_global_id(1) * w + get_global_id(0)]; //~ warning: [data_race]
}
kernel void halved_index(global const int* a, global int* b) {
    b[get_global_id(0) / 2] = a[get_global_id(0)]; //~ warning: [data_race]
}
kernel void grid_stride(global float* v, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) v[i] *= 2;
}
kernel void stride_of_one(global float* v, int n) {
    for (int i = get_global_id(0); i < n; i++) v[i] *= 2; //~ warning: [data_race]
}
kernel void chunks(global float* v, int chunk) {
    int first = get_global_id(0) * chunk;
    for (int i = first + 1; i < first + chunk; i++) v[i] += v[i - 1];
}
kernel void rows_of_a_sparse_matrix(global const int* starts, global float* v) {
    int row = get_global_id(0);
    for (int i = starts[row]; i < starts[row + 1]; i++) v[i] *= 2;
}
kernel void one_step_of_a_tree(global float* v, int gap) {
    v[get_global_id(0)] += v[get_global_id(0) + gap];
}
kernel void elimination(global float* m, int n, int k) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > k && y > k) m[y * n + x] -= m[y * n + k] * m[k * n + x];
}
kernel void greatest(global const int* v, global int* best) {
    int mine = v[get_global_id(0)];
    if (mine > *best) *best = mine; //~ warning: [data_race] & atomic
}
kernel void appended(global const int* v, global int* kept, global int* count) {
    int mine = v[get_global_id(0)];
    if (mine > 0) kept[(*count)++] = mine; //~ warning: [data_race]
}
//# between groups
kernel void barrier_for_all(global int* a, global int* b) {
    size_t i = get_global_id(0);
    a[i] = b[i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[i] = a[i + 1]; //~ warning: [data_race] & of group 1 & only the work-items of one group
}
kernel void tree_over_all(global float* v, int n) {
    int i = get_global_id(0);
    for (int s = n / 2; s > 0; s /= 2) {
        if (i < s) v[i] += v[i + s]; //~ warning: [data_race] & of group 1
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
kernel void meant_for_one_group(global int* a, global int* b) {
    size_t l = get_local_id(0);
    a[l] = b[l];
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[l] = a[l + 1];
}
kernel void one_total(global const int* v, global int* total) {
    if (get_local_id(0) == 0) *total += v[get_global_id(0)]; //~ warning: [data_race] & of group 1
}
kernel void group_left_out(global const int* a, global int* b) {
    int mine = a[get_group_id(0) * get_local_size(0) + get_local_id(0)];
    b[get_local_id(0)] = mine; //~ warning: [data_race] & several groups
}
kernel void last_step_in_one_group(global int* parts, global int* total) {
    size_t l = get_local_id(0), g = get_global_id(0);
    for (size_t s = get_local_size(0) / 2; s > 0; s /= 2) {
        if (l < s) parts[g] += parts[l + s];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    if (l == 0) *total = parts[g];
}
kernel void one_group_for_each_row(global const int* a, global int* b, local int* t, int w) {
    size_t x = get_global_id(0), y = get_global_id(1);
    t[x] = a[y * w + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    b[y * w + x] = t[x ^ 1];
}
kernel void last_group_finishes(global int* parts, global int* done, global int* total) {
    local int turn;
    if (get_local_id(0) == 0) {
        parts[get_group_id(0)] = get_group_id(0);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        turn = atomic_inc(done);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (turn == get_num_groups(0) - 1 && get_local_id(0) == 0) {
        *total = parts[0] + parts[1];
        *done = 0;
    }
}
//# atomics and data
kernel void histogram(global const uchar* v, global int* bins) {
    bins[v[get_global_id(0)]]++; //~ warning: [data_race] & with some data
}
kernel void scatter(global const int* to, global const int* v, global int* o) {
    o[to[get_global_id(0)]] = v[get_global_id(0)];
}
kernel void count_read_early(global const int* v, global int* o) {
    local int count;
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (v[get_global_id(0)]) atomic_inc(&count);
    if (get_local_id(0) == 0) o[get_group_id(0)] = count; //~ warning: [missing_barrier] & updates
}
kernel void count_reset_in_the_launch(global const int* v, global int* count) {
    if (get_global_id(0) == 0) *count = 0;
    atomic_add(count, v[get_global_id(0)]); //~ warning: [data_race]
}
kernel void peek(global const int* v, global int* best, global int* kept, global int* count) {
    int mine = v[get_global_id(0)];
    if (mine > *best) atomic_max(best, mine);
    kept[atomic_inc(count)] = mine;
}
kernel void float_sum(global const float* v, volatile global uint* sum) {
    uint old;
    do old = *sum;
    while (atomic_cmpxchg(sum, old, as_uint(as_float(old) + v[get_global_id(0)])) != old);
}
kernel void locked(global int* lock, global int* total) {
    while (atomic_xchg(lock, 1)) {}
    *total += get_global_id(0);
    atomic_xchg(lock, 0);
}
kernel void in_turns(global const int* v, global int* o) {
    local int sum;
    if (get_local_id(0) == 0) sum = 0;
    for (int turn = 0; turn < get_local_size(0); turn++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == turn) sum += v[get_global_id(0)];
    }
}
//# group functions | -cl-std=CL2.0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
void put(int* p, int value) { *p = value; }
kernel void generic_pointer(global int* o, local int* t) {
    put(t + get_local_id(0), o[get_global_id(0)]);
    o[get_global_id(0)] = t[get_local_id(0) + 1]; //~ warning: [missing_barrier]
}
kernel void neighbours(global int* o, local int* t) {
    t[get_local_id(0)] = o[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0)] = t[get_local_id(0) ^ 1];
}
__attribute__((reqd_work_group_size(64, 1, 1), intel_reqd_sub_group_size(16)))
kernel void other_sub_groups(global int* o, local int* t) {
    t[get_local_id(0)] = o[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    o[get_global_id(0)] = t[63 - get_local_id(0)]; //~ warning: [missing_barrier]
}
kernel void named_barrier(global int* o, local int* t) {
    t[get_local_id(0)] = o[get_global_id(0)];
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    o[get_global_id(0)] = t[get_local_id(0) + 1];
}
kernel void merged_without_atomics(global const uchar* v, global int* all) {
    local int bins[256];
    size_t l = get_local_id(0);
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(bins + v[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    all[l] += bins[l]; //~ warning: [data_race] & of group 1
}
kernel void bins_for_each(global const uchar* v, global int* o) {
    local int bins[16 * 64];
    size_t l = get_local_id(0);
    for (int bin = 0; bin < 16; bin++) bins[bin * 64 + l] = 0;
    bins[(v[get_global_id(0)] & 15) * 64 + l]++;
}
kernel void last_reads_the_count(global int* count, global int* o) {
    atomic_inc(count);
    if (get_global_id(0) == get_global_size(0) - 1) *o = *count; //~ warning: [data_race]
}
//# unknown arguments
#define SWAP(a, b) { int kept = a; a = b; b = kept; }
kernel void neighbours_sorted(global int* v, int n) {
    int i = get_global_id(0);
    if (i + 1 < n && v[i] > v[i + 1]) SWAP(v[i], v[i + 1]) //~ warning: [data_race]
}
kernel void odd_or_even_pairs(global int* v, int n, int phase) {
    int i = get_global_id(0);
    if ((i + phase) % 2 == 0 && i + 1 < n && v[i] > v[i + 1]) SWAP(v[i], v[i + 1])
}
kernel void butterfly(global int* v, int span) {
    int i = get_global_id(0), at = i / span * 2 * span + i % span;
    SWAP(v[at], v[at + span])
}
kernel void rotated(global int* v, int n) {
    int i = get_global_id(0);
    v[i] = v[(i - 1 + n) % n]; //~ warning: [data_race]
}
kernel void flat_rows(global int* v, int w) {
    int x = get_global_id(0) % w, y = get_global_id(0) / w;
    v[y * w + x] = v[y * w + x + 1]; //~ warning: [data_race]
}
kernel void one_too_many(global int* v) {
    for (int i = 0; i <= 16; i++) v[get_global_id(0) * 16 + i]++; //~ warning: [data_race]
}
kernel void modes_apart(global int* v, int mode) {
    size_t i = get_global_id(0);
    if (mode == 1) v[i] = 1;
    if (mode & 4) v[i + 1] = 2;
}
kernel void parities_apart(global int* v, int mode) {
    size_t i = get_global_id(0);
    if (mode & 1) v[i] = 1;
    if (mode % 2 == 0) v[i + 1] = 2;
}
kernel void flags_together(global int* v, int mode) {
    size_t i = get_global_id(0);
    if (mode & 1) v[i] = 1;
    if (mode & 4) v[i + 1] = 2; //~ warning: [data_race]
}
kernel void barrier_on_the_same_condition(global int* v, local int* t, int mode) {
    t[get_local_id(0)] = v[get_global_id(0)];
    if (mode > 1) barrier(CLK_LOCAL_MEM_FENCE);
    if (mode > 2) v[get_global_id(0)] = t[get_local_id(0) + 1];
}
//# lanes of one vector
kernel void two_lanes(global float4* p) {
    int i = get_global_id(0);
    if (i & 1) p[i / 2].x = 1;
    else p[i / 2].y = 1; //~ warning: [data_race] & whole vector
}
kernel void in_local_memory(global int* o) {
    local int4 t[16];
    int l = get_local_id(0);
    if (l % 4 == 0) t[l / 4].x = l;
    if (l % 4 == 1) t[l / 4].y = l; //~ warning: [data_race] & whole vector & `t[0]`
}
kernel void own_vector(global float4* p) {
    int i = get_global_id(0);
    p[i].x = p[i + 1].w;
    p[i].y = 2;
}
kernel void same_lanes_for_all(global float4* p, global int* o) {
    p[0].x = 1;
    p[0].y = 2;
    o[get_global_id(0)] = 0;
}
kernel void as_scalars(global float4* p) {
    ((global float*)p)[get_global_id(0)] = 1;
}
//# a barrier that is taken to wait for the whole launch
kernel void gathered(global int* v, global int* total, int n) {
    int id = get_global_id(0), sum = 0;
    v[id] *= 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id != 0) return;
    for (int i = 0; i < n; i++) sum += v[i]; //~ warning: [data_race] & of group 1
    *total = sum;
}
kernel void gathered_in_each_group(global int* v, global int* totals, int size) {
    int id = get_global_id(0), sum = 0;
    v[id] *= 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id % 64 != 0) return;
    for (int i = 0; i < size; i++) sum += v[id + i];
    totals[id / 64] = sum;
}
//# races that a pragma allows
void mark(global int* flags) {
#pragma cl_kernel allow_races(flags)
    flags[0] = get_global_id(0);
}
kernel void by_name(global int* last, global int* other) {
#pragma cl_kernel allow_races(last, t)
    local int t[64];
    int l = get_local_id(0);
    t[l] = l;
    last[0] = t[63 - l] + l;
    other[0] = l; //~ warning: [data_race]
}
kernel void all_of_them(global int* a, global int* b) {
    _Pragma("cl_kernel  allow_races")
    a[0] = b[0] = get_global_id(0);
}
kernel void in_a_helper(global int* seen) { mark(seen); }
kernel void elsewhere(global int* last) { last[0] = get_global_id(0); } //~ warning: [data_race]
//# races that a pragma allows in the whole program
#pragma cl_kernel allow_races(last);
kernel void k(global int* last) { last[0] = get_global_id(0); }
//# misspelt pragmas
#pragma cl_kernel allow_race(last) //~ warning: [directive] & malformed & allow_races
#pragma cl_kernal allow_races(last) //~ warning: [directive] & malformed
#pragma cl-kernel allow_races //~ warning: [directive] & malformed
#pragma allow_races //~ warning: [directive] & malformed
#pragma cl_kernel //~ warning: [directive] & malformed
#pragma cl_kernel allow_races() //~ warning: [directive] & malformed
#pragma cl_kernel allow_races(last //~ warning: [directive] & malformed
#pragma cl_kernel allow_races(lsat) //~ warning: [directive] & `lsat` & `last`
kernel void k(global int* last) { last[0] = get_global_id(0); } //~ warning: [data_race]
