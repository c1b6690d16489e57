//! Lints on how the work-items of a group work together.

use super::{Lint, Linter};
use crate::analysis::uniformity::{DATA, Event, EventKind, ID, MAY_VARY, SELECTS, UNKNOWN};
use crate::base::operator::BinaryOp;
use crate::base::types::{Space, VOLATILE};
use crate::front::tree::{ExprId, ExprKind, FunctionId, VarId};

/// Writes to local memory that are remembered between two barriers.
const PENDING_WRITES: usize = 64;

impl Linter<'_> {
    pub(super) fn group(&mut self, function: FunctionId) {
        let uniformity = &self.program.analysis().uniformity;
        let summary = &uniformity.functions[function as usize];
        let mut pending: Vec<Event> = Vec::new();
        for &event in &summary.events {
            let event = Event {
                control: uniformity.resolve(function, event.control),
                ..event
            };
            match event.kind {
                EventKind::Call(callee)
                    if !uniformity.functions[callee as usize].has_collective => {}
                EventKind::Collective | EventKind::Call(_) => {
                    pending.clear();
                    if event.control & (ID | DATA) != 0 {
                        self.divergent_barrier(event);
                    }
                }
                EventKind::Write { value, updates } => {
                    let is_alone =
                        (event.control | summary.called_under) & (SELECTS | UNKNOWN) != 0;
                    if summary.uses_id
                        && !is_alone
                        && uniformity.of(function, event.expr) & MAY_VARY == 0
                        && (updates || uniformity.resolve(function, value) & (ID | DATA) != 0)
                    {
                        self.data_race(event, updates);
                    }
                    if self.tree.ty(event.expr).space == Space::Local
                        && pending.len() < PENDING_WRITES
                    {
                        pending.push(event);
                    }
                }
                EventKind::Read => self.missing_barrier(function, event, &pending),
            }
        }
    }

    fn divergent_barrier(&mut self, event: Event) {
        let name = self.program.spelling(self.tree.expr(event.expr).token);
        let what = match event.kind {
            EventKind::Call(_) => format!("`{name}` holds a barrier, but this call"),
            _ if name.ends_with("barrier") => "this barrier".to_owned(),
            _ => format!("`{name}` acts as a barrier, but this call"),
        };
        let cause = event.cause.and_then(|cause| self.locate(cause));
        self.warn(
            Lint::DivergentBarrier,
            event.expr,
            format!("{what} may be reached by only some work-items of a group"),
        )
        .help("let every work-item reach it, and put the condition around the work instead")
        .note("this condition can differ between work-items", cause);
    }

    fn data_race(&mut self, event: Event, updates: bool) {
        let place = self.program.quote(event.expr);
        self.warn(
            Lint::DataRace,
            event.expr,
            format!(
                "data race: many work-items {} `{place}` at once",
                if updates { "update" } else { "write their own values to" }
            ),
        )
        .help("use an atomic function such as `atomic_add` or `atomic_max`, or give each work-item its own element");
    }

    /// The local variable or parameter that a place lies in, and the indices that lead to it.
    fn element(&self, place: ExprId) -> Option<(VarId, Vec<ExprId>)> {
        match self.tree.expr(self.tree.whole_object(place)).kind {
            ExprKind::Variable(variable)
                if !self.tree.types.is_pointer(self.tree.variable(variable).ty)
                    || !self.tree.variable(variable).reassigned =>
            {
                Some((variable, Vec::new()))
            }
            ExprKind::Decay(inner) | ExprKind::Deref(inner) => self.element(inner),
            ExprKind::Index(pointer, index) => self
                .element(pointer)
                .map(|(variable, indices)| (variable, [indices, vec![index]].concat())),
            _ => None,
        }
    }

    /// The dimension, if the index is just `get_local_id(dimension)`.
    fn own_index(&self, index: ExprId) -> Option<i64> {
        match self.tree.builtin_call(self.tree.underlying(index))? {
            (crate::front::builtins::Role::LocalId, [dimension]) => self.tree.integer(*dimension),
            _ => None,
        }
    }

    /// Whether an index, unlike `own`, names another work-item's element.
    fn is_anothers(&self, function: FunctionId, index: ExprId, own: i64) -> bool {
        let is_uniform = |id| self.program.analysis().uniformity.of(function, id) & MAY_VARY == 0;
        match self.tree.expr(self.tree.underlying(index)).kind {
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::BitXor, a, b)
                if self.own_index(a) == Some(own) =>
            {
                is_uniform(b) && self.tree.integer(b) != Some(0)
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b)
                if self.own_index(b) == Some(own) =>
            {
                is_uniform(a) && self.tree.integer(a) != Some(0)
            }
            _ => {
                is_uniform(index)
                    || self
                        .own_index(index)
                        .is_some_and(|dimension| dimension != own)
            }
        }
    }

    /// Whether the index is `id + s` under the condition `id < s`, where nobody writes in the same step of a reduction.
    fn is_in_upper_half(&self, index: ExprId, condition: Option<ExprId>) -> bool {
        match (
            self.tree.expr(self.tree.underlying(index)).kind,
            condition.map(|condition| self.tree.expr(condition).kind),
        ) {
            (
                ExprKind::Binary(BinaryOp::Add, a, b),
                Some(ExprKind::Binary(BinaryOp::Lt, _, bound)),
            ) => [a, b]
                .iter()
                .any(|&part| self.program.quote(part) == self.program.quote(bound)),
            _ => false,
        }
    }

    fn missing_barrier(&mut self, function: FunctionId, read: Event, pending: &[Event]) {
        // Code written for lock-step warps marks its memory volatile, and means to do without barriers.
        let Some((variable, indices)) = self
            .element(read.expr)
            .filter(|_| !pending.is_empty() && self.tree.ty(read.expr).flags & VOLATILE == 0)
        else {
            return;
        };
        let writes: Vec<(Event, Vec<ExprId>)> = pending
            .iter()
            .filter_map(|&write| {
                self.element(write.expr)
                    .filter(|element| element.0 == variable)
                    .map(|element| (write, element.1))
            })
            .collect();
        let is_by_another = |(write, written): &(Event, Vec<ExprId>)| {
            if self.program.analysis().uniformity.of(function, write.expr) & MAY_VARY == 0 {
                let same_place = written.iter().zip(&indices).all(|(&a, &b)| {
                    self.tree
                        .integer(a)
                        .zip(self.tree.integer(b))
                        .is_none_or(|(a, b)| a == b)
                });
                return write.control & (ID | SELECTS) == ID | SELECTS
                    && read.control & SELECTS == 0
                    && same_place;
            }
            if write.cause == read.cause
                && write.expr < read.expr
                && indices
                    .iter()
                    .any(|&index| self.is_in_upper_half(index, read.cause))
            {
                return false;
            }
            // Work-item 0 reading element 0 reads its own.
            let own: Option<Vec<i64>> =
                written.iter().map(|&index| self.own_index(index)).collect();
            let differs = |(&index, own): (&ExprId, i64)| {
                self.is_anothers(function, index, own)
                    && !(read.control & SELECTS != 0 && self.tree.integer(index) == Some(0))
            };
            own.is_some_and(|own| indices.iter().zip(own).any(differs))
        };
        if let Some((write, _)) = writes.last().filter(|_| writes.iter().all(is_by_another)) {
            let (name, written) = (
                self.program.name(self.tree.variable(variable).name),
                self.locate(write.expr),
            );
            self.warn(
                Lint::MissingBarrier,
                read.expr,
                format!("this reads what another work-item wrote to `{name}`, with no barrier in between"),
            )
            .help("call `barrier(CLK_LOCAL_MEM_FENCE)` after the write")
            .note("written here", written);
        }
    }
}
