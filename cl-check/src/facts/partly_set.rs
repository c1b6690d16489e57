//! The private values that may have bytes which nothing has set: variables that may be used too
//! early, structs from local memory, and all that a struct or a vector among those may flow into.

use super::origins::{Object, Origins};
use super::reach::{Member, Reach, Slot};
use super::touch::objects_of_place;
use super::unset::used_unset;
use crate::base::handle::Handle;
use crate::base::types::{Space, Type, Types};
use crate::ir::{Expr, ExprKind, Place, PlaceKind, StatementKind, VariableKind};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct PartlySet {
    /// The variables that start without a value, and may be used so.
    pub sources: BTreeSet<Handle<Slot>>,
    /// Those, and the other variables, temporaries and results that may be partly set.
    pub all: BTreeSet<Handle<Slot>>,
}

impl PartlySet {
    pub fn new(reach: &Reach, origins: &Origins) -> Self {
        let mut found = Self::default();
        let mut copies = Copies {
            reach,
            origins,
            targets: BTreeMap::new(),
            from_local: Vec::new(),
        };
        for member in reach.all() {
            let function = reach.function(member);
            for variable in used_unset(function) {
                if function.variables[variable].kind == VariableKind::Declared {
                    found.sources.insert(reach.slot(member, variable));
                }
            }
            function.walk(function.body, &mut |statement| {
                copies.statement(member, statement.kind)
            });
        }

        let mut pending = copies.from_local;
        pending.extend(&found.sources);
        while let Some(slot) = pending.pop() {
            if found.all.insert(slot) {
                pending.extend(copies.targets.remove(&slot).unwrap_or_default());
            }
        }
        found
    }
}

/// The registers whose unset bytes are unset in the value too: a struct that it is a copy of, or
/// the vectors that it is computed from lane by lane.
pub fn holders(reach: &Reach, member: Handle<Member>, value: Handle<Expr>) -> Vec<Handle<Slot>> {
    let function = reach.function(member);
    let Expr { kind, ty, .. } = function.exprs[value];
    let mut found = Vec::new();
    match kind {
        ExprKind::Read(variable) if has_parts(reach.types, ty) => {
            found.push(reach.slot(member, variable))
        }
        _ if ty.is_vector() && is_lane_by_lane(kind) => {
            function.for_each_operand(kind, &mut |operand| {
                if reach.types.stride(function.ty(operand)) == reach.types.stride(ty) {
                    found.extend(holders(reach, member, operand));
                }
            })
        }
        _ => {}
    }
    found
}

pub fn is_lane_by_lane(kind: ExprKind) -> bool {
    matches!(kind, ExprKind::Unary(..) | ExprKind::Binary(..))
}

fn has_parts(types: &Types, ty: Type) -> bool {
    ty.is_vector() || types.record(ty).is_some()
}

/// Whether the bytes of a place are those of its value, in their order, and may be set in part.
pub fn keeps_parts(reach: &Reach, member: Handle<Member>, place: Handle<Place>) -> bool {
    let Place { kind, ty, .. } = reach.function(member).places[place];
    has_parts(reach.types, ty) && !matches!(kind, PlaceKind::Lanes(..))
}

/// Where the parts of each slot may flow.
struct Copies<'a> {
    reach: &'a Reach<'a>,
    origins: &'a Origins,
    targets: BTreeMap<Handle<Slot>, Vec<Handle<Slot>>>,
    /// The temporaries that a struct may be loaded into from local memory.
    from_local: Vec<Handle<Slot>>,
}

impl Copies<'_> {
    fn add(&mut self, from: Vec<Handle<Slot>>, to: Handle<Slot>) {
        for from in from {
            self.targets.entry(from).or_default().push(to);
        }
    }

    fn private_slots(&self, objects: Vec<Object>) -> Vec<Handle<Slot>> {
        let mut slots = Vec::new();
        for object in objects {
            if let Object::Variable(slot) = object
                && self.reach.variable(slot).ty.space == Space::Private
            {
                slots.push(slot);
            }
        }
        slots
    }

    fn statement(&mut self, member: Handle<Member>, kind: StatementKind) {
        let reach = self.reach;
        let function = reach.function(member);
        let holder = |value| holders(reach, member, value);
        match kind {
            StatementKind::Assign { target, value } => {
                self.add(holder(value), reach.slot(member, target))
            }
            StatementKind::Load { target, place, .. } if keeps_parts(reach, member, place) => {
                let objects = objects_of_place(reach, self.origins, member, place);
                let is_local =
                    |&object: &Object| self.origins.type_of(reach, object).space == Space::Local;
                if !function.places[place].ty.is_vector() && objects.iter().any(is_local) {
                    self.from_local.push(reach.slot(member, target));
                }
                for slot in self.private_slots(objects) {
                    self.add(vec![slot], reach.slot(member, target));
                }
            }
            StatementKind::Store { place, value } if keeps_parts(reach, member, place) => {
                let objects = objects_of_place(reach, self.origins, member, place);
                for slot in self.private_slots(objects) {
                    self.add(holder(value), slot);
                }
            }
            StatementKind::Call {
                target,
                callee,
                arguments,
            } => {
                let callee = reach.member(callee);
                for (argument, parameter) in reach.passed(callee, &function.operands[arguments]) {
                    self.add(holder(argument), parameter);
                }
                if let Some(target) = target {
                    self.add(vec![reach.result_slot(callee)], reach.slot(member, target));
                }
            }
            StatementKind::Return(Some(value)) => {
                self.add(holder(value), reach.result_slot(member))
            }
            _ => {}
        }
    }
}
