#![deny(deprecated)]

cl_kernel::cl_kernel! {
    kernel void warned(global int* x) {
        int unset;
        x[get_global_id(0)] = unset;
    }
}

cl_kernel::cl_kernel! {
    #![cl(allow(uninitialized))]
    kernel void allowed(global int* x) { int unset; x[get_global_id(0)] = unset; }
}

cl_kernel::cl_kernel! {
    #![cl(deny(warnings))]
    kernel void denied(global int* x) { int unset; x[get_global_id(0)] = unset; }
}

fn main() {}
