// Sums, extremes and running sums over a work-group.
//
// The checker reads this file without the preprocessor, once for each scalar type `T`. `Wrapping`
// is the type in which its sums wrap, and `lesser` and `greater` are its `min` and `max`.
//
// A few work-items each combine a share of the values, and then one combines theirs. That takes
// four barriers for any size of group. None stands in a loop, which CPU drivers would run slowly.
// No function is `static`: PoCL 3.1 gives such a one the wrong copy of a kernel's local array.

uint __cl_group_position(void) {
    size_t row = get_local_id(2) * get_local_size(1) + get_local_id(1);
    return row * get_local_size(0) + get_local_id(0);
}

uint __cl_group_size(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

// Near the square root of the size, where the two steps take equally long.
uint __cl_group_share(uint size) {
    return size > 256 ? 32 : size > 16 ? 16 : 4;
}

__attribute__((overloadable, always_inline))
T __cl_group_combine(char operation, T a, T b) {
    if (operation == '<') return lesser(a, b);
    if (operation == '>') return greater(a, b);
    return (T)((Wrapping)a + (Wrapping)b);
}

__attribute__((overloadable, always_inline))
T __cl_group_reduce(char operation, T value, local T* scratch) {
    uint position = __cl_group_position();
    uint size = __cl_group_size();
    uint columns = __cl_group_share(size);
    scratch[position] = value;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (position < columns) {
        for (uint i = position + columns; i < size; i += columns)
            value = __cl_group_combine(operation, value, scratch[i]);
        scratch[position] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (position == 0) {
        for (uint i = 1; i < min(size, columns); i++)
            value = __cl_group_combine(operation, value, scratch[i]);
        scratch[0] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    T result = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

// The sum of the group's first `count` values.
__attribute__((overloadable, always_inline))
T __cl_group_prefix(uint count, T value, local T* scratch) {
    uint position = __cl_group_position();
    uint size = __cl_group_size();
    // Odd, so that the runs start in different banks of local memory.
    uint run = __cl_group_share(size) + 1;
    scratch[position] = value;
    barrier(CLK_LOCAL_MEM_FENCE);

    T within_run = 0;
    for (uint i = position * run; i < min(position * run + run, size); i++) {
        within_run = __cl_group_combine('+', within_run, scratch[i]);
        scratch[i] = within_run;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The last element of each run becomes the sum of all values up to there.
    if (position == 0) {
        T total = 0;
        for (uint i = run - 1; i < size; i += run) {
            total = __cl_group_combine('+', total, scratch[i]);
            scratch[i] = total;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint in_whole_runs = count / run * run;
    T result = 0;
    // The `min` changes nothing, but lets the host test the index of a small array too.
    if (in_whole_runs > 0) result = scratch[min(in_whole_runs, size) - 1];
    if (count > in_whole_runs) result = __cl_group_combine('+', result, scratch[count - 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

__attribute__((overloadable, always_inline))
T cl_group_sum(T value, local T* scratch) {
    return __cl_group_reduce('+', value, scratch);
}

__attribute__((overloadable, always_inline))
T cl_group_min(T value, local T* scratch) {
    return __cl_group_reduce('<', value, scratch);
}

__attribute__((overloadable, always_inline))
T cl_group_max(T value, local T* scratch) {
    return __cl_group_reduce('>', value, scratch);
}

__attribute__((overloadable, always_inline))
T cl_group_inclusive_scan(T value, local T* scratch) {
    return __cl_group_prefix(__cl_group_position() + 1, value, scratch);
}

__attribute__((overloadable, always_inline))
T cl_group_exclusive_scan(T value, local T* scratch) {
    return __cl_group_prefix(__cl_group_position(), value, scratch);
}
