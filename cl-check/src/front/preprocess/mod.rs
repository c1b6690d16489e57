//! The C99 preprocessor.

mod clang;
mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod overrides;
mod pragma;
mod predefined;
pub mod shipped;

pub use pragma::Pragma;

use crate::base::diagnostic::Diagnostic;
use crate::base::diagnostic::report::{Report, Text};
use crate::base::limits;
use crate::base::lint::Lint;
use crate::base::options::{Files, Options};
use crate::base::text::lexer::{LexError, lex};
use crate::base::text::source::{Source, Span};
use crate::base::text::symbol::{Symbol, SymbolTable, sym};
use crate::base::text::token::{LINE_START, Token, TokenId, TokenKind};
use crate::base::unknown::UnknownConstant;
use define::Macro;
use expand::Context;
use std::collections::HashMap;
use std::rc::Rc;

/// One use of an object-like macro of the user's, and the tokens it became.
#[derive(Clone, Copy)]
pub struct MacroUse {
    pub name: Symbol,
    pub first: TokenId,
    pub end: TokenId,
}

#[derive(Default)]
pub struct Preprocessed {
    /// Ends with an end token.
    pub tokens: Vec<Token>,
    /// How many of the first tokens come from the headers that ship with the checker.
    pub shipped_tokens: TokenId,
    pub pragmas: Vec<Pragma>,
    pub macro_uses: Vec<MacroUse>,
    /// Implementation macros that the source undefines or redefines, which the driver must forget too.
    pub displaced: Vec<Symbol>,
    /// The paths and texts of included files.
    pub included: Vec<(String, String)>,
    /// The overrides that the source never mentions.
    pub unused_overrides: Vec<String>,
}

/// A file being read.
struct OpenFile {
    index: usize,
    tokens: Rc<[Token]>,
    next: usize,
    /// The `#if` groups that were open before it.
    outer_conditions: usize,
}

struct Preprocessor<'a> {
    text: &'a mut Text,
    report: &'a mut Report,
    options: &'a Options,
    files: &'a dyn Files,
    output: Preprocessed,
    file: OpenFile,
    outer_files: Vec<OpenFile>,
    includes: include::Includes,
    shipped: Vec<shipped::Request>,
    conditions: Vec<directive::Condition>,
    /// Each name's entry in `macros`, from 1.
    definitions: SymbolTable,
    macros: Vec<Macro>,
    pushed_macros: HashMap<Symbol, Vec<u32>>,
    /// The token lists being rescanned, innermost last.
    contexts: Vec<Context>,
    /// How many macro arguments or directive lines are being expanded apart from the file.
    isolation: u32,
    expanded_tokens: usize,
    counter: u32,
    /// Where the search for the names of clang's macros goes on, while they are not defined.
    first_unseen_name: Option<Symbol>,
}

pub fn preprocess(
    sources: Vec<Source>,
    options: &Options,
    files: &dyn Files,
    text: &mut Text,
    report: &mut Report,
) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        text,
        report,
        options,
        files,
        output: Preprocessed::default(),
        file: OpenFile {
            index: 0,
            tokens: Rc::new([Token::end(0)]),
            next: 0,
            outer_conditions: 0,
        },
        outer_files: Vec::new(),
        includes: include::Includes::default(),
        shipped: Vec::new(),
        conditions: Vec::new(),
        definitions: SymbolTable::default(),
        macros: Vec::new(),
        pushed_macros: HashMap::new(),
        contexts: Vec::new(),
        isolation: 0,
        expanded_tokens: 0,
        counter: 0,
        first_unseen_name: None,
    };
    let mut end = preprocessor.predefine();
    for (index, source) in sources.into_iter().enumerate() {
        end = preprocessor.run(source, Some(index));
    }
    preprocessor.output.unused_overrides = preprocessor.unmentioned_overrides();
    preprocessor.link_shipped();
    preprocessor.output.tokens.push(end);
    preprocessor.output
}

impl Preprocessor<'_> {
    /// Preprocesses one text to its end, and returns its end token.
    fn run(&mut self, source: Source, root_index: Option<usize>) -> Token {
        let (index, tokens) = self.load(source, root_index, None);
        self.run_tokens(index, tokens)
    }

    fn run_tokens(&mut self, index: usize, tokens: Rc<[Token]>) -> Token {
        self.output.tokens.reserve(tokens.len());
        self.file = OpenFile {
            index,
            tokens,
            next: 0,
            outer_conditions: 0,
        };
        loop {
            self.copy_plain_tokens();
            let token = self.next_expanded();
            match token.kind {
                TokenKind::End => return token,
                TokenKind::Invalid => self.invalid_token(token),
                _ if token.symbol == sym::PRAGMA_OPERATOR => self.pragma_operator(token),
                _ => self.output.tokens.push(token),
            }
            if self.output.tokens.len() > limits::TOKENS {
                self.fatal(
                    token,
                    format!(
                        "the program is longer than the limit of {} tokens",
                        limits::TOKENS
                    ),
                );
            }
        }
    }

    /// Passes on, in one copy, the tokens up to the next one that the preprocessor acts on.
    fn copy_plain_tokens(&mut self) {
        if !self.contexts.is_empty() {
            return;
        }
        let (tokens, start) = (&*self.file.tokens, self.file.next);
        let mut end = start;
        while !matches!(tokens[end].kind, TokenKind::End | TokenKind::Invalid)
            && !matches!(tokens[end].symbol, sym::HASH | sym::PRAGMA_OPERATOR)
            && self.definitions.get(tokens[end].symbol) == 0
        {
            end += 1;
        }
        self.output.tokens.extend_from_slice(&tokens[start..end]);
        self.file.next = end;
    }

    /// Adds a text to the source map and splits it into tokens.
    fn load(
        &mut self,
        mut source: Source,
        root_index: Option<usize>,
        included_at: Option<Span>,
    ) -> (usize, Rc<[Token]>) {
        let too_large = self.text.sources.total_bytes() + source.text.len() > limits::SOURCE_BYTES;
        if too_large {
            source.text = String::new();
        }
        let index = self.text.sources.add(source, root_index, included_at);
        let file = &self.text.sources.files[index];
        let (position, message) = match lex(&file.source.text, file.start, &mut self.text.names) {
            _ if too_large => (
                file.start,
                format!(
                    "the source is larger than the limit of {} MiB",
                    limits::SOURCE_BYTES >> 20
                ),
            ),
            Ok(tokens) => {
                self.define_clang_macros_if_named();
                return (index, tokens.into());
            }
            Err(LexError::UnclosedComment(at)) => {
                (at, "this `/*` comment is never closed".to_owned())
            }
            Err(LexError::TooManyTokens(at)) => (
                at,
                format!(
                    "the file is longer than the limit of {} tokens",
                    limits::TOKENS
                ),
            ),
        };
        self.fatal(Token::end(position), message);
        (index, Rc::new([Token::end(position)]))
    }

    /// The next token of the files, after acting on any directives before it.
    fn next_from_file(&mut self) -> Token {
        loop {
            let token = self.file.tokens[self.file.next];
            if self.report.stopped {
                return Token::end(token.position);
            } else if token.is_end() {
                self.close_conditions();
                match self.outer_files.pop() {
                    Some(outer) => self.file = outer,
                    None => return token,
                }
            } else if token.symbol == sym::HASH && token.flags & LINE_START != 0 {
                self.directive();
            } else {
                self.file.next += 1;
                return token;
            }
        }
    }

    /// Reports a token that cannot stand in code, and returns its first character.
    fn report_invalid(&mut self, token: Token) -> char {
        let character = self.name(token).chars().next().unwrap_or(' ');
        let (message, help) = match character {
            '"' => ("this string is never closed".to_owned(), None),
            '\'' => ("this character constant is never closed".to_owned(), None),
            '“' | '”' | '„' => (
                format!("curly quote `{character}` in the code"),
                Some("write a straight quote: `\"`"),
            ),
            '‘' | '’' => (
                format!("curly quote `{character}` in the code"),
                Some("write a straight quote: `'`"),
            ),
            '–' | '—' | '−' => (
                format!("typographic dash `{character}` in the code"),
                Some("write a minus sign: `-`"),
            ),
            '\\' => (
                "stray `\\` in the code".to_owned(),
                Some("a backslash continues a line only as its last character"),
            ),
            '\0' => (
                "NUL byte in the code".to_owned(),
                Some("save the file as UTF-8 text"),
            ),
            _ => (
                format!(
                    "unexpected character `{}` (U+{:04X})",
                    character.escape_debug(),
                    character as u32
                ),
                None,
            ),
        };
        let diagnostic = self.error(token, message);
        if let Some(help) = help {
            diagnostic.help(help);
        }
        character
    }

    fn invalid_token(&mut self, token: Token) {
        if matches!(self.report_invalid(token), '–' | '—' | '−') {
            return self.output.tokens.push(Token {
                kind: TokenKind::Punctuator,
                symbol: sym::MINUS,
                ..token
            });
        }
        self.output.tokens.push(token.reported());
        // The rest of the line would only repeat the complaint, or be misread as code.
        while self.contexts.is_empty() && self.file.tokens[self.file.next].flags & LINE_START == 0 {
            let next = self.file.tokens[self.file.next];
            if matches!(next.symbol, sym::L_PAREN..=sym::R_BRACE | sym::SEMI) {
                self.output.tokens.push(next);
            }
            self.file.next += 1;
        }
    }

    fn name(&self, token: Token) -> &str {
        self.text.names.text(token.symbol)
    }

    fn error(&mut self, token: Token, message: impl Into<String>) -> &mut Diagnostic {
        self.report.cursor = self.output.tokens.len() as TokenId;
        self.report.add(
            self.text,
            None,
            token,
            self.text.span(token, token),
            message.into(),
        )
    }

    fn warn(&mut self, lint: Lint, token: Token, message: impl Into<String>) -> &mut Diagnostic {
        self.report.cursor = self.output.tokens.len() as TokenId;
        self.report.add(
            self.text,
            Some(lint),
            token,
            self.text.span(token, token),
            message.into(),
        )
    }

    /// Reports the token if it stands for a Rust constant, whose value `subject` would need.
    fn refuse_rust_constant(&mut self, token: Token, subject: &str) -> bool {
        let Some(name) = UnknownConstant::name_in(self.name(token)).map(String::from) else {
            return false;
        };
        UnknownConstant::explain(self.error(token, ""), subject, &name);
        true
    }

    /// Reports an error after which nothing more can be trusted.
    fn fatal(&mut self, token: Token, message: impl Into<String>) {
        if token.kind == TokenKind::Invalid {
            self.report_invalid(token);
        } else {
            self.error(token, message);
        }
        self.report.stopped = true;
    }

    /// The tokens as text, spaced as they were written.
    fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.flags & crate::base::text::token::SPACED != 0 && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.name(*token));
        }
        text
    }
}
