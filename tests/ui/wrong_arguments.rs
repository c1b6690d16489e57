use cl_kernel::*;

cl_kernel! {
    kernel void saxpy(float a, global const float* x, global float* y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }
}

fn calls(x: &Buffer<f32>, y: &mut Buffer<f32>, integers: &Buffer<i32>) {
    let _ = saxpy(2.0, integers, y);
    let _ = saxpy(2, x, y);
    let _ = saxpy(x, y);
    let _ = saxpy(2.0, x, x);
}

fn main() {}
