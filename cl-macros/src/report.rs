//! Errors and warnings, as tokens that make rustc print them.

use cl_check::Level;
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

    pub fn lint(&mut self, level: Level, span: Span, lint: &str, message: &str) {
        let message = format!("{message} [{lint}]");
        match level {
            Level::Allow => {}
            Level::Warn => self.warning(span, lint, &message),
            Level::Deny => self.error(span, &message),
        }
    }

    /// A stable compiler lets a macro warn only by using something deprecated.
    pub fn warning(&mut self, span: Span, lint: &str, message: &str) {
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

    /// The items that report everything. With `alias`, the first error also defines a type of that
    /// name, which rustc lets stand for any type without a further error.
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
