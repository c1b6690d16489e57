//! Finds where a directive ends, from the positions of its tokens.
//!
//! A token that a `macro_rules!` substituted has either the position of its `$name`, or that of the
//! macro's call, where it seems to be on another line. The directive's line, read from the Rust
//! file, tells these apart.

use super::token::{Kind, Token, after_tree};
use std::collections::HashMap;
use std::path::PathBuf;

/// The lines of the Rust files that hold directives.
#[derive(Default)]
pub struct Lines(HashMap<PathBuf, Vec<String>>);

impl Lines {
    /// The characters of the line that holds `token`.
    fn line_of(&mut self, token: &Token) -> Option<Vec<char>> {
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path)
                .unwrap_or_default()
                .lines()
                .map(From::from)
                .collect()
        };
        let lines = self
            .0
            .entry(token.span.local_file()?)
            .or_insert_with_key(read);
        Some(lines.get(token.start.0.checked_sub(1)?)?.chars().collect())
    }

    /// The index of the first token after the directive whose `#` is at `hash`.
    pub fn end_of_directive(&mut self, tokens: &[Token], hash: usize) -> usize {
        let (first, line) = (
            &tokens[hash],
            self.line_of(&tokens[hash]).unwrap_or_default(),
        );
        let file = first.span.file();
        let is_on_line = |token: &Token| {
            token.start.0 == first.start.0
                && token.start >= first.start
                && token.span.file() == file
        };
        let skip = |from: usize, test: fn(char) -> bool| {
            (from..).find(|&at| !line.get(at).is_some_and(|&c| test(c)))
        };
        // `read` counts the characters of the line that the tokens before `next` account for.
        let (mut next, mut read) = (hash + 1, first.start.1);
        while let Some(token) = tokens.get(next) {
            if is_on_line(token) {
                let is_substituted = token.text.is_empty()
                    || line.get(token.start.1.saturating_sub(1)) == Some(&'$');
                next = if is_substituted {
                    after_tree(tokens, next)
                } else {
                    next + 1
                };
                read = token.span.end().column().saturating_sub(1);
                continue;
            }
            let Some(dollar) =
                skip(read, char::is_whitespace).filter(|&at| line.get(at) == Some(&'$'))
            else {
                break;
            };
            read = skip(dollar + 1, |c| c.is_alphanumeric() || c == '_').unwrap_or(line.len());
            next = after_tree(tokens, next);
            // A `$(..)*` is taken to stand for tokens from one line of the call.
            while line.get(dollar + 1) == Some(&'(')
                && let Some(more) = tokens.get(next).filter(|more| more.kind != Kind::Close)
                && (more.start.0 == token.start.0 || is_on_line(more))
            {
                next = after_tree(tokens, next);
            }
        }
        next
    }
}
