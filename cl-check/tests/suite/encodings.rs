//! Files as people save them give the same result as clean ones.

use crate::support::Scratch;

const HEADER: &str = "// Größe in µm\n#define TWICE(x) \\\n    (2 * (x))\n#pragma once\n";
const KERNEL: &str = "#include \"size.h\"\n/* é */ kernel void k(global float* o) {\n    o[0] = TWICE(BODY);\n}\n#undef TWICE\n";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

type Save = fn(&str) -> Vec<u8>;

const FORMS: &[(&str, Save)] = &[
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("CRLF converted twice", |text| {
        text.replace('\n', "\r\r\n").into()
    }),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("UTF-16 LE", |text| {
        utf16(
            &format!("\u{feff}{}", text.replace('\n', "\r\n")),
            u16::to_le_bytes,
        )
    }),
    ("UTF-16 BE", |text| {
        utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)
    }),
    ("UTF-16 without a BOM", |text| utf16(text, u16::to_le_bytes)),
    ("Latin-1", latin1),
    ("no final newline", |text| text.trim_end().into()),
    ("DOS end mark", |text| format!("{text}\u{1a}").into()),
    ("trailing spaces", |text| {
        text.replace('\n', " \t\r\n").into()
    }),
    ("no-break spaces", |text| {
        text.replace(' ', "\u{a0}").replace('\n', "\u{a0}\n").into()
    }),
    ("no-break spaces in Latin-1", |text| {
        latin1(&text.replace(' ', "\u{a0}"))
    }),
];

#[test]
fn every_form_reads_alike() {
    for (body, status) in [("o[1]", 0), ("sqrtf(o[1])", 1)] {
        let run = |save: Save| {
            let scratch = Scratch::new();
            scratch
                .write("size.h", save(HEADER))
                .write("k.cl", save(&KERNEL.replace("BODY", body)));
            let outcome = scratch.cl_check(&["--message-format=short", "--explain-bounds", "k.cl"]);
            (
                outcome.status,
                outcome.stderr,
                outcome.stdout.replace('\u{a0}', " "),
            )
        };
        let clean = run(|text| text.into());
        assert_eq!(clean.0, Some(status), "{}", clean.1);
        for &(name, save) in FORMS {
            assert_eq!(run(save), clean, "{name}");
        }
    }
}

#[test]
fn curly_quotes_are_named_in_any_encoding() {
    for bytes in [
        "#include “a.h”\n".as_bytes(),
        "#if ‘a’\n#endif\n".as_bytes(),
        b"void f() { printf(\x93a\x94); }",
    ] {
        let outcome = Scratch::new()
            .write("k.cl", bytes)
            .cl_check(&["--message-format=short", "k.cl"]);
        assert_eq!(
            outcome.stderr.matches("error: ").count(),
            1,
            "{}",
            outcome.stderr
        );
        assert!(outcome.stderr.contains("curly quote"), "{}", outcome.stderr);
    }
}
