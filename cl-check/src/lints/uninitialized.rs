//! Variables that are read before anything can have been assigned to them.

use super::linter::Linter;
use crate::base::handle::{Handle, Table};
use crate::base::lint::Lint;
use crate::ir::{Block, Expr, ExprKind, Function, Span, StatementKind, Variable};

#[derive(Clone, Copy)]
enum State {
    /// It may have a value, or is not watched.
    Settled,
    /// It was declared inside this many loops, and nothing has been assigned since.
    Empty { loops: usize },
    /// It was read so. An earlier round of a loop may still turn out to have given it a value.
    Suspect { loops: usize, read: Span },
}

struct Walk<'a> {
    function: &'a Function,
    states: Table<Variable, State>,
    /// For a temporary, the suspect variable that it was loaded from.
    sources: Table<Variable, Option<Handle<Variable>>>,
    loops: usize,
    suspects: Vec<Handle<Variable>>,
    found: Vec<(Handle<Variable>, Span)>,
}

impl Linter<'_> {
    pub(super) fn uninitialized(&mut self, function: &Function) {
        let mut has_candidate = false;
        for statement in function.statements.items() {
            match statement.kind {
                StatementKind::Declare(variable) => {
                    has_candidate |= !function.variables[variable].is_addressed
                }
                StatementKind::Assembly(_) => return,
                _ => {}
            }
        }
        if !has_candidate || function.has_goto {
            return;
        }
        let mut walk = Walk {
            function,
            states: Table::new(function.variables.len(), State::Settled),
            sources: Table::new(function.variables.len(), None),
            loops: 0,
            suspects: Vec::new(),
            found: Vec::new(),
        };
        walk.block(function.body);
        for (variable, read) in walk.found {
            let variable = &function.variables[variable];
            let message = format!(
                "`{}` is read before it has a value",
                self.syntax.name(variable.name)
            );
            let declared = self.syntax.locate(variable.token);
            self.warn(Lint::Uninitialized, read, message)
                .help("give it an initial value")
                .note("declared here", Some(declared));
        }
    }
}

impl Walk<'_> {
    fn block(&mut self, block: Block) {
        let function = self.function;
        for statement in block {
            let kind = function.statements[statement].kind;
            function.for_each_expr(kind, &mut |expr| self.expr(expr));
            match kind {
                StatementKind::Declare(variable) if !function.variables[variable].is_addressed => {
                    self.states[variable] = State::Empty { loops: self.loops }
                }
                StatementKind::Assign { target, value } => self.write(target, value),
                StatementKind::Store { place, value } => {
                    if let Some(variable) = function.root_variable(place) {
                        self.write(variable, value);
                    }
                }
                StatementKind::Load { target, place, .. } => {
                    if let Some(variable) = function.root_variable(place) {
                        self.read(variable, function.places[function.root(place)].span);
                        self.sources[target] = Some(variable);
                    }
                }
                StatementKind::Loop { body, step, .. } => {
                    self.loops += 1;
                    self.block(body);
                    self.block(step);
                    self.loops -= 1;
                    self.convict();
                }
                _ => function.for_each_block(kind, &mut |inner| self.block(inner)),
            }
        }
    }

    fn expr(&mut self, expr: Handle<Expr>) {
        let Expr { kind, span, .. } = self.function.exprs[expr];
        match kind {
            ExprKind::Integer(_) | ExprKind::Float(_) => {}
            ExprKind::Read(variable) => self.read(variable, span),
            _ => self
                .function
                .for_each_operand(kind, &mut |operand| self.expr(operand)),
        }
    }

    fn read(&mut self, variable: Handle<Variable>, read: Span) {
        if let State::Empty { loops } = self.states[variable] {
            self.states[variable] = State::Suspect { loops, read };
            self.suspects.push(variable);
            self.convict();
        }
    }

    fn write(&mut self, variable: Handle<Variable>, value: Handle<Expr>) {
        match self.states[variable] {
            State::Suspect { .. } if self.depends_on(value, variable) => {}
            _ => self.states[variable] = State::Settled,
        }
    }

    fn depends_on(&self, expr: Handle<Expr>, variable: Handle<Variable>) -> bool {
        let kind = self.function.exprs[expr].kind;
        let mut found = matches!(kind, ExprKind::Read(read) if read == variable || self.sources[read] == Some(variable));
        self.function.for_each_operand(kind, &mut |operand| {
            found = found || self.depends_on(operand, variable)
        });
        found
    }

    /// Reports the suspects that no open loop can clear any more.
    fn convict(&mut self) {
        for variable in std::mem::take(&mut self.suspects) {
            match self.states[variable] {
                State::Suspect { loops, read } if loops >= self.loops => {
                    self.found.push((variable, read));
                    self.states[variable] = State::Settled;
                }
                State::Suspect { .. } => self.suspects.push(variable),
                _ => {}
            }
        }
    }
}
