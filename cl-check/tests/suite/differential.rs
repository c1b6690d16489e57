//! Operators, conversions and overloads over all combinations of types, against clang.

use crate::support::{MAIN, assert_none, is_error, options};
use cl_check::{Options, Source, check};
use std::collections::BTreeMap;

const SCALARS: &str = "bool char uchar short ushort int uint long ulong half float double";
const VECTORS: &str =
    "char2 uchar2 short2 ushort2 int2 uint2 long2 ulong2 half2 float2 double2 int3 int4 float4";
const OTHERS: &str = "Enum Struct Union GlobalInt LocalInt ConstantInt PrivateInt PlainInt GlobalConstInt GlobalFloat \
    GlobalVoid PlainVoid event_t";
const LITERALS: &str = "0 1 1u 1L 1.0f 1.0 NULL";
const TYPES: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef enum { ONE = 1 } Enum; typedef struct { int x; } Struct; typedef union { int x; } Union;
typedef global int* GlobalInt; typedef local int* LocalInt; typedef constant int* ConstantInt;
typedef private int* PrivateInt; typedef int* PlainInt; typedef global const int* GlobalConstInt;
typedef global float* GlobalFloat; typedef global void* GlobalVoid; typedef void* PlainVoid;
";

/// With two errors each, fewer than the 100 at which the checker stops.
const BATCH: usize = 45;

fn words(lists: &[&'static str]) -> Vec<&'static str> {
    lists.iter().flat_map(|list| list.split(' ')).collect()
}

/// A variable of each type, named after it; a literal stands for itself.
fn values(lists: &[&'static str]) -> Vec<String> {
    let value = |word: &str| {
        if LITERALS.split(' ').any(|literal| literal == word) {
            word.to_owned()
        } else {
            format!("a_{word}")
        }
    };
    words(lists).into_iter().map(value).collect()
}

/// Each pattern with `$1` and `$2` replaced by each pair.
fn combine(
    patterns: &[&str],
    firsts: &[impl AsRef<str>],
    seconds: &[impl AsRef<str>],
) -> Vec<String> {
    let mut all = Vec::new();
    for pattern in patterns {
        for first in firsts {
            all.extend(seconds.iter().map(|second| {
                pattern
                    .replace("$1", first.as_ref())
                    .replace("$2", second.as_ref())
            }));
        }
    }
    all
}

/// A function with a statement on each line, and the line of the first.
fn function(statements: &[String]) -> (String, u32) {
    let parameters: Vec<_> = words(&[SCALARS, VECTORS, OTHERS])
        .iter()
        .map(|ty| format!("{ty} a_{ty}"))
        .collect();
    let head = format!("{TYPES}void f({}) {{\n", parameters.join(", "));
    (
        format!("{head}{};\n}}\n", statements.join(";\n")),
        head.lines().count() as u32 + 1,
    )
}

/// The errors of the statements, by index.
fn our_errors(statements: &[String], flags: &str) -> BTreeMap<usize, String> {
    let (options, mut errors) = (
        Options {
            skip_lints: true,
            ..options(flags)
        },
        BTreeMap::new(),
    );
    for (batch, statements) in statements.chunks(BATCH).enumerate() {
        let (source, first) = function(statements);
        let checked = check(vec![Source::new(MAIN, &source)], &options, &&[][..], |_| ());
        assert!(checked.output.is_some(), "the checker failed on:\n{source}");
        let found = checked.diagnostics.into_iter().filter(is_error);
        errors.extend(found.map(|error| {
            (
                batch * BATCH + (error.location.line - first) as usize,
                error.message,
            )
        }));
    }
    errors
}

/// Both must accept the same expressions, and give them the same types.
fn compare(expressions: &[String], flags: &str) {
    let clang_errors = |statements: &[String]| -> BTreeMap<usize, String> {
        let (source, first) = function(statements);
        let errors = crate::clang::errors(&source, &format!("{flags} -w -fno-spell-checking"));
        errors
            .into_iter()
            .map(|(line, message)| ((line - first) as usize, message))
            .collect()
    };
    let expressions: Vec<_> = expressions
        .iter()
        .filter(|expression| !may_differ(expression))
        .cloned()
        .collect();
    let (ours, theirs) = (our_errors(&expressions, flags), clang_errors(&expressions));
    let (mut problems, mut accepted) = (Vec::new(), Vec::new());
    for (index, expression) in expressions.iter().enumerate() {
        match (ours.get(&index), theirs.get(&index)) {
            (Some(error), None) => problems.push(format!("refused: {expression}: {error}")),
            (None, Some(error)) => problems.push(format!("missed: {expression}: {error}")),
            (None, None) => accepted.push(expression),
            _ => {}
        }
    }
    // Our error for a `_Generic` that matches nothing names the type, which clang is then asked to confirm.
    let probes: Vec<_> = accepted
        .iter()
        .map(|value| format!("_Generic(({value}), Struct**: 0)"))
        .collect();
    let confirm = |(index, error): (usize, String)| {
        let ty = error
            .strip_prefix("no branch of `_Generic` matches ")
            .expect(&error)
            .trim_matches('`');
        let spaces: &[&str] = if ty.ends_with('*') && ty.split(' ').count() == 1 {
            &["", "private "]
        } else {
            &[""]
        };
        let tests = spaces.iter().map(|space| {
            format!(
                "__builtin_types_compatible_p(__typeof__({}), {space}{ty})",
                accepted[index]
            )
        });
        format!(
            "_Static_assert({}, \"\")",
            tests.collect::<Vec<_>>().join(" || ")
        )
    };
    let assertions: Vec<_> = our_errors(&probes, flags)
        .into_iter()
        .map(confirm)
        .collect();
    assert_eq!(assertions.len(), accepted.len());
    problems.extend(
        clang_errors(&assertions)
            .into_values()
            .map(|error| format!("type: {error}")),
    );

    assert_none(&problems);
}

/// Where clang takes what the specification forbids, or refuses what does no harm.
fn may_differ(expression: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().any(|part| expression.contains(part));
    let chooses = has(&["?"]);
    chooses && (has(&["Void"]) || has(&["ConstInt"]) && has(&["Float"])) // clang lets `void*` mix address spaces, and drops `const`.
        || chooses && has(&["2 ?", "3 ?", "4 ?"]) && has(&["a_bool : a_bool", "Enum"]) // Vectors of `bool` or of an enum.
        || expression.starts_with("a_bool += ") && has(&["Int", "Float", "Void", "NULL"]) // Adding a pointer to a `bool`.
        || has(&["(Union)", "(event_t)", ")NULL"]) // GNU's cast to a union, and harmless casts.
}

#[test]
fn unary_operators() {
    let patterns = [
        "+$1",
        "-$1",
        "~$1",
        "!$1",
        "*$1",
        "++$1",
        "$1--",
        "$1[0]",
        "($1).x",
        "($1).lo",
        "sizeof($1)",
        "vec_step($1)",
    ];
    compare(
        &combine(
            &patterns,
            &values(&[SCALARS, VECTORS, OTHERS, LITERALS]),
            &[""],
        ),
        "",
    );
}

#[test]
fn binary_operators() {
    let all = values(&[SCALARS, VECTORS, OTHERS, LITERALS]);
    let patterns = [
        "$1 + $2", "$1 - $2", "$1 * $2", "$1 % $2", "$1 << $2", "$1 & $2", "$1 < $2", "$1 == $2",
        "$1 && $2",
    ];
    compare(&combine(&patterns, &all, &all), "");
}

#[test]
fn assignments() {
    let (places, all) = (
        values(&[SCALARS, VECTORS, OTHERS]),
        values(&[SCALARS, VECTORS, OTHERS, LITERALS]),
    );
    compare(
        &combine(
            &["$1 = $2", "$1 += $2", "$1 -= $2", "$1 >>= $2", "$1 |= $2"],
            &places,
            &all,
        ),
        "",
    );
}

#[test]
fn casts() {
    let (types, all) = (
        words(&[SCALARS, VECTORS, OTHERS, "void"]),
        values(&[SCALARS, VECTORS, OTHERS, LITERALS]),
    );
    let mut expressions = combine(&["($1)$2"], &types, &all);

    expressions.extend(combine(
        &["($1)($2)", "($1)($2, $2)", "as_$1($2)", "convert_$1($2)"],
        &words(&[VECTORS]),
        &values(&[SCALARS, VECTORS]),
    ));
    compare(&expressions, "");
}

#[test]
fn conditionals() {
    let all = values(&[SCALARS, VECTORS, OTHERS, LITERALS]);
    let mut expressions = combine(
        &[
            "a_int ? $1 : $2",
            "a_int2 ? $1 : $2",
            "a_uchar2 ? $1 : $2",
            "$1 ? $2 : $2",
        ],
        &all,
        &all,
    );
    expressions.extend(combine(&["$1[$2]"], &all, &all));
    compare(&expressions, "");
}

#[test]
fn generic_pointers() {
    let all = values(&[OTHERS, "int 0 NULL"]);
    let mut expressions = combine(
        &["$1 = $2", "$1 == $2", "$1 - $2", "a_int ? $1 : $2"],
        &all,
        &all,
    );
    expressions.extend(combine(&["($1)$2"], &words(&[OTHERS]), &all));
    compare(&expressions, "-cl-std=CL2.0");
}

#[test]
fn overload_resolution() {
    let numbers = values(&[SCALARS, "Enum int2 uint2 float2 double2 float4"]);
    let all = values(&[SCALARS, VECTORS, OTHERS, LITERALS]);
    let unary = [
        "sqrt($1)",
        "abs($1)",
        "native_sin($1)",
        "any($1)",
        "isnan($1)",
        "length($1)",
        "get_global_id($1)",
    ];
    let binary = [
        "max($1, $2)",
        "pow($1, $2)",
        "ldexp($1, $2)",
        "mul24($1, $2)",
        "clamp($1, $2, $2)",
        "select($1, $1, $2)",
        "mix($1, $1, $2)",
        "step($1, $2)",
        "dot($1, $2)",
    ];
    let with_pointer = [
        "atomic_add($1, $2)",
        "atom_max($1, $2)",
        "vload2($2, $1)",
        "vstore2($2, 0, $1)",
        "fract($2, $1)",
    ];
    let mut expressions = combine(&unary, &all, &[""]);
    expressions.extend(combine(&binary, &numbers, &numbers));
    expressions.extend(combine(&with_pointer, &values(&[OTHERS]), &numbers));
    for flags in ["-cl-std=CL1.2", "-cl-std=CL2.0"] {
        compare(&expressions, flags);
    }
}
