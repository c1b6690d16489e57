cl_kernel::cl_kernel! {
    #![cl(generic(T: Real = [float, double]))]
    kernel void clear(global T* x) { *x = 0; }
}

impl Real for cl_kernel::Float2 {}

fn main() {}
