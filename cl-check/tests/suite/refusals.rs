//! Each reason to withhold a safe launch, as `docs/safety.md` lists them.

use crate::support::{MAIN, options};
use cl_check::{Source, Unit, Unsafety, check};

/// The line that has this mark is the one to be named.
const MARK: &str = "// here";

/// Why the kernel `k` has no safe launch.
fn refusal(source: &str, flags: &str) -> Option<Unsafety> {
    let sources = vec![Source::new(MAIN, source)];
    let no_files: &[(&str, &str)] = &[];
    let checked = check(sources, &options(flags), &no_files, |unit: Unit| {
        let kernel = unit.kernels().find(|kernel| kernel.name() == "k")?;
        unit.accepted().then(|| kernel.bounds().err())?
    });
    assert!(checked.accepted(), "{:#?}", checked.diagnostics);
    checked.output.flatten()
}

#[track_caller]
fn assert_refused(flags: &str, reason: &str, source: &str) {
    let refusal = refusal(source, flags).expect("it should have no safe launch");
    assert!(refusal.reason.contains(reason), "{}", refusal.reason);
    let marked = source.lines().position(|line| line.contains(MARK)).unwrap();
    assert_eq!(refusal.location.line as usize, marked + 1);
}

#[test]
fn code_that_cannot_be_seen() {
    assert_refused(
        "",
        "it calls `vendor`, which is not defined here",
        "void vendor(global int* p); // here
         kernel void k(global int* out) { vendor(out); }",
    );
    assert_refused(
        "",
        "it has inline assembly",
        r#"kernel void k(void) {
               __asm__ volatile(""); // here
           }"#,
    );
    assert_refused(
        "",
        "it uses a variable that is not defined here",
        "extern constant int table[4];
         kernel void k(global int* out) { out[0] = table[1]; } // here",
    );
}

#[test]
fn recursion() {
    assert_refused(
        "",
        "`down` is recursive",
        "int down(int n) { if (n == 0) return 0; return down(n - 1); } // here
         kernel void k(global int* out) { out[0] = down(out[1]); }",
    );
}

#[test]
fn memory_that_a_copy_would_not_share() {
    assert_refused(
        "-cl-std=CL2.0",
        "it uses a program-scope `global` variable",
        "global int total;
         kernel void k(void) { total = 1; } // here",
    );
    assert_refused(
        "",
        "it calls the kernel `inner`, whose `local` or `constant` variables",
        "kernel void inner(global int* out) { local int x; x = 1; out[0] = x; } // here
         kernel void k(global int* out) { inner(out); }",
    );
}

#[test]
fn a_write_to_what_is_read_only() {
    assert_refused(
        "",
        "it writes to `in`, which is read-only",
        "kernel void k(global const int* in) {
             *(global int*)in = 1; // here
         }",
    );
    assert_refused(
        "",
        "it writes to `in`, which is read-only",
        "kernel void k(global const int* in) {
             atomic_inc((global int*)in); // here
         }",
    );
}

#[test]
fn pointers_of_unknown_origin() {
    assert_refused(
        "",
        "it makes a pointer from an integer",
        "kernel void k(ulong address) {
             *(global int*)address = 1; // here
         }",
    );
    assert_refused(
        "-cl-std=CL2.0",
        "it keeps a pointer in a buffer",
        "kernel void k(global int* global* rows) {
             rows[0][0] = 1; // here
         }",
    );
    assert_refused(
        "-cl-std=CL2.0",
        "`view` brings a pointer from the host",
        "typedef struct { global int* data; } View;
         kernel void k(View view) { view.data[0] = 1; } // here",
    );
}

#[test]
fn pointers_that_outlive_their_objects() {
    assert_refused(
        "",
        "a pointer to `inner` can outlive it",
        "kernel void k(global int* out) {
             int* p;
             { int inner = 1; p = &inner; } // here
             out[0] = *p;
         }",
    );
    assert_refused(
        "",
        "a pointer to a temporary value can outlive it",
        "kernel void k(global int* out) {
             int* p;
             { p = (int[]){ 1, 2 }; } // here
             out[0] = *p;
         }",
    );
}

#[test]
fn a_narrowed_generic_pointer() {
    assert_refused(
        "-cl-std=CL2.0",
        "it casts a generic pointer to a named address space",
        "void set(int* p) { *(global int*)p = 1; } // here
         kernel void k(global int* out) { set(out); }",
    );
    assert_refused(
        "-cl-std=CL2.0",
        "the guards cannot follow a pointer through `to_global`",
        "void set(int* p) { *to_global(p) = 1; } // here
         kernel void k(global int* out) { set(out); }",
    );
}

#[test]
fn opaque_values_made_of_numbers() {
    assert_refused(
        "",
        "it reinterprets an event",
        "kernel void k(void) {
             long bits = 1;
             wait_group_events(1, (event_t*)&bits); // here
         }",
    );
}

#[test]
fn a_printf_that_reads_what_is_not_there() {
    for call in [
        r#"printf("%s", text)"#,
        r#"printf("%d %d", 1)"#,
        r#"printf("%v4d", 1)"#,
        "printf(text)",
    ] {
        assert_refused(
            "",
            "this `printf` may read a string or an argument that is not there",
            &format!("kernel void k(constant char* text) {{ {call}; }} // here"),
        );
    }
}

#[test]
fn pointers_to_too_many_objects_in_memory() {
    let source = |objects: usize| {
        let mut body = String::new();
        for number in 0..objects {
            body += &format!("int v{number} = 0; slots[1] = &v{number};\n");
        }
        format!(
            "kernel void k(global int* out) {{ // here
                 int* slots[2];
                 {body}
                 out[0] = *slots[out[1]];
             }}"
        )
    };
    assert!(refusal(&source(32_767), "").is_none());
    assert_refused("", "more than 32767 objects", &source(32_768));
}
