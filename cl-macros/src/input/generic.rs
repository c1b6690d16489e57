//! The option `generic(T: Real = [float, double])`.

use cl_check::{GenericParameter, Generics, closest, parse_type_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Result, Token, TypeParamBound, bracketed, token};

/// Each is checked by `cargo build`.
const MAX_INSTANCES: usize = 256;
pub const MAX_PARAMETERS: usize = 8;

/// The other spellings of the scalars in C, and their names in Rust.
const SCALARS: [(&str, &[&str], &str); 11] = [
    ("char", &["signed char"], "i8"),
    ("uchar", &["unsigned char"], "u8"),
    ("short", &["short int", "signed short"], "i16"),
    ("ushort", &["unsigned short", "unsigned short int"], "u16"),
    ("int", &["signed", "signed int"], "i32"),
    ("uint", &["unsigned", "unsigned int"], "u32"),
    ("long", &["long int", "signed long"], "i64"),
    ("ulong", &["unsigned long", "unsigned long int"], "u64"),
    ("half", &[], "f16"),
    ("float", &[], "f32"),
    ("double", &[], "f64"),
];

/// The name in OpenCL C of a number in Rust.
pub fn scalar_named_in_rust(name: &str) -> Option<&'static str> {
    let found = SCALARS.iter().find(|(.., in_rust)| *in_rust == name);
    found.map(|(scalar, ..)| *scalar)
}

/// One of a parameter's types.
pub struct Choice {
    /// As OpenCL C spells it.
    pub name: String,
    pub span: Span,
}

pub struct Generic {
    pub name: Ident,
    /// The name of the trait.
    pub bound: Ident,
    /// Those written after it, each with its `+`.
    pub supertraits: TokenStream,
    pub choices: Vec<Choice>,
}

/// The parameters of a call. Mistakes that leave them usable are kept apart, so that the functions
/// and the traits still exist.
#[derive(Default)]
pub struct Declared {
    pub parameters: Vec<Generic>,
    pub mistakes: Vec<Error>,
}

impl Declared {
    // name ':' name ('+' bound)* '=' '[' type, .. ']'
    pub fn read_parameter(&mut self, input: ParseStream) -> Result<()> {
        let start = input.span();
        let wrong_form = || {
            Error::new(
                start,
                "write a generic parameter as `T: Real = [float, double]`",
            )
        };
        let name: Ident = input.parse().map_err(|_| wrong_form())?;
        input.parse::<Token![:]>().map_err(|_| wrong_form())?;
        let bound: Ident = input.parse().map_err(|_| wrong_form())?;
        let mut supertraits = TokenStream::new();
        while let Some(plus) = input.parse::<Option<Token![+]>>()? {
            plus.to_tokens(&mut supertraits);
            input.parse::<TypeParamBound>()?.to_tokens(&mut supertraits);
        }
        input.parse::<Token![=]>().map_err(|_| wrong_form())?;
        if !input.peek(token::Bracket) {
            return Err(wrong_form());
        }
        let list;
        bracketed!(list in input);
        let mut parameter = Generic {
            name,
            bound,
            supertraits,
            choices: Vec::new(),
        };
        while !list.is_empty() {
            self.read_choice(&list, &mut parameter)?;
            list.parse::<Option<Token![,]>>()?;
        }
        self.check(&parameter)?;
        self.parameters.push(parameter);
        Ok(())
    }

    // name+
    fn read_choice(&mut self, list: ParseStream, parameter: &mut Generic) -> Result<()> {
        let span = list.span();
        let mut words = Vec::new();
        while words.is_empty() || !list.is_empty() && !list.peek(Token![,]) {
            let word = Ident::parse_any(list).map_err(|error| {
                Error::new(
                    error.span(),
                    "expected the name of a scalar, a vector or a struct",
                )
            })?;
            words.push(word.unraw().to_string());
        }
        let name = self.plain_name(words.join(" "), span)?;
        if parameter.choices.iter().any(|choice| choice.name == name) {
            let message = format!("`{name}` is in the list of `{}` twice", parameter.name);
            self.mistakes.push(Error::new(span, message));
        } else if parameter.choices.len() < MAX_INSTANCES + 1 {
            parameter.choices.push(Choice { name, span });
        }
        Ok(())
    }

    /// One word for the type, which can be pasted into the names of others.
    fn plain_name(&mut self, written: String, span: Span) -> Result<String> {
        for (name, spellings, in_rust) in SCALARS {
            if written == in_rust {
                let message = format!("the list names OpenCL C types: write `{name}`");
                self.mistakes.push(Error::new(span, message));
            }
            if written == in_rust || spellings.contains(&written.as_str()) {
                return Ok(name.to_owned());
            }
        }
        match written.split_once(' ') {
            None => Ok(written),
            Some(("struct" | "union", tag)) if !tag.contains(' ') => Ok(written),
            Some(_) => {
                let message = format!("`{written}` is not one type; is a `,` missing?");
                Err(Error::new(span, message))
            }
        }
    }

    fn check(&self, new: &Generic) -> Result<()> {
        let Generic { name, bound, .. } = new;
        let refuse = |at: &Ident, message: String| Err(Error::new(at.span(), message));
        if new.choices.is_empty() {
            return refuse(name, format!("the list of `{name}` has no type"));
        } else if self.parameters.len() == MAX_PARAMETERS {
            let message = format!("more generic parameters than the limit of {MAX_PARAMETERS}");
            return refuse(name, message);
        }
        let all = || self.parameters.iter().chain([new]);
        let is_type = |word: &Ident| {
            let mut listed = all().flat_map(|one| &one.choices);
            parse_type_name(&word.to_string()).is_some() || listed.any(|one| *word == one.name)
        };
        for old in all() {
            if is_type(&old.name) {
                let message = format!("`{}` names both a parameter and a type", old.name);
                return refuse(&old.name, message);
            } else if old.name == *bound || old.bound == *name {
                return refuse(
                    bound,
                    "a parameter and a trait have the same name".to_owned(),
                );
            }
        }
        for old in &self.parameters {
            if old.name == *name {
                return refuse(name, format!("`{name}` is a generic parameter already"));
            } else if old.bound == *bound && old.type_names() != new.type_names() {
                let message = format!(
                    "`{bound}` is the trait of `{}` too, which has another list; choose \
                     another name",
                    old.name
                );
                return refuse(bound, message);
            }
        }
        Ok(())
    }

    /// Refuses too many combinations, and then cuts the lists so that checking stays quick.
    pub fn limit(&mut self) {
        let count = self.generics().count();
        if count <= MAX_INSTANCES {
            return;
        }
        let lengths = self
            .parameters
            .iter()
            .map(|one| one.choices.len().to_string());
        let message = format!(
            "the lists give {} combinations of types, more than the limit of {MAX_INSTANCES}\n\
             note: `cargo build` checks every combination\n\
             help: shorten the lists, or give kernels that use different parameters calls \
             of their own",
            match self.parameters.len() {
                1 => format!("at least {count}"),
                _ => format!("{} = {count}", lengths.collect::<Vec<_>>().join(" x ")),
            }
        );
        self.mistakes
            .push(Error::new(self.parameters[0].name.span(), message));
        for parameter in &mut self.parameters {
            parameter.choices.truncate(2);
        }
    }

    pub fn generics(&self) -> Generics {
        let parameter = |parameter: &Generic| GenericParameter {
            name: parameter.name.unraw().to_string(),
            types: parameter.type_names(),
        };
        Generics(self.parameters.iter().map(parameter).collect())
    }
}

impl Choice {
    /// The error for a name that is no type.
    pub fn unknown(&self) -> String {
        let name = &self.name;
        let in_rust = Some(name.to_lowercase()).filter(|lower| parse_type_name(lower).is_some());
        let meant = closest(name, SCALARS.map(|(scalar, ..)| scalar)).map(String::from);
        let help = match in_rust.or(meant) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => {
                "name a scalar or a vector as OpenCL C does, and a struct by its first typedef \
                     or as `struct TAG`"
                    .to_owned()
            }
        };
        format!("`{name}` is not a scalar, a vector or a struct of this program\nhelp: {help}")
    }
}

impl Generic {
    pub fn type_names(&self) -> Vec<String> {
        self.choices.iter().map(|one| one.name.clone()).collect()
    }
}
