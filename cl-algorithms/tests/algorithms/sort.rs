//! `sort` and `sort_by_key` against the standard library's stable sort.

use crate::common::*;
use cl_algorithms::{Element, sort, sort_by_key};
use cl_runtime::{Buffer, Device, DeviceType, Program, Uint4};
use std::cmp::Ordering;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;

/// A key with the order that the standard library gives it.
trait Key: Element {
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! keys {
    ($order:ident: $($ty:ty),*) => {$(
        impl Key for $ty {
            fn order(&self, other: &Self) -> Ordering {
                self.$order(other)
            }
        }
    )*};
}

keys!(cmp: u8, i8, u16, i16, u32, i32, u64, i64);
keys!(total_cmp: f32, f64);
#[cfg(feature = "half")]
keys!(total_cmp: cl_runtime::half::f16);

#[derive(Clone, Copy, Debug)]
enum Pattern {
    Random,
    Equal,
    /// The least and the greatest keys, and for floats zeros, infinities and NaNs of both signs.
    Extremes,
    /// Only the lowest byte differs.
    Narrow,
    Sorted,
    Reversed,
}

const PATTERNS: [Pattern; 6] = [
    Pattern::Random,
    Pattern::Equal,
    Pattern::Extremes,
    Pattern::Narrow,
    Pattern::Sorted,
    Pattern::Reversed,
];

fn keys<K: Key>(pattern: Pattern, len: usize) -> Vec<K> {
    let mut random = Random::new(len as u64);
    let sign = 1 << (8 * size_of::<K>() - 1);
    let infinity = K::__from_f64(f64::INFINITY).__to_bits();
    let extremes = [0, 1, infinity, infinity | 1, sign - 1];

    let mut keys: Vec<K> = random.elements(len);
    match pattern {
        Pattern::Random => {}
        Pattern::Equal => keys.fill(K::__from_bits(random.bits())),
        Pattern::Extremes => keys.fill_with(|| {
            let magnitude = extremes[random.below(extremes.len())];
            K::__from_bits(magnitude ^ (random.bits() & sign))
        }),
        Pattern::Narrow => keys.fill_with(|| K::__from_bits(random.bits() % 200)),
        Pattern::Sorted => keys.sort_by(K::order),
        Pattern::Reversed => keys.sort_by(|a, b| b.order(a)),
    }
    keys
}

/// The indices of the keys in sorted order.
fn stable_order<K: Key>(keys: &[K]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].order(&keys[b]));
    order
}

fn picked<T: Copy>(elements: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&index| elements[index]).collect()
}

fn check_keys<K: Key>(device: &Device, pattern: Pattern, len: usize, offset: usize) {
    println!("{len} keys, {pattern:?}");
    let mut expected = keys::<K>(pattern, len);
    let mut keys = Fenced::new(device, offset, &expected);
    sort(&mut keys.slice_mut()).unwrap();
    expected.sort_by(K::order);
    assert_same(&keys.to_vec(), &expected);
}

/// The values are random bytes, which start at the byte `offset * align_of::<V>()`.
fn check_pairs<K: Key, V: DeviceType>(
    device: &Device,
    pattern: Pattern,
    len: usize,
    offset: usize,
) {
    let size = size_of::<V>();
    println!("{len} keys, {pattern:?}, with values of {size} bytes");
    let host_keys = keys::<K>(pattern, len);
    let host_values: Vec<u8> = Random::new(7).elements(len * size);
    let mut keys = Fenced::new(device, offset, &host_keys);
    let mut values = Fenced::new(device, offset * align_of::<V>(), &host_values);
    sort_by_key(
        &mut keys.slice_mut(),
        &mut values.slice_mut().cast_mut::<V>().unwrap(),
    )
    .unwrap();

    let order = stable_order(&host_keys);
    let mut expected = Vec::new();
    for &index in &order {
        expected.extend_from_slice(&host_values[index * size..][..size]);
    }
    assert_same(&keys.to_vec(), &picked(&host_keys, &order));
    assert_same(&values.to_vec(), &expected);
}

/// Within a short tile, within a long one, and several tiles or runs.
fn few_lengths(device: &Device) -> Vec<usize> {
    if is_slow(device) {
        vec![300]
    } else {
        vec![300, 4300, 100_003]
    }
}

/// Around the ends of tiles, and where the counts get a scan of their own.
fn awkward_lengths(device: &Device) -> Vec<usize> {
    let mut lengths = lengths(device);
    if !is_slow(device) {
        lengths.retain(|&len| len < 1 << 17);
        for edge in [4352, 11_264, 14_336, 100_000, 64 * 3840] {
            lengths.extend([edge - 1, edge, edge + 1]);
        }
    }
    lengths
}

#[test]
fn keys_of_any_length() {
    in_each_shape(|device| {
        for len in awkward_lengths(device) {
            check_keys::<u32>(device, Pattern::Random, len, 0);
        }
    });
}

#[test]
fn pairs_of_any_length_are_stable() {
    in_each_shape(|device| {
        for len in awkward_lengths(device) {
            check_pairs::<u32, u32>(device, Pattern::Narrow, len, 0);
        }
    });
}

/// These have long tiles, full chunks and a scan. One digit fills a chunk's counts of 16 bits.
#[test]
fn long_inputs() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 9000 } else { 4_700_001 };
        let host_keys = keys::<u16>(Pattern::Narrow, len);
        let mut keys = device.upload(&host_keys).unwrap();
        let mut values = device.upload(&Vec::from_iter(0..len as u32)).unwrap();
        let mut keys_alone = keys.try_clone().unwrap();
        sort_by_key(&mut keys, &mut values).unwrap();
        sort(&mut keys_alone).unwrap();

        // Buckets are quicker than an unoptimised sort of so many.
        let mut buckets = vec![Vec::new(); 256];
        for (index, &key) in host_keys.iter().enumerate() {
            buckets[usize::from(key)].push(index);
        }
        let order = buckets.concat();
        let expected = picked(&host_keys, &order);
        let indices: Vec<u32> = order.iter().map(|&index| index as u32).collect();
        assert!(keys.to_vec().unwrap() == expected);
        assert!(keys_alone.to_vec().unwrap() == expected);
        assert!(values.to_vec().unwrap() == indices);
    });
}

#[test]
fn keys_of_every_type_and_pattern() {
    fn check<K: Key>(device: &Device) {
        let patterns = if is_slow(device) {
            &[Pattern::Extremes][..]
        } else {
            &PATTERNS
        };
        for &pattern in patterns {
            let len = if is_slow(device) { 300 } else { 3001 };
            check_keys::<K>(device, pattern, len, 0);
        }
        for len in few_lengths(device) {
            check_keys::<K>(device, Pattern::Random, len, 0);
        }
    }
    in_each_shape(|device| {
        for_each_element!(check(device));
    });
}

#[test]
fn pairs_in_every_pattern() {
    in_each_shape(|device| {
        for pattern in PATTERNS {
            for len in few_lengths(device) {
                check_pairs::<f32, u32>(device, pattern, len, 0);
            }
        }
    });
}

#[test]
fn small_values_of_any_size() {
    in_each_shape(|device| {
        for len in few_lengths(device) {
            check_pairs::<u8, u8>(device, Pattern::Random, len, 0);
            check_pairs::<i16, [u8; 3]>(device, Pattern::Random, len, 0);
            check_pairs::<i64, [u32; 3]>(device, Pattern::Extremes, len, 0);
            check_pairs::<u32, Uint4>(device, Pattern::Random, len, 0);
        }
    });
}

#[test]
fn large_values_of_any_size() {
    in_each_shape(|device| {
        for len in few_lengths(device) {
            check_pairs::<u32, [Uint4; 3]>(device, Pattern::Narrow, len, 0);
        }
        for len in [2, 301] {
            check_pairs::<u32, [u64; 125]>(device, Pattern::Extremes, len, 0);
            check_pairs::<i8, [u8; 17]>(device, Pattern::Random, len, 0);
        }
    });
}

#[test]
fn values_without_a_size() {
    let device = device();
    let mut keys = device.upload(&[3u32, 1, 2]).unwrap();
    let mut values = device.zeros::<[u32; 0]>(3).unwrap();
    assert_fails(
        sort_by_key(&mut keys, &mut values.slice_mut(1..)),
        &["equal lengths"],
    );
    sort_by_key(&mut keys, &mut values).unwrap();
    assert_eq!(keys.to_vec().unwrap(), [1, 2, 3]);
}

#[test]
fn slices_at_any_offset() {
    in_each_shape(|device| {
        for len in few_lengths(device) {
            check_keys::<u8>(device, Pattern::Random, len, 3);
            // These values' sizes alone would allow wider words than their addresses do.
            check_pairs::<u32, [u16; 4]>(device, Pattern::Random, len, 1);
        }
        check_pairs::<u32, [u8; 32]>(device, Pattern::Random, 300, 5);
    });
}

#[test]
fn keys_and_values_in_one_buffer() {
    in_each_shape(|device| {
        for len in [300, if is_slow(device) { 2000 } else { 100_003 }] {
            let host = keys::<u32>(Pattern::Random, 2 * len);
            let mut both = device.upload(&host).unwrap();
            let (mut keys, mut values) = both.split_at_mut(len);
            sort_by_key(&mut keys, &mut values).unwrap();

            let (keys, values) = host.split_at(len);
            let order = stable_order(keys);
            let expected = [picked(keys, &order), picked(values, &order)].concat();
            assert_same(&both.to_vec().unwrap(), &expected);
        }
    });
}

#[test]
fn the_sanitizer_finds_no_overrun_if_values_are_also_keys() {
    in_shapes_of(&device().sanitized().unwrap(), |device| {
        let mut keys = device.upload(&keys::<u32>(Pattern::Random, 300)).unwrap();
        let mut values = Buffer::from_opencl3(device, &keys.to_opencl3().unwrap()).unwrap();
        sort_by_key(&mut keys.slice_mut(..200), &mut values.slice_mut(100..)).unwrap();
        // The order is anyone's guess, and the sanitizer may report a race.
        if let Err(error) = device.finish() {
            assert!(!error.to_string().contains("], but "), "{error}");
        }
    });
}

#[test]
fn the_portable_kernels_are_clean_under_the_sanitizer() {
    let check = |device: &Device, long: usize| {
        check_pairs::<i16, u64>(device, Pattern::Random, 300, 0);
        check_pairs::<i16, u64>(device, Pattern::Random, long, 0);
        check_pairs::<u8, [u32; 5]>(device, Pattern::Random, 100, 0);
    };
    // Oclgrind checks the kernels itself, and takes minutes to interpret one sanitized tile.
    if device().name().contains("Oclgrind") {
        in_each_shape(|device| check(device, 4400));
    } else {
        sanitized(|device| check(device, 100_003));
    }
}

#[test]
fn bad_arguments_change_nothing() {
    let device = device();
    let mut keys = device.upload(&[3u32, 1, 2]).unwrap();
    let mut values = device.upload(&[7u8, 8, 9]).unwrap();

    let short = sort_by_key(&mut keys, &mut values.slice_mut(1..));
    assert_fails(short, &["`keys` has 3", "`values` has 2"]);
    assert_fails(sort(&mut keys.slice_mut(1..5)), &["1..5", "out of range"]);
    let beyond = sort_by_key(&mut keys.slice_mut(..0), &mut values.slice_mut(4..4));
    assert_fails(beyond, &["out of range"]);
    let mut elsewhere = fresh_device().zeros::<u8>(3).unwrap();
    assert_fails(sort_by_key(&mut keys, &mut elsewhere), &["one device"]);

    assert_eq!(keys.to_vec().unwrap(), [3, 1, 2]);
    assert_eq!(values.to_vec().unwrap(), [7, 8, 9]);
}

#[test]
fn a_fault_carries_over_and_stays_out_of_the_scratch() {
    fn check<V: DeviceType + std::fmt::Debug>(device: &Device, len: usize) {
        let fresh = || {
            let keys = device.upload(&keys::<u32>(Pattern::Random, len)).unwrap();
            (keys, device.zeros::<V>(len).unwrap())
        };
        let (mut keys, mut values) = fresh();
        spoil(&mut keys.slice_mut(..1));
        sort_by_key(&mut keys, &mut values).unwrap();
        assert_fails(keys.slice(len - 1..).to_vec(), &["spoil"]);
        assert_fails(values.to_vec(), &["spoil"]);

        let (mut keys, mut values) = fresh();
        spoil(&mut values.slice_mut(..1));
        sort_by_key(&mut keys, &mut values).unwrap();
        assert_fails(values.slice(len - 1..).to_vec(), &["spoil"]);

        check_pairs::<u32, V>(device, Pattern::Random, len, 0);
    }
    in_each_shape(|device| {
        for len in few_lengths(device).into_iter().chain([1]) {
            check::<u32>(device, len);
            check::<[Uint4; 3]>(device, len);
        }
    });
}

#[test]
fn scratch_memory_comes_from_the_pool() {
    in_shapes_of(&fresh_device(), |device| {
        let mut allocations = Vec::new();
        for _ in 0..3 {
            for len in few_lengths(device) {
                let mut keys = device.zeros::<u32>(len).unwrap();
                sort_by_key(&mut keys, &mut device.zeros::<u32>(len).unwrap()).unwrap();
            }
            allocations.push(device.__statistics().allocations.load(Relaxed));
        }
        assert_eq!(allocations[2], allocations[0]);
    });
}

/// PoCL and Oclgrind take a device's limits from the environment.
#[test]
fn a_device_with_small_groups_and_little_local_memory() {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "sort::keys_and_values_in_one_buffer"])
        .env("POCL_MAX_WORK_GROUP_SIZE", "64")
        .env("OCLGRIND_MAX_WGSIZE", "128")
        .env("OCLGRIND_LOCAL_MEM_SIZE", "16384")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "it needs buffers of 4 GiB"]
fn the_longest_input_is_sorted_and_a_longer_one_refused() {
    // Each key occurs 2^24 times, except for the last one.
    let source = "
        kernel void fill(global uchar* keys) { keys[get_global_id(0)] = get_global_id(0) * 77; }
        kernel void check(global const uchar* keys, global uint* wrong) {
            size_t i = get_global_id(0);
            uchar missing = (uchar)(255 * 77);
            size_t place = i + (i >= ((missing + 1ul) << 24) - 1);
            if (i < UINT_MAX && keys[i] != place >> 24) *wrong = 1;
        }";
    let program = Program::from_source(source).unwrap();
    let device = device();
    let mut keys = device.zeros::<u8>(1 << 32).unwrap();
    let mut wrong = device.zeros::<u32>(1).unwrap();
    let fill = program.kernel("fill").unwrap();
    let check = program.kernel("check").unwrap();

    device.launch(keys.len(), fill.call((&mut keys,))).unwrap();
    assert_fails(sort(&mut keys), &["4294967296 keys", "limit"]);
    sort(&mut keys.slice_mut(..u32::MAX as usize)).unwrap();
    device
        .launch(keys.len(), check.call((&keys, &mut wrong)))
        .unwrap();
    assert_eq!(wrong.to_vec().unwrap(), [0]);
}
