//! Constructs that the tree holds in terms of others. The text as written keeps the original.

use super::Sema;
use crate::base::constant::Constant;
use crate::base::feature::Feature;
use crate::base::operator::BinaryOp;
use crate::base::text::symbol::sym;
use crate::base::text::token::TokenId;
use crate::base::types::{Space, Type};
use crate::front::builtins::{self, Builtin, Role, portable};
use crate::front::tree::{ExprId, ExprKind, Respelling, Storage, VarId};
use std::ops::Range;

/// A value that is computed once and used several times.
#[derive(Clone, Copy)]
pub(super) struct Held {
    /// It sets the variable, and has its value.
    pub setting: ExprId,
    variable: VarId,
}

impl Sema<'_> {
    pub(super) fn hold(&mut self, value: ExprId) -> Held {
        let token = self.tree.expr(value).token;
        let ty = self.tree.ty(value).value().in_space(Space::Private);
        let variable = self.add_variable(sym::NONE, ty, token, Storage::Automatic);
        self.tree.variables[variable as usize].init = Some(value);
        let setting = self.lvalue(ExprKind::Temporary(variable), ty, token, &[value]);
        Held { setting, variable }
    }

    pub(super) fn held(&mut self, held: Held) -> ExprId {
        let source = *self.tree.expr(held.setting);
        let id = self.lvalue(
            ExprKind::Variable(held.variable),
            source.ty,
            source.token,
            &[],
        );
        let expr = self.expr_mut(id);
        expr.first = source.first;
        expr.last = source.last;
        id
    }

    /// One lane of a held vector, or a held scalar.
    pub(super) fn held_lane(&mut self, held: Held, lane: u8) -> ExprId {
        let vector = self.held(held);
        let source = *self.tree.expr(vector);
        let Some((scalar, 2..)) = source.ty.as_number() else {
            return vector;
        };
        let index = self.integer(lane.into(), Type::INT, source.token);
        let ty = Type::scalar(scalar).within(source.ty);
        self.lvalue(
            ExprKind::Lane(vector, index),
            ty,
            source.token,
            &[vector, index],
        )
    }

    /// `a ?: b`
    pub fn or_else(&mut self, first: ExprId, second: ExprId, token: TokenId) -> ExprId {
        let first = self.value(first);
        let source = *self.tree.expr(first);
        if source.constant.is_known() {
            let again = self.node(ExprKind::Literal, source.ty, source.constant, token, &[]);
            return self.conditional(first, again, second, token);
        }
        let held = self.hold(first);
        let again = self.held(held);
        self.conditional(held.setting, again, second, token)
    }

    /// A call of a builtin that the source does not name.
    pub(super) fn implied_call(
        &mut self,
        name: String,
        needs: Option<Feature>,
        result: Type,
        token: TokenId,
        arguments: &[ExprId],
    ) -> ExprId {
        let mut known = self.tree.builtins.iter();
        let known =
            known.position(|builtin| builtin.name == name && builtin.behaviour.needs == needs);
        let index = known.unwrap_or(self.tree.builtins.len());
        if known.is_none() {
            let Some((mut behaviour, overloads)) =
                builtins::find(&name, self.options, &mut self.tree.types)
            else {
                return self.invalid(token);
            };
            behaviour.needs = needs;
            let overloads = overloads.into();
            self.tree.builtins.push(Builtin {
                name,
                behaviour,
                overloads,
            });
        }
        self.builtin_node(index as u32, result, token, arguments)
    }

    /// A call whose value is settled here. A driver gets that value.
    pub fn settled(&mut self, value: i64, tokens: Range<TokenId>) -> ExprId {
        let id = self.integer(value, Type::INT, tokens.start);
        self.expr_mut(id).last = tokens.end - 1;
        if self.unevaluated == 0 {
            let text = value.to_string();
            self.tree.respelled.push(Respelling { tokens, text });
        }
        id
    }

    /// What stands for a call of a builtin, if the tree does not hold it as a call.
    pub(super) fn spelled_out(
        &mut self,
        builtin: u32,
        tokens: Range<TokenId>,
        arguments: &[ExprId],
        result: Type,
    ) -> Option<ExprId> {
        let Builtin {
            name, behaviour, ..
        } = &self.tree.builtins[builtin as usize];
        let first = self.tree.expr(*arguments.first()?);
        if matches!(behaviour.role, Role::Block) && self.tree.types.is_pointer(first.ty) {
            return Some(self.block_transfer(behaviour.needs, tokens.start, arguments, result));
        }
        let Constant::Integer(bits) = first.constant else {
            return None;
        };
        let value = portable::fold(name.strip_prefix(portable::PREFIX)?, bits)?;
        (!first.has_effects && !first.is_driver_dependent).then(|| self.settled(value, tokens))
    }

    /// Lane `k` of a block is at `get_sub_group_local_id() + k * get_max_sub_group_size()`. As
    /// plain accesses, each can be guarded, and none needs the alignment that the builtin does.
    fn block_transfer(
        &mut self,
        needs: Option<Feature>,
        token: TokenId,
        arguments: &[ExprId],
        result: Type,
    ) -> ExprId {
        self.tree.unmodelled.get_or_insert(token);
        let pointer = self.hold(arguments[0]);
        let data = arguments.get(1).map(|&data| self.hold(data));
        let [id, size] = ["get_sub_group_local_id", "get_max_sub_group_size"].map(|name| {
            let call = self.implied_call(name.to_owned(), needs, Type::UINT, token, &[]);
            self.hold(call)
        });
        let moved = data.map_or(result, |data| self.tree.ty(data.setting));
        let mut parts = Vec::new();
        for lane in 0..moved.as_number().map_or(1, |(_, lanes)| lanes) {
            let [base, id, size] = [pointer, id, size].map(|held| self.held(held));
            let row = self.integer(lane.into(), Type::UINT, token);
            let start = self.binary(BinaryOp::Mul, row, size, token);
            let index = self.binary(BinaryOp::Add, id, start, token);
            let element = self.index(base, index, token);
            self.expr_mut(element).last = self.tree.expr(base).last;
            parts.push(match data {
                Some(data) => {
                    let value = self.held_lane(data, lane);
                    self.assign(element, value, token)
                }
                None => element,
            });
        }

        let mut steps = vec![pointer.setting];
        steps.extend(data.map(|data| data.setting));
        steps.extend([id.setting, size.setting]);
        if result.is_vector() {
            steps.push(self.vector_literal(result, &mut parts, token));
        } else {
            steps.extend(parts);
        }
        let whole = self.in_order(&steps, token);
        self.cast(result, whole, token)
    }

    /// Evaluates each in turn, and has the value of the last.
    pub(super) fn in_order(&mut self, steps: &[ExprId], token: TokenId) -> ExprId {
        let mut whole = steps[0];
        for &step in &steps[1..] {
            whole = self.comma(whole, step, token);
        }
        whole
    }
}
