//! Programs from strings and from the builder.

use crate::common::{assert_fails, device, fresh_device};
use crate::{SCALE, SNEAKY};
use cl_kernel::{AnyKernel, Error, Program, ProgramBuilder, Result, cl_kernel};
use std::sync::atomic::Ordering::Relaxed;

#[test]
fn a_kernel_outlives_its_text_and_program_and_is_built_once_for_all_threads() -> Result<()> {
    fn is_owned<T: Clone + Send + Sync + 'static>(_: &T) {}
    let device = fresh_device();
    let text = SCALE.to_owned();
    let kernel = Program::from_source(&text)?.kernel("scale")?;
    drop(text);
    is_owned(&kernel);
    is_owned(kernel.program());

    let scale = |factor: f32| {
        let (device, kernel) = (device.clone(), kernel.clone());
        std::thread::spawn(move || {
            let x = device.upload(&[1.0f32, 2.0, 3.0])?;
            let mut y = device.zeros::<f32>(3)?;
            device.launch(3, kernel.call((factor, &x, &mut y)))?;
            y.to_vec()
        })
    };
    let [double, triple] = [2.0, 3.0].map(scale);
    assert_eq!(double.join().unwrap()?, [2.0, 4.0, 6.0]);
    assert_eq!(triple.join().unwrap()?, [3.0, 6.0, 9.0]);
    assert_eq!(device.__statistics().checked.load(Relaxed), 1);
    Ok(())
}

#[test]
fn an_overrun_is_a_fault_with_its_line() -> Result<()> {
    let device = device();
    let kernel = Program::from_source(SCALE)?.kernel("scale")?;
    let x = device.upload(&[1.0f32; 2])?;
    let mut y = device.zeros::<f32>(3)?;
    device.launch(3, kernel.call((2.0f32, &x, &mut y)))?;
    assert!(matches!(y.to_vec(), Err(Error::Fault(_))));
    assert_fails(y.to_vec(), &["scale", "<source>:2"]);
    Ok(())
}

#[test]
fn errors_read_as_the_compilers_do() {
    let text = "kernel void k(global float* data) {\n    dta[0] = 1;\n}";
    let error = Program::from_source(text).unwrap_err();
    assert!(matches!(error, Error::Source(_)));
    let message = error.to_string();
    assert!(message.starts_with("error: "), "{message}");
    let words = [" --> <source>:2:5", "2 |     dta[0] = 1;", "^^^", "`data`"];
    assert_fails::<()>(Err(error), &words);

    let second = Program::builder().source("// nothing").source(text);
    assert_fails(second.build(), &["<source 2>:2:5"]);
    let named = Program::builder().named_source("node 7", text);
    assert_fails(named.build(), &["node 7:2:5"]);
    assert_fails(Program::from_source(""), &["no kernel"]);
    assert_fails(Program::from_source("void f() {}"), &["kernel void f(..)"]);
    assert_fails(Program::from_source("kernel void k() {}\0"), &["NUL"]);
    assert_fails(Program::from_source("(".repeat(100_000)), &["error"]);
}

#[test]
fn a_wrong_name_suggests_the_nearest_or_lists_them() -> Result<()> {
    let program = Program::builder().source(SCALE).source(SNEAKY).build()?;
    assert_fails(program.kernel("scael"), &["did you mean `scale`?"]);
    assert_fails(program.kernel("blur"), &["`blur`", "`scale`, `sneaky`"]);
    Ok(())
}

#[test]
fn a_kernel_without_a_safe_launch_runs_only_unchecked() -> Result<()> {
    let device = device();
    let kernel = Program::from_source(SNEAKY)?.kernel("sneaky")?;
    let words = ["`sneaky` has no safe launch", "<source>:1"];
    assert_fails(kernel.check_safe_launch(), &words);
    let mut x = device.upload(&[0])?;
    assert_fails(device.launch(1, kernel.call((&mut x,))), &words);
    assert_fails(device.launch_with_event(1, kernel.call((&mut x,))), &words);
    assert_eq!(x.to_vec()?, [0]);
    // SAFETY: it writes the buffer's one element.
    unsafe { device.launch_unchecked(1, kernel.call((&mut x,))) }?;
    assert_eq!(x.to_vec()?, [7]);
    Ok(())
}

#[test]
fn signatures_can_be_inspected() -> Result<()> {
    let other = "typedef struct { int a; } Cell;
        kernel void other(global Cell* read, local float4* room, write_only image2d_t canvas) {}";
    let program = Program::builder().source(SCALE).source(other).build()?;
    let [scale, other] = &program.kernels()?[..] else {
        panic!("there are two kernels");
    };
    let types = |kernel: &AnyKernel| {
        let parameters = kernel.parameters().iter();
        Vec::from_iter(parameters.map(|one| format!("{}: {}", one.name(), one.rust_type())))
    };
    assert_eq!(
        scale.to_string(),
        "kernel void scale(float a, global const float* x, global float* y)"
    );
    assert_eq!(
        types(scale),
        ["a: f32", "x: &Buffer<f32>", "y: &mut Buffer<f32>"]
    );
    assert_eq!(
        types(other),
        [
            "read: &Buffer<Cell>",
            "room: Local<Float4>",
            "canvas: &mut Image2d<_>"
        ]
    );
    scale.check_safe_launch()
}

#[test]
fn warnings_can_be_inspected_allowed_and_denied() -> Result<()> {
    let text = "kernel void k(global int* x) {\n    int sum;\n    x[0] = sum;\n}";
    let builder = Program::builder().source(text);
    let [warning] = &builder.clone().build()?.warnings()?[..] else {
        panic!("there is one warning");
    };
    assert_eq!(warning.lint(), Some("uninitialized"));
    assert_eq!((warning.file(), warning.line()), ("<source>", 3));
    assert_eq!(warning.column(), 12);
    assert!(warning.message().contains("`sum`"));
    assert!(warning.to_string().starts_with("warning: "));

    let count = |builder: ProgramBuilder| Ok::<_, Error>(builder.build()?.warnings()?.len());
    assert_eq!(count(builder.clone().allow("uninitialized"))?, 0);
    let only = builder.clone().allow("warnings").warn("uninitialized");
    assert_eq!(count(only)?, 1);
    assert_fails(builder.deny("warnings").build(), &["[uninitialized]"]);
    Ok(())
}

#[test]
fn the_builder_takes_the_macros_options() -> Result<()> {
    let text = "kernel void k(global T* x) {
        x[0] = HALF(A); x[1] = B; x[2] = __OPENCL_C_VERSION__; x[3] = __FAST_RELAXED_MATH__;
    }";
    let builder = Program::builder()
        .source(text)
        .define("T", "float")
        .define("A", 1f32)
        .define("HALF(x)", "((x) / 2)")
        .options("-D B=4 -cl-fast-relaxed-math");
    let newer = builder.clone().std("CL2.0").build()?;
    assert_eq!(newer.options(), "-cl-std=CL2.0 -cl-fast-relaxed-math");

    let device = device();
    let kernel = builder.build()?.kernel("k")?;
    let mut x = device.zeros::<f32>(4)?;
    device.launch(1, kernel.call((&mut x,)))?;
    assert_eq!(x.to_vec()?, [0.5, 4.0, 120.0, 1.0]);
    Ok(())
}

#[test]
fn the_first_wrong_option_is_the_error() {
    let builder = || Program::builder().source(SCALE);
    assert_fails(builder().std("CL9").deny("x").build(), &["CL9"]);
    assert_fails(builder().deny("data_rac").build(), &["`data_race`"]);
    assert_fails(builder().define("A B", 1).build(), &["`A B`"]);
    assert_fails(
        builder().options("-cl-mad-enabel").build(),
        &["-cl-mad-enable"],
    );
    assert_fails(builder().file("absent.cl").build(), &["absent.cl"]);
}

#[test]
fn a_define_may_change_the_types_of_a_named_kernel() -> Result<()> {
    let device = device();
    let text = "#define T int\nkernel void halve(global T* x) { x[0] /= 2; }";
    let halve = Program::from_source(text)?.kernel("halve")?;
    let mut x = device.upload(&[3.0f32])?;
    assert_fails(device.launch(1, halve.call((&mut x,))), &["Buffer<i32>"]);
    device.launch(1, halve.call((&mut x,)).define("T", "float"))?;
    assert_eq!(x.to_vec()?, [1.5]);
    Ok(())
}

#[test]
fn a_macros_program_has_kernels_by_name_and_its_lint_levels() -> Result<()> {
    cl_kernel! {
        #![cl(program = PROGRAM, allow(division_by_zero))]
        kernel void put(global int* x, int value) { x[0] = value; }
        kernel void divide(global int* x) { x[0] = x[0] / 0; }
    }
    let device = device();
    let mut x = device.zeros::<i32>(1)?;
    device.launch(1, PROGRAM.kernel("put")?.call((&mut x, 5)))?;
    assert_eq!(x.to_vec()?, [5]);
    assert_eq!(PROGRAM.warnings()?, []);
    Ok(())
}
