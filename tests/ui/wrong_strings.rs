use cl_kernel::*;

cl_kernel! { #![cl(file = concat!(env!("OUT_DIR"), "/a.cl"))] }
cl_kernel! { #![cl(include = env!("NO_SUCH_VARIABLE", "set it to the headers"))] }
cl_kernel! { #![cl(source = format!("{}", 1))] }
cl_kernel! { #![cl(source = include_str!("a.cl", "b.cl"))] }
cl_kernel! { #![cl(source = concat!("#define N ", 4, "\n", "kernel void a() { N = 1; }"))] }
cl_kernel! { #![cl(source = concat!("kernel void ", stringify!(b), "() { c = 1; }"))] }

fn main() {}
