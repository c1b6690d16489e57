//! Tokens, and the macro expansions they came through.

use super::source::Position;
use super::symbol::{Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    Character,
    String,
    Punctuator,
    /// A stray character or an unclosed quote: an error unless the preprocessor drops it.
    Invalid,
    /// Stands for text that already has an error, so that the parser reports nothing more there.
    Reported,
    End,
}

/// The token is the first on its line.
pub const LINE_START: u8 = 1;
/// White space precedes the token.
pub const SPACED: u8 = 2;
/// The token names a macro that was being expanded when it was read, so it never expands.
pub const PAINTED: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub flags: u8,
    pub symbol: Symbol,
    /// Where it is spelled: for a token of a macro's body, in the `#define`.
    pub position: Position,
    /// The expansion that produced it, from 1, or 0.
    pub expansion: u32,
}

impl Token {
    pub fn end(position: Position) -> Self {
        Self {
            kind: TokenKind::End,
            flags: LINE_START,
            symbol: sym::NONE,
            position,
            expansion: 0,
        }
    }

    pub fn reported(self) -> Self {
        Self {
            kind: TokenKind::Reported,
            symbol: sym::NONE,
            ..self
        }
    }

    #[inline(always)]
    pub fn is_word(self) -> bool {
        matches!(self.kind, TokenKind::Word)
    }

    #[inline(always)]
    pub fn is_end(self) -> bool {
        matches!(self.kind, TokenKind::End)
    }
}

/// An index into the preprocessed tokens.
pub type TokenId = u32;

/// One use of a macro.
#[derive(Clone, Copy)]
pub struct Expansion {
    /// The macro's name where it is used.
    pub call: Token,
    /// The place in ordinary text that the chain of expansions started from.
    pub origin: Position,
    /// Of the `)` after its arguments, or else of its name.
    pub close: Position,
    /// Of the first and the last token of the macro's body.
    pub body_ends: [Position; 2],
}

impl Expansion {
    pub fn has_in_arguments(&self, token: Token) -> bool {
        token.expansion == self.call.expansion
            && (self.call.position + 1..self.close).contains(&token.position)
    }
}
