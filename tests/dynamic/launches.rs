//! Launches as values, and function-like defines.

use crate::SCALE;
use crate::common::{assert_fails, device};
use cl_kernel::{Device, Launch, Program, Result, SafeKernel, Slice, cl_kernel};

cl_kernel! {
    #define F(x) (x)
    kernel void apply(global float* y) { y[get_global_id(0)] = F(y[get_global_id(0)]); }
    kernel void shift(char sign, double by, global float* y) { y[get_global_id(0)] += sign * by; }
    kernel void sneaky(global const int* x) { *(global int*)x = 7; }
}

fn step(squares: bool, y: &mut Slice<f32>) -> Launch<'_> {
    if squares {
        apply(y).define("F(v)", "v * v").erase()
    } else {
        shift(-1, 0.5, y).erase()
    }
}

#[test]
fn erased_launches_have_one_type_and_keep_their_values_and_defines() -> Result<()> {
    let device = device();
    let mut y = device.upload(&[2.0f32, 3.0])?;
    device.launch(2, step(true, &mut y))?;
    device.launch(2, step(false, &mut y))?;
    assert_eq!(y.to_vec()?, [3.5, 8.5]);

    let scale = Program::from_source(SCALE)?.kernel("scale")?;
    let mut other = device.upload(&[1.0f32, 2.0])?;
    let x = device.upload(&[5.0f32, 6.0])?;
    let all = vec![
        step(false, &mut other),
        scale.call((2.0f32, &x, &mut y)).erase(),
    ];
    assert!(format!("{all:?}").contains("shift"));
    for launch in all {
        device.launch(2, launch)?;
    }
    assert_eq!(other.to_vec()?, [0.5, 1.5]);
    assert_eq!(y.to_vec()?, [10.0, 12.0]);
    Ok(())
}

#[test]
fn erasing_gives_no_safe_launch_to_a_kernel_without_one() -> Result<()> {
    let device = device();
    let x = device.upload(&[0])?;
    let launch = sneaky(&x).erase();
    assert_fails(device.launch(1, launch.reborrow()), &["no safe launch"]);
    // SAFETY: it writes the buffer's one element, which nothing else is using.
    unsafe { device.launch_unchecked(1, launch) }?;
    assert_eq!(x.to_vec()?, [7]);
    Ok(())
}

fn thrice<K: SafeKernel>(device: &Device, launch: Launch<'_, K>) -> Result<()> {
    device.launch(1, launch.reborrow())?;
    device.launch(1, launch.reborrow())?;
    device.launch(1, launch)
}

#[test]
fn a_reborrowed_launch_runs_again() -> Result<()> {
    let device = device();
    let mut y = device.upload(&[2.0f32])?;
    thrice(&device, step(true, &mut y))?;
    thrice(&device, shift(2, 1.0, &mut y))?;
    assert_eq!(y.to_vec()?, [262.0]);

    let halve = apply(&mut y).define("F(x)", "x / 2");
    device.launch(1, halve.reborrow().define("F(y)", "y + 2"))?;
    device.launch(1, halve)?;
    assert_eq!(y.to_vec()?, [132.0]);
    Ok(())
}

#[test]
fn reborrows_on_several_queues_run_in_turn() -> Result<()> {
    let mut y = device().zeros::<f32>(4096)?;
    let launch = shift(1, 1.0, &mut y);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let device = device();
                for _ in 0..50 {
                    device.launch(4096, launch.reborrow()).unwrap();
                }
            });
        }
    });
    assert_eq!(y.to_vec()?, [200.0; 4096]);
    Ok(())
}

#[test]
fn a_formula_may_use_other_defines() -> Result<()> {
    let device = device();
    let mut y = device.upload(&[3.0f32])?;
    let launch = apply(&mut y)
        .define("F(x)", "G(x, A)")
        .define("G(a, b)", "a * b")
        .define("A", 2f32);
    device.launch(1, launch)?;
    assert_eq!(y.to_vec()?, [6.0]);
    Ok(())
}

#[test]
fn a_wrong_formula_or_head_is_an_error() -> Result<()> {
    let device = device();
    let mut y = device.zeros(1)?;
    let mut run = |head, body| device.launch(1, apply(&mut y).define(head, body));
    assert_fails(run("F(x)", "sinn(x)"), &["`sinn`", "F(x) = sinn(x)"]);
    assert_fails(run("F(x, z)", "x"), &["`F`", "argument"]);
    assert_fails(run("F(x, x)", "x"), &["named twice"]);
    assert_fails(run("H(x)", "H(x)"), &["`H(x)`", "never mentions"]);
    for head in ["F(x", "F (x)", "F(x) 1 +", "F(x)\n#if (1)", "F(/*)", "(x)"] {
        assert_fails(run(head, "x"), &["not a valid macro name"]);
    }
    Ok(())
}
