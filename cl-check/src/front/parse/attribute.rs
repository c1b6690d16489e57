//! `__attribute__((...))`.

use super::{Parsed, Parser};
use crate::base::options::Standard;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::base::types::{GNU_VECTOR, Scalar, Type};
use crate::base::words::count;
use crate::front::sema::scope::Meaning;
use crate::front::sema::{Attributes, Restricted, Use, VectorAttribute};
use crate::front::tree::Respelling;

/// What a bare `aligned` gives on clang's OpenCL targets.
const DEFAULT_ALIGNMENT: u64 = 16;

/// Attributes that change no type, so their arguments can wait for a Rust constant's value.
const LAUNCH_HINTS: &[&str] = &[
    "intel_reqd_sub_group_size",
    "opencl_unroll_hint",
    "reqd_work_group_size",
    "work_group_size_hint",
];

/// Attributes that a compiler believes without checking, or that change a layout.
const PROMISES: &[&str] = &[
    "align_value",
    "alloc_align",
    "alloc_size",
    "assume_aligned",
    "const",
    "gcc_struct",
    "leaf",
    "loader_uninitialized",
    "malloc",
    "ms_struct",
    "noescape",
    "nonnull",
    "noreturn",
    "pure",
    "returns_nonnull",
    "transparent_union",
];

fn restriction(name: &str) -> Option<Restricted> {
    Some(match name {
        "reqd_work_group_size"
        | "work_group_size_hint"
        | "vec_type_hint"
        | "intel_reqd_sub_group_size" => Restricted::Kernels,
        "overloadable" => Restricted::Functions,
        "ext_vector_type" => Restricted::Typedefs,
        "opencl_unroll_hint" => Restricted::Loops,
        "fallthrough" => Restricted::CaseEnds,
        _ => return None,
    })
}

/// Whether there are vectors of it.
fn is_element(ty: Type) -> bool {
    ty.is_error() || ty.as_scalar().is_some_and(|scalar| scalar != Scalar::Bool)
}

impl Parser<'_> {
    // attributes: ('__attribute__' '(' '(' [attribute (',' attribute)*] ')' ')')*
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Parsed<()> {
        while self.eat(sym::ATTRIBUTE) {
            let (outer, inner) = (self.expect(sym::L_PAREN)?, self.expect(sym::L_PAREN)?);
            loop {
                if self.token().is_word() {
                    self.nested(|this| this.attribute(found))?;
                }
                if !self.eat(sym::COMMA) {
                    break;
                }
            }
            self.close(sym::R_PAREN, inner)?;
            self.close(sym::R_PAREN, outer)?;
        }
        Ok(())
    }

    // attribute: name ['(' arguments ')']
    fn attribute(&mut self, found: &mut Attributes) -> Parsed<()> {
        let token = self.advance();
        let name = self.sema.spelling(token).trim_matches('_');
        if let Some(restricted) = restriction(name) {
            found.restricted.push((restricted, token));
        }
        match name {
            "aligned" => {
                let alignment = self.optional_number(name, token)?;
                self.align(found, alignment.unwrap_or(DEFAULT_ALIGNMENT), token);
            }
            "opencl_unroll_hint" => {
                found.unroll_hint = Some(self.optional_number(name, token)?.unwrap_or(0) as u32);
            }
            "ext_vector_type" | "vector_size" => {
                found.vector = self.exactly(name, token)?.map(|[size]| VectorAttribute {
                    token,
                    close: self.at - 1,
                    size,
                    is_in_bytes: name == "vector_size",
                });
            }
            "reqd_work_group_size" => found.required_group_size = self.exactly(name, token)?,
            "work_group_size_hint" => _ = self.exactly::<3>(name, token)?,
            "vec_type_hint" => self.type_hint(token)?,
            // By its value, since a copy has none of the source's names.
            "intel_reqd_sub_group_size" => {
                if let Some([size]) = self.exactly(name, token)? {
                    found.for_driver.push(format!("{name}({size})"));
                }
            }
            "always_inline" | "noinline" => {
                self.exactly::<0>(name, token)?;
                found.for_driver.push(name.to_owned());
            }
            "nosvm" if self.sema.options.standard == Standard::Cl12 => {
                self.sema
                    .error(token, "the attribute `nosvm` needs OpenCL C 2.0");
            }
            "mode" | "address_space" | "cleanup" | "alias" => {
                self.sema
                    .error(token, format!("the attribute `{name}` is not supported"));
            }
            _ => {
                self.skip_parenthesized()?;
                found.packed |= name == "packed";
                found.overloadable |= name == "overloadable";
                if PROMISES.contains(&name) {
                    self.sema.tree.unmodelled.get_or_insert(token);
                }
            }
        }
        Ok(())
    }

    // type-hint: '(' type-name ')'
    fn type_hint(&mut self, token: TokenId) -> Parsed<()> {
        let open = self.expect(sym::L_PAREN)?;
        if self.at_name() && matches!(self.sema.lookup(self.symbol), Meaning::Unknown) {
            let name = self.advance();
            self.sema.unknown_name(name, Use::Type);
        } else {
            let ty = self.type_name()?;
            if !is_element(ty) && !ty.is_vector() {
                let ty = self.sema.spell(ty);
                let message = format!("`vec_type_hint` takes a scalar or vector type, not `{ty}`");
                self.sema.error(token, message);
            }
        }
        self.close(sym::R_PAREN, open).map(drop)
    }

    /// The vector that an attribute makes of `element`.
    pub(super) fn vector_type(
        &mut self,
        element: Type,
        attribute: VectorAttribute,
        is_typedef: bool,
    ) -> Type {
        let VectorAttribute { token, size, .. } = attribute;
        let Some(scalar) = element.as_scalar().filter(|_| is_element(element)) else {
            if !element.is_error() {
                let element = self.sema.spell(element.value());
                self.sema
                    .error(token, format!("a vector's elements cannot be `{element}`"));
            }
            return Type::ERROR;
        };
        let unit = if attribute.is_in_bytes {
            scalar.size()
        } else {
            1
        };
        let (lanes @ (2 | 3 | 4 | 8 | 16), 0) = (size / unit, size % unit) else {
            self.sema
                .error(token, "a vector has 2, 3, 4, 8 or 16 components");
            return Type::ERROR;
        };
        let vector = Type::number(scalar, lanes as u8).within(element);
        if !attribute.is_in_bytes {
            return vector;
        }
        // It is checked as an OpenCL vector, so a driver gets one, where the language can say that.
        let tree = &mut self.sema.tree;
        if !is_typedef {
            tree.unmodelled.get_or_insert(token);
        } else if tree
            .respelled
            .last()
            .is_none_or(|last| last.tokens.start != token)
        {
            tree.respelled.push(Respelling {
                tokens: token..attribute.close + 1,
                text: format!("ext_vector_type({lanes})"),
            });
        }
        vector.with(GNU_VECTOR)
    }

    fn optional_number(&mut self, name: &str, token: TokenId) -> Parsed<Option<u64>> {
        let numbers = self.numbers(name)?;
        if numbers.len() > 1 {
            self.sema
                .error(token, format!("`{name}` takes at most 1 argument"));
        }
        Ok(numbers.first().copied())
    }

    /// `None` after an error, and where an argument is not known yet.
    fn exactly<const N: usize>(&mut self, name: &str, token: TokenId) -> Parsed<Option<[u64; N]>> {
        let numbers = self.numbers(name)?.try_into().ok();
        if numbers.is_none() {
            self.sema
                .error(token, format!("`{name}` takes {}", count(N, "argument")));
        }
        Ok(numbers.filter(|numbers: &[u64; N]| !numbers.contains(&0)))
    }

    pub(super) fn align(&mut self, found: &mut Attributes, alignment: u64, token: TokenId) {
        if alignment.is_power_of_two() && alignment <= 1 << 28 {
            found.aligned = found.aligned.max(alignment);
        } else {
            self.sema.error(
                token,
                format!("an alignment must be a power of two up to 2^28, not {alignment}"),
            );
        }
    }

    /// The attribute's arguments, which must be positive integer constants.
    /// One that is not known yet is 0.
    fn numbers(&mut self, name: &str) -> Parsed<Vec<u64>> {
        if self.symbol != sym::L_PAREN {
            return Ok(Vec::new());
        }
        let mut numbers = Vec::new();
        for argument in self.arguments()?.0 {
            if LAUNCH_HINTS.contains(&name) && self.sema.unknown(argument).is_some() {
                numbers.push(0);
                continue;
            }
            let value = self
                .sema
                .integer_constant(argument, &format!("an argument of `{name}`"))
                .unwrap_or(4);
            if value <= 0 {
                self.sema.error_in(
                    argument,
                    format!("an argument of `{name}` must be greater than 0"),
                );
            } else if value > u32::MAX.into() {
                self.sema.error_in(
                    argument,
                    format!("an argument of `{name}` must fit in 32 bits"),
                );
            }
            numbers.push(value.max(1) as u64);
        }
        Ok(numbers)
    }

    pub(super) fn skip_parenthesized(&mut self) -> Parsed<()> {
        let (open, mut depth) = (self.at, 0);
        while depth > 0 || self.at == open && self.symbol == sym::L_PAREN {
            if self.at_end() || self.symbol == sym::SEMI {
                self.close(sym::R_PAREN, open)?;
            }
            depth +=
                i32::from(self.symbol == sym::L_PAREN) - i32::from(self.symbol == sym::R_PAREN);
            self.advance();
        }
        Ok(())
    }
}
