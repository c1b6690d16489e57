//! Rust's token trees as a flat list, with positions.

use proc_macro::{Delimiter, Group, Spacing, Span, TokenTree};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Literal,
    /// Punctuation, and whether more follows without a space.
    Punct(bool),
    /// An opening bracket, with the index of the token after its closing one. Around what a
    /// `macro_rules!` substituted, it can have no text.
    Open(usize),
    Close,
    /// A doc comment; the text is without the slashes.
    Doc,
}

pub struct Token {
    pub kind: Kind,
    pub text: String,
    pub span: Span,
    /// Its line and column.
    pub start: (usize, usize),
}

impl Token {
    fn new(kind: Kind, text: String, span: Span) -> Self {
        Self {
            kind,
            text,
            span,
            start: (span.line(), span.column()),
        }
    }

    /// The line and column after it.
    pub fn end(&self) -> (usize, usize) {
        (self.start.0, self.start.1 + self.text.chars().count())
    }

    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::Doc && self.text == text
    }
}

/// The index after the token at `index`, and after all that it encloses.
pub fn after_tree(tokens: &[Token], index: usize) -> usize {
    match tokens.get(index) {
        Some(Token {
            kind: Kind::Open(after),
            ..
        }) => *after,
        Some(_) => index + 1,
        None => tokens.len(),
    }
}

pub fn flatten(trees: Vec<TokenTree>) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    // No recursion: the nesting is the user's to choose, and the stack is the compiler's.
    let mut outer = Vec::new();
    let mut trees = trees.into_iter();
    loop {
        match trees.next() {
            Some(TokenTree::Ident(word)) => {
                tokens.push(Token::new(Kind::Word, word.to_string(), word.span()))
            }
            Some(TokenTree::Literal(text)) => {
                tokens.push(Token::new(Kind::Literal, text.to_string(), text.span()))
            }
            Some(TokenTree::Punct(mark)) => {
                let kind = Kind::Punct(mark.spacing() == Spacing::Joint);
                tokens.push(Token::new(kind, mark.as_char().to_string(), mark.span()));
            }
            Some(TokenTree::Group(group)) => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                if !take_doc(&mut tokens, &group, &inner) {
                    let (open, close) = brackets(&group, &inner);
                    let close = Token::new(Kind::Close, close.to_owned(), group.span_close());
                    outer.push((
                        std::mem::replace(&mut trees, inner.into_iter()),
                        tokens.len(),
                        close,
                    ));
                    tokens.push(Token::new(
                        Kind::Open(0),
                        open.to_owned(),
                        group.span_open(),
                    ));
                }
            }
            None => {
                let Some((rest, open, close)) = outer.pop() else {
                    return tokens;
                };
                tokens.push(close);
                tokens[open].kind = Kind::Open(tokens.len());
                trees = rest;
            }
        }
    }
}

fn brackets(group: &Group, inner: &[TokenTree]) -> (&'static str, &'static str) {
    let is_operator = |tree: &TokenTree| matches!(tree, TokenTree::Punct(p) if "+-*/%<>&|^=".contains(p.as_char()));
    match (group.delimiter(), inner) {
        (Delimiter::Parenthesis, _) => ("(", ")"),
        (Delimiter::Bracket, _) => ("[", "]"),
        (Delimiter::Brace, _) => ("{", "}"),
        // A substituted `$n:expr` stays one operand, as it does in Rust.
        (Delimiter::None, [_, middle @ .., _])
            if middle.iter().any(is_operator) && !has_statement(inner) =>
        {
            ("(", ")")
        }
        (Delimiter::None, _) => ("", ""),
    }
}

fn has_statement(trees: &[TokenTree]) -> bool {
    trees
        .iter()
        .any(|tree| matches!(tree, TokenTree::Punct(mark) if *mark == ';'))
}

/// Turns `#[doc = ".."]` back into a comment and drops `#![doc = ".."]`, whose `#` is already among
/// the tokens.
fn take_doc(tokens: &mut Vec<Token>, group: &Group, inner: &[TokenTree]) -> bool {
    let [TokenTree::Ident(name), TokenTree::Punct(_), text] = inner else {
        return false;
    };
    let is_inner = tokens.last().is_some_and(|last| last.is("!"));
    let Some(hash) = tokens.len().checked_sub(1 + usize::from(is_inner)) else {
        return false;
    };
    if !tokens[hash].is("#") || name.to_string() != "doc" {
        return false;
    }
    let Ok(text) = syn::parse::<syn::LitStr>(text.clone().into()) else {
        return false;
    };
    tokens.truncate(hash);
    if !is_inner {
        tokens.push(Token::new(Kind::Doc, text.value(), group.span()));
    }
    true
}
