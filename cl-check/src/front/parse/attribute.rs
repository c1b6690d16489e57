//! `__attribute__((...))`.

use super::{Parsed, Parser};
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::front::sema::Attributes;

/// What a bare `aligned` gives on clang's OpenCL targets.
const DEFAULT_ALIGNMENT: u64 = 16;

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
        match name {
            "packed" => found.packed = true,
            "overloadable" => found.overloadable = true,
            "aligned" => {
                let alignment = self
                    .numbers(name)?
                    .first()
                    .copied()
                    .unwrap_or(DEFAULT_ALIGNMENT);
                self.align(found, alignment, token);
            }
            "opencl_unroll_hint" => {
                found.unroll_hint =
                    Some(self.numbers(name)?.first().map_or(0, |&count| count as u32))
            }
            "ext_vector_type" => match self.numbers(name)?[..] {
                [lanes @ (2 | 3 | 4 | 8 | 16)] => found.vector_lanes = Some(lanes as u8),
                _ => {
                    _ = self
                        .sema
                        .error(token, "a vector has 2, 3, 4, 8 or 16 components")
                }
            },
            "reqd_work_group_size" | "work_group_size_hint" => {
                match <[u64; 3]>::try_from(self.numbers(name)?) {
                    Ok(size) if name.starts_with("reqd") => found.required_group_size = Some(size),
                    Ok(_) => {}
                    Err(_) => {
                        _ = self
                            .sema
                            .error(token, format!("`{name}` takes three sizes"))
                    }
                }
            }
            // By its value, since a copy has none of the source's names.
            "intel_reqd_sub_group_size" => {
                if let [size] = self.numbers(name)?[..] {
                    found.for_driver.push(format!("{name}({size})"));
                }
            }
            "vector_size" | "mode" | "address_space" | "cleanup" | "alias" => {
                _ = self
                    .sema
                    .error(token, format!("the attribute `{name}` is not supported"))
            }
            _ => {
                self.skip_parenthesized()?;
                if PROMISES.contains(&name) {
                    self.sema.tree.unmodelled.get_or_insert(token);
                }
                if matches!(name, "always_inline" | "noinline") {
                    found.for_driver.push(name.to_owned());
                }
            }
        }
        Ok(())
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
    fn numbers(&mut self, name: &str) -> Parsed<Vec<u64>> {
        if self.symbol != sym::L_PAREN {
            return Ok(Vec::new());
        }
        let mut numbers = Vec::new();
        for argument in self.arguments()?.0 {
            let value = self
                .sema
                .integer_constant(argument, &format!("an argument of `{name}`"))
                .unwrap_or(4);
            if value <= 0 {
                self.sema.error_in(
                    argument,
                    format!("an argument of `{name}` must be greater than 0"),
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
