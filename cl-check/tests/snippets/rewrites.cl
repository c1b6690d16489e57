//# a counted loop that never ends gets a guarded copy
kernel void k(global const int* in, global int* out, int rows) {
    for (int row = 0; 0 < rows; row++)
        out[get_global_id(0)] += in[row * get_global_size(0) + get_global_id(0)];
}
