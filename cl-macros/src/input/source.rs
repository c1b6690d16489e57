//! The sources that the options `file` and `source` give.

use super::string::{Joined, Piece, PieceOrigin};
use crate::manifest;
use cl_check::{Disk, Files, Source};
use proc_macro::Span;
use std::ops::Range;

/// Where one of the sources came from.
pub enum Origin {
    /// A `file` option, or an `include_str!`.
    File(Span),
    /// A string.
    Text(Span),
    /// Tokens, each with its byte range in the text.
    Inline(Vec<(Range<usize>, Span)>),
}

pub fn of_file(path: &Joined, disk: &Disk) -> Result<(Source, Origin), String> {
    let span = path.span.unwrap();
    let path = path.path();
    match disk.read(&path) {
        Ok(text) => Ok((Source::new(path, text), Origin::File(span))),
        Err(error) => Err(unreadable(&path, &error, span, disk)),
    }
}

/// A piece that can stand alone becomes a source of its own, so that messages name its file and
/// line.
pub fn of_string(string: &Joined) -> Vec<(Source, Origin)> {
    let span = string.span.unwrap();
    let mut sources = Vec::new();
    let mut run = String::new();
    let mut first = 0;
    for (index, piece) in string.pieces.iter().enumerate() {
        run += &piece.text;
        if let Some(next) = string.pieces.get(index + 1)
            && !can_end_between(&run, &next.text)
        {
            continue;
        }
        let text = std::mem::take(&mut run);
        sources.push(of_run(&string.pieces[first..=index], text, span));
        first = index + 1;
    }
    sources
}

fn of_run(pieces: &[Piece], text: String, span: Span) -> (Source, Origin) {
    match (pieces.len(), &pieces[0].origin) {
        (1, PieceOrigin::File(path)) => (Source::new(path, text), Origin::File(span)),
        (1, PieceOrigin::Literal(literal)) => {
            let span = literal.span().unwrap();
            (string_source(literal, &text, span), Origin::Text(span))
        }
        _ => {
            let file = manifest::source_name(span);
            let name = format!("{file} (the string at line {})", span.line());
            (Source::new(name, text), Origin::Text(span))
        }
    }
}

/// Whether a line ends there, outside any comment, `#if` or macro's arguments.
/// A wrong "no" only costs the file's name in messages.
fn can_end_between(before: &str, after: &str) -> bool {
    let ends_line = before.ends_with('\n') || after.starts_with('\n');
    if !ends_line || before.trim_end().ends_with('\\') {
        return false;
    }
    if let Some(comment) = before.rfind("/*")
        && !before[comment + 2..].contains("*/")
    {
        return false;
    }
    let mut conditions = 0;
    for line in before.lines() {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
        conditions += i32::from(directive.trim_start().starts_with("if"));
        conditions -= i32::from(directive.trim_start().starts_with("endif"));
    }
    conditions == 0 && before.matches('(').count() == before.matches(')').count()
}

fn unreadable(path: &str, error: &std::io::Error, span: Span, disk: &Disk) -> String {
    if error.kind() != std::io::ErrorKind::NotFound {
        return format!("cannot read `{path}`: {error}");
    }
    let mut message = format!(
        "cannot find the file `{path}`\nnote: paths are relative to the crate's Cargo.toml"
    );
    let beside = std::path::Path::new(&manifest::source_name(span)).with_file_name(path);
    if disk.0.join(&beside).is_file() {
        message += &format!("\nhelp: did you mean `{}`?", beside.display());
    }
    message
}

/// The string, with the lines and columns that it has in the Rust file.
fn string_source(literal: &syn::LitStr, text: &str, span: Span) -> Source {
    let written = literal.token().to_string();
    let (opening, inside) = written.split_once('"').unwrap_or_default();
    let indent = if inside.starts_with(['\n', '\\', '\u{feff}']) {
        0
    } else {
        span.column() + opening.len()
    };
    let line_marks = string_line_marks(&written, span.line() as u32);
    Source {
        name: manifest::source_name(span),
        text: " ".repeat(indent) + text,
        line_marks,
    }
}

/// Maps the lines of a string to those of its literal, where `\n` adds a line and a final `\`
/// removes one.
fn string_line_marks(literal: &str, first_line: u32) -> Vec<(u32, u32)> {
    let mut marks = vec![(1, first_line)];
    if literal.starts_with('r') {
        return marks;
    }
    let (mut text_line, mut file_line, mut starts_line) = (1, first_line, true);
    let mut characters = literal.chars().skip(1);
    while let Some(character) = characters.next() {
        match (
            character,
            if character == '\\' {
                characters.next()
            } else {
                None
            },
        ) {
            ('\n', _) => (text_line, file_line, starts_line) = (text_line + 1, file_line + 1, true),
            ('\\', Some('n')) => (text_line, starts_line) = (text_line + 1, true),
            ('\\', Some('\n')) => file_line += 1,
            _ if starts_line && !character.is_whitespace() => {
                marks.pop_if(|mark| mark.0 == text_line);
                marks.push((text_line, file_line));
                starts_line = false;
            }
            _ => {}
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::{can_end_between, string_line_marks};

    #[test]
    fn pieces_part_only_where_the_whole_reads_the_same() {
        assert!(can_end_between("#if A\n/* b */\n# endif\n", "int c;"));
        assert!(can_end_between("int a;", "\nint b;"));
        for before in [
            "#define N ",
            "#define N \\\n",
            "#ifdef N\n",
            "/* a\n",
            "F(\n",
        ] {
            assert!(!can_end_between(before, "4"), "{before}");
        }
    }

    #[test]
    fn escapes_move_the_lines_of_a_string() {
        assert_eq!(string_line_marks("r\"a\\nb\nc\"", 7), [(1, 7)]);
        assert_eq!(
            string_line_marks("\"a\\nb\nc\"", 7),
            [(1, 7), (2, 7), (3, 8)]
        );
        assert_eq!(
            string_line_marks("\"\\\n  a\\n\\\n  b\"", 7),
            [(1, 8), (2, 9)]
        );
    }
}
