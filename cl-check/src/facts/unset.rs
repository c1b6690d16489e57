//! The private variables that may be used before the whole of them has been set.

use crate::base::handle::{Handle, Table};
use crate::base::types::Space;
use crate::ir::{
    Block, Expr, ExprKind, Function, Label, Place, PlaceKind, Selector, StatementKind, Variable,
    VariableKind,
};

/// A bit for each variable that may be unset; `None` where control cannot be.
type State = Option<Vec<u64>>;

fn merge(into: &mut State, other: State) {
    match (into.as_mut(), other) {
        (Some(bits), Some(other)) => {
            for (word, other) in bits.iter_mut().zip(other) {
                *word |= other;
            }
        }
        (None, other) => *into = other,
        (Some(_), None) => {}
    }
}

struct Walk<'a> {
    function: &'a Function,
    /// The bit of each variable that is watched.
    bits: Table<Variable, Option<usize>>,
    state: State,
    at_break: Table<Label, State>,
    at_continue: Table<Label, State>,
    found: Vec<Handle<Variable>>,
}

/// In the order of their first such uses.
pub fn used_unset(function: &Function) -> Vec<Handle<Variable>> {
    let mut bits = Table::new(function.variables.len(), None);
    let mut watched = 0usize;
    let mut watch = |variable| {
        if Option::<usize>::is_none(&bits[variable]) {
            bits[variable] = Some(watched);
            watched += 1;
        }
    };
    // A jump can pass an initialiser.
    let mut has_jumps = function.has_goto;
    for statement in function.statements.items() {
        match statement.kind {
            StatementKind::Declare(variable) => watch(variable),
            StatementKind::Switch { .. } => has_jumps = true,
            _ => {}
        }
    }
    if has_jumps {
        for variable in function.variables.handles() {
            let Variable { kind, ty, .. } = function.variables[variable];
            if kind == VariableKind::Declared && ty.space == Space::Private {
                watch(variable);
            }
        }
    }
    if watched == 0 {
        return Vec::new();
    }
    let mut walk = Walk {
        function,
        bits,
        state: Some(vec![u64::MAX; watched.div_ceil(64)]),
        at_break: Table::new(function.labels.len(), None),
        at_continue: Table::new(function.labels.len(), None),
        found: Vec::new(),
    };
    walk.block(function.body);
    walk.found
}

impl Walk<'_> {
    fn set(&mut self, variable: Handle<Variable>, is_unset: bool) {
        if let (Some(bit), Some(state)) = (self.bits[variable], &mut self.state) {
            state[bit / 64] =
                state[bit / 64] & !(1 << (bit % 64)) | u64::from(is_unset) << (bit % 64);
        }
    }

    fn note_use(&mut self, variable: Handle<Variable>) {
        if let (Some(bit), Some(state)) = (self.bits[variable], &self.state)
            && state[bit / 64] >> (bit % 64) & 1 == 1
        {
            self.bits[variable] = None;
            self.found.push(variable);
        }
    }

    fn note_place(&mut self, place: Handle<Place>) {
        if let Some(variable) = self.function.root_variable(place) {
            self.note_use(variable);
        }
    }

    fn expr(&mut self, expr: Handle<Expr>) {
        let kind = self.function.exprs[expr].kind;
        match kind {
            ExprKind::Integer(_) | ExprKind::Float(_) => return,
            ExprKind::Read(variable) => return self.note_use(variable),
            ExprKind::Address(place) => self.note_place(place),
            _ => {}
        }
        self.function
            .for_each_operand(kind, &mut |operand| self.expr(operand));
    }

    fn block(&mut self, block: Block) {
        for statement in block {
            let kind = self.function.statements[statement].kind;
            self.function
                .for_each_expr(kind, &mut |expr| self.expr(expr));
            self.statement(kind);
        }
    }

    fn statement(&mut self, kind: StatementKind) {
        match kind {
            StatementKind::Declare(variable) => self.set(variable, true),
            StatementKind::Assign { target, .. } => self.set(target, false),
            StatementKind::Load { place, .. } => self.note_place(place),
            StatementKind::Store { place, .. } => {
                if let PlaceKind::Variable(variable) = self.function.places[place].kind {
                    self.set(variable, false);
                }
            }
            StatementKind::If {
                then, otherwise, ..
            } => {
                let before = self.state.clone();
                self.block(then);
                let after_then = std::mem::replace(&mut self.state, before);
                self.block(otherwise);
                merge(&mut self.state, after_then);
            }
            // A later round starts with no less set than the first: what it declares, it declares again.
            StatementKind::Loop { label, body, step } => {
                self.block(body);
                merge(&mut self.state, self.at_continue[label].take());
                self.block(step);
                self.state = self.at_break[label].take();
            }
            StatementKind::Switch { label, cases, .. } => {
                let before = self.state.take();
                let cases = &self.function.cases[cases];
                for case in cases {
                    merge(&mut self.state, before.clone());
                    self.block(case.body);
                }
                merge(&mut self.state, self.at_break[label].take());
                if cases.iter().all(|case| case.selector != Selector::Default) {
                    merge(&mut self.state, before);
                }
            }
            StatementKind::Labelled { label, body } => {
                self.block(body);
                merge(&mut self.state, self.at_break[label].take());
            }
            StatementKind::Break(label) => merge(&mut self.at_break[label], self.state.take()),
            StatementKind::Continue(label) => {
                merge(&mut self.at_continue[label], self.state.take())
            }
            StatementKind::Return(_) => self.state = None,
            _ => {}
        }
    }
}
