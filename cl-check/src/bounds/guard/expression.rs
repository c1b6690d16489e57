//! Expressions in a guarded copy. Each text binds as tightly as a postfix expression.

use super::Printer;
use super::fault::SiteKind;
use super::prelude::qualifier;
use crate::base::constant::Constant;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Kind, Scalar, Space, Type};
use crate::bounds::site::{ADDRESS_MODE, PointerUse, SiteKey};
use crate::front::tree::{ExprId, ExprKind};

impl Printer<'_> {
    pub(super) fn expr(&mut self, id: ExprId) -> String {
        let (tree, expr) = (self.tree, self.tree.expr(id));
        match expr.kind {
            ExprKind::Literal => self.literal(id),
            ExprKind::Named | ExprKind::Error => self.program.spelling(expr.token).to_owned(),
            ExprKind::String => (expr.first..=expr.last)
                .map(|token| self.program.spelling(token))
                .filter(|text| !matches!(*text, "(" | ")"))
                .collect(),
            // A `case` label or a `constant` table may name a private `const`, which is out of scope there.
            ExprKind::Variable(variable)
                if expr.constant.is_known() && tree.variable(variable).addresses_taken == 0 =>
            {
                let init = tree
                    .variable(variable)
                    .init
                    .map_or(String::new(), |init| self.expr(init));
                format!("(({}){init})", self.declare_plain(expr.ty.value(), ""))
            }
            ExprKind::Variable(variable) => self.variable_name(variable),
            ExprKind::Temporary(variable) => {
                let init = tree
                    .variable(variable)
                    .init
                    .map_or(String::new(), |init| self.initializer(init));
                format!(
                    "(*(__clk_literal{variable} = (__clk_holder{variable}){{{init}}}, &__clk_literal{variable})).value"
                )
            }
            ExprKind::Aggregate(_) => self.compound_literal(id, expr.ty),
            ExprKind::Member(whole, field) => format!("{}.f{field}", self.expr(whole)),
            ExprKind::Swizzle(vector) => format!(
                "{}.{}",
                self.expr(vector),
                self.program.spelling(expr.token)
            ),
            ExprKind::Lane(vector, index) => self.element(
                id,
                vector,
                index,
                tree.ty(vector)
                    .as_number()
                    .map_or(0, |number| number.1.into()),
            ),
            ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) => {
                match (expr.kind, tree.indexed_array(pointer)) {
                    (ExprKind::Index(_, index), Some((array, length))) => {
                        self.element(id, array, index, length)
                    }
                    _ => {
                        let (address, usage) = (
                            self.address(id),
                            PointerUse {
                                bytes: tree.types.stride(expr.ty),
                                align: tree.types.align(expr.ty),
                                writes: self.writes((id, 0)),
                            },
                        );
                        if expr.ty.is_void() {
                            format!("((void){address})")
                        } else {
                            format!("(*{})", self.real_pointer((id, 0), address, expr.ty, usage))
                        }
                    }
                }
            }
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.address(place),
            ExprKind::Convert(operand) | ExprKind::Cast(operand) => self.conversion(id, operand),
            ExprKind::Unary(UnaryOp::Negate, operand) if Self::overflows(expr.ty) => {
                let operand = self.expr(operand);
                Self::arithmetic(BinaryOp::Sub, expr.ty, "0", &operand)
            }
            ExprKind::Unary(op, operand) => format!(
                "({}{})",
                ["+", "-", "~", "!"][op as usize],
                self.number(operand)
            ),
            ExprKind::Binary(op, left, right) => self.binary(id, op, left, right),
            ExprKind::Assign(place, value) => {
                format!("({} = {})", self.expr(place), self.expr(value))
            }
            ExprKind::Update(op, place, value) => {
                let (target, amount) = (self.expr(place), self.expr(value));
                self.update(op, place, &target, &amount, tree.ty(value))
                    .unwrap_or_else(|| format!("({target} {}= {amount})", op.text()))
            }
            ExprKind::Step {
                target,
                op,
                postfix,
            } => self.step(target, op, postfix),
            ExprKind::Conditional(condition, yes, no) => {
                let (condition, yes, no) =
                    (self.condition(condition), self.expr(yes), self.expr(no));
                format!("({condition} ? {yes} : {no})")
            }
            ExprKind::Comma(first, second) => {
                format!("({}, {})", self.expr(first), self.expr(second))
            }
            ExprKind::Vector(parts) => format!(
                "(({})({}))",
                self.declare_plain(expr.ty, ""),
                tree.list(parts)
                    .iter()
                    .map(|&part| self.expr(part))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            ExprKind::Call(callee, arguments) => format!(
                "{}(__clk{})",
                self.function_name(callee),
                tree.list(arguments)
                    .iter()
                    .map(|&argument| format!(", {}", self.expr(argument)))
                    .collect::<String>()
            ),
            ExprKind::Builtin(builtin, arguments) => self.builtin(
                id,
                tree.builtins[builtin as usize].role,
                tree.list(arguments),
            ),
            ExprKind::Block(block) => {
                let start = self.pieces.len();
                self.statement(block);
                format!(
                    "({})",
                    self.pieces
                        .drain(start..)
                        .map(|piece| piece.1)
                        .filter(|text| !text.starts_with('#'))
                        .collect::<Vec<_>>()
                        .join(" ")
                )
            }
        }
    }

    /// The expression, with a pointer as its address.
    pub(super) fn number(&mut self, id: ExprId) -> String {
        match self.tree.types.pointee(self.tree.ty(id)) {
            Some(target) => format!(
                "__clk_address_{}({})",
                self.space(target.space),
                self.expr(id)
            ),
            None => self.expr(id),
        }
    }

    fn literal(&self, id: ExprId) -> String {
        let expr = self.tree.expr(id);
        match (expr.constant, expr.ty.as_integer()) {
            (Constant::Integer(bits @ 0..), Some(Scalar::Int)) => bits.to_string(),
            (Constant::Integer(bits), Some(scalar)) => {
                format!("(({}){}UL)", scalar.name(), bits as u64)
            }
            _ => format!("({})", self.program.spelling(expr.token)),
        }
    }

    fn compound_literal(&mut self, init: ExprId, ty: Type) -> String {
        let value = self.initializer(init);
        let braced = if value.starts_with('{') {
            value
        } else {
            format!("{{{value}}}")
        };
        format!(
            "(({}){braced})",
            self.declare(ty.in_space(Space::Unspecified), "")
        )
    }

    fn element(&mut self, id: ExprId, whole: ExprId, index: ExprId, length: u64) -> String {
        let (array, position) = (self.expr(whole), self.expr(index));
        if !self.bounds.is_guarded((id, 0), self.guards) {
            return format!("{array}[{position}]");
        }
        let site = self.site(
            self.tree.expr(id).token,
            SiteKind::Element(self.program.quote(whole)),
            self.writes((id, 0)),
        );
        format!("{array}[__clk_index(__clk, {position}, {length}, {site})]")
    }

    /// A real pointer to `target` from one with bounds, checked if the site has a guard.
    pub(super) fn real_pointer(
        &mut self,
        site: SiteKey,
        pointer: String,
        target: Type,
        usage: PointerUse,
    ) -> String {
        let (cast, space) = (self.declare_pointer(target, ""), self.space(target.space));
        if !self.bounds.is_guarded(site, self.guards) || self.swept.contains(&site.0) {
            return format!("({cast})__clk_raw_{space}({pointer})");
        }
        let scratch = &mut self.scratch_bytes[target.space as usize];
        *scratch = (*scratch).max(Some(usage.bytes.max(usage.align)));
        let may_be_misaligned = self.cast_align > 0 || usage.align > self.tree.types.align(target);
        let number = self.site(
            self.tree.expr(site.0).token,
            SiteKind::Pointer(usage.bytes, usage.align),
            usage.writes,
        );
        format!(
            "({cast})__clk_check_{space}(__clk, {pointer}, {}, {}, {}, {number})",
            usage.bytes,
            if may_be_misaligned { usage.align } else { 1 },
            usage.writes
        )
    }

    pub(super) fn moved(
        &mut self,
        pointer: &str,
        target: Type,
        op: BinaryOp,
        count: &str,
    ) -> String {
        let sign = if op == BinaryOp::Sub { "-" } else { "" };
        format!(
            "__clk_move_{}({pointer}, {sign}(ulong){count} * {}UL)",
            self.space(target.space),
            self.tree.types.stride(target)
        )
    }

    /// The address of an lvalue, with its bounds.
    fn address(&mut self, id: ExprId) -> String {
        let (tree, expr) = (self.tree, self.tree.expr(id));
        let object = match expr.kind {
            ExprKind::Deref(pointer) => return self.expr(pointer),
            ExprKind::Index(pointer, index) => {
                let (pointer, index) = (self.expr(pointer), self.expr(index));
                return self.moved(&pointer, expr.ty, BinaryOp::Add, &index);
            }
            ExprKind::Member(whole, field) => {
                let offset = tree
                    .types
                    .record(tree.ty(whole))
                    .map_or(0, |record| record.fields[field as usize].offset);
                return format!(
                    "__clk_move_{}({}, {offset})",
                    self.space(expr.ty.space),
                    self.address(whole)
                );
            }
            ExprKind::Variable(variable) | ExprKind::Temporary(variable) => {
                self.object(variable, tree.types.innermost(expr.ty))
            }
            _ => {
                self.objects.push(super::Object {
                    name: "a string".to_owned(),
                    element_bytes: 1,
                });
                self.objects.len() - 1
            }
        };
        format!(
            "__clk_make_{}(({} char*)&{}, {}, {object})",
            self.space(expr.ty.space),
            qualifier(expr.ty.space),
            self.expr(id),
            tree.types.size(expr.ty).unwrap_or(0)
        )
    }

    fn conversion(&mut self, id: ExprId, operand: ExprId) -> String {
        let (tree, from, to) = (self.tree, self.tree.ty(operand), self.tree.ty(id));
        match (tree.types.pointee(from), tree.types.kind(to)) {
            (_, Kind::Pointer(target)) if tree.is_null_pointer(operand) => {
                format!("__clk_make_{}(0, 0, 0)", self.space(target.space))
            }
            (Some(source), Kind::Pointer(target)) if source.space != target.space => {
                self.space(target.space);
                format!(
                    "__clk_widen_{}({})",
                    self.space(source.space),
                    self.expr(operand)
                )
            }
            (_, Kind::Sampler)
                if from.is_integer()
                    && tree
                        .sampler_bits(id)
                        .is_some_and(|bits| bits & ADDRESS_MODE == 0) =>
            {
                format!("({} | CLK_ADDRESS_CLAMP_TO_EDGE)", self.expr(operand))
            }
            (_, Kind::Event) if from.is_integer() => "0".to_owned(),
            // A driver without fp64 takes a double literal as a float, and refuses the word `double`.
            (None, Kind::Number(Scalar::Double, 1))
                if matches!(tree.expr(id).kind, ExprKind::Convert(_))
                    && self
                        .program
                        .options
                        .device
                        .as_ref()
                        .is_some_and(|device| !device.has("cl_khr_fp64")) =>
            {
                format!("((float){})", self.expr(operand))
            }
            (_, Kind::Number(..) | Kind::Void) => {
                format!(
                    "(({})({}))",
                    self.declare_plain(to.value(), ""),
                    self.number(operand)
                )
            }
            _ => self.expr(operand),
        }
    }

    fn overflows(ty: Type) -> bool {
        matches!(ty.as_scalar(), Some(Scalar::Int | Scalar::Long))
    }

    /// `a op b` in the type `ty`, defined for all operands.
    fn arithmetic(op: BinaryOp, ty: Type, a: &str, b: &str) -> String {
        match (op, ty.as_integer()) {
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, Some(scalar))
                if Self::overflows(ty) =>
            {
                format!("(({0})((u{0}){a} {1} (u{0}){b}))", scalar.name(), op.text())
            }
            (BinaryOp::Div | BinaryOp::Rem, Some(scalar)) => {
                format!(
                    "__clk_{}_{}({a}, {b})",
                    if op == BinaryOp::Div { "div" } else { "rem" },
                    scalar.name()
                )
            }
            _ => format!("({a} {} {b})", op.text()),
        }
    }

    fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> String {
        let tree = self.tree;
        match tree.types.pointee(tree.ty(left)) {
            _ if op.is_logical() => format!(
                "({} {} {})",
                self.condition(left),
                op.text(),
                self.number(right)
            ),
            Some(_) if op.is_comparison() => format!(
                "({} {} {})",
                self.number(left),
                op.text(),
                self.number(right)
            ),
            Some(target) if tree.types.is_pointer(tree.ty(right)) => format!(
                "((long)({} - {}) / {}L)",
                self.number(left),
                self.number(right),
                tree.types.stride(target).max(1)
            ),
            Some(target) => {
                let (pointer, count) = (self.expr(left), self.expr(right));
                self.moved(&pointer, target, op, &count)
            }
            None => {
                let (mut a, b) = (self.expr(left), self.expr(right));
                let is_harmless = tree.expr(id).constant.is_known()
                    || !tree.ty(left).is_integer()
                    || matches!(op, BinaryOp::Div | BinaryOp::Rem)
                        && tree.integer(right).is_some_and(|divisor| divisor > 0);
                if !is_harmless {
                    return Self::arithmetic(op, tree.ty(left), &a, &b);
                }
                // A long sum would otherwise pass the driver's limit on nested parentheses.
                if matches!(tree.expr(left).kind, ExprKind::Binary(inner, first, _) if inner.precedence() == op.precedence() && !tree.ty(first).is_integer() && tree.ty(first).as_number().is_some())
                {
                    a = a[1..a.len() - 1].to_owned();
                }
                format!("({a} {} {b})", op.text())
            }
        }
    }

    /// `target op= amount` spelled out, where the plain form could overflow or `target` has bounds.
    fn update(
        &mut self,
        op: BinaryOp,
        place: ExprId,
        target: &str,
        amount: &str,
        common: Type,
    ) -> Option<String> {
        let ty = self.tree.ty(place);
        let value = match self.tree.types.pointee(ty) {
            Some(pointee) => self.moved(target, pointee, op, amount),
            None if matches!(self.tree.expr(place).kind, ExprKind::Variable(_))
                && ty.is_integer()
                && common.is_integer()
                && !op.is_shift() =>
            {
                Self::arithmetic(op, common, target, amount)
            }
            None => return None,
        };
        Some(format!("({target} = {value})"))
    }

    fn step(&mut self, place: ExprId, op: BinaryOp, postfix: bool) -> String {
        let (target, ty, back) = (
            self.expr(place),
            self.tree.ty(place),
            if op == BinaryOp::Add {
                BinaryOp::Sub
            } else {
                BinaryOp::Add
            },
        );
        let spelled_out = if Self::overflows(ty) || self.tree.types.is_pointer(ty) {
            self.update(op, place, &target, "1", ty)
        } else {
            None
        };
        match (spelled_out, self.tree.types.pointee(ty)) {
            (None, _) if postfix => format!("({target}{0}{0})", op.text()),
            (None, _) => format!("({0}{0}{target})", op.text()),
            (Some(stepped), _) if !postfix => stepped,
            (Some(stepped), Some(pointee)) => self.moved(&stepped, pointee, back, "1"),
            (Some(stepped), None) => Self::arithmetic(back, ty, &stepped, "1"),
        }
    }
}
