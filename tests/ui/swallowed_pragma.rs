use cl_kernel::*;

cl_kernel! {
    #![cl(source = "#pragma OPENCL EXTENSION cl_khr_fp64: enable \
                    kernel void diff(global double* u) { u[0] = u[1] - u[0]; }")]
}

fn call(u: &mut Buffer<f64>) {
    let _ = diff(u);
}

fn main() {}
