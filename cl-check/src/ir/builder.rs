//! Adds nodes to a function. Lowering and the rewrites both write through it.

use super::{
    Block, Bound, Case, Expr, ExprKind, Function, Global, Label, Operands, Place, PlaceKind, Span,
    Statement, StatementKind, Support, Variable, VariableKind,
};
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::base::types::{Kind, Scalar, Space, Type, Types};

pub struct Builder {
    pub function: Function,
    /// The source that new nodes stand for.
    pub span: Span,
    /// The statements of the open blocks, outermost first.
    pending: Vec<Statement>,
}

/// Where an open block starts.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Builder {
    pub fn new(function: Function) -> Self {
        Self {
            span: Span::at(function.token),
            function,
            pending: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, kind: StatementKind) {
        self.pending.push(Statement {
            kind,
            span: self.span,
        });
    }

    #[inline(always)]
    pub fn open(&self) -> Mark {
        Mark(self.pending.len())
    }

    /// Takes the statements since `mark` as a block.
    pub fn close(&mut self, mark: Mark) -> Block {
        if mark.0 == self.pending.len() {
            return Block::EMPTY;
        }
        let block = self.function.statements.add_all(&self.pending[mark.0..]);
        self.pending.truncate(mark.0);
        block
    }

    /// The block of what `fill` pushes.
    pub fn block(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let mark = self.open();
        fill(self);
        self.close(mark)
    }

    /// Pushes a closed block's statements again.
    pub fn splice(&mut self, block: Block) {
        self.pending
            .extend_from_slice(&self.function.statements[block]);
    }

    pub fn branch(&mut self, condition: Handle<Expr>, then: Block, otherwise: Block) {
        self.push(StatementKind::If {
            condition,
            then,
            otherwise,
        });
    }

    pub fn when(&mut self, condition: Handle<Expr>, fill: impl FnOnce(&mut Self)) {
        let then = self.block(fill);
        self.branch(condition, then, Block::EMPTY);
    }

    pub fn unless(&mut self, condition: Handle<Expr>, fill: impl FnOnce(&mut Self)) {
        let otherwise = self.block(fill);
        self.branch(condition, Block::EMPTY, otherwise);
    }

    #[inline(always)]
    pub fn assign(&mut self, target: Handle<Variable>, value: Handle<Expr>) {
        let variable = &mut self.function.variables[target];
        if variable.writes == 0 {
            variable.first_value = Some(value);
        }
        variable.writes += 1;
        self.push(StatementKind::Assign { target, value });
    }

    pub fn store(&mut self, place: Handle<Place>, value: Handle<Expr>) {
        if let Some(variable) = self.function.root_variable(place) {
            self.function.variables[variable].is_stored = true;
        }
        self.push(StatementKind::Store { place, value });
    }

    pub fn declare(&mut self, variable: Handle<Variable>) {
        self.function.variables[variable].writes += 1;
        self.push(StatementKind::Declare(variable));
    }

    pub fn load(&mut self, place: Handle<Place>) -> Handle<Expr> {
        let target = self.temporary(self.function.places[place].ty);
        self.push(StatementKind::Load {
            target,
            place,
            is_volatile: false,
        });
        self.read(target)
    }

    /// Returns from the function, with zeros if it has a result.
    pub fn leave(&mut self) {
        let result = self.function.result;
        let value = (!result.is_void()).then(|| self.expr(ExprKind::Zero, result));
        self.push(StatementKind::Return(value));
    }

    pub fn label(&mut self) -> Handle<Label> {
        self.function.labels.add(Label {
            token: self.span.token,
            unroll_hint: None,
            is_idle: false,
        })
    }

    pub fn variable(&mut self, kind: VariableKind, ty: Type) -> Handle<Variable> {
        self.function
            .variables
            .add(Variable::new(kind, ty, self.span.token))
    }

    #[inline(always)]
    pub fn temporary(&mut self, ty: Type) -> Handle<Variable> {
        self.variable(VariableKind::Temporary, ty)
    }

    pub fn scratch(&mut self, ty: Type) -> Handle<Variable> {
        self.variable(VariableKind::Scratch, ty)
    }

    /// A private variable that places can name and point at.
    pub fn memory(&mut self, ty: Type) -> Handle<Variable> {
        let variable = self.scratch(ty);
        self.function.variables[variable].is_register = false;
        variable
    }

    /// The value that the expression has now, as one that later statements cannot change.
    pub fn keep(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        let expr = self.function.exprs[value];
        match expr.kind {
            ExprKind::Integer(_) | ExprKind::Float(_) | ExprKind::Sampler(_) => return value,
            ExprKind::Read(variable)
                if self.function.variables[variable].kind == VariableKind::Temporary =>
            {
                return value;
            }
            _ => {}
        }
        let target = self.temporary(expr.ty);
        self.assign(target, value);
        self.function.exprs.add(Expr {
            kind: ExprKind::Read(target),
            height: 1,
            ..expr
        })
    }

    /// The value of a private global.
    pub fn shared(&mut self, global: Handle<Global>, ty: Type) -> Handle<Expr> {
        let place = self.place(PlaceKind::Global(global), ty.in_space(Space::Private));
        self.expr(ExprKind::Fixed(place), ty)
    }

    pub fn set_shared(&mut self, global: Handle<Global>, value: Handle<Expr>) {
        let place = self.place(
            PlaceKind::Global(global),
            self.function.ty(value).in_space(Space::Private),
        );
        self.store(place, value);
    }

    /// A second node for the same value, since the facts are kept by node.
    pub fn again(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        self.function.exprs.add(self.function.exprs[value])
    }

    #[inline(always)]
    pub fn expr(&mut self, kind: ExprKind, ty: Type) -> Handle<Expr> {
        let function = &self.function;
        let mut tallest = 0;
        match kind {
            ExprKind::Integer(_) | ExprKind::Float(_) | ExprKind::Read(_) => {}
            ExprKind::Address(place) => tallest = function.places[place].height,
            ExprKind::Convert { operand, .. } => tallest = function.exprs[operand].height,
            ExprKind::Binary(_, left, right) => {
                tallest = taller(function.exprs[left].height, function.exprs[right].height)
            }
            _ => function.for_each_operand(kind, &mut |operand| {
                tallest = taller(tallest, function.exprs[operand].height)
            }),
        }
        self.function.exprs.add(Expr {
            kind,
            ty,
            span: self.span,
            height: taller(tallest, 0) + 1,
        })
    }

    pub fn place(&mut self, kind: PlaceKind, ty: Type) -> Handle<Place> {
        let function = &self.function;
        let height = match kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => 0,
            PlaceKind::Deref(pointer) => function.exprs[pointer].height,
            PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => {
                function.places[whole].height
            }
            PlaceKind::Element(whole, index) => {
                taller(function.places[whole].height, function.exprs[index].height)
            }
        };
        self.function.places.add(Place {
            kind,
            ty,
            span: self.span,
            height,
        })
    }

    pub fn variable_place(&mut self, variable: Handle<Variable>) -> Handle<Place> {
        self.place(
            PlaceKind::Variable(variable),
            self.function.variables[variable].ty,
        )
    }

    pub fn address(&mut self, place: Handle<Place>, pointer_type: Type) -> Handle<Expr> {
        if let Some(variable) = self.function.root_variable(place) {
            self.function.variables[variable].is_addressed = true;
        }
        self.expr(ExprKind::Address(place), pointer_type)
    }

    #[inline(always)]
    pub fn operands(&mut self, values: &[Handle<Expr>]) -> Operands {
        self.function.operands.add_all(values)
    }

    #[inline(always)]
    pub fn read(&mut self, variable: Handle<Variable>) -> Handle<Expr> {
        self.expr(
            ExprKind::Read(variable),
            self.function.variables[variable].ty.value(),
        )
    }

    pub fn integer(&mut self, value: i64, scalar: Scalar) -> Handle<Expr> {
        self.expr(ExprKind::Integer(scalar.wrap(value)), Type::scalar(scalar))
    }

    pub fn int(&mut self, value: i64) -> Handle<Expr> {
        self.integer(value, Scalar::Int)
    }

    pub fn ulong(&mut self, value: u64) -> Handle<Expr> {
        self.integer(value as i64, Scalar::Ulong)
    }

    pub fn convert(&mut self, operand: Handle<Expr>, to: Type) -> Handle<Expr> {
        if self.function.ty(operand).id == to.id {
            return operand;
        }
        self.expr(
            ExprKind::Convert {
                operand,
                is_cast: false,
            },
            to.value(),
        )
    }

    /// An operation on two values of one type. Only scalars can be compared.
    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: Handle<Expr>,
        right: Handle<Expr>,
    ) -> Handle<Expr> {
        let ty = if op.gives_truth() {
            Type::INT
        } else {
            self.function.ty(left)
        };
        self.expr(ExprKind::Binary(op, left, right), ty)
    }

    /// `left op constant`, for an integer `left`.
    pub fn with_constant(
        &mut self,
        op: BinaryOp,
        left: Handle<Expr>,
        constant: i64,
    ) -> Handle<Expr> {
        let ty = self.function.ty(left);
        let scalar = ty.as_number().map_or(Scalar::Int, |(scalar, _)| scalar);
        let right = self.integer(constant, scalar);
        let right = self.convert(right, ty);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Handle<Expr>) -> Handle<Expr> {
        self.expr(ExprKind::Unary(UnaryOp::Not, value), Type::INT)
    }

    pub fn select(
        &mut self,
        condition: Handle<Expr>,
        yes: Handle<Expr>,
        no: Handle<Expr>,
    ) -> Handle<Expr> {
        self.expr(
            ExprKind::Select { condition, yes, no },
            self.function.ty(yes),
        )
    }

    pub fn offset(&mut self, pointer: Handle<Expr>, index: Handle<Expr>) -> Handle<Expr> {
        self.expr(
            ExprKind::Offset {
                pointer,
                index,
                is_backward: false,
            },
            self.function.ty(pointer),
        )
    }

    pub fn support(
        &mut self,
        support: Support,
        operands: &[Handle<Expr>],
        ty: Type,
    ) -> Handle<Expr> {
        let operands = self.operands(operands);
        self.expr(ExprKind::Support(support, operands), ty)
    }

    pub fn bound(&mut self, bound: Bound, of: Handle<Expr>) -> Handle<Expr> {
        let scalar = match bound {
            Bound::Offset | Bound::Size => Scalar::Ulong,
            Bound::Object | Bound::Traits => Scalar::Uint,
        };
        self.expr(ExprKind::Bound(bound, of), Type::scalar(scalar))
    }

    /// Like [`keep`](Self::keep), but also for samplers and images, which no variable can be set to.
    pub fn keep_any(&mut self, value: Handle<Expr>, types: &Types) -> Handle<Expr> {
        match types.kind(self.function.ty(value)) {
            Kind::Sampler | Kind::Image(..) => value,
            _ => self.keep(value),
        }
    }
}

/// The greater of two heights, with room left to add to it.
#[inline(always)]
fn taller(a: u16, b: u16) -> u16 {
    let tallest = if a > b { a } else { b };
    if tallest < u16::MAX {
        tallest
    } else {
        tallest - 1
    }
}

/// A pass that replaces each statement of a function by any number of new ones.
pub trait Rewrite {
    fn builder(&mut self) -> &mut Builder;

    /// Pushes what replaces the statement. The builder's span is the statement's.
    fn statement(&mut self, kind: StatementKind);

    /// Pushes what replaces the block's statements.
    fn statements(&mut self, block: Block) {
        let outer = self.builder().span;
        for statement in block {
            let statement = self.builder().function.statements[statement];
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

    /// Pushes the statement itself, with the blocks inside it rewritten.
    fn descend(&mut self, mut kind: StatementKind) {
        match &mut kind {
            StatementKind::If {
                then: first,
                otherwise: second,
                ..
            }
            | StatementKind::Loop {
                body: first,
                step: second,
                ..
            } => {
                *first = self.block(*first);
                *second = self.block(*second);
            }
            StatementKind::Switch { cases, .. } => {
                let mut rewritten: Vec<Case> = self.builder().function.cases[*cases].to_vec();
                for case in &mut rewritten {
                    case.body = self.block(case.body);
                }
                *cases = self.builder().function.cases.add_all(&rewritten);
            }
            StatementKind::Labelled { body, .. } => *body = self.block(*body),
            _ => {}
        }
        self.builder().push(kind);
    }

    fn body(&mut self) {
        let body = self.builder().function.body;
        self.builder().function.body = self.block(body);
    }
}
