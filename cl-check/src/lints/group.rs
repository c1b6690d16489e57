//! Lints on how the work-items of a group work together.

use super::linter::Linter;
use crate::base::handle::Handle;
use crate::base::lint::Lint;
use crate::base::operator::BinaryOp;
use crate::base::types::{Space, VOLATILE};
use crate::facts::uniformity::{
    Control, DATA, Event, EventKind, ID, MAY_VARY, SELECTS, Summary, UNKNOWN,
};
use crate::front::builtins::Role;
use crate::ir::{Expr, ExprKind, Function, Place, PlaceKind, Variable};

/// Writes to local memory that are remembered between two barriers.
const PENDING_WRITES: usize = 64;

/// An access of a local variable or parameter.
struct Touch {
    place: Handle<Place>,
    control: Control,
    variable: Handle<Variable>,
    /// The indices that lead to the element.
    indices: Vec<Handle<Expr>>,
}

struct GroupLints<'a, 'b> {
    linter: &'b mut Linter<'a>,
    function: &'b Function,
    summary: &'b Summary,
    /// The writes to local memory since the last barrier.
    pending: Vec<Touch>,
}

impl Linter<'_> {
    pub(super) fn group(&mut self, function: &Function, summary: &Summary, all: &[Summary]) {
        let mut lints = GroupLints {
            linter: self,
            function,
            summary,
            pending: Vec::new(),
        };
        for event in &summary.events {
            let control = Control {
                mask: summary.resolve(event.control.mask),
                ..event.control
            };
            match event.kind {
                EventKind::Call(callee, _) if !all[callee.index()].has_collective => {}
                EventKind::Collective | EventKind::Call(..) => lints.barrier(event, control),
                EventKind::Write {
                    place,
                    value,
                    updates,
                } => lints.write(place, control, summary.resolve(value), updates),
                EventKind::Read(place) => lints.read(place, control),
            }
        }
    }
}

impl GroupLints<'_, '_> {
    fn barrier(&mut self, event: &Event, control: Control) {
        self.pending.clear();
        if control.mask & (ID | DATA) == 0 {
            return;
        }
        let name = self.linter.syntax.spelling(event.span.token);
        let what = match event.kind {
            EventKind::Call(..) => format!("`{name}` holds a barrier, but this call"),
            _ if name.ends_with("barrier") => "this barrier".to_owned(),
            _ => format!("`{name}` acts as a barrier, but this call"),
        };
        let cause = control
            .cause
            .map(|cause| self.linter.locate(self.function.exprs[cause].span));
        self.linter
            .warn(
                Lint::DivergentBarrier,
                event.span,
                format!("{what} may be reached by only some work-items of a group"),
            )
            .help("let every work-item reach it, and put the condition around the work instead")
            .note("this condition can differ between work-items", cause);
    }

    fn write(&mut self, place: Handle<Place>, control: Control, value: u64, updates: bool) {
        let Place { ty, span, .. } = self.function.places[place];
        let is_alone = (control.mask | self.summary.called_under) & (SELECTS | UNKNOWN) != 0;
        let is_same_place = self.summary.of_address(place) & MAY_VARY == 0;
        if self.summary.uses_id
            && !is_alone
            && is_same_place
            && (updates || value & (ID | DATA) != 0)
        {
            let verb = if updates {
                "update"
            } else {
                "write their own values to"
            };
            let message = format!(
                "data race: many work-items {verb} `{}` at once",
                self.linter.quote(span)
            );
            self.linter
                .warn(Lint::DataRace, span, message)
                .help("use an atomic function such as `atomic_add` or `atomic_max`, or give each work-item its own element");
        }
        if ty.space == Space::Local && self.pending.len() < PENDING_WRITES {
            self.pending.extend(self.touch(place, control));
        }
    }

    fn touch(&self, place: Handle<Place>, control: Control) -> Option<Touch> {
        let mut indices = Vec::new();
        let variable = self.element(place, &mut indices)?;
        Some(Touch {
            place,
            control,
            variable,
            indices,
        })
    }

    fn element(
        &self,
        place: Handle<Place>,
        indices: &mut Vec<Handle<Expr>>,
    ) -> Option<Handle<Variable>> {
        let function = self.function;
        let unchanged = |pointer: Handle<Expr>| match function.exprs[pointer].kind {
            ExprKind::Read(variable) if function.variables[variable].is_unchanged() => {
                Some(variable)
            }
            _ => None,
        };
        let (variable, index) = match function.places[place].kind {
            PlaceKind::Variable(variable) => return Some(variable),
            PlaceKind::Global(_) => return None,
            PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => {
                return self.element(whole, indices);
            }
            PlaceKind::Element(whole, index) => (self.element(whole, indices)?, index),
            PlaceKind::Deref(pointer) => match function.exprs[pointer].kind {
                ExprKind::Offset {
                    pointer,
                    index,
                    is_backward: false,
                } => (unchanged(pointer)?, index),
                _ => return unchanged(pointer),
            },
        };
        indices.push(index);
        Some(variable)
    }

    /// The dimension, if the index is just `get_local_id(dimension)`.
    fn own_index(&self, index: Handle<Expr>) -> Option<i64> {
        let function = self.function;
        match function.exprs[function.underlying(index)].kind {
            ExprKind::Builtin(builtin, arguments)
                if self.linter.module.builtins[builtin].behaviour.role == Role::LocalId =>
            {
                function.integer(function.operand(arguments, 0))
            }
            _ => None,
        }
    }

    /// Whether an index names another element than that of the local id in `dimension`.
    fn is_anothers(&self, index: Handle<Expr>, dimension: i64) -> bool {
        let function = self.function;
        let is_uniform = |expr| self.summary.of(expr) & MAY_VARY == 0;
        let is_shift = |expr| is_uniform(expr) && function.integer(expr) != Some(0);
        match function.exprs[function.underlying(index)].kind {
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::BitXor, id, shift)
                if self.own_index(id) == Some(dimension) =>
            {
                is_shift(shift)
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, shift, id)
                if self.own_index(id) == Some(dimension) =>
            {
                is_shift(shift)
            }
            _ => {
                is_uniform(index)
                    || self
                        .own_index(index)
                        .is_some_and(|other| other != dimension)
            }
        }
    }

    /// Whether the index is `id + s` under the condition `id < s`, where nobody writes in the same step of a reduction.
    fn is_in_upper_half(&self, index: Handle<Expr>, condition: Option<Handle<Expr>>) -> bool {
        let function = self.function;
        let text = |expr: Handle<Expr>| self.linter.quote(function.exprs[expr].span);
        let ExprKind::Binary(BinaryOp::Add, a, b) = function.exprs[function.underlying(index)].kind
        else {
            return false;
        };
        let Some(ExprKind::Binary(BinaryOp::Lt, _, bound)) =
            condition.map(|condition| function.exprs[condition].kind)
        else {
            return false;
        };
        text(a) == text(bound) || text(b) == text(bound)
    }

    fn is_by_another(&self, write: &Touch, read: &Touch) -> bool {
        let function = self.function;
        let is_selected = read.control.mask & SELECTS != 0;
        if self.summary.of_address(write.place) & MAY_VARY == 0 {
            let may_be_equal = |(&a, &b)| {
                function
                    .integer(a)
                    .zip(function.integer(b))
                    .is_none_or(|(a, b)| a == b)
            };
            let is_by_one = write.control.mask & (ID | SELECTS) == ID | SELECTS;
            return is_by_one
                && !is_selected
                && write.indices.iter().zip(&read.indices).all(may_be_equal);
        }
        let is_same_step = write.control.cause == read.control.cause && write.place < read.place;
        if is_same_step
            && read
                .indices
                .iter()
                .any(|&index| self.is_in_upper_half(index, read.control.cause))
        {
            return false;
        }
        let dimensions: Option<Vec<i64>> = write
            .indices
            .iter()
            .map(|&index| self.own_index(index))
            .collect();
        // Work-item 0 reading element 0 reads its own.
        let differs = |(&index, dimension)| {
            self.is_anothers(index, dimension)
                && !(is_selected && function.integer(index) == Some(0))
        };
        dimensions.is_some_and(|dimensions| read.indices.iter().zip(dimensions).any(differs))
    }

    fn read(&mut self, place: Handle<Place>, control: Control) {
        let Place { ty, span, .. } = self.function.places[place];
        // Code written for lock-step warps marks its memory volatile, and means to do without barriers.
        if self.pending.is_empty() || ty.flags & VOLATILE != 0 {
            return;
        }
        let Some(read) = self.touch(place, control) else {
            return;
        };
        let mut writes = self
            .pending
            .iter()
            .filter(|write| write.variable == read.variable);
        let Some(last) = writes.clone().next_back() else {
            return;
        };
        if writes.all(|write| self.is_by_another(write, &read)) {
            let name = self
                .linter
                .syntax
                .name(self.function.variables[read.variable].name);
            let written = self.linter.locate(self.function.places[last.place].span);
            self.linter
                .warn(Lint::MissingBarrier, span, format!("this reads what another work-item wrote to `{name}`, with no barrier in between"))
                .help("call `barrier(CLK_LOCAL_MEM_FENCE)` after the write")
                .note("written here", Some(written));
        }
    }
}
