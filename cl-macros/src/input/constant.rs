//! The option `consts(CELLS: u32 = crate::CELLS)`.

use super::generic::scalar_named_in_rust;
use cl_check::{Scalar, Shape, UnknownConstant, parse_type_name};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Error, Expr, Lit, Result, Token, Type};

/// Numbers in one constant. Each is a few tokens in every use.
const MAX_NUMBERS: u64 = 1 << 16;

pub struct RustConstant {
    pub name: Ident,
    pub ty: TokenStream,
    pub value: TokenStream,
    pub shape: Shape,
}

impl RustConstant {
    // name ':' type '=' expression
    pub fn read(input: ParseStream) -> Result<Self> {
        let start = input.span();
        let wrong_form = |_| Error::new(start, "write a constant as `CELLS: u32 = crate::CELLS`");
        let name = Ident::parse_any(input).map_err(wrong_form)?.unraw();
        input.parse::<Token![:]>().map_err(wrong_form)?;
        let ty: Type = input.parse()?;
        input.parse::<Token![=]>().map_err(wrong_form)?;
        let value = expression(input)?;
        if value.is_empty() {
            return Err(Error::new(name.span(), format!("`{name}` has no value")));
        }
        let shape = shape(&ty)?;
        Ok(Self {
            name,
            ty: ty.into_token_stream(),
            value,
            shape,
        })
    }

    /// The body of its macro, with a `?` for each number.
    pub fn template(&self) -> String {
        template(&self.shape)
    }

    /// The body of its macro while `cargo build` checks the program.
    pub fn stand_in(&self) -> String {
        let name = self.name.to_string();
        let mut body = String::new();
        for (position, piece) in self.template().split('?').enumerate() {
            if position > 0 {
                body += &UnknownConstant::word(&name, position);
            }
            body += piece;
        }
        body
    }
}

fn template(shape: &Shape) -> String {
    let list = |part: &Shape, count: u64| vec![template(part); count as usize].join(", ");
    match *shape {
        Shape::Number(scalar, 1) => format!("(({})?)", scalar.name()),
        Shape::Number(scalar, lanes) => {
            let parts = list(&Shape::Number(scalar, 1), lanes.into());
            format!("(({}{lanes})({parts}))", scalar.name())
        }
        Shape::Array(ref element, length) => format!("{{{}}}", list(element, length)),
        _ => String::new(),
    }
}

/// The tokens up to the next constant. Only rustc need understand them, and `f::<A, B>()` holds a
/// comma.
fn expression(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() {
        if input.peek(Token![,]) && is_outside_angles(&tokens) {
            break;
        }
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}

/// Whether every `<` that opens a list of generic arguments has been closed.
fn is_outside_angles(tokens: &TokenStream) -> bool {
    let mut depth = 0;
    let mut follows_operand = false;
    let mut last_mark = ' ';
    for token in tokens.clone() {
        let mark = match &token {
            TokenTree::Punct(mark) => mark.as_char(),
            _ => ' ',
        };
        match mark {
            '<' if depth > 0 || !follows_operand && last_mark != '<' => depth += 1,
            '>' if depth > 0 && last_mark != '-' => depth -= 1,
            _ => {}
        }
        follows_operand = mark == ' ';
        last_mark = mark;
    }
    depth == 0
}

fn shape(ty: &Type) -> Result<Shape> {
    match ty {
        Type::Group(group) => shape(&group.elem),
        Type::Array(array) => {
            let element = shape(&array.elem)?;
            let length = length(&array.len)?;
            let numbers = count_numbers(&element).saturating_mul(length);
            if !(1..=MAX_NUMBERS).contains(&numbers) {
                let message = format!(
                    "a constant holds from 1 to {MAX_NUMBERS} numbers; pass a larger table \
                     in a buffer"
                );
                return Err(Error::new(array.len.span(), message));
            }
            Ok(Shape::Array(Box::new(element), length))
        }
        Type::Path(path) => {
            let last = path.path.segments.last();
            let name = last.map_or(String::new(), |segment| segment.ident.to_string());
            let (scalar, lanes) = number(&name).ok_or_else(|| unsupported(ty))?;
            Ok(Shape::Number(scalar, lanes))
        }
        _ => Err(unsupported(ty)),
    }
}

fn count_numbers(shape: &Shape) -> u64 {
    match shape {
        Shape::Number(_, lanes) => u64::from(*lanes),
        Shape::Array(element, length) => count_numbers(element) * length,
        _ => 0,
    }
}

fn length(length: &Expr) -> Result<u64> {
    match syn::parse2(length.to_token_stream()) {
        Ok(Lit::Int(number)) => number.base10_parse(),
        _ => Err(Error::new(
            length.span(),
            "write the array's length as a number: a macro cannot see the value of a constant",
        )),
    }
}

fn number(name: &str) -> Option<(Scalar, u8)> {
    match name {
        "bool" => Some((Scalar::Bool, 1)),
        "usize" => Some((Scalar::Ulong, 1)),
        "isize" => Some((Scalar::Long, 1)),
        _ if name.starts_with(char::is_uppercase) => {
            parse_type_name(&name.to_lowercase()).filter(|&(_, lanes)| lanes > 1)
        }
        _ => parse_type_name(scalar_named_in_rust(name)?),
    }
}

fn unsupported(ty: &Type) -> Error {
    Error::new(
        ty.span(),
        "the type of a constant is a Rust number, `bool`, a vector such as `Float4`, or an \
         array of these\n\
         note: a macro cannot look through an alias, so write the type that it stands for",
    )
}

#[cfg(test)]
mod tests {
    use super::is_outside_angles;

    #[test]
    fn only_generic_arguments_keep_a_comma() {
        let is_outside = |text: &str| is_outside_angles(&text.parse().unwrap());
        for whole in [
            "1 << 4",
            "A < B",
            "(A) <= B",
            "f::<A, B<C>>()",
            "<A as B>::C",
            "A >> 1",
        ] {
            assert!(is_outside(whole), "{whole}");
        }
        for part in ["f::<A", "1 + <A as B<C", "f::<fn() -> A", "f::<A<B>"] {
            assert!(!is_outside(part), "{part}");
        }
    }
}
