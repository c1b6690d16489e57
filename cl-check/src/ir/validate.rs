//! Checks what the passes rely on. Debug builds of the tests run it after lowering and after each rewrite.

use super::{
    Block, Expr, ExprKind, Function, Label, Module, Operands, Place, PlaceKind, StatementKind,
    Variable, VariableKind,
};
use crate::base::handle::{Handle, Table};
use crate::base::types::{Kind, Space, Type, Types};

/// The first broken rule, if there is one.
pub fn validate(module: &Module, types: &Types) -> Result<(), String> {
    for handle in module.functions.handles() {
        let function = &module.functions[handle];
        let mut validator = Validator {
            module,
            types,
            function,
            enclosing: Table::new(function.labels.len(), None),
            is_set: Table::new(function.variables.len(), false),
        };
        validator
            .block(function.body)
            .map_err(|rule| format!("function {handle:?}: {rule}"))?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Enclosing {
    Loop,
    Other,
}

struct Validator<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
    enclosing: Table<Label, Option<Enclosing>>,
    is_set: Table<Variable, bool>,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

impl Validator<'_> {
    fn same(&self, a: Type, b: Type, rule: &'static str) -> Verdict {
        let both_point = self.types.pointee(a).zip(self.types.pointee(b));
        require(
            self.types.compatible(a, b) || both_point.is_some_and(|(a, b)| a.space == b.space),
            rule,
        )
    }

    fn is_scalar(&self, expr: Handle<Expr>) -> bool {
        let ty = self.function.ty(expr);
        ty.is_scalar_number() || self.types.is_pointer(ty)
    }

    fn block(&mut self, block: Block) -> Verdict {
        for statement in block {
            let kind = self.function.statements[statement].kind;
            let mut verdict = Ok(());
            self.function.for_each_expr(kind, &mut |expr| {
                verdict = verdict.and_then(|()| self.expr(expr))
            });
            verdict?;
            self.statement(kind)?;
            if let Some(variable) = self.function.written_variable(kind) {
                self.is_set[variable] = true;
            }
        }
        Ok(())
    }

    fn statement(&mut self, kind: StatementKind) -> Verdict {
        let function = self.function;
        match kind {
            StatementKind::Declare(_)
            | StatementKind::Builtin { .. }
            | StatementKind::Assembly(_) => Ok(()),
            StatementKind::Assign { target, value } => {
                require(
                    function.variables[target].is_register,
                    "only a register is assigned",
                )?;
                self.same(
                    function.variables[target].ty,
                    function.ty(value),
                    "an assignment keeps its type",
                )
            }
            StatementKind::Load { target, place, .. } => {
                self.place(place)?;
                self.same(
                    function.variables[target].ty,
                    function.places[place].ty,
                    "a load keeps its type",
                )
            }
            StatementKind::Store { place, value } => {
                self.place(place)?;
                self.same(
                    function.places[place].ty,
                    function.ty(value),
                    "a store keeps its type",
                )
            }
            StatementKind::Call {
                callee, arguments, ..
            } => self.call(&self.module.functions[callee], arguments),
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => {
                require(self.is_scalar(condition), "a condition is a scalar")?;
                self.block(then)?;
                self.block(otherwise)
            }
            StatementKind::Loop { label, body, step } => {
                self.inside(label, Enclosing::Loop, &[body, step])
            }
            StatementKind::Labelled { label, body } => {
                self.inside(label, Enclosing::Other, &[body])
            }
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => {
                require(
                    function.ty(subject).is_integer(),
                    "a switch is on an integer",
                )?;
                let bodies: Vec<Block> =
                    function.cases[cases].iter().map(|case| case.body).collect();
                self.inside(label, Enclosing::Other, &bodies)
            }
            StatementKind::Break(label) => require(
                self.enclosing[label].is_some(),
                "a break is inside its statement",
            ),
            StatementKind::Continue(label) => require(
                self.enclosing[label] == Some(Enclosing::Loop),
                "a continue is inside its loop",
            ),
            StatementKind::Return(value) => self.same(
                value.map_or(Type::VOID, |value| function.ty(value)),
                function.result,
                "a return has the function's type",
            ),
            StatementKind::Entry(_) => Err("no entry is left"),
        }
    }

    fn inside(&mut self, label: Handle<Label>, enclosing: Enclosing, blocks: &[Block]) -> Verdict {
        require(
            self.enclosing[label].replace(enclosing).is_none(),
            "a label is not inside itself",
        )?;
        for &block in blocks {
            self.block(block)?;
        }
        self.enclosing[label] = None;
        Ok(())
    }

    fn call(&self, callee: &Function, arguments: Operands) -> Verdict {
        if !callee.is_defined {
            return Ok(());
        }
        require(
            callee.parameters.len() == arguments.len(),
            "a call has an argument for each parameter",
        )?;
        for (&parameter, &argument) in callee
            .parameters
            .iter()
            .zip(&self.function.operands[arguments])
        {
            self.same(
                callee.variables[parameter].ty,
                self.function.ty(argument),
                "an argument has its parameter's type",
            )?;
        }
        Ok(())
    }

    fn place(&self, place: Handle<Place>) -> Verdict {
        let function = self.function;
        let kind = function.places[place].kind;
        let whole = kind.whole().map_or(Kind::Void, |whole| {
            self.types.kind(function.places[whole].ty)
        });
        let fits = match kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => true,
            PlaceKind::Deref(pointer) => self.types.is_pointer(function.ty(pointer)),
            PlaceKind::Field(..) => matches!(whole, Kind::Record(_)),
            PlaceKind::Lanes(..) => matches!(whole, Kind::Number(_, 2..)),
            PlaceKind::Element(_, index) => {
                function.ty(index).is_integer()
                    && matches!(whole, Kind::Array(_, Some(1..)) | Kind::Number(_, 2..))
            }
        };
        require(fits, "a place is a part of what it is in")?;
        kind.whole().map_or(Ok(()), |whole| self.place(whole))
    }

    fn expr(&self, expr: Handle<Expr>) -> Verdict {
        let function = self.function;
        let Expr { kind, ty, .. } = function.exprs[expr];
        let mut verdict = Ok(());
        function.for_each_operand(kind, &mut |operand| {
            verdict = verdict.and_then(|()| self.expr(operand))
        });
        verdict?;
        match kind {
            ExprKind::Read(handle) => {
                let variable = &function.variables[handle];
                let is_early = variable.kind == VariableKind::Temporary && !self.is_set[handle];
                require(!is_early, "a temporary is set before it is read")?;
                require(
                    variable.is_register,
                    "only a register is read without a load",
                )
            }
            ExprKind::Address(place) => {
                let variable = function.root_variable(place);
                require(
                    variable.is_none_or(|variable| !function.variables[variable].is_register),
                    "a register has no address",
                )?;
                self.place(place)
            }
            ExprKind::Fixed(place) => require(
                function.places[place].ty.space == Space::Private,
                "a function loads its constants",
            ),
            ExprKind::Binary(op, left, right) if !op.is_shift() && !op.is_logical() => self.same(
                function.ty(left),
                function.ty(right),
                "both operands have one type",
            ),
            ExprKind::Offset { pointer, index, .. } => require(
                self.types.is_pointer(function.ty(pointer)) && function.ty(index).is_integer(),
                "a pointer moves by an integer",
            ),
            ExprKind::Select { yes, no, .. } => {
                self.same(function.ty(yes), ty, "a choice has one type")?;
                self.same(function.ty(no), ty, "a choice has one type")
            }
            _ => Ok(()),
        }
    }
}
