//! Operations on ids that give a whole group one result, such as `at - get_local_id(0)`, or a test
//! of `at` against a multiple of the group's size. Only lints use this, since it ignores wrapping.

use super::walk::Walk;
use super::{ID, MAY_VARY, Mask};
use crate::base::handle::Handle;
use crate::base::operator::{BinaryOp, UnaryOp};
use crate::front::builtins::Role;
use crate::ir::{Expr, ExprKind, Operands, PlaceKind, StatementKind, Variable};

/// The expressions that one question may look at.
const NODES: u32 = 48;
/// The loop variables that are followed in one function.
const STRIDES: usize = 64;
const ANY_SIZE: u8 = 0b111;

/// `constant`, plus a multiple of each local id, plus a rest that is the same for the whole group.
#[derive(Clone, Copy)]
struct Form {
    ids: [i64; 3],
    constant: i64,
    /// A number that divides the rest; 0 if there is none.
    divisor: i64,
    /// The dimensions, as bits, whose group size divides the rest.
    sizes: u8,
    /// The rest counts groups, so its divisor is what the code takes their size to be.
    counts_groups: bool,
}

fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a.wrapping_rem(b));
    }
    a.wrapping_abs()
}

impl Form {
    const UNIFORM: Self = Self {
        divisor: 1,
        sizes: 0,
        ..Self::constant(0)
    };

    const fn constant(constant: i64) -> Self {
        Self {
            ids: [0; 3],
            constant,
            divisor: 0,
            sizes: ANY_SIZE,
            counts_groups: false,
        }
    }

    fn as_constant(self) -> Option<i64> {
        (self.ids == [0; 3] && self.divisor == 0).then_some(self.constant)
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        for dimension in 0..3 {
            self.ids[dimension] = self.ids[dimension].checked_add(other.ids[dimension])?;
        }
        self.constant = self.constant.checked_add(other.constant)?;
        self.divisor = gcd(self.divisor, other.divisor);
        self.sizes &= other.sizes;
        self.counts_groups |= other.counts_groups;
        Some(self)
    }

    fn scaled(mut self, factor: i64) -> Option<Self> {
        for id in &mut self.ids {
            *id = id.checked_mul(factor)?;
        }
        self.constant = self.constant.checked_mul(factor)?;
        self.divisor = self.divisor.checked_mul(factor)?.checked_abs()?;
        Some(self)
    }

    /// Any multiple of a form without ids.
    fn multiple(self) -> Option<Self> {
        (self.ids == [0; 3]).then_some(Self {
            constant: 0,
            divisor: gcd(self.divisor, self.constant),
            sizes: if self.constant == 0 { self.sizes } else { 0 },
            ..self
        })
    }

    fn times(self, other: Self) -> Option<Self> {
        match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => other.scaled(factor),
            (_, Some(factor)) => self.scaled(factor),
            _ => {
                let mut product = self.multiple()?;
                let other = other.multiple()?;
                product.divisor = product.divisor.checked_mul(other.divisor)?;
                product.sizes |= other.sizes;
                Some(product)
            }
        }
    }

    /// Whether it is one local id, or `size - 1` less that id, plus a multiple of the size.
    fn fills_one_group(self) -> Option<usize> {
        let dimension = self.ids.iter().position(|&id| id != 0)?;
        let is_alone = self.ids[dimension + 1..].iter().all(|&id| id == 0);
        let starts_evenly = matches!((self.ids[dimension], self.constant), (1, 0) | (-1, -1));
        (is_alone && starts_evenly).then_some(dimension)
    }
}

impl Walk<'_> {
    pub(super) fn prepare_even(&mut self) {
        let function = self.function;
        for statement in function.statements.items() {
            let StatementKind::Loop { step, .. } = statement.kind else {
                continue;
            };
            for statement in &function.statements[step] {
                if let StatementKind::Assign { target, value } = statement.kind
                    && function.variables[target].writes == 2
                    && let ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, left, stride) =
                        function.exprs[function.underlying(value)].kind
                    && let ExprKind::Read(moved) = function.exprs[function.underlying(left)].kind
                    && moved == target
                    && self.strides.len() < STRIDES
                {
                    self.strides.push((target, stride));
                }
            }
        }
    }

    /// Whether the operation gives all work-items of a group the same result. Both its operands
    /// depend on `shared`.
    pub(super) fn is_even(&self, expr: Handle<Expr>, shared: Mask) -> bool {
        let (op, left, right) = match self.function.exprs[expr].kind {
            ExprKind::Binary(op, left, right) if op != BinaryOp::Add => (op, left, right),
            ExprKind::Distance(left, right) => (BinaryOp::Sub, left, right),
            _ if shared & ID == 0 => return false,
            _ => {
                let mut nodes = NODES;
                let sum = self.structure(expr, &mut nodes);
                return sum.is_some_and(|sum| sum.ids == [0; 3]);
            }
        };
        let is_candidate = op.is_comparison()
            || matches!(
                op,
                BinaryOp::Sub | BinaryOp::Div | BinaryOp::Shr | BinaryOp::BitAnd
            );
        is_candidate && self.evenness(op, left, right) == Some(true)
    }

    fn evenness(&self, op: BinaryOp, left: Handle<Expr>, right: Handle<Expr>) -> Option<bool> {
        let mut nodes = NODES;
        let left = self.form(left, &mut nodes)?;
        let right = self.form(right, &mut nodes)?;
        let difference = left.plus(right.scaled(-1)?)?;
        Some(match op {
            BinaryOp::Sub | BinaryOp::Eq | BinaryOp::Ne => difference.ids == [0; 3],
            BinaryOp::Lt | BinaryOp::Ge => self.stays_in_block(difference, 0)?,
            BinaryOp::Le | BinaryOp::Gt => {
                self.stays_in_block(difference.plus(Form::constant(-1))?, 0)?
            }
            BinaryOp::Shr => self.stays_in_block(left, 1 << right.as_constant()?.clamp(0, 32))?,
            BinaryOp::BitAnd => {
                self.stays_in_block(left, 1 << right.as_constant()?.trailing_zeros().min(32))?
            }
            _ => match right.as_constant() {
                Some(block) => block != 0 && self.stays_in_block(left, block)?,
                None => {
                    let sizes = left.sizes & right.multiple()?.sizes;
                    sizes >> left.fills_one_group()? & 1 != 0
                }
            },
        })
    }

    /// Whether a group's values lie between two neighbouring multiples of `block`, or for a
    /// `block` of 0 on one side of 0.
    fn stays_in_block(&self, form: Form, block: i64) -> Option<bool> {
        if form.ids == [0; 3] {
            return Some(true);
        }
        let divisor = gcd(form.divisor, block);
        let Some(size) = self.function.required_group_size else {
            let dimension = form.fills_one_group()?;
            let follows_size = block == 0 && form.divisor != 0 && form.sizes >> dimension & 1 != 0;
            return Some(follows_size || form.counts_groups && divisor > 1 && form.sizes == 0);
        };
        let mut least = form.constant;
        let mut greatest = form.constant;
        for (id, side) in form.ids.into_iter().zip(size) {
            let reach = id.checked_mul(i64::try_from(side).ok()? - 1)?;
            least = least.checked_add(reach.min(0))?;
            greatest = greatest.checked_add(reach.max(0))?;
        }
        Some(match divisor {
            0 => (least < 0) == (greatest < 0),
            _ => least.checked_div_euclid(divisor)? == greatest.checked_div_euclid(divisor)?,
        })
    }

    fn form(&self, expr: Handle<Expr>, nodes: &mut u32) -> Option<Form> {
        let is_uniform = self.summary.exprs[expr] & MAY_VARY == 0;
        let fallback = is_uniform.then_some(Form::UNIFORM);
        if *nodes == 0 {
            return fallback;
        }
        *nodes -= 1;
        self.structure(expr, nodes).or(fallback)
    }

    fn structure(&self, expr: Handle<Expr>, nodes: &mut u32) -> Option<Form> {
        let Expr { kind, ty, .. } = self.function.exprs[expr];
        if self.reach.types.is_pointer(ty) {
            return self.of_pointer(kind, nodes);
        }
        let scalar = ty.as_integer().filter(|scalar| scalar.size() >= 4)?;
        match kind {
            ExprKind::Integer(value) => Some(Form::constant(scalar.signed().wrap(value))),
            ExprKind::Convert { operand, .. } => self.form(operand, nodes),
            ExprKind::Read(variable) => self.of_variable(variable, nodes),
            ExprKind::Builtin(builtin, arguments) => self.of_builtin(
                self.reach.module.builtins[builtin].behaviour.role,
                arguments,
                nodes,
            ),
            ExprKind::Unary(op, operand) => {
                let negated = self.form(operand, nodes)?.scaled(-1)?;
                match op {
                    UnaryOp::Negate => Some(negated),
                    UnaryOp::Complement => negated.plus(Form::constant(-1)),
                    _ => None,
                }
            }
            ExprKind::Binary(op, left, right) => {
                let left = self.form(left, nodes)?;
                let right = self.form(right, nodes)?;
                match op {
                    BinaryOp::Add => left.plus(right),
                    BinaryOp::Sub => left.plus(right.scaled(-1)?),
                    BinaryOp::Mul => left.times(right),
                    BinaryOp::Shl => left.scaled(1 << right.as_constant()?.clamp(0, 32)),
                    // `x & -size` is a multiple of a size that the code takes as a power of 2.
                    BinaryOp::BitAnd if left.ids == [0; 3] && right.divisor != 0 => {
                        right.multiple().filter(|rounded| rounded.sizes != 0)
                    }
                    BinaryOp::BitAnd if left.ids == [0; 3] => {
                        Form::UNIFORM.scaled(1 << right.as_constant()?.trailing_zeros().min(32))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// In elements, so a cast to another pointer is not followed.
    fn of_pointer(&self, kind: ExprKind, nodes: &mut u32) -> Option<Form> {
        match kind {
            ExprKind::Read(variable) => self.of_variable(variable, nodes),
            ExprKind::Convert {
                operand,
                is_cast: false,
            } => self.form(operand, nodes),
            ExprKind::Offset {
                pointer,
                index,
                is_backward,
            } => {
                let index = self.form(index, nodes)?;
                self.form(pointer, nodes)?
                    .plus(index.scaled(if is_backward { -1 } else { 1 })?)
            }
            ExprKind::Address(place) => match self.function.places[place].kind {
                PlaceKind::Deref(pointer) => self.form(pointer, nodes),
                PlaceKind::Element(array, index) => {
                    let mut mask = 0;
                    self.function
                        .for_each_index(array, &mut |outer| mask |= self.summary.exprs[outer]);
                    self.form(index, nodes)
                        .filter(|_| mask & MAY_VARY == 0)?
                        .plus(Form::UNIFORM)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn of_variable(&self, handle: Handle<Variable>, nodes: &mut u32) -> Option<Form> {
        let variable = &self.function.variables[handle];
        if variable.is_unchanged() {
            return self.form(variable.first_value?, nodes);
        }
        let &(_, stride) = self.strides.iter().find(|(moved, _)| *moved == handle)?;
        let first = self.form(variable.first_value?, nodes)?;
        first.plus(self.form(stride, nodes)?.multiple()?)
    }

    fn of_builtin(&self, role: Role, arguments: Operands, nodes: &mut u32) -> Option<Form> {
        let function = self.function;
        if let (Role::Mul24, [a, b, rest @ ..]) = (role, &function.operands[arguments]) {
            let product = self.form(*a, nodes)?.times(self.form(*b, nodes)?)?;
            return match rest {
                [addend] => product.plus(self.form(*addend, nodes)?),
                _ => Some(product),
            };
        }
        let dimension = function.integer(*function.operands[arguments].first()?)?;
        let dimension = usize::try_from(dimension)
            .ok()
            .filter(|&dimension| dimension < 3)?;
        let side = function
            .required_group_size
            .map(|size| size[dimension] as i64);
        let whole_groups = Form {
            divisor: side.unwrap_or(1),
            sizes: 1 << dimension,
            ..Form::UNIFORM
        };
        let mut id = Form::constant(0);
        id.ids[dimension] = i64::from(side != Some(1));
        match role {
            Role::LocalId => Some(id),
            Role::GlobalId => id.plus(whole_groups),
            Role::LocalSize => Some(side.map_or(whole_groups, Form::constant)),
            Role::GlobalSize => Some(whole_groups),
            Role::GroupId => Some(Form {
                counts_groups: true,
                ..Form::UNIFORM
            }),
            _ => None,
        }
    }
}
