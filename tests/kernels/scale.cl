/// Multiplies each element by `SCALE`.
kernel void scale(global T* x) {
    size_t i = get_global_id(0);
    x[i] = SCALED(x[i]);
}
