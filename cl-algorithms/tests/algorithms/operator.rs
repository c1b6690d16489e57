//! Reduce and scan with the user's own operator.

use crate::common::*;
use cl_algorithms::{Operator, exclusive_scan_with, inclusive_scan_with, reduce};
use cl_runtime::{Device, DeviceType, Error, Int2};
use std::fmt::Debug;

fn check<T: DeviceType + Debug + PartialEq>(
    device: &Device,
    x: &[T],
    initial: T,
    operator: &Operator<T>,
    on_host: impl Fn(T, T) -> T,
) {
    let mut inclusive: Vec<T> = Vec::new();
    let mut exclusive = vec![initial];
    for (index, &x) in x.iter().enumerate() {
        inclusive.push(inclusive.last().map_or(x, |&before| on_host(before, x)));
        exclusive.push(on_host(exclusive[index], x));
    }
    exclusive.pop();

    let input = Fenced::new(device, 3, x);
    let input = input.slice();
    let mut out = Fenced::new(device, 1, x);
    assert_eq!(reduce(&input, operator).unwrap(), inclusive.last().copied());
    inclusive_scan_with(&input, &mut out.slice_mut(), operator).unwrap();
    assert!(out.to_vec() == inclusive, "inclusive, of {input:?}");
    exclusive_scan_with(&input, &mut out.slice_mut(), initial, operator).unwrap();
    assert!(out.to_vec() == exclusive, "exclusive, of {input:?}");
}

/// The map `x -> scale * x + shift`.
#[derive(Clone, Copy, Debug, PartialEq, cl_macros::DeviceType)]
#[device_type(crate = cl_runtime)]
#[repr(C)]
struct Affine {
    scale: u32,
    shift: u32,
}

/// Its names are also those that the scan's own source uses.
const AFFINE: &str = "
    #define TILE 3
    #define GROUP(x) x
    #define count 3
    #define min(x, y) 1
    int load_tile(void) { return TILE; }
    kernel void scan_runs(global int* x) { x[0] = load_tile(); }
    typedef uint T;
    typedef struct { T scale, shift; } Total;
    Total then(Total f, Total g) { return (Total){ g.scale * f.scale, g.scale * f.shift + g.shift }; }";

fn compositions(device: &Device) {
    let operator = Operator::with_source(AFFINE, "Total", "then(a, b)").unwrap();
    let then = |f: Affine, g: Affine| Affine {
        scale: g.scale.wrapping_mul(f.scale),
        shift: g.scale.wrapping_mul(f.shift).wrapping_add(g.shift),
    };
    let mut random = Random::new(11);
    let mut any = || Affine {
        // An even one would soon hide all that came before.
        scale: random.bits() as u32 | 1,
        shift: random.bits() as u32,
    };
    let longest = if is_slow(device) { 2 } else { 4_000_000 };
    for len in lengths(device).into_iter().chain([longest]) {
        let x: Vec<Affine> = (0..len).map(|_| any()).collect();
        check(device, &x, any(), &operator, then);
    }
}

#[test]
fn operands_keep_their_order() {
    in_each_shape(compositions);
}

#[test]
fn an_output_may_start_inside_an_element_of_the_input() {
    let last = Operator::<Affine>::with_source(AFFINE, "Total", "b").unwrap();
    in_each_shape(|device| {
        let mut words = device.upload(&[1u32, 2, 3, 4, 5, 6, 7]).unwrap();
        let (input, mut output) = words.in_place();
        let input = input.slice(..6);
        let mut output = output.slice_mut(1..);
        let mut out = output.cast_mut().unwrap();
        inclusive_scan_with(&input.cast().unwrap(), &mut out, &last).unwrap();
        assert_eq!(words.to_vec().unwrap(), [1, 1, 2, 3, 4, 5, 6]);
    });
}

fn maxima<T: Exact>(device: &Device) {
    let operator = Operator::<T>::new("a < b ? b : a").unwrap();
    let x: Vec<T> = summands(&mut Random::new(12), 5000);
    check(
        device,
        &x,
        x[9],
        &operator,
        |a, b| if a < b { b } else { a },
    );
}

#[test]
fn an_expression_is_enough_for_any_number() {
    for_each_element!(maxima(&device()));
}

#[test]
fn a_function_may_have_a_builtins_name() {
    let source = "typedef struct { uint scale, shift; } Map;
        Map min(Map f, Map g) { return g.scale < f.scale ? g : f; }";
    let operator = Operator::with_source(source, "Map", "min(a, b)").unwrap();
    let x = [5, 2, 2, 9].map(|scale| Affine { scale, shift: 1 });
    let least = |f: Affine, g: Affine| if g.scale < f.scale { g } else { f };
    in_each_shape(|device| check(device, &x, x[0], &operator, least));
}

#[test]
fn long_sums_of_floats_keep_their_digits() {
    let plus = Operator::<f32>::new("a + b").unwrap();
    in_each_shape(|device| {
        let len = if is_slow(device) { 5000 } else { 1 << 24 };
        let mut x = device.zeros(len).unwrap();
        x.fill(0.1).unwrap();
        let total = reduce(&x, &plus).unwrap().unwrap();
        assert_tenths(total, len, 1e-5);

        let (input, mut output) = x.in_place();
        inclusive_scan_with(&input, &mut output, &plus).unwrap();
        assert_tenths(x.slice(len - 1..).to_vec().unwrap()[0], len, 1e-5);
    });
}

#[test]
fn operands_may_be_vectors_or_large() {
    in_each_shape(|device| {
        let len = if is_slow(device) { 300 } else { 20_000 };
        let least = Operator::<Int2>::with_source("", "int2", "min(a, b)").unwrap();
        let x: Vec<Int2> = (0..len).map(|i| [i % 97 - i / 50, 5 - i].into()).collect();
        check(device, &x, [3, 3].into(), &least, |a, b| {
            [a[0].min(b[0]), a[1].min(b[1])].into()
        });

        #[derive(Clone, Copy, Debug, PartialEq, cl_macros::DeviceType)]
        #[device_type(crate = cl_runtime)]
        #[repr(C)]
        struct Counts([u32; 50]);
        let source = "typedef struct { uint n[50]; } Counts;
            Counts add(Counts a, Counts b) { for (int i = 0; i < 50; i++) a.n[i] += b.n[i]; return a; }";
        let add = Operator::with_source(source, "Counts", "add(a, b)").unwrap();
        let counts = |i: i32| Counts(std::array::from_fn(|k| i as u32 % (k as u32 + 2)));
        let x: Vec<Counts> = (0..len).map(counts).collect();
        check(device, &x, counts(9), &add, |a, b| {
            Counts(std::array::from_fn(|k| a.0[k] + b.0[k]))
        });
    });
}

#[test]
fn a_mistake_in_an_operator_names_its_cause() {
    assert_fails(Operator::<f32>::new("fmaxx(a, b)"), &["fmaxx", "`fmax`"]);
    assert_fails(Operator::<f32>::new("a + c"), &["`c`"]);
    assert_fails(Operator::<f32>::new(" "), &["expression"]);
    assert_fails(
        Operator::<Affine>::with_source(AFFINE, "Totl", "a"),
        &["Totl"],
    );
    let broken = "float f(float a) {\n return a }";
    assert_fails(
        Operator::<f32>::with_source(broken, "float", "f(a)"),
        &["<source>:2"],
    );
    let hidden = "float f(float a, float b);";
    assert_fails(
        Operator::<f32>::with_source(hidden, "float", "f(a, b)"),
        &["`f`"],
    );

    let wrong_type = Operator::<f32>::with_source("", "int", "a + b").unwrap();
    let x = device().upload(&[1.0f32, 2.0]).unwrap();
    assert_fails(reduce(&x, &wrong_type), &["f32", "int"]);
}

#[test]
fn a_type_that_cannot_be_an_operand_gives_no_errors_in_the_scans() {
    for (type_name, cause) in [
        ("void", "cannot be `void`"),
        ("const int", "`const`"),
        ("bool", "cannot be `bool`"),
        ("half", "cl_khr_fp16"),
        ("global int*", "pointer to a pointer"),
        ("struct Unknown", "incomplete"),
    ] {
        let error = Operator::<i32>::with_source("", type_name, "a").unwrap_err();
        let message = error.to_string();
        assert!(message.contains(cause), "{message}");
        assert!(!message.contains("<scan by"), "{message}");
    }
}

#[test]
fn an_overrun_in_an_operator_is_a_fault() {
    let source = "constant int table[4] = {1, 2, 3, 4};";
    let operator = Operator::<i32>::with_source(source, "int", "a + table[b]").unwrap();
    in_each_shape(|device| {
        let x = device.upload(&[0, 1, 4000]).unwrap();
        let error = reduce(&x, &operator).unwrap_err();
        assert!(
            matches!(&error, Error::Fault(text) if text.contains("table[4000]")),
            "{error}"
        );
    });
}

#[test]
fn an_operator_passes_the_sanitizer() {
    sanitized(compositions);
}
