//! Finds the `cl_kernel!` calls in the text of a Rust file, and the module or block of each.

use std::ops::RangeInclusive;

/// A line and a column, both from 1, as a span gives them.
type Position = (usize, usize);

#[derive(Debug, PartialEq)]
pub struct CallSite {
    /// Where its first token can be: before, among or after the comments that it starts with.
    pub start: RangeInclusive<Position>,
    /// The offset of the bracket around it, or 0 at the top of the file.
    pub scope: usize,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The last offset whose position was asked for, and that position.
    located: (usize, Position),
}

pub fn calls(text: &str) -> Vec<CallSite> {
    let bytes = text.as_bytes();
    let mut scanner = Scanner {
        text,
        at: 0,
        located: (0, (1, 1)),
    };
    // The offsets of the open brackets.
    let mut open = Vec::new();
    // A macro may put what it holds in any module, or in several. This is the outermost one's
    // depth.
    let mut macro_depth = None;
    let mut calls = Vec::new();
    while scanner.at < bytes.len() {
        match bytes[scanner.at] {
            b'/' if scanner.skip_comment() => {}
            b'"' => scanner.skip_string(),
            b'\'' => scanner.skip_character(),
            b'!' if macro_depth.is_none() => {
                let is_ours = ends_with_our_name(&text[..scanner.at]);
                if !scanner.enter_macro() {
                    continue;
                }
                let scope = open.last().copied().unwrap_or(0);
                macro_depth = Some(open.len());
                open.push(scanner.at);
                if is_ours {
                    let start = scanner.skip_to_token();
                    calls.push(CallSite { start, scope });
                }
            }
            b'(' | b'[' | b'{' => {
                scanner.at += 1;
                open.push(scanner.at);
            }
            b')' | b']' | b'}' => {
                scanner.at += 1;
                open.pop();
                if macro_depth == Some(open.len()) {
                    macro_depth = None;
                }
            }
            _ => scanner.at += 1,
        }
    }
    calls
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '#'
}

fn ends_with_our_name(text: &str) -> bool {
    let before = text.trim_ascii_end().strip_suffix("cl_kernel");
    before.is_some_and(|before| !before.ends_with(is_letter))
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at.min(self.text.len())..]
    }

    fn skip_past(&mut self, end: &str) {
        let found = self.text[self.at..].find(end);
        self.at = found.map_or(self.text.len(), |offset| self.at + offset + end.len());
    }

    /// Passes a `!`, and the bracket of a macro's call or of a `macro_rules!` if one follows.
    fn enter_macro(&mut self) -> bool {
        self.at += 1;
        let start = self.at;
        self.skip_blanks();
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(is_letter).len();
        self.skip_blanks();
        let opens = matches!(self.rest(), [b'(' | b'[' | b'{', ..]);
        self.at = if opens { self.at + 1 } else { start };
        opens
    }

    fn skip_blanks(&mut self) {
        loop {
            self.at = self.text.len() - self.rest().trim_ascii_start().len();
            if !self.skip_comment() {
                return;
            }
        }
    }

    fn skip_comment(&mut self) -> bool {
        match self.rest() {
            [b'/', b'/', ..] => self.skip_past("\n"),
            [b'/', b'*', ..] => self.skip_block_comment(),
            _ => return false,
        }
        true
    }

    fn skip_block_comment(&mut self) {
        let mut depth = 0;
        loop {
            match self.rest() {
                [] => return,
                [b'/', b'*', ..] => depth += 1,
                [b'*', b'/', ..] => depth -= 1,
                _ => {
                    self.at += 1;
                    continue;
                }
            }
            self.at += 2;
            if depth == 0 {
                return;
            }
        }
    }

    fn skip_string(&mut self) {
        let before = &self.text[..self.at];
        let prefix = before.trim_end_matches('#');
        self.at += 1;
        if prefix.ends_with('r') {
            return self.skip_past(&format!("\"{}", &before[prefix.len()..]));
        }
        while let [next, ..] = self.rest() {
            self.at += if *next == b'\\' { 2 } else { 1 };
            if *next == b'"' {
                return;
            }
        }
    }

    /// Of a lifetime, and of a character that cannot be taken for anything else, only the quote.
    fn skip_character(&mut self) {
        self.at += match self.rest() {
            [_, b'\\', _, b'\'', ..] => 4,
            [_, _, b'\'', ..] => 3,
            _ => 1,
        };
    }

    fn skip_to_token(&mut self) -> RangeInclusive<Position> {
        let first = self.position();
        self.skip_blanks();
        first..=self.position()
    }

    fn position(&mut self) -> Position {
        let (from, (mut line, mut column)) = self.located;
        let mut between = &self.text[from..self.at];
        while let Some(end) = between.find('\n') {
            line += 1;
            column = 1;
            between = &between[end + 1..];
        }
        let position = (line, column + between.chars().count());
        self.located = (self.at, position);
        position
    }
}

#[cfg(test)]
mod tests {
    use super::calls;

    /// The line of each call's first token, and whether it stands beside the first call.
    fn lines_and_scopes(text: &str) -> Vec<(usize, bool)> {
        let calls = calls(text);
        let describe = |call: &super::CallSite| (call.start.end().0, call.scope == calls[0].scope);
        calls.iter().map(describe).collect()
    }

    #[test]
    fn brackets_in_comments_and_literals_open_no_scope() {
        let text = r###"cl_kernel! { a }
            /* { /* } */ { */ // {
            const A: (&str, &str, [char; 5]) = ("\"{", r##"\"#{\"##, ['{', '\'', '"', '\u{7b}', 'é']);
            fn f<'a>(_: &'a u8) { gpu::cl_kernel!( b ); }
            cl_kernel ! { // {
                c }"###;
        assert_eq!(lines_and_scopes(text), [(1, true), (4, false), (6, true)]);
    }

    #[test]
    fn other_macros_hide_their_calls() {
        let text = "my_cl_kernel! { a } modules! { cl_kernel! { b } cl_kernel! { c } }
                    macro_rules! stamp { () => { cl_kernel! { d } } }";
        assert_eq!(calls(text), []);
    }

    #[test]
    fn text_that_breaks_off_ends_the_scan() {
        for end in ["\"\\", "r#\"é", "/* /", "'", "'\\", "cl_kernel! { /*", "))"] {
            assert!(!calls(&format!("cl_kernel! {{ a }} {end}")).is_empty());
        }
    }
}
