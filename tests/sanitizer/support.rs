//! Runs a kernel `k(global int* out, global const int* in)`, where `in[i]` is `i`.
//!
//! A test gives its body, and any helpers before a line of `---`. The body has `id`, `lid` and
//! `group`. A finding must name the lines that end in `// <-`, and no others.

use crate::common::device;
use cl_kernel::{Device, Error, Grid, Program, Result};
use std::collections::BTreeSet;

pub const ITEMS: usize = 128;
pub const GROUP: usize = 64;
pub const LEN: usize = 4 * ITEMS;

pub fn sanitized() -> Device {
    device().sanitized().unwrap()
}

fn source(text: &str) -> String {
    let (helpers, body) = text.split_once("---").unwrap_or(("", text));
    format!(
        "{helpers} kernel void k(global int* out, global const int* in) {{ \
         int id = get_global_id(0), lid = get_local_id(0), group = get_group_id(0); {body}\n}}"
    )
}

pub fn run(device: &Device, standard: &str, text: &str) -> Result<Vec<i32>> {
    let builder = Program::builder().std(standard).source(source(text));
    let kernel = builder.build()?.kernel("k")?;
    let input = device.upload(&(0..LEN as i32).collect::<Vec<_>>())?;
    let mut out = device.zeros::<i32>(LEN)?;
    let grid = Grid::new(ITEMS).local(GROUP);
    device.launch(grid, kernel.call((&mut out, &input)))?;
    out.to_vec()
}

/// The lines of a run-time program that a message names.
pub fn lines_in(message: &str) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    for rest in message.split("<source>:").skip(1) {
        let line = rest.split(|c: char| !c.is_ascii_digit()).next();
        lines.insert(line.unwrap().parse().unwrap());
    }
    lines
}

#[track_caller]
pub fn assert_finding(result: Result<Vec<i32>>, text: &str, words: &[&str]) -> String {
    let message = match result {
        Err(Error::Fault(message)) => message,
        Err(other) => panic!("{other}\nin {text}"),
        Ok(_) => panic!("nothing was found in {text}"),
    };
    for word in words {
        assert!(
            message.contains(word),
            "`{word}` is missing from: {message}"
        );
    }
    let named = lines_in(&message);
    for (line, code) in (1..).zip(text.lines()) {
        assert_eq!(
            named.contains(&line),
            code.ends_with("// <-"),
            "line {line}: {message}"
        );
    }
    message
}

#[track_caller]
pub fn races(text: &str, words: &[&str]) -> String {
    let message = assert_finding(run(&sanitized(), "CL1.2", text), text, words);
    assert!(message.contains("data race"), "{message}");
    message
}

#[track_caller]
pub fn reads_unset(text: &str, words: &[&str]) -> String {
    let message = assert_finding(run(&sanitized(), "CL1.2", text), text, words);
    assert!(message.contains("uninitialized"), "{message}");
    message
}

#[track_caller]
pub fn assert_output(result: Result<Vec<i32>>, expected: impl Fn(i32) -> i32) {
    let expected: Vec<i32> = (0..ITEMS as i32).map(expected).collect();
    assert_eq!(result.unwrap()[..ITEMS], expected);
}

/// The kernel leaves `expected(id)` in `out[id]`, without a finding.
#[track_caller]
pub fn gives(text: &str, expected: impl Fn(i32) -> i32) {
    assert_output(run(&sanitized(), "CL1.2", text), expected);
}
