//! The runtime under strain, by subject: it never crashes, loses a fault, or waits for nothing.

#[path = "../common/mod.rs"]
mod common;
mod gate;
mod mock;

#[cfg(feature = "algorithms")]
mod algorithms;
mod aliasing;
mod builds;
mod cache;
mod defines;
mod exit;
mod failures;
mod faults;
mod generics;
mod limits;
mod model;
mod outputs;
mod traits;
mod waiting;

cl_kernel::cl_kernel! {
    #![cl(program = PROGRAM)]
    kernel void gather(global const int* at, global const int* x, global int* out) {
        out[get_global_id(0)] = x[at[get_global_id(0)]];
    }
    kernel void add(int amount, global int* x) { x[get_global_id(0)] += amount; }
}

/// Makes a launch that reads `x[index]` of `[10, 11]` into each element of `out`.
fn pick(
    device: &cl_kernel::Device,
    index: i32,
    out: &mut cl_kernel::Slice<i32>,
) -> cl_kernel::Result<()> {
    let items = out.len().max(1);
    let at = device.upload(&vec![index; items])?;
    device.launch(items, gather(&at, &device.upload(&[10, 11])?, out))
}
