//! What ten times the input costs in time and memory. It fails above `ALLOWED`.
//!
//! `cargo bench -p cl-check --bench scaling [-- SHAPE]`; `--profile dev` measures it as the macro runs it.

use cl_check::{Options, Source, check};
use std::process::{Command, ExitCode};
use std::time::Instant;

const ALLOWED: f64 = 12.0;
const SMALL: usize = 5000;
const RUNS: usize = 9;

const KERNEL: &str = "kernel void k(global float* o, local float* t, int x) {";

/// A name and a source. In the source, `K` opens a kernel, and text between `<<` and `>>` is repeated with `$` as
/// the number of each copy and `@` as that of the next.
const SHAPES: &[(&str, &str)] = &[
    (
        "kernels",
        "<<kernel void k$(global float* o) { size_t i = get_global_id(0); o[i] = sqrt(o[i]) + $; }\n>>",
    ),
    (
        "helpers",
        "int f0(int* p) { return *p; } <<int f@(int* p) { return f$(p) + 1; }\n>>",
    ),
    ("statements", "K <<if (x > $) o[$] = t[x] * 2.0f;\n>> }"),
    ("locals", "K int v0 = x; <<int v@; v@ = v$ + 1;\n>> }"),
    ("pointers", "K int* p0 = &x; <<int* p@ = p$;\n>> }"),
    (
        "loops",
        "K <<float s$; for (int i = 0; i < x; i++) { if (i) o[i] = s$; s$ = o[0]; }\n>> }",
    ),
    (
        "one loop",
        "K <<int v$ = 0; >> while (x--) { <<v$ += x;\n>> } }",
    ),
    (
        "barriers",
        "K int l = get_local_id(0); <<t[l] = $; barrier(CLK_LOCAL_MEM_FENCE); o[l] = t[l + 1];\n>> }",
    ),
    (
        "cases",
        "K <<int v$ = 0; >> switch (x) { <<case $: v$ = 1; break;\n>> } }",
    ),
    (
        "enums",
        "<<typedef enum { A$, B$ } E$; int f$(E$ e) { return e == B$; }\n>>",
    ),
    (
        "fields",
        "struct S { <<int f$; >> }; void f(struct S* s) { <<s->f$ = 1;\n>> }",
    ),
    (
        "macros",
        "<<#define M$(a) (a + $)\nconstant int c$ = M$(1);\n>>",
    ),
    ("table", "constant float table[] = { <<$.5f, >> };"),
    (
        "one line",
        "K float a[1]; <<float u$; o[$] = u$ + a[1]; >> }",
    ),
];

fn source(shape: &str, copies: usize) -> String {
    let mut text = String::new();
    for part in shape.replace("K ", KERNEL).split(">>") {
        let (once, repeated) = part.split_once("<<").unwrap_or((part, ""));
        text += once;
        text.extend((0..copies).map(|i| {
            repeated
                .replace('$', &i.to_string())
                .replace('@', &(i + 1).to_string())
        }));
    }
    text
}

/// Prints the seconds that one check takes and the peak memory in KiB, which only Linux tells.
fn child(shape: &str, copies: usize) {
    let (sources, start) = (
        vec![Source::new("k.cl", source(shape, copies))],
        Instant::now(),
    );
    let checked = check(sources, &Options::default(), &&[][..], |_| ());
    let seconds = start.elapsed().as_secs_f64();
    assert!(checked.accepted(), "{:?}", checked.diagnostics);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("{seconds} {}", peak.unwrap_or("NaN"));
}

/// Each run has a process of its own, so that none inherits another's memory.
fn measure(shape: &str, copies: usize) -> [f64; 2] {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--child", shape, &copies.to_string()])
        .output();
    let output = output.unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let figures: Vec<f64> = String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .flat_map(str::parse)
        .collect();
    [figures[0], figures[1]]
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, shape, copies] = &arguments[..]
        && flag == "--child"
    {
        child(shape, copies.parse().unwrap());
        return ExitCode::SUCCESS;
    }
    let wanted = arguments.iter().find(|argument| !argument.starts_with('-'));
    let mut passed = true;
    println!(
        "{:12} {SMALL:>10} {:>10} {:>6} {:>8} {:>6}",
        "copies",
        10 * SMALL,
        "time",
        "peak",
        "memory"
    );
    for (name, shape) in SHAPES
        .iter()
        .filter(|shape| wanted.is_none_or(|wanted| shape.0 == wanted))
    {
        // Runs in a pair see the same load on the machine, so the pair with the median ratio is reported.
        let mut pairs =
            [(); RUNS].map(|()| [SMALL, 10 * SMALL].map(|copies| measure(shape, copies)));
        pairs.sort_by(|a, b| (a[1][0] / a[0][0]).total_cmp(&(b[1][0] / b[0][0])));
        let [small, large] = pairs[RUNS / 2];
        let (time, memory) = (large[0] / small[0], large[1] / small[1]);
        let (small_ms, large_ms, mib) = (small[0] * 1e3, large[0] * 1e3, large[1] / 1024.0);
        println!(
            "{name:12} {small_ms:7.1} ms {large_ms:7.1} ms {time:5.1}x {mib:4.0} MiB {memory:5.1}x"
        );
        passed &= time.max(memory) <= ALLOWED;
    }
    if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
