//# async copies
#define START local float t[64], u[64]; size_t l = get_local_id(0), base = 64 * get_group_id(0)
kernel void used_early(global float* v) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0);
    float mine = t[l]; //~ warning: [missing_barrier] & reads `t` & `wait_group_events`
    wait_group_events(1, &e);
    v[base + l] = mine;
}
kernel void a_barrier_is_no_wait(global const float* v, global float* o) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    o[base + l] = t[l]; //~ warning: [missing_barrier]
    wait_group_events(1, &e);
}
kernel void source_changed(global float* v) {
    START;
    t[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(v + base, t, 64, 0);
    t[l] = 0; //~ warning: [missing_barrier] & writes `t`
    wait_group_events(1, &e);
}
kernel void source_not_ready(global float* v) {
    START;
    t[l] = l;
    event_t e = async_work_group_copy(v + base, t, 64, 0); //~ warning: [missing_barrier] & before the copy
    wait_group_events(1, &e);
}
kernel void one_of_two(global const float* v) {
    START;
    event_t e[2];
    e[0] = async_work_group_copy(t, v + base, 64, 0);
    e[1] = async_work_group_copy(u, v + base, 64, 0); //~ warning: [missing_barrier] & without waiting
    wait_group_events(1, e);
}
kernel void one_event_for_two(global const float* v, global float* o) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0);
    async_work_group_strided_copy(u, v + base, 64, 2, e);
    wait_group_events(1, &e);
    o[base + l] = t[63 - l] + u[l];
}
kernel void event_lost(global const float* v) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0); //~ warning: [missing_barrier] & without waiting
    e = async_work_group_copy(u, v + base, 64, 0);
    wait_group_events(1, &e);
}
kernel void waited_twice(global const float* v) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0);
    wait_group_events(1, &e);
    wait_group_events(1, &e); //~ warning: [missing_barrier] & released
}
kernel void no_event(global const float* v) {
    event_t e;
    wait_group_events(1, &e); //~ warning: [uninitialized] & event
}
kernel void same_target_for_all_groups(global float* v) {
    START;
    t[l] = base + l;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t e = async_work_group_copy(v, t, 64, 0); //~ warning: [data_race] & of group 1
    wait_group_events(1, &e);
}
kernel void uneven_count(global const float* v) {
    START;
    event_t e = async_work_group_copy(t, v + base, l, 0); //~ warning: [divergent_barrier] & same
    wait_group_events(1, &e);
}
kernel void by_one(global const float* v) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0); //~ warning: [missing_barrier]
    if (l == 0) wait_group_events(1, &e); //~ warning: [divergent_barrier]
}
kernel void double_buffered(global const float* v, global float* o, int n) {
    local float t[2][64];
    float sum = 0;
    event_t e = async_work_group_copy(t[0], v, 64, 0);
    for (int i = 0; i < n; i++) {
        wait_group_events(1, &e);
        if (i + 1 < n) e = async_work_group_copy(t[(i + 1) % 2], v + 64 * (i + 1), 64, 0);
        sum += t[i % 2][get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    o[get_global_id(0)] = sum;
}
kernel void there_and_back(global float* v) {
    START;
    event_t e = async_work_group_copy(t, v + base, 64, 0);
    wait_group_events(1, &e);
    t[l] *= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy(v + base, t, 64, 0);
    wait_group_events(1, &e);
}
//# local memory that nothing sets
void clear(local int* t) { t[get_local_id(0)] = 0; }
int peek(local const int* t) { return t[get_local_id(0)]; } //~ warning: [uninitialized] & `t`
kernel void counted(global const uchar* v, global int* o) {
    local int bins[256];
    atomic_inc(&bins[v[get_global_id(0)]]); //~ warning: [uninitialized] & `bins` & zeros
}
kernel void added_to(global int* o, local int* sums, int n) {
    for (int i = 0; i < n; i++) sums[get_local_id(0)] += i; //~ warning: [uninitialized] & `sums`
}
kernel void in_a_helper(global int* o, local int* t) { o[get_global_id(0)] = peek(t); }
kernel void set_by_a_helper(global int* o, local int* t) {
    clear(t);
    o[get_global_id(0)] = t[get_local_id(0)];
}
kernel void set_in_an_earlier_round(global int* o, local int* t, int n) {
    for (int i = 0; i < n; i++) {
        if (i) o[get_global_id(0)] += t[get_local_id(0)];
        t[get_local_id(0)] = i;
    }
}
kernel void set_through_either(global int* o, local int* a, local int* b, int n) {
    local int* t = n ? a : b;
    t[get_local_id(0)] = 1;
    if (n) o[get_global_id(0)] = a[get_local_id(0)];
}
//# ids that cancel
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
kernel void any_size(int n) {
    int l = get_local_id(0), g = get_global_id(0), size = get_local_size(0);
    if (g - l < n) SYNC;
    if (g / size < n) SYNC;
    for (int i = l; i < n * size; i += size) SYNC;
    for (int i = l; i < ((n + size - 1) & ~(size - 1)); i += size) SYNC;
    if (g + l < n) SYNC; //~ warning: [divergent_barrier]
    for (int i = l; i < n; i += size) SYNC; //~ warning: [divergent_barrier]
    for (int i = l; i <= n * size; i += size) SYNC; //~ warning: [divergent_barrier]
}
__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void fixed_size(int n) {
    int l = get_local_id(0), g = get_global_id(0);
    if (l < 32) SYNC;
    if (g < n * 64) SYNC;
    if (g >> 5 == n) SYNC;
    if (get_local_id(1) == 0) SYNC;
    for (int i = l; i < 256; i += 32) SYNC;
    if (l < 31) SYNC; //~ warning: [divergent_barrier]
    if (g < n * 16) SYNC; //~ warning: [divergent_barrier]
    if (g >> 4 == n) SYNC; //~ warning: [divergent_barrier]
}
kernel void uneven_flags(void) {
    barrier(get_local_id(0) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); //~ warning: [divergent_barrier] & same
}
//# ids that cancel in a sum or a pointer
#define COPY(from) e = async_work_group_copy(t, from, 64, 0); wait_group_events(1, &e)
kernel void k(global const int* v, global const int (*rows)[64], int n) {
    local int t[64];
    int l = get_local_id(0), g = get_global_id(0);
    global const int* own = v + g;
    event_t e;
    COPY(v + g - l);
    COPY(v - l + g);
    COPY(own - l);
    COPY(&v[g] - l);
    COPY(&rows[n][g] - l);
    COPY(v + (n - l + g));
    COPY(v + (own - (v + l)));
    COPY(own + l); //~ warning: [divergent_barrier] & same
    COPY(&rows[l][g] - l); //~ warning: [divergent_barrier] & same
    COPY((global const int*)((global const long*)v + g) - l); //~ warning: [divergent_barrier] & same
}
//# ids and uniform values in one vector, array or struct
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { int own, count; int2 both; } Place;
void wait_below(int2 p, int n) { if (p.y < n) SYNC; }
void wait_for_ids(int2 p, int n) { if (p.y < n) SYNC; } //~ warning: [divergent_barrier]
int2 where(void) { return (int2)(get_local_id(0), get_group_id(0)); }
kernel void vectors(int n) {
    int l = get_local_id(0);
    int2 p = (int2)(l, get_group_id(0)), q = 2 * p.yx + n, r = l;
    int4 wide = (int4)(n, p, 0);
    r.y = n;
    if (p.y < n || q.x < n || r.y < 3 || wide.z < n || any(wide.xw < n)) SYNC;
    if (convert_float2(p).y < n || where().y < n) SYNC;
    if (shuffle(p, (uint2)(1, 0)).x < n) SYNC;
    wait_below(p, n);
    wait_for_ids((int2)(l, l + 1), n);
    if (p.x < n) SYNC; //~ warning: [divergent_barrier]
    if (q.y < n) SYNC; //~ warning: [divergent_barrier]
    if (r.x < n) SYNC; //~ warning: [divergent_barrier]
    if (wide.y < n) SYNC; //~ warning: [divergent_barrier]
    if (any(p < n)) SYNC; //~ warning: [divergent_barrier]
    if (l) r.y = 0;
    if (r.y < n) SYNC; //~ warning: [divergent_barrier]
}
kernel void arrays_and_structs(int n) {
    int l = get_local_id(0), a[2] = {l, n}, all[4];
    Place s = {l, n, (int2)(l, n)}, t;
    t.count = n;
    t.own = l;
    Place copy = t;
    int many[20];
    many[0] = l;
    many[19] = n;
    if (many[19] < 3) SYNC;
    for (int i = 0; i < a[1]; i++) SYNC;
    if (s.count < 3 || s.both.y < 3 || t.count < 3 || copy.count < 3) SYNC;
    for (int i = 0; i < 4; i++) all[i] = l + i;
    if (a[0] < n) SYNC; //~ warning: [divergent_barrier]
    if (all[n] < n) SYNC; //~ warning: [divergent_barrier]
    if (s.own < n) SYNC; //~ warning: [divergent_barrier]
    if (copy.own < n) SYNC; //~ warning: [divergent_barrier]
}
