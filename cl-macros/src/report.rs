//! Errors and warnings, as tokens that make rustc print them.

use crate::input::Input;
use cl_check::{Diagnostic, Severity};
use proc_macro::Span;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

#[derive(Default)]
pub struct Report {
    errors: Vec<TokenStream>,
    warnings: TokenStream,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn error(&mut self, span: Span, message: &str) {
        self.error_between((span, span), message);
    }

    pub fn syntax_error(&mut self, error: &syn::Error) {
        self.error(error.span().unwrap(), &error.to_string());
    }

    /// rustc underlines a macro call from its first token to its last, which joins two spans.
    pub fn error_between(&mut self, (first, last): (Span, Span), message: &str) {
        let mut message = Literal::string(message);
        message.set_span(last.into());
        let mut call = quote_spanned!(first.into()=> ::core::compile_error!);
        call.extend(quote_spanned!(last.into()=> { #message }));
        self.errors.push(call);
    }

    /// A stable compiler lets a macro warn only by using something deprecated.
    fn warning(&mut self, span: Span, lint: &str, message: &str) {
        let (defined, used) = (
            Ident::new(lint, proc_macro2::Span::call_site()),
            Ident::new(lint, span.into()),
        );
        self.warnings.extend(quote! {
            const _: () = {
                #[deprecated(note = #message)]
                #[allow(non_upper_case_globals)]
                const #defined: () = ();
                #used
            };
        });
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic, input: &Input) {
        let own_tokens = input.tokens_at(&diagnostic.location);
        let message = if own_tokens.is_some() {
            without_snippet(diagnostic)
        } else {
            with_snippet(diagnostic)
        };
        // The last note on an included file is the `#include` in one of the call's own sources.
        let trail = diagnostic
            .notes
            .iter()
            .rev()
            .filter_map(|note| note.location.as_ref());
        let spans = [&diagnostic.location]
            .into_iter()
            .chain(trail)
            .find_map(|location| input.spans_at(location));
        let spans = spans.unwrap_or_else(|| input.nearest(&diagnostic.location));
        match diagnostic.severity {
            Severity::Error => self.error_between(spans, &message),
            Severity::Warning => self.warning(
                spans.0,
                diagnostic.lint.map_or("warning", |lint| lint.name()),
                &message,
            ),
        }
    }

    /// The items that report everything. With `alias`, the first error also defines a type of that name, which
    /// rustc lets stand for any type without a further error.
    pub fn finish(self, alias: Option<&str>) -> proc_macro::TokenStream {
        let mut errors = self.errors.into_iter();
        let alias = alias.map(|name| {
            let (name, error) = (
                Ident::new(name, proc_macro2::Span::call_site()),
                errors.next().unwrap_or(quote!(0)),
            );
            quote!(type #name = [u8; #error];)
        });
        let warnings = self.warnings;
        quote!(#alias #(#errors)* #warnings).into()
    }
}

fn without_snippet(diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.title();
    for note in &diagnostic.notes {
        message += &format!("\n{}: {}", note.kind.name(), note.message);
        if let Some(place) = &note.location {
            message += &format!(" ({}:{})", place.file, place.line);
        }
    }
    message
}

/// rustc cannot point into a string or at a file that is not Rust, so the message shows the place itself.
fn with_snippet(diagnostic: &Diagnostic) -> String {
    let text = diagnostic.human(false);
    text.split_once(": ")
        .map_or(text.as_str(), |(_severity, rest)| rest)
        .trim_end()
        .to_owned()
}
