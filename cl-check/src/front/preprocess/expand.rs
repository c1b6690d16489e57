//! Macro expansion. A macro cannot expand while its own replacement is being rescanned.

use super::define::{Definition, Origin};
use super::{MacroUse, Preprocessor};
use crate::base::limits;
use crate::base::text::lexer::lex;
use crate::base::text::symbol::{LONG_SYMBOL, sym};
use crate::base::text::token::{Expansion, LINE_START, PAINTED, SPACED, Token, TokenId, TokenKind};
use crate::base::words::count;

/// A token list being rescanned.
pub struct Context {
    tokens: Box<[Token]>,
    next: usize,
    /// The macro that it replaces, from 1; 0 for a list that is expanded in isolation.
    replaces: u32,
    /// Where its tokens start in the output, when it may turn out to be a constant.
    output_start: Option<TokenId>,
}

impl Preprocessor<'_> {
    /// The next token, with macros left alone.
    pub(super) fn next_unexpanded(&mut self) -> Token {
        while let Some(context) = self.contexts.last_mut() {
            if context.next < context.tokens.len() && !self.report.stopped {
                let mut token = context.tokens[context.next];
                context.next += 1;
                let definition = self.definitions.get(token.symbol) as usize;
                if definition != 0 && self.macros[definition - 1].expanding {
                    token.flags |= PAINTED;
                }
                return token;
            }
            if context.replaces == 0 {
                return Token::end(0);
            }
            self.leave_context();
        }
        self.next_from_file()
    }

    fn leave_context(&mut self) {
        let Some(context) = self.contexts.pop() else {
            return;
        };
        let replaced = &mut self.macros[context.replaces as usize - 1];
        replaced.expanding = false;
        if let Some(first) = context.output_start {
            self.output.macro_uses.push(MacroUse {
                name: replaced.name.symbol,
                first,
                end: self.output.tokens.len() as TokenId,
            });
        }
    }

    fn open_paren_follows(&self) -> bool {
        let pending = self
            .contexts
            .iter()
            .rev()
            .find(|context| context.next < context.tokens.len() || context.replaces == 0);
        let next = match pending {
            Some(context) => context.tokens.get(context.next),
            None => self.file.tokens.get(self.file.next),
        };
        next.is_some_and(|token| token.symbol == sym::L_PAREN)
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            let number = self.definitions.get(token.symbol);
            if number == 0 || token.flags & PAINTED != 0 {
                return token;
            }
            let Some(definition) = self.macros[number as usize - 1].definition.clone() else {
                return self.computed_macro(token);
            };
            let mut arguments = Vec::new();
            let mut close = token;
            if definition.parameters.is_some() {
                if !self.open_paren_follows() {
                    return token;
                }
                match self.arguments(token, number, &definition) {
                    Some(found) => (arguments, close) = found,
                    None if self.report.stopped => return Token::end(token.position),
                    None => return token.reported(),
                }
            }
            self.text.expansions.push(Expansion {
                call: token,
                origin: self.text.origin(token),
                close: if close.expansion == token.expansion {
                    close.position
                } else {
                    token.position
                },
                body_ends: match definition.body.as_slice() {
                    [first, .., last] => [first.position, last.position],
                    [only] => [only.position; 2],
                    [] => [0; 2],
                },
            });
            let mut tokens =
                self.substitute(&definition, &arguments, self.text.expansions.len() as u32);
            if let Some(first) = tokens.first_mut() {
                first.flags = first.flags & !SPACED | token.flags & SPACED;
            }
            self.charge(token, self.weight(&tokens) + 1);
            let replaced = &mut self.macros[number as usize - 1];
            replaced.expanding = true;
            let may_be_constant =
                definition.parameters.is_none() && replaced.origin != Origin::Implementation;
            let output_start = (may_be_constant && self.isolation == 0)
                .then_some(self.output.tokens.len() as TokenId);
            self.contexts.push(Context {
                tokens: tokens.into(),
                next: 0,
                replaces: number,
                output_start,
            });
        }
    }

    /// The tokens, with a long one counted as several: later passes copy its text.
    fn weight(&self, mut tokens: &[Token]) -> usize {
        let mut weight = tokens.len();
        while let (true, [token, rest @ ..]) = (self.text.names.has_long_symbol, tokens) {
            (weight, tokens) = (weight + self.name(*token).len() / LONG_SYMBOL, rest);
        }
        weight
    }

    pub(super) fn charge(&mut self, token: Token, tokens: usize) {
        self.expanded_tokens += tokens;
        if self.expanded_tokens > limits::EXPANDED_TOKENS && !self.report.stopped {
            self.fatal(
                token,
                format!(
                    "macros expand to more than the limit of {} tokens",
                    limits::EXPANDED_TOKENS
                ),
            );
        }
    }

    fn computed_macro(&mut self, token: Token) -> Token {
        let (kind, text) = match token.symbol {
            sym::LINE => (TokenKind::Number, self.text.line(token).to_string()),
            sym::FILE => (
                TokenKind::String,
                format!(
                    "{:?}",
                    self.text.sources.file(self.text.origin(token)).source.name
                ),
            ),
            _ => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
        };
        Token {
            kind,
            symbol: self.text.names.intern(&text),
            ..token
        }
    }

    /// Runs `read` with `tokens` as all the input there is.
    pub(super) fn isolated<T>(&mut self, tokens: &[Token], read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.contexts.len();
        self.contexts.push(Context {
            tokens: tokens.into(),
            next: 0,
            replaces: 0,
            output_start: None,
        });
        self.isolation += 1;
        if let (true, Some(&first)) = (self.isolation > limits::NESTING, tokens.first()) {
            self.fatal(
                first,
                format!(
                    "macro arguments are nested deeper than the limit of {}",
                    limits::NESTING
                ),
            );
        }
        let result = read(self);
        while self.contexts.len() > outer + 1 {
            self.leave_context();
        }
        self.contexts.pop();
        self.isolation -= 1;
        result
    }

    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        if tokens
            .iter()
            .all(|token| self.definitions.get(token.symbol) == 0)
        {
            return tokens.to_vec();
        }
        self.isolated(tokens, |this| {
            std::iter::repeat_with(|| this.next_expanded())
                .take_while(|token| !token.is_end())
                .collect()
        })
    }

    // arguments: '(' [balanced (',' balanced)*] ')'
    /// Returns them with the closing parenthesis.
    fn arguments(
        &mut self,
        name: Token,
        number: u32,
        definition: &Definition,
    ) -> Option<(Vec<Vec<Token>>, Token)> {
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut current, mut depth) = (Vec::with_capacity(wanted), Vec::new(), 0);
        self.next_unexpanded();
        let close = loop {
            let token = self.next_unexpanded();
            match token.symbol {
                _ if token.is_end() => {
                    self.fatal(
                        name,
                        format!(
                            "the arguments of macro `{}` are never closed: expected `)`",
                            self.name(name)
                        ),
                    );
                    return None;
                }
                sym::R_PAREN if depth == 0 => break token,
                sym::COMMA
                    if depth == 0 && !(definition.variadic && arguments.len() + 1 == wanted) =>
                {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                sym::L_PAREN => depth += 1,
                sym::R_PAREN => depth -= 1,
                _ => {}
            }
            current.push(token);
        };
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if definition.variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        self.charge(name, arguments.iter().map(Vec::len).sum());
        if arguments.len() != wanted {
            let defined = self.text.locate(self.macros[number as usize - 1].name);
            let message = format!(
                "macro `{}` takes {}, but is given {}",
                self.name(name),
                count(wanted, "argument"),
                arguments.len()
            );
            self.error(name, message)
                .note("the macro is defined here", Some(defined));
            return None;
        }
        Some((arguments, close))
    }

    /// The macro's body with its arguments put in, and `#` and `##` applied.
    fn substitute(
        &mut self,
        definition: &Definition,
        arguments: &[Vec<Token>],
        expansion: u32,
    ) -> Vec<Token> {
        let body = definition.body.as_slice();
        let mut result: Vec<Token> = Vec::with_capacity(body.len());
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let no_rest = definition.variadic && arguments.last().is_some_and(Vec::is_empty);
        // `paste_onto` is set after `##`, unless its left side was empty.
        let (mut index, mut after_paste, mut paste_onto, mut optional_end) =
            (0, false, false, usize::MAX);
        while index < body.len() && !self.report.stopped {
            let token = Token {
                expansion,
                flags: body[index].flags & !LINE_START,
                ..body[index]
            };
            let (start, parameter) = (result.len(), definition.parameter_of[index]);
            index += 1;
            if token.symbol == sym::VA_OPT && definition.variadic {
                optional_end = closing_paren(body, index);
                index = if no_rest { optional_end + 1 } else { index + 1 };
                continue;
            } else if index - 1 == optional_end {
                continue;
            } else if token.symbol == sym::HASH && definition.parameters.is_some() {
                let quoted = definition.parameter_of[index]
                    .map_or(&[][..], |parameter| &arguments[parameter]);
                result.push(self.stringify(token, quoted));
                index += 1;
            } else if let Some(parameter) = parameter {
                let is_rest = definition.variadic && parameter + 1 == arguments.len();
                if paste_onto && is_rest && result[start - 1].symbol == sym::COMMA {
                    // `, ## __VA_ARGS__` drops the comma when there is no rest, and pastes nothing.
                    result.truncate(start - usize::from(no_rest));
                    paste_onto = false;
                }
                if after_paste || index < body.len() && body[index].symbol == sym::HASH_HASH {
                    result.extend_from_slice(&arguments[parameter]);
                } else {
                    result.extend_from_slice(
                        expanded[parameter]
                            .get_or_insert_with(|| self.expand_all(&arguments[parameter])),
                    );
                }
                if let Some(first) = result.get_mut(start) {
                    first.flags = first.flags & !SPACED | token.flags & SPACED;
                }
                if result.len() > limits::EXPANDED_TOKENS {
                    self.charge(token, result.len());
                }
            } else {
                result.push(token);
            }
            if definition.pastes {
                let produced = result.len() > start;
                if paste_onto && produced {
                    self.paste(&mut result, start, token);
                }
                after_paste = index < body.len() && body[index].symbol == sym::HASH_HASH;
                paste_onto = after_paste && (produced || paste_onto);
                index += usize::from(after_paste);
            }
        }
        result
    }

    fn stringify(&mut self, hash: Token, tokens: &[Token]) -> Token {
        let text = format!(
            "\"{}\"",
            self.spell(tokens)
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
        );
        self.charge(hash, text.len());
        Token {
            kind: TokenKind::String,
            symbol: self.text.names.intern(&text),
            ..hash
        }
    }

    /// Joins `tokens[right]` to the token before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, place: Token) {
        let text = format!(
            "{}{}",
            self.name(tokens[right - 1]),
            self.name(tokens[right])
        );
        self.charge(place, text.len() / 8);
        match lex(&text, 0, &mut self.text.names).as_deref() {
            Ok([joined, _end]) => {
                tokens[right - 1] = Token {
                    kind: joined.kind,
                    symbol: joined.symbol,
                    flags: tokens[right - 1].flags & SPACED,
                    ..place
                };
                tokens.remove(right);
                self.define_clang_macros_if_named();
            }
            _ => {
                // A Rust constant is `((TYPE)WORD)`.
                for index in [right.saturating_sub(2), right + 4] {
                    let word = tokens.get(index).copied();
                    if word.is_some_and(|word| self.refuse_rust_constant(word, "pasting with `##`"))
                    {
                        tokens[right - 1] = tokens[right - 1].reported();
                        return;
                    }
                }
                _ = self.error(
                    place,
                    format!("pasting with `##` gives `{text}`, which is not one token"),
                )
            }
        }
    }
}

/// The index of the `)` that matches the `(` at `open`, or the end.
fn closing_paren(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.symbol == sym::L_PAREN) - i32::from(token.symbol == sym::R_PAREN);
        depth <= 0
    };
    tokens[open..]
        .iter()
        .position(closes)
        .map_or(tokens.len(), |offset| open + offset)
}
