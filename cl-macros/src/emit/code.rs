//! Generated code as text, with holes for the tokens whose spans matter.
//!
//! Macros run unoptimised, so it is much faster to have the compiler lex one string than to build
//! each token.

use proc_macro::{Group, Ident, Span, TokenStream, TokenTree};

/// The hole for the path of the `cl-kernel` crate.
pub const RT: &str = "__cl_hole_0";
const HOLE: &str = "__cl_hole_";

/// Silences what is the style of the OpenCL C, which the user need not change for Rust's sake.
pub const ALLOW: &str = "#[allow(dead_code, nonstandard_style, unreachable_pub, private_interfaces, \
                         clippy::all, clippy::pedantic, clippy::nursery, rustdoc::all)]";

pub struct Code {
    text: String,
    holes: Vec<TokenStream>,
}

impl Code {
    pub fn new(runtime: TokenStream) -> Self {
        Self {
            text: String::new(),
            holes: vec![runtime],
        }
    }

    pub fn push(&mut self, text: &str) {
        self.text += text;
        self.text.push('\n');
    }

    /// The text that stands for `tokens`.
    pub fn hole(&mut self, tokens: TokenStream) -> String {
        self.holes.push(tokens);
        format!("{HOLE}{}", self.holes.len() - 1)
    }

    /// The text that stands for an identifier at the user's `span`.
    pub fn name_at(&mut self, name: &str, span: Span) -> String {
        let name = name
            .strip_prefix("r#")
            .map_or_else(|| Ident::new(name, span), |raw| Ident::new_raw(raw, span));
        self.hole(TokenTree::Ident(name).into())
    }

    /// The text that stands for `text` with every token at the user's `span`. It can hold no other
    /// hole.
    pub fn located(&mut self, text: &str, span: Span) -> String {
        let tokens = lex(text).into_iter().map(|mut token| {
            token.set_span(span);
            token
        });
        self.hole(tokens.collect())
    }

    pub fn finish(self) -> TokenStream {
        self.fill(lex(&self.text))
    }

    fn fill(&self, tokens: TokenStream) -> TokenStream {
        let mut filled = Vec::new();
        for token in tokens {
            match &token {
                TokenTree::Group(group) => {
                    filled.push(Group::new(group.delimiter(), self.fill(group.stream())).into())
                }
                TokenTree::Ident(name) => match self.hole_named(&name.to_string()) {
                    Some(tokens) => filled.extend(tokens.clone()),
                    None => filled.push(token),
                },
                _ => filled.push(token),
            }
        }
        filled.into_iter().collect()
    }

    fn hole_named(&self, name: &str) -> Option<&TokenStream> {
        self.holes
            .get(name.strip_prefix(HOLE)?.parse::<usize>().ok()?)
    }
}

fn lex(text: &str) -> TokenStream {
    text.parse()
        .expect("cl_kernel! wrote code that is not Rust; please report it as a bug of cl-kernel")
}
