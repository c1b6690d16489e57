//! Every way of giving a program finds the headers, and no program disturbs them.

use crate::common::philox::block;
use crate::common::{assert_fails, device, with_environment};
use cl_kernel::{Grid, Program, Result, cl_kernel};
use std::fs;

const TOTAL: &str = include_str!("total.cl");

mod from_file {
    cl_kernel::cl_kernel! { #![cl(file = "tests/headers/total.cl", program = PROGRAM)] }
}

mod from_string {
    cl_kernel::cl_kernel! { #![cl(source = include_str!("total.cl"), program = PROGRAM)] }
}

cl_kernel! {
    #![cl(define(T = 3, size = oops), consts(N: u32 = 4), deny(warnings), allow(shadowed_builtin))]
    #define x +
    #define value 1 2
    #define local_scratch local uint
    #define barrier(flags) nonsense
    #pragma pack(1)
    typedef char position;
    constant int seed = 5;
    uint min(uint a, uint b) { return 77; }
    #include <cl_kernel/group.h>
    #include "cl_kernel/random.h"
    #include <cl_kernel/random.h>

    kernel void group_sum(global uint* out) {
        local_scratch scratch[N];
        cl_random stream = cl_random_stream(seed, get_local_id(0));
        *out = cl_group_sum(cl_random_uint(&stream), scratch) + T - min(1, 2) + 74;
    }
}

/// The sum of the first words of four streams.
fn expected(seed: u64) -> u32 {
    let words = (0..4).map(|index| block(seed, index, 0)[0]);
    words.fold(0, u32::wrapping_add)
}

fn total(program: &Program) -> Result<u32> {
    let device = device();
    let mut out = device.zeros(1)?;
    let kernel = program.kernel("total")?;
    device.launch(Grid::new(4).local(4), kernel.call((&mut out,)))?;
    Ok(out.to_vec()?[0])
}

#[test]
fn files_strings_and_the_builder_find_them() -> Result<()> {
    assert_eq!(total(&from_file::PROGRAM)?, expected(5));
    assert_eq!(total(&from_string::PROGRAM)?, expected(5));
    assert_eq!(total(&Program::from_source(TOTAL)?)?, expected(5));
    let builder = Program::builder().file("tests/headers/total.cl");
    assert_eq!(total(&builder.std("CL3.0").build()?)?, expected(5));
    Ok(())
}

#[test]
fn the_programs_macros_and_names_do_not_reach_them() -> Result<()> {
    let device = device();
    let mut out = device.zeros(1)?;
    device.launch(Grid::new(4).local(4), group_sum(&mut out))?;
    assert_eq!(out.to_vec()?, [expected(5)]);
    assert_eq!(group_sum::T, 3);

    // A word that only a header has is no reason to accept a define.
    let misspelt = group_sum(&mut out).define("columns", 1);
    assert_fails(device.launch(4, misspelt), &["columns"]);
    Ok(())
}

#[test]
fn a_file_of_the_same_name_comes_first() -> Result<()> {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("cl_kernel")).unwrap();
    let own = "#define cl_group_sum(value, scratch) 42\n";
    fs::write(root.path().join("cl_kernel/group.h"), own).unwrap();
    let builder = Program::builder().source(TOTAL).include(root.path());
    assert_eq!(total(&builder.build()?)?, 42);
    Ok(())
}

#[test]
fn a_missing_or_misspelt_header_is_named() {
    let misspelt =
        Program::from_source(TOTAL.replace("#include <cl_kernel/gr", "#include <cl_kernel/g"));
    assert_fails(misspelt, &["cl_kernel/goup.h", "`<cl_kernel/group.h>`"]);
    let missing = Program::from_source(TOTAL.replace("#include <cl_kernel/group.h>", ""));
    assert_fails(missing, &["cl_group_sum", "#include <cl_kernel/group.h>"]);
    let unknown = Program::from_source(TOTAL.replace("random_uint", "random_unt"));
    assert_fails(unknown, &["did you mean `cl_random_uint`"]);
}

#[test]
fn an_edit_is_reloaded_and_may_add_one() {
    with_environment(&[("CL_KERNEL_RELOAD", "1")], || {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("total.cl");
        fs::write(&path, "kernel void total(global uint* out) { *out = 1; }").unwrap();
        let program = Program::builder().file(&path).build().unwrap();
        assert_eq!(total(&program).unwrap(), 1);
        for seed in [5, 6] {
            fs::write(&path, TOTAL.replace("(5,", &format!("({seed},"))).unwrap();
            assert_eq!(total(&program).unwrap(), expected(seed));
        }
    });
}
