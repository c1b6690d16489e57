use cl_kernel::*;

cl_kernel! {
    void scale(global float* x) { x[0] *= 2; }
}

cl_kernel! {}

fn main() {}
