use cl_kernel::*;

cl_kernel! {
    kernel void vector_add(global float* x) { x[get_global_id(0)] += 1; }
}

fn call(x: &mut Buffer<f32>) {
    let _ = vectoradd(x);
}

fn main() {}
