//! Large programs pass, and absurd ones are refused clearly, within 1 GiB and without overflowing the stack.

use crate::support::{Outcome, Scratch, assert_none, diagnose, is_error};
use std::process::Command;

/// 1 GiB, and the address space that the checker's stack and the allocator reserve without touching it.
const ADDRESS_SPACE_KIB: u32 = (1024 + 384 + 128) << 10;
/// Far more than any input needs; it ends a run that would never finish.
const CPU_SECONDS: u32 = 120;

fn run(scratch: &Scratch, source: &str) -> Outcome {
    let limits = if cfg!(target_os = "linux") {
        format!("ulimit -v {ADDRESS_SPACE_KIB};")
    } else {
        String::new()
    };
    let script = format!(
        "{limits} ulimit -t {CPU_SECONDS}; exec \"$0\" --message-format=short --explain-bounds k.cl"
    );
    scratch.write("k.cl", source).run(Command::new("sh").args([
        "-c",
        &script,
        env!("CARGO_BIN_EXE_cl-check"),
    ]))
}

fn verdicts(sources: impl IntoIterator<Item = String>, status: i32, words: &str) {
    let judge = |source: String| {
        let outcome = run(&Scratch::new(), &source);

        let fits = outcome.status == Some(status) && outcome.stderr.contains(words);
        (!fits).then(|| {
            format!(
                "{source:.150}: {:?} {:.300}",
                outcome.status, outcome.stderr
            )
        })
    };
    assert_none(&sources.into_iter().filter_map(judge).collect::<Vec<_>>());
}

/// `count` copies of `pattern`, with `$` as the number of each and `@` as that of the next.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count)
        .map(|i| {
            pattern
                .replace('$', &i.to_string())
                .replace('@', &(i + 1).to_string())
        })
        .collect()
}

fn kernel(body: &str) -> String {
    format!(
        "int id(int x) {{ return x; }}\nkernel void k(global int* o, int x, float4 v) {{ {body} }}\n"
    )
}

/// What comes before, opens a level, stands innermost, closes a level and comes after.
type Nest = [&'static str; 5];

const BRACKETS: &[Nest] = &[
    ["o[0] = ", "(", "x", ")", ";"],
    ["o[0] = ", "o[", "x", "]", ";"],
    ["o[0] = ", "id(", "x", ")", ";"],
    ["o[0] = ", "max(1, ", "x", ")", ";"],
    ["o[0] = ", "(int)", "x", "", ";"],
    ["o[0] = ", "sizeof ", "x", "", ";"],
    ["o[0] = ", "x ? ", "1", " : 0", ";"],
    ["o[0] = ", "_Generic(x, int: ", "x", ")", ";"],
    ["int y = ", "{", "x", "}", ";"],
    ["int ", "(", "y", ")", ";"],
    ["", "__typeof__(", "int", ")", " y;"],
    ["", "{", "o[x] = 1;", "}", ""],
    ["", "while (o[x]) ", "x++;", "", ""],
    ["", "for (int i = 0; i < x; i++) ", "o[i] = id(i);", "", ""],
    [
        "",
        "for (int i = get_local_id(0); i < x; i++) ",
        "barrier(CLK_LOCAL_MEM_FENCE);",
        "",
        "",
    ],
    ["", "do ", "o[x]++;", " while (x--);", ""],
    ["", "switch (x) default: ", "o[x] = 1;", "", ""],
    ["\n#if ", "(", "1", ")", "\n#endif\n"],
    ["\n#if ", "!", "1", "", "\n#endif\n"],
    ["\n#define M(a) a\no[0] = ", "M(", "x", ")", ";"],
];

/// These take several of the limit's levels for each of their own.
const COMPOUND_BRACKETS: &[Nest] = &[
    ["o[0] = ", "({ ", "x", "; })", ";"],
    ["o[0] = ", "(int){", "x", "}", ";"],
    ["", "struct { ", "int y;", " } s;", ""],
    ["int ", "*", "y", "", ";"],
    ["int y", "", "", "[1]", ";"],
];

const CHAINS: &[Nest] = &[
    ["o[0] = ", "x + ", "x", "", ";"],
    ["o[", "x + ", "x", "", "] = 0;"],
    ["o[0] = ", "x && ", "o[x]", "", ";"],
    ["o[0] = ", "x, ", "x", "", ";"],
    ["o[0] = ", "~", "x", "", ";"],
    ["o[0] = ", "x = ", "1", "", ";"],
    ["o[0] = ", "x ? 1 : ", "0", "", ";"],
    ["*(o", " + 1", "", "", ") = 0;"],
    ["v = v", ".wzyx", "", "", ";"],
    ["", "if (x) ", "o[x] = 1;", "", ""],
    ["", "if (x) x++; else ", "o[x] = 1;", "", ""],
];

fn nest([before, open, inner, close, after]: &Nest, depth: usize) -> String {
    kernel(&format!(
        "{before}{}{inner}{}{after}",
        open.repeat(depth),
        close.repeat(depth)
    ))
}

#[test]
fn nesting_within_the_limits_passes() {
    verdicts(BRACKETS.iter().map(|kind| nest(kind, 1000)), 0, "");
    verdicts(COMPOUND_BRACKETS.iter().map(|kind| nest(kind, 250)), 0, "");
}

#[test]
fn chains_within_the_limits_pass() {
    verdicts(CHAINS.iter().map(|kind| nest(kind, 15_900)), 0, "");
    // The deepest expression under the deepest statement, at the end of a long chain of calls.
    let deepest = format!(
        "{} o[{}x] = 1;",
        "if (x) ".repeat(15_900),
        "x + ".repeat(15_900)
    );
    let calls = numbered("void f@(global int* o, int x) { f$(o, x); }\n", 20_000);
    verdicts(
        [format!(
            "void f0(global int* o, int x) {{ {deepest} }}\n{calls}{}",
            kernel("f20000(o, x);")
        )],
        0,
        "",
    );
}

#[test]
fn deeper_nesting_is_refused() {
    verdicts(
        [BRACKETS, COMPOUND_BRACKETS, CHAINS]
            .concat()
            .iter()
            .map(|kind| nest(kind, 50_000)),
        1,
        "limit",
    );
    let types = [
        "typedef T$* T@;",
        "typedef T$ T@[1];",
        "typedef struct { T$ t; } T@;",
    ];
    verdicts(
        types.map(|link| format!("typedef int T0; {}", numbered(link, 5000))),
        1,
        "limit",
    );
    verdicts([kernel(&numbered("l$: ", 50_000))], 1, "limit");
}

#[test]
fn long_programs_pass() {
    let sources = [
        kernel(&format!("o[0] = {}0;", numbered("o[$] * x + ", 5000))),
        kernel(&format!(
            "{} o[0] = 0;",
            numbered("if (x == $) o[$] = x; else ", 1000)
        )),
        kernel(&format!(
            "switch (x) {{ {} }}",
            numbered("case $: o[$] = x; break; ", 5000)
        )),
        kernel(&format!(
            "int v0 = x; {} o[v20000] = 0;",
            numbered("int v@ = v$ + 1; ", 20_000)
        )),
        format!("constant int table[] = {{ {} }};", numbered("$, ", 200_000)),
        format!("{}{}", "#if 1\n".repeat(50_000), "#endif\n".repeat(50_000)),
        format!(
            "{}#define M50000 1\nconstant int one = M0;",
            numbered("#define M$ M@\n", 50_000)
        ),
    ];
    verdicts(sources, 0, "");
}

#[test]
fn a_hundred_thousand_kernels_pass() {
    verdicts(
        [numbered(
            "kernel void k$(global int* o) { o[get_global_id(0)] = $; }\n",
            100_000,
        )],
        0,
        "",
    );
}

#[test]
fn macro_bombs_are_refused() {
    let bombs = [
        format!("#define M0 ;\n{}M64", numbered("#define M@ M$ M$\n", 64)),
        format!("#define M0\n{}M64", numbered("#define M@ M$ M$\n", 64)),
        format!(
            "#define M0 1\n{}#if M64\n#endif",
            numbered("#define M@ M$ + M$\n", 64)
        ),
        format!("#define D(x) x x\n{};{}", "D(".repeat(64), ")".repeat(64)),
        format!(
            "#define P(x) x##x\n#define D(x) P(x)\n{}a{}",
            "D(".repeat(64),
            ")".repeat(64)
        ),
        format!(
            "#define S(x) #x\n#define D(x) S(x x)\n{}a{}",
            "D(".repeat(64),
            ")".repeat(64)
        ),
        format!(
            "#define S(x) {}\nS({})",
            "#x ".repeat(10_000),
            "a".repeat(1 << 20)
        ),
        format!(
            "#define M0 _Pragma(\"{}\")\n{}M64",
            "a ".repeat(10_000),
            numbered("#define M@ M$ M$\n", 64)
        ),
        format!(
            "#define M0 \"{}\"\n{}constant char s[] = M20;",
            "a".repeat(1 << 20),
            numbered("#define M@ M$ M$\n", 20)
        ),
    ];
    verdicts(bombs, 1, "limit");
}

#[test]
fn include_loops_and_bombs_are_refused() {
    let scratch = Scratch::new();
    for level in 0..40 {
        scratch.write(
            &format!("{level}.h"),
            format!("#include \"{}.h\"\n", level + 1).repeat(2),
        );
    }
    scratch.write("40.h", "");
    for source in [
        "#include \"k.cl\"\n",
        "#include \"./k.cl\"\n#include __FILE__\n",
        "#include \"0.h\"\n",
    ] {
        let outcome = run(&scratch, source);
        assert_eq!(outcome.status, Some(1), "{source}");
        assert!(outcome.stderr.contains("limit"), "{}", outcome.stderr);
    }
}

#[test]
fn huge_inputs_are_refused() {
    verdicts([" ".repeat(65 << 20)], 2, "limit");
    verdicts([";".repeat(11_000_000)], 1, "limit");
    verdicts([kernel("int a[1L << 40][1L << 40];")], 1, "too large");
    verdicts(
        ["constant int a[] = { [0 ... 4000000000] = 1 };".to_owned()],
        1,
        "limit",
    );
}

#[test]
fn floods_of_errors_end() {
    verdicts(
        [kernel(&numbered("o[0] = missing$;", 50_000))],
        1,
        "stopping after 100 errors",
    );
    verdicts(
        [format!(
            "#define ALL {}\n{}",
            numbered("o[0] = missing$;", 50_000),
            kernel("ALL")
        )],
        1,
        "missing0",
    );
    verdicts(
        [format!("#define Q {}\nQ", "\\\"".repeat(500_000))],
        1,
        "stray",
    );
}

#[test]
fn the_deepest_programs_get_guarded_copies() {
    let deepest = [(BRACKETS, 1000), (COMPOUND_BRACKETS, 250), (CHAINS, 15_900)];
    for source in deepest
        .iter()
        .flat_map(|(kinds, depth)| kinds.iter().map(|kind| nest(kind, *depth)))
    {
        assert_eq!(
            diagnose(&source, "", &[]).into_iter().find(is_error),
            None,
            "{source:.150}"
        );
    }
}
