//! The options in `#![cl(..)]`.

use super::constant::RustConstant;
use super::generic::Declared;
use super::inline;
use super::string::{Dependencies, Joined};
use crate::report::Report;
use cl_check::{Level, Lint, Options, Standard, closest, macro_name};
use proc_macro::{Delimiter, TokenTree};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Token, bracketed, parenthesized, token};

const NAMES: [&str; 13] = [
    "source", "file", "std", "include", "define", "options", "program", "types", "generic",
    "consts", "allow", "warn", "deny",
];

// The lints on the call's Rust side, which the checker does not know.
pub const FIELD_ORDER: &str = "field_order";
pub const UNUSED_CONSTANT: &str = "unused_constant";

/// OpenCL C that an option brings in.
pub enum Part {
    File(Joined),
    Text(Joined),
}

/// The options of one call.
#[derive(Default)]
pub struct Settings {
    pub options: Options,
    pub parts: Vec<Part>,
    pub dependencies: Dependencies,
    /// The name of the public static.
    pub program: Option<Ident>,
    /// The names of OpenCL C structs, with the Rust types that stand for them.
    pub types: Vec<(Ident, TokenStream)>,
    pub generic: Declared,
    pub constants: Vec<RustConstant>,
    /// The levels given for the macro's own lints by name.
    own_levels: HashMap<String, Level>,
}

impl Settings {
    /// Reads the leading attributes, and returns the tokens after them.
    pub fn read(mut tokens: Vec<TokenTree>, report: &mut Report) -> (Self, Vec<TokenTree>) {
        let mut settings = Self::default();
        settings.options.read_inactive_includes = true;
        let mut docs = Vec::new();
        loop {
            let is = |index: usize, c: char| matches!(tokens.get(index), Some(TokenTree::Punct(p)) if *p == c);
            let length = if is(1, '!') { 3 } else { 2 };
            let group = match tokens.get(length - 1) {
                Some(TokenTree::Group(group))
                    if is(0, '#') && group.delimiter() == Delimiter::Bracket =>
                {
                    group.clone()
                }
                _ => break,
            };
            let attribute = tokens.drain(..length);
            if group
                .stream()
                .into_iter()
                .next()
                .is_some_and(|name| name.to_string() == "doc")
            {
                docs.extend(attribute);
                continue;
            }
            if length == 2 {
                report.error(group.span(), "options are written `#![cl(..)]`, with a `!`");
            }
            if let Err(error) =
                (|input: ParseStream| settings.attribute(input, report)).parse(group.stream())
            {
                report.syntax_error(&error);
            }
        }
        settings.report_double_meanings(report);
        settings.generic.limit();
        for mistake in &settings.generic.mistakes {
            report.syntax_error(mistake);
        }
        report_misplaced(&tokens, report);
        docs.append(&mut tokens);
        (settings, docs)
    }

    fn attribute(&mut self, input: ParseStream, report: &mut Report) -> Result<()> {
        let name = Ident::parse_any(input)?;
        if name != "cl" {
            return Err(Error::new(
                name.span(),
                "the only attribute that `cl_kernel!` takes is `#![cl(..)]`",
            ));
        }
        let content;
        parenthesized!(content in input);
        while !content.is_empty() {
            // The other options are still read, so that the kernels' functions exist.
            let option = until_comma(&content)?;
            if let Err(error) = (|input: ParseStream| self.option(input)).parse2(option) {
                report.syntax_error(&error);
            }
            content.parse::<Option<Token![,]>>()?;
        }
        Ok(())
    }

    fn option(&mut self, input: ParseStream) -> Result<()> {
        let name = Ident::parse_any(input)?;
        let options = &mut self.options;
        let mut strings = || strings(&name, input, &mut self.dependencies);
        match name.to_string().as_str() {
            "source" => self.parts.extend(strings()?.into_iter().map(Part::Text)),
            "file" => self.parts.extend(strings()?.into_iter().map(Part::File)),
            "include" => options
                .include_dirs
                .extend(strings()?.iter().map(Joined::path)),
            "std" => {
                for text in strings()? {
                    options.standard =
                        Standard::parse(&text.value()).map_err(|why| Error::new(text.span, why))?;
                }
            }
            "options" => {
                for text in strings()? {
                    options
                        .apply_all(&text.value())
                        .map_err(|why| Error::new(text.span, why))?;
                }
            }
            "program" => {
                input.parse::<Token![=]>()?;
                self.program = Some(input.parse()?);
            }
            "define" => list(input, |input| define(input, options))?,
            "types" => list(input, |input| {
                let name = Ident::parse_any(input)?.unraw();
                input.parse::<Token![=]>()?;
                self.types
                    .push((name, input.parse::<syn::Type>()?.into_token_stream()));
                Ok(())
            })?,
            "generic" => list(input, |input| self.generic.read_parameter(input))?,
            "consts" => list(input, |input| self.constant(input))?,
            "allow" => self.lint_levels(input, Level::Allow)?,
            "warn" => self.lint_levels(input, Level::Warn)?,
            "deny" => self.lint_levels(input, Level::Deny)?,
            unknown => {
                let help = match closest(unknown, NAMES) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("the options are {}", NAMES.join(", ")),
                };
                return Err(Error::new(
                    name.span(),
                    format!("unknown option `{unknown}`; {help}"),
                ));
            }
        }
        if input.is_empty() {
            Ok(())
        } else {
            Err(input.error("expected `,` between options"))
        }
    }

    fn constant(&mut self, input: ParseStream) -> Result<()> {
        let constant = RustConstant::read(input)?;
        let stand_in = (constant.name.to_string(), constant.stand_in());
        self.options.overrides.push(stand_in);
        self.constants.push(constant);
        Ok(())
    }

    /// Finds the macros that two options define.
    fn report_double_meanings(&self, report: &mut Report) {
        let parameters = self.generic.parameters.iter().map(|one| &one.name);
        let names = parameters.chain(self.constants.iter().map(|one| &one.name));
        let defines = self.options.defines.iter();
        let mut taken: HashSet<String> = defines
            .map(|(head, _)| macro_name(head).to_owned())
            .collect();
        for name in names {
            if !taken.insert(name.unraw().to_string()) {
                report.error(
                    name.span().unwrap(),
                    &format!("the options define `{name}` twice"),
                );
            }
        }
    }

    fn lint_levels(&mut self, input: ParseStream, level: Level) -> Result<()> {
        list(input, |input| {
            let name = Ident::parse_any(input)?;
            if name == FIELD_ORDER || name == UNUSED_CONSTANT {
                self.own_levels.insert(name.to_string(), level);
                return Ok(());
            }
            let lint =
                Lint::parse(&name.to_string()).map_err(|why| Error::new(name.span(), why))?;
            self.options.lint_levels.push((lint, level));
            Ok(())
        })
    }

    /// The level of one of the macro's own lints.
    pub fn level(&self, lint: &str) -> Level {
        let mut levels = self.options.lint_levels.iter();
        let of_all = levels.rfind(|(lint, _)| lint.is_none());
        let of_all = of_all.map(|&(_, level)| level);
        self.own_levels
            .get(lint)
            .copied()
            .or(of_all)
            .unwrap_or(Level::Warn)
    }
}

/// Finds options that were written as if they were code.
fn report_misplaced(code: &[TokenTree], report: &mut Report) {
    if let [TokenTree::Literal(text)] = code {
        report.error(
            text.span(),
            "write the code without quotes, or give a string as `#![cl(source = ..)]`",
        );
    }
    for window in code.windows(3) {
        if let [
            TokenTree::Punct(hash),
            TokenTree::Punct(bang),
            TokenTree::Group(group),
        ] = window
            && (hash.as_char(), bang.as_char()) == ('#', '!')
            && group
                .stream()
                .into_iter()
                .next()
                .is_some_and(|name| name.to_string() == "cl")
        {
            report.error(group.span(), "options go before the code");
        }
    }
}

fn until_comma(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    Ok(tokens)
}

fn separated(input: ParseStream, mut item: impl FnMut(ParseStream) -> Result<()>) -> Result<()> {
    while !input.is_empty() {
        item(input)?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

// '(' item, .. ')'
fn list(input: ParseStream, item: impl FnMut(ParseStream) -> Result<()>) -> Result<()> {
    let content;
    parenthesized!(content in input);
    separated(&content, item)
}

// '=' string | '=' '[' string, .. ']'
fn strings(name: &Ident, input: ParseStream, read: &mut Dependencies) -> Result<Vec<Joined>> {
    input
        .parse::<Token![=]>()
        .map_err(|_| Error::new(name.span(), format!("write `{name} = \"..\"`")))?;
    let mut strings = Vec::new();
    let mut string = |input: ParseStream| read.string(input).map(|string| strings.push(string));
    if input.peek(token::Bracket) {
        let content;
        bracketed!(content in input);
        separated(&content, string)?;
    } else {
        string(input)?;
    }
    Ok(strings)
}

// name [ '(' parameters ')' ] [ '=' tokens ]
fn define(input: ParseStream, options: &mut Options) -> Result<()> {
    let name = Ident::parse_any(input)?.unraw();
    let mut definition = name.to_string();
    if input.peek(token::Paren) {
        definition += &input
            .parse::<proc_macro2::Group>()?
            .to_string()
            .replace(' ', "");
    }
    if input.parse::<Option<Token![=]>>()?.is_some() {
        definition += "=";
        definition += &inline::one_line(until_comma(input)?.into());
    }
    options
        .define(&definition)
        .map_err(|why| Error::new(name.span(), why))
}
