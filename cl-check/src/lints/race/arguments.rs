//! Numbers for the few arguments whose use shows what they stand for. The others stay unknown.

use super::launch::{Argument, Launch};
use super::outline::scaling;
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::front::builtins::Role;
use crate::ir::{Expr, ExprKind, Function, Module, StatementKind, Variable, VariableKind};

const RADIUS: i64 = 2;
/// The uses that are noted of each kind.
const USES: usize = 16;

struct Uses<'a> {
    module: &'a Module,
    kernel: &'a Function,
    launch: &'a Launch,
}

pub fn likely_arguments(module: &Module, kernel: &Function, launch: &Launch) -> Vec<Argument> {
    let is_integer = |&parameter: &Handle<Variable>| kernel.variables[parameter].ty.is_integer();
    if !kernel.parameters.iter().any(is_integer) {
        return Vec::new();
    }
    let uses = Uses {
        module,
        kernel,
        launch,
    };
    let mut arguments: Vec<Argument> = Vec::new();
    for argument in [uses.loop_starts(), uses.mirrored_lengths()].concat() {
        if arguments
            .iter()
            .all(|known| known.parameter != argument.parameter)
        {
            arguments.push(argument);
        }
    }
    arguments
}

impl Uses<'_> {
    fn kind(&self, expr: Handle<Expr>) -> ExprKind {
        self.kernel.exprs[self.kernel.underlying(expr)].kind
    }

    fn parameter(&self, expr: Handle<Expr>) -> Option<Handle<Variable>> {
        let ExprKind::Read(handle) = self.kind(expr) else {
            return None;
        };
        let variable = &self.kernel.variables[handle];
        let is_wide = variable
            .ty
            .as_integer()
            .is_some_and(|scalar| scalar.size() >= 4);
        (variable.kind == VariableKind::Parameter && is_wide).then_some(handle)
    }

    /// `r` of a loop from `-r`, and `n` of a loop that keeps halving `n / 2`.
    fn loop_starts(&self) -> Vec<Argument> {
        let kernel = self.kernel;
        let mut found = Vec::new();
        for statement in kernel.statements.items() {
            let StatementKind::Loop { step, .. } = statement.kind else {
                continue;
            };
            for statement in &kernel.statements[step] {
                if let StatementKind::Assign { target, value } = statement.kind
                    && found.len() < USES
                {
                    found.extend(self.loop_start(target, value));
                }
            }
        }
        found
    }

    fn loop_start(&self, counter: Handle<Variable>, next: Handle<Expr>) -> Option<Argument> {
        let launch = self.launch;
        let step = scaling(self.kernel, counter, next);
        let (operand, value) = match self.kind(self.kernel.variables[counter].first_value?) {
            ExprKind::Unary(UnaryOp::Negate, radius) if step.is_none() => (radius, RADIUS),
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Shr, length, _)
                if matches!(step, Some(BinaryOp::Div | BinaryOp::Shr)) =>
            {
                // A tree gives each work-item two elements.
                let items = launch.size[0] * launch.groups[0];
                (length, 2 * (items as u64).next_power_of_two() as i64)
            }
            _ => return None,
        };
        let parameter = self.parameter(operand)?;
        Some(Argument { parameter, value })
    }

    /// `n` of `n - 1 - id`, if the kernel also compares that id with `n`, or it is a local id.
    fn mirrored_lengths(&self) -> Vec<Argument> {
        let mut mirrored = Vec::new();
        let mut limits = Vec::new();
        for expr in self.kernel.exprs.items() {
            let (found, length, id) = match expr.kind {
                ExprKind::Binary(BinaryOp::Sub, length, id) => (&mut mirrored, length, id),
                ExprKind::Binary(BinaryOp::Lt | BinaryOp::Ge, id, length) => {
                    (&mut limits, length, id)
                }
                _ => continue,
            };
            if found.len() < USES
                && let Some(value) = self.count_of(id)
                && let Some(parameter) = self.parameter(self.without_constant(length))
            {
                found.push(Argument { parameter, value });
                if matches!(self.id(id), Some((Role::LocalId, _))) && limits.len() < USES {
                    limits.push(Argument { parameter, value });
                }
            }
        }
        mirrored.retain(|argument| limits.contains(argument));
        mirrored
    }

    fn without_constant(&self, expr: Handle<Expr>) -> Handle<Expr> {
        match self.kind(expr) {
            ExprKind::Binary(BinaryOp::Sub, rest, one) if self.kernel.integer(one) == Some(1) => {
                rest
            }
            _ => expr,
        }
    }

    /// The role and the dimension, if the expression asks about the launch.
    fn id(&self, expr: Handle<Expr>) -> Option<(Role, usize)> {
        let ExprKind::Builtin(builtin, arguments) = self.kind(expr) else {
            return None;
        };
        let dimension = self
            .kernel
            .integer(*self.kernel.operands[arguments].first()?)?;
        let role = self.module.builtins[builtin].behaviour.role;
        (0..3)
            .contains(&dimension)
            .then_some((role, dimension as usize))
    }

    /// How many values the expression takes, if it is an id.
    fn count_of(&self, expr: Handle<Expr>) -> Option<i64> {
        let Launch { size, groups, .. } = self.launch;
        match self.id(expr)? {
            (Role::LocalId, dimension) => Some(size[dimension]),
            (Role::GlobalId, dimension) => Some(size[dimension] * groups[dimension]),
            _ => None,
        }
    }
}
