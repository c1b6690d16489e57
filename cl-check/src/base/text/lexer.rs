//! Splits a text into preprocessing tokens.

use super::source::Position;
use super::symbol::{Interner, Symbol, sym};
use super::token::{LINE_START, SPACED, Token, TokenKind};
use crate::base::limits;

/// Why a text could not be split.
pub enum LexError {
    UnclosedComment(Position),
    TooManyTokens(Position),
}

/// The tokens of `text`, which starts at `base`, with an end token.
pub fn lex(text: &str, base: Position, names: &mut Interner) -> Result<Vec<Token>, LexError> {
    let (spliced, cuts) = splice(text);
    let joined = spliced.as_deref().unwrap_or(text);
    let bytes = joined.as_bytes();
    let (cuts, len) = (cuts.as_slice(), bytes.len());
    let mut tokens = Vec::with_capacity((len / 4).min(limits::TOKENS) + 1);
    let (mut at, mut flags, mut next_cut, mut shift, mut count) =
        (0, LINE_START, 0, base as usize, 0);
    let mut unclosed_until = [0; 2];
    while at < len {
        let byte = bytes[at];
        if matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c | b'\n') {
            flags |= if byte == b'\n' {
                LINE_START | SPACED
            } else {
                SPACED
            };
            at += 1;
            continue;
        }
        while next_cut < cuts.len() && cuts[next_cut].0 <= at {
            shift += cuts[next_cut].1;
            next_cut += 1;
        }
        let (start, position) = (at, (at + shift) as Position);
        let next = if at + 1 < len { bytes[at + 1] } else { 0 };
        let mut symbol = sym::NONE;
        let kind = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => {
                at = word_end(joined, at);
                TokenKind::Word
            }
            b'/' if next == b'/' => {
                at = joined[at..].find('\n').map_or(len, |newline| at + newline);
                continue;
            }
            b'/' if next == b'*' => {
                at = comment_end(joined, at).ok_or(LexError::UnclosedComment(position))?;
                flags |= SPACED;
                continue;
            }
            b'0'..=b'9' | b'.' if byte != b'.' || next.is_ascii_digit() => {
                at = number_end(bytes, at);
                TokenKind::Number
            }
            b'"' | b'\'' => {
                // Once a quote is unclosed, so are the rest of its kind on that line.
                let unclosed = &mut unclosed_until[usize::from(byte == b'"')];
                let closed = if at < *unclosed {
                    None
                } else {
                    quote_end(bytes, at)
                        .map_err(|line_end| *unclosed = line_end)
                        .ok()
                };
                at = closed.unwrap_or(at + 1);
                match (closed, byte) {
                    (None, _) => TokenKind::Invalid,
                    (_, b'"') => TokenKind::String,
                    _ => TokenKind::Character,
                }
            }
            0x80.. => {
                let character = joined[at..].chars().next().unwrap_or(' ');
                at += character.len_utf8();
                if is_pasted_space(character) {
                    flags |= SPACED;
                    continue;
                } else if character.is_alphabetic() {
                    at = word_end(joined, at);
                    TokenKind::Word
                } else {
                    TokenKind::Invalid
                }
            }
            _ => {
                let (found, width) =
                    punctuator(byte, next, if at + 2 < len { bytes[at + 2] } else { 0 });
                symbol = found;
                at += width;
                if found == sym::NONE {
                    TokenKind::Invalid
                } else {
                    TokenKind::Punctuator
                }
            }
        };
        if symbol == sym::NONE {
            symbol = names.intern_range(joined, start, at);
        }
        count += 1;
        if count > limits::TOKENS {
            return Err(LexError::TooManyTokens(position));
        }
        tokens.push(Token {
            kind,
            flags,
            symbol,
            position,
            expansion: 0,
        });
        flags = 0;
    }
    tokens.push(Token::end(
        base + text.strip_suffix('\n').unwrap_or(text).len() as Position,
    ));
    Ok(tokens)
}

/// No-break and zero-width spaces, which come along when code is copied from a web page.
fn is_pasted_space(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Joins lines that end in a backslash. Returns the joined text, if it differs, and each cut as its
/// offset in that text and its length.
fn splice(text: &str) -> (Option<String>, Vec<(usize, usize)>) {
    let (mut joined, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
    for (backslash, _) in text.match_indices('\\') {
        let rest = text[backslash + 1..].trim_start_matches(|c| c != '\n' && is_pasted_space(c));
        if rest.starts_with('\n') || rest.is_empty() {
            joined.push_str(&text[copied..backslash]);
            copied = text.len() - rest.len().saturating_sub(1);
            cuts.push((joined.len(), copied - backslash));
        }
    }
    ((copied > 0).then(|| joined + &text[copied..]), cuts)
}

fn word_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => at += 1,
            0x80.. => match text[at..].chars().next() {
                Some(letter) if letter.is_alphabetic() => at += letter.len_utf8(),
                _ => break,
            },
            _ => break,
        }
    }
    at
}

fn comment_end(text: &str, start: usize) -> Option<usize> {
    let mut at = start + 2;
    loop {
        at += text[at..].find('/')? + 1;
        if at >= start + 4 && text.as_bytes()[at - 2] == b'*' {
            return Some(at);
        }
    }
}

fn number_end(bytes: &[u8], mut at: usize) -> usize {
    at += 1;
    while at < bytes.len() {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' => at += 1,
            b'+' | b'-' if matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
            _ => break,
        }
    }
    at
}

/// The end of the literal, or else of its line.
fn quote_end(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start + 1;
    while at < bytes.len() && bytes[at] != b'\n' {
        if bytes[at] == bytes[start] {
            return Ok(at + 1);
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Err(at)
}

/// The longest punctuator that starts with these bytes, and its length.
pub fn punctuator(first: u8, second: u8, third: u8) -> (Symbol, usize) {
    match (first, second) {
        (b'(', _) => (sym::L_PAREN, 1),
        (b')', _) => (sym::R_PAREN, 1),
        (b',', _) => (sym::COMMA, 1),
        (b';', _) => (sym::SEMI, 1),
        (b'[', _) => (sym::L_BRACKET, 1),
        (b']', _) => (sym::R_BRACKET, 1),
        (b'{', _) => (sym::L_BRACE, 1),
        (b'}', _) => (sym::R_BRACE, 1),
        (b'~', _) => (sym::TILDE, 1),
        (b'?', _) => (sym::QUESTION, 1),
        (b'.', b'.') if third == b'.' => (sym::ELLIPSIS, 3),
        (b'.', _) => (sym::DOT, 1),
        (b'<', b'<') if third == b'=' => (sym::SHL_EQ, 3),
        (b'<', b'<') => (sym::SHL, 2),
        (b'<', b'=') => (sym::LE, 2),
        (b'<', b':') => (sym::L_BRACKET, 2),
        (b'<', b'%') => (sym::L_BRACE, 2),
        (b'<', _) => (sym::LT, 1),
        (b'>', b'>') if third == b'=' => (sym::SHR_EQ, 3),
        (b'>', b'>') => (sym::SHR, 2),
        (b'>', b'=') => (sym::GE, 2),
        (b'>', _) => (sym::GT, 1),
        (b'-', b'>') => (sym::ARROW, 2),
        (b'-', b'-') => (sym::MINUS_MINUS, 2),
        (b'-', b'=') => (sym::MINUS_EQ, 2),
        (b'-', _) => (sym::MINUS, 1),
        (b'+', b'+') => (sym::PLUS_PLUS, 2),
        (b'+', b'=') => (sym::PLUS_EQ, 2),
        (b'+', _) => (sym::PLUS, 1),
        (b'&', b'&') => (sym::AMP_AMP, 2),
        (b'&', b'=') => (sym::AMP_EQ, 2),
        (b'&', _) => (sym::AMP, 1),
        (b'|', b'|') => (sym::PIPE_PIPE, 2),
        (b'|', b'=') => (sym::PIPE_EQ, 2),
        (b'|', _) => (sym::PIPE, 1),
        (b'*', b'=') => (sym::STAR_EQ, 2),
        (b'*', _) => (sym::STAR, 1),
        (b'/', b'=') => (sym::SLASH_EQ, 2),
        (b'/', _) => (sym::SLASH, 1),
        (b'%', b'=') => (sym::PERCENT_EQ, 2),
        (b'%', b'>') => (sym::R_BRACE, 2),
        (b'%', b':') => (sym::HASH, 2),
        (b'%', _) => (sym::PERCENT, 1),
        (b'^', b'=') => (sym::CARET_EQ, 2),
        (b'^', _) => (sym::CARET, 1),
        (b'=', b'=') => (sym::EQ_EQ, 2),
        (b'=', _) => (sym::EQ, 1),
        (b'!', b'=') => (sym::NE, 2),
        (b'!', _) => (sym::BANG, 1),
        (b':', b'>') => (sym::R_BRACKET, 2),
        (b':', _) => (sym::COLON, 1),
        (b'#', b'#') => (sym::HASH_HASH, 2),
        (b'#', _) => (sym::HASH, 1),
        _ => (sym::NONE, 1),
    }
}
