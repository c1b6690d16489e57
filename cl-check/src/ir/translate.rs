//! Copies code from one function into another, for passes that change more than statements.

use super::{
    Block, Builder, Expr, ExprKind, Function, Label, Operands, Part, Place, PlaceKind,
    StatementKind, Variable,
};
use crate::base::handle::Handle;
use crate::base::types::Type;

/// Each `same_` method copies one node, and passes its parts to the methods that a pass defines.
pub trait Translate<'a> {
    fn source(&self) -> &'a Function;
    fn builder(&mut self) -> &mut Builder;
    fn variable(&mut self, variable: Handle<Variable>) -> Handle<Variable>;
    fn label(&mut self, label: Handle<Label>) -> Handle<Label>;
    fn expr(&mut self, expr: Handle<Expr>) -> Handle<Expr>;
    /// Pushes what stands for the statement. The builder's span is the statement's.
    fn statement(&mut self, kind: StatementKind);

    fn place(&mut self, place: Handle<Place>) -> Handle<Place> {
        self.same_place(place)
    }

    fn ty(&mut self, ty: Type) -> Type {
        ty
    }

    fn statements(&mut self, block: Block) {
        let outer = self.builder().span;
        for statement in &self.source().statements[block] {
            self.builder().span = statement.span;
            self.statement(statement.kind);
        }
        self.builder().span = outer;
    }

    fn block(&mut self, block: Block) -> Block {
        let mark = self.builder().open();
        self.statements(block);
        self.builder().close(mark)
    }

    fn operands(&mut self, operands: Operands) -> Operands {
        let copies: Vec<Handle<Expr>> = self.source().operands[operands]
            .iter()
            .map(|&operand| self.expr(operand))
            .collect();
        self.builder().operands(&copies)
    }

    fn same_place(&mut self, place: Handle<Place>) -> Handle<Place> {
        let Place { kind, ty, .. } = self.source().places[place];
        let kind = match kind {
            PlaceKind::Variable(variable) => PlaceKind::Variable(self.variable(variable)),
            PlaceKind::Global(_) => kind,
            PlaceKind::Deref(pointer) => PlaceKind::Deref(self.expr(pointer)),
            PlaceKind::Field(whole, index) => PlaceKind::Field(self.place(whole), index),
            PlaceKind::Element(whole, index) => {
                PlaceKind::Element(self.place(whole), self.expr(index))
            }
            PlaceKind::Lanes(whole, lanes) => PlaceKind::Lanes(self.place(whole), lanes),
        };
        let ty = self.ty(ty);
        self.builder().place(kind, ty)
    }

    fn same_expr(&mut self, expr: Handle<Expr>) -> Handle<Expr> {
        let Expr { mut kind, ty, .. } = self.source().exprs[expr];
        match &mut kind {
            ExprKind::Integer(_)
            | ExprKind::Float(_)
            | ExprKind::Named(_)
            | ExprKind::Zero
            | ExprKind::Sampler(_) => {}
            ExprKind::Read(variable) => *variable = self.variable(*variable),
            ExprKind::Address(place) | ExprKind::Fixed(place) => *place = self.place(*place),
            ExprKind::Unary(_, operand)
            | ExprKind::Convert { operand, .. }
            | ExprKind::Swizzle(operand, _)
            | ExprKind::Bound(_, operand) => *operand = self.expr(*operand),
            ExprKind::Binary(_, left, right)
            | ExprKind::Distance(left, right)
            | ExprKind::Offset {
                pointer: left,
                index: right,
                ..
            } => {
                *left = self.expr(*left);
                *right = self.expr(*right);
            }
            ExprKind::Select { condition, yes, no } => {
                *condition = self.expr(*condition);
                *yes = self.expr(*yes);
                *no = self.expr(*no);
            }
            ExprKind::Vector(operands)
            | ExprKind::Builtin(_, operands)
            | ExprKind::Support(_, operands) => *operands = self.operands(*operands),
            ExprKind::Compose(parts) => {
                let copies: Vec<Part> = self.source().parts[*parts]
                    .iter()
                    .map(|part| Part {
                        value: self.expr(part.value),
                        ..*part
                    })
                    .collect();
                *parts = self.builder().function.parts.add_all(&copies);
            }
        }
        self.builder().expr(kind, ty)
    }

    fn same_statement(&mut self, mut kind: StatementKind) {
        match &mut kind {
            StatementKind::Declare(variable) => *variable = self.variable(*variable),
            StatementKind::Assign { target, value } => {
                *value = self.expr(*value);
                *target = self.variable(*target);
            }
            StatementKind::Load { target, place, .. } => {
                *place = self.place(*place);
                *target = self.variable(*target);
            }
            StatementKind::Store { place, value } => {
                *value = self.expr(*value);
                *place = self.place(*place);
            }
            StatementKind::Call {
                target, arguments, ..
            }
            | StatementKind::Builtin {
                target, arguments, ..
            } => {
                *arguments = self.operands(*arguments);
                *target = target.map(|target| self.variable(target));
            }
            StatementKind::Assembly(operands) => *operands = self.operands(*operands),
            StatementKind::If {
                condition,
                then,
                otherwise,
            } => {
                *condition = self.expr(*condition);
                *then = self.block(*then);
                *otherwise = self.block(*otherwise);
            }
            StatementKind::Loop { label, body, step } => {
                *label = self.label(*label);
                *body = self.block(*body);
                *step = self.block(*step);
            }
            StatementKind::Switch {
                label,
                subject,
                cases,
            } => {
                *label = self.label(*label);
                *subject = self.expr(*subject);
                let mut copies = self.source().cases[*cases].to_vec();
                for case in &mut copies {
                    case.body = self.block(case.body);
                }
                *cases = self.builder().function.cases.add_all(&copies);
            }
            StatementKind::Labelled { label, body } => {
                *label = self.label(*label);
                *body = self.block(*body);
            }
            StatementKind::Break(label) | StatementKind::Continue(label) => {
                *label = self.label(*label)
            }
            StatementKind::Return(value) => *value = value.map(|value| self.expr(value)),
            StatementKind::Entry(_) => {}
        }
        self.builder().push(kind);
    }
}

impl Function {
    /// The same function with its labels, but no variables and no code.
    pub fn emptied(&self) -> Self {
        Self {
            name: self.name,
            token: self.token,
            end: self.end,
            result: self.result,
            required_group_size: self.required_group_size,
            attributes: self.attributes.clone(),
            is_kernel: self.is_kernel,
            is_defined: self.is_defined,
            labels: self.labels.clone(),
            ..Self::default()
        }
    }
}
