//! `CL_KERNEL_RELOAD`, for the files of `cl_kernel!` calls.

use crate::common::package::Package;
use std::path::Path;
use std::process::Command;

const LIBRARY: &str = r#"
    gpu::cl_kernel! {
        #![cl(file = "kernels/filed.cl", generic(T: Whole = [int, uint]), deny(uninitialized))]
    }
    gpu::cl_kernel! { #![cl(source = include_str!("embedded.cl"))] }
    gpu::cl_kernel! {
        #![cl(include = "kernels")]
        #include "value.h"
        kernel void written(global int* x) { x[2] = VALUE; }
    }
"#;

/// Takes paths and texts in turn. It writes each file, launches twice and prints the result.
const PROGRAM: &str = r#"
    fn main() -> gpu::Result<()> {
        let device = gpu::Device::best()?;
        let mut x = device.zeros(3)?;
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        for edit in arguments.chunks(2) {
            std::fs::write(&edit[0], &edit[1]).unwrap();
            for _ in 0..2 {
                device.launch(1, reloaded::filed::<u32>(&mut x.cast_mut()?))?;
                device.launch(1, reloaded::filed::<i32>(&mut x))?;
                device.launch(1, reloaded::embedded(&mut x).erase())?;
                device.launch(1, reloaded::written(&mut x))?;
            }
            print!("{:?}", x.to_vec()?);
        }
        Ok(())
    }
"#;

fn filed(body: &str) -> String {
    format!("#include \"value.h\"\nkernel void filed(global T* x) {{ {body}; }}")
}

fn embedded(value: i32) -> String {
    format!("kernel void embedded(global int* x) {{ x[1] = {value}; }}")
}

#[test]
fn a_librarys_files_are_reloaded_wherever_the_program_runs() {
    let package = Package::new("reloaded", "");
    package.write("src/lib.rs", LIBRARY);
    package.write("src/main.rs", PROGRAM);
    package.write("src/embedded.cl", &embedded(1));
    package.write("kernels/filed.cl", &filed("x[0] = VALUE"));
    package.write("kernels/value.h", "#define VALUE 1");
    package.passes(&["build"]);

    let edits = [
        ("kernels/value.h", "#define VALUE 2".to_owned()),
        ("src/embedded.cl", embedded(3)),
        ("kernels/filed.cl", filed("int unset; x[0] = unset")),
        // This one checks, and fails only on the device.
        (
            "kernels/filed.cl",
            filed("x[0] = qcom_udot8_acc(1u, 2u, 3u)"),
        ),
        ("kernels/filed.cl", filed("x[0] = 10 * VALUE")),
    ];
    let run = |setting: &str| {
        let mut command = Command::new(package.0.with_file_name("target/debug/reloaded"));
        command.current_dir(Path::new(env!("CARGO_TARGET_TMPDIR")));
        for (path, text) in &edits {
            command.arg(package.0.join(path)).arg(text);
        }
        let output = command.env("CL_KERNEL_RELOAD", setting).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };

    let [results, reports] = run("1");
    assert_eq!(results, "[2, 1, 2][2, 3, 2][2, 3, 2][2, 3, 2][20, 3, 2]");
    assert_eq!(reports.matches("cannot reload").count(), 2, "{reports}");
    assert!(reports.contains("kernels/filed.cl:2:"), "{reports}");
    assert_eq!(run(""), ["[1, 1, 1]".repeat(5), String::new()]);
}

#[test]
fn a_build_that_remaps_its_paths_does_not_keep_the_directory() {
    let package = Package::new("remapped", "");
    let program = r#"
        gpu::cl_kernel! { #![cl(file = "embedded.cl", program = PROGRAM)] }
        fn main() { println!("{}", PROGRAM.source()); }
    "#;
    package.write("src/main.rs", program);
    package.write("embedded.cl", &embedded(1));
    let directory = package.0.to_str().unwrap();
    let has_directory = |rustc_options: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["rustc", "--offline", "--target-dir", "../target", "--"]);
        let output = cargo.args(rustc_options).current_dir(directory).output();
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
        let executable = std::fs::read(package.0.with_file_name("target/debug/remapped"));
        String::from_utf8_lossy(&executable.unwrap()).contains(directory)
    };
    assert!(has_directory(&["-Cdebuginfo=0"]));
    let remapping = format!("--remap-path-prefix={directory}=crate");
    assert!(!has_directory(&["-Cdebuginfo=0", &remapping]));
}
