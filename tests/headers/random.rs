//! The numbers that `<cl_kernel/random.h>` gives.

use crate::common::device;
use crate::common::philox::{assert_distributed, block, normal_cumulative, philox};
use cl_kernel::{Result, Uint2, Uint4, cl_kernel};

cl_kernel! {
    #![cl(deny(warnings))]
    #include <cl_kernel/random.h>

    kernel void raw(uint4 counter, uint2 key, global uint4* out) {
        *out = cl_philox4x32(counter, key);
    }

    kernel void each_kind(ulong seed, ulong first, global ulong* integers, global double* reals) {
        size_t i = get_global_id(0);
        cl_random stream = cl_random_stream(seed, first + i);
        integers[3 * i] = cl_random_uint(&stream);
        integers[3 * i + 1] = cl_random_ulong(&stream);
        integers[3 * i + 2] = cl_random_below(&stream, 1000);
        reals[2 * i] = cl_random_float(&stream);
        reals[2 * i + 1] = cl_random_double(&stream);
    }

    kernel void normals(global double* singles, global double* doubles) {
        size_t i = get_global_id(0);
        cl_random stream = cl_random_stream(7, i);
        for (int k = 0; k < 8; k++) {
            singles[8 * i + k] = cl_random_normal_float(&stream);
            doubles[8 * i + k] = cl_random_normal_double(&stream);
        }
    }

    kernel void start(global cl_random* streams) {
        streams[get_global_id(0)] = cl_random_stream(9, get_global_id(0));
    }

    kernel void draw(global cl_random* streams, global uint* out) {
        cl_random stream = streams[get_global_id(0)];
        out[get_global_id(0)] = cl_random_uint(&stream);
        streams[get_global_id(0)] = stream;
    }

    kernel void extremes(uint word, global double* out) {
        cl_random fixed = {(uint4)(word), 0, 0, 0, 100};
        out[0] = cl_random_float(&fixed);
        out[1] = cl_random_double(&fixed);
        out[2] = cl_random_below(&fixed, 10);
        out[3] = cl_random_normal_float(&fixed);
        out[4] = cl_random_normal_double(&fixed);
    }
}

/// The rows for `philox4x32 10` in Random123's `kat_vectors`.
#[test]
fn philox_gives_the_published_answers() -> Result<()> {
    let device = device();
    let mut out = device.zeros::<Uint4>(1)?;
    let rows = [
        (
            [0; 4],
            [0; 2],
            [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        ),
        (
            [u32::MAX; 4],
            [u32::MAX; 2],
            [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        ),
        (
            [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
            [0xa4093822, 0x299f31d0],
            [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
        ),
    ];
    for (counter, key, answer) in rows {
        assert_eq!(philox(counter, key), answer);
        device.launch(1, raw(Uint4::from(counter), Uint2::from(key), &mut out))?;
        assert_eq!(out.to_vec()?, [Uint4::from(answer)]);
    }
    Ok(())
}

#[test]
fn a_stream_follows_from_all_bits_of_its_seed_and_index() -> Result<()> {
    let device = device();
    let seed = 0x0123_4567_89ab_cdef;
    let first = (1 << 32) - 3;
    let mut integers = device.zeros(3 * 6)?;
    let mut reals = device.zeros(2 * 6)?;
    device.launch(6, each_kind(seed, first, &mut integers, &mut reals))?;
    let integers = integers.to_vec()?;
    let reals = reals.to_vec()?;

    for i in 0..6 {
        let words = [0, 1].map(|number| block(seed, first + i as u64, number));
        let word = |k: usize| u64::from(words.as_flattened()[k]);
        let long = |k: usize| word(k + 1) << 32 | word(k);
        let below = (u128::from(long(3)) * 1000) >> 64;
        assert_eq!(integers[3 * i..][..3], [word(0), long(1), below as u64]);
        let single = (word(5) >> 8) as f64 / 2f64.powi(24);
        let double = (long(6) >> 11) as f64 / 2f64.powi(53);
        assert_eq!(reals[2 * i..][..2], [single, double]);
    }
    Ok(())
}

#[test]
fn normal_numbers_have_their_distribution() -> Result<()> {
    let device = device();
    let mut singles = device.zeros(8 * 4096)?;
    let mut doubles = device.zeros(8 * 4096)?;
    device.launch(4096, normals(&mut singles, &mut doubles))?;
    assert_distributed(&singles.to_vec()?, normal_cumulative, 0.0);
    assert_distributed(&doubles.to_vec()?, normal_cumulative, 0.0);
    Ok(())
}

#[test]
fn the_least_and_greatest_words_stay_in_range() -> Result<()> {
    let device = device();
    let mut out = device.zeros(5)?;
    device.launch(1, extremes(0, &mut out))?;
    let least = out.to_vec()?;
    assert_eq!(least[..3], [0.0; 3]);
    assert!((least[3] - 6.764).abs() < 0.001, "{least:?}");
    assert!((least[4] - 9.493).abs() < 0.001, "{least:?}");

    device.launch(1, extremes(u32::MAX, &mut out))?;
    let below_one = [1.0 - 2f64.powi(-24), 1.0 - 2f64.powi(-53)];
    assert_eq!(out.to_vec()?, [below_one[0], below_one[1], 9.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_stream_in_a_buffer_goes_on_in_the_next_launch() -> Result<()> {
    let device = device().sanitized()?;
    let mut streams = device.zeros::<cl_random>(2)?;
    let mut out = device.zeros(2)?;
    device.launch(2, start(&mut streams))?;
    for k in 0..6 {
        device.launch(2, draw(&mut streams, &mut out))?;
        let expected = [0, 1].map(|index| block(9, index, k / 4)[k as usize % 4]);
        assert_eq!(out.to_vec()?, expected);
    }
    Ok(())
}
