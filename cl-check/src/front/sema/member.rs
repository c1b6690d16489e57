//! Fields of structs and components of vectors.

use super::Sema;
use crate::base::constant::Constant;
use crate::base::suggest::closest;
use crate::base::text::symbol::{Symbol, sym};
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, LANES, Type};
use crate::front::tree::{ExprId, ExprKind};

/// The lanes that a swizzle picks from a vector of `lanes` components.
pub fn swizzle_lanes(name: &str, lanes: u8) -> Result<Vec<u8>, String> {
    let half = lanes.div_ceil(2);
    let (letters, alphabet) = match name.as_bytes() {
        b"lo" => return Ok((0..half).collect()),
        b"hi" => return Ok((half..2 * half).collect()),
        b"even" => return Ok((0..half).map(|lane| 2 * lane).collect()),
        b"odd" => return Ok((0..half).map(|lane| 2 * lane + 1).collect()),
        [b's' | b'S', digits @ ..] => (digits, &b"0123456789abcdef"[..]),
        letters @ [b'r' | b'g' | b'b' | b'a', ..] => (letters, &b"rgba"[..]),
        letters => (letters, &b"xyzw"[..]),
    };
    let mut picked = Vec::with_capacity(letters.len());
    for &letter in letters {
        let letter = if alphabet.len() == 16 {
            letter.to_ascii_lowercase()
        } else {
            letter
        };
        match alphabet.iter().position(|&known| known == letter) {
            Some(lane) if lane < lanes as usize => picked.push(lane as u8),
            Some(_) => return Err(format!("it has only {lanes} components")),
            None => {
                return Err(
                    "components are `x y z w`, `s0` to `sf`, `lo`, `hi`, `even` or `odd`"
                        .to_owned(),
                );
            }
        }
    }
    if picked.len() <= 16 && LANES.contains(&(picked.len() as u8)) {
        Ok(picked)
    } else {
        Err("a swizzle has 1, 2, 3, 4, 8 or 16 components".to_owned())
    }
}

impl Sema<'_> {
    /// `base.name` or `base->name`, where `name` is the token after `operator`.
    pub fn member(&mut self, mut base: ExprId, operator: TokenId) -> ExprId {
        let token = operator + 1;
        let name = self.spelling(token);
        if self.tokens[operator as usize].symbol == sym::ARROW {
            base = self.value(base);
            let ty = self.tree.ty(base);
            if !ty.is_error() && !self.tree.types.is_pointer(ty) {
                self.error(
                    operator,
                    format!(
                        "`->` needs a pointer, and this is `{}`",
                        self.spell(ty.value())
                    ),
                )
                .help(format!("write `.{name}`"));
                return self.invalid(token);
            }
            base = self.deref(base, operator);
        }
        let ty = self.tree.ty(base);
        match self.tree.types.kind(ty) {
            Kind::Error => {}
            Kind::Number(scalar, lanes @ 2..) => match if let [b'x' | b'y'] = name.as_bytes() {
                Ok(1)
            } else {
                swizzle_lanes(name, lanes).map(|picked| picked.len())
            } {
                Ok(count) => {
                    return self.part(
                        ExprKind::Swizzle(base),
                        Type::number(scalar, count as u8),
                        base,
                        token,
                    );
                }
                Err(reason) => {
                    _ = self
                        .error(
                            token,
                            format!("`{}` has no component `{name}`", self.spell(ty.value())),
                        )
                        .help(reason)
                }
            },
            Kind::Record(_) => return self.field(base, token),
            Kind::Pointer(target)
                if target.is_vector() || self.tree.types.record(target).is_some() =>
            {
                self.error(
                    operator,
                    format!(
                        "`.` needs a struct or a vector, and this is the pointer `{}`",
                        self.spell(ty.value())
                    ),
                )
                .help(format!("write `->{name}`"));
            }
            _ => {
                _ = self.error(
                    operator,
                    format!(
                        "`{}` has no member `{name}`: it is not a struct or a vector",
                        self.spell(ty.value())
                    ),
                )
            }
        }
        self.invalid(token)
    }

    fn part(&mut self, kind: ExprKind, ty: Type, whole: ExprId, token: TokenId) -> ExprId {
        let id = self.node(
            kind,
            ty.within(self.tree.ty(whole)),
            Constant::None,
            token,
            &[whole],
        );
        self.expr_mut(id).is_lvalue = self.tree.expr(whole).is_lvalue;
        id
    }

    /// The field indices that lead to `name`, through anonymous structs and unions.
    pub fn field_path(&self, ty: Type, name: Symbol) -> Option<Vec<u32>> {
        let record = self.tree.types.record(ty)?;
        if let Ok(found) = record.by_name.binary_search_by_key(&name, |entry| entry.0) {
            return Some(vec![record.by_name[found].1]);
        }
        let mut anonymous = record
            .by_name
            .iter()
            .take_while(|entry| entry.0 == sym::NONE);
        anonymous.find_map(|&(_, index)| {
            Some(
                [
                    vec![index],
                    self.field_path(record.fields[index as usize].ty, name)?,
                ]
                .concat(),
            )
        })
    }

    fn field(&mut self, mut base: ExprId, token: TokenId) -> ExprId {
        let Some(path) = self.field_path(self.tree.ty(base), self.tokens[token as usize].symbol)
        else {
            self.unknown_field(self.tree.ty(base), token);
            return self.invalid(token);
        };
        for index in path {
            let ty = self
                .tree
                .types
                .record(self.tree.ty(base))
                .map_or(Type::ERROR, |record| record.fields[index as usize].ty);
            base = self.part(ExprKind::Member(base, index), ty, base, token);
        }
        base
    }

    pub fn unknown_field(&mut self, ty: Type, token: TokenId) {
        let (name, spelled) = (self.spelling(token), self.spell(ty.value()));
        let Some(record) = self
            .tree
            .types
            .record(ty)
            .filter(|record| !record.has_errors)
        else {
            return;
        };
        let fields: Vec<&str> = record
            .fields
            .iter()
            .map(|field| self.name(field.name))
            .filter(|name| !name.is_empty())
            .collect();
        let help = match closest(name, fields.iter().copied()) {
            _ if !record.is_complete => format!("`{spelled}` is declared, but not defined"),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!(
                "its fields are `{}`{}",
                fields[..fields.len().min(12)].join("`, `"),
                if fields.len() > 12 { " and more" } else { "" }
            ),
        };
        self.error(token, format!("`{spelled}` has no field `{name}`"))
            .help(help);
    }
}
