use cl_kernel::*;

cl_kernel! { #![cl(file = "kernels/missing.cl")] }

fn call(x: &mut Buffer<f32>) {
    let _ = blur(x);
}

fn main() {}
