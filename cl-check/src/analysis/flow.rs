//! Where control can go from a statement.

use crate::front::tree::{FunctionId, StmtId, StmtKind, Tree};

impl Tree {
    /// Calls `visit` with each statement directly inside this one.
    pub fn for_each_child(&self, id: StmtId, visit: &mut dyn FnMut(StmtId)) {
        match self.stmt(id).kind {
            StmtKind::Block(list) => self.list(list).iter().for_each(|&child| visit(child)),
            StmtKind::If(_, then, otherwise) => [then].into_iter().chain(otherwise).for_each(visit),
            StmtKind::Loop(parts) => parts.init.into_iter().chain([parts.body]).for_each(visit),
            StmtKind::Switch(_, child) | StmtKind::Case(_, child) | StmtKind::Label(_, child) => {
                visit(child)
            }
            _ => {}
        }
    }

    fn any_child(&self, id: StmtId, test: &dyn Fn(StmtId) -> bool) -> bool {
        let mut found = false;
        self.for_each_child(id, &mut |child| found = found || test(child));
        found
    }

    /// Whether it holds a `break` that leaves the loop or `switch` around it.
    fn breaks(&self, id: StmtId) -> bool {
        match self.stmt(id).kind {
            StmtKind::Break => true,
            StmtKind::Loop(_) | StmtKind::Switch(..) => false,
            _ => self.any_child(id, &|child| self.breaks(child)),
        }
    }

    /// Whether it holds a `case` or `default` of the `switch` around it; only `default` if `only_default`.
    pub fn has_case(&self, id: StmtId, only_default: bool) -> bool {
        match self.stmt(id).kind {
            StmtKind::Case(values, _) if values.is_none() || !only_default => true,
            StmtKind::Switch(..) => false,
            _ => self.any_child(id, &|child| self.has_case(child, only_default)),
        }
    }

    /// Whether a function that has a result can reach its end without returning one.
    pub fn may_miss_return(&self, id: FunctionId) -> bool {
        !self.result_type(id).is_void()
            && self
                .function(id)
                .body
                .is_some_and(|body| self.can_complete(body))
    }

    /// Whether control can run off the end of the statement. Errs towards yes.
    fn can_complete(&self, id: StmtId) -> bool {
        match self.stmt(id).kind {
            StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => false,
            StmtKind::Block(list) => self.list(list).iter().fold(true, |reached, &item| {
                let is_entered = reached
                    || matches!(
                        self.stmt(item).kind,
                        StmtKind::Label(..) | StmtKind::Case(..)
                    );
                is_entered && self.can_complete(item)
            }),
            StmtKind::If(_, then, Some(otherwise)) => {
                self.can_complete(then) || self.can_complete(otherwise)
            }
            StmtKind::Loop(parts) => {
                parts
                    .condition
                    .is_some_and(|test| self.expr(test).constant.truth() != Some(true))
                    || self.breaks(parts.body)
            }
            StmtKind::Switch(_, body) => {
                !self.has_case(body, true) || self.breaks(body) || self.can_complete(body)
            }
            StmtKind::Case(_, inner) | StmtKind::Label(_, inner) => self.can_complete(inner),
            _ => true,
        }
    }
}
