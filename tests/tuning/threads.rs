//! The work of threads other than the closure's.

use crate::common::{assert_fails, fresh_device};
use crate::{SLOW, accepted, add, new_name};
use cl_kernel::Result;

fn on_another_thread(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn another_thread_keeps_its_writes_to_the_same_buffer_and_the_table_says_so() {
    let device = fresh_device();
    let mut x = device.zeros::<u32>(4).unwrap();
    let (mut ours, mut theirs) = x.split_at_mut(2);
    let alone = device.tune(&new_name(), [1], |_| device.launch(2, add(&mut ours, 1, 0)));
    assert!(alone.unwrap().to_string().ends_with("best"));

    let mut runs = 0;
    let tuned = device.tune(&new_name(), [1, 2], |_| {
        runs += 1;
        device.launch(2, add(&mut ours, 1, 0))?;
        on_another_thread(|| device.launch(2, add(&mut theirs, 1, 0)))
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [1, 2]);
    assert!(tuned.to_string().contains("`all_threads`"), "{tuned}");
    drop((ours, theirs));
    assert_eq!(x.to_vec().unwrap(), [0, 0, runs, runs]);
}

#[test]
fn a_closure_that_only_hands_out_work_is_told_of_the_setting() {
    let device = fresh_device();
    let mut x = device.zeros::<u32>(4).unwrap();
    let tuned = device.tune(&new_name(), [1], |_| {
        on_another_thread(|| device.launch(4, add(&mut x, 1, 0)))
    });
    assert_fails(tuned, &["`all_threads`", "nor undone"]);
}

#[test]
fn with_all_threads_their_work_is_timed_compared_and_put_back() {
    let device = fresh_device();
    let elsewhere = fresh_device();
    let mut x = device.upload(&[5u32; 128]).unwrap();
    let mut unrelated = elsewhere.zeros::<u32>(1).unwrap();
    let mut runs = 0;
    let candidates = [(64, SLOW), (63, 0), (65, 0), (64, 0)];
    let tuner = device.tuner().all_threads(true);
    let tuned = tuner.tune(&new_name(), candidates, |&(items, rounds)| {
        runs += 1;
        on_another_thread(|| elsewhere.launch(1, add(&mut unrelated, 1, 0)))?;
        let (left, right) = x.split_at_mut(64);
        let device = &device;
        std::thread::scope(|scope| {
            for mut half in [left, right] {
                let mut launch =
                    move || device.new_queue()?.launch(items, add(&mut half, 1, rounds));
                scope.spawn(move || launch().unwrap());
            }
        });
        Ok(())
    });
    let tuned = tuned.unwrap();
    assert_eq!(accepted(&tuned), [(64, SLOW), (64, 0)]);
    assert_eq!(*tuned.best(), (64, 0));
    assert_eq!(x.to_vec().unwrap(), [5; 128]);
    assert_eq!(unrelated.to_vec().unwrap(), [runs]);
}
