//! What each name means here. Predefined names are bound when they are first looked up.

use super::Sema;
use crate::base::text::symbol::{Symbol, SymbolTable};
use crate::base::text::token::TokenId;
use crate::base::types::{CONST, RecordId, Type, VOLATILE};
use crate::front::builtins::{self, Builtin, constants};
use crate::front::tree::{FunctionId, VarId};

#[derive(Clone, Copy)]
pub enum Meaning {
    Unknown,
    /// Reported as unknown already.
    Reported,
    Variable(VarId),
    /// The first of its overloads.
    Function(FunctionId),
    Typedef(Type),
    Enumerator(u32),
    Builtin(u32),
    Named(constants::Named),
    /// Tags only.
    Record(RecordId),
    Enum(Type),
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub meaning: Meaning,
    pub token: TokenId,
    /// 0 for a predefined name, 1 at program scope.
    pub depth: u32,
    /// For a typedef or tag of an enum, the first token of its definition.
    pub enumeration: Option<TokenId>,
}

#[derive(Default)]
pub struct Namespace {
    /// Each name's entry in `bindings`, from 1.
    current: SymbolTable,
    /// With each binding, its name and the entry that it hides.
    bindings: Vec<(Binding, Symbol, u32)>,
}

impl Namespace {
    #[inline(always)]
    pub fn get(&self, name: Symbol) -> Option<&Binding> {
        match self.current.get(name) {
            0 => None,
            entry => Some(&self.bindings.as_slice()[entry as usize - 1].0),
        }
    }

    pub fn bind(&mut self, name: Symbol, binding: Binding) {
        self.bindings.push((binding, name, self.current.get(name)));
        self.current.set(name, self.bindings.len() as u32);
    }

    fn leave(&mut self, depth: u32) {
        while let Some(&(binding, name, hidden)) = self.bindings.last() {
            if binding.depth < depth {
                break;
            }
            self.current.set(name, hidden);
            self.bindings.pop();
        }
    }

    /// The names in scope, innermost first.
    pub fn visible(&self) -> impl Iterator<Item = (Symbol, Meaning)> {
        self.bindings
            .iter()
            .rev()
            .map(|(binding, name, _)| (*name, binding.meaning))
    }
}

#[derive(Default)]
pub struct Scopes {
    pub ordinary: Namespace,
    pub tags: Namespace,
    predefined: Namespace,
    /// The names that were reported as unknown in this function.
    reported: Namespace,
    /// Implementation macros that the source has undefined.
    pub displaced: Vec<Symbol>,
    /// Braces open in the current function.
    pub braces: u32,
    /// Blocks open: 0 at program scope, 1 in a function's outermost block.
    pub nesting: u32,
}

impl Scopes {
    pub fn enter(&mut self) {
        self.nesting += 1;
    }

    pub fn leave(&mut self) {
        self.ordinary.leave(self.nesting + 1);
        self.tags.leave(self.nesting + 1);
        self.nesting -= 1;
    }

    pub fn binding(&self, meaning: Meaning, token: TokenId) -> Binding {
        Binding {
            meaning,
            token,
            depth: self.nesting + 1,
            enumeration: None,
        }
    }

    pub fn is_innermost(&self, binding: &Binding) -> bool {
        binding.depth == self.nesting + 1
    }

    /// Keeps further uses of an unknown name from being reported.
    pub fn mark_reported(&mut self, name: Symbol) {
        self.reported.bind(
            name,
            Binding {
                meaning: Meaning::Reported,
                token: 0,
                depth: 1,
                enumeration: None,
            },
        );
    }

    /// A name that is unknown in one function is another mistake in the next.
    pub fn forget_reported(&mut self) {
        self.reported.leave(1);
    }
}

impl Sema<'_> {
    pub fn lookup(&mut self, name: Symbol) -> Meaning {
        if let Some(binding) = self.scopes.ordinary.get(name) {
            return binding.meaning;
        }
        match self.predefined(name) {
            Meaning::Unknown if self.scopes.reported.get(name).is_some() => Meaning::Reported,
            meaning => meaning,
        }
    }

    /// What `name` means when the program does not declare it.
    pub fn predefined(&mut self, name: Symbol) -> Meaning {
        if let Some(binding) = self.scopes.predefined.get(name) {
            return binding.meaning;
        }
        let (text, standard) = (self.name(name), self.options.standard);
        let meaning = if let Some(ty) = constants::find_type(text, standard, &mut self.tree.types) {
            Meaning::Typedef(ty)
        } else if let Some(named) = constants::find(text, standard) {
            Meaning::Named(named)
        } else if let Some((behaviour, overloads)) =
            builtins::find(text, self.options, &mut self.tree.types)
        {
            self.tree.builtins.push(Builtin {
                name: text.to_owned(),
                behaviour,
                overloads: overloads.into(),
            });
            Meaning::Builtin(self.tree.builtins.len() as u32 - 1)
        } else {
            Meaning::Unknown
        };
        self.scopes.predefined.bind(
            name,
            Binding {
                meaning,
                token: 0,
                depth: 0,
                enumeration: None,
            },
        );
        meaning
    }

    /// Declares `name` in the innermost scope, or reports that it is taken.
    pub fn declare(&mut self, name: Symbol, binding: Binding) {
        if let Some(&old) = self
            .scopes
            .ordinary
            .get(name)
            .filter(|old| self.scopes.is_innermost(old))
        {
            match (old.meaning, binding.meaning) {
                (Meaning::Typedef(a), Meaning::Typedef(b))
                    if self.tree.types.compatible(a, b)
                        && (a.flags ^ b.flags) & (CONST | VOLATILE) == 0
                        && a.space == b.space => {}
                _ => self.redefinition(binding.token, old.token),
            }
        } else if self
            .name(name)
            .as_bytes()
            .first()
            .is_some_and(u8::is_ascii_uppercase)
            || self.scopes.nesting == 0
        {
            self.check_not_predefined(name, binding);
        }
        self.scopes.ordinary.bind(name, binding);
    }

    fn check_not_predefined(&mut self, name: Symbol, binding: Binding) {
        let (text, standard) = (self.name(name), self.options.standard);
        if constants::find(text, standard).is_some_and(|named| named.is_macro)
            && !self.scopes.displaced.contains(&name)
        {
            self.error(
                binding.token,
                format!("`{text}` is a macro that OpenCL C predefines, so it cannot be declared"),
            )
            .help("use the predefined value, or choose another name");
        } else if self.scopes.nesting == 0
            && let Some(ty) = constants::find_type(text, standard, &mut self.tree.types)
            && !matches!(binding.meaning, Meaning::Typedef(new) if self.tree.types.compatible(ty, new))
        {
            self.error(
                binding.token,
                format!("`{text}` is a type that OpenCL C predefines, so it cannot be redefined"),
            );
        }
    }

    pub fn redefinition(&mut self, token: TokenId, earlier: TokenId) {
        let earlier = self.locate(earlier);
        self.error(token, format!("redefinition of `{}`", self.spelling(token)))
            .note("first declared here", earlier);
    }
}
