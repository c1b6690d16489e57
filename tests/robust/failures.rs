//! Driver calls that fail. Each gives an error, and leaves no leak or wrong data behind.

use crate::common::assert_fails;
use crate::gate::Gate;
use crate::mock::{HOST_UNIFIED_MEMORY, Mock, OUT_OF_HOST_MEMORY, OUT_OF_RESOURCES, with_mock};
use crate::{add, gather, pick};
use cl_kernel::{Addressing, Buffer, Device, Error, Filter, Image2d, Result, Sampler};
use std::cell::Cell;
use std::ffi::c_long;

/// It takes two enqueues.
const AWKWARD: usize = 100_003;

/// One run of a scenario, in which one call fails.
struct Trial<'a> {
    mock: &'a Mock,
    errors: Cell<usize>,
}

impl Trial<'_> {
    /// Repeats the step if it fails. The second time, it must work.
    #[track_caller]
    fn step<T>(&self, mut step: impl FnMut() -> Result<T>) -> T {
        let error = match step() {
            Ok(value) => return value,
            Err(error) => error,
        };
        let Some(function) = self.mock.take_failed() else {
            panic!("no call failed: {error}");
        };
        self.errors.set(self.errors.get() + 1);
        if self.mock.code.get() == OUT_OF_HOST_MEMORY {
            let is_right = matches!(error, Error::OutOfMemory(_) | Error::NoDevice(_));
            assert!(is_right, "{function}: {error}");
        }
        step().unwrap_or_else(|error| panic!("after {function} failed: {error}"))
    }

    /// The step must fault.
    #[track_caller]
    fn faults<T: std::fmt::Debug>(&self, mut step: impl FnMut() -> Result<T>) {
        self.step(|| match step() {
            Err(Error::Fault(message)) if message.contains("x[9]") => Ok(()),
            Err(error) => Err(error),
            Ok(value) => panic!("a fault was lost: {value:?}"),
        });
    }
}

/// Runs the scenario once for each driver call that it makes, with that call failing.
fn fail_each_call(mock: &Mock, code: c_long, scenario: impl Fn(&Trial)) {
    mock.code.set(code);
    let mut errors = 0;
    for call in 1.. {
        mock.calls.set(0);
        mock.failing_call.set(call);
        let trial = Trial {
            mock,
            errors: Cell::new(0),
        };
        scenario(&trial);
        mock.take_failed();
        errors += trial.errors.get() as c_long;
        if mock.calls.get() < call {
            // The others are in a drop. A lack of memory is also tried again.
            let least = if code == OUT_OF_HOST_MEMORY {
                1
            } else {
                call / 2
            };
            assert!(errors >= least, "{errors} errors from {call} calls");
            break;
        }
    }
    mock.recover();
}

fn transfers(trial: &Trial, device: &Device) {
    let mut x = trial.step(|| device.upload(&[1, 2, 3, 4]));
    let mut y = trial.step(|| device.zeros::<i32>(4));
    trial.step(|| y.slice_mut(1..3).copy_from(&x.slice(2..)));
    trial.step(|| x.fill(7));
    trial.step(|| x.map().map(|mut mapped| mapped[0] = 8));
    assert_eq!(trial.step(|| y.to_vec()), [0, 3, 4, 0]);

    let mut pinned = trial.step(|| device.pinned(4));
    trial.step(|| x.read(&mut pinned));
    assert_eq!(*pinned, [8, 7, 7, 7]);
    let exported = trial.step(|| y.to_opencl3());
    let adopted = trial.step(|| Buffer::from_opencl3(device, &exported));
    assert_eq!(trial.step(|| adopted.to_vec()), [0, 3, 4, 0]);

    let image = trial.step(|| Image2d::upload(device, [2, 1], &[5f32, 6.0]));
    trial.step(|| Sampler::new(device, Addressing::Clamp, Filter::Nearest));
    assert_eq!(trial.step(|| image.to_vec()), [5.0, 6.0]);
}

fn launches(trial: &Trial, device: &Device) {
    let first = trial.step(|| device.new_queue());
    let second = trial.step(|| device.new_queue());
    let mut good = trial.step(|| first.zeros(AWKWARD));
    let mut bad = trial.step(|| first.zeros(1));
    trial.step(|| pick(&second, 1, &mut good));
    trial.step(|| pick(&second, 9, &mut bad));
    trial.step(|| first.launch(1, add(1, &mut bad)));
    assert!(trial.step(|| good.to_vec()) == [11; AWKWARD]);
    trial.faults(|| bad.to_vec());
    trial.faults(|| second.finish());
    trial.step(|| first.finish());

    let at = trial.step(|| first.upload(&[9]));
    let x = trial.step(|| first.upload(&[1]));
    let event = trial.step(|| first.launch_with_event(1, gather(&at, &x, &mut bad)));
    trial.faults(|| event.wait());
    trial.step(|| first.event()?.wait());
}

fn check_work(mock: &Mock, code: c_long) {
    let device = Device::best().unwrap();
    // Built beforehand, since that is slow.
    pick(&device, 0, &mut device.zeros(1).unwrap()).unwrap();
    device
        .launch(1, add(1, &mut device.zeros(1).unwrap()))
        .unwrap();
    fail_each_call(mock, code, |trial| transfers(trial, &device));
    fail_each_call(mock, code, |trial| launches(trial, &device));
    drop(device);
    assert_eq!(mock.live_objects.get(), 0);
    assert_eq!(mock.uses_while_mapped.get(), 0);
}

#[test]
fn each_call_of_transfers_and_launches() {
    with_mock(|mock| check_work(mock, -30));
}

#[test]
fn each_call_for_lack_of_memory() {
    with_mock(|mock| {
        // A device with memory of its own reads its log back.
        mock.answer(HOST_UNIFIED_MEMORY, &[0; 4]);
        check_work(mock, OUT_OF_HOST_MEMORY);
    });
}

#[test]
fn each_call_of_opening_a_device() {
    with_mock(|mock| {
        let devices = Device::all().unwrap().len();
        fail_each_call(mock, OUT_OF_RESOURCES, |trial| {
            // One platform's failure leaves the others.
            trial.step(|| match Device::all()?.len() {
                found if found == devices => Ok(()),
                _ => Err(Error::NoDevice("one is missing".to_owned())),
            });
        });
        assert_eq!(mock.live_objects.get(), 0);
    });
}

#[test]
fn each_call_of_a_build() {
    cl_kernel::cl_kernel! {
        #define TRIAL 0
        kernel void seven(global int* out) { out[0] = 7; }
    }
    with_mock(|mock| {
        let device = Device::best().unwrap();
        fail_each_call(mock, OUT_OF_HOST_MEMORY, |trial| {
            let mut out = trial.step(|| device.zeros(1));
            let number = mock.failing_call.get();
            trial.step(|| device.launch(1, seven(&mut out).define("TRIAL", number)));
            assert_eq!(trial.step(|| out.to_vec()), [7]);
        });
        drop(device);
        assert_eq!(mock.live_objects.get(), 0);
    });
}

#[test]
fn a_launch_that_fails_halfway_spoils_its_output_and_hides_no_later_fault() {
    with_mock(|mock| {
        let device = Device::best().unwrap();
        let mut half_done = device.zeros(AWKWARD).unwrap();
        mock.fail(c"clEnqueueNDRangeKernel", 1, OUT_OF_RESOURCES);
        assert_fails(pick(&device, 1, &mut half_done), &["`gather`", "-5"]);
        mock.recover();
        assert_fails(half_done.to_vec().map(drop), &["incomplete"]);
        assert_eq!(device.finish(), Ok(()));

        let mut out = device.zeros(1).unwrap();
        pick(&device, 9, &mut out).unwrap();
        assert_fails(out.to_vec(), &["x[9]"]);
    });
}

#[test]
fn a_transfer_whose_wait_fails_is_done_with_the_slice() {
    with_mock(|mock| {
        let device = Device::best().unwrap();
        let mut buffer = device.upload(&[7]).unwrap();
        let mut host = vec![0];
        for is_read in [true, false] {
            let gate = Gate::close(&device);
            let opener = gate.open_soon();
            mock.fail(c"clWaitForEvents", 0, OUT_OF_HOST_MEMORY);
            let result = if is_read {
                buffer.read(&mut host)
            } else {
                buffer.write(&host)
            };
            assert!(matches!(result, Err(Error::OutOfMemory(_))), "{result:?}");
            host[0] = i32::from(is_read);
            opener.join().unwrap();
            mock.recover();
            device.finish().unwrap();
            assert_eq!(std::hint::black_box(&host)[0], i32::from(is_read));
        }
        assert_eq!(buffer.to_vec().unwrap(), [1]);
    });
}
