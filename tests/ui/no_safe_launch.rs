use cl_kernel::*;

cl_kernel! {
    kernel void sneak(global const int* x) {
        ((global int*)x)[get_global_id(0)] = 1;
    }
}

fn call(device: &Device, x: &Buffer<i32>) -> Result<()> {
    unsafe { device.launch_unchecked(1, sneak(x))? };
    device.launch(1, sneak(x))
}

fn main() {}
