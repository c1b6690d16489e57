//! Which results count as the same.

use crate::common::device;
use crate::{SLOW, accepted, add, new_name};
use cl_kernel::{Image1dBuffer, Image2d, Tuner, cl_kernel};

cl_kernel! {
    typedef struct { uchar tag; float3 place; long count; float weights[2]; } Item;

    kernel void set_float(global float* x, uint at, float value) { x[at] = value; }

    kernel void set_word(global uint* x, uint at, uint value) { x[at] = value; }

    kernel void copy_floats(global const float* from, global float* to) {
        to[get_global_id(0)] = from[get_global_id(0)];
    }

    kernel void set_vectors(global float4* x, float4 value) { x[get_global_id(0)] = value; }

    kernel void set_double(global double* x, double value) { x[0] = value; }

    kernel void set_half(global half* x, float value) { vstore_half(value, 0, x); }

    /// Sets every byte first, so the padding has `noise`.
    kernel void set_item(global Item* x, uchar noise, long count, float weight) {
        for (uint i = 0; i < sizeof(Item); i++) ((global uchar*)x)[i] = noise;
        x->tag = 1;
        x->place.x = x->place.y = x->place.z = 1e9f;
        x->count = count;
        x->weights[0] = 1.0f;
        x->weights[1] = weight;
    }

    kernel void swap_words(global void* x) {
        global uint* words = x;
        uint first = words[0];
        words[0] = words[1];
        words[1] = first;
    }

    kernel void paint(write_only image2d_t image, float shade) {
        write_imagef(image, (int2)(get_global_id(0), get_global_id(1)), (float4)(shade));
    }
}

/// The positions of the values that pass for the first, written before these neighbours.
fn same_floats(tuner: Tuner, neighbours: &[f32], values: &[f32]) -> Vec<usize> {
    let results = values.iter().map(|&value| [&[value], neighbours].concat());
    same_results(tuner, &vec![0.0; 1 + neighbours.len()], results.collect())
}

/// The positions of the results that pass for the first, written over the start of `before`.
fn same_results(tuner: Tuner, before: &[f32], results: Vec<Vec<f32>>) -> Vec<usize> {
    let device = device();
    let mut x = device.upload(before).unwrap();
    let tuned = tuner.tune(&new_name(), 0..results.len(), |&index| {
        let from = device.upload(&results[index])?;
        device.launch(from.len(), copy_floats(&from, &mut x))
    });
    accepted(&tuned.unwrap())
}

/// The same for a buffer full of one vector.
fn same_vectors(vectors: &[[f32; 4]]) -> Vec<usize> {
    let device = device();
    let mut x = device.zeros(100).unwrap();
    let launch = |&index: &usize| device.launch(100, set_vectors(&mut x, vectors[index].into()));
    accepted(&device.tune(&new_name(), 0..vectors.len(), launch).unwrap())
}

#[test]
fn floats_have_a_tolerance_that_can_be_set() {
    let tuner = || device().tuner();
    let values = [100.0, 100.001, 100.5, 120.0, f32::NAN, f32::INFINITY];
    assert_eq!(same_floats(tuner(), &[], &values), [0, 1]);
    assert_eq!(same_floats(tuner().tolerance(0.0), &[], &values), [0]);
    assert_eq!(
        same_floats(tuner().tolerance(0.01), &[], &values),
        [0, 1, 2]
    );
    assert_eq!(same_floats(tuner().compare(false), &[], &values).len(), 6);

    assert_eq!(
        same_floats(tuner(), &[], &[f32::NAN, -f32::NAN, 1.0]),
        [0, 1]
    );
    assert_eq!(same_floats(tuner(), &[], &[f32::INFINITY, f32::MAX]), [0]);
    assert_eq!(same_floats(tuner(), &[], &[0.0, -0.0, 1e-20]), [0, 1]);
}

#[test]
fn neighbours_excuse_cancellation_but_outliers_excuse_nothing() {
    let tuner = || device().tuner();
    assert_eq!(
        same_floats(tuner(), &[5.0; 9], &[1e-6, -2e-6, 0.01]),
        [0, 1]
    );
    assert_eq!(same_floats(tuner(), &[1.0, 1.0, 1e12], &[1.0, 1.1]), [0]);
    assert_eq!(same_floats(tuner(), &[f32::MAX; 9], &[1.0, 1.1]), [0]);
}

#[test]
fn a_mask_excuses_nothing_however_much_it_covers() {
    // It takes a score's place, or is added to it.
    let masks: [fn(f32) -> f32; 3] = [|_| -1e9, |score| score - 1e6, |score| score - 1e4];
    for mask in masks {
        for one_unmasked_in in [3, 200] {
            let scores = |error: f32| {
                let score = |i: usize| match (i as f32).sin() * 10.0 {
                    score if i.is_multiple_of(one_unmasked_in) => score + error,
                    score => mask(score),
                };
                Vec::from_iter((0..4096).map(score))
            };
            let results = [0.0, 1e-5, 0.1].map(scores);
            let same = same_results(device().tuner(), &[0.0; 4096], results.into());
            assert_eq!(same, [0, 1], "{} {one_unmasked_in}", mask(0.0));
        }
    }
}

#[test]
fn an_absolute_tolerance_excuses_a_lone_sum_that_cancels() {
    let tuner = || device().tuner();
    let sums = [1e-7, -2e-7, 1e-5, f32::INFINITY];
    assert_eq!(same_floats(tuner(), &[], &sums), [0]);
    let absolute = || tuner().absolute_tolerance(1e-6);
    assert_eq!(same_floats(absolute(), &[], &sums), [0, 1]);

    let large = [100.0, 100.001];
    assert_eq!(same_floats(absolute(), &[], &large), [0, 1]);
    assert_eq!(same_floats(absolute().tolerance(0.0), &[], &large), [0]);
}

#[test]
fn numbers_that_are_not_written_excuse_nothing() {
    let results = || {
        vec![
            vec![3.0; 10],
            vec![3.00001; 10],
            vec![9e4; 10],
            vec![-5.0; 10],
        ]
    };
    let mut before = vec![1e9; 100];
    assert_eq!(same_results(device().tuner(), &before, results()), [0, 1]);
    before[..10].fill(3.0);
    assert_eq!(same_results(device().tuner(), &before, results()), [0, 1]);

    // A sample of the whole buffer would miss the few that are written.
    let sums = [1e-6, -2e-6, 0.01].map(|sum| vec![5.0, sum, 5.0]);
    let before = vec![1e9; 1 << 20];
    assert_eq!(same_results(device().tuner(), &before, sums.into()), [0, 1]);
}

#[test]
fn neighbours_that_held_the_answer_already_excuse_cancellation() {
    for earlier_sum in [1e-6, 3e-6] {
        let sums = [1e-6, -2e-6, 0.01].map(|sum| vec![sum, 5.0, 5.0]);
        let before = [earlier_sum, 5.0, 5.0];
        assert_eq!(same_results(device().tuner(), &before, sums.into()), [0, 1]);
    }
}

#[test]
fn other_lanes_excuse_only_their_own_rounding() {
    let beside = |last| [1000.0, 2000.0, 3000.0, last];
    assert_eq!(same_vectors(&[0.01, 0.0, -0.05].map(beside)), [0]);
    assert_eq!(
        same_vectors(&[2e-4, -3e-4, 0.0, 0.1].map(beside)),
        [0, 1, 2]
    );
    assert_eq!(same_vectors(&[0.0, 2e-4, 0.1].map(beside)), [0, 1]);
    assert_eq!(same_vectors(&[1.0, 1.1].map(|x| [x, 1.0, 1.0, 1e24])), [0]);
}

#[test]
fn neighbours_count_whichever_launch_wrote_them() {
    let device = device();
    let mut x = device.zeros::<f32>(8).unwrap();
    let ones = device.upload(&[1.0; 7]).unwrap();
    let tuned = device.tune(&new_name(), [1e-8, 2e-8, 0.1], |&sum| {
        device.launch(1, set_float(&mut x.slice_mut(..1), 0, sum))?;
        device.launch(7, copy_floats(&ones, &mut x.slice_mut(1..)))
    });
    assert_eq!(accepted(&tuned.unwrap()), [1e-8, 2e-8]);
}

#[test]
fn each_width_has_its_own_default() {
    let device = device();
    let mut x = device.zeros::<f64>(1).unwrap();
    let launch = |&value: &f64| device.launch(1, set_double(&mut x, value));
    let tuned = device.tune(&new_name(), [1.0, 1.0 + 1e-13, 1.0 + 1e-6], launch);
    assert_eq!(accepted(&tuned.unwrap()), [1.0, 1.0 + 1e-13]);

    let mut x = device.zeros(1).unwrap();
    let launch = |&value: &f32| device.launch(1, set_half(&mut x, value));
    let tuned = device
        .tune(&new_name(), [-3.0, -3.004, 3.0, -3.25], launch)
        .unwrap();
    assert_eq!(accepted(&tuned), [-3.0, -3.004]);
    assert!(
        tuned.to_string().contains("-3.25 instead of -3.0"),
        "{tuned}"
    );
}

#[test]
fn a_struct_is_compared_by_its_fields_and_not_its_padding() {
    let device = device();
    let mut x = device.zeros::<Item>(1).unwrap();
    let big = 1 << 60;
    let candidates = [
        (0, big, 1.0),
        (255, big, 1.000001),
        (0, big + 1, 1.0),
        (0, big, 1.5),
    ];
    let tuned = device.tune(&new_name(), candidates, |&(noise, count, weight)| {
        device.launch(1, set_item(&mut x, noise, count, weight))
    });
    assert_eq!(accepted(&tuned.unwrap()), candidates[..2]);
}

#[test]
fn scratch_is_free_but_what_is_copied_out_of_it_is_compared() {
    let device = device();
    let mut out = device.zeros::<f32>(1).unwrap();
    let mut kept = None;
    let candidates = [(1, 1.0), (2, 1.000001), (3, 2.0)];
    let tuned = device.tune(&new_name(), candidates, |&(len, value)| {
        let kept = kept.get_or_insert_with(|| device.zeros::<u32>(4).unwrap());
        device.launch(len, add(kept, 1, 0))?;
        let mut scratch = device.zeros::<f32>(len)?;
        device.launch(1, set_float(&mut scratch, 0, value))?;
        out.copy_from(&scratch.slice(..1))
    });
    assert_eq!(accepted(&tuned.unwrap()), candidates[..2]);
}

#[test]
fn floats_that_are_moved_as_bytes_keep_their_tolerance() {
    let device = device();
    let mut x = device.zeros::<f32>(2).unwrap();
    let mut bytes = device.zeros::<u8>(8).unwrap();
    let tuned = device.tune(&new_name(), [1.0, 1.000001, 2.0], |&value| {
        device.launch(1, set_float(&mut x, 0, value))?;
        device.launch(1, swap_words(&mut x.cast_mut::<u8>()?))?;
        bytes.copy_from(&x.cast()?)?;
        x.cast_mut()?.copy_from(&bytes)?;
        bytes.fill(0)
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [1.0, 1.000001]);
    assert!(tuned.to_string().contains("2.0 instead of 1.0"), "{tuned}");
}

/// Whether a write of `second` passes for one of `first`. Each is a kernel's type, and the bits.
fn passes_for(first: (&str, u32), second: (&str, u32)) -> bool {
    let device = device();
    let mut x = device.zeros::<u32>(1).unwrap();
    let tuned = device.tune(
        &new_name(),
        [("faulty", 0), first, second],
        |&(ty, bits)| {
            let float = f32::from_bits(bits);
            match ty {
                "faulty" => device.launch(1, set_float(&mut x.cast_mut()?, 1, 0.0)),
                "float" => device.launch(1, set_float(&mut x.cast_mut()?, 0, float)),
                "uint" => device.launch(1, set_word(&mut x, 0, bits)),
                _ => x.cast_mut::<u8>()?.slice_mut(..).fill(bits as u8),
            }
        },
    );
    accepted(&tuned.unwrap()).contains(&second)
}

#[test]
fn the_references_types_decide() {
    let one = 1.0f32.to_bits();
    assert!(!passes_for(("uint", one), ("float", one + 1)));
    assert!(passes_for(("uint", one), ("float", one)));
    assert!(passes_for(("float", one), ("uint", one + 1)));
    assert!(!passes_for(("bytes", 0x3f), ("float", 0x3f3f3f40)));
}

#[test]
fn each_part_of_a_buffer_has_the_type_that_wrote_it_last() {
    let device = device();
    let before = [7u32, 8, 9, 10];
    let mut x = device.upload(&before).unwrap();
    let candidates = [(100_000, 1.0), (100_000, 1.000001), (100_001, 1.0)];
    for ends_with_words in [false, true] {
        let tuned = device.tune(&new_name(), candidates, |&(word, float)| {
            x.fill(0)?;
            device.launch(1, set_word(&mut x.slice_mut(..2), 1, word))?;
            device.launch(1, set_float(&mut x.slice_mut(2..3).cast_mut()?, 0, float))?;
            let last = usize::from(ends_with_words);
            device.launch(last, set_word(&mut x.slice_mut(3..), 0, 1))
        });
        let tuned = tuned.unwrap();
        assert_eq!(accepted(&tuned), candidates[..2]);
        assert!(tuned.to_string().contains("element 1 of"), "{tuned}");
        assert_eq!(x.to_vec().unwrap(), before);
    }
}

#[test]
fn a_write_to_one_lane_leaves_the_other_vectors_whole() {
    let device = device();
    let mut x = device.zeros(3).unwrap();
    let tuned = device.tune(&new_name(), [1.0, 1.000001, 2.0], |&value| {
        device.launch(3, set_vectors(&mut x, [value; 4].into()))?;
        let mut floats = x.cast_mut()?;
        device.launch(1, set_float(&mut floats.slice_mut(5..6), 0, value))
    });
    assert_eq!(accepted(&tuned.unwrap()), [1.0, 1.000001]);
}

#[test]
fn floats_that_only_the_host_writes_have_their_tolerance() {
    let device = device();
    let mut x = device.zeros::<u32>(1).unwrap();
    let mut total = device.zeros::<f32>(1).unwrap();
    let tuned = device.tune(&new_name(), [1.0, 1.000001, 2.0], |&value| {
        device.launch(1, add(&mut x, 1, 0))?;
        total.write(&[value])
    });
    assert_eq!(accepted(&tuned.unwrap()), [1.0, 1.000001]);
}

#[test]
fn so_have_arrays_of_floats_that_no_kernel_names() {
    let device = device();
    let mut x = device.zeros::<[[f32; 3]; 2]>(1).unwrap();
    for is_copied in [false, true] {
        let tuned = device.tune(&new_name(), [1.0, 1.000001, 2.0], |&value| {
            device.launch(1, set_float(&mut x.cast_mut()?, 4, value))?;
            match is_copied {
                true => x.try_clone().and_then(|copy| x.copy_from(&copy)),
                false => x.map().map(drop),
            }
        });
        assert_eq!(accepted(&tuned.unwrap()), [1.0, 1.000001]);
    }
}

#[test]
fn a_tiny_half_may_be_rounded_the_other_way() {
    let device = device();
    let mut x = device.zeros(1).unwrap();
    let step = 2f32.powi(-24);
    let launch = |&steps: &u8| device.launch(1, set_half(&mut x, f32::from(steps) * step));
    let tuned = device.tune(&new_name(), [8, 9, 12], launch);
    assert_eq!(accepted(&tuned.unwrap()), [8, 9]);
}

#[test]
fn a_spoiled_buffer_that_the_reference_leaves_alone_rejects_no_one() {
    let device = device();
    let mut x = device.zeros::<u32>(1).unwrap();
    let mut spoiled = device.zeros::<u32>(1).unwrap();
    device.launch(2, add(&mut spoiled, 1, 0)).unwrap();
    device.finish().unwrap_err();
    let tuned = device.tune(&new_name(), [1, 2, 3], |&candidate| {
        if candidate == 2 {
            spoiled.fill(1)?;
        }
        device.launch(1, add(&mut x, 1, 0))
    });
    assert_eq!(accepted(&tuned.unwrap()), [1, 2, 3]);
    spoiled.to_vec().unwrap_err();
}

#[test]
fn writing_what_the_reference_left_alone_is_a_difference() {
    let device = device();
    let mut x = device.zeros::<u32>(8).unwrap();
    let tuned = device.tune(&new_name(), [(4, 4), (8, 4), (8, 5)], |&(len, items)| {
        device.launch(items, add(&mut x.slice_mut(..len), 1, 0))
    });
    assert_eq!(accepted(&tuned.unwrap()), [(4, 4), (8, 4)]);
}

#[test]
fn images_are_compared_and_put_back() {
    let device = device();
    let pixels: Vec<_> = (0..15).map(|i| [i as f32; 4]).collect();
    let mut image = Image2d::upload(&device, [5, 3], &pixels).unwrap();
    let launch = |&shade: &f32| device.launch([5, 3], paint(&mut image, shade));
    let tuned = device.tune(&new_name(), [0.5, 0.500001, 0.6], launch);
    assert_eq!(accepted(&tuned.unwrap()), [0.5, 0.500001]);
    assert_eq!(image.to_vec().unwrap(), pixels);
}

#[test]
fn so_is_an_image_that_has_a_buffer_behind_it() {
    let device = device();
    let mut line = Image1dBuffer::upload(&device, [5], &[[3.0f32; 4]; 5]).unwrap();
    let mut x = device.zeros(1).unwrap();
    let tuned = device.tune(&new_name(), [0.5, 0.500001, 0.6], |&shade| {
        line.write(&[[shade; 4]; 5])?;
        device.launch(1, add(&mut x, 1, 0))
    });
    assert_eq!(accepted(&tuned.unwrap()), [0.5, 0.500001]);
    assert_eq!(line.to_vec().unwrap(), [[3.0; 4]; 5]);
}

#[test]
fn the_table_says_when_there_was_nothing_to_compare() {
    let device = device();
    let table = |tuner: Tuner, keeps_results: bool| {
        let mut kept = device.zeros::<u32>(4).unwrap();
        let tuned = tuner.tune(&new_name(), [1, 2], |&amount| {
            let mut own = device.zeros::<u32>(4)?;
            let x = if keeps_results { &mut kept } else { &mut own };
            device.launch(4, add(x, amount, 0))
        });
        tuned.unwrap().to_string()
    };
    assert!(table(device.tuner(), false).contains("no results were compared"));
    assert!(!table(device.tuner(), true).contains("compared"));
    assert!(!table(device.tuner().compare(false), false).contains("compared"));
}

#[test]
fn a_winner_that_is_right_only_at_first_is_rejected() {
    let device = device();
    let mut x = device.zeros::<u32>(64).unwrap();
    let mut has_run = false;
    let tuned = device.tune(&new_name(), [SLOW, 0], |&rounds| {
        let is_wrong = rounds == 0 && std::mem::replace(&mut has_run, true);
        device.launch(64, add(&mut x, 1 + u32::from(is_wrong), rounds))
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [SLOW]);
    assert!(tuned.to_string().contains("in a later run"), "{tuned}");
}

#[test]
fn a_reference_that_varies_is_kept_and_the_table_says_so() {
    let device = device();
    let mut x = device.zeros::<u32>(4).unwrap();
    let mut amount = 0;
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        amount += 1;
        device.launch(4, add(&mut x, amount, 0))
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [1]);
    assert!(tuned.to_string().contains("results vary"), "{tuned}");
}

#[test]
fn a_reference_that_fails_later_judges_no_one() {
    let device = device();
    let mut x = device.zeros::<u32>(4).unwrap();
    // Before the others are admitted, and after.
    for good_runs in [1, 2] {
        let mut runs = 0;
        let candidates = ["flaky", "right", "like flaky", "right too"];
        let tuned = device.tune(&new_name(), candidates, |&candidate| {
            runs += u32::from(candidate == "flaky");
            match candidate {
                "flaky" if runs > good_runs => device.launch(5, add(&mut x, 9, 0)),
                "flaky" | "like flaky" => device.launch(4, add(&mut x, 9, 0)),
                _ => device.launch(4, add(&mut x, 1, 0)),
            }
        });
        assert_eq!(accepted(&tuned.unwrap()), ["right", "right too"]);
    }
}
