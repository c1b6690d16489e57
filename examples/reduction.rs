//! A sum in several passes, each of which adds up a group's values in local memory.

use cl_kernel::{Device, Grid, Local, cl_kernel};

cl_kernel! {
    /// Writes each group's sum. The group's size is a power of two, and `scratch` is that long.
    kernel void sum_groups(global const ulong* values, ulong count, global ulong* sums, local ulong* scratch) {
        size_t i = get_global_id(0), lane = get_local_id(0);
        scratch[lane] = i < count ? values[i] : 0;
        for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (lane < stride)
                scratch[lane] += scratch[lane + stride];
        }
        if (lane == 0)
            sums[get_group_id(0)] = scratch[0];
    }
}

const GROUP: usize = 64;

fn main() -> cl_kernel::Result<()> {
    run(1_000_003)
}

pub(crate) fn run(count: u64) -> cl_kernel::Result<()> {
    let device = Device::best()?;
    let numbers: Vec<u64> = (0..count).map(|i| i * i % 1009).collect();

    let mut values = device.upload(&numbers)?;
    while values.len() > 1 {
        let mut sums = device.zeros::<u64>(values.len().div_ceil(GROUP))?;
        let grid = Grid::new(sums.len() * GROUP).local(GROUP);
        device.launch(
            grid,
            sum_groups(&values, values.len() as u64, &mut sums, Local::new(GROUP)),
        )?;
        values = sums;
    }

    let sum = values.to_vec()?.first().copied().unwrap_or(0);
    println!("{}: {count} numbers add up to {sum}", device.name());
    assert_eq!(
        sum,
        numbers.iter().sum::<u64>(),
        "the device and the CPU disagree"
    );
    Ok(())
}
