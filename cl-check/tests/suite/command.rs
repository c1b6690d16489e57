//! The `cl-check` command.

use crate::support::Scratch;

const GOOD: &str = "kernel void k(global int* o) { o[get_global_id(0)] = 1; }\n";
const WARNS: &str = "kernel void k(void) { barrier(0); }\n";
const INCLUDES: &str = "#include <cl_kernel/group.h>
kernel void k(global int* o, local int* s) { *o = cl_group_sum(1, s); }\n";
const BAD: &str = "float f(float x) {\n\treturn fabsf(x);\n}\n";

fn files() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("good.cl", GOOD)
        .write("warns.cl", WARNS)
        .write("includes.cl", INCLUDES)
        .write("bad.cl", BAD);
    scratch
}

#[test]
fn exit_codes() {
    let scratch = files();
    for (arguments, status, message) in [
        ("good.cl", 0, ""),
        ("-cl-std=CL3.0 -cl-fast-relaxed-math -- good.cl", 0, ""),
        ("--deny warnings includes.cl", 0, ""),
        ("warns.cl", 0, "warning: "),
        ("--allow barrier_without_fence warns.cl", 0, ""),
        ("--allow=warnings warns.cl", 0, ""),
        (
            "--deny warnings --allow barrier-without-fence warns.cl",
            0,
            "",
        ),
        ("--deny warnings warns.cl", 1, "error: "),
        ("bad.cl good.cl", 1, "fabsf"),
        ("absent.cl bad.cl", 2, "cannot read `absent.cl`"),
        (".", 2, "cannot read `.`"),
        ("", 2, "no file"),
        ("good.cl -D", 2, "needs a value"),
        ("-D1X good.cl", 2, "macro name"),
        ("-cl-std=CL4.0 good.cl", 2, "CL1.2, CL2.0 or CL3.0"),
        (
            "-cl-fast-relaxed-maths good.cl",
            2,
            "`-cl-fast-relaxed-math`",
        ),
        ("--allow data_rase good.cl", 2, "`data_race`"),
        ("--message-format=xml good.cl", 2, "human, short or json"),
    ] {
        let outcome = scratch.cl_check(&arguments.split_whitespace().collect::<Vec<_>>());
        assert_eq!(
            (outcome.status, &*outcome.stdout),
            (Some(status), ""),
            "{arguments}: {}",
            outcome.stderr
        );
        assert!(
            outcome.stderr.contains(message),
            "{arguments}: {}",
            outcome.stderr
        );
        assert_eq!(
            outcome.stderr.is_empty(),
            message.is_empty(),
            "{arguments}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn help_and_version() {
    let (help, version) = (
        files().cl_check(&["--help"]),
        files().cl_check(&["--version"]),
    );
    assert_eq!((help.status, version.status), (Some(0), Some(0)));
    assert!(help.stdout.contains("Usage: cl-check") && help.stdout.contains("--message-format"));
    assert_eq!(
        version.stdout,
        format!("cl-check {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn formats() {
    let help = "write `fabs`: OpenCL C's math functions take any floating-point type";
    let message = "call to undeclared function `fabsf`";
    let human = format!(
        "error: {message}\n --> bad.cl:2:9\n  |\n2 |     return fabsf(x);\n  |            ^^^^^\n  = help: {help}\n"
    );
    let json = format!(
        r#"{{"severity":"error","lint":null,"message":"{message}","file":"bad.cl","line":2,"column":9,"width":5,"notes":[{{"kind":"help","message":"{help}"}}],"rendered":"{}"}}"#,
        human.replace('\n', "\\n")
    );
    let short = format!("bad.cl:2:9: error: {message}\nbad.cl:2:9: help: {help}");
    for (format, expected) in [("human", human), ("short", short), ("json", json)] {
        assert_eq!(
            files()
                .cl_check(&[&format!("--message-format={format}"), "bad.cl"])
                .stderr,
            expected + "\n"
        );
    }
}

#[test]
fn json_escapes_the_source() {
    let stderr = files()
        .write("q.cl", "#error \"a\\b\"\u{1}")
        .cl_check(&["--message-format=json", "q.cl"])
        .stderr;
    assert!(
        stderr.contains(r##""message":"#error \"a\\b\"\u0001""##),
        "{stderr}"
    );
}

#[test]
fn colour_only_when_asked_or_on_a_terminal() {
    for (flag, coloured) in [
        ("--color=auto", false),
        ("--color=never", false),
        ("--color=always", true),
    ] {
        assert_eq!(
            files()
                .cl_check(&[flag, "bad.cl"])
                .stderr
                .contains("\x1b[1;31merror"),
            coloured,
            "{flag}"
        );
    }
}

#[test]
fn defines_and_include_paths_with_spaces() {
    let scratch = Scratch::new();
    scratch
        .write("my headers/a b.h", "#define FROM_PATH 3\n")
        .write("my kernels/beside.h", "#include <a b.h>\n")
        .write(
            "my kernels/k 1.cl",
            "#include \"beside.h\"\n_Static_assert(N + ON + FROM_PATH == 6, \"\");\n",
        );
    for (flags, status) in [
        (&["-DN=2", "-DON", "-Imy headers"][..], 0),
        (&["-D", "N=1 + 1", "-D", "ON", "-I", "my headers/"], 0),
        (&["-DN=3", "-DON", "-Imy headers"], 1),
        (&["-DN=2", "-DON"], 1),
    ] {
        let outcome = scratch.cl_check(&[flags, &["my kernels/k 1.cl"]].concat());
        assert_eq!(
            outcome.status,
            Some(status),
            "{flags:?}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn bounds_are_explained_on_stdout() {
    let outcome = files().cl_check(&["--explain-bounds", "good.cl"]);
    assert!(outcome.stdout.contains("host-tested"), "{}", outcome.stdout);
}

#[test]
fn a_rewrite_without_a_guard_is_explained() {
    let source = "kernel void k(global int* o, float x) { o[clamp((int)x, 0, 7)] = 1; }";
    let outcome = files()
        .write("k.cl", source)
        .cl_check(&["--explain-bounds", "k.cl"]);
    let expected = "\
kernel k: 0 proved, 1 host-tested, 0 guarded
  k.cl:1: host-tested write o[clamp((int)x, 0, 7)]
  k.cl:1: rewritten   `(int)x` may be undefined
";
    assert_eq!(outcome.stdout, expected);
}

#[test]
fn an_access_through_an_arrow_is_quoted_with_its_field() {
    let source = "struct S { int a, b; }; kernel void k(global struct S* p) { p->b = 1; }";
    let outcome = files()
        .write("k.cl", source)
        .cl_check(&["--explain-bounds", "k.cl"]);
    assert!(
        outcome.stdout.ends_with("write p->b\n"),
        "{}",
        outcome.stdout
    );
}

#[test]
fn the_ir_is_dumped_on_stdout() {
    let source = "kernel void k(global int* o, int n) { for (int i = 0; i < n; i++) o[i] += 2; }";
    let outcome = files()
        .write("k.cl", source)
        .cl_check(&["--dump-ir", "k.cl"]);
    let expected = "\
kernel k(o: global int*, n: int)
  i = 0
  loop '0
    unless (i < n)
      break '0
    %3 = load *(o + i)
    store *(o + i), (%3 + 2)
  step
    i = (i + 1)
";
    assert_eq!(outcome.stdout, expected);
}
