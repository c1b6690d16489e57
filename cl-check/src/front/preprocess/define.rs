//! `#define` and `#undef`.

use super::Preprocessor;
use crate::base::lint::Lint;
use crate::base::options::Standard;
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::{SPACED, Token};
use crate::front::builtins::{constants, vendors};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Implementation,
    /// Given at run time; the source cannot change it.
    Override,
    User,
}

pub struct Definition {
    /// `None` for an object-like macro. A variadic macro's last parameter takes the rest.
    pub parameters: Option<Vec<Symbol>>,
    pub variadic: bool,
    pub body: Vec<Token>,
    /// For each token of the body, the parameter that it names.
    pub parameter_of: Vec<Option<usize>>,
    pub pastes: bool,
}

pub struct Macro {
    pub name: Token,
    /// `None` for `__LINE__` and its kind.
    pub definition: Option<Rc<Definition>>,
    pub origin: Origin,
    pub expanding: bool,
}

impl Macro {
    pub fn computed() -> Self {
        Self {
            name: Token::end(0),
            definition: None,
            origin: Origin::Implementation,
            expanding: false,
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn install(&mut self, name: Symbol, definition: Macro) {
        self.text.macro_names.push(name);
        self.macros.push(definition);
        self.definitions.set(name, self.macros.len() as u32);
    }

    fn find_macro(&self, name: Symbol) -> Option<&Macro> {
        self.macros
            .get((self.definitions.get(name) as usize).checked_sub(1)?)
    }

    /// Whether `name` is an implementation macro such as `FLT_MAX`, which stays a name for the driver.
    pub(super) fn is_named_constant(&self, name: Symbol) -> bool {
        constants::find(self.text.names.text(name), self.options.standard)
            .is_some_and(|constant| constant.is_macro)
            && !self.output.displaced.contains(&name)
    }

    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.definitions.get(name) != 0
            || self.is_named_constant(name)
            || self.text.names.text(name) == "__has_include"
            || self.text.names.text(name) == "__has_builtin" && self.has_vendor_builtins()
    }

    /// Only then does a program gain by asking, over its own stand-in for `__has_builtin`.
    fn has_vendor_builtins(&self) -> bool {
        let mut macros = self.options.device.iter().flat_map(|device| &device.macros);
        macros.any(|name| name.starts_with(vendors::GCN_PREFIX))
    }

    pub(super) fn macro_name(&mut self, directive: Token, line: &[Token]) -> Option<Token> {
        match line.first() {
            Some(&name) if name.is_word() && name.symbol != sym::DEFINED => return Some(name),
            Some(&other) => self.error(
                other,
                format!("`{}` cannot be the name of a macro", self.name(other)),
            ),
            None => self.error(
                directive,
                format!("expected a macro name after `#{}`", self.name(directive)),
            ),
        };
        None
    }

    pub(super) fn undefine(&mut self, directive: Token, line: &[Token]) {
        let Some(name) = self.macro_name(directive, line) else {
            return;
        };
        if self.is_named_constant(name.symbol) {
            self.output.displaced.push(name.symbol);
        }
        if self
            .find_macro(name.symbol)
            .is_some_and(|old| old.origin != Origin::Override)
        {
            self.definitions.set(name.symbol, 0);
        }
    }

    pub(super) fn define(&mut self, directive: Token, line: &[Token]) {
        let Some(name) = self.macro_name(directive, line) else {
            return;
        };
        let Some(definition) = self.definition(name, &line[1..]) else {
            return;
        };
        if let Some(old) = self.find_macro(name.symbol) {
            let spelling = |definition: &Definition| {
                (
                    definition.parameters.clone(),
                    definition
                        .body
                        .iter()
                        .map(|token| token.symbol)
                        .collect::<Vec<_>>(),
                )
            };
            match old.origin {
                Origin::Override => return,
                Origin::User
                    if old.definition.as_deref().map(spelling) != Some(spelling(&definition)) =>
                {
                    let earlier = self.text.locate(old.name);
                    self.warn(
                        Lint::MacroRedefined,
                        name,
                        format!("macro `{}` is redefined", self.name(name)),
                    )
                    .note(
                        "the earlier definition, which no longer applies",
                        Some(earlier),
                    );
                }
                _ => {}
            }
        }
        self.install(
            name.symbol,
            Macro {
                name,
                definition: Some(Rc::new(definition)),
                origin: Origin::User,
                expanding: false,
            },
        );
    }

    // definition: ['(' parameters ')'] token*
    fn definition(&mut self, name: Token, mut rest: &[Token]) -> Option<Definition> {
        let (mut parameters, mut variadic) = (None, false);
        if rest
            .first()
            .is_some_and(|open| open.symbol == sym::L_PAREN && open.flags & SPACED == 0)
        {
            let Some(close) = rest.iter().position(|token| token.symbol == sym::R_PAREN) else {
                self.error(rest[0], "expected `)` to close the macro's parameter list");
                return None;
            };
            variadic = rest[close - 1].symbol == sym::ELLIPSIS;
            parameters = Some(self.macro_parameters(&rest[1..=close])?);
            rest = &rest[close + 1..];
        }
        if variadic && self.options.standard != Standard::Cl30 {
            self.warn(Lint::VariadicMacro, name, "variadic macros are not part of OpenCL C before 3.0")
                .help("`cl_kernel!` expands it before a driver sees it, but other hosts of this file may fail");
        }
        let names = parameters.as_deref().unwrap_or_default();
        let parameter_of: Vec<_> = rest
            .iter()
            .map(|token| names.iter().position(|&name| name == token.symbol))
            .collect();
        let mut pastes = false;
        for (index, &token) in rest.iter().enumerate() {
            pastes |= token.symbol == sym::HASH_HASH;
            if token.symbol == sym::HASH_HASH && (index == 0 || index + 1 == rest.len()) {
                self.error(token, "`##` needs a token on each side");
                return None;
            }
            if token.symbol == sym::HASH
                && parameters.is_some()
                && parameter_of.get(index + 1).is_none_or(Option::is_none)
            {
                self.error(
                    token,
                    "`#` in a macro must be followed by one of its parameters",
                )
                .help("to put a pragma in a macro, write `_Pragma(\"...\")`");
                return None;
            }
        }
        Some(Definition {
            parameters,
            variadic,
            body: rest.to_vec(),
            parameter_of,
            pastes,
        })
    }

    // parameters: [name (',' name)*] [[','] '...'] ')'
    fn macro_parameters(&mut self, mut list: &[Token]) -> Option<Vec<Symbol>> {
        let mut names = Vec::new();
        while list.len() > 1 || !names.is_empty() {
            let name = list[0];
            match (name.symbol, list.get(1).map(|token| token.symbol)) {
                (sym::ELLIPSIS, Some(sym::R_PAREN)) => {
                    return Some([names, vec![sym::VA_ARGS]].concat());
                }
                _ if !name.is_word() => self.error(
                    name,
                    format!("expected a parameter name, found `{}`", self.name(name)),
                ),
                _ if names.contains(&name.symbol) => self.error(
                    name,
                    format!("macro parameter `{}` is named twice", self.name(name)),
                ),
                _ if names.len() >= crate::base::limits::NESTING as usize => self.error(
                    name,
                    format!("more macro parameters than the limit of {}", names.len()),
                ),
                (_, Some(sym::COMMA)) => {
                    names.push(name.symbol);
                    list = &list[2..];
                    continue;
                }
                (_, Some(sym::R_PAREN)) => return Some([names, vec![name.symbol]].concat()),
                (_, Some(sym::ELLIPSIS)) if list.len() == 3 => {
                    return Some([names, vec![name.symbol]].concat());
                }
                _ => self.error(list[1], "expected `,` or `)` in the macro's parameter list"),
            };
            return None;
        }
        Some(names)
    }
}
