//! A recursive-descent parser that builds the typed tree through `Sema`.

mod attribute;
mod clang;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod jump;
mod pragma;
mod record;
mod specifier;
mod statement;

use crate::base::limits;
use crate::base::text::symbol::{Symbol, canonical, is_keyword, sym};
use crate::base::text::token::{Token, TokenId, TokenKind};
use crate::front::preprocess::Pragma;
use crate::front::sema::Sema;
use crate::front::tree::Tree;
use std::collections::BTreeMap;
use std::ops::Range;

/// A syntax error, reported already. Whoever catches it skips to a place where parsing can go on.
pub struct Stop;

type Parsed<T> = Result<T, Stop>;

struct Parser<'a> {
    sema: Sema<'a>,
    tokens: &'a [Token],
    at: TokenId,
    /// The current token's symbol, with keywords in their first spelling.
    symbol: Symbol,
    /// The pragmas still ahead.
    pragmas: &'a [Pragma],
    pragmas_read: usize,
    packing: pragma::Packing,
    /// The structs and unions whose fields are being read.
    open_records: Vec<crate::base::types::RecordId>,
    open_parameter_lists: u32,
    /// The constants of each enum, by its first token.
    enumerations: BTreeMap<TokenId, Range<u32>>,
    /// Values that range designators have repeated.
    repeated_values: u64,
    nesting: u32,
    depth: u32,
    jumps: jump::Jumps,
}

pub fn parse<'a>(sema: Sema<'a>, pragmas: &'a [Pragma]) -> Tree {
    let tokens = sema.tokens;
    let mut parser = Parser {
        sema,
        tokens,
        at: 0,
        symbol: canonical(tokens[0].symbol),
        pragmas,
        pragmas_read: 0,
        packing: pragma::Packing::default(),
        open_records: Vec::new(),
        open_parameter_lists: 0,
        enumerations: BTreeMap::new(),
        repeated_values: 0,
        nesting: 0,
        depth: 0,
        jumps: jump::Jumps::default(),
    };
    while !parser.at_end() {
        let start = parser.at;
        parser.apply_pragmas();
        if parser.external_declaration().is_err() {
            parser.recover(start);
            parser.eat(sym::R_BRACE);
        }
    }
    parser.sema.check_calls();
    parser.sema.tree
}

impl Parser<'_> {
    #[inline(always)]
    fn token(&self) -> Token {
        self.tokens[self.at as usize]
    }

    #[inline(always)]
    fn at_end(&self) -> bool {
        self.token().is_end() || self.sema.report.stopped
    }

    /// The token `ahead` places on, or the end token.
    #[inline(always)]
    fn peek_token(&self, ahead: u32) -> Token {
        let index = (self.at + ahead) as usize;
        self.tokens[if index < self.tokens.len() {
            index
        } else {
            self.tokens.len() - 1
        }]
    }

    #[inline(always)]
    fn peek(&self, ahead: u32) -> Symbol {
        canonical(self.peek_token(ahead).symbol)
    }

    /// Steps over the current token, and returns it.
    #[inline(always)]
    fn advance(&mut self) -> TokenId {
        let token = self.at;
        if (token as usize) + 1 < self.tokens.len() {
            self.at += 1;
            self.symbol = canonical(self.token().symbol);
        }
        token
    }

    #[inline(always)]
    fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.symbol == symbol;
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn at_name(&self) -> bool {
        self.token().is_word() && (!is_keyword(self.symbol) || self.is_plain_name(self.symbol))
    }

    fn found(&self) -> String {
        match self.token().kind {
            TokenKind::End => "the end of the source".to_owned(),
            TokenKind::Word if is_keyword(self.symbol) => {
                format!("the keyword `{}`", self.sema.spelling(self.at))
            }
            _ => format!("`{}`", self.sema.spelling(self.at)),
        }
    }

    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let (message, is_directive) = (
            format!("expected {what}, found {}", self.found()),
            self.symbol == sym::HASH,
        );
        let diagnostic = self.sema.error(self.at, message);
        if is_directive {
            diagnostic.help("a directive must be the first thing on its line");
        }
        Err(Stop)
    }

    fn expect(&mut self, symbol: Symbol) -> Parsed<TokenId> {
        if self.symbol == symbol {
            Ok(self.advance())
        } else {
            self.expected(&format!("`{}`", self.sema.name(symbol)))
        }
    }

    /// Expects the bracket that closes the one at `open`.
    fn close(&mut self, symbol: Symbol, open: TokenId) -> Parsed<TokenId> {
        if self.symbol == symbol {
            return Ok(self.advance());
        }
        let (message, opened) = (
            format!(
                "expected `{}`, found {}",
                self.sema.name(symbol),
                self.found()
            ),
            self.sema.locate(open),
        );
        let note = format!("to close this `{}`", self.sema.spelling(open));
        self.sema.error(self.at, message).note(note, opened);
        Err(Stop)
    }

    fn starts_line(&self) -> bool {
        self.at > 0
            && self.sema.text.line(self.token())
                != self.sema.text.line(self.tokens[self.at as usize - 1])
    }

    /// Expects a `;`. One that is missing at the end of a line is reported there, and parsing goes on.
    fn semicolon(&mut self, after: &str) -> Parsed<()> {
        if self.eat(sym::SEMI) {
            return Ok(());
        } else if self.token().kind == TokenKind::Reported {
            return Err(Stop);
        }
        let can_go_on =
            self.symbol == sym::R_BRACE || self.starts_line() && self.symbol != sym::R_PAREN;
        if !can_go_on || self.tokens[self.at as usize - 1].kind != TokenKind::Reported {
            let message = format!("expected `;` after {after}, found {}", self.found());
            self.sema.error(
                if can_go_on || self.at_end() {
                    self.at - 1
                } else {
                    self.at
                },
                message,
            );
        }
        if can_go_on { Ok(()) } else { Err(Stop) }
    }

    /// Runs `parse` one bracket deeper.
    #[inline(always)]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nesting += 1;
        let result = if self.nesting > limits::NESTING {
            self.too_deep("brackets", limits::NESTING)
        } else {
            self.deeper(parse)
        };
        self.nesting -= 1;
        result
    }

    /// Runs `parse` one level further down the tree.
    #[inline(always)]
    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let result = if self.depth > limits::TREE_DEPTH {
            self.too_deep("statements and operators", limits::TREE_DEPTH)
        } else {
            parse(self)
        };
        self.depth -= 1;
        result
    }

    fn too_deep<T>(&mut self, what: &str, limit: u32) -> Parsed<T> {
        self.sema.fatal(
            self.at,
            format!("{what} are nested deeper than the limit of {limit}"),
        );
        Err(Stop)
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    fn recover(&mut self, start: TokenId) {
        if self.sema.report.stopped {
            return;
        }
        let step = |symbol| i32::from(symbol == sym::L_BRACE) - i32::from(symbol == sym::R_BRACE);
        let read = &self.tokens[start as usize..self.at as usize];
        let mut braces: i32 = read
            .iter()
            .map(|token| step(token.symbol))
            .sum::<i32>()
            .max(0);
        // The `;` of a `for` header ends nothing.
        let mut in_header = if self.tokens[start as usize].symbol == sym::FOR {
            2 - read
                .iter()
                .filter(|token| token.symbol == sym::SEMI)
                .count()
                .min(2)
        } else {
            0
        };
        while !self.at_end() && (self.symbol != sym::R_BRACE || braces != 0) {
            let symbol = self.symbol;
            self.advance();
            braces += step(symbol);
            match symbol {
                sym::SEMI if braces == 0 && in_header > 0 => in_header -= 1,
                sym::SEMI | sym::R_BRACE
                    if braces == 0
                        && !matches!(
                            self.symbol,
                            sym::ELSE | sym::SEMI | sym::COMMA | sym::R_PAREN
                        ) =>
                {
                    break;
                }
                _ => {}
            }
        }
    }
}
