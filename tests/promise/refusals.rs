//! What no guard can make safe is refused, and does not run.
//!
//! In a kernel's own text these are compile errors. A define brings them in at the launch.

use crate::common::assert_fails;
use crate::support::fenced;
use cl_kernel::{Error, cl_kernel};

cl_kernel! {
    #define HELPER
    #define STATEMENT

    HELPER
    kernel void attempt(global int* out, global const ulong* in, constant char* text) {
        out[0] = 1;
        STATEMENT;
    }
}

#[track_caller]
fn assert_refused(helper: &str, statement: &str) {
    let out = fenced(1, |device, out| {
        let numbers = device.zeros(1)?;
        let text = device.zeros(1)?;
        let launch = attempt(out, &numbers, &text).define("HELPER", helper);
        let result = device.launch(1, launch.define("STATEMENT", statement));
        assert!(matches!(result, Err(Error::Source(_))), "{result:?}");
        assert_fails(result, &["has no safe launch"]);
        Ok(())
    });
    assert_eq!(out.unwrap(), [0]);
}

#[test]
fn a_write_to_a_const_buffer() {
    assert_refused("", "*(global ulong*)in = 1");
}

#[test]
fn a_write_to_a_const_buffer_through_a_struct() {
    assert_refused(
        "typedef struct { global ulong* p; } Holder;",
        "Holder holder = { (global ulong*)in }; *holder.p = 1",
    );
}

#[test]
fn a_pointer_made_of_a_number() {
    assert_refused("", "*(global int*)in[0] = 1");
}

#[test]
fn a_pointer_read_from_a_buffer() {
    assert_refused("", "**(global int* global const*)in = 1");
}

#[test]
fn a_pointer_that_outlives_its_variable() {
    assert_refused(
        "int* dangling(void) { int gone = 1; return &gone; }",
        "*dangling() = 2",
    );
}

#[test]
fn inline_assembly() {
    assert_refused("", r#"__asm__ volatile("")"#);
}

#[test]
fn recursion() {
    assert_refused(
        "int down(int n) { if (n == 0) return 0; return down(n - 1); }",
        "out[0] = down(in[0])",
    );
}

#[test]
fn a_function_that_only_the_driver_defines() {
    assert_refused("void vendor_store(global int* p);", "vendor_store(out)");
}

#[test]
fn printf_of_a_string_from_a_buffer() {
    assert_refused("", r#"printf("%s", text)"#);
}

#[test]
fn printf_with_too_few_arguments() {
    assert_refused("", r#"printf("%d %s", 1)"#);
}
