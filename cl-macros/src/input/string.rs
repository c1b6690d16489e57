//! The strings that options take: a literal, or a call of one of Rust's own string macros.
//!
//! A stable compiler expands no macro in another's input, so they are evaluated here.

use crate::manifest;
use cl_check::{Disk, Files};
use proc_macro2::{Ident, Span, TokenStream};
use std::io::ErrorKind;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Lit, LitStr, Macro, Result, Token};

/// Macros inside one another; rustc's default limit.
const MAX_DEPTH: usize = 128;

/// What the strings were made from, so that Cargo can rebuild when it changes.
#[derive(Default)]
pub struct Dependencies {
    pub variables: Vec<String>,
    /// Relative to the crate, or absolute.
    pub files: Vec<String>,
    /// Whether an editor did not say which file holds an `include_str!`, so that its text may be
    /// missing.
    pub is_guessed: bool,
}

/// A string, in the pieces that `concat!` joins.
pub struct Joined {
    pub span: Span,
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    pub text: String,
    pub origin: PieceOrigin,
}

pub enum PieceOrigin {
    Literal(LitStr),
    /// `include_str!`, with the file's path.
    File(String),
    /// `env!`, `stringify!` or a number.
    Value,
}

impl Joined {
    pub fn value(&self) -> String {
        self.pieces.iter().map(|piece| &*piece.text).collect()
    }

    /// Its value as a path, relative to the crate if it lies inside.
    pub fn path(&self) -> String {
        manifest::shorten(self.value())
    }
}

impl Dependencies {
    pub fn string(&mut self, input: ParseStream) -> Result<Joined> {
        self.nested(input, 0)
    }

    // literal | path '!' '(' arguments ')'
    fn nested(&mut self, input: ParseStream, depth: usize) -> Result<Joined> {
        if input.peek(LitStr) {
            let literal: LitStr = input.parse()?;
            return Ok(Joined {
                span: literal.span(),
                pieces: vec![Piece {
                    text: literal.value(),
                    origin: PieceOrigin::Literal(literal),
                }],
            });
        }
        let start = input.span();
        let call: Macro = input.parse().map_err(|_| not_a_string(start))?;
        let Some(name) = call.path.segments.last().map(|segment| &segment.ident) else {
            return Err(not_a_string(start));
        };
        if depth == MAX_DEPTH {
            let message = format!("macros are nested deeper than the limit of {MAX_DEPTH}");
            return Err(Error::new(name.span(), message));
        }
        let pieces = self.expand(name, call.tokens, depth + 1)?;
        Ok(Joined {
            span: name.span(),
            pieces,
        })
    }

    fn expand(&mut self, name: &Ident, tokens: TokenStream, depth: usize) -> Result<Vec<Piece>> {
        let wrong_count = |wanted| Error::new(name.span(), format!("`{name}!` takes {wanted}"));
        match name.to_string().as_str() {
            "concat" => {
                let arguments = self.arguments(tokens, depth)?;
                Ok(arguments.into_iter().flat_map(|one| one.pieces).collect())
            }
            "env" => match &self.arguments(tokens, depth)?[..] {
                [variable] => self.variable(variable, None),
                [variable, message] => self.variable(variable, Some(message)),
                _ => Err(wrong_count("the name of a variable")),
            },
            "include_str" => match &self.arguments(tokens, depth)?[..] {
                [path] => self.file(path, name.span()),
                _ => Err(wrong_count("one path")),
            },
            "stringify" => Ok(value(tokens.to_string())),
            _ => Err(not_a_string(name.span())),
        }
    }

    fn arguments(&mut self, tokens: TokenStream, depth: usize) -> Result<Vec<Joined>> {
        let read = |input: ParseStream| {
            let mut arguments = Vec::new();
            while !input.is_empty() {
                arguments.push(match other_literal(input)? {
                    Some(literal) => literal,
                    None => self.nested(input, depth)?,
                });
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(arguments)
        };
        read.parse2(tokens)
    }

    fn variable(&mut self, variable: &Joined, message: Option<&Joined>) -> Result<Vec<Piece>> {
        let name = variable.value();
        let Some(text) = std::env::var_os(&name) else {
            let message = message.map_or_else(|| unset(&name), Joined::value);
            return Err(Error::new(variable.span, message));
        };
        let text = text.into_string().map_err(|_| {
            let message = format!("the environment variable `{name}` is not Unicode");
            Error::new(variable.span, message)
        })?;
        self.variables.push(name);
        Ok(value(text))
    }

    /// As in Rust, the path is relative to the file that holds the call.
    fn file(&mut self, written: &Joined, call: Span) -> Result<Vec<Piece>> {
        let call = call.unwrap();
        let holder = call.local_file().unwrap_or_else(|| call.file().into());
        let is_guessed = holder.as_os_str().is_empty();
        let beside = std::path::absolute(holder)
            .unwrap_or_else(|_| manifest::directory().join("src/lib.rs"));
        let path = beside.with_file_name("").join(written.value());
        let path = manifest::shorten(path.to_string_lossy().into_owned());
        let message = match Disk(manifest::directory()).read(&path) {
            Ok(text) => {
                self.files.push(path.clone());
                let origin = PieceOrigin::File(path);
                return Ok(vec![Piece { text, origin }]);
            }
            Err(_) if is_guessed => {
                self.is_guessed = true;
                return Ok(Vec::new());
            }
            Err(error) if error.kind() == ErrorKind::NotFound => format!(
                "cannot find the file `{path}`\n\
                 note: the path of `include_str!` is relative to this Rust file"
            ),
            Err(error) => format!("cannot read `{path}`: {error}"),
        };
        Err(Error::new(written.span, message))
    }
}

fn value(text: String) -> Vec<Piece> {
    vec![Piece {
        text,
        origin: PieceOrigin::Value,
    }]
}

/// A number, a character or a truth value, as `concat!` writes it.
fn other_literal(input: ParseStream) -> Result<Option<Joined>> {
    if !input.peek(Lit) || input.peek(LitStr) {
        return Ok(None);
    }
    let literal: Lit = input.parse()?;
    let text = match &literal {
        Lit::Int(number) => number.base10_digits().to_owned(),
        Lit::Float(number) => number.base10_digits().to_owned(),
        Lit::Char(character) => character.value().to_string(),
        Lit::Bool(truth) => truth.value.to_string(),
        _ => return Err(not_a_string(literal.span())),
    };
    Ok(Some(Joined {
        span: literal.span(),
        pieces: value(text),
    }))
}

fn unset(name: &str) -> String {
    let help = match name {
        "OUT_DIR" => "Cargo sets it only for a crate that has a `build.rs`".to_owned(),
        _ => format!("a `build.rs` can set it by printing `cargo::rustc-env={name}=VALUE`"),
    };
    format!("the environment variable `{name}` is not set at compile time\nhelp: {help}")
}

fn not_a_string(span: Span) -> Error {
    Error::new(
        span,
        "expected a string literal, `concat!`, `env!`, `include_str!` or `stringify!`\n\
         note: a macro cannot see the value of a constant, nor expand any other macro",
    )
}
