//! Casts and vector literals.

use super::primary::ENABLE_HALF;
use super::{Purpose, Sema};
use crate::base::constant::Constant;
use crate::base::text::token::TokenId;
use crate::base::types::{Kind, Scalar, Type};
use crate::front::tree::{ExprId, ExprKind};

impl Sema<'_> {
    pub fn cast(&mut self, to: Type, operand: ExprId, token: TokenId) -> ExprId {
        let operand = self.value(operand);
        let (from, to) = (self.tree.ty(operand), to.value());
        let refusal = match (self.tree.types.kind(from), self.tree.types.kind(to)) {
            (Kind::Error, _) | (_, Kind::Error) => return self.invalid(token),
            (_, Kind::Number(Scalar::Half, 1)) if !self.half_enabled => {
                Some(Some(ENABLE_HALF.to_owned()))
            }
            (_, Kind::Void) | (Kind::Number(_, 1), Kind::Number(..)) => None,
            (Kind::Number(..) | Kind::Record(_) | Kind::Event, _) if from.id == to.id => None,
            (Kind::Number(_, a), Kind::Number(_, b)) if a == b => Some(Some(format!(
                "write `convert_{}({})`",
                self.spell(to),
                self.quote(operand)
            ))),
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let overlap =
                    a.space.includes(b.space) || b.space.includes(a.space) || self.is_null(operand);
                (!overlap).then(|| {
                    Some(format!(
                        "a cast cannot change the address space; write `{}` in the cast's type too",
                        a.space.name()
                    ))
                })
            }
            (Kind::Pointer(_), _) if to.is_integer() => None,
            (_, Kind::Pointer(_)) if from.is_integer() => None,
            (_, Kind::Sampler) => Some(Some(
                "a sampler is a parameter, or is initialised with constant flags".to_owned(),
            )),
            (_, Kind::Event) if self.tree.integer(operand) == Some(0) => None,
            _ => Some(None),
        };
        if let Some(help) = refusal {
            let diagnostic = self.error(
                token,
                format!(
                    "cannot cast `{}` to `{}`",
                    self.spell(from.value()),
                    self.spell(to)
                ),
            );
            if let Some(help) = help {
                diagnostic.help(help);
            }
            return self.invalid(token);
        }
        let constant = match self.tree.expr(operand).kind {
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self
                .tree
                .offset_from_null(place)
                .map_or(Constant::None, Constant::Integer)
                .convert(Type::SIZE, to),
            _ => self.tree.expr(operand).constant.convert(from, to),
        };
        self.node(ExprKind::Cast(operand), to, constant, token, &[operand])
    }

    /// `(float4)(a, b)` or `{a, b}`, whose parts must add up to the vector's length.
    pub fn vector_literal(&mut self, ty: Type, parts: &mut [ExprId], token: TokenId) -> ExprId {
        let Some((scalar, lanes)) = ty.as_number() else {
            return self.invalid(token);
        };
        let (mut given, mut excess) = (0, None);
        for part in parts.iter_mut() {
            let part_lanes = self.tree.ty(*part).as_number().map_or(1, |number| number.1);
            *part = self.convert(*part, Type::number(scalar, part_lanes), Purpose::Initialize);
            excess = excess.or((given >= lanes as usize).then_some(self.tree.expr(*part).first));
            given += part_lanes as usize;
        }
        if parts.iter().any(|&part| self.tree.ty(part).is_error()) {
            return self.invalid(token);
        }
        if given != lanes as usize {
            self.error(
                excess.unwrap_or(token),
                format!(
                    "`{}` has {lanes} components, but is given {given}",
                    self.spell(ty.value())
                ),
            );
            return self.invalid(token);
        }
        let list = self.tree.add_list(parts);
        self.node(
            ExprKind::Vector(list),
            ty.value(),
            Constant::None,
            token,
            parts,
        )
    }
}
