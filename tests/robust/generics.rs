//! Generic kernels on a device that lacks one of their types.

use crate::common::{assert_fails, builds};
use crate::mock::with_mock;
use cl_kernel::{Device, Error, cl_kernel};

cl_kernel! {
    #![cl(generic(T: Real = [double, float]), program = REALS)]
    typedef struct { T low, high; } Range;
    kernel void limit(Range range, global T* x) { *x = clamp(*x, range.low, range.high); }
    kernel void set(global int* x) { *x = 7; }
}

#[test]
fn a_mock_without_fp64_runs_the_float_instance() {
    with_mock(|mock| {
        mock.hide_extensions();
        let device = Device::best().unwrap();
        assert!(!device.supports("cl_khr_fp64"));
        REALS.build(&device).unwrap();
        assert_eq!(builds(&device), (1, 0));

        let mut floats = device.upload(&[3.0f32]).unwrap();
        let range = Range {
            low: 1.0,
            high: 2.0,
        };
        device.launch(1, limit(range, &mut floats)).unwrap();
        assert_eq!(floats.to_vec().unwrap(), [2.0]);
        let mut numbers = device.zeros(1).unwrap();
        device.launch(1, set(&mut numbers)).unwrap();
        assert_eq!(numbers.to_vec().unwrap(), [7]);

        let mut doubles = device.zeros::<f64>(1).unwrap();
        let refused = device.launch(1, limit(Range::default(), &mut doubles));
        assert!(matches!(refused, Err(Error::Unsupported(_))), "{refused:?}");
        assert_fails(refused, &["`limit`", "no fp64"]);
        assert_eq!(builds(&device), (1, 0));
    });
}
