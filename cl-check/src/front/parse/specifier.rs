//! The keywords and the type name that start a declaration.

use super::{Parsed, Parser, Stop};
use crate::base::options::Standard;
use crate::base::text::symbol::{Symbol, is_keyword, sym};
use crate::base::text::token::{Token, TokenId};
use crate::base::types::{Access, CONST, ImageKind, Kind, RESTRICT, Scalar, Space, Type, VOLATILE};
use crate::front::sema::scope::Meaning;
use crate::front::sema::{Attributes, Restricted, Use};

pub struct Specifiers {
    pub ty: Type,
    /// `typedef`, `static`, `extern` or none.
    pub storage: Symbol,
    pub kernel: Option<TokenId>,
    pub inline: Option<TokenId>,
    pub attributes: Attributes,
    /// Where the type is an enum, the first token of its definition.
    pub enumeration: Option<TokenId>,
    /// Whether a struct, union or enum is written out here.
    pub has_tag: bool,
}

/// The words that make up the type, before they are combined.
#[derive(Default)]
struct TypeWords {
    base: Option<Type>,
    sign: Symbol,
    short: bool,
    longs: u8,
    access: Option<(Access, TokenId)>,
    /// The base is an image's keyword, which has no access qualifier yet.
    is_bare_image: bool,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.sign == sym::NONE && !self.short && self.longs == 0
    }
}

impl Parser<'_> {
    pub(super) fn is_type_start(&mut self, token: Token) -> bool {
        let symbol = crate::base::text::symbol::canonical(token.symbol);
        matches!(symbol, sym::VOID..=sym::IMAGE3D_T) && !self.is_plain_name(symbol)
            || token.is_word()
                && !is_keyword(symbol)
                && matches!(self.sema.lookup(symbol), Meaning::Typedef(_))
    }

    /// `pipe` is an ordinary name before OpenCL C 2.0.
    pub(super) fn is_plain_name(&self, symbol: Symbol) -> bool {
        symbol == sym::PIPE_KEYWORD && self.sema.options.standard == Standard::Cl12
    }

    /// Whether the current name is unknown, and stands where only a type can.
    pub(super) fn at_unknown_type(&mut self) -> bool {
        if !self.at_name()
            || !matches!(
                self.sema.lookup(self.symbol),
                Meaning::Unknown | Meaning::Reported
            )
        {
            return false;
        }
        let after_stars = (1..)
            .find(|&ahead| self.peek(ahead) != sym::STAR)
            .unwrap_or(1);
        let declares_pointer = matches!(self.peek(after_stars), sym::CONST | sym::RESTRICT)
            || matches!(self.peek(after_stars + 1), sym::EQ | sym::SEMI | sym::COMMA);
        self.peek_token(after_stars).is_word()
            && (after_stars == 1 || declares_pointer)
            && !self.at_asm()
    }

    // qualifier: 'const' | 'volatile' | 'restrict' | address-space
    pub(super) fn qualifier(&mut self, ty: &mut Type) -> bool {
        match self.symbol {
            sym::CONST => ty.flags |= CONST,
            sym::VOLATILE => ty.flags |= VOLATILE,
            sym::RESTRICT => ty.flags |= RESTRICT,
            sym::GLOBAL..=sym::GENERIC => {
                let space = [
                    Space::Global,
                    Space::Local,
                    Space::Constant,
                    Space::Private,
                    Space::Generic,
                ][(self.symbol - sym::GLOBAL) as usize];
                if self.keyword_is_used_as_name() {
                    return false;
                } else if space == Space::Generic && !self.sema.options.has_generic_space() {
                    self.sema.error(
                        self.at,
                        "the `generic` address space needs OpenCL C 2.0, or 3.0 on a device that has it",
                    );
                } else {
                    self.set_space(ty, space, self.at);
                }
            }
            _ => return false,
        }
        self.advance();
        true
    }

    fn set_space(&mut self, ty: &mut Type, space: Space, token: TokenId) {
        if !matches!(ty.space, Space::Unspecified) && ty.space != space {
            self.sema.error(
                token,
                format!(
                    "a type cannot be both `{}` and `{}`",
                    ty.space.name(),
                    space.name()
                ),
            );
        }
        ty.space = space;
    }

    /// Whether the current keyword stands where a declarator's name should, as in `int local = 0`.
    fn keyword_is_used_as_name(&self) -> bool {
        matches!(
            self.peek(1),
            sym::EQ | sym::SEMI | sym::COMMA | sym::L_BRACKET
        ) || self.peek(1) == sym::R_PAREN && !self.sema.spelling(self.at).starts_with("__")
    }

    // specifiers: (storage | qualifier | type-word | 'kernel' | 'inline' | attributes)+
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut found = Specifiers {
            ty: Type::VOID,
            storage: sym::NONE,
            kernel: None,
            inline: None,
            attributes: Attributes::default(),
            enumeration: None,
            has_tag: false,
        };
        let (start, mut words) = (self.at, TypeWords::default());
        loop {
            let (token, symbol) = (self.at, self.symbol);
            match symbol {
                _ if !self.token().is_word() => break,
                sym::VOID..=sym::IMAGE3D_T
                    if !words.is_empty()
                        && self.keyword_is_used_as_name()
                        && !matches!(self.symbol, sym::CHAR..=sym::LONG | sym::CONST) =>
                {
                    break;
                }
                // What follows `struct s {...}` on a new line belongs to the next declaration: a `;` is missing.
                sym::VOID..=sym::ENUM | sym::KERNEL | sym::TYPEDEF
                    if found.has_tag
                        && (self.starts_line()
                            && symbol < sym::KERNEL
                            && symbol != sym::TYPEDEF
                            || self.tokens[token as usize - 1].symbol == sym::R_BRACE) =>
                {
                    break;
                }
                sym::CONST..=sym::GENERIC if self.qualifier(&mut found.ty) => {}
                sym::READ_ONLY..=sym::READ_WRITE => {
                    let accesses = [Access::Read, Access::Write, Access::ReadWrite];
                    let access = accesses[(symbol - sym::READ_ONLY) as usize];
                    if let Some((earlier, _)) = words.access.replace((access, self.advance())) {
                        self.check_one_access(earlier, access, token);
                    }
                }
                sym::TYPEDEF | sym::EXTERN | sym::STATIC | sym::AUTO | sym::REGISTER => {
                    self.storage_class(&mut found)
                }
                sym::KERNEL => found.kernel = Some(self.advance()),
                sym::INLINE => found.inline = Some(self.advance()),
                sym::NORETURN => {
                    let entry = (Restricted::Functions, self.advance());
                    found.attributes.restricted.push(entry);
                }
                sym::EXTENSION => _ = self.advance(),
                sym::ATTRIBUTE => self.attributes(&mut found.attributes)?,
                sym::ALIGNAS => self.alignment_specifier(&mut found.attributes)?,
                sym::PIPE_KEYWORD if !self.is_plain_name(self.symbol) => {
                    self.sema.error(token, "pipes are not supported");
                    return Err(Stop);
                }
                _ if !self.type_word(&mut words, &mut found)? => break,
                _ => {}
            }
        }
        let base = self.combine(&words, start)?;
        let written = std::mem::replace(&mut found.ty, base);
        found.ty.flags |= written.flags;
        if !matches!(written.space, Space::Unspecified) {
            self.set_space(&mut found.ty, written.space, start);
        }
        if written.flags & RESTRICT != 0
            && !base.is_error()
            && !self.sema.tree.types.is_pointer(base)
        {
            self.sema
                .error(start, "`restrict` applies to pointers")
                .help("put it after the `*`");
        }
        Ok(found)
    }

    fn storage_class(&mut self, found: &mut Specifiers) {
        let (symbol, token) = (self.symbol, self.advance());
        if matches!(symbol, sym::AUTO | sym::REGISTER) {
            self.sema
                .error(
                    token,
                    format!("OpenCL C has no `{}` storage class", self.sema.name(symbol)),
                )
                .help("remove it, and name the type");
        } else if found.storage != sym::NONE && found.storage != symbol {
            self.sema.error(
                token,
                format!(
                    "`{}` cannot be combined with `{}`",
                    self.sema.name(symbol),
                    self.sema.name(found.storage)
                ),
            );
        } else {
            found.storage = symbol;
        }
    }

    // alignment-specifier: '_Alignas' '(' (type-name | constant) ')'
    fn alignment_specifier(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        let (token, open) = (self.advance(), self.expect(sym::L_PAREN)?);
        let alignment = if self.is_type_start(self.token()) {
            let ty = self.type_name()?;
            self.sema.tree.types.align(ty)
        } else {
            self.constant("an alignment")?.unwrap_or(0) as u64
        };
        attributes.restricted.push((Restricted::Objects, token));
        if alignment != 0 {
            self.align(attributes, alignment, token);
        }
        self.close(sym::R_PAREN, open).map(drop)
    }

    /// Reads one word of the type, if the current token is one.
    fn type_word(&mut self, words: &mut TypeWords, found: &mut Specifiers) -> Parsed<bool> {
        let (token, symbol) = (self.at, self.symbol);
        let base = match symbol {
            sym::SIGNED | sym::UNSIGNED | sym::SHORT | sym::LONG => {
                if symbol == sym::LONG {
                    if words.longs > 0 {
                        self.sema.tree.long_longs.push(token);
                    }
                    words.longs = words.longs.saturating_add(1);
                } else if symbol == sym::SHORT {
                    words.short = true;
                } else if words.sign != sym::NONE && words.sign != symbol {
                    self.sema
                        .error(token, "a type cannot be both `signed` and `unsigned`");
                } else {
                    words.sign = symbol;
                }
                self.advance();
                return Ok(true);
            }
            sym::STRUCT | sym::UNION => {
                found.has_tag = true;
                self.nested(Self::record)?
            }
            sym::ENUM => {
                found.has_tag = true;
                self.nested(|this| this.enumeration(&mut found.enumeration))?
            }
            sym::TYPEOF => self.nested(Self::type_of)?,
            _ => {
                let Some(ty) = self.named_type(words, found) else {
                    return Ok(false);
                };
                words.is_bare_image = matches!(symbol, sym::IMAGE1D_T..=sym::IMAGE3D_T);
                self.advance();
                ty
            }
        };
        match words.base.replace(base) {
            Some(earlier) if !earlier.is_error() && !base.is_error() => {
                self.sema.error(
                    token,
                    format!(
                        "two types in one declaration: `{}` and `{}`",
                        self.sema.spell(earlier),
                        self.sema.spell(base)
                    ),
                );
                words.base = Some(Type::ERROR);
            }
            _ => {}
        }
        Ok(true)
    }

    fn named_type(&mut self, words: &TypeWords, found: &mut Specifiers) -> Option<Type> {
        Some(match self.symbol {
            sym::VOID => Type::VOID,
            sym::BOOL => Type::scalar(Scalar::Bool),
            sym::CHAR => Type::scalar(Scalar::Char),
            sym::INT => Type::INT,
            sym::HALF => Type::scalar(Scalar::Half),
            sym::FLOAT => Type::scalar(Scalar::Float),
            sym::DOUBLE => Type::scalar(Scalar::Double),
            sym::IMAGE1D_T..=sym::IMAGE3D_T => self.sema.tree.types.intern(Kind::Image(
                ImageKind::ALL[(self.symbol - sym::IMAGE1D_T) as usize],
                Access::Read,
            )),
            _ if !self.at_name()
                || !words.is_empty() && !words.base.is_some_and(Type::is_error) =>
            {
                return None;
            }
            name => match self.sema.lookup(name) {
                Meaning::Typedef(_)
                    if !words.is_empty()
                        && !self.peek_token(1).is_word()
                        && self.peek(1) != sym::STAR =>
                {
                    return None;
                }
                Meaning::Typedef(ty) => {
                    found.enumeration = self
                        .sema
                        .scopes
                        .ordinary
                        .get(name)
                        .and_then(|binding| binding.enumeration);
                    ty
                }
                meaning @ (Meaning::Unknown | Meaning::Reported)
                    if words.is_empty()
                        && (self.peek_token(1).is_word() || self.peek(1) == sym::STAR) =>
                {
                    if let Meaning::Unknown = meaning {
                        self.sema.unknown_name(self.at, Use::Type);
                    }
                    // It may have stood for a qualifier, as `__shared__` does.
                    found.kernel = found.kernel.or((self.sema.name(name).contains("kernel")
                        || self.sema.name(name) == "__global__")
                        .then_some(self.at));
                    Type::ERROR
                }
                _ => return None,
            },
        })
    }

    // type-of: '__typeof__' '(' (type-name | expression) ')'
    fn type_of(&mut self) -> Parsed<Type> {
        self.advance();
        let open = self.expect(sym::L_PAREN)?;
        let ty = if self.is_type_start(self.token()) {
            self.type_name()?
        } else {
            let operand = self.unevaluated(Self::expression)?;
            self.sema.tree.ty(operand)
        };
        self.close(sym::R_PAREN, open)?;
        Ok(ty)
    }

    fn combine(&mut self, words: &TypeWords, start: TokenId) -> Parsed<Type> {
        let modified = words.sign != sym::NONE || words.short || words.longs > 0;
        let base = match words.base {
            Some(base) if !modified || base.is_error() => base,
            None if !modified && self.at == start && !self.at_name() => {
                return self.expected("a type");
            }
            None if !modified => {
                let (name, follows_macro) = (
                    self.found(),
                    self.sema.scopes.nesting == 0
                        && self.at == start
                        && self.peek(1) != sym::L_PAREN,
                );
                let diagnostic = self.sema.error(
                    self.at,
                    format!("expected a type before {name}: OpenCL C has no implicit `int`"),
                );
                if follows_macro {
                    diagnostic
                        .help("if this line continues a macro, end the line before it with `\\`");
                }
                Type::ERROR
            }
            base => {
                let scalar = match (
                    base.map_or(Some(Scalar::Int), Type::as_scalar),
                    words.short,
                    words.longs,
                ) {
                    (Some(Scalar::Int), true, 0) => Scalar::Short,
                    (Some(Scalar::Int), false, 1 | 2) => Scalar::Long,
                    (Some(scalar @ (Scalar::Int | Scalar::Char)), false, 0) => scalar,
                    (Some(Scalar::Double), false, 1) if words.sign == sym::NONE => Scalar::Double,
                    _ => {
                        self.sema.error(start, "these words do not make a type").help("`signed`, `unsigned`, `short` and `long` go with `int`; the unsigned vectors are `uint4` and the like");
                        return Ok(Type::ERROR);
                    }
                };
                Type::scalar(if words.sign == sym::UNSIGNED {
                    scalar.unsigned()
                } else {
                    scalar
                })
            }
        };
        let Some((access, token)) = words.access else {
            return Ok(base);
        };
        if let (Kind::Image(_, earlier), false) =
            (self.sema.tree.types.kind(base), words.is_bare_image)
        {
            self.check_one_access(earlier, access, token);
        }
        Ok(self.with_access(base, access, token))
    }

    fn check_one_access(&mut self, earlier: Access, access: Access, token: TokenId) {
        if earlier != access {
            let message = format!(
                "an image has one access qualifier, and this one is `{}` already",
                earlier.name()
            );
            self.sema.error(token, message).help(
                "a typedef of an image fixes its access, which is `read_only` if it names none",
            );
        }
    }

    fn with_access(&mut self, ty: Type, access: Access, token: TokenId) -> Type {
        match self.sema.tree.types.kind(ty) {
            Kind::Image(..)
                if access == Access::ReadWrite
                    && !self
                        .sema
                        .options
                        .has_feature("__opencl_c_read_write_images") =>
            {
                self.sema
                    .error(
                        token,
                        "`read_write` images need OpenCL C 2.0, or 3.0 on a device that has them",
                    )
                    .help("pass two images, one `read_only` and one `write_only`");
                Type::ERROR
            }
            Kind::Image(kind, _) => self.sema.tree.types.intern(Kind::Image(kind, access)),
            Kind::Error => ty,
            _ => {
                self.sema
                    .error(token, format!("`{}` applies only to images", access.name()))
                    .help("a buffer that is only read is `global const`");
                ty
            }
        }
    }
}
