//! Whatever a run writes is put back, and nothing else is.

use crate::common::{assert_fails, device, fresh_device};
use crate::{accepted, add, new_name};
use cl_kernel::{Buffer, Image2d};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;

#[test]
fn every_run_starts_from_the_original_however_it_writes() {
    let device = device();
    let second = device.new_queue().unwrap();
    let original: Vec<u32> = (0..40).collect();
    let mut x = device.upload(&original).unwrap();
    let mut whole = device.upload(&[9u32]).unwrap();
    let mut image = Image2d::upload(&device, [1, 1], &[3u8]).unwrap();
    let sevens = device.upload(&[7u32; 4]).unwrap();

    let tuned = device.tune(&new_name(), [1, 2], |_| {
        assert_eq!(x.to_vec()?, original);
        assert_eq!(whole.to_vec()?, [9]);
        assert_eq!(image.to_vec()?, [3]);
        device.launch(4, add(&mut x.slice_mut(4..8), 1, 0))?;
        device.launch(4, add(&mut x.slice_mut(10..14), 1, 0))?;
        second.launch(14, add(&mut x.slice_mut(2..16), 1, 0))?;
        device
            .launch_with_event(4, add(&mut x.slice_mut(14..18), 1, 0))?
            .wait()?;
        x.slice_mut(20..24).fill(0)?;
        x.slice_mut(24..26).write(&[0, 0])?;
        x.slice_mut(26..30).copy_from(&sevens)?;
        x.slice_mut(30..32)
            .cast_mut::<u8>()?
            .slice_mut(1..6)
            .fill(255)?;
        whole.map()?[0] = 0;
        image.write(&[4])
    });
    assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
    assert_eq!(x.to_vec().unwrap(), original);
    assert_eq!(whole.to_vec().unwrap(), [9]);
}

#[test]
fn a_panic_puts_things_back_and_ends_the_trial() {
    let device = device();
    let mut x = device.upload(&[1u32; 4]).unwrap();
    let tune = || {
        device.tune(&new_name(), [4, 5], |&items| {
            device.launch(items, add(&mut x, 1, 0))?;
            assert_eq!(items, 4, "on purpose");
            Ok(())
        })
    };
    assert!(catch_unwind(AssertUnwindSafe(tune)).is_err());
    device.finish().unwrap();
    assert_eq!(x.to_vec().unwrap(), [1; 4]);
    device.launch(4, add(&mut x, 1, 0)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [2; 4]);
}

#[test]
fn an_earlier_fault_survives_and_one_on_an_empty_slice_does_not() {
    let device = device();
    let mut spoiled = device.zeros::<u32>(4).unwrap();
    device.launch(5, add(&mut spoiled, 1, 0)).unwrap();
    let mut empty = device.zeros::<u32>(0).unwrap();
    let tuned = device.tune(&new_name(), [true, false], |&overruns| {
        device.launch(usize::from(overruns), add(&mut empty, 1, 0))?;
        spoiled.fill(0)
    });
    assert_eq!(accepted(&tuned.unwrap()), [false]);
    assert_eq!(empty.to_vec().unwrap(), []);
    assert_fails(device.finish(), &["`add`", "4 elements"]);
    assert_fails(spoiled.to_vec(), &["`add`"]);
}

#[test]
fn a_table_that_the_closure_uploads_once_keeps_its_contents() {
    let device = device();
    let mut table: Option<Buffer<u32>> = None;
    let mut x = device.zeros::<u32>(2).unwrap();
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        x.copy_from(table.get_or_insert_with(|| device.upload(&[5, 6]).unwrap()))
    });
    assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
    assert_eq!(table.unwrap().to_vec().unwrap(), [5, 6]);
}

#[test]
fn a_mapping_that_outlives_its_run_is_not_pulled_away() {
    let device = device();
    let mut x = device.upload(&[1u32; 4]).unwrap();
    let mut y = device.zeros::<u32>(1).unwrap();
    let mut unmapped = Some(&mut x);
    let mut mapped = None;
    let tuned = device.tune(&new_name(), [1], |_| {
        if let Some(x) = unmapped.take() {
            device.launch(4, add(x, 1, 0))?;
            mapped = Some(x.map()?);
        }
        device.launch(1, add(&mut y, 1, 0))
    });
    tuned.unwrap();
    device.finish().unwrap();
    assert_eq!(*mapped.unwrap(), [2; 4]);
}

#[test]
fn a_closure_can_tune_too_and_be_profiled() {
    let device = device();
    let profiler = device.profile().unwrap();
    let mut x = device.zeros::<u32>(4).unwrap();
    let inner_name = new_name();
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        device.launch(4, add(&mut x, 1, 0))?;
        let inner = device.tune(&inner_name, [10], |&amount| {
            device.launch(4, add(&mut x, amount, 0))
        })?;
        device.launch(4, add(&mut x, *inner.best(), 0))?;
        assert_eq!(x.to_vec()?, [11; 4]);
        Ok(())
    });
    assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
    assert_eq!(x.to_vec().unwrap(), [0; 4]);
    assert!(profiler.finish().unwrap().to_string().contains("\nadd "));
}

#[test]
fn a_finish_in_the_closure_reports_only_the_runs_own_faults() {
    let device = device();
    let mut spoiled = device.zeros::<u32>(7).unwrap();
    device.launch(8, add(&mut spoiled, 1, 0)).unwrap();
    let mut x = device.zeros::<u32>(4).unwrap();
    let tuned = device.tune(&new_name(), [4, 5], |&items| {
        device.launch(items, add(&mut x, 1, 0))?;
        let finished = device.finish();
        assert_eq!(finished.is_ok(), items == 4, "{finished:?}");
        finished
    });
    assert_eq!(accepted(&tuned.unwrap()), [4]);
    assert_fails(device.finish(), &["`add`", "7 elements"]);
}

#[test]
fn buffers_that_the_closure_replaces_do_not_pile_up() {
    let device = fresh_device();
    let mut x = device.zeros::<u32>(1024).unwrap();
    let tuned = device.tune(&new_name(), 0..20, |_| {
        device.launch(4, add(&mut x, 1, 0))?;
        x = device.zeros(1024)?;
        Ok(())
    });
    tuned.unwrap();
    let allocations = device.__statistics().allocations.load(Relaxed);
    assert!(allocations < 20, "{allocations}");
}

#[test]
fn a_fault_on_scratch_that_the_closure_keeps_stays_with_its_candidate() {
    let device = device();
    let mut scratch: Option<Buffer<u32>> = None;
    let mut x = device.zeros::<u32>(2).unwrap();
    let tuned = device.tune(&new_name(), [3, 2, 4], |&items| {
        let scratch = scratch.get_or_insert_with(|| device.upload(&[0, 0, 8]).unwrap());
        device.launch(items, add(&mut scratch.slice_mut(..2), 1, 0))?;
        x.copy_from(&scratch.slice(..2))
    });
    assert_eq!(accepted(&tuned.unwrap()), [2]);
    assert_eq!(scratch.unwrap().to_vec().unwrap(), [0, 0, 8]);
    device.finish().unwrap();
}

#[test]
fn an_earlier_fault_on_a_part_of_a_buffer_does_not_spread() {
    let device = device();
    let mut x = device.upload(&[1u32; 6]).unwrap();
    device
        .new_queue()
        .unwrap()
        .launch(3, add(&mut x.slice_mut(2..4), 1, 0))
        .unwrap();
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        x.fill(0)?;
        device.launch(6, add(&mut x, 1, 0))
    });
    assert_eq!(accepted(&tuned.unwrap()), [1, 2]);
    assert_eq!(x.slice(..2).to_vec().unwrap(), [1; 2]);
    assert_eq!(x.slice(4..).to_vec().unwrap(), [1; 2]);
    assert_fails(x.slice(3..4).to_vec(), &["`add`", "2 elements"]);
}
