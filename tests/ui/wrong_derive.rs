use cl_kernel::*;

#[derive(Clone, Copy, DeviceType)]
struct Unordered {
    x: f32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
enum Choice {
    Yes,
}

fn main() {}
