//! The marks that say which private bytes have been set. Those of a struct or a vector go with it.

use super::Sanitizer;
use super::extent::Start;
use super::findings::Site;
use super::shared::hull;
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::Space;
use crate::facts::partly_set::{holders, is_lane_by_lane, keeps_parts};
use crate::facts::reach::Slot;
use crate::facts::touch::{Action, Piece, Touch, pieces_of_lanes};
use crate::front::builtins::Memory;
use crate::ir::{Block, Expr, ExprKind, StatementKind, Variable, VariableKind};

impl Sanitizer<'_, '_> {
    fn slot(&self, variable: Handle<Variable>) -> Handle<Slot> {
        self.assessment.reach.slot(self.member, variable)
    }

    fn whole(&self, slot: Handle<Slot>) -> Piece {
        let reach = &self.assessment.reach;
        Piece::whole(reach.types.stride(reach.type_of(slot)))
    }

    pub(super) fn require(&mut self, site: Site, start: Start, piece: Piece, needs_all: bool) {
        let name = format!("require_{}", site.space.name());
        let mut arguments = vec![self.add_site(site)];
        arguments.extend(self.extent(start, piece));
        arguments.push(self.builder.int(needs_all.into()));
        self.call(&name, &arguments);
    }

    fn mark(&mut self, start: Start, piece: Piece, is_set: bool) {
        let mut arguments = self.extent(start, piece).to_vec();
        arguments.push(self.builder.int(is_set.into()));
        self.call("mark", &arguments);
    }

    fn mark_slot(&mut self, slot: Handle<Slot>, is_set: bool) {
        if let Some(start) = self.start_of_slot(slot) {
            self.mark(start, self.whole(slot), is_set);
        }
    }

    fn call_with_both(&mut self, function: &str, source: Start, target: Start, piece: Piece) {
        let extents = [self.extent(source, piece), self.extent(target, piece)];
        self.call(function, extents.as_flattened());
    }

    /// Clears the target's marks where any of the sources is unset.
    fn inherit_marks(&mut self, sources: &[Handle<Slot>], target: Start) {
        for &slot in sources {
            if let Some(source) = self.start_of_slot(slot) {
                self.call_with_both("unset_as_private", source, target, self.whole(slot));
            }
        }
    }

    fn copy_marks_to_slot(&mut self, mut sources: Vec<Handle<Slot>>, target: Handle<Slot>) {
        let Some(start) = self.start_of_slot(target) else {
            return;
        };
        if !sources.contains(&target) {
            self.mark(start, self.whole(target), true);
        }
        sources.retain(|&source| source != target);
        self.inherit_marks(&sources, start);
    }

    fn holders(&self, value: Handle<Expr>) -> Vec<Handle<Slot>> {
        holders(&self.assessment.reach, self.member, value)
    }

    /// At the function's start. A jump may pass a declaration.
    pub(super) fn mark_variables(&mut self) {
        let is_kernel = self.member == self.assessment.origins.kernel;
        for variable in self.original.variables.handles() {
            let slot = self.slot(variable);
            if self.shadow.sources.contains(&slot) {
                // So that unset bytes do not make two work-items' values differ.
                self.builder.function.variables[variable].starts_zeroed = true;
                self.mark_slot(slot, false);
            } else if is_kernel && self.original.variables[variable].kind == VariableKind::Parameter
            {
                self.mark_slot(slot, true);
            }
        }
    }

    /// Before a load of a value that may be partly set, for whatever it turns out to come from.
    pub(super) fn reset_loaded_marks(&mut self, statement: StatementKind) {
        if let StatementKind::Load { target, .. } = statement {
            self.mark_slot(self.slot(target), true);
        }
    }

    /// Has one of the device's functions take a loaded value's marks from its source.
    pub(super) fn load_marks(&mut self, function: &str, statement: StatementKind, source: Start) {
        if let StatementKind::Load { target, .. } = statement
            && let Some(start) = self.start_of_slot(self.slot(target))
        {
            self.call_with_both(function, source, start, self.whole(self.slot(target)));
        }
    }

    pub(super) fn watch_private(&mut self, statement: StatementKind, touch: &Touch) {
        let objects = self.watched(&touch.objects, Space::Private);
        if objects.is_empty() {
            return;
        }
        let start = self.start_of(statement, touch.route, &objects);
        if self.uses_old_value(statement, touch) {
            self.require_set(Space::Private, touch, start);
        }
        self.load_marks("unset_as_private", statement, start);

        if touch.action.changes() {
            for piece in touch.pieces(self.original, self.assessment.reach.types) {
                self.mark(start, piece, true);
            }
        }
        if let StatementKind::Store { place, value } = statement
            && keeps_parts(&self.assessment.reach, self.member, place)
        {
            self.inherit_marks(&self.holders(value), start);
        }
    }

    /// Before a statement that passes values to another function.
    pub(super) fn pass_marks_on(&mut self, statement: StatementKind) {
        let reach = &self.assessment.reach;
        match statement {
            StatementKind::Call {
                callee, arguments, ..
            } => {
                let arguments = &self.original.operands[arguments];
                for (argument, parameter) in reach.passed(Handle::at(callee.index()), arguments) {
                    self.copy_marks_to_slot(self.holders(argument), parameter);
                }
            }
            StatementKind::Return(Some(value)) => {
                self.copy_marks_to_slot(self.holders(value), reach.result_slot(self.member))
            }
            _ => {}
        }
    }

    /// After a statement that names a variable as its target.
    pub(super) fn mark_target(&mut self, statement: StatementKind) {
        match statement {
            StatementKind::Declare(variable) => self.mark_slot(self.slot(variable), false),
            StatementKind::Assign { target, value } => {
                self.copy_marks_to_slot(self.holders(value), self.slot(target))
            }
            StatementKind::Call {
                target: Some(target),
                callee,
                ..
            } => {
                let result = self
                    .assessment
                    .reach
                    .result_slot(Handle::at(callee.index()));
                self.copy_marks_to_slot(vec![result], self.slot(target));
            }
            _ => {}
        }
    }

    /// Reports the registers that the statement's expressions read too early.
    pub(super) fn require_registers(&mut self, statement: StatementKind) {
        if self.shadow.sources.is_empty() {
            return;
        }
        let stores_each_lane = matches!(statement, StatementKind::Builtin { builtin, .. }
            if matches!(self.draft.module.builtins[builtin].behaviour.memory, Memory::Vector { .. }));
        let original = self.original;
        original.for_each_expr(statement, &mut |expr| {
            self.require_operands(expr, stores_each_lane)
        });
    }

    /// `uses_all_lanes` is of a vector that is the expression itself.
    fn require_operands(&mut self, expr: Handle<Expr>, uses_all_lanes: bool) {
        let original = self.original;
        let Expr { kind, ty, .. } = original.exprs[expr];
        match kind {
            ExprKind::Read(variable) => {
                let bytes = ty
                    .as_number()
                    .map(|(scalar, lanes)| scalar.size() * u64::from(lanes));
                let piece = bytes.map_or(self.whole(self.slot(variable)), Piece::whole);
                self.require_register(expr, variable, piece, uses_all_lanes);
            }
            ExprKind::Swizzle(vector, lanes) => match original.exprs[vector].kind {
                ExprKind::Read(variable) => {
                    let piece = hull(&pieces_of_lanes(ty, lanes));
                    let has_no_gap = piece.bytes == pieces_of_lanes(ty, lanes)[0].bytes;
                    self.require_register(expr, variable, piece, uses_all_lanes && has_no_gap);
                }
                _ => self.require_operands(vector, false),
            },
            ExprKind::Select { condition, yes, no } if !original.ty(condition).is_vector() => {
                self.require_branches(condition, Some(yes), Some(no))
            }
            ExprKind::Binary(BinaryOp::And, left, right) if !ty.is_vector() => {
                self.require_branches(left, Some(right), None)
            }
            ExprKind::Binary(BinaryOp::Or, left, right) if !ty.is_vector() => {
                self.require_branches(left, None, Some(right))
            }
            _ => {
                // As in `dot` and `length`.
                let folds_lanes = matches!(kind, ExprKind::Builtin(..)) && !ty.is_vector();
                let uses_all_lanes = folds_lanes || uses_all_lanes && is_lane_by_lane(kind);
                original.for_each_operand(kind, &mut |operand| {
                    self.require_operands(operand, uses_all_lanes)
                });
            }
        }
    }

    fn require_branches(
        &mut self,
        condition: Handle<Expr>,
        yes: Option<Handle<Expr>>,
        no: Option<Handle<Expr>>,
    ) {
        self.require_operands(condition, false);
        let [then, otherwise]: [Block; 2] = [yes, no].map(|side| {
            let mark = self.builder.open();
            if let Some(side) = side {
                self.require_operands(side, false);
            }
            self.builder.close(mark)
        });
        if !then.is_empty() || !otherwise.is_empty() {
            self.builder.branch(condition, then, otherwise);
        }
    }

    fn require_register(
        &mut self,
        read: Handle<Expr>,
        variable: Handle<Variable>,
        piece: Piece,
        uses_all_lanes: bool,
    ) {
        let Expr { ty, span, .. } = self.original.exprs[read];
        if self.draft.types.record(ty).is_none()
            && let Some(start) = self.start_of_slot(self.slot(variable))
        {
            let site = self.site_at(span, Space::Private, Action::Read);
            self.require(site, start, piece, uses_all_lanes || !ty.is_vector());
        }
    }
}
