//! Copies the kernel's body so that it has one way out, and in lockstep one place for its barriers.

use super::draft::Draft;
use super::lockstep::Lockstep;
use crate::base::handle::{Handle, Table};
use crate::base::types::Kind;
use crate::ir::{
    Builder, Expr, ExprKind, Function, Label, Operands, StatementKind, Translate, Variable,
    VariableKind,
};

/// Functions with barriers are inlined up to this many statements in all.
pub const MOST_STATEMENTS: usize = 2_000_000;

/// One function's body on its way into the kernel.
pub struct Inliner<'a, 'b> {
    draft: &'b mut Draft<'a>,
    functions: &'b [Function],
    builder: &'b mut Builder,
    /// `None` where barriers stay where they are.
    lockstep: Option<&'b mut Lockstep>,
    source: &'b Function,
    variables: Table<Variable, Option<Handle<Variable>>>,
    /// No variable can be set to an image or a sampler, so the argument stands in for the parameter.
    handles: Table<Variable, Option<Handle<Expr>>>,
    labels: Table<Label, Option<Handle<Label>>>,
    end: Handle<Label>,
    result: Option<Handle<Variable>>,
}

impl<'a, 'b> Inliner<'a, 'b> {
    pub fn new(
        draft: &'b mut Draft<'a>,
        functions: &'b [Function],
        builder: &'b mut Builder,
        lockstep: Option<&'b mut Lockstep>,
        source: &'b Function,
    ) -> Self {
        Self {
            end: builder.label(),
            draft,
            functions,
            builder,
            lockstep,
            source,
            variables: Table::new(source.variables.len(), None),
            handles: Table::new(source.variables.len(), None),
            labels: Table::new(source.labels.len(), None),
            result: None,
        }
    }

    /// Pushes the kernel's own body. The builder's function has the same variables.
    pub fn kernel(mut self) {
        for variable in self.source.variables.handles() {
            self.variables[variable] = Some(variable);
        }
        self.body();
    }

    fn body(&mut self) {
        let body = self.block(self.source.body);
        self.builder.push(StatementKind::Labelled {
            label: self.end,
            body,
        });
    }

    fn call(
        &mut self,
        target: Option<Handle<Variable>>,
        callee: Handle<Function>,
        arguments: Operands,
    ) {
        let arguments = self.operands(arguments);
        let result = target.map(|target| self.variable(target));
        if self.builder.function.statements.len() > MOST_STATEMENTS {
            return;
        }
        let source = &self.functions[callee.index()];
        let mut inner = Inliner::new(
            self.draft,
            self.functions,
            self.builder,
            self.lockstep.as_deref_mut(),
            source,
        );
        inner.result = result;
        for (position, &parameter) in source.parameters.iter().enumerate() {
            let argument = inner.builder.function.operand(arguments, position);
            if matches!(
                inner.draft.types.kind(source.variables[parameter].ty),
                Kind::Image(..) | Kind::Sampler
            ) {
                inner.handles[parameter] = Some(argument);
                continue;
            }
            let variable = inner.variable(parameter);
            if source.variables[parameter].is_register {
                inner.builder.assign(variable, argument);
            } else {
                let place = inner.builder.variable_place(variable);
                inner.builder.store(place, argument);
            }
        }
        inner.body();
    }
}

impl<'b> Translate<'b> for Inliner<'_, 'b> {
    fn source(&self) -> &'b Function {
        self.source
    }

    fn builder(&mut self) -> &mut Builder {
        self.builder
    }

    fn variable(&mut self, handle: Handle<Variable>) -> Handle<Variable> {
        let mut variable = self.source.variables[handle];
        if variable.kind == VariableKind::Parameter {
            variable.kind = VariableKind::Declared;
        }
        *self.variables[handle].get_or_insert_with(|| self.builder.function.variables.add(variable))
    }

    fn label(&mut self, label: Handle<Label>) -> Handle<Label> {
        *self.labels[label]
            .get_or_insert_with(|| self.builder.function.labels.add(self.source.labels[label]))
    }

    fn expr(&mut self, expr: Handle<Expr>) -> Handle<Expr> {
        match self.source.exprs[expr].kind {
            ExprKind::Read(variable) => {
                self.handles[variable].unwrap_or_else(|| self.same_expr(expr))
            }
            _ => self.same_expr(expr),
        }
    }

    fn statement(&mut self, kind: StatementKind) {
        let collective = &self.draft.assessment.forks.collective;
        match kind {
            StatementKind::Return(value) => {
                if let Some((result, value)) = self.result.zip(value) {
                    let value = self.expr(value);
                    self.builder.assign(result, value);
                }
                self.builder.push(StatementKind::Break(self.end));
            }
            StatementKind::Call {
                target,
                callee,
                arguments,
            } if self.lockstep.is_some() && collective.contains(&Handle::at(callee.index())) => {
                self.call(target, callee, arguments)
            }
            StatementKind::Builtin {
                target,
                builtin,
                arguments,
            } if self.lockstep.is_some()
                && self.draft.module.builtins[builtin]
                    .behaviour
                    .is_collective() =>
            {
                let arguments = self.operands(arguments);
                let target = target.map(|target| self.variable(target));
                if let Some(lockstep) = &mut self.lockstep {
                    lockstep.pause(self.draft, self.builder, target, builtin, arguments);
                }
            }
            _ => self.same_statement(kind),
        }
    }
}
