use cl_kernel::*;

cl_kernel! {
    kernel void zeros(global char* bits, int length, global int* longest) {
        char copy[length];
        int levels = log2(length);
        char* row = bits + get_global_id(0) * length;
        atomic_max(longest, row[0] + levels);
    }
}

fn call(device: &Device, bits: &Buffer<i8>, longest: &mut Buffer<i32>) -> Result<()> {
    device.launch(1, zeros(bits, 8, longest))
}

fn main() {}
