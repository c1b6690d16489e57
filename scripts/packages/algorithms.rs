//! A user's program for the feature `algorithms` and the built-in headers. It checks its results.
#![forbid(unsafe_code)]
#![deny(warnings)]

use cl_kernel::{Device, Grid, Local, algorithms, cl_kernel};

const LEN: usize = 4096;
const GROUP: usize = 64;

cl_kernel! {
    #include <cl_kernel/group.h>
    #include <cl_kernel/random.h>

    kernel void roll(ulong seed, local uint* scratch, global uint* dice, global uint* totals) {
        cl_random stream = cl_random_stream(seed, get_global_id(0));
        uint die = cl_random_below(&stream, 6);
        dice[get_global_id(0)] = die;
        uint total = cl_group_sum(die, scratch);
        if (get_local_id(0) == 0) totals[get_group_id(0)] = total;
    }
}

fn main() -> cl_kernel::Result<()> {
    let device = Device::best()?;
    let mut dice = device.zeros(LEN)?;
    let mut totals = device.zeros(LEN / GROUP)?;
    let grid = Grid::new(LEN).local(GROUP);
    device.launch(grid, roll(7, Local::new(GROUP), &mut dice, &mut totals))?;

    let mut expected = dice.to_vec()?;
    let sum: u32 = expected.iter().sum();
    assert_eq!(algorithms::sum(&totals)?, sum);
    assert_eq!(algorithms::max(&dice)?, Some(5));

    let mut sums = device.zeros(LEN)?;
    algorithms::inclusive_scan(&dice, &mut sums)?;
    assert_eq!(sums.to_vec()?.last(), Some(&sum));

    expected.retain(|&die| die != 0);
    let mut selected = algorithms::select(&dice, &dice)?;
    assert_eq!(selected.to_vec()?, expected);

    expected.sort();
    algorithms::sort(&mut selected)?;
    assert_eq!(selected.to_vec()?, expected);

    let mut x = device.zeros::<f32>(LEN)?;
    algorithms::fill_uniform(&mut x, 7)?;
    assert!((algorithms::sum(&x)? / LEN as f32 - 0.5).abs() < 0.03);
    Ok(())
}
