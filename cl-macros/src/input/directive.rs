//! Finds where a directive ends, from the positions of its tokens.
//!
//! A token that a `macro_rules!` substituted has the position of that macro's call, so it seems to be on another
//! line. The directive's own line, read from the Rust file, tells whether a `$name` stood there.

use super::token::{Kind, Token, after_tree};
use std::collections::HashMap;
use std::path::PathBuf;

/// The lines of the Rust files that hold directives.
#[derive(Default)]
pub struct Lines(HashMap<PathBuf, Vec<String>>);

impl Lines {
    /// The text that follows `token` on its line.
    fn after(&mut self, token: &Token) -> Option<&str> {
        let read = |path: &PathBuf| std::fs::read_to_string(path).unwrap_or_default().lines().map(From::from).collect();
        let lines = self.0.entry(token.span.local_file()?).or_insert_with_key(read);
        let line = lines.get(token.start.0.checked_sub(1)?)?;
        let (start, _) = line.char_indices().nth(token.start.1.checked_sub(1)?)?;
        line[start..].strip_prefix(&token.text)
    }

    /// The index of the first token after the directive whose `#` is at `hash`.
    pub fn end_of_directive(&mut self, tokens: &[Token], hash: usize) -> usize {
        let file = tokens[hash].span.file();
        let (mut last, mut next) = (&tokens[hash], hash + 1);
        while let Some(token) = tokens.get(next) {
            if token.start.0 == last.start.0 && token.start.1 >= last.start.1 && token.span.file() == file {
                let is_substituted = matches!(token.kind, Kind::Open(_)) && token.text.is_empty();
                next = if is_substituted { after_tree(tokens, next) } else { next + 1 };
                last = if is_substituted { last } else { token };
                continue;
            }
            let mut rest = self.after(last).unwrap_or_default();
            let mut after = index_after(tokens, last, next);
            while let Some(variable) = rest.trim_start().strip_prefix('$') {
                if variable.starts_with('(') {
                    after = after_repetition(tokens, after, last);
                    break;
                }
                after = after_tree(tokens, after);
                rest = variable.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            }
            if after <= next {
                break;
            }
            next = after;
        }
        next
    }
}

/// The index after `token`, which stands before `limit`.
fn index_after(tokens: &[Token], token: &Token, limit: usize) -> usize {
    tokens[..limit].iter().rposition(|other| std::ptr::eq(other, token)).map_or(limit, |index| index + 1)
}

/// Takes a `$(..)*` to be the tokens that follow one another on one line of the call.
fn after_repetition(tokens: &[Token], first: usize, home: &Token) -> usize {
    let mut next = first;
    while tokens.get(next).is_some_and(|token| {
        token.kind != Kind::Close && (token.start.0 == tokens[first].start.0 || token.start.0 == home.start.0)
    }) {
        next = after_tree(tokens, next);
    }
    next
}
