//! Declarators: the name, with the pointers, arrays and parameters around it.

use super::specifier::Specifiers;
use super::{Parsed, Parser, Stop};
use crate::base::limits;
use crate::base::text::symbol::{is_keyword, sym};
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Signature, Space, Type};
use crate::front::sema::Attributes;
use crate::front::sema::Declared;
use crate::front::sema::Unknown;
use crate::front::sema::scope::Meaning;
use crate::front::tree::VarId;

#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Required,
    Optional,
    Absent,
}

enum Layer {
    /// The qualifiers of the pointer itself, carried by a stand-in type.
    Pointer(Type),
    Array(Option<u64>),
    /// An array whose length depends on a Rust constant.
    UnknownArray(Unknown),
    /// An array whose length has an error.
    Invalid,
    Function {
        parameters: Vec<VarId>,
        variadic: bool,
        close: TokenId,
    },
}

impl Parser<'_> {
    // type-name: specifiers abstract-declarator
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let start = self.at;
        let specifiers = self.specifiers()?;
        if specifiers.storage != sym::NONE || specifiers.kernel.is_some() {
            self.sema
                .error(start, "expected a type, found a declaration");
        }
        Ok(self.declarator(&specifiers, Naming::Absent)?.ty)
    }

    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Parsed<Declared> {
        let mut declared = Declared {
            name: sym::NONE,
            token: self.at,
            ty: specifiers.ty,
            storage: specifiers.storage,
            is_kernel: specifiers.kernel.is_some(),
            is_inline: specifiers.inline.is_some(),
            attributes: specifiers.attributes.clone(),
            parameters: Vec::new(),
            parens: (0, 0),
        };
        let mut layers = Vec::new();
        self.layers(naming, &mut declared, &mut layers)?;
        if let Some(vector) = declared.attributes.vector {
            // After the name it would apply to the pointer or the array.
            if !layers.is_empty() && vector.token > declared.token {
                self.sema
                    .error(vector.token, "a vector's elements must be numbers");
            }
            declared.ty = self.vector_type(declared.ty, vector, declared.storage == sym::TYPEDEF);
        }
        if layers.is_empty() {
            return Ok(declared);
        } else if layers.len() as u32 + self.sema.tree.types.depth(declared.ty) > limits::TYPE_DEPTH
        {
            return self.too_deep("types", limits::TYPE_DEPTH);
        }
        while let Some((layer, token)) = layers.pop() {
            declared.ty = self.apply(layer, token, &mut declared);
        }
        Ok(declared)
    }

    // declarator: ('*' qualifier*)* (name | '(' declarator ')') ('[' length ']' | '(' parameters ')')* attributes
    // The layers are pushed from the name outwards.
    fn layers(
        &mut self,
        naming: Naming,
        declared: &mut Declared,
        layers: &mut Vec<(Layer, TokenId)>,
    ) -> Parsed<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut declared.attributes)?;
        while self.symbol == sym::STAR {
            let (token, mut qualifiers) = (self.advance(), Type::VOID);
            while self.qualifier(&mut qualifiers) || self.symbol == sym::ATTRIBUTE {
                self.attributes(&mut declared.attributes)?;
            }
            pointers.push((Layer::Pointer(qualifiers), token));
        }
        if self.at_name() && naming != Naming::Absent {
            (declared.name, declared.token) = (self.symbol, self.advance());
        } else if self.symbol == sym::L_PAREN
            && (naming == Naming::Required
                || self.peek(1) != sym::R_PAREN && !self.is_type_start(self.peek_token(1)))
        {
            let open = self.advance();
            self.nested(|this| this.layers(naming, declared, layers))?;
            self.close(sym::R_PAREN, open)?;
        } else if naming != Naming::Absent
            && is_keyword(self.symbol)
            && matches!(
                self.peek(1),
                sym::EQ | sym::SEMI | sym::COMMA | sym::L_BRACKET | sym::R_PAREN
            )
        {
            self.sema
                .error(
                    self.at,
                    format!(
                        "`{}` is a keyword of OpenCL C, so it cannot be a name",
                        self.sema.spelling(self.at)
                    ),
                )
                .help("choose another name");
            // Each later use would be a syntax error of its own.
            self.sema.report.stopped = true;
            return Err(Stop);
        } else if naming == Naming::Required {
            return self.missing_name();
        } else {
            declared.token = self.at.saturating_sub(1);
        }
        while matches!(self.symbol, sym::L_BRACKET | sym::L_PAREN) {
            let token = self.at;
            let layer = self.nested(if self.symbol == sym::L_BRACKET {
                Self::array_layer
            } else {
                Self::function_layer
            })?;
            layers.push((layer, token));
        }
        while let Some(pointer) = pointers.pop() {
            layers.push(pointer);
        }
        self.attributes(&mut declared.attributes)
    }

    fn missing_name(&mut self) -> Parsed<()> {
        let token = self.token();
        if self.symbol == sym::CARET {
            self.sema.error(self.at, "blocks are not supported");
            return Err(Stop);
        } else if token.expansion == 0 || self.symbol == sym::SEMI {
            return self.expected("a name");
        }
        let name = self
            .sema
            .text
            .sources
            .text(self.sema.text.span(token, token))
            .to_owned();
        self.sema
            .error(self.at, format!("expected a name, found {}", self.found()))
            .help(format!("`{name}` is a macro here; rename one of the two"));
        Err(Stop)
    }

    fn array_layer(&mut self) -> Parsed<Layer> {
        let (open, mut ignored) = (self.advance(), Type::VOID);
        while self.eat(sym::STATIC) || self.qualifier(&mut ignored) {}
        if self.at > open + 1 && self.open_parameter_lists == 0 {
            let word = self.sema.spelling(open + 1);
            self.sema.error(
                open + 1,
                format!("`{word}` can stand between `[` and `]` only in a parameter"),
            );
        }
        if self.tokens[self.at as usize - 1].symbol != sym::STATIC && self.eat(sym::R_BRACKET) {
            return Ok(Layer::Array(None));
        }
        let length = self.assignment()?;
        self.close(sym::R_BRACKET, open)?;
        if let Some(unknown) = self.sema.unknown(length).filter(|one| !one.has_float) {
            return Ok(Layer::UnknownArray(unknown));
        }
        let tree = &self.sema.tree;
        if tree.ty(length).is_integer()
            && (tree.integer(length).is_none() || !tree.is_strict_integer(length))
        {
            self.sema
                .error_in(length, "OpenCL C has no variable length arrays: the length must be an integer constant")
                .help("give the length with `#define`, or take a `local` or `global` pointer that the host sizes");
            return Ok(Layer::Invalid);
        }
        Ok(
            match self.sema.integer_constant(length, "an array's length") {
                Some(count @ 0..) => Layer::Array(Some(count as u64)),
                Some(count) => {
                    self.sema.error_in(
                        length,
                        format!("an array's length cannot be negative, and this is {count}"),
                    );
                    Layer::Invalid
                }
                None => Layer::Invalid,
            },
        )
    }

    // parameters: 'void' | [parameter (',' parameter)*] [',' '...']
    fn function_layer(&mut self) -> Parsed<Layer> {
        let open = self.advance();
        let names_void = |meaning| matches!(meaning, Meaning::Typedef(ty) if ty.is_void());
        if self.peek(1) == sym::R_PAREN
            && (self.symbol == sym::VOID
                || self.at_name() && names_void(self.sema.lookup(self.symbol)))
        {
            self.advance();
        }
        let (mut parameters, mut variadic) = (Vec::new(), false);
        self.sema.scopes.enter();
        self.open_parameter_lists += 1;
        let mut read_all = || {
            while self.symbol != sym::R_PAREN || !parameters.is_empty() {
                variadic = self.eat(sym::ELLIPSIS);
                if variadic {
                    break;
                }
                let start = self.at;
                let specifiers = self.specifiers()?;
                if specifiers.storage != sym::NONE
                    || specifiers.kernel.or(specifiers.inline).is_some()
                {
                    self.sema.error(
                        start,
                        "a parameter cannot be `static`, `extern`, `typedef`, `inline` or `kernel`",
                    );
                }
                let declared = self.declarator(&specifiers, Naming::Optional)?;
                self.note_enumeration_use(&specifiers, declared.token);
                parameters.push(self.sema.parameter(&declared));
                if !self.eat(sym::COMMA) {
                    break;
                }
            }
            self.close(sym::R_PAREN, open)
        };
        let close = read_all();
        self.open_parameter_lists -= 1;
        self.sema.scopes.leave();
        Ok(Layer::Function {
            parameters,
            variadic,
            close: close?,
        })
    }

    /// A parameter or field of an enum type brings in all of that enum's constants.
    pub(super) fn note_enumeration_use(&mut self, specifiers: &Specifiers, token: TokenId) {
        let Some(members) = specifiers
            .enumeration
            .and_then(|enumeration| self.enumerations.get(&enumeration))
        else {
            return;
        };
        let uses = &mut self.sema.tree.enumerator_uses;
        let is_known = |index: &u32| !self.sema.unknowns.enumerators.contains_key(index);
        uses.extend(members.clone().filter(is_known).map(|index| (token, index)));
        if uses.len() > limits::TOKENS {
            self.sema.fatal(
                token,
                format!(
                    "enum constants are brought in more often than the limit of {}",
                    limits::TOKENS
                ),
            );
        }
    }

    /// The type that `layer` makes of the declared type so far.
    fn apply(&mut self, layer: Layer, token: TokenId, declared: &mut Declared) -> Type {
        let (inner, types) = (declared.ty, &self.sema.tree.types);
        let message = match (layer, types.kind(inner)) {
            (Layer::Invalid, _) => return Type::ERROR,
            (Layer::Pointer(_), Kind::Function(_)) => {
                "OpenCL C has no function pointers".to_owned()
            }
            (
                Layer::Pointer(_) | Layer::Array(_) | Layer::UnknownArray(_),
                Kind::Image(..) | Kind::Sampler,
            ) => {
                format!(
                    "there are no pointers to `{0}` and no arrays of it",
                    self.sema.spell(inner.value())
                )
            }
            (Layer::Pointer(qualifiers), _) => {
                let target = if matches!(inner.space, Space::Unspecified) {
                    inner.in_space(self.sema.default_space())
                } else {
                    inner
                };
                return self
                    .sema
                    .tree
                    .types
                    .pointer_to(target)
                    .with(qualifiers.flags)
                    .in_space(qualifiers.space);
            }
            (Layer::UnknownArray(unknown), _) if types.size(inner).is_some() => {
                return self.sema.unknown_array(inner, unknown);
            }
            // It is the same error for any length.
            (Layer::UnknownArray(_), _) => return self.apply(Layer::Array(None), token, declared),
            (Layer::Array(length), _) => match types.size(inner) {
                Some(size) if size.saturating_mul(length.unwrap_or(0)) <= limits::OBJECT_BYTES => {
                    return self.sema.tree.types.array_of(inner, length);
                }
                Some(_) => "this array is too large".to_owned(),
                None => format!(
                    "an array cannot hold the incomplete type `{}`",
                    self.sema.spell(inner.value())
                ),
            },
            (Layer::Function { .. }, Kind::Function(_) | Kind::Array(..)) => {
                "a function cannot return an array or a function".to_owned()
            }
            (
                Layer::Function {
                    parameters,
                    variadic,
                    close,
                },
                _,
            ) => {
                let types = parameters
                    .iter()
                    .map(|&parameter| self.sema.tree.variable(parameter).ty.value())
                    .collect();
                (declared.parameters, declared.parens) = (parameters, (token, close));
                return self.sema.tree.types.function(Signature {
                    result: inner,
                    parameters: types,
                    variadic,
                });
            }
        };
        self.sema.error(token, message);
        Type::ERROR
    }

    pub(super) fn trailing_attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes).map(|()| attributes)
    }
}
