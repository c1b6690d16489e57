//! The headers that ship with the checker, such as `<cl_kernel/group.h>`.
//!
//! They are linked rather than pasted. Once the program has been preprocessed, the definitions that
//! it names go in front of it. So none of its macros, pragmas or names reaches them, and what it
//! does not name costs nothing and needs no feature of the device.

use super::{Pragma, Preprocessor};
use crate::base::suggest::closest;
use crate::base::text::source::{Source, Span};
use crate::base::text::symbol::{Symbol, SymbolTable, canonical, sym};
use crate::base::text::token::{Token, TokenId};
use crate::base::types::Scalar;

pub struct Header {
    pub path: &'static str,
    /// Only typedefs and functions, each before its uses.
    text: &'static str,
}

pub const HEADERS: &[Header] = &[
    Header {
        path: "cl_kernel/group.h",
        text: include_str!("../../../include/cl_kernel/group.h"),
    },
    Header {
        path: "cl_kernel/random.h",
        text: include_str!("../../../include/cl_kernel/random.h"),
    },
];

const PUBLIC_PREFIX: &str = "cl_";

/// A definition that mentions this is repeated for each scalar type.
const TYPE_PARAMETER: &str = "T";

/// Each type, with the other words from which a program can make it.
const SCALARS: &[(Scalar, &[&str])] = &[
    (Scalar::Char, &[]),
    (Scalar::Uchar, &["char"]),
    (Scalar::Short, &[]),
    (Scalar::Ushort, &["short"]),
    (Scalar::Int, &["signed"]),
    (Scalar::Uint, &["unsigned", "cl_mem_fence_flags"]),
    (Scalar::Long, &["ptrdiff_t", "intptr_t"]),
    (Scalar::Ulong, &["long", "size_t", "uintptr_t"]),
    (Scalar::Half, &[]),
    (Scalar::Float, &[]),
    (Scalar::Double, &[]),
];

/// A header that the program includes.
pub struct Request {
    header: &'static Header,
    included_at: Span,
}

pub fn find(path: &str) -> Option<&'static Header> {
    let path = path.replace('\\', "/");
    HEADERS.iter().find(|header| header.path == path)
}

/// What to do about an unknown name that a header has, or nearly has.
pub fn advice(name: &str) -> Option<String> {
    if !name.starts_with(PUBLIC_PREFIX) {
        return None;
    }
    HEADERS.iter().find_map(|Header { path, text }| {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let public = words.filter(|word| word.starts_with(PUBLIC_PREFIX));
        if public.clone().any(|word| word == name) {
            return Some(format!("add `#include <{path}>`"));
        }
        let meant = closest(name, public)?;
        Some(format!("did you mean `{meant}`, from `<{path}>`?"))
    })
}

/// A typedef or a function.
struct Definition<'a> {
    name: Symbol,
    tokens: &'a [Token],
}

fn definitions(tokens: &[Token]) -> Vec<Definition<'_>> {
    let mut definitions = Vec::new();
    let mut start = 0;
    let mut name = sym::NONE;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.symbol {
            sym::L_PAREN | sym::L_BRACE => depth += 1,
            sym::R_PAREN | sym::R_BRACE => depth -= 1,
            symbol if depth == 0 && token.is_word() => name = symbol,
            _ => {}
        }
        let ending = match tokens[start].symbol {
            sym::TYPEDEF => sym::SEMI,
            _ => sym::R_BRACE,
        };
        if depth == 0 && token.symbol == ending {
            let tokens = &tokens[start..=index];
            definitions.push(Definition { name, tokens });
            start = index + 1;
        }
    }
    definitions
}

/// The definitions whose names are marked, and those that they use in turn.
fn needed<'a>(tokens: &'a [Token], named: &mut SymbolTable) -> Vec<Definition<'a>> {
    let mut needed = Vec::new();
    for definition in definitions(tokens).into_iter().rev() {
        if named.get(definition.name) != 0 {
            mark_words(definition.tokens, named);
            needed.push(definition);
        }
    }
    needed.reverse();
    needed
}

fn mark_words(tokens: &[Token], named: &mut SymbolTable) {
    for token in tokens {
        if token.is_word() {
            named.set(canonical(token.symbol), 1);
        }
    }
}

/// The words that stand for something else in each type's copy of a definition.
fn substitutions(scalar: Scalar) -> [(&'static str, &'static str); 4] {
    let (wrapping, lesser, greater) = if scalar.is_float() {
        (scalar, "fmin", "fmax")
    } else {
        (scalar.unsigned(), "min", "max")
    };
    [
        (TYPE_PARAMETER, scalar.name()),
        ("Wrapping", wrapping.name()),
        ("lesser", lesser),
        ("greater", greater),
    ]
}

impl Preprocessor<'_> {
    pub(super) fn request_shipped(&mut self, header: &'static Header, included_at: Span) {
        let is_same = |request: &Request| request.header.path == header.path;
        if !self.shipped.iter().any(is_same) {
            self.shipped.push(Request {
                header,
                included_at,
            });
        }
    }

    /// Puts what the program needs of the requested headers in front of it.
    pub(super) fn link_shipped(&mut self) {
        if self.shipped.is_empty() {
            return;
        }
        // The headers use none of clang's macros.
        self.first_unseen_name = None;
        let mut named = SymbolTable::default();
        mark_words(&self.output.tokens, &mut named);
        let scalars = self.possible_scalars(&named);
        let parameter = self.text.names.intern(TYPE_PARAMETER);

        let mut linked = Vec::new();
        for request in std::mem::take(&mut self.shipped) {
            let source = Source::new(request.header.path, request.header.text);
            let (_, tokens) = self.load(source, None, Some(request.included_at));
            for Definition { tokens, .. } in needed(&tokens, &mut named) {
                if tokens.iter().any(|token| token.symbol == parameter) {
                    for &scalar in &scalars {
                        self.instantiate(tokens, scalar, &mut linked);
                    }
                } else {
                    linked.extend_from_slice(tokens);
                }
            }
        }
        self.prepend(linked);
    }

    /// The types that the program can have a pointer to: those that it has the words for.
    fn possible_scalars(&self, named: &SymbolTable) -> Vec<Scalar> {
        let names = &self.text.names;
        let is_named = |word: &str| names.find(word).is_some_and(|word| named.get(word) != 0);
        let mut all = Vec::new();
        let mut spelled = Vec::new();
        for &(scalar, other_words) in SCALARS {
            if scalar == Scalar::Half && self.half_pragma().is_none() {
                continue;
            }
            all.push(scalar);
            if is_named(scalar.name()) || other_words.iter().any(|word| is_named(word)) {
                spelled.push(scalar);
            }
        }
        if named.get(sym::TYPEOF) != 0 || spelled.is_empty() {
            all
        } else {
            spelled
        }
    }

    fn half_pragma(&self) -> Option<&Pragma> {
        let mut pragmas = self.output.pragmas.iter();
        pragmas.find(|pragma| pragma.extension() == Some(("cl_khr_fp16", true)))
    }

    fn instantiate(&mut self, tokens: &[Token], scalar: Scalar, linked: &mut Vec<Token>) {
        let start = linked.len();
        linked.extend_from_slice(tokens);
        for (word, replacement) in substitutions(scalar) {
            let word = self.text.names.intern(word);
            let replacement = self.text.names.intern(replacement);
            for token in &mut linked[start..] {
                if token.symbol == word {
                    token.symbol = replacement;
                }
            }
        }
    }

    fn prepend(&mut self, linked: Vec<Token>) {
        let count = linked.len() as TokenId;
        let uses_half = linked.iter().any(|token| token.symbol == sym::HALF);
        let half_pragma = self.half_pragma().filter(|_| uses_half).cloned();

        let output = &mut self.output;
        for pragma in &mut output.pragmas {
            pragma.before += count;
        }
        if let Some(pragma) = half_pragma {
            output.pragmas.insert(
                0,
                Pragma {
                    before: 0,
                    ..pragma
                },
            );
        }
        for used in &mut output.macro_uses {
            used.first += count;
            used.end += count;
        }
        output.tokens.splice(0..0, linked);
        output.shipped_tokens = count;
        self.report.move_on(count);
    }
}
