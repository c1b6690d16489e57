#if !__has_include(<cl_kernel/group.h>) || __has_include(<cl_kernel/other.h>)
#error `__has_include` is wrong
#endif
#include <cl_kernel/group.h>
#include <cl_kernel/random.h>

kernel void total(global uint* out) {
    local uint scratch[4];
    cl_random stream = cl_random_stream(5, get_local_id(0));
    *out = cl_group_sum(cl_random_uint(&stream), scratch);
}
