//! `CL_KERNEL_RELOAD`, for programs from the builder.

use crate::common::{builds, fresh_device, is_child, passes, rerun};
use cl_kernel::{AnyKernel, Device, DeviceType, Program};
use std::fs;
use tempfile::TempDir;

const ORIGINAL: &str = "#include \"value.h\"
typedef struct { int first; int second; } Pair;
kernel void put(Pair pair, global int* input, global int* x) { x[0] = VALUE + pair.first; }
kernel void idle() {}
";

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pair(i32, i32);

struct Project {
    root: TempDir,
    device: Device,
    put: AnyKernel,
}

impl Project {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("put.cl"), ORIGINAL).unwrap();
        fs::write(root.path().join("value.h"), "#define VALUE 1").unwrap();
        let builder = Program::builder().file(root.path().join("put.cl"));
        let program = builder.deny("uninitialized").build().unwrap();
        Self {
            root,
            device: fresh_device(),
            put: program.kernel("put").unwrap(),
        }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.root.path().join(name), text).unwrap();
    }

    fn edit(&self, from: &str, to: &str) {
        assert!(ORIGINAL.contains(from));
        self.write("put.cl", &ORIGINAL.replace(from, to));
    }

    fn launch(&self, defines: &[(&str, i32)]) -> cl_kernel::Result<i32> {
        let input = self.device.zeros::<i32>(1)?;
        let mut x = self.device.zeros::<i32>(1)?;
        let mut launch = self.put.call((Pair(100, 200), &input, &mut x));
        for (name, value) in defines {
            launch = launch.define(name, value);
        }
        self.device.launch(1, launch)?;
        Ok(x.to_vec()?[0])
    }

    fn run(&self) -> i32 {
        self.launch(&[]).unwrap()
    }
}

/// Runs `body` in a process of its own, and returns each report that it printed.
fn reports(setting: &str, body: impl FnOnce(Project)) -> Option<Vec<String>> {
    if is_child() {
        body(Project::new());
        return None;
    }
    let output = passes(rerun(None).env("CL_KERNEL_RELOAD", setting));
    let reports = output.split("cl-kernel: ").skip(1);
    Some(reports.map(str::to_owned).collect())
}

#[track_caller]
fn assert_reports(reports: Option<Vec<String>>, expected: &[&str]) {
    let Some(reports) = reports else { return };
    assert_eq!(reports.len(), expected.len(), "{reports:#?}");
    for (report, words) in reports.iter().zip(expected) {
        assert!(report.contains(words), "`{words}` is missing from {report}");
    }
}

#[test]
fn an_edit_takes_effect_at_the_next_launch() {
    let reports = reports("1", |project| {
        assert_eq!(project.run(), 101);
        for value in 2..8 {
            project.write("value.h", &format!("#define VALUE {value}"));
            assert_eq!(project.run(), 100 + value);
        }
        project.write("other.h", "#define VALUE 20");
        project.edit("\"value.h\"", "\"other.h\"\nkernel void added() {}");
        assert_eq!(project.run(), 120);
        project.write("other.h", "#define VALUE 30");
        assert_eq!(project.run(), 130);

        project.edit("int* input", "int* renamed");
        assert_eq!(project.run(), 107);

        let before = builds(&project.device);
        project.write("value.h", "#define VALUE 7");
        assert_eq!(project.run(), 107);
        assert_eq!(builds(&project.device), before);
    });
    assert_reports(reports, &[]);
}

#[test]
fn nothing_changes_when_it_is_off() {
    let reports = reports("0", |project| {
        project.write("value.h", "#define VALUE 2");
        assert_eq!(project.run(), 101);
    });
    assert_reports(reports, &[]);
}

#[test]
fn a_bad_edit_is_reported_once_and_the_last_good_version_runs() {
    let edits = [
        ("VALUE +", "VALEU +", "put.cl:3:"),
        ("x[0] = VALUE", "int u; x[0] = u", "[uninitialized]"),
        ("int* x", "float* x", "has become `global float* x`"),
        ("int* x", "int* x, int n", "4 parameters instead of 3"),
        ("int first; int second", "int second; int first", "fields"),
        (
            "input, global int* x) { x[0]",
            "x, global int* input) { input[0]",
            "`x` is at another place",
        ),
        ("x[0] =", "x[0] = input[0] =", "now writes to `input`"),
        (
            "int* input, global int* x) {",
            "const int* input, global int* x) { *(global int*)input = 1;",
            "no safe launch",
        ),
        ("void idle", "void other", "`idle` is gone"),
        (ORIGINAL, "", "`put` is gone"),
    ];
    let reports = reports("1", |project| {
        project.write("value.h", "#define VALUE 2");
        assert_eq!(project.run(), 102);
        let before = builds(&project.device);
        for (from, to, _) in edits {
            project.edit(from, to);
            assert_eq!([project.run(), project.run()], [102; 2], "{to}");
        }
        project.write("put.cl", ORIGINAL);
        assert_eq!(project.run(), 102);
        assert_eq!(builds(&project.device), before);
        project.edit("pair.first", "pair.second");
        assert_eq!(project.run(), 202);
    });
    assert_reports(reports, &edits.map(|(.., words)| words));
}

#[test]
fn a_missing_file_is_picked_up_when_it_appears() {
    let reports = reports("1", |project| {
        fs::remove_file(project.root.path().join("put.cl")).unwrap();
        assert_eq!([project.run(), project.run()], [101; 2]);
        project.edit("value.h", "later.h");
        assert_eq!([project.run(), project.run()], [101; 2]);
        project.write("later.h", "#define VALUE 5");
        assert_eq!(project.run(), 105);
    });
    assert_reports(reports, &["cannot read", "`later.h`"]);
}

#[test]
fn an_edit_that_fails_only_at_the_launch_is_taken_back() {
    let reports = reports("1", |project| {
        let with_define = || project.launch(&[("VALUE", 7)]).unwrap();
        project.write(
            "value.h",
            "#define VALUE 2\n#if VALUE == 7\n#error not 7\n#endif",
        );
        assert_eq!([with_define(), with_define()], [107; 2]);

        let missing = "int not_anywhere(int);\n#define VALUE not_anywhere(1)";
        project.write("value.h", missing);
        assert_eq!([project.run(), project.run()], [101; 2]);

        // A launch that no version takes is the caller's mistake.
        project.write("value.h", "#define VALUE 3");
        assert!(project.launch(&[("UNKNOWN", 1)]).is_err());
        assert_eq!(project.run(), 103);
    });
    assert_reports(reports, &["not 7", "not_anywhere"]);
}

#[test]
fn a_mistake_in_a_vendors_path_is_reported_once() {
    let reports = reports("1", |project| {
        let header = "#ifdef __clang__\n#define VALUE misspelt\n#else\n#define VALUE 2\n#endif";
        project.write("value.h", header);
        assert_eq!([project.run(), project.run()], [102; 2]);
    });
    assert_reports(reports, &["`misspelt`"]);
}
