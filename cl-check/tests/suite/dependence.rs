//! What a kernel's work depends on.

use crate::support::{MAIN, options};
use cl_check::{Dependence, Source, Unit, check};

fn dependence(body: &str) -> Dependence {
    let source = format!(
        "int twice(int v) {{ return 2 * v; }}
         void put(global int* to, int v) {{ *to = v; }}
         kernel void k(global int* x, global int* y, int m, int n, local int* t) {{
             size_t i = get_global_id(0);
             {body}
         }}"
    );
    let no_files: &[(&str, &str)] = &[];
    let ask = |unit: Unit| {
        unit.accepted()
            .then(|| unit.kernels().next().unwrap().dependence())
    };
    let checked = check(
        vec![Source::new(MAIN, &source)],
        &options(""),
        &no_files,
        ask,
    );
    checked.output.flatten().expect("it should be accepted")
}

#[test]
fn data_that_can_reach_any_branch_of_a_kernel_with_a_loop() {
    for body in [
        "for (int j = 0; j < x[0]; j++) y[i]++;",
        "int end = twice(x[0]); for (int j = 0; j < end; j++) y[i]++;",
        "if (x[0]) for (int j = 0; j < 1000000; j++) y[i]++;",
        "int ends[2] = { 1, 1000 }; for (int j = 0; j < ends[x[0] & 1]; j++) y[i]++;",
        "while (atomic_inc(x) < 1000) {}",
        "again: if (x[0]-- > 0) goto again;",
        "event_t e = async_work_group_copy(t, x, y[0], 0); wait_group_events(1, &e);",
    ] {
        assert!(dependence(body).loops_on_data, "{body}");
    }
    for body in [
        "if (x[i] < 0) x[i] = 0;",
        "for (; i < n; i += get_global_size(0)) y[i] = x[x[i]] > 0 ? m : 0;",
    ] {
        assert!(!dependence(body).loops_on_data, "{body}");
    }
}

#[test]
fn the_parameters_that_decide_branches() {
    assert_eq!(dependence("if (i < twice(n)) y[i] = x[m];").deciding, [3]);
    assert_eq!(dependence("switch (m) { case 1: y[i] = n; }").deciding, [2]);
    assert_eq!(
        dependence("for (global int* p = x; p < y; p++) *p = 0;").deciding,
        [0, 1]
    );
}

#[test]
fn the_buffers_that_are_read() {
    assert_eq!(dependence("put(y + i, x[i]);").read, [0]);
    assert_eq!(dependence("vstore2(vload2(i, y), i, x);").read, [1]);
    assert_eq!(dependence("x[i] += 1; atomic_inc(y);").read, [0, 1]);
    assert_eq!(dependence("y[i] = *(m ? x : y);").read, [0, 1]);
    assert_eq!(dependence("__asm__(\"\" : : \"r\"(x));").read.len(), 5);
}
