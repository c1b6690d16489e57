//! A `.define` value is one macro's body.

use crate::common::{assert_fails, device};
use cl_kernel::{Result, cl_kernel};
use std::fmt::Display;

cl_kernel! {
    #define A 1
    #define B 2
    kernel void put(global float* out) { out[0] = A; out[1] = B / 2; }
}

fn run(a: impl Display, b: impl Display) -> Result<Vec<f32>> {
    let device = device();
    let mut out = device.zeros(2)?;
    device.launch(1, put(&mut out).define("A", a).define("B", b))?;
    out.to_vec()
}

#[test]
fn a_value_cannot_reach_another() {
    assert_fails(run("7 /*", "4 /* four */"), &["comment"]);
    assert_eq!(run("7 \\", "8"), Ok(vec![7.0, 4.0]));
    assert_fails(run("7\n#define B 8\n", "4"), &["#"]);
    assert_eq!(run("7 // seven", "4 /* four */"), Ok(vec![7.0, 2.0]));
}

#[test]
fn a_comment_ends_with_its_line() {
    for newline in ["\n", "\r\n", "\r"] {
        let sum = format!("1 // one{newline} + 2 \\{newline} + 4{newline}");
        assert_eq!(run(sum, 4), Ok(vec![7.0, 2.0]));
    }
}

#[test]
#[allow(
    clippy::needless_borrows_for_generic_args,
    reason = "they are the subject"
)]
fn a_float_keeps_its_type_behind_any_reference() {
    let halved = Ok(vec![0.0, 0.5]);
    assert_eq!(run(0, &mut 1f32), halved);
    assert_eq!(run(0, &&mut &1f32), halved);
    assert_eq!(run(0, Box::new(1f32)), halved);
    assert_eq!(run(0, std::cell::RefCell::new(1f32).borrow()), halved);
    assert_eq!(run(0, cl_kernel::half::f16::ONE), halved);
    assert_eq!(run(0, &mut 1), Ok(vec![0.0, 0.0]));
    assert_eq!(run(&-f32::INFINITY, 0).unwrap()[0], -f32::INFINITY);
}

#[test]
fn a_type_that_only_mentions_a_float_prints_as_it_likes() {
    struct Count<T>(T);

    impl<T> Display for Count<T> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "1")
        }
    }
    assert_eq!(run(0, Count(0f32)), Ok(vec![0.0, 0.0]));
    assert_eq!(run(0, Box::new(Count(0f64))), Ok(vec![0.0, 0.0]));
}
