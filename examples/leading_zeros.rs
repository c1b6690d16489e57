//! The longest run of leading zeros among many bit strings, with an atomic maximum.

use cl_kernel::{Device, cl_kernel};

cl_kernel! {
    /// Each string is `words` words long, most significant first. `longest` starts at zero.
    kernel void longest_run(global const uint* strings, uint words, global uint* longest) {
        size_t first = get_global_id(0) * words;
        uint zeros = 0;
        for (uint i = 0; i < words; i++) {
            uint word = strings[first + i];
            zeros += clz(word);
            if (word != 0)
                break;
        }
        atomic_max(longest, zeros);
    }
}

const WORDS: usize = 4;

fn main() -> cl_kernel::Result<()> {
    run(500_000)
}

pub(crate) fn run(count: usize) -> cl_kernel::Result<()> {
    let device = Device::best()?;
    // Scrambled 128-bit strings, shifted so that some runs cross a word.
    let strings: Vec<u128> = (1..=count as u128)
        .map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835) >> (i % 40))
        .collect();
    let words: Vec<u32> = strings
        .iter()
        .flat_map(|bits| [96, 64, 32, 0].map(|shift| (bits >> shift) as u32))
        .collect();

    let (words, mut longest) = (device.upload(&words)?, device.zeros::<u32>(1)?);
    device.launch(count, longest_run(&words, WORDS as u32, &mut longest))?;

    let longest = longest.to_vec()?[0];
    println!(
        "{}: the longest run in {count} strings is {longest} zeros",
        device.name()
    );
    let expected = strings
        .iter()
        .map(|bits| bits.leading_zeros())
        .max()
        .unwrap_or(0);
    assert_eq!(longest, expected, "the device and the CPU disagree");
    Ok(())
}
