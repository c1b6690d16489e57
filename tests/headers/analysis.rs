//! What the checker makes of kernels that use the headers.

use cl_check::{Checked, DeviceProfile, Options, Source, Standard, Unit};

const BOTH: &str = "#include <cl_kernel/group.h>\n#include <cl_kernel/random.h>\n";

const EVERYTHING: &str = "
float noise(cl_random* stream) { return cl_random_float(stream) - cl_random_normal_float(stream); }
kernel void fixed(global const float* x, global float* out, global int* places) {
    local float floats[16];
    local int ints[256];
    size_t i = get_global_id(0);
    float sum = cl_group_sum(x[i], floats);
    float least = cl_group_min(x[i], floats) + cl_group_exclusive_scan(x[i], floats);
    out[i] = sum + least + cl_group_max(x[i], floats);
    int place = cl_group_exclusive_scan(x[i] > 0, ints);
    places[i] = place + cl_group_inclusive_scan(1, ints);
}
kernel void looping(global float* x, int rounds, local float* scratch) {
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    for (int round = 0; round < rounds; round++) x[i] = cl_group_inclusive_scan(x[i], scratch);
}
__attribute__((reqd_work_group_size(10, 10, 1)))
kernel void required(global long* sums) {
    local long scratch[100];
    long sum = cl_group_sum(get_local_id(0), scratch);
    if (get_local_id(0) == 0 && get_local_id(1) == 0) sums[get_group_id(0)] = sum;
}
kernel void sample(global const float* table, uint count, global float* out) {
    cl_random stream = cl_random_stream(1, get_global_id(0));
    float picked = table[cl_random_below(&stream, count)];
    out[get_global_id(0)] = picked + cl_random_float(&stream);
}";

fn check(text: &str, options: &Options) -> Checked<Unit> {
    let sources = vec![Source::new("own.cl", format!("{BOTH}{text}"))];
    let no_files: &[(&str, &str)] = &[];
    cl_check::check(sources, options, &no_files, |unit| unit)
}

fn messages(text: &str) -> Vec<String> {
    let found = check(text, &Options::default()).diagnostics;
    found.iter().map(|one| one.human(false)).collect()
}

fn driver_text(text: &str) -> String {
    let unit = check(text, &Options::default()).output.unwrap();
    unit.driver_text().text
}

#[test]
fn no_lint_guard_vote_or_constant_in_any_version() {
    for standard in [Standard::Cl12, Standard::Cl20, Standard::Cl30] {
        let options = Options {
            standard,
            ..Options::default()
        };
        let checked = check(EVERYTHING, &options);
        assert_eq!(checked.diagnostics, []);
        assert_eq!(checked.included, []);
        for kernel in checked.output.unwrap().kernels() {
            let bounds = kernel.bounds().unwrap();
            assert!(bounds.runs_as_written(), "{}", kernel.explain_bounds());
            assert!(!bounds.bypasses_a_barrier() && !bounds.passes_local_to_static());
            assert_eq!(kernel.constants(), []);
        }
    }
}

#[test]
fn the_programs_own_mistakes_are_still_reported_in_order() {
    let found = messages(
        "kernel void k(global float* x, global float* total) {
            local float scratch[64];
            size_t i = get_global_id(0);
            x[i] *= 0.1;
            if (i > 3) x[i] = cl_group_sum(x[i], scratch);
            #warning last
        }",
    );
    let lints = ["[double_literal]", "[divergent_barrier]", "[directive]"];
    assert_eq!(found.len(), lints.len(), "{found:#?}");
    for (message, lint) in found.iter().zip(lints) {
        assert!(message.contains(lint), "{message}");
    }

    let found = messages(
        "kernel void k(global float* x) {
            local float tile[64];
            tile[get_local_id(0)] = x[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[get_global_id(0)] = cl_group_sum(tile[63 - get_local_id(0)], tile);
        }",
    );
    assert!(found[0].contains("[missing_barrier]"), "{found:#?}");
    assert!(found[0].contains("cl_kernel/group.h:"), "{found:#?}");
}

#[test]
fn a_wrong_call_is_explained() {
    let first =
        |body: &str| messages(&format!("kernel void k(global int* x) {{ {body} }}")).remove(0);
    let message = first("cl_group_sum(1, x);");
    assert!(message.contains("local int*"), "{message}");
    let message = first("cl_random_stream(1);");
    assert!(message.contains("takes 2 arguments"), "{message}");
    assert!(message.contains("cl_kernel/random.h:"), "{message}");
}

#[test]
fn the_driver_gets_only_what_is_called() {
    let plain = "kernel void k(global double* x, local float* s) { *x = 1; }";
    assert_eq!(driver_text(plain).lines().count(), 1);

    let text = driver_text(&plain.replace("1;", "cl_group_sum(1, s);"));
    assert_eq!(text.matches("cl_group_sum").count(), 2, "{text}");
    assert_eq!(text.matches("double").count(), 1, "{text}");
    assert!(
        !text.contains("prefix") && !text.contains("philox"),
        "{text}"
    );

    let text = driver_text(&plain.replace("1;", "sizeof(cl_group_sum(1, s));"));
    assert_eq!(text.matches("cl_group_sum").count(), 2, "{text}");
}

#[test]
fn a_device_without_fp64_runs_all_but_the_doubles() {
    let options = Options {
        device: Some(DeviceProfile {
            version: 120,
            ..DeviceProfile::default()
        }),
        ..Options::default()
    };
    let wide = "kernel void wide(global float* x) {
        cl_random stream = cl_random_stream(1, 2);
        *x = cl_random_double(&stream);
    }";
    let unit = check(&format!("{EVERYTHING}{wide}"), &options)
        .output
        .unwrap();
    assert!(!unit.driver_text().text.contains("double"));
    for kernel in unit.kernels() {
        let needs_fp64 = !kernel.requirements().features.is_empty();
        assert_eq!(needs_fp64, kernel.name() == "wide");
    }
}

#[test]
fn scratch_may_have_any_spelling_of_its_type() {
    let spellings = [
        ("unsigned", "uint"),
        ("signed", "int"),
        ("unsigned char", "uchar"),
        ("signed char", "char"),
        ("short unsigned", "ushort"),
        ("unsigned long", "ulong"),
        ("size_t", "ulong"),
        ("ptrdiff_t", "long"),
        ("__typeof__(1.0)", "double"),
    ];
    for (spelling, ty) in spellings {
        let text = format!(
            "kernel void k(global float* x) {{ local {spelling} s[9]; *x = cl_group_sum(1, s); }}"
        );
        assert_eq!(messages(&text), [""; 0]);
        assert!(driver_text(&text).contains(&format!("{ty} cl_group_sum ( {ty} value")));
    }
}
