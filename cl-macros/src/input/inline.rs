//! Writes Rust tokens back as the OpenCL C that they were lexed from.

use super::directive::Lines;
use super::guess;
use super::token::{Kind, Token, flatten};
use crate::manifest;
use cl_check::Source;
use proc_macro::{Span, TokenStream, TokenTree};
use std::ops::Range;

/// The text of inline code.
pub struct Text {
    pub source: Source,
    /// The byte range of each token.
    pub spans: Vec<(Range<usize>, Span)>,
    /// Whether an editor gave the tokens without their positions.
    pub is_guessed: bool,
}

#[derive(Default)]
struct Writer {
    source: Source,
    spans: Vec<(Range<usize>, Span)>,
    /// The lines begun so far, and the line of the Rust file that the last one stands for.
    lines: u32,
    file_line: u32,
}

impl Writer {
    fn start_line(&mut self, token: &Token) {
        if self.lines > 0 {
            self.source.text.push('\n');
        }
        self.lines += 1;
        let line = token.start.0 as u32;
        if self.lines == 1 || line != self.file_line + 1 {
            self.source.line_marks.push((self.lines, line));
        }
        self.file_line = line;
        self.source.text += &" ".repeat(token.start.1.saturating_sub(1).min(120));
    }

    fn token(&mut self, token: &Token) {
        let start = self.source.text.len();
        self.source.text += token
            .text
            .strip_prefix("r#")
            .filter(|_| token.kind == Kind::Word)
            .unwrap_or(&token.text);
        if !token.text.is_empty() {
            self.spans.push((start..self.source.text.len(), token.span));
        }
        if token.kind == Kind::Literal {
            let breaks = token.text.matches('\n').count() as u32;
            (self.lines, self.file_line) = (self.lines + breaks, self.file_line + breaks);
        }
    }

    fn doc(&mut self, token: &Token, may_trail: bool) {
        let is_block = token.text.contains('\n');
        for (index, line) in token.text.split('\n').enumerate() {
            if !(index == 0 && may_trail && line.starts_with('<')) {
                self.start_line(token);
            }
            let line = if is_block {
                line.trim_start().trim_start_matches('*')
            } else {
                line
            };
            self.source.text += "///";
            // A final backslash would continue the comment over the next line.
            self.source.text += line.trim_end_matches(|c: char| c == '\\' || c.is_whitespace());
        }
    }
}

fn has_positions(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.start != tokens[0].start)
}

fn is_attached(tokens: &[Token], index: usize, has_positions: bool) -> bool {
    if !has_positions {
        return guess::is_attached(tokens, index);
    }
    let (before, token) = (&tokens[index - 1], &tokens[index]);
    // The characters of one operator share a position when another macro made it.
    before.end() == token.start || before.kind == Kind::Punct(true) && before.start == token.start
}

/// The text of the tokens, if there are any besides comments.
pub fn write(trees: Vec<TokenTree>) -> Option<Text> {
    let tokens = flatten(trees);
    let first = tokens.iter().find(|token| token.kind != Kind::Doc)?.span;
    let has_positions = has_positions(&tokens);
    let (mut writer, mut lines) = (Writer::default(), Lines::default());
    let mut directive_end = 0;
    for (index, token) in tokens.iter().enumerate() {
        let in_directive = index < directive_end;
        if token.kind == Kind::Doc {
            if !in_directive {
                writer.doc(token, index > directive_end);
            }
            continue;
        }
        let starts_directive = !in_directive && token.is("#");
        let starts_line = !in_directive
            && (starts_directive
                || index == directive_end
                || tokens[index - 1].kind == Kind::Doc
                || token.start.0 as u32 != writer.file_line);
        if starts_line {
            writer.start_line(token);
        } else if !is_attached(&tokens, index, has_positions) {
            writer.source.text.push(' ');
        }
        if starts_directive {
            directive_end = if has_positions {
                lines.end_of_directive(&tokens, index)
            } else {
                guess::end_of_directive(&tokens, index)
            };
        }
        writer.token(token);
    }
    writer.source.text.push('\n');
    writer.source.name = manifest::source_name(first);
    // Tokens from another procedural macro lack positions too, but there the compiler knows the
    // file.
    let is_guessed =
        !has_positions && (first.local_file().is_none() || first.source_text().is_none());
    Some(Text {
        source: writer.source,
        spans: writer.spans,
        is_guessed,
    })
}

/// The tokens as the value of a macro.
pub fn one_line(stream: TokenStream) -> String {
    let tokens = flatten(stream.into_iter().collect());
    let has_positions = has_positions(&tokens);
    let mut writer = Writer::default();
    for (index, token) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.kind != Kind::Doc)
    {
        if index > 0 && !is_attached(&tokens, index, has_positions) {
            writer.source.text.push(' ');
        }
        writer.token(token);
    }
    writer.source.text.trim().to_owned()
}
