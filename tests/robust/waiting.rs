//! What waits for a long kernel, and what does not.

use crate::common::{assert_fails, device, fresh_device, with_environment};
use crate::gate::Gate;
use crate::mock::with_mock;
use crate::{add, gather, pick};
use cl_kernel::{Buffer, Event, Result};
use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

#[test]
fn a_correct_launch_is_not_blamed_for_the_faults_queued_before_it() -> Result<()> {
    let device = device();
    let at = device.upload(&[9, 0])?;
    let x = device.upload(&[1])?;
    let mut bad = device.zeros(1)?;
    let mut good = device.zeros(1)?;
    Gate::close(&device).does_not_stop(|| {
        // NVIDIA's queue holds about a thousand commands.
        for _ in 0..600 {
            device.launch(1, gather(&at, &x, &mut bad))?;
        }
        device.launch(1, gather(&at.slice(1..), &x, &mut good))
    })?;
    assert_eq!(good.to_vec()?, [1]);
    assert_fails(bad.to_vec(), &["x[9]"]);
    Ok(())
}

#[test]
fn a_busy_queue_with_faults_holds_up_no_other() -> Result<()> {
    let busy = fresh_device();
    let free = busy.new_queue()?;
    let at = busy.upload(&[9])?;
    let x = busy.upload(&[1])?;
    let mut bad = busy.zeros(1)?;
    // The same grid on both queues, since PoCL 5 must keep different ones apart.
    let mut good = free.zeros(1)?;
    busy.launch(1, gather(&at, &x, &mut bad))?;
    let gate = Gate::close(&busy);
    busy.launch(1, gather(&at, &x, &mut bad))?;
    gate.does_not_stop(|| {
        for _ in 0..1200 {
            pick(&free, 1, &mut good)?;
        }
        assert_eq!(good.to_vec()?, [11]);
        pick(&free, 7, &mut good)?;
        assert_fails(good.to_vec(), &["x[7]"]);
        assert_fails(free.finish(), &["x[7]"]);
        Ok(())
    })?;
    assert_fails(busy.finish(), &["x[9]"]);
    Ok(())
}

#[test]
fn a_thread_that_waits_holds_up_no_other() -> Result<()> {
    let busy = fresh_device();
    let free = busy.new_queue()?;
    let mut bad = busy.zeros(1)?;
    let mut good = free.zeros(3)?;
    pick(&busy, 9, &mut bad)?;
    let gate = Gate::close(&busy);
    std::thread::scope(|scope| {
        scope.spawn(|| assert_fails(bad.to_vec(), &["x[9]"]));
        scope.spawn(|| assert_fails(busy.finish(), &["x[9]"]));
        gate.does_not_stop(|| {
            for _ in 0..200 {
                free.launch(3, add(1, &mut good))?;
                free.finish()?;
            }
            assert_eq!(good.to_vec()?, [200; 3]);
            Ok(())
        })
    })
}

#[test]
fn an_event_waits_for_no_later_launch() -> Result<()> {
    let device = device();
    let at = device.upload(&[9])?;
    let x = device.upload(&[1])?;
    let mut out = device.zeros(1)?;
    let first = device.launch_with_event(1, gather(&at, &x, &mut out))?;
    let gate = Gate::close(&device);
    let second = device.launch_with_event(1, gather(&at, &x, &mut out))?;
    gate.does_not_stop(|| {
        assert_fails(first.wait(), &["x[9]"]);
        assert!(!second.is_done());
    });
    assert_fails(second.wait(), &["x[9]"]);
    Ok(())
}

struct Bell {
    index: usize,
    rung: mpsc::Sender<usize>,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.rung.send(self.index);
    }
}

fn threads() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

#[test]
fn pending_futures_share_one_thread_and_wake_in_any_order() {
    with_environment(&[], || {
        let busy = device();
        let soon = busy.new_queue().unwrap();
        let late_gate = Gate::close(&busy);
        let soon_gate = Gate::close(&soon);
        let mut events: Vec<Event> = (0..300).map(|_| busy.event().unwrap()).collect();
        events.push(soon.event().unwrap());

        let (rung, rings) = mpsc::channel();
        let mut poll = |index: usize| {
            let rung = rung.clone();
            let waker = Waker::from(Arc::new(Bell { index, rung }));
            Pin::new(&mut events[index]).poll(&mut Context::from_waker(&waker))
        };
        let next = || rings.recv_timeout(Duration::from_secs(60)).unwrap();
        let before = threads();
        assert!((0..=300).all(|index| poll(index).is_pending()));
        assert_eq!(threads(), before + 1);

        drop(soon_gate);
        assert_eq!(next(), 300);
        assert_eq!(poll(300), Poll::Ready(Ok(())));
        drop(late_gate);
        for _ in 0..300 {
            assert_eq!(poll(next()), Poll::Ready(Ok(())));
        }
    });
}

#[test]
fn the_host_does_not_run_far_ahead_with_temporary_buffers() -> Result<()> {
    const MIB: usize = 1 << 18;
    /// The pool's 64 buffers, and two checkpoints.
    const MOST_AHEAD: usize = 200;
    let device = fresh_device();
    let mut ends = VecDeque::new();
    for round in 0..500 {
        // Of different sizes, so that the pool does not serve them.
        let mut temporary = device.zeros(MIB + round)?;
        for _ in 0..4 {
            device.launch(MIB, add(1, &mut temporary))?;
        }
        ends.push_back(device.event()?);
        if ends.len() > MOST_AHEAD {
            assert!(ends.pop_front().unwrap().is_done(), "in round {round}");
        }
    }
    Ok(())
}

/// PoCL 5 aborts if they run at once.
#[test]
fn one_kernel_on_two_queues_with_different_grids() {
    cl_kernel::cl_kernel! {
        kernel void churn(global uint* x, int rounds) {
            for (int i = 0; i < rounds; i++) x[get_global_id(0)] = 3 * x[get_global_id(0)] + i;
        }
    }
    let expected = |rounds| (0..rounds).fold(0u32, |x, i| x.wrapping_mul(3).wrapping_add(i));
    with_environment(&[], || {
        let first = device();
        let second = first.new_queue().unwrap();
        for items in [2, 3, 1 << 17, 4, 1 << 18] {
            let mut slow = first.zeros(1).unwrap();
            let mut quick = second.zeros(items).unwrap();
            let grid = |items| cl_kernel::Grid::new(items).local(1);
            first.launch(grid(1), churn(&mut slow, 1 << 24)).unwrap();
            first.event().unwrap();
            second.launch(grid(items), churn(&mut quick, 5)).unwrap();
            assert_eq!(quick.to_vec().unwrap(), vec![expected(5); items]);
            assert_eq!(slow.to_vec().unwrap(), [expected(1 << 24)]);
        }
    });
}

#[test]
fn a_new_buffer_does_not_wait_for_the_queue_that_dropped_one() -> Result<()> {
    let busy = fresh_device();
    let free = busy.new_queue()?;
    let gate = Gate::close(&busy);
    busy.launch(3, add(1, &mut busy.zeros(3)?))?;
    let kept = gate.does_not_stop(|| free.upload(&[4, 5, 6]))?;

    // Once that queue is done with the memory, another gets it.
    busy.finish()?;
    let allocations = || busy.__statistics().allocations.load(Relaxed);
    let before = allocations();
    assert_eq!(free.zeros::<i32>(3)?.to_vec()?, [0; 3]);
    assert_eq!(allocations(), before);
    assert_eq!(kept.to_vec()?, [4, 5, 6]);
    Ok(())
}

#[test]
fn a_new_fault_log_waits_for_no_command_of_the_mock() {
    with_mock(|mock| {
        let device = device();
        let at = device.upload(&[9]).unwrap();
        let x = device.upload(&[1]).unwrap();
        let mut out = device.zeros(1).unwrap();
        device.launch(1, add(1, &mut out)).unwrap();

        let other = device.new_queue().unwrap();
        mock.fail(c"clFinish", 0, -30);
        other.launch(1, gather(&at, &x, &mut out)).unwrap();
        mock.recover();
        assert_fails(out.to_vec(), &["x[9]"]);
    });
}

#[test]
fn a_timed_launch_keeps_its_order_on_a_program_scope_variable() -> Result<()> {
    cl_kernel::cl_kernel! {
        #![cl(std = "CL2.0")]
        global int kept = 0;
        kernel void keep(global const int* x) { kept = x[0]; }
        kernel void recall(global int* out) { out[0] = kept; }
    }
    let device = device();
    if !device.supports("__opencl_c_program_scope_global_variables") {
        return Ok(());
    }
    let busy = device.new_queue()?;
    let mut x = device.upload(&[1])?;
    let mut out = device.zeros(1)?;
    // SAFETY: each kernel has one work-item, which uses the one element of its buffer.
    let mut pass_on = |x: &cl_kernel::Slice<i32>| unsafe {
        device.launch_unchecked(1, keep(x))?;
        device.launch_unchecked_with_event(1, recall(&mut out))
    };
    pass_on(&x)?;
    device.finish()?;

    let gate = Gate::close(&busy);
    busy.launch(1, add(1, &mut x))?;
    pass_on(&x)?;
    std::thread::sleep(Duration::from_millis(300));
    drop(gate);
    assert_eq!(out.to_vec()?, [2]);
    Ok(())
}

#[test]
fn a_read_waits_for_no_third_queue_when_the_mock_is_slow_to_answer() {
    with_mock(|mock| {
        let reader = device();
        let writer = reader.new_queue().unwrap();
        let busy = reader.new_queue().unwrap();
        let at = busy.upload(&[0]).unwrap();
        let x = busy.upload(&[1]).unwrap();
        let mut unrelated = busy.zeros(1).unwrap();
        let mut out = reader.zeros(1).unwrap();
        let gate = Gate::close(&busy);
        busy.launch(1, gather(&at, &x, &mut unrelated)).unwrap();
        pick(&writer, 9, &mut out).unwrap();
        mock.late_answers.set(20);
        gate.does_not_stop(|| assert_fails(out.to_vec(), &["x[9]"]));
    });
}

#[test]
fn an_adoption_follows_the_work_on_one_that_is_gone() -> Result<()> {
    let device = device();
    let busy = device.new_queue()?;
    let raw = device.upload(&[1, 2])?.to_opencl3()?;
    device.finish()?;
    let gate = Gate::close(&busy);
    busy.launch(2, add(10, &mut Buffer::from_opencl3(&device, &raw)?))?;
    let again = Buffer::from_opencl3(&device, &raw)?;
    let opener = gate.open_soon();
    assert_eq!(again.to_vec()?, [11, 12]);
    opener.join().unwrap();
    Ok(())
}
