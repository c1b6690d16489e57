//! Results from an earlier launch cover for no candidate, and the zeros that show it do no harm.

use crate::common::{device, fresh_device};
use crate::{SLOW, accepted, add, new_name};
use cl_kernel::{Device, Image2d, Result, cl_kernel};

cl_kernel! {
    kernel void number(global uint* x) { x[get_global_id(0)] = get_global_id(0) + 1; }

    kernel void number_by_promise(global uint* x) {
        #pragma cl_kernel overwrites(x)
        x[get_global_id(0)] = get_global_id(0) + 1;
    }

    kernel void set_xy(global float4* x) { x[get_global_id(0)].xy = (float2)(1.0f, 2.0f); }

    kernel void whiten(write_only image2d_t image) {
        write_imagef(image, (int2)(get_global_id(0), get_global_id(1)), (float4)(1.0f));
    }

    kernel void twice(global const uint* from, global uint* to) {
        to[get_global_id(0)] = 2 * from[get_global_id(0)];
    }

    typedef struct { uint given; uint doubled; } Pair;

    kernel void double_pairs(global Pair* x) {
        x[get_global_id(0)].doubled = 2 * x[get_global_id(0)].given;
    }

    kernel void double_first_half(global uint* x) { x[4 + get_global_id(0)] = 2 * x[get_global_id(0)]; }

    kernel void cap(global uint* x) { x[get_global_id(0)] = min(x[get_global_id(0)], 100u); }

    /// Walks from node 0 to a root. A zero in the root's place makes a circle, and then a fault.
    kernel void find_root(global uint* parents) {
        uint node = 0, steps = 0;
        parents[0] = 1;
        while (parents[node] != node && ++steps < 100) node = parents[node];
        parents[steps == 100 ? 1000 : 0] = node;
    }

    /// A step of zero gets nowhere, and then faults.
    kernel void march(constant uint* step, global uint* counts) {
        uint steps = 0;
        for (uint place = 0; place < 50 && steps < 100; place += step[0]) steps++;
        counts[steps == 100 ? 1000 : 0] = 1;
    }

    /// Faults on a zero.
    kernel void count_from_one(global const uint* at, global uint* counts) {
        counts[at[0] == 0 ? 1000 : at[0] - 1] += 1;
    }

    /// A zero in `x[0]` would be a division by zero.
    kernel void divide(global uint* x) { x[x[0] == 0 ? 1000 : 1] = 12 / x[0]; }
}

#[test]
fn results_left_from_an_earlier_launch_do_not_cover_for_a_candidate() {
    let device = device();
    let mut x = device.zeros::<u32>(8).unwrap();
    device.launch(8, number(&mut x)).unwrap();
    let numbers: Vec<u32> = (1..=8).collect();
    let tuned = device.tune(
        &new_name(),
        [(8, 1), (6, 1), (0, 1), (8, 2)],
        |&(items, times)| {
            assert_eq!(x.to_vec()?, numbers);
            (0..times).try_for_each(|_| device.launch(items, number(&mut x)))
        },
    );
    assert_eq!(accepted(&tuned.unwrap()), [(8, 1), (8, 2)]);
    assert_eq!(x.to_vec().unwrap(), numbers);
}

#[test]
fn data_that_the_reference_reads_and_leaves_as_it_is_stays_the_input() {
    let device = device();
    let mut x = device.upload(&[5u32; 4]).unwrap();
    let tuned = device.tune(&new_name(), [(4, 0), (2, 0), (4, 5)], |&(items, amount)| {
        device.launch(items, add(&mut x, amount, 0))
    });
    assert_eq!(accepted(&tuned.unwrap()), [(4, 0), (2, 0)]);
}

#[test]
fn nor_do_those_in_a_part_of_a_buffer() {
    let device = device();
    let numbers = [1, 2, 3, 4, 5, 6, 99, 99];
    let mut x = device.upload(&numbers).unwrap();
    let tuned = device.tune(&new_name(), [(6, 8), (5, 8), (6, 6)], |&(items, len)| {
        device.launch(items, number(&mut x.slice_mut(..len)))
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [(6, 8), (6, 6)]);
    assert!(
        tuned.to_string().contains("has 0 instead of 6, once"),
        "{tuned}"
    );
    assert_eq!(x.to_vec().unwrap(), numbers);

    let mut x = device.upload(&[[1.0f32, 2.0, 7.0, 7.0].into(); 2]).unwrap();
    let tuned = device.tune(&new_name(), [2, 1], |&items| {
        device.launch(items, set_xy(&mut x))
    });
    assert_eq!(accepted(&tuned.unwrap()), [2]);
}

#[test]
fn nor_do_a_few_at_the_end_of_a_large_buffer_or_many_before_an_unwritten_rest() {
    const LEN: usize = 300_001;
    let device = device();
    let accepted_of = |data: Vec<u32>, written: usize| {
        let mut x = device.upload(&data).unwrap();
        let tuned = device.tune(&new_name(), [0, 1], |&left_out| {
            device.launch(written - left_out, number(&mut x))
        });
        accepted(&tuned.unwrap())
    };
    let mut data = vec![0; LEN];
    data[LEN - 1] = LEN as u32;
    assert_eq!(accepted_of(data, LEN), [0]);
    assert_eq!(accepted_of((1..=LEN as u32).collect(), 123_457), [0]);
}

#[test]
fn nor_do_those_in_an_image() {
    let device = device();
    let mut image = Image2d::upload(&device, [3, 2], &[[1.0f32; 4]; 6]).unwrap();
    let launch = |&(width, _): &(usize, u8)| device.launch([width, 2], whiten(&mut image));
    let tuned = device.tune(&new_name(), [(3, 0), (2, 0), (3, 1)], launch);
    assert_eq!(accepted(&tuned.unwrap()), [(3, 0), (3, 1)]);
    assert_eq!(image.to_vec().unwrap(), [[1.0; 4]; 6]);
}

#[test]
fn nor_do_those_of_an_unchecked_launch() {
    let device = device();
    let from = device.upload(&[1, 2, 3]).unwrap();
    let mut to = device.upload(&[2, 4, 6]).unwrap();
    let tuned = device.tune(&new_name(), [3, 2], |&items| {
        // SAFETY: each buffer has an element for each work-item.
        unsafe { device.launch_unchecked(items, twice(&from, &mut to)) }
    });
    assert_eq!(accepted(&tuned.unwrap()), [3]);
}

#[test]
fn nor_do_those_between_two_launches() {
    let device = device();
    let mut between = device.upload(&[1, 2, 3]).unwrap();
    let mut to = device.zeros(3).unwrap();
    let tuned = device.tune(&new_name(), [3, 2], |&items| {
        device.launch(items, number(&mut between))?;
        device.launch(3, twice(&between, &mut to))
    });
    assert_eq!(accepted(&tuned.unwrap()), [3]);
}

#[test]
fn nor_do_those_beside_their_inputs_in_a_struct() {
    let device = device();
    let pairs = [1, 2, 3, 4].map(|given| Pair {
        given,
        doubled: 2 * given,
    });
    let mut x = device.upload(&pairs).unwrap();
    let launch = |&items: &usize| device.launch(items, double_pairs(&mut x));
    let tuned = device.tune(&new_name(), [4, 3], launch).unwrap();
    assert_eq!(accepted(&tuned), [4]);
    assert!(!tuned.to_string().contains("may cover"), "{tuned}");
}

#[test]
fn nor_do_those_behind_a_step_that_works_in_place() {
    let device = device();
    let mut to = device.upload(&[2, 4, 6, 8]).unwrap();
    let mut from = device.upload(&[1, 2, 3, 4]).unwrap();
    let tuned = device.tune(&new_name(), [4, 3], |&items| {
        device.launch(4, cap(&mut from))?;
        device.launch(items, twice(&from, &mut to))
    });
    assert_eq!(accepted(&tuned.unwrap()), [4]);
}

#[test]
fn the_table_says_where_they_may() {
    let device = device();
    let mut x = device.upload(&[1, 2, 3, 4, 2, 4, 6, 8]).unwrap();
    let launch = |&items: &usize| device.launch(items, double_first_half(&mut x));
    let table = device
        .tune(&new_name(), [4, 3], launch)
        .unwrap()
        .to_string();
    assert!(table.contains("may cover"), "{table}");
    assert!(
        table.contains("nothing in `x` of `double_first_half`"),
        "{table}"
    );

    // The winner alone reads its results, so it gets no zeros.
    let mut wasted = device.zeros(64).unwrap();
    let tuned = device.tune(&new_name(), [SLOW, 0], |&rounds| {
        device.launch(64, add(&mut wasted, 1, rounds))?;
        device.launch(4, number(&mut x))?;
        if rounds == 0 {
            x.to_vec()?;
        }
        Ok(())
    });
    let table = tuned.unwrap().to_string();
    assert!(table.contains("cannot safely be given zeros"), "{table}");
}

#[test]
fn nor_do_those_in_scratch_from_the_pool() {
    let device = fresh_device();
    let mut out = device.zeros::<u32>(8).unwrap();
    let tuned = device.tune(&new_name(), [8, 6], |&items| {
        let mut scratch = device.zeros(9)?;
        device.launch(items, number_by_promise(&mut scratch))?;
        out.copy_from(&scratch.slice(..8))
    });
    assert_eq!(accepted(&tuned.unwrap()), [8]);
}

#[test]
fn the_host_never_sees_the_zeros() {
    let device = device();
    let mut x = device.upload(&[1, 2, 99]).unwrap();
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        device.launch(2, number(&mut x))?;
        assert_eq!(x.try_clone()?.to_vec()?, [1, 2, 99]);
        Ok(())
    });
    assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
}

#[test]
fn a_closure_that_reads_only_now_and_then_is_judged_all_the_same() {
    let device = device();
    let mut x = device.upload(&[1, 2, 3, 4]).unwrap();
    let mut accepted_if = |reads: fn(usize) -> bool| {
        let mut runs = [0; 4];
        let tuned = device.tune(&new_name(), 0..4, |&candidate| {
            device.launch(if candidate == 2 { 3 } else { 4 }, number(&mut x))?;
            runs[candidate] += 1;
            if reads(runs[candidate]) {
                assert_eq!(x.to_vec()?, [1, 2, 3, 4]);
            }
            Ok(())
        });
        accepted(&tuned.unwrap())
    };
    // Each candidate's second run is the one from zeros.
    assert_eq!(accepted_if(|run| run == 2), [0, 1, 3]);
    let right_ones = accepted_if(|run| run == 2 || run == 3);
    assert!([0, 1, 3].iter().all(|one| right_ones.contains(one)));
}

/// Whether the closure faults on the tuner's zeros, with an access to element 1000.
fn faults_on_zeros(device: &Device, mut closure: impl FnMut() -> Result<()>) -> bool {
    let tuned = device.tune(&new_name(), [1, 2], |_| closure()).unwrap();
    assert_eq!(accepted(&tuned), [1, 2]);
    tuned.to_string().contains("[1000]")
}

#[test]
fn nor_does_it_hear_of_a_fault_that_they_cause() {
    let device = device();
    let mut at = device.upload(&[1]).unwrap();
    let mut counts = device.zeros(1).unwrap();
    assert!(faults_on_zeros(&device, || {
        device.launch(1, cap(&mut at))?;
        let event = device.launch_with_event(1, count_from_one(&at, &mut counts))?;
        event.wait().expect("the data is valid");
        device.finish().expect("the data is valid");
        Ok(())
    }));
    device.finish().unwrap();
}

#[test]
fn nor_does_a_loop_on_data_or_an_unchecked_reader_see_them() {
    let device = device();
    let mut parents = device.upload(&[0, 2, 2]).unwrap();
    assert!(!faults_on_zeros(&device, || device.launch(1, find_root(&mut parents))));

    // The sanitizer guards even an unchecked launch, so a zero would show as a fault.
    let device = device.sanitized().unwrap();
    let mut x = device.upload(&[3, 4]).unwrap();
    assert!(!faults_on_zeros(&device, || {
        // SAFETY: `x[0]` is not zero.
        unsafe { device.launch_unchecked(1, divide(&mut x)) }
    }));
}

#[test]
fn nor_does_a_loop_on_a_constant_slice_of_a_large_buffer() {
    let device = device();
    let len = device.limits().constant_memory / 4 + 1;
    let mut steps = device.zeros(len).unwrap();
    steps.fill(5).unwrap();
    let mut counts = device.zeros(1).unwrap();
    assert!(!faults_on_zeros(&device, || {
        device.launch(1, cap(&mut steps.slice_mut(..1)))?;
        device.launch(1, march(&steps.slice(..1), &mut counts))
    }));
}

#[test]
fn nor_does_a_thread_that_helps_the_closure() {
    let device = device();
    let mut step = device.upload(&[5]).unwrap();
    for is_launch in [false, true] {
        let tuned = device.tune(&new_name(), [1, 2], |_| {
            device.launch(1, cap(&mut step))?;
            let help = || match is_launch {
                false => assert_eq!(step.to_vec().unwrap(), [5]),
                true => {
                    let mut counts = device.zeros(1).unwrap();
                    device.launch(1, march(&step, &mut counts)).unwrap();
                    assert_eq!(counts.to_vec().unwrap(), [1]);
                }
            };
            std::thread::scope(|scope| scope.spawn(help).join().unwrap());
            Ok(())
        });
        assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
    }
}

#[test]
fn nor_does_a_buffer_that_the_closure_makes_and_keeps() {
    let device = device();
    let mut x = device.upload(&[5]).unwrap();
    let mut kept = Vec::new();
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        device.launch(1, cap(&mut x))?;
        kept.push(x.try_clone()?);
        Ok(())
    });
    tuned.unwrap();
    assert!(kept.iter().all(|copy| copy.to_vec().unwrap() == [5]));
}
