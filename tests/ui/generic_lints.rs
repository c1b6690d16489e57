#![deny(deprecated)]

cl_kernel::cl_kernel! {
    #![cl(generic(T: Number = [uint, float, double]))]
    kernel void warned(global T* x) {
        size_t i = get_global_id(0);
        x[i] = x[i] < 0 ? 0 : x[i] * 0.1;
    }
}

fn main() {}
