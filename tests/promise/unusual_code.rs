//! Valid but unusual C means the same in a rewritten copy.

use crate::support::{assert_faults, fenced, isolated, one_group};
use cl_check::{CopyRequest, Disk, GuardLevel, GuardStyle, Options, Source, check};
use cl_kernel::{Result, cl_kernel};

cl_kernel! {
    #define DECLARATIONS
    #define STATEMENTS

    DECLARATIONS

    // `x[i]` is `i`. The first index comes from memory, so every launch runs a guarded copy.
    kernel void guarded(global const int* x, global int* out) {
        out[x[0]] = 0;
        int id = get_local_id(0);
        STATEMENTS;
    }
}

/// What one group leaves in an `out` of `len` elements.
fn run(items: usize, len: usize, declarations: &str, statements: &str) -> Result<Vec<i32>> {
    fenced(len, |device, out| {
        let x = device.upload(&Vec::from_iter(0..64))?;
        let launch = guarded(&x, out)
            .define("DECLARATIONS", declarations.replace('\n', " "))
            .define("STATEMENTS", statements.replace('\n', " "));
        device.launch(one_group(items), launch)
    })
}

#[test]
fn a_fault_of_one_work_item_in_a_loop_with_a_barrier() {
    isolated(|| {
        let statements = "
            int i = 0;
            while (x[i + 64 * (id == 3)] != 50) {
                i++;
                barrier(CLK_LOCAL_MEM_FENCE);
            }";
        let result = run(32, 1, "", statements);
        assert_faults(result, &["read x[64]", "work-item 3"]);
    });
}

#[test]
fn each_work_item_keeps_its_own_values_in_a_loop_with_barriers() {
    isolated(|| {
        let statements = "
            local Row shared;
            Row own;
            for (int i = 0; i < 64; i++) own.cells[i] = x[i];
            for (int round = 0; round < x[2]; round++) {
                if (id == 0) shared = own;
                barrier(CLK_LOCAL_MEM_FENCE);
                own = shared;
                own.cells[x[id]] += 100;
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            if (id < 60) out[id] = own.cells[x[id]]";
        let result = run(32, 32, "typedef struct { int cells[64]; } Row;", statements);
        let mut expected = Vec::from_iter(100..132);
        expected[0] = 200;
        assert_eq!(result.unwrap(), expected);
    });
}

#[track_caller]
fn assert_gives(declarations: &str, statements: &str, expected: &[i32]) {
    let result = run(1, expected.len(), declarations, statements);
    assert_eq!(result.unwrap(), expected);
}

#[test]
fn a_compound_literal_that_is_a_pointer() {
    let statements = "*(global int*){ out + 1 } = 3; (++(global int*){ out })[x[1]] = 4";
    assert_gives("", statements, &[0, 3, 4]);
    assert_faults(run(1, 2, "", statements), &["wrote out[2]"]);
}

#[test]
fn a_driver_sees_no_trigraph() {
    cl_kernel! {
        kernel void spell(global int* out) {
            out[0] = sizeof("???=??-");
            out[1] = "???=??-"[6];
        }
    }
    let result = fenced(2, |device, out| device.launch(1, spell(out)));
    assert_eq!(result.unwrap(), [8, i32::from(b'-')]);
}

#[test]
fn true_sets_every_bit_of_a_vector() {
    let statements = "
        bool holds = x[1];
        int4 assigned = holds;
        out[0] = assigned.y;
        out[1] = ((float2)holds).x;
        out[2] = ((int2)(holds, holds)).x;
        out[3] = ((int2)(5) + holds).x";
    assert_gives("", statements, &[-1, -1, 1, 6]);
}

#[test]
fn a_designator_replaces_only_its_part_of_an_earlier_value() {
    let declarations = "
        typedef struct { int first; int rest[2]; global int* to; } Inner;
        typedef struct { Inner inner; char text[4]; } Outer;";
    let statements = r#"
        Inner inner = { 1, { 2, 3 }, out };
        Outer outer = { .inner = inner, .inner.rest[1] = 5, .text = "abc", .text[1] = 7 };
        outer.inner.to[0] = outer.inner.first;
        for (int i = 0; i < 2; i++) out[1 + i] = outer.inner.rest[i];
        for (int i = 0; i < 3; i++) out[3 + i] = outer.text[i]"#;
    assert_gives(declarations, statements, &[1, 2, 5, 97, 7, 99]);
}

#[test]
fn jumps_out_of_the_header_of_a_loop() {
    let statements = "
        for (int outer = 0; outer < 2; outer++) {
            for (int i = 0; i < 9; ({ if (++i == 5) continue; })) out[0]++;
            int i = 0;
            do out[1]++; while (({ if (++i == 2) continue; i < 5; }));
            out[2]++;
        }";
    assert_gives("", statements, &[16, 4, 0]);
}

/// PoCL has no sub-groups, so this reads the text.
#[test]
fn a_sub_group_operation_is_written_once() {
    for sum in ["sub_group_reduce_add(value)", "total(value)"] {
        let text = format!(
            "int total(int value) {{ return sub_group_reduce_add(value); }}
            kernel void sums(global const int* x, global int* out) {{
                global const int* row = x + x[get_local_id(0)];
                for (int j = 0; j < x[0]; j++) {{
                    int value = x[1] ? row[j] : 0;
                    out[0] += {sum} + 12345;
                }}
            }}"
        );
        let mut options = Options::default();
        options
            .apply("-cl-std=CL2.0", &mut std::iter::empty::<String>())
            .unwrap();
        let sources = vec![Source::new("sums.cl", text)];
        let checked = check(sources, &options, &Disk::default(), |unit| {
            let bounds = unit.kernels().next().unwrap().bounds().unwrap();
            let request = CopyRequest {
                level: GuardLevel::All,
                style: GuardStyle::GoOn,
            };
            bounds.copy(request).unwrap().text.text
        });
        assert_eq!(checked.output.unwrap().matches("12345").count(), 1);
    }
}

#[test]
fn a_product_of_constants_is_rounded_before_it_is_added() {
    let statements = "
        const float factor = 1.0003f;
        float term = -1.0006f * x[1];
        out[0] = as_int(factor * factor + term)";
    let sum = 1.0003f32 * 1.0003 - 1.0006;
    assert_gives("", statements, &[sum.to_bits() as i32]);
}

#[test]
fn constants_that_each_use_the_last_one_twice() {
    isolated(|| {
        let mut chain = "const float c0 = 1.0f;".to_owned();
        for last in 0..40 {
            chain += &format!("const float c{} = c{last} + c{last};", last + 1);
        }
        let statement = "out[0] = c40 / 0x1p38f * x[1]";
        assert_gives("", &format!("{chain} {statement}"), &[4]);
        // NVIDIA's compiler takes no such chain at program scope.
        if crate::common::device().kind() == cl_kernel::DeviceKind::Cpu {
            assert_gives(&chain.replace("const", "constant"), statement, &[4]);
        }
    });
}

#[test]
fn an_index_that_comes_before_its_pointer_is_evaluated_first() {
    let declarations = "int next(global int* count) { return ++*count; }";
    assert_gives(
        declarations,
        "out[1] = *(next(out) + (x + out[0]))",
        &[1, 2],
    );
}

#[test]
fn an_address_is_computed_only_under_its_condition() {
    let statements = "
        int divisor = x[0] & 7;
        global int* to = divisor > 0 ? (global int*)((ulong)out + 8 / divisor) : out + 1;
        *to = divisor == 0";
    assert_gives("", statements, &[0, 1]);
}

#[test]
fn constants_that_compare_and_subtract_addresses() {
    let declarations = "
        constant int table[] = { 1, 2, 3, 4 };
        constant int distance_to_last = &table[3] - table;
        constant int is_later = table + 2 > table + 1;";
    assert_gives(
        declarations,
        "out[0] = distance_to_last; out[1] = is_later",
        &[3, 1],
    );
}

#[test]
fn a_kernel_named_like_a_numbered_helper() {
    cl_kernel! {
        int score(int hits) { return 2 * hits; }
        kernel void f0_score(global int* out) { out[out[0] + 1] = score(4); }
    }
    let result = fenced(2, |device, out| device.launch(1, f0_score(out)));
    assert_eq!(result.unwrap(), [0, 8]);
}

#[test]
fn a_sub_group_size_that_is_an_enumerator() {
    let declarations = "enum { WIDTH = 8 }; __attribute__((intel_reqd_sub_group_size(WIDTH)))";
    assert_gives(declarations, "out[0] = 1", &[1]);
}

#[test]
fn an_endless_loop_that_never_runs_before_a_barrier() {
    for idle in [
        "while (x[1] == 77);",
        "if (x[1] == 77) for (;;);",
        "int rounds = 0; while (x[1] == 77 && x[2]) rounds++;",
    ] {
        let statements = format!("{idle} barrier(CLK_LOCAL_MEM_FENCE); out[x[id]] = 1");
        assert_eq!(run(32, 32, "", &statements).unwrap(), [1; 32]);
        assert_faults(run(32, 31, "", &statements), &["wrote out[31]"]);
    }
}

#[test]
fn an_endless_loop_that_never_runs_in_a_kernel_without_guards() {
    cl_kernel! {
        kernel void mark(global int* out, int hangs) {
            int id = get_local_id(0);
            while (hangs);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id < 4) out[id] = 1;
        }
    }
    let result = fenced(4, |device, out| device.launch(one_group(32), mark(out, 0)));
    assert_eq!(result.unwrap(), [1; 4]);
}
