//! `goto`, and a `case` inside another statement. No later pass meets either.
//!
//! A label whose jumps all come earlier in its own block is the end of a `Labelled` statement. Any
//! other is an entry: a jump sets a state variable to its number, and restarts a loop around the
//! whole body, which then skips to that entry.

use super::Lowerer;
use crate::base::handle::{Handle, Table};
use crate::base::text::symbol::Symbol;
use crate::base::types::Type;
use crate::front::tree::{self, StmtId, StmtKind};
use crate::ir::builder::Mark;
use crate::ir::{
    Block, Builder, Case, Expr, Function, Label, Rewrite, Selector, StatementKind, Variable,
    make_resumable,
};
use std::collections::BTreeMap;

/// The innermost block of the source.
#[derive(Clone, Copy)]
pub struct Scope {
    start: Mark,
    jumps_before: usize,
}

#[derive(Default)]
struct Destination {
    label: Option<Handle<Label>>,
    jumps_left: usize,
    /// How many jumps to any label came before the first to this one.
    first_jump: Option<usize>,
}

#[derive(Default)]
pub struct Gotos {
    pub scope: Option<Scope>,
    jumps: usize,
    destinations: BTreeMap<Symbol, Destination>,
    buried_cases: BTreeMap<StmtId, Handle<Label>>,
    /// The number of each label that is an entry, from 1.
    entries: BTreeMap<Handle<Label>, u32>,
}

impl Gotos {
    /// Returns the scope to go back to.
    #[inline(always)]
    pub fn enter(&mut self, start: Mark) -> Option<Scope> {
        let outer = self.scope;
        self.scope = Some(Scope {
            start,
            jumps_before: self.jumps,
        });
        outer
    }
}

impl Lowerer<'_> {
    pub(super) fn count_gotos(&mut self, source: &tree::Function) {
        if !source.has_goto {
            return;
        }
        self.builder.function.has_goto = true;
        for id in source.stmts.clone() {
            if let StmtKind::Goto(name) = self.tree.stmt(id).kind {
                self.gotos.destinations.entry(name).or_default().jumps_left += 1;
            }
        }
    }

    pub(super) fn goto(&mut self, name: Symbol) {
        let destination = self.gotos.destinations.entry(name).or_default();
        let label = *destination
            .label
            .get_or_insert_with(|| self.builder.label());
        destination.jumps_left = destination.jumps_left.saturating_sub(1);
        destination.first_jump.get_or_insert(self.gotos.jumps);
        self.gotos.jumps += 1;
        self.builder.push(StatementKind::Break(label));
    }

    pub(super) fn place_label(&mut self, name: Symbol) {
        let Some(destination) = self.gotos.destinations.get_mut(&name) else {
            return;
        };
        let label = *destination
            .label
            .get_or_insert_with(|| self.builder.label());
        match self.gotos.scope {
            Some(scope)
                if destination.jumps_left == 0
                    && destination.first_jump >= Some(scope.jumps_before) =>
            {
                let body = self.builder.close(scope.start);
                self.builder.push(StatementKind::Labelled { label, body });
            }
            _ => self.entry_here(label),
        }
    }

    fn entry_here(&mut self, label: Handle<Label>) {
        let number = self.gotos.entries.len() as u32 + 1;
        self.gotos.entries.insert(label, number);
        self.builder.function.has_goto = true;
        self.builder.push(StatementKind::Entry(number));
    }

    /// All the cases of a `switch` with these items, if one of them lies inside another statement.
    pub(super) fn buried_cases(&self, items: &[StmtId]) -> Option<Vec<StmtId>> {
        let mut cases = Vec::new();
        let mut outermost = 0;
        for mut item in items.iter().copied() {
            self.collect_cases(item, &mut cases);
            while let StmtKind::Case(_, inner) = self.tree.stmt(item).kind {
                outermost += 1;
                item = inner;
            }
        }
        (cases.len() > outermost).then_some(cases)
    }

    fn collect_cases(&self, id: StmtId, cases: &mut Vec<StmtId>) {
        match self.tree.stmt(id).kind {
            StmtKind::Case(_, inner) => {
                cases.push(id);
                self.collect_cases(inner, cases);
            }
            StmtKind::Block(items) => {
                for &item in self.tree.list(items) {
                    self.collect_cases(item, cases);
                }
            }
            StmtKind::If(_, then, otherwise) => {
                self.collect_cases(then, cases);
                if let Some(otherwise) = otherwise {
                    self.collect_cases(otherwise, cases);
                }
            }
            StmtKind::Loop(tree::Loop { body: inner, .. }) | StmtKind::Label(_, inner) => {
                self.collect_cases(inner, cases)
            }
            _ => {}
        }
    }

    /// A `switch` whose cases only jump to the real ones, and a jump to `end` for when none is chosen.
    pub(super) fn jump_to_cases(
        &mut self,
        subject: Handle<Expr>,
        cases: &[StmtId],
        end: Handle<Label>,
    ) {
        let mut jumps = Vec::new();
        for &id in cases {
            let StmtKind::Case(values, _) = self.tree.stmt(id).kind else {
                continue;
            };
            let label = self.builder.label();
            self.gotos.buried_cases.insert(id, label);
            let body = self
                .builder
                .block(|builder| builder.push(StatementKind::Break(label)));
            jumps.push(Case {
                selector: self.selector(values),
                body,
            });
        }
        let label = self.builder.label();
        let cases = self.builder.function.cases.add_all(&jumps);
        self.builder.push(StatementKind::Switch {
            label,
            subject,
            cases,
        });
        self.builder.push(StatementKind::Break(end));
    }

    pub(super) fn buried_case(&mut self, id: StmtId) {
        if let Some(label) = self.gotos.buried_cases.remove(&id) {
            self.entry_here(label);
        }
    }

    /// Puts the function's body together. Every path through it ends in a `Return` if it has a result.
    pub(super) fn finish(&mut self, prologue: Block, mut body: Block) {
        let function = &self.builder.function;
        let has_result = !function.result.is_void();
        let may_miss_return = has_result && Flow::new(function).passes(body, true);
        self.builder.function.may_miss_return = may_miss_return;
        let has_entries = !self.gotos.entries.is_empty();
        if has_entries {
            body = self.dispatch(body);
        }
        let needs_return = may_miss_return || has_result && has_entries;
        if needs_return || !prologue.is_empty() {
            body = self.builder.block(|builder| {
                builder.splice(prologue);
                builder.splice(body);
                if needs_return {
                    builder.leave();
                }
            });
        }
        self.builder.function.body = body;
    }

    fn dispatch(&mut self, body: Block) -> Block {
        let state = self.builder.scratch(Type::INT);
        let restart = self.builder.label();
        let mut jumps = Jumps {
            builder: &mut self.builder,
            entries: &self.gotos.entries,
            state,
            restart,
        };
        let body = jumps.block(body);
        let body = make_resumable(&mut self.builder, body, state);
        let body = self.restartable(restart, body);
        self.builder.block(|builder| {
            let running = builder.int(0);
            builder.assign(state, running);
            builder.splice(body);
        })
    }
}

/// Turns each jump to an entry into a restart.
struct Jumps<'a> {
    builder: &'a mut Builder,
    entries: &'a BTreeMap<Handle<Label>, u32>,
    state: Handle<Variable>,
    restart: Handle<Label>,
}

impl Rewrite for Jumps<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }

    fn statement(&mut self, kind: StatementKind) {
        if let StatementKind::Break(label) = kind
            && let Some(&number) = self.entries.get(&label)
        {
            let number = self.builder.int(number.into());
            self.builder.assign(self.state, number);
            self.builder.push(StatementKind::Continue(self.restart));
        } else {
            self.descend(kind);
        }
    }
}

/// Where control can get, taking every entry as reached.
struct Flow<'a> {
    function: &'a Function,
    is_left: Table<Label, bool>,
    is_continued: Table<Label, bool>,
}

impl<'a> Flow<'a> {
    fn new(function: &'a Function) -> Self {
        let none = Table::new(function.labels.len(), false);
        Self {
            function,
            is_left: none.clone(),
            is_continued: none,
        }
    }

    /// Whether control can run off the end of the block.
    fn passes(&mut self, block: Block, mut is_reached: bool) -> bool {
        let function = self.function;
        for statement in block {
            is_reached = match function.statements[statement].kind {
                StatementKind::Entry(_) => true,
                StatementKind::Return(_) => false,
                StatementKind::Break(label) => {
                    self.is_left[label] |= is_reached;
                    false
                }
                StatementKind::Continue(label) => {
                    self.is_continued[label] |= is_reached;
                    false
                }
                StatementKind::If {
                    then, otherwise, ..
                } => self.passes(then, is_reached) | self.passes(otherwise, is_reached),
                StatementKind::Labelled { label, body } => {
                    self.passes(body, is_reached) || self.is_left[label]
                }
                StatementKind::Loop { label, body, step } => {
                    let steps = self.passes(body, is_reached || function.has_goto)
                        || self.is_continued[label];
                    self.passes(step, steps);
                    self.is_left[label]
                }
                StatementKind::Switch { label, cases, .. } => {
                    let mut falls_through = false;
                    let mut has_default = false;
                    for case in &function.cases[cases] {
                        has_default |= case.selector == Selector::Default;
                        falls_through = self.passes(case.body, falls_through || is_reached);
                    }
                    falls_through || self.is_left[label] || is_reached && !has_default
                }
                _ => is_reached,
            };
        }
        is_reached
    }
}
