//! Which files a program that is made at run time reads.

use crate::common::{assert_fails, device};
use cl_kernel::{Program, ProgramBuilder, Result};
use std::fs;
use tempfile::TempDir;

const PUT: &str = "kernel void put(global int* x) { x[0] = VALUE; }";

/// `headers/value.h` takes its value from `private.h`, which is outside that directory.
fn project() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("headers")).unwrap();
    let write = |path, text| fs::write(root.path().join(path), text).unwrap();
    write("headers/value.h", "#include \"../private.h\"\n");
    write("private.h", "#define VALUE 42\n");
    root
}

fn including(header: impl std::fmt::Display) -> ProgramBuilder {
    Program::builder().source(format!("#include \"{header}\"\n{PUT}"))
}

fn value(program: Program) -> Result<i32> {
    let device = device();
    let mut x = device.zeros(1)?;
    device.launch(1, program.kernel("put")?.call((&mut x,)))?;
    Ok(x.to_vec()?[0])
}

#[test]
fn a_string_reads_no_file_without_an_include_directory() -> Result<()> {
    let root = project();
    let absolute = root.path().join("private.h");
    let words = ["cannot find", ".include(dir)"];
    assert_fails(including(absolute.display()).build(), &words);
    assert_fails(including("tests/kernels/include/scale.h").build(), &words);
    // Not even beside a file of the same program.
    let beside = including("private.h").file(&absolute);
    assert_fails(beside.build(), &words);

    let probe = "#if __has_include(\"Cargo.toml\")\n#error it was seen\n#endif\n#define VALUE 1";
    assert_eq!(value(Program::from_source(format!("{probe}\n{PUT}"))?)?, 1);
    Ok(())
}

#[test]
fn a_string_stays_inside_its_include_directories_but_their_headers_need_not() -> Result<()> {
    let root = project();
    let headers = root.path().join("headers");
    let build = |header: &str| including(header).include(&headers).build();
    assert_eq!(value(build("value.h")?)?, 42);
    let absolute = root.path().join("private.h");
    for header in ["../private.h", "..\\private.h", absolute.to_str().unwrap()] {
        assert_fails(build(header), &["cannot find"]);
    }
    Ok(())
}

#[test]
fn files_are_read_once_and_as_editors_save_them() -> Result<()> {
    let root = project();
    let path = root.path().join("put.cl");
    let text = format!(
        "\u{feff}#ifdef MORE\r\n#include \"private.h\"\r\n#else\r\n#define VALUE 1\r\n#endif\r\n{PUT}"
    );
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(&path, utf16).unwrap();
    let put = Program::builder().file(path).build()?.kernel("put")?;
    drop(root);

    let device = device();
    let mut x = device.zeros::<i32>(1)?;
    device.launch(1, put.call((&mut x,)))?;
    assert_eq!(x.to_vec()?, [1]);
    device.launch(1, put.call((&mut x,)).define("MORE", 1))?;
    assert_eq!(x.to_vec()?, [42]);
    Ok(())
}
