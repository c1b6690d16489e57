//! Builtins: the work-item's place in the grid, integer functions, and those that touch memory.

use super::{Interpreter, Value};
use crate::base::operator::BinaryOp;
use crate::base::types::{Kind, Scalar};
use crate::bounds::range::{Input, Overflow};
use crate::bounds::site::{PointerUse, image_axes};
use crate::bounds::term::{Term, TermId, Terms};
use crate::front::builtins::Role;
use crate::front::tree::ExprId;

impl Interpreter<'_> {
    pub(super) fn builtin(&mut self, id: ExprId, builtin: u32, arguments: &[ExprId]) -> Value {
        let (tree, ty, role) = (
            self.tree,
            self.tree.ty(id),
            self.tree.builtins[builtin as usize].role,
        );
        let values: Vec<Value> = arguments
            .iter()
            .map(|&argument| self.expr(argument))
            .collect();
        if !matches!(role, Role::Pure) {
            self.touch_memory(id, role, arguments, &values);
        }
        let Some(scalar) = ty.as_integer() else {
            return Value::Poison;
        };
        let terms: Vec<TermId> = values
            .iter()
            .zip(arguments)
            .map(|(&value, &argument)| self.term(value, tree.ty(argument)))
            .collect();
        Value::Integer(match (role, &terms[..], values.first()) {
            (Role::Convert, _, Some(&value)) => {
                return self.convert(value, tree.ty(arguments[0]), ty);
            }
            (Role::Min, &[a, b], _) => self.terms.add(Term::Min(a, b)),
            (Role::Max, &[a, b], _) => self.terms.add(Term::Max(a, b)),
            (Role::Clamp, &[value, low, high], _) => {
                // With its ends the wrong way round, `clamp` may give either.
                let raised = self.terms.add(Term::Max(value, low));
                let clamped = self.terms.add(Term::Min(raised, high));
                let other_way = self.terms.add(Term::Max(clamped, low));
                self.terms.add(Term::Either(clamped, other_way))
            }
            (Role::Abs, &[value], _) => {
                let negated = self.terms.exact(BinaryOp::Sub, Terms::ZERO, value);
                let size = self.terms.add(Term::Max(value, negated));
                self.terms.add(Term::Max(size, Terms::ZERO))
            }
            (Role::Mul24, &[a, b, ref rest @ ..], _) => {
                let (a, b) = (self.within_24_bits(a), self.within_24_bits(b));
                let product = self.arithmetic(BinaryOp::Mul, scalar, a, b);
                rest.first().map_or(product, |&addend| {
                    self.arithmetic(BinaryOp::Add, scalar, product, addend)
                })
            }
            (Role::Pure, _, Some(&Value::Argument(image, 0)))
                if matches!(tree.types.kind(tree.ty(arguments[0])), Kind::Image(..)) =>
            {
                let name = self.text.names.text(tree.builtins[builtin as usize].name);
                match ["get_image_width", "get_image_height", "get_image_depth"]
                    .iter()
                    .position(|known| *known == name)
                {
                    Some(axis) => self
                        .terms
                        .add(Term::Input(Input::Extent(image, axis as u8))),
                    None => return self.any(ty),
                }
            }
            (
                Role::GlobalId
                | Role::LocalId
                | Role::GroupId
                | Role::GlobalSize
                | Role::LocalSize
                | Role::GroupCount
                | Role::GlobalOffset,
                &[axis],
                _,
            ) => match self.terms.value(axis) {
                Some(axis @ 0..3) => self.place_in_grid(role, axis as u8),
                _ => return self.any(ty),
            },
            // What is computed from an overflow, or loaded from private memory, is no more defined than that.
            (Role::Pure | Role::Reinterpret, ..)
                if arguments.iter().any(|&argument| {
                    tree.ty(argument)
                        .as_number()
                        .is_some_and(|number| !number.0.is_float())
                }) =>
            {
                let nothing = terms.iter().fold(Terms::ZERO, |sum, &term| {
                    self.terms.exact(BinaryOp::Add, sum, term)
                });
                let (nothing, any) = (
                    self.terms.add(Term::Binary(
                        BinaryOp::Mul,
                        Overflow::Exact,
                        nothing,
                        Terms::ZERO,
                    )),
                    self.terms.add(Term::Any(scalar)),
                );
                self.terms.exact(BinaryOp::Add, any, nothing)
            }
            _ => return self.any(ty),
        })
    }

    /// The value, or poison if `mul24` is undefined for it.
    fn within_24_bits(&mut self, value: TermId) -> TermId {
        let scale = self.terms.constant(1 << 8);
        let widened = self.terms.binary(
            BinaryOp::Mul,
            Overflow::Undefined(Scalar::Int),
            value,
            scale,
        );
        self.terms.exact(BinaryOp::Div, widened, scale)
    }

    fn place_in_grid(&mut self, role: Role, axis: u8) -> TermId {
        let (global_size, offset) = (
            self.terms.add(Term::Input(Input::GlobalSize(axis))),
            self.terms.add(Term::Input(Input::GlobalOffset(axis))),
        );
        let local_size = match self.tree.function(self.kernel).required_group_size {
            Some(size) => self.terms.constant(size[usize::from(axis)].into()),
            None => self.terms.add(Term::Input(Input::LocalSize(axis))),
        };
        let (kind, first, count) = match role {
            Role::GlobalSize => return global_size,
            Role::LocalSize => return local_size,
            Role::GlobalOffset => return offset,
            Role::GroupCount => return self.terms.exact(BinaryOp::Div, global_size, local_size),
            Role::GlobalId => (0, offset, global_size),
            Role::LocalId => (1, Terms::ZERO, local_size),
            _ => (
                2,
                Terms::ZERO,
                self.terms.exact(BinaryOp::Div, global_size, local_size),
            ),
        };
        if let Some(id) = self.ids[kind][usize::from(axis)] {
            return id;
        }
        let end = self.terms.exact(BinaryOp::Add, first, count);
        let last = self.terms.exact(BinaryOp::Sub, end, Terms::ONE);
        *self.ids[kind][usize::from(axis)].insert(self.terms.add(Term::Between(first, last)))
    }

    fn touch_memory(&mut self, id: ExprId, role: Role, arguments: &[ExprId], values: &[Value]) {
        let tree = self.tree;
        if let Some((kind, coordinate)) =
            tree.unclamped_image_access(role, arguments, self.unclamped_samplers)
        {
            let (site, writes) = ((id, coordinate as u8), role == Role::WriteImage);
            let (Value::Argument(image, 0), Some(lanes)) = (
                values[0],
                self.lanes(values[coordinate], tree.ty(arguments[coordinate])),
            ) else {
                self.demand(site, writes).is_lost = true;
                return;
            };
            for axis in 0..image_axes(kind) {
                let extent = self.terms.add(Term::Input(Input::Extent(image, axis)));
                self.within(site, lanes[usize::from(axis)], 1, extent, writes);
            }
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let (ty, site) = (tree.ty(argument), (id, index as u8));
            let Some(target) = tree.types.pointee(ty) else {
                continue;
            };
            let element = PointerUse {
                bytes: tree.types.stride(target),
                align: tree.types.align(target),
                writes: index == 0,
            };
            let mut integer =
                |position: usize| self.term(values[position], tree.ty(arguments[position]));
            let (distance, usage) = match role {
                Role::Transfer { stride, .. } => {
                    let (offset, stride) = (integer(index - 1), self.terms.constant(stride.into()));
                    (
                        self.terms.exact(BinaryOp::Mul, offset, stride),
                        tree.pointer_use(role, target),
                    )
                }
                Role::AsyncCopy | Role::WaitEvents => {
                    let count = integer(if role == Role::AsyncCopy { 2 } else { 0 });
                    let stride = if arguments.len() == 5
                        && target.space == crate::base::types::Space::Global
                    {
                        integer(3)
                    } else {
                        Terms::ONE
                    };
                    let last = self.terms.exact(BinaryOp::Sub, count, Terms::ONE);
                    let any_element = self.terms.add(Term::Between(Terms::ZERO, last));
                    (
                        self.terms.exact(BinaryOp::Mul, any_element, stride),
                        Some(element),
                    )
                }
                _ => (Terms::ZERO, tree.pointer_use(role, target)),
            };
            if let Some(usage) = usage {
                let address = self.moved(values[index], ty, BinaryOp::Add, distance);
                self.reach(site, address, usage);
            }
        }
    }
}
