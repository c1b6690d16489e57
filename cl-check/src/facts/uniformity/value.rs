//! What expressions, loads and calls depend on.

use super::walk::Walk;
use super::{ALIASED, Control, DATA, EventKind, ID, MAY_VARY, Mask, UNKNOWN, substitute};
use crate::base::handle::Handle;
use crate::base::operator::BinaryOp;
use crate::base::types::{Access, Kind, Space};
use crate::facts::access::pointer_uses;
use crate::facts::origins::Race;
use crate::facts::reach::Member;
use crate::facts::undefined::may_be_hole;
use crate::front::builtins::{Behaviour, Memory, Role, Varies};
use crate::ir::{Expr, ExprKind, Operands, Place, PlaceKind, Span};

impl Walk<'_> {
    /// What the address of a place depends on.
    fn place(&mut self, place: Handle<Place>) -> Mask {
        match self.function.places[place].kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => 0,
            PlaceKind::Deref(pointer) => self.expr(pointer),
            PlaceKind::Field(whole, _) | PlaceKind::Lanes(whole, _) => self.place(whole),
            PlaceKind::Element(whole, index) => self.place(whole) | self.expr(index),
        }
    }

    pub(super) fn load(&mut self, place: Handle<Place>) -> Mask {
        let address = self.place(place);
        let ty = self.function.places[place].ty;
        let may_be_hole = |origins| may_be_hole(self.reach, origins, self.member, place);
        match (ty.space, self.function.root_variable(place)) {
            (Space::Private, _) if self.origins.is_some_and(may_be_hole) => address | UNKNOWN,
            (Space::Private, Some(variable)) if !self.function.variables[variable].is_addressed => {
                address | self.held(variable, place)
            }
            (Space::Private, Some(variable)) => address | self.held(variable, place) | UNKNOWN,
            (Space::Private | Space::Generic, _) => address | UNKNOWN,
            _ => {
                let race = self.origins.map_or(Race::None, |origins| {
                    origins.race(self.reach, self.member, place)
                });
                loaded(address, race)
            }
        }
    }

    pub(super) fn store(&mut self, place: Handle<Place>, value: Handle<Expr>) {
        let mask = self.expr(value);
        let address = self.place(place);
        let Place { kind, ty, .. } = self.function.places[place];
        match (ty.space, self.function.root_variable(place)) {
            (Space::Private, Some(variable)) if matches!(kind, PlaceKind::Variable(_)) => {
                self.set_parts(variable, value);
                self.set(variable, mask)
            }
            (Space::Private, Some(variable)) => {
                self.set_part(variable, place, value, address);
                self.set(variable, mask | address | self.variables[variable])
            }
            _ => {}
        }
    }

    pub(super) fn call(&mut self, callee: Handle<Member>, arguments: Operands, span: Span) -> Mask {
        let mut masks = Vec::with_capacity(arguments.len());
        for argument in arguments {
            masks.push(self.handed_over(self.function.operands[argument]));
        }
        self.event(EventKind::Call(callee, arguments), span);
        let Some(summary) = self.callees.get(callee.index()) else {
            return UNKNOWN;
        };
        self.summary.has_collective |= summary.has_collective;
        let mask = substitute(summary.result, &masks);
        // A function with barriers often hands the whole group one result, in ways that are not
        // followed here.
        if summary.has_collective {
            unsure(mask)
        } else {
            mask
        }
    }

    pub(super) fn test(&mut self, condition: Handle<Expr>) -> Control {
        Control {
            mask: self.expr(condition),
            cause: Some(condition),
        }
    }

    /// Whether it is `get_local_size(..) == 1`, under which a work-item may have no other to differ
    /// from.
    pub(super) fn tests_for_group_of_one(&self, condition: Handle<Expr>) -> bool {
        let function = self.function;
        let ExprKind::Binary(BinaryOp::Eq, size, one) = function.exprs[condition].kind else {
            return false;
        };
        function.integer(one) == Some(1)
            && matches!(function.exprs[function.underlying(size)].kind,
                ExprKind::Builtin(builtin, _)
                    if self.reach.module.builtins[builtin].behaviour.role == Role::LocalSize)
    }

    pub(super) fn expr(&mut self, expr: Handle<Expr>) -> Mask {
        let function = self.function;
        let mask = match function.exprs[expr].kind {
            ExprKind::Integer(_) | ExprKind::Float(_) => return 0,
            ExprKind::Read(variable) => self.variables[variable],
            ExprKind::Convert { operand, .. } => self.expr(operand),
            ExprKind::Swizzle(vector, lanes) => self.swizzle(vector, lanes),
            ExprKind::Offset {
                pointer: left,
                index: right,
                ..
            }
            | ExprKind::Distance(left, right)
            | ExprKind::Binary(_, left, right) => {
                let left_mask = self.expr(left);
                let right_mask = self.expr(right);
                let mask = left_mask | right_mask;
                if self.is_for_lints && mask & ID != 0 && self.is_even(expr, left_mask & right_mask)
                {
                    mask & !ID
                } else {
                    mask
                }
            }
            ExprKind::Select { condition, yes, no } => {
                let yes = self.expr(yes);
                let yes = if yes & MAY_VARY != 0 && self.tests_for_group_of_one(condition) {
                    unsure(yes)
                } else {
                    yes
                };
                self.test(condition).mask | yes | self.expr(no)
            }
            ExprKind::Address(place) => {
                // On a CPU, each work-item's variables have addresses of their own.
                let root = function.root_variable(place);
                let is_own =
                    root.is_some_and(|root| function.variables[root].ty.space == Space::Private);
                let mut mask = if is_own { UNKNOWN } else { 0 };
                function.for_each_index(place, &mut |index| mask |= self.expr(index));
                mask
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.builtin(self.reach.module.builtins[builtin].behaviour, arguments)
            }
            kind => {
                let mut mask = 0;
                function.for_each_operand(kind, &mut |operand| mask |= self.expr(operand));
                mask
            }
        };
        self.summary.exprs[expr] |= mask;
        mask
    }

    pub(super) fn builtin(&mut self, behaviour: Behaviour, arguments: Operands) -> Mask {
        let mut mask = 0;
        for argument in arguments {
            mask |= self.expr(self.function.operands[argument]);
        }
        match behaviour.varies {
            Varies::WithId => {
                // Code that uses local ids in some dimensions only tends to run groups one wide in
                // the others.
                let is_outside_group = matches!(behaviour.role, Role::GlobalId)
                    && self.group_dimensions != 0
                    && self.group_dimensions & self.dimension_bit(arguments) == 0;
                mask | if is_outside_group { UNKNOWN } else { ID }
            }
            Varies::Always => mask | DATA,
            Varies::Unknown => mask | UNKNOWN,
            Varies::Never => 0,
            Varies::WithArguments => self.read_by_builtin(behaviour, arguments, mask),
        }
    }

    fn read_by_builtin(&mut self, behaviour: Behaviour, arguments: Operands, mask: Mask) -> Mask {
        let types = self.reach.types;
        match behaviour.memory {
            Memory::ReadImage => {
                let image = self.function.ty(self.function.operand(arguments, 0));
                let is_written = matches!(types.kind(image), Kind::Image(_, Access::ReadWrite));
                loaded(
                    mask,
                    if is_written && self.origins.is_some() {
                        Race::Possible
                    } else {
                        Race::None
                    },
                )
            }
            Memory::Vector { writes: false, .. } => {
                let pointer = pointer_uses(self.function, types, behaviour, arguments)[0].pointer;
                let space = types
                    .pointee(self.function.ty(pointer))
                    .map(|target| target.space);
                if matches!(space, Some(Space::Private | Space::Generic)) {
                    return mask | UNKNOWN;
                }
                loaded(
                    mask,
                    self.origins
                        .map_or(Race::None, |origins| origins.of(self.member, pointer).race),
                )
            }
            _ => mask,
        }
    }
}

/// A mask that may vary, as one that is not known to.
pub(super) fn unsure(mask: Mask) -> Mask {
    if mask & MAY_VARY != 0 {
        mask & !MAY_VARY | UNKNOWN
    } else {
        mask
    }
}

/// What memory that the group shares holds at an address.
fn loaded(address: Mask, race: Race) -> Mask {
    let own = if address & ID != 0 { DATA } else { 0 };
    let others = match race {
        Race::None => 0,
        Race::IfAliased => ALIASED,
        Race::Possible => UNKNOWN,
    };
    address & !ID | own | others
}
