use cl_kernel::*;

cl_kernel! {
    #![cl(defines(N = 1), std = "CL9", options = "-cl-fast-relaxd-math", allow(data_races))]
    #![cl(source = KERNEL)]
    kernel void fill(global int* x) { x[get_global_id(0)] = N; }
}

cl_kernel! { "kernel void quoted() {}" }

cl_kernel! {
    #![cl(std = "CL2.0" define(N))]
    kernel void late() {}
    #![cl(define(M))]
}

fn call(device: &Device, x: &mut Buffer<i32>) -> Result<()> {
    device.launch(1, fill(x))
}

fn main() {}
