//! The buffers of which each work-item accesses only elements of its own, as in `out[y * w + x]`.
//!
//! An index is read as a sum of products. That holds modulo 2^32 whatever overflows, so two
//! work-items get different elements if their sums differ by less than that, but do differ.

use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::facts::access::Items;
use crate::facts::ranges::Input;
use crate::facts::reach::Reach;
use crate::facts::touch::{Route, Touch};
use crate::front::builtins::Role;
use crate::ir::{Expr, ExprKind, Function, PlaceKind, StatementKind, Variable};
use std::ops::Range;

const MODULUS: i128 = 1 << 32;
/// The nodes of an index that are looked at.
const MOST_NODES: u32 = 64;

/// `factor`, times the global id on an axis and an input where there are such.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Term {
    factor: i128,
    axis: Option<u8>,
    input: Option<Input>,
}

impl Term {
    const ONE: Self = Self::constant(1);

    const fn constant(factor: i128) -> Self {
        Self {
            factor,
            axis: None,
            input: None,
        }
    }

    fn times(self, other: Self) -> Option<Self> {
        let is_linear =
            self.axis.zip(other.axis).is_none() && self.input.zip(other.input).is_none();
        is_linear.then_some(Self {
            factor: self.factor * other.factor % MODULUS,
            axis: self.axis.or(other.axis),
            input: self.input.or(other.input),
        })
    }
}

/// Each access is of the element at the terms' sum, plus a number in the window.
#[derive(Clone, Debug)]
pub struct OwnElements {
    terms: Vec<Term>,
    window: Range<i128>,
}

impl OwnElements {
    /// Those of one access by the kernel itself, through its parameter at `position`.
    pub(super) fn of(
        reach: &Reach,
        kernel: &Function,
        position: usize,
        statement: StatementKind,
        touch: &Touch,
    ) -> Option<Self> {
        let mut reader = Reader {
            reach,
            kernel,
            nodes_left: MOST_NODES,
        };
        let parameter = kernel.parameters[position];
        let (sum, elements) = match (touch.route, statement) {
            (Route::Place(place), _) => match kernel.places[kernel.root(place)].kind {
                PlaceKind::Deref(pointer) => (reader.pointer(pointer, parameter)?, 1),
                _ => return None,
            },
            (Route::Builtin(used), StatementKind::Builtin { arguments, .. }) => {
                let mut sum = reader.pointer(used.pointer, parameter)?;
                match used.items {
                    Items::One => (sum, 1),
                    Items::At { offset, stride } => {
                        let offset = reader.sum(kernel.operand(arguments, offset))?;
                        sum.extend(product(&offset, &[Term::constant(stride.into())])?);
                        (sum, stride.into())
                    }
                    Items::Run { .. } => return None,
                }
            }
            _ => return None,
        };

        let mut terms = Vec::new();
        let mut first = 0;
        for term in sum {
            if term.axis.is_none() && term.input.is_none() {
                first += term.factor;
            } else {
                terms.push(term);
            }
        }
        let window = first..first + elements;
        Some(Self { terms, window })
    }

    pub(super) fn joined(self, other: Self) -> Option<Self> {
        let start = self.window.start.min(other.window.start);
        let end = self.window.end.max(other.window.end);
        (self.terms == other.terms).then_some(Self {
            terms: self.terms,
            window: start..end,
        })
    }

    /// Whether no two work-items of a launch have an element in common.
    pub fn are_apart(&self, input: &dyn Fn(Input) -> i128) -> bool {
        let mut axes = Vec::new();
        for axis in 0..3 {
            let mut stride = 0;
            for term in self.terms.iter().filter(|term| term.axis == Some(axis)) {
                stride += term.factor * term.input.map_or(1, input) % MODULUS;
            }
            axes.push((stride.abs(), input(Input::GlobalSize(axis))));
        }
        axes.sort_unstable();

        let mut span = self.window.end - self.window.start;
        for (stride, items) in axes {
            if items > 1 && stride < span {
                return false;
            }
            span += stride * (items - 1);
        }
        span <= MODULUS
    }
}

fn product(left: &[Term], right: &[Term]) -> Option<Vec<Term>> {
    if left.len() * right.len() > MOST_NODES as usize {
        return None;
    }
    let mut terms = Vec::new();
    for &one in left {
        for &other in right {
            terms.push(one.times(other)?);
        }
    }
    Some(terms)
}

struct Reader<'a> {
    reach: &'a Reach<'a>,
    kernel: &'a Function,
    nodes_left: u32,
}

impl Reader<'_> {
    fn visit(&mut self, expr: Handle<Expr>) -> Option<Expr> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        Some(self.kernel.exprs[expr])
    }

    fn unchanged(&self, variable: Handle<Variable>) -> Option<&Variable> {
        Some(&self.kernel.variables[variable]).filter(|variable| variable.is_unchanged())
    }

    /// The elements from the parameter to the pointer.
    fn pointer(&mut self, pointer: Handle<Expr>, parameter: Handle<Variable>) -> Option<Vec<Term>> {
        let Expr { kind, ty, .. } = self.visit(pointer)?;
        let target = |ty| self.reach.types.pointee(ty).map(|target| target.id);
        if target(ty) != target(self.kernel.variables[parameter].ty) {
            return None;
        }
        match kind {
            ExprKind::Read(variable) if variable == parameter => {
                self.unchanged(variable).map(|_| Vec::new())
            }
            ExprKind::Read(variable) => {
                self.pointer(self.unchanged(variable)?.first_value?, parameter)
            }
            ExprKind::Convert { operand, .. } => self.pointer(operand, parameter),
            ExprKind::Offset {
                pointer,
                index,
                is_backward: false,
            } => Some([self.pointer(pointer, parameter)?, self.sum(index)?].concat()),
            _ => None,
        }
    }

    fn sum(&mut self, expr: Handle<Expr>) -> Option<Vec<Term>> {
        let Expr { kind, ty, .. } = self.visit(expr)?;
        let scalar = ty.as_integer()?;
        let term = match kind {
            ExprKind::Integer(bits) => Term::constant(i128::from(bits) % MODULUS),
            ExprKind::Read(variable) => {
                let first_value = self.unchanged(variable)?.first_value;
                let parameters = &self.kernel.parameters;
                let Some(position) = parameters.iter().position(|&known| known == variable) else {
                    return self.sum(first_value?);
                };
                let input = Some(Input::Argument {
                    position: position.try_into().ok()?,
                    offset: 0,
                    scalar,
                });
                Term { input, ..Term::ONE }
            }
            _ if scalar.size() < 4 => return None,
            ExprKind::Convert { operand, .. } => return self.sum(operand),
            ExprKind::Binary(op, left, right) => {
                let [left, right] = [self.sum(left)?, self.sum(right)?];
                return match op {
                    BinaryOp::Add => Some([left, right].concat()),
                    BinaryOp::Sub => Some([left, product(&right, &[Term::constant(-1)])?].concat()),
                    BinaryOp::Mul => product(&left, &right),
                    _ => None,
                };
            }
            ExprKind::Builtin(builtin, arguments) => {
                let axis = self
                    .kernel
                    .underlying(*self.kernel.operands[arguments].first()?);
                let axis = self
                    .kernel
                    .integer(axis)
                    .filter(|axis| (0..3).contains(axis))? as u8;
                match self.reach.module.builtins[builtin].behaviour.role {
                    Role::GlobalId => Term {
                        axis: Some(axis),
                        ..Term::ONE
                    },
                    Role::GlobalSize => Term {
                        input: Some(Input::GlobalSize(axis)),
                        ..Term::ONE
                    },
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(vec![term])
    }
}
